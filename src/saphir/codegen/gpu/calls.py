"""Leaves device functions with scalar parameters and at most one result.

An aggregate travels as a pointer to a copy that the caller makes, and several results through a
hidden last parameter. Those pointers are then found to be private, like any others. A kernel reads
its aggregates from the argument segment, and keeps a private copy only if it needs an address.
"""

from __future__ import annotations

from saphir.codegen.gpu.model import callee_name, instructions
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.module import Function
from saphir.ir.types import INTEGERS, PTR, Aggregate, Signature, Type

_RESULT_SIZE = 8


def lower_calls(function: Function) -> None:
    has_several = len(function.signature.results) > 1
    results = function.entry.add_param(PTR) if has_several else None
    for value in instructions(function):
        if value.op is ops.CALL and not callee_name(value):
            _lower_call(value)
        elif value.op is ops.RETURN and results is not None:
            at = Builder.ahead_of(value)
            for index, result in enumerate(value.args):
                at.store(at.offset(results, index * _RESULT_SIZE), result)
            value.set_args([])
    if "kernel" not in function.attributes:
        if function.signature != _plain(function.signature):
            function.attributes -= {"const", "pure"}  # It now reaches into its caller's memory.
            function.signature = _plain(function.signature)
        return
    for param, shape in zip(function.entry.params, function.signature.params, strict=True):
        if isinstance(shape, Aggregate) and not _is_only_read(param, shape):
            _copy_argument(function, param, shape)


def _plain(signature: Signature) -> Signature:
    params = tuple(signature.argument_types())
    if len(signature.results) > 1:
        return Signature((*params, PTR))
    return Signature(params, signature.results)


def _lower_call(call: Value) -> None:
    at, signature = Builder.ahead_of(call), call.aux
    for index, shape in enumerate(signature.params, len(call.args) - len(signature.params)):
        if isinstance(shape, Aggregate):
            copy = at.slot(shape.size, shape.align)
            at.memcpy(copy, call.args[index], shape.size)
            call.set_arg(index, copy)
    call.aux = _plain(signature)
    if call.results:
        place = at.slot(len(call.results) * _RESULT_SIZE, _RESULT_SIZE)
        call.add_arg(place)
        at.before = call.next
        for index, result in enumerate(call.results):
            result.replace_uses(at.load(result.type, at.offset(place, index * _RESULT_SIZE)))
        call.results = ()


def _is_only_read(param: Value, shape: Aggregate) -> bool:
    """Is every use an aligned load at a fixed offset?"""
    work = [(param, 0)]
    while work:
        pointer, offset = work.pop()
        for user in pointer.uses:
            if not isinstance(user, Value):
                return False
            size = user.type.size
            if user.op is ops.PTRADD and user.args[1].op is ops.CONST:
                work.append((user, offset + user.args[1].aux))
            elif user.op is not ops.LOAD or (offset | shape.align) % size or offset >= shape.size:
                return False
    return True


def _copy_argument(function: Function, param: Value, shape: Aggregate) -> None:
    at = Builder(function.entry, function.entry.first)
    copy = at.slot(shape.size, shape.align)
    param.replace_uses(copy)
    both = shape.size | shape.align | 8
    unit: Type = INTEGERS[8 * (both & -both)]
    for offset in range(0, shape.size, unit.size):
        at.store(at.offset(copy, offset), at.load(unit, at.offset(param, offset)))
