"""Straight-line vectorization: like operations on neighbouring memory share one instruction.

    a[0] = b[0] * k + c[0];
    a[1] = b[1] * k + c[1];    =>    a[0:4] = b[0:4] * splat(k) + c[0:4];
    a[2] = b[2] * k + c[2];
    a[3] = b[3] * k + c[3];

`seeds` finds adjacent stores and long sums in a block. From each, `packs` follows the operands up
for as long as the lanes do the same, `memory` says which accesses may be joined, and `rewrite`
prices the result and emits it (Larsen and Amarasinghe, "Exploiting Superword Level Parallelism
with Multimedia Instruction Sets", 2000).
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.cold import cold_blocks
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.graph import Block, Value
from saphir.ir.module import Function
from saphir.opt.slp.memory import Memory
from saphir.opt.slp.packs import Packer, are_alike
from saphir.opt.slp.rewrite import Rewrite, plan_stores, plan_sum
from saphir.opt.slp.seeds import FEWEST_TERMS, adjacent_stores, chains, is_associative

__all__ = ["vectorize_blocks"]

_SMALLEST_VECTOR = 8  # Bytes.
_LEAST_GAIN = 2  # Instructions.


def vectorize_blocks(function: Function, analyses: Analyses) -> bool:
    if not analyses.target.vector_bytes or "cold" in function.attributes:
        return False
    vectorizer = _Vectorizer(analyses)
    for block in analyses.order():
        stores, terms = [], []
        value = block.first
        while value is not None:
            if value.op is ops.STORE:
                stores.append(value)
            elif value.op.commutative or value.flags & ops.REASSOC:
                terms.append(value)
            value = value.next
        if len(stores) > 1:
            vectorizer.join_stores(block, stores)
        if len(terms) >= FEWEST_TERMS - 1:
            vectorizer.join_terms(block, [term for term in terms if is_associative(term)])
    return vectorizer.changed


class _Vectorizer:
    __slots__ = ("_alias", "_analyses", "_cold", "_memory", "changed")

    def __init__(self, analyses: Analyses) -> None:
        self._analyses = analyses
        self._alias = AliasAnalysis(analyses.function)
        self._cold: set[Block] | None = None
        self._memory: Memory | None = None
        self.changed = False

    def join_stores(self, block: Block, stores: list[Value]) -> None:
        for run in adjacent_stores(stores, self._alias):
            size = run[0].args[1].type.size
            lanes = self._analyses.target.vector_bytes // size
            while lanes >= max(2, _SMALLEST_VECTOR // size):
                start = 0
                while start + lanes <= len(run):
                    group = run[start : start + lanes]
                    is_free = all(store.block is not None for store in group)
                    if not is_free or not are_alike([store.args[1] for store in group]):
                        start += 1
                        continue
                    packer = self._packer(block)
                    if packer is None:
                        return
                    self._apply(plan_stores(group, packer), f"{lanes} stores", group[0])
                    start += lanes
                lanes //= 2

    def join_terms(self, block: Block, operations: list[Value]) -> None:
        for chain in chains(operations, self._alias):
            lanes = self._analyses.target.vector_bytes // chain.root.type.size
            while lanes >= FEWEST_TERMS and chain.root.block is not None:
                if any(len(group) >= lanes for group in chain.groups):
                    packer = self._packer(block)
                    if packer is None:
                        return
                    self._apply(plan_sum(chain, lanes, packer), "a reduction", chain.root)
                lanes //= 2

    def _packer(self, block: Block) -> Packer | None:
        """Return None for a block that rarely runs."""
        if self._cold is None:
            self._cold = cold_blocks(self._analyses.order())
        if block in self._cold:
            return None
        if self._memory is None or self._memory.block is not block:
            self._memory = Memory(block, self._alias, self._analyses.loops().loop_of(block))
        return Packer(self._memory, self._analyses.target)

    def _apply(self, plan: Rewrite | str, subject: str, seed: Value) -> None:
        diagnostics = self._analyses.context.diagnostics
        if isinstance(plan, Rewrite) and plan.gain >= _LEAST_GAIN and self._analyses.allows(seed):
            diagnostics.optimized("slp", f"{subject} vectorized with {plan.shape}", seed.location)
            diagnostics.count("slp", "groups vectorized")
            diagnostics.count("slp", "instructions saved", plan.gain)
            plan.emit()
            self.changed = True
        else:
            cause = plan if isinstance(plan, str) else plan.obstacle
            diagnostics.missed("slp", f"{subject} not vectorized: {cause}", seed.location)
