"""Rewrite signatures so that what the ABI passes in registers is scalar.

    call @f(%result, %pair)           %a = load i64 %pair
                                =>    %b = load f64 %pair + 8
                                      %x, %y = call @f(%a, %b)
                                      store %result, %x
                                      store %result + 8, %y

The target's `Plan` says which parts travel. An aggregate that is still a parameter afterwards is
copied to the stack.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.module import Function
from saphir.ir.types import INTEGERS, Aggregate, Signature, Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Part:
    """The bytes of an aggregate that travel in one register. `type` may be wider than `size`.

    A part of no bytes stands for a register that is skipped.
    """

    __slots__ = ("offset", "size", "type")

    def __init__(self, offset: int, size: int, type: Type) -> None:
        self.offset = offset
        self.size = size
        self.type = type


class Plan:
    """The lowered signature, and the parts of the result and of each argument that is split.

    `copied` are the indices of the aggregates that are passed as the address of a copy. A result
    that is not split keeps its hidden pointer, which comes back if `signature` has a result.
    """

    __slots__ = ("arguments", "copied", "results", "signature")

    def __init__(self, signature: Signature) -> None:
        self.signature = signature
        self.results: list[Part] | None = None
        self.arguments: list[list[Part] | None] = []
        self.copied: list[int] = []


def lower_abi(function: Function, make_plan: Callable[[Signature], Plan]) -> bool:
    """Lower the function and its calls. The blocks and edges stay as they are."""
    changed = False
    for block in function.blocks:
        value = block.first
        while value is not None:
            call, value = value, value.next
            if call.op is ops.CALL and _has_aggregates(call.aux):
                changed |= _lower_call(call, make_plan(call.aux))
    if _has_aggregates(function.signature):
        changed |= _lower_definition(function, make_plan(function.signature))
    return changed


def _has_aggregates(signature: Signature) -> bool:
    return signature.returned is not None or Aggregate in map(type, signature.params)


def _lower_call(call: Value, plan: Plan) -> bool:
    original: Signature = call.aux
    if plan.signature == original:
        return False
    plan.signature.fills_memory = original.returned is not None and plan.results is None
    builder = Builder.ahead_of(call)
    first = len(call.args) - len(original.params)
    args = call.args[1:first] if plan.results is None else []
    for index, (arg, parts) in enumerate(zip(call.args[first:], plan.arguments, strict=True)):
        if index in plan.copied:
            arg = _copy(builder, arg, original.params[index])
        args += [arg] if parts is None else [_load(builder, arg, part) for part in parts]
    lowered = builder.call(call.args[0], plan.signature, args)
    results = lowered.results or (lowered,)
    if original.returned is None:
        for old, new in zip(call.results or (call,), results, strict=True):
            old.replace_uses(new)
    for index, part in enumerate(plan.results or ()):
        _store(builder, call.args[1], part, results[index])
    call.remove()
    return True


def _copy(builder: Builder, address: Value, aggregate: Type | Aggregate) -> Value:
    assert isinstance(aggregate, Aggregate)
    copy = builder.slot(aggregate.size, max(aggregate.align, 16))  # As Microsoft's ABI asks.
    builder.memcpy(copy, address, aggregate.size)
    return copy


def _lower_definition(function: Function, plan: Plan) -> bool:
    original = function.signature
    if plan.signature == original:
        return False
    entry = function.entry
    builder = Builder(entry, entry.first)
    old_params, entry.params = entry.params, []
    restricted = [old_params[index] for index in function.restricted]
    function.signature = plan.signature
    function.restricted = set()

    def receive(old: Value, aggregate: Type | Aggregate, parts: list[Part] | None) -> Value:
        if parts is None:
            new = entry.add_param(old.type)
            if old in restricted:
                function.restricted.add(new.aux)
        else:
            assert isinstance(aggregate, Aggregate)
            new = builder.slot(max(aggregate.size, 1), aggregate.align)
            for part in parts:
                _store(builder, new, part, entry.add_param(part.type))
        old.replace_uses(new)
        old.block = None
        return new

    if original.returned is not None:
        result = receive(old_params.pop(0), original.returned, None if plan.results is None else [])
        if plan.signature.results:
            _lower_returns(function, result, plan.results)
    for old, param, parts in zip(old_params, original.params, plan.arguments, strict=True):
        receive(old, param, parts)
    return True


def _lower_returns(function: Function, result: Value, parts: list[Part] | None) -> None:
    for block in function.blocks:
        leave = block.terminator
        if leave.op is ops.RETURN:
            builder = Builder.ahead_of(leave)
            leave.set_args(
                [result] if parts is None else [_load(builder, result, p) for p in parts]
            )


def _pieces(part: Part) -> list[tuple[int, Type]]:
    """Cover a part of 3, 5, 6 or 7 bytes exactly: the bytes after it may not be ours."""
    sizes = [size for size in (4, 2, 1) if part.size & size]
    return [(sum(sizes[:index]), INTEGERS[8 * size]) for index, size in enumerate(sizes)]


def _load(builder: Builder, address: Value, part: Part) -> Value:
    if not part.size:
        return const(part.type, 0)
    if part.size == part.type.size:
        return builder.load(part.type, builder.offset(address, part.offset))
    whole = INTEGERS[part.type.bits]
    pieces = []
    for offset, type in _pieces(part):
        piece = builder.load(type, builder.offset(address, part.offset + offset))
        piece = builder.convert(ops.ZEXT, whole, piece)
        pieces.append(builder.binary_const(ops.SHL, piece, 8 * offset) if offset else piece)
    result = pieces[0]
    for piece in pieces[1:]:
        result = builder.binary(ops.OR, result, piece)
    return result if whole is part.type else builder.convert(ops.BITCAST, part.type, result)


def _store(builder: Builder, address: Value, part: Part, value: Value) -> None:
    if part.size == part.type.size:
        builder.store(builder.offset(address, part.offset), value)
        return
    if value.type.is_float:
        value = builder.convert(ops.BITCAST, INTEGERS[value.type.bits], value)
    for offset, type in _pieces(part):
        piece = builder.binary_const(ops.LSHR, value, 8 * offset) if offset else value
        piece = builder.convert(ops.TRUNC, type, piece)
        builder.store(builder.offset(address, part.offset + offset), piece)
