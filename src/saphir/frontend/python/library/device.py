"""What `saphir.gpu` offers to compiled code."""

from __future__ import annotations

from math import prod

from saphir.frontend.python import arrays, indexing
from saphir.frontend.python.arrays import View
from saphir.frontend.python.conversions import for_storing, is_integer
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.library.arguments import dtype_argument
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.types import Array
from saphir.frontend.python.values import Val, constant, integer, known, word
from saphir.ir import kernels, ops
from saphir.ir.graph import NULL, Value
from saphir.ir.module import INTERNAL, Module, Variable
from saphir.ir.types import I64, INTEGERS

_X = constant(0)
_MOST_GROUPS = (1 << 31) - 1
_MOST_GROUP_BYTES = 48 << 10
_GROUP_ALIGN = 16  # As for the widest load.


def _module(m: Machine) -> Module:
    if m.outer_settings.device != "kernel":
        raise m.error("only a function decorated with saphir.kernel has threads in groups")
    return m.unit.translation.module


def _axis(m: Machine, axis: Val) -> int:
    number = known(axis)
    if type(number) is not int or not 0 <= number < 3:
        raise m.error("the axis must be the constant 0, 1 or 2")
    return number


def _index(m: Machine, name: str, axis: Val, low: int, high: int) -> Val:
    value = kernels.index(m, _module(m), name, _axis(m, axis))
    return integer(m.declare_bounds(m.resized(value, I64, False), low, high))


@intrinsic()
def thread_index(m: Machine, axis: Val = _X) -> Val:
    return _index(m, kernels.THREAD_INDEX, axis, 0, kernels.LARGEST_GROUP - 1)


@intrinsic()
def group_size(m: Machine, axis: Val = _X) -> Val:
    return _index(m, kernels.GROUP_SIZE, axis, 1, kernels.LARGEST_GROUP)


@intrinsic()
def group_index(m: Machine, axis: Val = _X) -> Val:
    return _index(m, kernels.GROUP_INDEX, axis, 0, _MOST_GROUPS - 1)


@intrinsic()
def group_count(m: Machine, axis: Val = _X) -> Val:
    return _index(m, kernels.GROUP_COUNT, axis, 1, _MOST_GROUPS)


@intrinsic()
def grid_index(m: Machine, axis: Val = _X) -> Val:
    value = kernels.grid_index(m, _module(m), _axis(m, axis))
    return integer(m.declare_bounds(value, 0, _MOST_GROUPS * kernels.LARGEST_GROUP))


@intrinsic()
def grid_size(m: Machine, axis: Val = _X) -> Val:
    value = kernels.grid_size(m, _module(m), _axis(m, axis))
    return integer(m.declare_bounds(value, 1, _MOST_GROUPS * kernels.LARGEST_GROUP))


@intrinsic("mutates")
def barrier(m: Machine) -> None:
    kernels.barrier(m, _module(m))


@intrinsic()
def group_array(m: Machine, shape: Val, dtype: Val) -> Val:
    module, number, lengths = _module(m), dtype_argument(m, dtype), known(shape)
    lengths = lengths if isinstance(lengths, tuple) else (lengths,)
    if not all(hasattr(length, "__index__") and length > 0 for length in lengths):
        raise m.error("the shape of a group's array must be positive constants")
    size = prod(map(int, lengths)) * number.size
    if size > _MOST_GROUP_BYTES:
        raise m.error(f"this array needs {size} bytes, and a group has {_MOST_GROUP_BYTES}")
    variable = Variable(m.unit.fresh_name("group.array"), INTERNAL, size, _GROUP_ALIGN)
    variable.data, variable.group, variable.location = b"", True, m.location
    module.add(variable)
    axes = [word(int(length)) for length in lengths]
    strides = arrays.dense_strides(m, axes, number, "C")
    return Val(Array(number, len(axes)), (NULL, variable.address, *axes, *strides))


def _element(m: Machine, array: Val, index: Val, kinds: str, *values: Val) -> list[Value]:
    """Return an element's address, and the values as it would hold them."""
    if m.outer_settings.device and m.team is None:
        raise m.error("on a device, an atomic operation must be in a prange loop or a kernel")
    if not isinstance(array.type, Array) or array.type.dtype.kind not in kinds:
        what = "integers or floats" if "f" in kinds else "integers"
        raise m.error(f"this atomic operation needs an array of {what}, not '{array.type}'")
    view, items = View(array), index.items() if index.type.family == "tuple" else [index]
    if len(items) != len(view.shape) or not all(map(is_integer, items)):
        raise m.error("an atomic operation needs an integer for each axis of the array")
    view.will_write(m)
    positions = indexing.checked_positions(m, items, view.shape)
    return [view.address(m, positions), *[for_storing(m, val, view.dtype).value for val in values]]


def _update(m: Machine, names: dict[str, str], array: Val, index: Val, value: Val) -> Val:
    """`names` has the IR's name of the update, for each kind of number that has it."""
    address, operand = _element(m, array, index, "".join(names), value)
    dtype, type = View(array).dtype, operand.type
    name = names[dtype.kind]
    if type.is_float and name == "xchg":
        operand = m.pure(ops.BITCAST, INTEGERS[type.bits], operand)
    old = m.emit(ops.ATOMIC_RMW, operand.type, [address, operand], (name, "relaxed"))
    return Val(dtype, [old if old.type is type else m.pure(ops.BITCAST, type, old)])


@intrinsic("mutates")
def atomic_add(m: Machine, array: Val, index: Val, value: Val) -> Val:
    return _update(m, {"i": "add", "u": "add", "f": "fadd"}, array, index, value)


@intrinsic("mutates")
def atomic_min(m: Machine, array: Val, index: Val, value: Val) -> Val:
    return _update(m, {"i": "smin", "u": "umin"}, array, index, value)


@intrinsic("mutates")
def atomic_max(m: Machine, array: Val, index: Val, value: Val) -> Val:
    return _update(m, {"i": "smax", "u": "umax"}, array, index, value)


@intrinsic("mutates")
def atomic_exchange(m: Machine, array: Val, index: Val, value: Val) -> Val:
    return _update(m, dict.fromkeys("iuf", "xchg"), array, index, value)


@intrinsic("mutates")
def atomic_compare_exchange(m: Machine, array: Val, index: Val, expected: Val, value: Val) -> Val:
    operands = _element(m, array, index, "iu", expected, value)
    return Val(View(array).dtype, [m.emit(ops.ATOMIC_CAS, operands[1].type, operands, "relaxed")])
