"""The loop inside an outer loop that is vectorized (Nuzman and Zaks, "Outer-Loop Vectorization:
Revisited for Short SIMD Architectures", 2008).

    for (i...) {                            for (i...; i += 8) {
      s = 0;                                  s = 0;
      for (j...) s += x[i + j] * h[j];  =>    for (j...) s += x[i + j : 8] * h[j];
      y[i] = s;                               y[i : 8] = s;
    }                                       }

Each lane does its own inner iterations in their order, so floats round as they did. All lanes must
make the same number of them.
"""

from __future__ import annotations

from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.scev import Evolution, Recurrence
from saphir.analysis.sums import Sum
from saphir.analysis.trip_count import trip_count
from saphir.ir.graph import Value
from saphir.opt.vectorize.nodes import Refusal, describe


class InnerLoop:
    """A loop of one block that gets through iteration `last`, under the `provisos`."""

    __slots__ = ("_evolution", "_outer", "last", "loop", "provisos")

    def __init__(self, loop: Loop, outer: Evolution, analyses: Analyses) -> None:
        self.loop = loop
        self._outer = outer
        self._evolution = Evolution(loop, analyses)
        exits = loop.exit_edges()
        is_plain = len(exits) == len(loop.back_edges) == len(loop.entry_edges()) == 1
        count = trip_count(self._evolution, exits[0]) if is_plain else None
        if count is None:
            raise Refusal("it contains a loop whose number of iterations is not known")
        self.last = self._fixed(count.last)
        self.provisos = [
            (self._fixed(small), self._fixed(large)) for small, large in count.provisos
        ]

    def address(self, access: Value) -> tuple[Recurrence, Sum]:
        """Return where an access starts in each outer iteration, and its step in this loop."""
        inner = self._evolution.recurrence(access.args[0])
        start = None if inner is None or inner.horizons else self._outer.of_sum(inner.base)
        if inner is None or start is None or start.higher:
            raise Refusal(f"{describe(access)} does not advance by fixed steps in both loops")
        return start, self._fixed(inner.step)

    def _fixed(self, sum: Sum) -> Sum:
        recurrence = self._outer.of_sum(sum)
        if recurrence is None or recurrence.horizons or not recurrence.is_invariant():
            raise Refusal("it contains a loop that differs from one iteration to the next")
        return recurrence.base
