"""Passes a wide value as the aggregate that holds nothing else, which ABIs treat alike.

    %r = call @f(i128 %a) -> i128      =>      store i128 %in, %a
                                               call @f(returned {i128} %out, {i128} %in)
                                               %r = load i128 %out

Once the ABI has put the halves in registers, the slots are promoted away again.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.module import Function, direct_callee
from saphir.ir.target import Target
from saphir.ir.types import PTR, Aggregate, Box, Signature, Type
from saphir.support.diagnostics import CompileError
from saphir.support.location import Location


def box_signatures(function: Function, module_target: Target) -> None:
    target = module_target.with_features(function.features)
    for block in function.blocks:
        for value in block.instructions():
            if value.op is ops.CALL:
                _check_agreement(value, target, module_target)
                boxed = _boxed(value.aux, target, value.location)
                if boxed != value.aux:
                    _box_call(value, boxed)
    boxed = _boxed(function.signature, target, function.location)
    if boxed != function.signature:
        _box_definition(function, boxed)


def _check_agreement(call: Value, target: Target, module_target: Target) -> None:
    callee = direct_callee(call)
    if callee is None or not (callee.features or callee.is_defined()):
        return
    if not target.calls_like(module_target.with_features(callee.features), call.aux):
        message = (
            f"'{callee.name}' has other target features, and passes its vectors in another way"
        )
        raise CompileError(message, call.location)


def _boxed(signature: Signature, target: Target, location: Location | None) -> Signature:
    def box(type: Type | Aggregate, is_named: bool = True) -> Type | Aggregate:
        if isinstance(type, Aggregate) or not (type.is_vector or type.bits == 128):
            return type
        if type.is_vector and target.passes_whole(type, is_named):
            return type
        return Aggregate(type.size, target.passed_alignment(type), ((0, type),))

    named = len(signature.params) if signature.fixed is None else signature.fixed
    params = tuple([box(param, index < named) for index, param in enumerate(signature.params)])
    for result in map(box, signature.results):
        if isinstance(result, Aggregate):
            if len(signature.results) > 1:
                message = f"{result.fields[0][1]} cannot be one of several results"
                raise CompileError(message, location)
            returned = Box(result.size, result.align, result.fields)
            return Signature(params, (), returned, signature.fixed)
    return Signature(params, signature.results, signature.returned, signature.fixed)


def _box_call(call: Value, boxed: Signature) -> None:
    original: Signature = call.aux
    at, args = Builder.ahead_of(call), call.args[1:]
    first = len(args) - len(original.params)
    for index, (old, new) in enumerate(zip(original.params, boxed.params, strict=True), first):
        if isinstance(new, Aggregate) and new is not old:
            slot = at.slot(new.size, min(new.align, 16))
            at.store(slot, args[index])
            args[index] = slot
    if boxed.returned is None or original.returned is not None:
        call.aux = boxed
        call.set_args([call.args[0], *args])
        return
    result = at.slot(boxed.returned.size, boxed.returned.align)
    at.call(call.args[0], boxed, [result, *args])
    call.replace_with(at.load(call.type, result))


def _box_definition(function: Function, boxed: Signature) -> None:
    original, entry = function.signature, function.entry
    at, old_params = Builder(entry, entry.first), entry.params
    function.signature, entry.params = boxed, []
    if boxed.returned is not original.returned:
        result = entry.add_param(PTR)
        function.restricted = {index + 1 for index in function.restricted}
        for block in function.blocks:
            leave = block.terminator
            if leave.op is ops.RETURN:
                Builder.ahead_of(leave).store(result, leave.args[0])
                leave.set_args([])
        at.before = entry.first
    for old, type in zip(old_params, boxed.argument_types()[len(entry.params) :], strict=True):
        new = entry.add_param(type)
        old.replace_uses(new if type is old.type else at.load(old.type, new))
        old.block = None
