"""Arrays: all the references of a nest that start from one pointer.

`a[i * n + j]` is not linear, but it is the linear `a[i][j]` if all the values of j lie within n of
each other (Grosser et al., "Optimistic Delinearization of Parametrically Sized Arrays", 2015).

Different arrays are taken not to overlap. A pair needs one check of that at run time, however many
references the two have, and none if neither is written.
"""

from __future__ import annotations

from saphir.analysis.dependence.assumptions import Assumptions
from saphir.analysis.dependence.polynomials import (
    Monomial,
    Polynomial,
    cofactor,
    constant,
    extremes,
)


class Reference:
    """A read or write of `size` bytes at `offset` in an array, inside the loops of `counters`.

    The last of the `subscripts` counts bytes. References overlap only if the others are equal.
    """

    __slots__ = ("array", "counters", "offset", "size", "subscripts", "writes")

    def __init__(
        self, array: int, offset: Polynomial, size: int, writes: bool, counters: tuple[int, ...]
    ) -> None:
        self.array = array
        self.offset = offset
        self.size = size
        self.writes = writes
        self.counters = counters
        self.subscripts: tuple[Polynomial, ...] = (offset,)


class Extent:
    """The bytes from the least of `starts` up to the greatest of `ends`, which is excluded."""

    __slots__ = ("ends", "starts")

    def __init__(self, starts: list[Polynomial], ends: list[Polynomial]) -> None:
        self.starts = starts
        self.ends = ends


def extent_of(references: list[Reference], assumptions: Assumptions) -> Extent:
    """Bound what the references of one array touch in all iterations."""
    extent = _extent([r.offset for r in references], references, assumptions)
    for end in (*extent.starts, *extent.ends):
        assumptions.require_exact(end)
    return extent


def split_dimensions(references: list[Reference], assumptions: Assumptions) -> bool:
    """Give the references of one array linear subscripts, or return False if there are none."""
    for reference in references:
        assumptions.require_exact(reference.offset)
        assumptions.require_exact(reference.offset.offset(reference.size))
    strides = _symbolic_strides(references)
    if strides is None:
        return False
    for stride in strides:
        for reference in references:
            *outer, rest = reference.subscripts
            reference.subscripts = (*outer, *_divide(rest, stride))
        row = _extent([r.subscripts[-1] for r in references], references, assumptions)
        for start in row.starts:
            for end in row.ends:
                assumptions.require(stride.minus(end.minus(start)))
    _split_fixed_rows(references, assumptions)
    return all(
        subscript.stride(counter).is_constant()
        for reference in references
        for subscript in reference.subscripts
        for counter in subscript.counters()
    )


def _split_fixed_rows(references: list[Reference], assumptions: Assumptions) -> None:
    """Split off the constant strides that are sure to form dimensions, for sharper answers."""
    rests = [reference.subscripts[-1] for reference in references]
    strides = {abs(rest.stride(c).constant) for rest in rests for c in rest.counters()}
    for stride in sorted(strides, reverse=True)[:-1]:
        # A small negative offset belongs to this row, not to the end of the one before.
        pairs = [_divide(rest.offset(stride // 2), constant(stride)) for rest in rests]
        remainders = [remainder.offset(-(stride // 2)) for _, remainder in pairs]
        if not all(r.stride(c).is_constant() for r in remainders for c in r.counters()):
            return
        row = _extent(remainders, references, assumptions)
        spans = [end.minus(start) for start in row.starts for end in row.ends]
        if all(span.is_constant() and span.constant <= stride for span in spans):
            rests = remainders
            for reference, (quotient, _), rest in zip(references, pairs, rests, strict=True):
                reference.subscripts = (*reference.subscripts[:-1], quotient, rest)


def _extent(
    offsets: list[Polynomial], references: list[Reference], assumptions: Assumptions
) -> Extent:
    ends = [offset.offset(r.size) for offset, r in zip(offsets, references, strict=True)]
    return Extent(
        extremes([assumptions.least(offset) for offset in extremes(offsets, -1)], -1),
        extremes([assumptions.most(end) for end in extremes(ends, 1)], 1),
    )


def _symbolic_strides(references: list[Reference]) -> list[Polynomial] | None:
    """Guess the size of each dimension, largest first. Each must be a multiple of the next."""
    found: dict[Monomial, Polynomial] = {}
    for reference in references:
        for counter in reference.offset.counters():
            stride = reference.offset.stride(counter)
            stride = stride.scaled(stride.sign())
            key = stride.leading()
            if key and (key not in found or _is_finer(stride, found[key])):
                found[key] = stride
    keys = sorted(found, key=len, reverse=True)
    if any(cofactor(keys[n - 1], keys[n]) is None for n in range(1, len(keys))):
        return None
    return [found[key] for key in keys]


def _is_finer(a: Polynomial, b: Polynomial) -> bool:
    """A row is a better guess than two rows, or than the step along a diagonal."""
    return (a.terms[a.leading()], len(a.terms)) < (b.terms[b.leading()], len(b.terms))


def _divide(dividend: Polynomial, stride: Polynomial) -> tuple[Polynomial, Polynomial]:
    """Return a quotient and a remainder. Any pair is correct, and a good one passes the checks."""
    leading = stride.leading()
    terms = {}
    for monomial, coefficient in dividend.terms.items():
        rest = cofactor(monomial, leading)
        if rest is not None and coefficient // stride.terms[leading]:
            terms[rest] = coefficient // stride.terms[leading]
    quotient = Polynomial(terms)
    return quotient, dividend.minus(quotient.times(stride))
