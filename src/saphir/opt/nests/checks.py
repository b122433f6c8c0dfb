"""The tests ahead of a rearranged nest, which choose between it and the original."""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.dependence.arrays import Extent, extent_of
from saphir.analysis.dependence.polynomials import extremes
from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.types import I1, I64
from saphir.opt.nests.scopes import Scopes
from saphir.opt.nests.tree import Array, Nest, Refusal

_MOST_OVERLAPS = 16
_FEWEST_TRIPS = 6  # For loops shorter than this, the other tests cost more than they gain.
_LOWEST_LIMIT = 1 << 11  # Sizes above the limit get the original nest, so it must not be low.


class Tests:
    """The constructor raises `Refusal` if the tests would be too many, or could never pass."""

    __slots__ = ("_checks", "_extents", "_spans", "overlaps")

    def __init__(self, nest: Nest, alias: AliasAnalysis, innermost: list[int]) -> None:
        ranges = [nest.assumptions.ranges[counter] for counter in innermost]
        self._spans = extremes([nest.assumptions.most(r.upper.minus(r.lower)) for r in ranges], 1)
        self.overlaps = [
            (first, second)
            for index, second in enumerate(nest.arrays)
            for first in nest.arrays[:index]
            if _may_conflict(first, second, alias)
        ]
        if len(self.overlaps) > _MOST_OVERLAPS:
            count = len(self.overlaps)
            raise Refusal(f"its arrays would need {count} overlap checks; 'restrict' may help")
        arrays = dict.fromkeys([array for pair in self.overlaps for array in pair])
        self._extents = {array: extent_of(array.places, nest.assumptions) for array in arrays}
        checks = nest.assumptions.checks(_LOWEST_LIMIT)
        if checks is None:
            raise Refusal("an index may wrap around or leave its row, or a loop may not run")
        self._checks = checks

    def emit_too_short(self, scopes: Scopes) -> Value | None:
        """Return a condition that is true if the nest is too small to gain, unless it is fixed."""
        if any(span.is_constant() for span in self._spans):
            return None
        longest = scopes.fold(ops.SMAX, [scopes.integer(span.offset(1)) for span in self._spans])
        return scopes.pure(ops.SLT, I1, [longest, const(I64, _FEWEST_TRIPS)])

    def emit_unsafe(self, scopes: Scopes) -> Value | None:
        """Return a condition that is true if any assumption fails, or None if there are none."""
        checks, zero = self._checks, const(I64, 0)
        # Sign bits are collected first, so that all the conditions share one comparison.
        signs = [scopes.integer(condition) for condition in checks.conditions]
        for symbol in checks.symbols:
            value = scopes.symbol(symbol)
            shifted = scopes.binary(ops.ADD, value, const(I64, checks.limit))
            signs += [shifted, scopes.binary(ops.SUB, const(I64, checks.limit - 1), value)]
        failures = []
        if signs:
            failures.append(scopes.pure(ops.SLT, I1, [scopes.fold(ops.OR, signs), zero]))
        for first, second in self.overlaps:
            start, size = _bounds(first, self._extents[first], scopes)
            other_start, other_size = _bounds(second, self._extents[second], scopes)
            # They overlap if the last byte of one is this near above the start of the other.
            reach = scopes.binary(ops.ADD, other_size, const(I64, -1))
            gap = scopes.binary(ops.SUB, scopes.binary(ops.ADD, other_start, reach), start)
            failures.append(scopes.pure(ops.ULT, I1, [gap, scopes.binary(ops.ADD, size, reach)]))
        return scopes.fold(ops.OR, failures) if failures else None


def _may_conflict(first: Array, second: Array, alias: AliasAnalysis) -> bool:
    return any(
        alias.may_ever_reuse(store, other)
        for written, touched in ((first, second), (second, first))
        for store in written.accesses
        if store.op is ops.STORE
        for other in touched.accesses
    )


def _bounds(array: Array, extent: Extent, scopes: Scopes) -> tuple[Value, Value]:
    """Return the address of the first byte, as an integer, and the number of bytes."""
    assert array.base is not None
    start = scopes.fold(ops.SMIN, [scopes.integer(start) for start in extent.starts])
    end = scopes.fold(ops.SMAX, [scopes.integer(end) for end in extent.ends])
    base = scopes.pure(ops.PTRTOINT, I64, [array.base])
    return scopes.binary(ops.ADD, base, start), scopes.binary(ops.SUB, end, start)
