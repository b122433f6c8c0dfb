"""Reads Numba's signatures, such as "void(float64[:, ::1], intp)", and converts arguments."""

from __future__ import annotations

import ast

import numpy

from saphir.frontend.python import types as py
from saphir.frontend.python.typeof import class_of
from saphir.frontend.python.types import NONE, Array, Number, Record, Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    Declared = tuple[tuple[Type, ...], Type | None]

_NAMES: dict[str, Type] = {
    **{number.name: number for number in py.DTYPES.values()},
    **{f"{kind}{size}": number for (kind, size), number in py.DTYPES.items()},
    **dict.fromkeys(("boolean", "bool"), py.BOOL_),
    **dict.fromkeys(("intp", "int_", "long_", "longlong", "ssize_t"), py.INT64),
    **dict.fromkeys(("uintp", "uint", "ulong", "ulonglong", "size_t"), py.UINT64),
    **dict.fromkeys(("byte", "uchar"), py.UINT8),
    **dict.fromkeys(("void", "none"), NONE),
    **{"char": py.INT8, "short": py.INT16, "ushort": py.UINT16, "intc": py.INT32},
    **{"uintc": py.UINT32, "double": py.FLOAT64},
}

# What a conversion costs. Any number of cheaper ones is preferred to a dearer one.
_SAME_KIND, _SAFE, _UNSAFE = 1, 1 << 10, 1 << 20


def parse_signatures(texts: Any) -> list[Declared]:
    texts = texts if isinstance(texts, list) else [texts]
    for text in texts:
        if not isinstance(text, str):
            raise TypeError(
                "jit() needs a Python function, or a signature as a string such as "
                f"'float64(float64[:], int64)', not {type(text).__name__}"
            )
    return [_parse(text) for text in texts]


def _parse(text: str) -> Declared:
    try:
        node = ast.parse(text.strip(), mode="eval").body
        if isinstance(node, ast.Call) and _name(node.func) not in _CONSTRUCTORS:
            return tuple(map(_type, node.args)), _as_python(_type(node.func))
        return tuple(map(_type, node.elts if isinstance(node, ast.Tuple) else [node])), None
    except (SyntaxError, ValueError, TypeError) as error:
        problem = error.msg if isinstance(error, SyntaxError) else error
        raise ValueError(f"cannot read the signature {text!r}: {problem}") from None


def _name(node: ast.expr) -> str | None:
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", None)


def _type(node: ast.expr) -> Type:
    name = _name(node)
    if name is not None and name in _NAMES:
        return _NAMES[name]
    if isinstance(node, ast.Subscript):
        axes = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        spelled = [ast.unparse(axis) for axis in axes]
        free = [":"] * (len(axes) - 1)
        for order, form in ("C", [*free, "::1"]), ("F", ["::1", *free]), ("A", [*free, ":"]):
            if spelled == form:
                return Array(_number(node.value), len(axes), order)
    elif isinstance(node, ast.Call) and _name(node.func) in _CONSTRUCTORS:
        named = {keyword.arg or "": keyword.value for keyword in node.keywords}
        made: Type = _CONSTRUCTORS[_name(node.func)](*node.args, **named)
        return made
    raise ValueError(f"{ast.unparse(node)} is not a type that saphir knows")


def _number(node: ast.expr) -> Number:
    type = _type(node)
    if not isinstance(type, Number):
        raise ValueError(f"{ast.unparse(node)} is not a type of number")
    return type


def _array(dtype: ast.expr, ndim: ast.expr, layout: ast.expr, readonly: Any = None) -> Type:
    rank, order = int(ast.literal_eval(ndim)), ast.literal_eval(layout)
    if order not in ("C", "F", "A") or not 0 <= rank <= 64:
        raise ValueError("an array has up to 64 dimensions, and the layout 'C', 'F' or 'A'")
    return Array(_number(dtype), rank, order, not (readonly and ast.literal_eval(readonly)))


def _tuple(types: ast.expr) -> Type:
    if not isinstance(types, (ast.Tuple, ast.List)):
        raise ValueError("Tuple takes a tuple of types")
    return Record("tuple", tuple(map(_type, types.elts)))


def _uniform_tuple(dtype: ast.expr, count: ast.expr) -> Type:
    return Record("tuple", (_type(dtype),) * int(ast.literal_eval(count)))


_CONSTRUCTORS: dict[str | None, Any] = {
    "Array": _array,
    "Tuple": _tuple,
    "UniTuple": _uniform_tuple,
}


def _as_python(type: Type) -> Type:
    """As from Numba, a declared `float64` comes back as a `float`, and so on."""
    if isinstance(type, Record):
        return Record("tuple", tuple(map(_as_python, type.items)))
    return py.WEAK.get(type, type) if isinstance(type, Number) else type


def choose(name: str, declared: Sequence[Declared], given: tuple[Type, ...]) -> Declared:
    """Return the types to compile for. Python's numbers stay so, and arrays keep their order."""
    best: tuple[int, Declared] | None = None
    for params, result in declared:
        match = _match(Record("tuple", given), Record("tuple", params))
        if match is not None and (best is None or match[0] < best[0]):
            best = match[0], (match[1].items, result)
    if best is None:
        known = " or ".join([_spelled(params) for params, _ in declared])
        raise TypeError(f"{name}() is declared to take {known}, not {_spelled(given)}")
    return best[1]


def _spelled(types: tuple[Type, ...]) -> str:
    return f"({', '.join(map(repr, types))})"


def _match(given: Type, wanted: Type) -> tuple[int, Any] | None:
    if isinstance(given, Number) and isinstance(wanted, Number):
        if given.kind == "c" and wanted.kind != "c":
            return None
        cost = _UNSAFE
        if numpy.can_cast(given.dtype.name, wanted.name):
            cost = _SAFE if given.kind != wanted.kind else _SAME_KIND * (wanted.size - given.size)
        return cost + (cost == _UNSAFE and given.kind != wanted.kind), (
            _as_python(wanted) if given.weak else wanted
        )
    if isinstance(given, Array) and isinstance(wanted, Array):
        fits = (given.dtype, given.ndim) == (wanted.dtype, wanted.ndim)
        if fits and wanted.order in ("A", given.order) and given.writable >= wanted.writable:
            return _SAFE * (given != wanted), given
        return None
    if isinstance(given, Record) and isinstance(wanted, Record) and given.kind == "tuple":
        matches = [m for m in map(_match, given.items, wanted.items) if m is not None]
        if len(matches) == len(given.items) == len(wanted.items):
            items = tuple([type for _, type in matches])
            return sum([cost for cost, _ in matches]), Record("tuple", items, given.info)
        return None
    return (0, given) if given == wanted else None


def convert(value: Any, given: Any, wanted: Type) -> Any:
    """A float loses its fraction, as in Numba, but an integer that does not fit is an error."""
    if given == wanted:
        return value
    if isinstance(wanted, Record):
        return tuple(map(convert, value, given.items, wanted.items))
    assert isinstance(wanted, Number)
    with numpy.errstate(over="ignore"):
        return class_of(wanted)(int(value) if wanted.kind in "iu" else value)
