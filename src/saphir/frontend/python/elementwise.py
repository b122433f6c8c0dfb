"""Array expressions. `a * b + c` is a tree, and becomes one loop nest where its value is needed.

An "expression" record holds its shape and its operands. Its `info` is the kernel, and the types of
the kernel's operands and result. Shapes are checked, and scalars converted, as the tree is built,
so errors come in Python's order. `sweeps.py` turns a tree into loops.

A kernel is a ufunc's name, a function of the library's, or one of two more:

    a number    The index of each element along this axis, counted from the end. It has no operands.
    "gather"    The first operand is a "table" record around an array, and the others index that.
"""

from __future__ import annotations

from saphir.frontend.python import kernels
from saphir.frontend.python.arrays import View, shape_tuple
from saphir.frontend.python.conversions import for_arithmetic, is_number, numbers
from saphir.frontend.python.emitter import ONE
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.promotion import resolve
from saphir.frontend.python.types import (
    BOOL_,
    FLOAT,
    INT,
    KINDS,
    NONE,
    UINT64,
    Array,
    Number,
    Type,
    Union,
)
from saphir.frontend.python.unions import cast
from saphir.frontend.python.values import UNKNOWN, Val, as_number, known, record
from saphir.ir import ops
from saphir.ir.graph import TRUE, Value
from saphir.ir.types import I1
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

# The operator `**` has these shortcuts in NumPy, which differ from `pow` at the edges.
_POWERS: dict[tuple[Type, object], str] = {
    (INT, 2): "square",
    (INT, -1): "reciprocal",
    (FLOAT, 0.5): "sqrt",
}
_CHEAP = ("add", "subtract", "multiply", "negative", "positive", *kernels.COMPARISONS)
SEQUENCES = ("tuple", "list", "list display", "range")


def is_array(val: Val) -> bool:
    return isinstance(val.type, Array) or val.type.family == "expression"


def shape_of(val: Val) -> list[Value]:
    """A number has no axes."""
    if isinstance(val.type, Array):
        return View(val).shape
    return list(val.items()[0].parts) if val.type.family == "expression" else []


def dtype_of(val: Val) -> Number:
    if isinstance(val.type, Array):
        return val.type.dtype
    dtype: Number = val.info[1][-1] if val.type.family == "expression" else val.number
    return dtype


def as_operand(m: Machine, val: Val) -> Val:
    """Return a number, an integer of over 64 bits, or an array with at least one axis."""
    val = as_number(val)
    if isinstance(val.type, Array) and val.type.ndim == 0:
        return View(val).load(m, [])
    if val.type.family in SEQUENCES:
        return m.invoke("numpy.array", val)
    if is_array(val) or isinstance(val.type, Union) or val.type.family in ("number", "int"):
        return val
    raise m.error(f"'{val.type}' is neither a number nor an array")


def call_ufunc(m: Machine, ufunc: Any, args: list[Val], keywords: dict[str, Val]) -> Val:
    name, count = ufunc.__name__, ufunc.nin
    if ufunc.signature is not None or ufunc.nout > 1:
        raise m.error(f"numpy.{name} is not supported in compiled code")
    outputs = [*args[count:], *[val for key, val in keywords.items() if key == "out"]]
    if unknown := sorted(keywords.keys() - {"out"}):
        raise m.error(f"numpy.{name} has no argument '{unknown[0]}' in compiled code")
    if len(args) < count or len(outputs) > 1:
        raise m.error(f"numpy.{name} takes {count} operands here, and at most 'out'")
    out = outputs[0] if outputs and outputs[0].type != NONE else None
    if out is None:
        return _apply(m, name, args[:count], None)
    return m.dispatch(out, lambda own: _apply(m, name, args[:count], evaluate(m, own)))


def apply(m: Machine, name: str, operands: list[Val], out: Val | None = None) -> Val:
    """Translate an operator on arrays, by the name of its ufunc."""
    if name == "power" and is_array(operands[0]) and operands[1].type in (INT, FLOAT):
        base, exponent = operands
        shortcut = _POWERS.get((exponent.type, known(exponent)))
        if shortcut == "square" or (shortcut and dtype_of(base).kind in "fc"):
            return _apply(m, shortcut, [base], out)
    return _apply(m, name, operands, out)


def _apply(m: Machine, name: str, operands: list[Val], out: Val | None) -> Val:
    operands = [as_operand(m, val) for val in operands]
    for n, val in enumerate(operands):
        if not isinstance(val.type, Union):
            continue

        def sort(member: Type, n: int = n) -> object:
            """Alternatives that lead to the same loops share them."""
            if not isinstance(member, Number) or not all(map(_is_operand, operands[n + 1 :])):
                return member
            rows = [[member] if k == n else _types(own) for k, own in enumerate(operands)]
            try:
                return tuple([resolve(name, row) for row in _combinations(rows)])
            except CompileError:
                return member

        if not is_number(val) or len({sort(member) for member in val.type.members}) > 1:
            return m.dispatch_nth(operands, n, lambda row: _apply(m, name, row, out), sort)
    types = resolve(name, tuple([_types(val)[0] for val in operands]), m)
    if name in kernels.COMPARISONS and any(val.type.family == "int" for val in operands):
        types = (*[UINT64 if UINT64 in types else type for type in types[:2]], types[2])
    is_uniform = name == "power" and types[0].kind == "f" and not is_array(operands[1])
    kernel = "power_by_scalar" if is_uniform and is_array(operands[0]) else name
    result = expression(m, kernel, types, operands)
    exponent = known(operands[-1])
    if name == "power" and types[1].kind == "i" and (exponent is UNKNOWN or exponent < 0):
        result = evaluate(m, result)  # It may raise, which cannot wait until it is needed.
    return result if out is None else deliver(m, name, result, out)


