"""The built-ins that nearly every function uses."""

from __future__ import annotations

from saphir.frontend.python import iterators, operations
from saphir.frontend.python.conversions import as_index, for_arithmetic, is_number, truncated
from saphir.frontend.python.emitter import ONE, ZERO
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.typeof import class_of
from saphir.frontend.python.types import (
    COMPLEX,
    DTYPES,
    FLOAT,
    FLOAT64,
    NONE,
    Number,
    Record,
    Static,
    Type,
    join,
)
from saphir.frontend.python.unions import cast, is_one_of, widen
from saphir.frontend.python.values import (
    NOTHING,
    UNKNOWN,
    Val,
    as_number,
    boolean,
    constant,
    integer,
    known,
    make_tuple,
    record,
)
from saphir.ir import ops
from saphir.ir.graph import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_0 = constant(0)


@intrinsic("unions", "fuses")
def length(m: Machine, container: Val, /) -> Val:
    return operations.call_method(m, container, "__len__")


@intrinsic()
def tuple_length(m: Machine, items: Val) -> int:
    return len(items.items())


@intrinsic()
def joined(m: Machine, left: Val, right: Val) -> Val:
    if right.type.family != "tuple":
        raise m.error(f"can only concatenate tuple (not '{right.type}') to tuple")
    return make_tuple(left.items() + right.items())


@intrinsic("unions")
def make_range(m: Machine, first: Val, /, *others: Val) -> Val:
    if len(others) > 2:
        raise m.error("range() takes at most 3 arguments")
    bounds = [as_index(m, val) for val in ((first, *others) if others else (_0, first))]
    start, stop, step = [*bounds, ONE][:3]
    m.check(m.test(ops.NE, step, ZERO), ValueError, "range() arg 3 must not be zero")
    return record("range", map(integer, (start, stop, step)))


@intrinsic("unions")
def numbered(m: Machine, iterable: Val, start: Val = _0) -> Val:
    inner = iterators.iterate(m, iterable)
    return iterators.iterator("enumerate", _0, integer(as_index(m, start)), inner)


@intrinsic("unions")
def zipped(m: Machine, first: Val, /, *others: Val, strict: Val = _0) -> Val:
    if known(strict) is UNKNOWN:
        raise m.error("zip() needs a constant as 'strict'")
    kind = "strict zip" if known(strict) else "zip"
    return iterators.iterator(kind, *[iterators.iterate(m, val) for val in (first, *others)])


@intrinsic("unions", "fuses")
def absolute(m: Machine, x: Val, /) -> Val:
    return operations.unary(m, "absolute", x)


def _class(m: Machine, own: Type) -> Any:
    if isinstance(own, Number):
        return class_of(own)
    if isinstance(own, Static):
        return type(own.value)
    if own.family in ("ndarray", "expression"):
        import numpy

        return numpy.ndarray
    if isinstance(own, Record) and own.kind == "tuple":
        return own.info or tuple
    classes = {"range": range, "slice": slice, "text": str, "list": list, "dict": dict, "set": set}
    return classes.get(own.family.removesuffix(" display"), getattr(own, "cls", object))


def _may_hold_code(cls: type) -> bool:
    is_abstract = cls.__module__ == "collections.abc" and not hasattr(cls, "__getitem__")
    return is_abstract or "__next__" in vars(cls) or "__call__" in vars(cls)


@intrinsic("unions", "fuses")
def is_instance(m: Machine, x: Val, classes: Val, /) -> Val:
    wanted = known(classes)
    each = wanted if isinstance(wanted, tuple) else (wanted,)
    if not all(isinstance(cls, type) for cls in each):
        raise m.error("isinstance() needs classes that are known while compiling")
    # Iterators and inner functions have no class here, so only classes of data are ruled out.
    for own in x.type.alternatives():
        if _class(m, own) is object and any(map(_may_hold_code, each)):
            raise m.error(
                "isinstance() cannot tell the class of an iterator or a function; pass a flag"
            )
    return boolean(is_one_of(m, x, lambda own: issubclass(_class(m, own), wanted)))


@intrinsic("fuses")
def class_(m: Machine, x: Val, /) -> Any:
    if _class(m, x.type) is object:
        raise m.error(f"type() of '{x.type}' is not supported")
    return _class(m, x.type)


