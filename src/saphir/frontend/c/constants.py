"""Constant expressions (C17 6.6).

The checker folds arithmetic as it builds the tree, so an integer constant expression is simply a
`Constant`. Static initializers may also hold addresses, which `evaluate` works out on demand.
"""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.frontend.c.entities import Image, Label, Object
from saphir.frontend.c.operations import COMPARISONS, SWAPPED, binary_op, floating_conversion_op
from saphir.frontend.c.tree import Expr, Piece
from saphir.frontend.c.types import (
    BOOL,
    CONST,
    PTRDIFF,
    UNKNOWN,
    VOLATILE,
    CType,
    Field,
    PointerType,
    deep_qualifiers,
)
from saphir.ir import floats, semantics
from saphir.ir.types import I1, PTR
from saphir.support.diagnostics import CompileError

# Beyond this, an image would strain the compiler's memory and no linker would place it.
_LARGEST_IMAGE = 256 << 20


def wrap(type: CType, number: int) -> int:
    """Reduce an integer to the range of `type`."""
    mask = type.ir.mask
    number &= mask
    return number - mask - 1 if type.signed and number > mask >> 1 else number


def is_true(type: CType, value: int) -> bool:
    return not floats.is_zero(type.ir, value) if type.is_floating else value != 0


def fold_conversion(source: CType, target: CType, value: int) -> int:
    """Convert between scalar types. A float that is out of range saturates, as in gcc."""
    if target.underlying is BOOL:
        return int(is_true(source, value))
    if source.is_floating or target.is_floating:
        if source.ir is not target.ir:
            op = floating_conversion_op(source, target)
            value = semantics.evaluate(op, target.ir, source.ir, [value & source.ir.mask])
        if target.is_floating:
            return value
    return wrap(target, value)


def fold_unary(operator: str, type: CType, value: int) -> int:
    if type.is_floating:
        return value ^ floats.sign_bit(type.ir)
    return wrap(type, -value if operator == "-" else ~value)


def fold_binary(operator: str, type: CType, a: int, b: int) -> int | None:
    """Apply an operator to two values of `type`, or return None if there is no result."""
    ir = type.ir
    if operator in COMPARISONS:
        if operator in SWAPPED:
            operator, a, b = SWAPPED[operator], b, a
        return int(
            semantics.evaluate(binary_op(operator, type), I1, ir, [a & ir.mask, b & ir.mask])
        )
    if operator in ("<<", ">>") and not 0 <= b < ir.bits:
        # The IR would wrap the count. In gcc's constant expressions, all the bits fall off.
        return None if b < 0 else -1 if operator == ">>" and a < 0 else 0
    try:
        result: int = semantics.evaluate(
            binary_op(operator, type), ir, ir, [a & ir.mask, b & ir.mask]
        )
    except semantics.Undefined:
        return None
    return result if type.is_floating else wrap(type, result)


def stride(pointer: CType) -> int:
    """Return the step of pointer arithmetic. In GNU C it is 1 for `void` and for functions."""
    assert isinstance(pointer, PointerType)
    target = pointer.target
    return target.size if target.is_complete() else 1


