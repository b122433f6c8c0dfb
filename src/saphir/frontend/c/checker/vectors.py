"""GNU's vector extensions: operators that work lane by lane, casts and shuffles."""

from __future__ import annotations

from saphir.frontend.c import constants, tree, types
from saphir.frontend.c.checker import operators
from saphir.frontend.c.checker.conversions import convert, integer_constant, rvalue, without_place
from saphir.frontend.c.checker.operands import after
from saphir.frontend.c.checker.state import Checker, saved
from saphir.frontend.c.operations import COMPARISONS
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Constant, Expr, Intrinsic, Parts
from saphir.frontend.c.types import CType, VectorType
from saphir.ir.target import Target
from saphir.ir.types import F80
from saphir.support.diagnostics import CompileError

LARGEST_VECTOR = 1024  # In bytes.


def vector_type(target: Target, token: Token, element: CType, size: int) -> CType:
    """Apply `vector_size`."""
    if not element.is_arithmetic or element.underlying is types.BOOL:
        raise CompileError(f"a vector cannot have elements of type '{element}'", token)
    if element.size > 8 or element.ir is F80:
        raise CompileError(f"a vector of '{element}' is not supported", token)
    if not element.size <= size <= LARGEST_VECTOR:
        message = f"the size of this vector must be from {element.size} to {LARGEST_VECTOR} bytes"
        raise CompileError(message, token)
    type: CType = types.vector_of(element, size // element.size)
    if target.passed_alignment(type.ir) < size:
        type = types.realign(type, target.passed_alignment(type.ir))
    return types.qualify(type, element.qualifiers)


def _vector(expr: Expr, token: Token) -> VectorType:
    type = expr.type.plain
    if not isinstance(type, VectorType):
        raise CompileError(f"'{token.text}' needs a vector, not '{type}'", expr.token)
    return type


def are_alike(a: CType, b: CType) -> bool:
    """May one vector stand for the other? Only the signedness of their integers may differ."""
    return isinstance(a, VectorType) and a.ir is b.ir


def cast(token: Token, type: CType, operand: Expr) -> Expr:
    """A cast to or from a vector keeps the bytes."""
    source = operand.type
    if source.size != type.size or not all(
        isinstance(t, VectorType) or (t.is_integer and t.underlying is not types.BOOL)
        for t in (source, type)
    ):
        raise CompileError(f"cannot convert '{source.plain}' to '{type}'", token)
    return tree.Cast(type, token, operand)


def unary(token: Token, operator: str, operand: Expr) -> Expr:
    type = _vector(operand, token)
    if operator == "+":
        return without_place(operand)
    if operator == "~" and type.element.is_floating:
        raise CompileError(f"invalid operand of type '{type}' to '~'", token)
    known = constants.parts_of(operand)
    if known is None:
        return tree.Unary(type, token, operator, operand)
    lanes = [convert(operators.signed(token, operator, lane), type.element) for lane in known]
    return Parts(type, token, lanes)


def binary(checker: Checker, token: Token, operator: str, left: Expr, right: Expr) -> Expr:
    type = _vector(left if isinstance(left.type, VectorType) else right, token)
    element, is_comparison = type.element, operator in COMPARISONS
    for other in (left.type, right.type):
        fits = are_alike(type, other) or other.is_integer
        if not (fits or (other.is_floating and element.is_floating)):
            raise operators.invalid_operands(token, left.type, right.type)
    if element.is_floating and not is_comparison and operator not in operators.TAKE_FLOATS:
        raise operators.invalid_operands(token, left.type, right.type)
    if is_comparison and isinstance(right.type, VectorType) and not right.type.element.signed:
        type = _vector(right, token)
    left, right = _spread(left, type), _spread(right, type)
    if is_comparison:
        mask = types.vector_of(checker.integer(element.size, True), type.lanes)
        return Intrinsic(mask, token, "vector " + operator, [left, right])
    x, y = constants.parts_of(left), constants.parts_of(right)
    if x is not None and y is not None:
        lanes = [operators.arithmetic(token, operator, a, b) for a, b in zip(x, y, strict=True)]
        return Parts(type, token, [convert(lane, element) for lane in lanes])
    return tree.Binary(type, token, operator, left, right)


def _spread(expr: Expr, type: VectorType) -> Expr:
    """Give a scalar operand to every lane."""
    if isinstance(expr.type, VectorType):
        return convert(expr, type)
    scalar = convert(expr, type.element)
    if isinstance(scalar, Constant):
        return Parts(type, expr.token, [scalar] * type.lanes)
    return Intrinsic(type, expr.token, "vector splat", [scalar])


def subscript(token: Token, vector: Expr, index: Expr) -> Expr:
    element = types.qualify(_vector(vector, token).element, vector.type.qualifiers)
    index = convert(index, types.PTRDIFF)
    if not isinstance(index, Constant):
        operators.note_change(vector)
    return tree.Lane(element, token, vector, index)


def convert_lanes(token: Token, operand: Expr, type: CType) -> Expr:
    """Check `__builtin_convertvector`."""
    source, type = _vector(operand, token), type.plain
    if not isinstance(type, VectorType) or type.lanes != source.lanes:
        raise CompileError(f"cannot convert the lanes of '{source}' to '{type}'", token)
    return Intrinsic(type, token, "vector convert", [operand])


def shuffle(token: Token, args: list[Expr]) -> Expr:
    """Check `__builtin_shuffle`, whose indices are a vector, and wrap around."""
    *sources, mask = [rvalue(arg) for arg in args]
    type, indices = _vector(sources[0], token), _vector(mask, token)
    if (
        sources[-1].type.plain is not type
        or (indices.size, indices.lanes) != (type.size, type.lanes)
        or not indices.element.is_integer
    ):
        raise CompileError(f"the vectors of '{token.text}' do not match", token)
    count, known = type.lanes * len(sources), constants.parts_of(mask)
    if known is not None:
        return _picked(token, sources, [integer_constant(i, "the index") % count for i in known])
    effects: list[Expr] = []
    table = saved(_picked(token, sources, list(range(count))), effects)
    mask, last = saved(mask, effects), Constant(types.INT, token, count - 1)
    lanes = []
    for lane in range(type.lanes):
        index = subscript(token, mask, Constant(types.INT, token, lane))
        lanes.append(subscript(token, table, operators.arithmetic(token, "&", index, last)))
    return after(effects, Parts(type, token, lanes))


def shuffle_vector(token: Token, args: list[Expr]) -> Expr:
    """Check `__builtin_shufflevector`, whose indices are constants. Any lane will do for -1."""
    first, second = _vector(args[0], token), _vector(args[1], token)
    indices = [integer_constant(arg, "the index") for arg in args[2:]]
    if first.element is not second.element:
        raise CompileError(f"the vectors of '{token.text}' do not match", token)
    if len(indices) & (len(indices) - 1):
        raise CompileError("the number of indices must be a power of 2", token)
    if not all(-1 <= index < first.lanes + second.lanes for index in indices):
        raise CompileError("an index is outside the vectors", token)
    lanes, sources = max(first.lanes, second.lanes), args[:2]
    for position, type in enumerate((first, second)):
        if type.lanes < lanes:
            padded = [index % type.lanes for index in range(lanes)]
            sources[position] = _picked(token, [sources[position]], padded)
    gap = lanes - first.lanes
    return _picked(token, sources, [max(i, 0) + gap * (i >= first.lanes) for i in indices])


def _picked(token: Token, sources: list[Expr], indices: list[int]) -> Expr:
    type = types.vector_of(_vector(sources[0], token).element, len(indices))
    lanes: list[Expr] = [Constant(types.INT, token, index) for index in indices]
    return Intrinsic(type, token, "vector shuffle", sources + lanes)
