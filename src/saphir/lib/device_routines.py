"""The parts of `device.c` that C cannot say: single instructions, and the vector math formulas."""

from __future__ import annotations

from saphir.ir import floats, ops
from saphir.ir.builder import Builder
from saphir.ir.module import Function, Module
from saphir.ir.types import F32, F64, I8, I32, I64, PTR, VOID, Signature, Type
from saphir.lib import elementary
from saphir.lib.lanes import Lanes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_FORMULAS: dict[str, Callable[..., tuple[Lanes, Lanes]]] = {
    "exp": elementary.exponential,
    "log": elementary.logarithm,
    "sin": elementary.sine,
    "cos": elementary.cosine,
    "tanh": elementary.hyperbolic_tangent,
    "pow": elementary.power,
}
_INSTRUCTIONS = {
    "sqrt": ops.FSQRT,
    "fabs": ops.FABS,
    "floor": ops.FFLOOR,
    "ceil": ops.FCEIL,
    "trunc": ops.FTRUNC,
    "rint": ops.FNEAREST,
    "nearbyint": ops.FNEAREST,
    "fma": ops.FMA,
}


def complete_library(library: Module) -> None:
    _define_fast_paths(library)
    for suffix, type in (("", F64), ("f", F32)):
        for name, op in _INSTRUCTIONS.items():
            at = _start(library, name + suffix, (type,) * (3 if op is ops.FMA else 1))
            at.ret([at.emit(op, type, at.block.params.copy())])
        at = _start(library, "copysign" + suffix, (type, type))
        x, y = [Lanes(at, param, True) for param in at.block.params]
        bits = x.apply(ops.FABS).bits() | y.bits() & floats.sign_bit(type)
        at.ret([bits.as_floats(x).value])
    for op, second in ((ops.MEMCPY, PTR), (ops.MEMSET, I32)):
        at = _start(library, op.name, (PTR, second, I64))
        target, source, size = at.block.params
        at.emit(op, VOID, [target, source if second is PTR else at.resize(source, I8, False), size])
        at.ret([target])


def _start(library: Module, name: str, params: tuple[Type, ...]) -> Builder:
    """Begin the body of a function whose result has the type of its first parameter."""
    function = library.symbols.setdefault(name, Function(name, Signature(params, params[:1])))
    assert isinstance(function, Function)
    function.attributes.add("always_inline")
    return Builder(function.new_entry())


def _define_fast_paths(library: Module) -> None:
    """Give a body to each declaration such as `double fast_exp(double x, int *is_good)`."""
    for name, function in library.symbols.items():
        if name.startswith("fast_") and isinstance(function, Function):
            function.attributes.add("always_inline")
            builder = Builder(function.new_entry())
            *params, is_good = function.entry.params
            formula = _FORMULAS[name.removeprefix("fast_").removesuffix("f")]
            result, good = formula(*[Lanes(builder, param, True) for param in params])
            builder.store(is_good, builder.convert(ops.ZEXT, I32, good.value))
            builder.ret([result.value])