def evaluate(expr: Expr) -> tuple[Expr | None, int] | None:
    """Work out a scalar before the program runs, or return None if that cannot be done.

    The result is None and a `Constant`'s value, or what is pointed into and the offset in it.
    """
    if isinstance(expr, tree.Constant):
        return None, expr.value
    if isinstance(expr, tree.AddressOf):
        return _address(expr.operand)
    if isinstance(expr, tree.LabelAddress):
        return expr, 0
    if not expr.type.is_scalar:
        return None
    if isinstance(expr, tree.Query):
        return None, expr.unknown
    if isinstance(expr, tree.Cast):
        return _evaluate_cast(expr)
    if isinstance(expr, tree.PointerOffset):
        pointer, index, step = evaluate(expr.pointer), _number(expr.index), stride(expr.type)
        if pointer is None or index is None or step == UNKNOWN:
            return None
        return pointer[0], pointer[1] + (index if expr.operator == "+" else -index) * step
    if isinstance(expr, tree.PointerDifference):
        distance, step = (
            _distance(evaluate(expr.left), evaluate(expr.right)),
            stride(expr.left.type),
        )
        return None if distance is None or step <= 0 else (None, wrap(expr.type, distance) // step)
    if isinstance(expr, (tree.Binary, tree.Comparison)):
        return _evaluate_binary(expr.operator, expr.left, expr.right)
    if isinstance(expr, tree.Unary):
        operand = _number(expr.operand)
        return None if operand is None else (None, fold_unary(expr.operator, expr.type, operand))
    if isinstance(expr, (tree.Not, tree.Logical)):
        truth = _truth(expr)
        return None if truth is None else (None, int(truth))
    if isinstance(expr, tree.Conditional) and expr.if_true is not None:
        truth = _truth(expr.condition)
        return None if truth is None else evaluate(expr.if_true if truth else expr.if_false)
    return _read(expr) if expr.is_lvalue() else None


def parts_of(expr: Expr) -> list[Expr] | None:
    """Return the parts of a complex number or a vector, if they are all `Constant`s."""
    while isinstance(expr, tree.Cast) and expr.operand.type.plain is expr.type:
        expr = expr.operand
    pieces = _fixed_pieces(expr)
    if pieces is not None and len(pieces) == 1:
        expr = pieces[0].value
    if isinstance(expr, tree.Parts) and all(isinstance(i, tree.Constant) for i in expr.items):
        return expr.items
    return None


def string_length(pointer: Expr) -> int | None:
    """Return what `strlen` would, if this is a string literal."""
    while isinstance(pointer, tree.Cast) and isinstance(pointer.operand.type, PointerType):
        pointer = pointer.operand
    if isinstance(pointer, tree.AddressOf) and isinstance(pointer.operand, tree.StringLiteral):
        return len(pointer.operand.data.partition(b"\0")[0])
    return None


def _number(expr: Expr) -> int | None:
    known = evaluate(expr)
    return None if known is None or known[0] is not None else known[1]


def _truth(expr: Expr) -> bool | None:
    if isinstance(expr, tree.Not):
        truth = _truth(expr.operand)
        return None if truth is None else not truth
    if isinstance(expr, tree.Logical):
        undecided = expr.operator == "&&"
        for operand in expr.operands:
            truth = _truth(operand)
            if truth != undecided:
                return truth
        return undecided
    known = evaluate(expr)
    if known is None:
        return None
    base, value = known
    if base is None:
        return is_true(expr.type, value)
    return None if isinstance(base, tree.Name) and "weak" in base.entity.attributes else True


def _evaluate_cast(cast: tree.Cast) -> tuple[Expr | None, int] | None:
    source, target = cast.operand.type, cast.type
    if not source.is_scalar:
        return None
    if target.underlying is BOOL:
        truth = _truth(cast.operand)
        return None if truth is None else (None, int(truth))
    known = evaluate(cast.operand)
    if known is None:
        return None
    if known[0] is None:
        return None, fold_conversion(source, target, known[1])
    # An address survives only in something as wide as a pointer.
    return known if target.size == source.size and not target.is_floating else None


def _evaluate_binary(operator: str, left: Expr, right: Expr) -> tuple[Expr | None, int] | None:
    b = evaluate(right)
    a = None if b is None else evaluate(left)
    if a is None or b is None:
        return None
    if a[0] is None and b[0] is None:
        value = fold_binary(operator, left.type, a[1], b[1])
        return None if value is None else (None, value)
    if operator == "+" and (a[0] is None or b[0] is None):
        return a[0] or b[0], a[1] + b[1]
    if operator == "-" and b[0] is None:
        return a[0], a[1] - b[1]
    distance = _distance(a, b)
    if distance is not None and operator in ("-", "==", "!="):
        value = fold_binary(operator, left.type, distance, 0)
        return None if value is None else (None, value)
    if operator in ("==", "!=") and b == (None, 0) and _truth(left):
        return None, int(operator == "!=")
    return None


def _distance(a: tuple[Expr | None, int] | None, b: tuple[Expr | None, int] | None) -> int | None:
    """Subtract two addresses in the same object."""
    if a is None or b is None:
        return None
    x, y = a[0], b[0]
    if x is y or (isinstance(x, tree.Name) and isinstance(y, tree.Name) and x.entity is y.entity):
        return a[1] - b[1]
    return None


def _address(lvalue: Expr) -> tuple[Expr | None, int] | None:
    if isinstance(lvalue, tree.Dereference):
        return evaluate(lvalue.pointer)
    if isinstance(lvalue, tree.Lane):
        base, index = _address(lvalue.vector), _number(lvalue.index)
        if base is None or index is None:
            return None
        return base[0], base[1] + index * lvalue.type.size
    if isinstance(lvalue, tree.Member):
        base = _address(lvalue.base)
        return None if base is None else (base[0], base[1] + lvalue.field.offset)
    object = _object(lvalue)
    if object is not None and (object.is_automatic or object.is_thread_local):
        return None
    return (lvalue, 0) if lvalue.is_lvalue() else None


def _object(expr: Expr | None) -> Object | None:
    if isinstance(expr, tree.CompoundLiteral):
        return expr.object
    if isinstance(expr, tree.Name) and isinstance(expr.entity, Object):
        return expr.entity
    return None


def _fixed_pieces(expr: Expr | None) -> list[Piece] | None:
    """Return the initializer of an object that cannot have changed since."""
    object = _object(expr)
    if object is None or deep_qualifiers(object.type) & VOLATILE or "weak" in object.attributes:
        return None
    is_fixed = isinstance(expr, tree.CompoundLiteral) or object.type.qualifiers & CONST
    return object.initializer if is_fixed else None


def _read(lvalue: Expr) -> tuple[Expr | None, int] | None:
    """Like gcc, let an initializer read a character of a string, or part of a `const` object."""
    type = lvalue.type
    if type.qualifiers & VOLATILE or tree.is_bit_field(lvalue):
        return None
    pieces = _fixed_pieces(lvalue)
    if pieces and isinstance(pieces[0].value, tree.Constant):
        return None, pieces[0].value.value
    base, offset = _address(lvalue) or (None, 0)
    image = _fixed_image(base)
    if base is None or image is None or not 0 <= offset <= base.type.size - type.size:
        return None
    if any(start in image.addresses for start in range(offset - 7, offset + type.size)):
        return image.addresses.get(offset) if type.ir is PTR else None
    pattern = int.from_bytes(image.data[offset : offset + type.ir.size], "little")
    return None, pattern if type.is_floating else wrap(type, pattern)


def _fixed_image(base: Expr | None) -> Image | None:
    if isinstance(base, tree.StringLiteral):
        return Image(base.data, {}, base.type.size)
    object = _object(base)
    if object is None or not object.type.qualifiers & CONST or _fixed_pieces(base) is None:
        return None
    return None if object.image is None or object.image.distances else object.image


def image_of(pieces: list[Piece]) -> Image:
    """Lay out an initializer in bytes. Raises `CompileError` if it is not constant."""
    data = bytearray()
    image = Image(b"", {}, 0)
    _paint(pieces, 0, data, image, ())
    image.data, image.size = bytes(data.rstrip(b"\0")), len(data)
    return image


def _paint(
    pieces: list[Piece],
    origin: int,
    data: bytearray,
    image: Image,
    enclosing: tuple[list[Piece], ...],
) -> None:
    addresses = image.addresses
    for piece in pieces:
        value, start = piece.value, origin + piece.offset
        end = start + piece.size
        if start < len(data) and not value.type.is_scalar:  # It may override an earlier piece.
            data[start:end] = bytes(len(data[start:end]))
            for offset in range(start, end) if addresses else ():
                addresses.pop(offset, None)
        if end > len(data):
            if end > _LARGEST_IMAGE:
                raise CompileError("the initialized part of this object is too large", value.token)
            data += bytes(end - len(data))
        if isinstance(value, tree.StringLiteral):
            text = value.data[: piece.size]
            data[start : start + len(text)] = text
        elif not value.type.is_scalar:
            inner = _inner_pieces(value)
            if inner is None or any(inner is outer for outer in (pieces, *enclosing)):
                raise _not_constant(value)
            _paint(inner, start, data, image, (pieces, *enclosing))
        else:
            known = evaluate(value)
            labels = _subtracted_labels(value) if known is None else None
            if labels is not None and piece.bit_field is None:
                image.distances[start] = piece.size, *labels
                continue
            if known is None or (known[0] is not None and piece.bit_field is not None):
                raise _not_constant(value)
            base, number = known
            if base is not None:
                addresses[start] = base, wrap(PTRDIFF, number)
                data[start:end] = bytes(piece.size)
            elif piece.bit_field is not None:
                _paint_bits(piece.bit_field, number, start, data)
            else:
                data[start:end] = (number & value.type.ir.mask).to_bytes(piece.size, "little")
                if addresses:
                    addresses.pop(start, None)


def _inner_pieces(value: Expr) -> list[Piece] | None:
    """Take apart a value that is no scalar. A cast to such a type keeps the bytes."""
    if isinstance(value, tree.Cast):
        return [Piece(0, value.type.size, value.operand, None)]
    if isinstance(value, tree.Parts):
        size = value.items[0].type.size
        return [Piece(index * size, size, item, None) for index, item in enumerate(value.items)]
    return _fixed_pieces(value)


def _subtracted_labels(expr: Expr) -> tuple[Label, Label] | None:
    """Recognize `&&a - &&b`, with any casts that only cut the result to its final size."""
    size = expr.type.size
    while isinstance(expr, tree.Cast) and expr.type.is_integer and expr.type.size >= size:
        if expr.type.underlying is BOOL:
            return None
        expr = expr.operand
    if isinstance(expr, tree.PointerDifference):
        is_in_bytes = stride(expr.left.type) == 1
    elif isinstance(expr, tree.Binary):
        is_in_bytes = expr.operator == "-" and size <= expr.type.size
    else:
        return None
    a, b = evaluate(expr.left), evaluate(expr.right)
    if not is_in_bytes or a is None or b is None or a[1] != b[1]:
        return None
    x, y = a[0], b[0]
    if isinstance(x, tree.LabelAddress) and isinstance(y, tree.LabelAddress):
        return x.label, y.label
    return None


def _not_constant(expr: Expr) -> CompileError:
    return CompileError("initializer element is not constant", tree.without_casts(expr).token)


def _paint_bits(field: Field, number: int, record: int, data: bytearray) -> None:
    for part in field.parts:
        start = record + part.offset
        mask = ((1 << part.width) - 1) << part.shift
        unit = int.from_bytes(data[start : start + part.size], "little")
        unit = unit & ~mask | (number << part.shift) & mask
        data[start : start + part.size] = unit.to_bytes(part.size, "little")
        number >>= part.width
