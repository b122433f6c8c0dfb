"""Calls of the math library on whole vectors, for the vectorizer.

    %v = call @exp.f64x4(%x)    =>    %v = ...a polynomial of %x...
                                      branch (every lane is ordinary), done(%v), rare unlikely
                                    rare:
                                      ...call @exp for each lane...

The vectorizer emits a call, so that its loop stays one block while it works. The pass
`vector-math` then splices in the routine, which `lib/elementary.py` writes.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.module import INTERNAL, Function, direct_callee
from saphir.ir.types import F32, I64, Signature, Type
from saphir.transform.splice import splice_call

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# By the name of the function on f64: its routine in `lib/elementary.py`, and how many arguments.
_ROUTINES = {
    "exp": ("exponential", 1),
    "log": ("logarithm", 1),
    "sin": ("sine", 1),
    "cos": ("cosine", 1),
    "tanh": ("hyperbolic_tangent", 1),
    "pow": ("power", 2),
}


class _Routine(Function):
    __slots__ = ()


def call_cost(call: Value, vector_type: Type, analyses: Analyses) -> int | None:
    """Price a scalar call done on whole vectors, or return None if it cannot be."""
    if _routine_name(call, analyses) is None:
        return None
    routine = _build(call, vector_type, analyses)
    costs = [
        analyses.target.vector_cost(value.op, value.type, value.args[-1].type, value.aux)
        for value in routine.entry.instructions()
        if value.args[-1].type.is_vector
    ]
    routine.discard_body()
    return None if None in costs else sum([cost or 0 for cost in costs])


def emit_call(builder: Builder, call: Value, vector_args: list[Value], analyses: Analyses) -> Value:
    routine = analyses.module.symbols.get(_symbol_name(call, vector_args[0].type))
    if not isinstance(routine, Function):
        routine = _build(call, vector_args[0].type, analyses)
        analyses.module.add(routine)
    return builder.call(routine.address, routine.signature, vector_args)


def expand_vector_math(function: Function, analyses: Analyses) -> bool:
    if not any(
        name + suffix in analyses.module.symbols for name in _ROUTINES for suffix in ("", "f")
    ):
        return False
    calls = [
        (value, callee)
        for block in function.blocks
        for value in block.instructions()
        if value.op is ops.CALL and isinstance(callee := direct_callee(value), _Routine)
    ]
    for call, routine in reversed(calls):
        analyses.context.diagnostics.optimized("vector-math", f"used {routine.name}", call.location)
        splice_call(call, routine)
    if calls:
        analyses.context.diagnostics.count("vector-math", "calls expanded", len(calls))
        analyses.invalidate()
    return bool(calls)


def _routine_name(call: Value, analyses: Analyses) -> str | None:
    callee = direct_callee(call)
    if callee is None or callee.is_defined():
        return None
    if not analyses.context.options.approximate_math and not call.flags & ops.REASSOC:
        return None
    if "const" not in callee.attributes or not call.type.is_float or call.type.bits > 64:
        return None
    name = callee.name.removesuffix("f")
    routine, arity = _ROUTINES.get(name, (None, 0))
    is_standard = call.aux == Signature((call.type,) * arity, (call.type,))
    return routine if is_standard and (name != callee.name) == (call.type is F32) else None


def _symbol_name(call: Value, type: Type) -> str:
    return f"{call.args[0].aux.name}.{type}"


def _build(call: Value, type: Type, analyses: Analyses) -> Function:
    from saphir.lib import elementary
    from saphir.lib.lanes import Lanes

    signature = Signature((type,) * len(call.aux.params), (type,))
    routine = _Routine(_symbol_name(call, type), signature, INTERNAL)
    routine.attributes.add("const")
    builder = Builder(routine.new_entry())
    builder.location = call.location
    params = routine.entry.params
    formula: Any = getattr(elementary, _routine_name(call, analyses) or "")
    result, good = formula(*[Lanes(builder, p, analyses.target.has_fma(type)) for p in params])

    ordinary, rare = routine.new_block(), routine.new_block()
    lanes = builder.convert(ops.MASK_BITS, I64, good.value)
    all_good = builder.compare(ops.EQ, lanes, const(I64, (1 << type.lanes) - 1))
    builder.branch(all_good, ordinary, rare)[1].unlikely = True
    builder.move_to_end(ordinary)
    builder.ret([result.value])

    builder.move_to_end(rare)
    exact = const(type, 0)
    for lane in range(type.lanes):
        args = [builder.emit(ops.EXTRACT, type.element, [param], lane) for param in params]
        exact = builder.emit(
            ops.INSERT, type, [exact, builder.call(call.args[0], call.aux, args)], lane
        )
    # A lane's result must not depend on its neighbours, so the mask decides here too.
    builder.ret([builder.select(good.value, result.value, exact)])
    return routine
