"""Which operations x86-64 lacks, and the expansion that stands in for each."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.legalize import arithmetic, atomics, memory, overflow, scalars, switches
from saphir.codegen.legalize.driver import Legalizer
from saphir.codegen.legalize.thread_locals import look_up_thread_locals
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.module import Function
from saphir.ir.types import F80, I1, I8, I32

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.codegen.legalize.driver import Expansion

_MIN_MAX = (ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX)
_SHIFTS = (ops.SHL, ops.LSHR, ops.ASHR)
_ROUNDINGS = (ops.FFLOOR, ops.FCEIL, ops.FTRUNC, ops.FNEAREST)
_HIGH_HALVES = (ops.SMULH, ops.UMULH)
# The atomic updates that have an instruction, if their result is unused and if it is used.
_UPDATES = (("xchg", "add", "sub", "and", "or", "xor"), ("xchg", "add", "sub"))

# The upper bits of a narrow integer's register are garbage, which these operations would notice.
_NEED_EXTENSION = frozenset(
    (ops.SDIV, ops.UDIV, ops.SREM, ops.UREM, ops.ABS, ops.CLZ, ops.CTZ, ops.POPCOUNT)
).union(_SHIFTS, _HIGH_HALVES)

_ALWAYS: dict[ops.Op, Expansion] = {
    ops.MEMCPY: memory.copy,
    ops.MEMSET: memory.fill,
    ops.ALLOCA: memory.alloca,
    ops.SWITCH: switches.switch,
    ops.UAVG: arithmetic.average,
    **dict.fromkeys((*_MIN_MAX, ops.FMIN, ops.FMAX), arithmetic.min_max),
    **dict.fromkeys((ops.SADD_SAT, ops.SSUB_SAT), arithmetic.saturate_signed),
    **dict.fromkeys((ops.UADD_SAT, ops.USUB_SAT), arithmetic.saturate_unsigned),
}

_CONVERSIONS = (ops.SITOFP, ops.UITOFP, ops.FPTOSI, ops.FPTOUI)
_SOMETIMES = _NEED_EXTENSION.union(
    _ALWAYS,
    _CONVERSIONS,
    _ROUNDINGS,
    ops.CHECKED,
    (ops.ATOMIC_LOAD, ops.ATOMIC_STORE, ops.ATOMIC_RMW),
    (ops.BSWAP, ops.FMA, ops.SELECT, ops.SLOT),
)


def legalize(function: Function, analyses: Analyses) -> None:
    """Leave only what selection knows. Calling convention and vectors must have been lowered."""
    if analyses.context.options.pic:
        look_up_thread_locals(analyses)
    legalizer = _Legalizer(function, analyses)
    legalizer.run()
    overflow.lift_arithmetic(analyses, legalizer.by_products)
    reshaped = False
    for block in analyses.order()[1:]:
        # The x87 registers are not allocated.
        if block.params and any(param.type is F80 for param in block.params):
            memory.demote_params(block, F80)
            reshaped = True
    if reshaped:
        analyses.invalidate()


class _Legalizer(Legalizer):
    __slots__ = ("_features", "by_products")

    def __init__(self, function: Function, analyses: Analyses) -> None:
        super().__init__(function, analyses)
        self._features = analyses.target.features
        # What an instruction yields along with a sum, a difference or a product.
        self.by_products: list[Value] = []

    def choose(self, value: Value) -> Expansion | None:
        op, type = value.op, value.type
        if type.is_vector:
            return None
        if type is I1:
            if op is ops.SLT or op is ops.SLE:
                return scalars.promote if value.args[0].type is I1 else None
            if op is ops.ROTL or op is ops.BSWAP:
                return scalars.identity
            if op is ops.ADD or op is ops.SUB or op is ops.MUL:
                return scalars.promote
        return self._choose_for_scalar(value) if op in _SOMETIMES else None

    def _choose_for_scalar(self, value: Value) -> Expansion | None:
        op, type = value.op, value.type
        if op in _NEED_EXTENSION:
            if type.bits < 32 or (type is I32 and op in _HIGH_HALVES):
                return scalars.promote
            if op in _HIGH_HALVES:
                self.by_products.append(value)
            lacking = op is ops.POPCOUNT and "popcnt" not in self._features
            return arithmetic.popcount if lacking else None
        if op in ops.CHECKED:
            if value.args[0].type.bits < 32:
                return overflow.widen
            self.by_products.append(value)
            return None
        if op in ops.ATOMICS:
            if op is ops.ATOMIC_RMW and value.aux[0] not in _UPDATES[bool(value.uses)]:
                return atomics.update_by_swap
            return atomics.as_integer if type.is_float or value.args[-1].type.is_float else None
        if op is ops.SLOT:
            return memory.aligned_slot if value.aux[1] > memory.STACK_ALIGN else None
        if op is ops.SELECT:
            condition = value.args[0]
            # A comparison of floats of the same width can make a mask.
            masks = condition.op.shape == "float_compare" and condition.args[0].type is type
            needs_branch = type is F80 or (type.is_float and not masks)
            return scalars.select_by_branch if needs_branch else None
        if op is ops.SITOFP or op is ops.UITOFP:
            legal = op is ops.SITOFP and value.args[0].type.bits >= 32
            return None if legal else scalars.int_to_float
        if op is ops.FPTOSI or op is ops.FPTOUI:
            legal = op is ops.FPTOSI and type.bits >= 32 and value.flags & ops.IN_RANGE != 0
            return None if legal else scalars.float_to_int
        if op is ops.BSWAP:
            return scalars.identity if type is I8 else None
        if op in _ROUNDINGS:
            return (
                None if "sse4.1" in self._features and type is not F80 else arithmetic.round_float
            )
        if op is ops.FMA:
            return None if self.analyses.target.has_fma(type) else scalars.fma
        return _ALWAYS[op]
