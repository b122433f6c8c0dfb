"""Instructions that selection emits and the emitter expands, once frame and layout are known."""

from __future__ import annotations

from saphir.codegen import machine
from saphir.codegen.machine import Form

# The first instruction. Its definitions are the incoming registers, all fixed.
ENTRY = Form("entry")

# `immediate` is the callee's Symbol, or None if the last use holds its address.
CALL = Form("call")

# Sets its definition to the stack pointer, and back.
STACK_SAVE = Form("stack_save")
STACK_RESTORE = Form("stack_restore")
# Takes a multiple of 16 bytes from the stack. It defines their address, aligned to 16.
ALLOCA = Form("alloca")

# Terminators.
JUMP = machine.JUMP
INDIRECT_JUMP = machine.INDIRECT_JUMP
RETURN = machine.RETURN
# Follows the first edge if the condition in `immediate` holds: a suffix such as "le", or, for
# the equality of floats, "ne_or_p" or "e_and_np".
BRANCH = Form("branch")
# Follows the edge numbered `immediate[n]`, where its use n is in range as a 64-bit number. It has
# two early definitions, for scratch.
JUMP_TABLE = Form("jump_table")
# Like CALL, but every use is fixed in a caller-saved register, the callee's address too.
TAIL_CALL = Form("tail_call")
TRAP = Form("trap")
UNREACHABLE = Form("unreachable")