def deliver(m: Machine, name: str, result: Val, out: Val) -> Val:
    """Store a function's result in its argument `out`."""
    from saphir.frontend.python.sweeps import assign

    if not isinstance(out.type, Array):
        raise m.error(f"'out' must be an array, not '{out.type}'")
    target = out.type.dtype
    check_same_kind(m, name, dtype_of(result), target)
    assign(m, out, cast(m, result, target) if is_number(result) else result, is_output=True)
    return out


def check_same_kind(m: Machine, name: str, source: Number, target: Number) -> None:
    if KINDS[source.kind] > KINDS[target.kind] or (source.kind, target.kind) == ("i", "u"):
        raise m.error(
            f"cannot cast the output of '{name}' from {source} to {target} with casting rule "
            "'same_kind'; convert with astype()"
        )


def _is_operand(val: Val) -> bool:
    return is_number(val) or not isinstance(val.type, Union)


def _types(val: Val) -> list[Number]:
    return [dtype_of(val)] if is_array(val) else numbers(val) or [INT]


def _combinations(rows: list[list[Number]]) -> list[tuple[Number, ...]]:
    result: list[tuple[Number, ...]] = [()]
    for row in rows:
        result = [(*start, number) for start in result for number in row]
    return result


def expression(m: Machine, kernel: Any, types: tuple[Number, ...], operands: list[Val]) -> Val:
    """Apply a kernel to each element. `types` are those of its operands, and then of its result."""
    operands = [
        val if is_array(val) else for_arithmetic(m, val, type)
        for val, type in zip(operands, types, strict=False)
    ]
    if not any(map(is_array, operands)):
        return kernels.compute(m, kernel, operands, types[-1])
    shape = broadcast(m, [shape_of(val) for val in operands if is_array(val)])
    # What is broadcast would be worked out again for each row.
    operands = [
        evaluate(m, val) if len(shape_of(val)) < len(shape) and _is_costly(val) else val
        for val in operands
    ]
    return node(kernel, types, shape, operands)


def node(kernel: Any, types: tuple[Number, ...], shape: list[Value], operands: list[Val]) -> Val:
    return record("expression", [shape_tuple(shape), *operands], (kernel, types))


def _is_costly(val: Val) -> bool:
    if val.type.family != "expression" or isinstance(val.info[0], int):
        return False
    return val.info[0] not in _CHEAP or any(map(_is_costly, val.items()[1:]))


def converted(m: Machine, val: Val, dtype: Number) -> Val:
    """Translate `astype`, as an expression."""
    if not is_array(val):
        return cast(m, val, dtype)
    return node("positive", (dtype, dtype), shape_of(val), [val])


def positions(shape: list[Value], axis: int) -> Val:
    """Return each element's index along an axis."""
    return node(axis % len(shape) - len(shape), (INT.dtype,), shape, [])


def gathered(table: Val, shape: list[Value], indices: list[Val]) -> Val:
    """Return `table[indices]`. They must be in bounds, and broadcast to the shape."""
    types = (BOOL_, *[INT.dtype] * len(indices), dtype_of(table))
    return node("gather", types, shape, [record("table", [table]), *indices])


def evaluate(m: Machine, val: Val) -> Val:
    """Give an expression an array of its own. Anything else is returned as it is."""
    if val.type.family != "expression":
        return val
    from saphir.frontend.python.sweeps import copy, layout

    return copy(m, val, dtype_of(val), layout(val))


def spelled(shape: Sequence[Value]) -> list[str | Value]:
    pieces = [piece for length in shape for piece in (length, ",")]
    return ["(", *(pieces[:-1] if len(shape) > 1 else pieces), ")"]


def broadcast(m: Machine, shapes: list[list[Value]], error: type = ValueError) -> list[Value]:
    result = [ONE] * max(map(len, shapes))
    agree = []
    for shape in shapes:
        for axis, length in enumerate(shape, len(result) - len(shape)):
            so_far = result[axis]
            if length is not ONE and are_equal(m, length, so_far) is not TRUE:
                result[axis] = m.pick(m.test(ops.EQ, so_far, ONE), length, so_far)
            agree.append(fits(m, length, result[axis]))
    words = [piece for shape in shapes for piece in (*spelled(shape), " ")]
    m.check(m.all_of(agree), error, "operands could not be broadcast together with shapes ", *words)
    return result


def are_equal(m: Machine, a: Value, b: Value) -> Value:
    """Compare two lengths. That costs nothing once this path has checked it."""
    tests = [m.computed.get((ops.EQ, I1, 0, *pair)) for pair in ((a, b), (b, a))]
    return TRUE if any(("holds", test) in m.computed for test in tests) else m.test(ops.EQ, a, b)


def fits(m: Machine, length: Value, wanted: Value) -> Value:
    return m.any_of([are_equal(m, length, wanted), m.test(ops.EQ, length, ONE)])
