"""Operators, attributes and items: picks the implementation by the operands' types.

Numbers and arrays are translated directly. Other types have methods in the library, where an
operator goes by its ufunc's name: `__add__`, `__less__`, and `__radd__` or `__iadd__`.
"""

from __future__ import annotations

import sys
from operator import ge, gt, le, lt
from types import FunctionType, ModuleType

from saphir.frontend.python import arithmetic, elementwise, indexing, library, texts
from saphir.frontend.python.bytecode import SYMBOLS
from saphir.frontend.python.conversions import as_index, is_number
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.texts import described
from saphir.frontend.python.types import BOOL, BOOL_, NONE, Array, Number, Static, Type, Union
from saphir.frontend.python.unions import by_dtype, cast, is_one_of, numbers_together
from saphir.frontend.python.values import (
    UNKNOWN,
    Val,
    as_number,
    boolean,
    constant,
    integer,
    is_enum,
    known,
    make_tuple,
    record,
    static,
    word,
)
from saphir.ir import ops
from saphir.ir.graph import FALSE, TRUE, Value

_LAZY = ("expression", "list display", "dict display")
_FIXED_MODULES = ("numpy", "math", "cmath", "builtins", "operator")  # Nobody rebinds their names.
_ORDERS = {"less": lt, "less_equal": le, "greater": gt, "greater_equal": ge}
_OPERATIONS = {
    "__len__": "len() or a test of its truth",
    "__getitem__": "indexing",
    "__setitem__": "item assignment",
    "__delitem__": "item deletion",
    "__contains__": "'in'",
}


def _is_mixed(val: Val) -> bool:
    return isinstance(val.type, Union) and not is_number(val)


def force(m: Machine, val: Val) -> Val:
    """Give a lazy value its memory."""
    family = val.type.family
    if family == "expression":
        return elementwise.evaluate(m, val)
    if family == "method":
        return record("method", [force(m, item) for item in val.items()], val.info)
    if family in _LAZY:
        return m.invoke(family.replace(" ", ".from_"), val)
    if isinstance(val.type, Union) and any(t.family in _LAZY for t in val.type.members):
        return m.dispatch(val, lambda own: force(m, own), lambda t: t.family in _LAZY and t)
    return val


def _family(val: Val) -> str:
    family = val.type.alternatives()[0].family
    return "ndarray" if family == "expression" else family.removesuffix(" display")


def has_method(val: Val, name: str) -> bool:
    return library.find(_family(val), name) is not None


def call_method(m: Machine, val: Val, name: str, *args: Val) -> Val:
    if _is_mixed(val):
        return m.dispatch(val, lambda own: call_method(m, own, name, *args), numbers_together)
    if not has_method(val, name):
        what = _OPERATIONS.get(name, name.strip("_"))
        raise m.error(f"'{described(val)}' does not support {what}{texts.advice(val)}")
    return m.invoke(f"{_family(val)}.{name}", val, *args)


def attribute(m: Machine, val: Val, name: str) -> Val:
    if _is_mixed(val):
        return m.dispatch(val, lambda own: attribute(m, own, name), numbers_together)
    if val.type.family == "tuple" and val.info is not None:
        own = _of_named_tuple(m, val, name)
        if own is not None:
            return own
    holder = known(val) if isinstance(val.type, Static) else UNKNOWN
    method = None if isinstance(holder, ModuleType) else library.find(_family(val), name)
    if method is None and _family(val) == "number" and name in library.table("generic"):
        if isinstance(val.type, Union):
            return m.dispatch(val, lambda own: attribute(m, own, name))
        method = None if val.number.weak else library.find("generic", name)
    if method is not None:
        if library.has_trait(method, "attribute"):
            return m.invoke(static(method), val)
        return record(
            "method", [val if library.has_trait(method, "fuses") else force(m, val)], method
        )
    if holder is not UNKNOWN and not isinstance(holder, str):
        home = holder.__name__ if isinstance(holder, ModuleType) else type(holder).__module__
        is_fixed = home.partition(".")[0] in _FIXED_MODULES and not isinstance(holder, type)
        is_fixed |= holder is sys.float_info or (is_enum(holder) and name in ("name", "value"))
        if is_fixed or isinstance(holder, ModuleType | type):
            value = getattr(holder, name, UNKNOWN)
            if value is UNKNOWN:
                raise m.error(f"'{described(val)}' has no attribute '{name}'")
            if is_fixed or m.frames[-1].in_library:
                return constant(value)
            return m.read(holder, "attribute", name, value)
    hint = texts.advice(val) or library.suggestion(_family(val), name)
    hint = hint or "; compute it outside, and pass it in"
    raise m.error(f"the attribute '{name}' of '{described(val)}' is not supported{hint}")


