"""How C's types cross a call, in the terms of `ir.types.Signature`."""

from __future__ import annotations

from saphir.frontend.c.tokens import Token
from saphir.frontend.c.types import ArrayType, ComplexType, CType, RecordType
from saphir.ir.target import Target
from saphir.ir.types import F80, I8, I32, Aggregate, Signature, Type
from saphir.support.diagnostics import CompileError


def signature(
    result: CType, params: list[CType], fixed: int | None, token: Token, target: Target
) -> Signature:
    """`fixed` counts the named parameters of a variadic function.

    Empty structures are left out, and so are incomplete types, which no call can pass.
    """
    called = _with_extended_parameters(result, params, fixed, token)
    packed = target.packed_parameters(called)
    if packed:
        exact = [carrier(param) for param in params if param.size > 0]
        called.params = tuple(
            [
                exact[n].ir if n in packed and exact[n].is_scalar else param
                for n, param in enumerate(called.params)
            ]
        )
    return called


def _with_extended_parameters(
    result: CType, params: list[CType], fixed: int | None, token: Token
) -> Signature:
    passed = tuple([passed_as(carrier(param), token) for param in params if param.size > 0])
    if fixed is not None:
        fixed = sum([param.size > 0 for param in params[:fixed]])
    if result.size <= 0:
        return Signature(passed, (), None, fixed)
    if is_x87_pair(result):
        return Signature(passed, (F80, F80), None, fixed)
    returned = passed_as(result, token)
    if isinstance(returned, Aggregate):
        return Signature(passed, (), returned, fixed)
    return Signature(passed, (returned,), None, fixed)


def is_x87_pair(result: CType) -> bool:
    """Unlike a structure of the same two parts, this complex result comes back in registers."""
    return isinstance(result, ComplexType) and result.part.ir is F80


def carrier(param: CType) -> CType:
    """Return the type in which an argument travels: for a transparent union, its first member's."""
    if isinstance(param, RecordType) and param.record.is_transparent:
        return param.record.fields[0].type
    return param


def passed_as(type: CType, token: Token) -> Type | Aggregate:
    if type.is_value:
        return I32 if type.size < 4 and type.is_scalar else type.ir
    fields: list[tuple[int, Type]] = []
    if type.size <= Aggregate.LARGEST_DESCRIBED:
        _collect_scalars(type, 0, fields, token)
        fields.sort(key=lambda field: field[0])
    members = type.record.fields + type.record.unnamed_bits if isinstance(type, RecordType) else []
    member_align = max([member.align for member in members], default=0)
    return Aggregate(type.size, type.plain.align, tuple(dict.fromkeys(fields)), member_align)


def _collect_scalars(
    type: CType, offset: int, fields: list[tuple[int, Type]], token: Token
) -> None:
    if type.size <= 0:
        return
    if type.is_value:
        fields.append((offset, type.ir))
    elif isinstance(type, ArrayType):
        for index in range(type.length):
            _collect_scalars(type.element, offset + index * type.element.size, fields, token)
    elif isinstance(type, RecordType):
        for field in type.record.fields + type.record.unnamed_bits:
            if field.width < 0:
                _collect_scalars(field.type, offset + field.offset, fields, token)
            # A bit-field counts as its bytes, which are never misaligned.
            for part in field.parts:
                for byte in range(part.shift // 8, (part.shift + part.width + 7) // 8):
                    fields.append((offset + part.offset + byte, I8))
    else:
        raise CompileError(f"passing a value of type '{type.plain}' is not supported", token)
