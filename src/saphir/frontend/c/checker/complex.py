"""Complex arithmetic (C17 6.3.1.6 and Annex G), spelled out as arithmetic on the parts.

A real operand stays real, so it brings no zero that could change a sign or make a NaN.
"""

from __future__ import annotations

from saphir.frontend.c import constants, tree, types
from saphir.frontend.c.checker import operators
from saphir.frontend.c.checker.conversions import common_type, convert, rvalue, without_place
from saphir.frontend.c.checker.operands import after
from saphir.frontend.c.checker.state import Checker, saved
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Constant, Expr, Parts
from saphir.frontend.c.types import INT, ComplexType, CType
from saphir.ir import floats
from saphir.support.diagnostics import CompileError


def part(token: Token, operand: Expr, is_imaginary: bool) -> Expr:
    """Check `__real__` or `__imag__`, whose result is an lvalue if the operand is."""
    operand = rvalue(operand)
    type = operand.type
    if type.is_arithmetic:
        return after([operand], Constant(type.plain, token, 0)) if is_imaginary else operand
    if not isinstance(type, ComplexType):
        raise CompileError(f"invalid operand of type '{type}' to '{token.text}'", token)
    known = None if operand.is_lvalue() else constants.parts_of(operand)
    if known is not None:
        return known[is_imaginary]
    if type.qualifiers & types.ATOMIC:
        operand = without_place(operand)
    member_type = types.qualify(type.part, operand.type.qualifiers)
    return tree.Member(member_type, token, operand, type.record.fields[is_imaginary])


def _split(expr: Expr, type: CType, effects: list[Expr]) -> list[Expr]:
    """Return the one or two parts of a number, as values of `type` that can be read many times."""
    if not isinstance(expr.type, ComplexType):
        return [saved(convert(expr, type), effects)]
    parts = constants.parts_of(expr)
    if parts is None:
        whole = saved(expr, effects)
        parts = [part(expr.token, whole, False), part(expr.token, whole, True)]
    return [convert(item, type) for item in parts]


def real_type(type: CType) -> CType:
    return type.part if isinstance(type, ComplexType) else type.plain


def converted(expr: Expr, type: CType) -> Expr:
    """Convert between numbers of which at least one is complex."""
    token = expr.token
    if type.underlying is types.BOOL:
        return convert(is_nonzero(expr), type)
    if not isinstance(type, ComplexType):
        return convert(without_place(part(token, without_place(expr), False)), type)
    if not isinstance(expr.type, ComplexType):
        return Parts(type, token, [convert(expr, type.part), Constant(type.part, token, 0)])
    effects: list[Expr] = []
    return after(effects, Parts(type, token, _split(expr, type.part, effects)))


def is_nonzero(expr: Expr) -> Expr:
    return _compare(expr.token, "!=", expr, Constant(INT, expr.token, 0))


def unary(token: Token, operator: str, operand: Expr) -> Expr:
    """In GNU C, `~` gives the conjugate."""
    if operator == "+":
        return without_place(operand)
    type = real_type(operand.type)
    effects: list[Expr] = []
    real, imaginary = _split(operand, type, effects)
    if operator == "-":
        real = convert(operators.signed(token, "-", real), type)
    imaginary = convert(operators.signed(token, "-", imaginary), type)
    return after(effects, Parts(operand.type.plain, token, [real, imaginary]))


def common(a: CType, b: CType) -> ComplexType:
    """As in gcc, the parts of a complex integer are not promoted."""
    if isinstance(a, ComplexType) and isinstance(b, ComplexType) and a.part is b.part:
        return types.complex_of(a.part)
    return types.complex_of(common_type(real_type(a), real_type(b)))


def binary(checker: Checker, token: Token, operator: str, left: Expr, right: Expr) -> Expr:
    if operator == "==" or operator == "!=":
        return _compare(token, operator, left, right)
    if operator not in ("+", "-", "*", "/"):
        raise operators.invalid_operands(token, left.type, right.type)
    type = common(left.type, right.type)
    effects: list[Expr] = []
    x, y = _split(left, type.part, effects), _split(right, type.part, effects)
    if operator == "/" and len(x) < len(y):
        x.append(Constant(type.part, token, 0))
    if operator in "*/" and len(x) + len(y) == 4 and type.part.is_floating:
        return after(effects, _floating(checker, token, operator, type, x, y))
    return after(effects, _formula(token, operator, type, x, y))


def _compare(token: Token, operator: str, left: Expr, right: Expr) -> Expr:
    type = common(left.type, right.type).part
    effects: list[Expr] = []
    zero = Constant(type, token, 0)
    x, y = [*_split(left, type, effects), zero], [*_split(right, type, effects), zero]
    real, imaginary = [operators.arithmetic(token, operator, x[i], y[i]) for i in (0, 1)]
    joined = operators.arithmetic(token, "&" if operator == "==" else "|", real, imaginary)
    return after(effects, joined)


def _formula(token: Token, operator: str, type: ComplexType, x: list[Expr], y: list[Expr]) -> Parts:
    """Apply the schoolbook formula. A real operand has one part."""

    def apply(operator: str, left: Expr, right: Expr) -> Expr:
        return operators.arithmetic(token, operator, left, right)

    if operator in "+-":
        if len(x) == len(y):
            imaginary = apply(operator, x[1], y[1])
        else:
            imaginary = x[1] if len(x) == 2 else operators.signed(token, operator, y[1])
        parts = [apply(operator, x[0], y[0]), imaginary]
    elif len(y) == 1:
        parts = [apply(operator, item, y[0]) for item in x]
    elif len(x) == 1:
        parts = [apply(operator, x[0], item) for item in y]
    else:
        (a, b), (c, d) = x, y
        ac, bd, ad, bc = apply("*", a, c), apply("*", b, d), apply("*", a, d), apply("*", b, c)
        if operator == "*":
            parts = [apply("-", ac, bd), apply("+", ad, bc)]
        else:
            divisor = apply("+", apply("*", c, c), apply("*", d, d))
            parts = [apply("/", top, divisor) for top in (apply("+", ac, bd), apply("-", bc, ad))]
    return Parts(type, token, [convert(item, type.part) for item in parts])


def _floating(
    checker: Checker, token: Token, operator: str, type: ComplexType, x: list[Expr], y: list[Expr]
) -> Expr:
    """Multiply or divide two numbers with floating parts."""
    if all(isinstance(item, Constant) for item in x + y):
        # The widest format keeps the products of narrower ones exact, and in range.
        wide_x, wide_y = [[convert(item, types.FLOAT128) for item in z] for z in (x, y)]
        folded = _formula(token, operator, type, wide_x, wide_y)
        if all(_is_finite(item) for item in folded.items):
            return folded
    if checker.context.options.finite_math:
        return _formula(token, operator, type, x, y)
    from saphir.frontend.c.routines import call_routine

    name = "multiply" if operator == "*" else "divide"
    return call_routine(checker, token, "complex.h", type.part, name, x + y)


def _is_finite(expr: Expr) -> bool:
    return isinstance(expr, Constant) and floats.is_finite(expr.type.ir, expr.value)