def may_be_property(val: Val, name: str) -> bool:
    """Could reading this attribute run the user's code?"""
    if val.type.family == "tuple":
        return val.info is not None and isinstance(_member(val.info, name), property)
    return any(own.family == "tuple" for own in val.type.alternatives())


def _member(cls: type, name: str) -> object:
    return next((vars(base)[name] for base in cls.__mro__ if name in vars(base)), None)


def _of_named_tuple(m: Machine, val: Val, name: str) -> Val | None:
    """Return a field, a property or a method that the user's class defines."""
    cls = val.info
    member = _member(cls, name)
    if type(member).__name__ == "_tuplegetter":
        return val.items()[int(cls._fields.index(name))]
    if isinstance(member, property):
        m.read(cls, "attribute", name, member)
        return m.invoke(static(member.fget), val)
    if isinstance(member, staticmethod):
        return m.read(cls, "attribute", name, member.__func__)
    if isinstance(member, FunctionType) and not name.startswith("_"):
        return record("method", [val], known(m.read(cls, "attribute", name, member)))
    return None


def truth(m: Machine, val: Val) -> Value:
    val = as_number(val)
    type = val.type
    if isinstance(type, Union):
        if all(member in (BOOL, BOOL_) for member in type.members):
            return val.parts[1]
        return m.dispatch(val, lambda own: boolean(truth(m, _as_one(own))), by_dtype).value
    if isinstance(type, Number):
        return cast(m, val, BOOL).value
    if isinstance(type, Static):
        if type.family not in ("NoneType", "str", "int", "bytes") and not callable(type.value):
            raise m.error(f"the truth of a '{type.family}' cannot be tested in compiled code")
        return TRUE if type.value else FALSE
    if type.family in ("function", "method"):
        return TRUE
    if has_method(val, "__bool__"):
        return truth(m, call_method(m, val, "__bool__"))
    return truth(m, call_method(m, val, "__len__"))


def _as_one(val: Val) -> Val:
    """Treat a union of numbers with one dtype as the first of them."""
    return Val(val.type.members[0], val.parts[1:]) if isinstance(val.type, Union) else val


def identical(m: Machine, left: Val, right: Val) -> Value:
    for one, other in ((left, right), (right, left)):
        if isinstance(one.type, Static):
            return is_one_of(m, other, one.type.__eq__)
    for one, other in ((left, right), (right, left)):
        if one.type is BOOL:

            def compare(own: Val, flag: Value = one.value) -> Val:
                return boolean(m.test(ops.EQ, own.value, flag) if own.type is BOOL else FALSE)

            return m.dispatch(other, compare, BOOL.__eq__).value
    raise m.error("'is' works only with None, True, False and other constants; use '=='")


def unary(m: Machine, name: str, val: Val) -> Val:
    val = as_number(val)
    if _is_mixed(val):
        return m.dispatch(val, lambda own: unary(m, name, own), numbers_together)
    if is_number(val):
        return arithmetic.unary(m, name, val)
    if elementwise.is_array(val):
        return elementwise.apply(m, name, [val])
    if val.type.family == "int":
        return arithmetic.fold(m, name, known(val))
    raise m.error(f"bad operand type for {name}: '{described(val)}'")


def binary(m: Machine, name: str, left: Val, right: Val, in_place: bool = False) -> Val:
    if is_number(left) and is_number(right) and name != "matmul":
        return arithmetic.binary(m, name, left, right)
    if _is_mixed(left):
        return m.dispatch(left, lambda own: binary(m, name, own, right, in_place), numbers_together)
    if _is_mixed(right):
        return m.dispatch(right, lambda own: binary(m, name, left, own, in_place), numbers_together)
    if as_number(left) is not left or as_number(right) is not right:
        return binary(m, name, as_number(left), as_number(right), in_place)
    if (result := _scalar_and_sequence(m, name, [left, right], in_place)) is not None:
        return result
    # An array's operator comes ahead of a list's `+=` and `*=`.
    if in_place and has_method(left, f"__i{name}__") and not elementwise.is_array(right):
        return call_method(m, left, f"__i{name}__", right)
    if elementwise.is_array(left) or elementwise.is_array(right):
        left = force(m, left) if in_place else left  # As in `a[indices] += b`.
        target = left if in_place and isinstance(left.type, Array) else None
        if name == "matmul":
            return m.invoke("numpy.matmul", left, right, *([target] if target else []))
        return elementwise.apply(m, name, [left, right], target)
    if all(is_number(val) or val.type.family == "int" for val in (left, right)):
        return arithmetic.with_big_integer(m, name, left, right)
    if name in ("equal", "not_equal"):
        same = _equal_constants(left, right)
        if same is not None:
            return constant(same == (name == "equal"))
        if is_number(left) and has_method(right, f"__{name}__"):
            return call_method(m, right, f"__{name}__", left)
    if name in _ORDERS and left.type.family == right.type.family == "str":
        return constant(_ORDERS[name](known(left), known(right)))
    if not is_number(left) and has_method(left, f"__{name}__"):
        return call_method(m, left, f"__{name}__", right)
    if has_method(right, f"__r{name}__"):
        return call_method(m, right, f"__r{name}__", left)
    if name == "bitwise_or" and all(isinstance(known(val), type) for val in (left, right)):
        raise m.error("a union of classes is not supported; use a tuple of them")
    operands = f"'{described(left)}' and '{described(right)}'{texts.advice(left, right)}"
    raise m.error(f"unsupported operand types for {SYMBOLS[name]}: {operands}")


