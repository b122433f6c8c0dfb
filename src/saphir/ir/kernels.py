"""What kernels have and other functions lack: indices, barriers and reductions over a group.

A function with the attribute `kernel` runs once in each thread of a grid of equal groups. The
operations here are calls of functions that a device's back end knows by name. So passes treat an
index like any `const` call and a barrier like any unknown one, and C reaches them by a declaration.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.module import Function, Module
from saphir.ir.types import F32, F64, I32, I64, Signature

# Each takes an axis from 0 to 2, and returns an i32 that is not negative.
THREAD_INDEX = "__saphir_thread_index"  # Within the group.
GROUP_INDEX = "__saphir_group_index"
GROUP_SIZE = "__saphir_group_size"  # In threads.
GROUP_COUNT = "__saphir_group_count"
INDICES = (THREAD_INDEX, GROUP_INDEX, GROUP_SIZE, GROUP_COUNT)
LARGEST_GROUP = 1024

# Waits for the whole group, whose threads then see each other's writes.
BARRIER = "__saphir_barrier"

_INTEGER_COMBINERS = ("add", "mul", "and", "or", "xor", "smin", "smax", "umin", "umax")
_FLOAT_COMBINERS = ("fadd", "fmul", "fmin", "fmax")
# Each combines one value from every thread of the group, and returns the total to all of them.
REDUCTIONS = {
    f"__saphir_group_{name}_{type}": (ops.BY_NAME[name], type)
    for types, names in (((I32, I64), _INTEGER_COMBINERS), ((F32, F64), _FLOAT_COMBINERS))
    for type in types
    for name in names
}

SIGNATURES = {
    **dict.fromkeys(INDICES, Signature((I32,), (I32,))),
    BARRIER: Signature(()),
    **{name: Signature((type,), (type,)) for name, (_, type) in REDUCTIONS.items()},
}


def call(builder: Builder, module: Module, name: str, args: list[Value]) -> Value:
    """Call one of the functions above, declaring it if the module has not."""
    if name not in module.symbols:
        function = Function(name, SIGNATURES[name])
        function.attributes.add("const" if name in INDICES else "convergent")
        module.add(function)
    return builder.call(module.symbols[name].address, SIGNATURES[name], args)


def index(builder: Builder, module: Module, name: str, axis: int) -> Value:
    """Read one of the `INDICES`."""
    return call(builder, module, name, [const(I32, axis)])


def grid_index(builder: Builder, module: Module, axis: int) -> Value:
    """Return the thread's position in the whole grid, as an i64."""
    own = builder.convert(ops.ZEXT, I64, index(builder, module, THREAD_INDEX, axis))
    first = _in_threads(builder, module, GROUP_INDEX, axis)
    return builder.binary(ops.ADD, first, own, ops.NSW | ops.NUW)


def grid_size(builder: Builder, module: Module, axis: int) -> Value:
    """Return the number of threads along the whole grid, as an i64."""
    return _in_threads(builder, module, GROUP_COUNT, axis)


def barrier(builder: Builder, module: Module) -> None:
    call(builder, module, BARRIER, [])


def group_reduce(builder: Builder, module: Module, combiner: ops.Op, value: Value) -> Value:
    """Combine a value of 32 or 64 bits over the group, in no particular order."""
    return call(builder, module, f"__saphir_group_{combiner}_{value.type}", [value])


def _in_threads(builder: Builder, module: Module, name: str, axis: int) -> Value:
    groups = builder.convert(ops.ZEXT, I64, index(builder, module, name, axis))
    size = builder.convert(ops.ZEXT, I64, index(builder, module, GROUP_SIZE, axis))
    return builder.binary(ops.MUL, groups, size, ops.NSW | ops.NUW)
