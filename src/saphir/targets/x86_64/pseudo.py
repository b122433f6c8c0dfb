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

# Clear or set all bits of a vector or mask register, without reading it. `immediate` is its size.
ZERO = Form("zero")
ONES = Form("ones")

# `immediate` is the row, which uses up its mask. So the first definition is a scratch mask, and
# the last use ahead of the address is copied there. Without that use, all lanes are on.
GATHER = Form("gather")  # The second definition is the result.
SCATTER = Form("scatter")  # The first use is what is stored.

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