def _scalar_and_sequence(m: Machine, name: str, row: list[Val], in_place: bool) -> Val | None:
    """NumPy's scalars take a sequence for an array, but leave it to repeat itself."""
    n = int(is_number(row[1]))
    if not is_number(row[n]) or row[1 - n].type.family not in elementwise.SEQUENCES:
        return None
    sorts = set(map(_is_numpys, row[n].type.alternatives()))
    if len(sorts) > 1:
        return m.dispatch_nth(
            row, n, lambda own: binary(m, name, own[0], own[1], in_place), _is_numpys
        )
    is_array = sorts == {True} and name not in ("multiply", "matmul")
    return elementwise.apply(m, name, row) if is_array else None


def _is_numpys(number: Type) -> bool:
    return isinstance(number, Number) and not number.weak


def _equal_constants(left: Val, right: Val) -> bool | None:
    statics = [val.type.value for val in (left, right) if isinstance(val.type, Static)]
    if len(statics) == 2:
        return bool(statics[0] == statics[1])
    is_plain = len(statics) == 1 and (statics[0] is None or type(statics[0]) is str)
    return False if is_plain and "text" not in (left.type.family, right.type.family) else None


def get_item(m: Machine, container: Val, index: Val) -> Val:
    if isinstance(container.type, Union):
        return m.dispatch(container, lambda own: get_item(m, own, index))
    if elementwise.is_array(container):
        return indexing.get(m, container, index)
    if container.type.family == "tuple":
        return _tuple_item(m, container.items(), index)
    return call_method(m, container, "__getitem__", index)


def set_item(m: Machine, container: Val, index: Val, value: Val) -> Val:
    if isinstance(container.type, Union):
        return m.dispatch(container, lambda own: set_item(m, own, index, value))
    if isinstance(container.type, Array):
        return indexing.put(m, container, index, value)
    return call_method(m, container, "__setitem__", index, value)


def _tuple_item(m: Machine, items: list[Val], index: Val) -> Val:
    if index.type.family == "slice":
        given = [val if val.type == NONE else integer(as_index(m, val)) for val in index.items()]
        bounds = known(make_tuple(given))
        if bounds is UNKNOWN:
            raise m.error("a slice of a tuple must have constant bounds; make it a list")
        if bounds[2] == 0:
            m.fail(ValueError, "slice step cannot be zero")
        return make_tuple(items[slice(*bounds)])
    if not items:
        m.fail(IndexError, "tuple index out of range")
    count = word(len(items))
    position = indexing.position(m, as_index(m, index), count, ["tuple index out of range"])

    def search(low: int, high: int) -> Val:
        middle = (low + high) // 2
        if middle == low:
            return items[low]
        is_below = m.test(ops.SLT, position, word(middle))
        return m.choose(is_below, lambda: search(low, middle), lambda: search(middle, high))

    return search(0, len(items))


def unpack(m: Machine, val: Val, count: int) -> Val:
    """Return the items of a sequence that must have this many, as a tuple."""
    if isinstance(val.type, Union):
        return m.dispatch(val, lambda own: unpack(m, own, count))
    if val.type.family == "iterator" or has_method(val, "__iter__"):
        val = m.invoke("builtins._leading", val, constant(count + 1))
    if not has_method(val, "__len__") or _family(val) == "str":
        raise m.error(f"cannot unpack '{described(val)}'{texts.advice(val)}")
    length = call_method(m, val, "__len__").value
    too_few = f"not enough values to unpack (expected {count}, got "
    m.check(m.test(ops.SLE, word(count), length), ValueError, too_few, length, ")")
    too_many = f"too many values to unpack (expected {count})"
    m.check(m.test(ops.SLE, length, word(count)), ValueError, too_many)
    return make_tuple([get_item(m, val, constant(n)) for n in range(count)])
