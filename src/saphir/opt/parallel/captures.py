"""Hands a parallel body the values of the variables that it only reads, in place of their slots.

    %n = slot 8, align 8                    %value = load i64 %n
    call @saphir.parallel(@body, ..., %n)   call @saphir.parallel(@body, ..., %value)
    func @body(ptr %thread, ptr %n)    =>   func @body(ptr %thread, i64 %value)

Nothing else can change such a variable while the loop runs, if its address goes nowhere else. The
variable can then live in registers on both sides. One that the body writes is copied to a slot of
its own for the length of the loop, which leaves it in a register elsewhere.
"""

from __future__ import annotations

from saphir.ir import ops, parallel
from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.module import Function, Module
from saphir.ir.types import I32, Signature, Type
from saphir.opt.parallel.launches import callee_name, captures, launches_by_body
from saphir.support.diagnostics import Diagnostics


def pass_captures_by_value(module: Module, diagnostics: Diagnostics) -> list[Function]:
    changed = []
    for body, launches in launches_by_body(module).items():
        if len(launches) > 1:
            continue
        launch = launches[0]
        for index, param in captures(launch):
            slot = launch.args[index]
            accesses = _accesses(param) if slot.op is ops.SLOT else None
            types = {
                use.type if use.op is ops.LOAD else use.args[-1].type for use in accesses or ()
            }
            if accesses is None or len(types) != 1 or _accesses(slot) is None:
                continue
            type = types.pop()
            if type.size > slot.aux[0] or launch.args.count(slot) > 1:
                continue
            builder = Builder.ahead_of(launch)
            value = builder.load(type, slot)
            if all(access.op is ops.LOAD for access in accesses):
                launch.set_arg(index, value)
                _receive_value(body, param, type)
                diagnostics.count("pass-captures", "variables passed by value")
            else:
                launch.set_arg(index, builder.slot(*slot.aux))
                builder.store(launch.args[index], value)
                builder.before = launch.next
                builder.store(slot, builder.load(type, launch.args[index]))
        launch.aux = Signature(tuple([arg.type for arg in launch.args[1:]]), (I32,))
        body.signature = Signature(tuple([param.type for param in body.entry.params]), (I32,))
        assert launch.block is not None
        changed += [body, launch.block.function]
    return changed


def _accesses(address: Value) -> list[Value] | None:
    """List a variable's accesses, also in the bodies that capture it. None if it escapes."""
    accesses = []
    work = [address]
    for pointer in work:
        for user in pointer.uses:
            if not isinstance(user, Value):
                return None
            name = callee_name(user)
            is_store = user.op is ops.STORE or name.startswith(parallel.REDUCE)
            if user.op is ops.LOAD or (is_store and user.args[-1] is not pointer):
                accesses.append(user)
            elif name == parallel.LAUNCH and pointer not in user.args[: parallel.CAPTURES]:
                params = [param for index, param in captures(user) if user.args[index] is pointer]
                work += [param for param in params if param not in work]
            else:
                return None
    return accesses


def _receive_value(body: Function, param: Value, type: Type) -> None:
    builder = Builder(body.entry, body.entry.first)
    size = 1 << (type.size - 1).bit_length()
    copy = builder.slot(size, min(size, 16))
    param.replace_uses(copy)
    param.type = type
    builder.store(copy, param)
