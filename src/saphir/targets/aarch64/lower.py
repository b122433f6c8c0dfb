"""Which operations AArch64 lacks, and the expansion that stands in for each."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.legalize import arithmetic, atomics, memory, overflow, scalars, switches
from saphir.codegen.legalize.driver import Legalizer
from saphir.codegen.legalize.thread_locals import look_up_thread_locals
from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.module import Function
from saphir.ir.types import I8, I32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.codegen.legalize.driver import Expansion

_HIGH_HALVES = (ops.SMULH, ops.UMULH)
# The upper bits of a narrow integer's register are garbage, which these operations would notice.
_NEED_EXTENSION = frozenset(
    (ops.SDIV, ops.UDIV, ops.SREM, ops.UREM, ops.ABS, ops.CLZ, ops.CTZ, ops.POPCOUNT)
).union((ops.SHL, ops.LSHR, ops.ASHR, ops.EQ, ops.NE, ops.SLT, ops.SLE, ops.ULT, ops.ULE))

_ALWAYS: dict[ops.Op, Expansion] = {
    ops.MEMCPY: memory.copy,
    ops.MEMSET: memory.fill,
    ops.ALLOCA: memory.alloca,
    ops.SWITCH: switches.switch,
    ops.UAVG: arithmetic.average,
    **dict.fromkeys((ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX), arithmetic.min_max),
    **dict.fromkeys((ops.FMIN, ops.FMAX), arithmetic.min_max),
    **dict.fromkeys((ops.SADD_SAT, ops.SSUB_SAT), arithmetic.saturate_signed),
    **dict.fromkeys((ops.UADD_SAT, ops.USUB_SAT), arithmetic.saturate_unsigned),
}
_SOMETIMES = frozenset(
    (ops.SITOFP, ops.UITOFP, ops.FPTOSI, ops.FPTOUI, ops.ROTL, ops.BSWAP, ops.SLOT)
).union(_NEED_EXTENSION, _HIGH_HALVES, _ALWAYS, ops.CHECKED, ops.ATOMICS)


def legalize(function: Function, analyses: Analyses) -> None:
    """Leave only what selection knows. Calling convention and vectors must have been lowered."""
    if analyses.context.options.pic:
        look_up_thread_locals(analyses)
    legalizer = _Legalizer(function, analyses)
    legalizer.run()
    overflow.lift_arithmetic(analyses, legalizer.tests)


class _Legalizer(Legalizer):
    __slots__ = ("tests",)

    def __init__(self, function: Function, analyses: Analyses) -> None:
        super().__init__(function, analyses)
        self.tests: list[Value] = []  # Of overflow, which arithmetic leaves in the flags.

    def choose(self, value: Value) -> Expansion | None:
        op, type = value.op, value.type
        if op not in _SOMETIMES or type.is_vector:
            return None
        if op in _NEED_EXTENSION:
            stays_low = op is ops.SHL and value.args[1].op is ops.CONST
            return scalars.promote if value.args[0].type.bits < 32 and not stays_low else None
        if op in _HIGH_HALVES:
            return scalars.promote if type.bits < 64 else None
        if op in ops.CHECKED:
            if value.args[0].type.bits < 32:
                return overflow.widen
            if ops.CHECKED[op][0] is ops.MUL:
                return overflow.compute
            self.tests.append(value)
            return None
        if op in ops.ATOMICS:
            if op is ops.ATOMIC_RMW and value.aux[0] == "fadd":
                return atomics.update_by_swap
            has_float = type.is_float or any(arg.type.is_float for arg in value.args)
            return atomics.as_integer if has_float else None
        if op is ops.SLOT:
            return memory.aligned_slot if value.aux[1] > memory.STACK_ALIGN else None
        if op is ops.SITOFP or op is ops.UITOFP:
            return scalars.int_to_float if value.args[0].type.bits < 32 else None
        if op is ops.FPTOSI or op is ops.FPTOUI:
            return scalars.float_to_int if type.bits < 32 else None
        if op is ops.ROTL:
            return _rotate if type.bits < 32 else None
        if op is ops.BSWAP:
            return scalars.identity if type.bits <= I8.bits else None
        return _ALWAYS[op]


def _rotate(at: Legalizer, value: Value) -> Value:
    """Shift two copies that lie side by side."""
    bits = value.type.bits
    x, count = [at.convert(ops.ZEXT, I32, arg) for arg in value.args]
    if value.args[1].op is ops.CONST:
        back = const(I32, -value.args[1].aux % bits)
    else:
        back = at.binary_const(ops.AND, at.binary(ops.SUB, const(I32, 0), count), bits - 1)
    twice = at.binary(ops.OR, x, at.binary_const(ops.SHL, x, bits))
    return at.convert(ops.TRUNC, value.type, at.binary(ops.LSHR, twice, back))
