"""Implicit conversions and casts (C17 6.3, 6.5.4 and 6.5.16.1)."""

from __future__ import annotations

from saphir.frontend.c import constants, tree, types
from saphir.frontend.c.checker.state import Checker, hidden_local
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Cast, Constant, Expr
from saphir.frontend.c.types import (
    VOID,
    ArrayType,
    ComplexType,
    CType,
    FunctionType,
    PointerType,
    RecordType,
    UnsupportedType,
    VectorType,
    pointer_to,
)
from saphir.support.diagnostics import CompileError


def rvalue(expr: Expr) -> Expr:
    """Use an expression for its value: an array or a function decays to a pointer."""
    type = expr.type
    if type.is_scalar:
        return expr
    if isinstance(type, ArrayType):
        return tree.AddressOf(pointer_to(type.element), expr.token, expr)
    if isinstance(type, FunctionType):
        return tree.AddressOf(pointer_to(type), expr.token, expr)
    if type.plain is not VOID:
        require_usable(type, expr.token)
    return expr


def require_usable(type: CType, token: Token) -> None:
    """Insist that there can be values of this type."""
    if isinstance(type, UnsupportedType):
        raise CompileError(f"values of type '{type.plain}' are not supported", token)
    if not type.is_complete():
        raise CompileError(f"invalid use of incomplete type '{type.plain}'", token)


def convert(expr: Expr, type: CType) -> Expr:
    """Convert an rvalue to a plain type. The caller knows that C allows it."""
    source = expr.type
    if source.plain is type:
        return expr
    if isinstance(expr, Constant) and type.is_scalar:
        return Constant(type, expr.token, constants.fold_conversion(source, type, expr.value))
    if isinstance(type, ComplexType) or (isinstance(source, ComplexType) and type is not VOID):
        from saphir.frontend.c.checker import complex

        return complex.converted(expr, type)
    return Cast(type, expr.token, expr)


def without_place(expr: Expr) -> Expr:
    """Make sure that the result of an operator cannot be assigned to."""
    return Cast(expr.type.plain, expr.token, expr) if expr.is_lvalue() else expr


def common_type(a: CType, b: CType) -> CType:
    """Apply the usual arithmetic conversions."""
    a, b = a.promoted, b.promoted
    if a is b:
        return a
    higher, lower = (a, b) if a.rank > b.rank or (a.rank == b.rank and b.signed) else (b, a)
    if higher.is_integer and higher.signed and not lower.signed and higher.size == lower.size:
        return types.UNSIGNED_OF[higher]
    return higher


def is_null_pointer(expr: Expr) -> bool:
    return (
        isinstance(expr, Constant)
        and expr.value == 0
        and (expr.type.is_integer or expr.type is types.VOID_POINTER or expr.type is types.NULLPTR)
    )


def condition(expr: Expr) -> Expr:
    expr = rvalue(expr)
    if not expr.type.is_scalar:
        if isinstance(expr.type, ComplexType):
            return convert(expr, types.BOOL)
        raise CompileError(f"a scalar is required here, not '{expr.type}'", expr.token)
    return expr


def integer_constant(expr: Expr, what: str) -> int:
    if isinstance(expr, Constant) and expr.type.is_integer:
        return expr.value
    known = constants.evaluate(expr) if expr.type.is_integer else None
    if known is None or known[0] is not None:
        raise CompileError(f"{what} is not an integer constant", expr.token)
    return known[1]