@intrinsic("unions")
def to_bool(m: Machine, x: Val = _0, /) -> Val:
    return boolean(operations.truth(m, x))


def _real_number(m: Machine, name: str, x: Val) -> Val:
    x = as_number(x)
    if x.type.family == "ndarray" and not x.parts[2:]:
        x = operations.get_item(m, x, make_tuple([]))
    if not isinstance(x.type, Number) or x.type.kind == "c":
        raise m.error(f"{name}() needs a real number, not '{x.type}'")
    return x


@intrinsic()
def to_int(m: Machine, x: Val = _0, /) -> Val:
    if x.type.family == "int":
        return x
    x = _real_number(m, "int", x)
    if x.number.kind == "f":
        return truncated(m, x)
    return cast(m, x, _0.number) if x.number.kind == "b" else integer(as_index(m, x))


@intrinsic("unions")
def to_float(m: Machine, x: Val = _0, /) -> Val:
    if x.type.family == "str":
        try:
            return constant(float(known(x)))
        except ValueError as error:
            m.fail(ValueError, str(error))
    is_real = is_number(x) and all(getattr(t, "kind", "") != "c" for t in x.type.alternatives())
    if is_real or x.type.family == "int":
        return Val(FLOAT, for_arithmetic(m, x, FLOAT64).parts)
    return m.dispatch(x, lambda own: cast(m, _real_number(m, "float", own), FLOAT))


@intrinsic()
def to_complex(m: Machine, real: Val = _0, imag: Val | None = None) -> Val:
    if imag is None and isinstance(real.type, Number):
        return cast(m, real, COMPLEX)
    return Val(COMPLEX, [to_float(m, half).value for half in (real, imag or _0)])


def _half(x: Val, index: int) -> Val:
    return Val(FLOAT if x.number.weak else DTYPES["f", x.number.size // 2], [x.parts[index]])


@intrinsic("attribute")
def real(m: Machine, x: Val) -> Val:
    if x.number.kind == "c":
        return _half(x, 0)
    return cast(m, x, _0.number) if x.number.name == "bool" else x


@intrinsic("attribute")
def imag(m: Machine, x: Val) -> Val:
    return _half(x, 1) if x.number.kind == "c" else cast(m, _0, real(m, x).number)


def _extreme(m: Machine, name: str, args: tuple[Val, ...], key: Val, default: Val | None) -> Val:
    if len(args) > 1 and default:
        raise m.error("min() and max() take 'default' only with a single iterable")
    if len(args) == 1 or key.type != NONE:
        items = args[0] if len(args) == 1 else make_tuple(args)
        fallback = make_tuple([default] if default else [])
        return m.invoke("builtins._extreme", items, key, fallback, constant(name == "less"))
    best = args[0]
    for other in args[1:]:
        best = _better(m, operations.truth(m, operations.binary(m, name, other, best)), other, best)
    return best


def _better(m: Machine, is_better: Value, other: Val, best: Val) -> Val:
    if not is_number(best) or not is_number(other):
        return m.choose(is_better, lambda: other, lambda: best)
    if is_better.op is ops.CONST:
        return other if is_better.aux else best
    type = join(other.type, best.type)
    pairs = zip(widen(m, other, type).parts, widen(m, best, type).parts, strict=True)
    return Val(type, [m.pick(is_better, *pair) for pair in pairs])


@intrinsic("unions")
def least(
    m: Machine, first: Val, /, *others: Val, key: Val = NOTHING, default: Val | None = None
) -> Val:
    return _extreme(m, "less", (first, *others), key, default)


@intrinsic("unions")
def greatest(
    m: Machine, first: Val, /, *others: Val, key: Val = NOTHING, default: Val | None = None
) -> Val:
    return _extreme(m, "greater", (first, *others), key, default)


@intrinsic("unions")
def show(
    m: Machine,
    *values: Val,
    sep: Val | None = None,
    end: Val | None = None,
    flush: Val | None = None,
) -> Val:
    from saphir.frontend.python.outline import call_host

    given = {name: val for name, val in (("sep", sep), ("end", end), ("flush", flush)) if val}
    args = [*values, *given.values()]
    return call_host(m, "builtins.print", args, keywords=tuple(given), may_fail=False)