def as_if_by_assignment(checker: Checker, expr: Expr, type: CType, context: str) -> Expr:
    """Convert for an assignment, an initialization, an argument or a `return`."""
    expr = rvalue(expr)
    source, type = expr.type.plain, type.plain
    if source is type and source is not VOID:
        return expr
    if type.is_arithmetic and source.is_arithmetic:
        return convert(expr, type)
    if isinstance(type, PointerType) and isinstance(source, PointerType):
        _check_pointees(checker, expr, source, type, context)
    elif isinstance(type, PointerType) and source.is_integer:
        if not is_null_pointer(expr):
            checker.warn(
                f"{context} makes a pointer from an integer without a cast",
                expr.token,
                "int-conversion",
            )
    elif type.is_integer and isinstance(source, PointerType):
        if type.underlying is not types.BOOL:
            checker.warn(
                f"{context} makes an integer from a pointer without a cast",
                expr.token,
                "int-conversion",
            )
    elif types.is_number(type) and types.is_number(source):
        pass
    elif isinstance(type, VectorType) and type.ir is source.ir:
        pass  # Only the signedness differs, as when one of them is the result of a comparison.
    elif source is VOID:
        raise CompileError(f"{context} needs a value, but the expression is void", expr.token)
    else:
        require_usable(type, expr.token)
        raise CompileError(
            f"incompatible types in {context}: '{source}' where '{type}' is expected", expr.token
        )
    return convert(expr, type)


def _check_pointees(
    checker: Checker, expr: Expr, source: PointerType, target: PointerType, context: str
) -> None:
    given, wanted = source.target, target.target
    if not pointees_match(given, wanted):
        pair = f"in {context}: '{source}' and '{target}'"
        if not (given.is_integer and wanted.is_integer and given.rank == wanted.rank):
            checker.warn(
                f"incompatible pointer types {pair}", expr.token, "incompatible-pointer-types"
            )
        elif checker.wants_warnings():
            checker.warn(f"pointer targets differ in signedness {pair}", expr.token, "pointer-sign")
    elif given.qualifiers & ~wanted.qualifiers & types.STANDARD_QUALIFIERS:
        checker.warn(
            f"{context} discards qualifiers of '{given}'", expr.token, "discarded-qualifiers"
        )


def pointees_match(a: CType, b: CType) -> bool:
    return a.plain is VOID or b.plain is VOID or types.similar(a, b)


def cast(token: Token, type: CType, operand: Expr) -> Expr:
    operand = rvalue(operand)
    source, type = operand.type.plain, type.plain
    if type is VOID:
        return Cast(VOID, token, operand)
    if type.is_scalar and source.is_scalar:
        if not (type.is_arithmetic and source.is_arithmetic):
            if type.is_floating or source.is_floating:
                raise CompileError(f"cannot convert '{source}' to '{type}'", token)
            if type.is_integer:
                operand = _fold_address(operand)
        if isinstance(operand, Constant):
            return Constant(type, token, constants.fold_conversion(source, type, operand.value))
        return Cast(type, token, operand)
    if types.is_number(type) and types.is_number(source):
        return without_place(convert(operand, type))
    if isinstance(type, RecordType):
        if source is type:
            return Cast(type, token, operand)
        if type.record.is_union and type.is_complete():
            return _cast_to_union(token, type, operand)
    if isinstance(type, VectorType) or isinstance(source, VectorType):
        from saphir.frontend.c.checker import vectors

        return vectors.cast(token, type, operand)
    if isinstance(type, UnsupportedType):
        require_usable(type, token)
    raise CompileError(f"cannot convert '{source}' to '{type}'", token)


def _fold_address(pointer: Expr) -> Expr:
    """Make a constant of the traditional `offsetof`, `(size_t)&((struct s *)0)->member`."""
    known = constants.evaluate(pointer) if isinstance(pointer, tree.AddressOf) else None
    if known is None or known[0] is not None:
        return pointer
    return Constant(pointer.type, pointer.token, constants.wrap(pointer.type, known[1]))


def _cast_to_union(token: Token, type: RecordType, operand: Expr) -> Expr:
    for field in type.record.fields:
        if not field.parts and types.similar(field.type, operand.type):
            union = hidden_local(type, token)
            union.initializer = [tree.Piece(0, field.type.size, operand, None)]
            return Cast(type, token, tree.CompoundLiteral(type, token, union))
    raise CompileError(f"'{type}' has no member of type '{operand.type.plain}'", token)
