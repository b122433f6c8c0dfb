"""Distances, dimensions and extents, against brute force on a machine of 8 bits."""

import itertools
import math
import random

import pytest

from saphir.analysis.dependence.arrays import Reference, extent_of, split_dimensions
from saphir.analysis.dependence.assumptions import Assumptions, Range
from saphir.analysis.dependence.distances import Dependences
from saphir.analysis.dependence.inequalities import add_row, bounds
from saphir.analysis.dependence.polynomials import ZERO, constant, unknown

I, J, K = unknown(0), unknown(1), unknown(2)  # noqa: E741
N, M = unknown(-1), unknown(-2)


def value(polynomial, values):
    terms = polynomial.terms.items()
    return sum(n * math.prod(values[factor] for factor in monomial) for monomial, n in terms)


def signed_byte(number):
    return (number + 128) % 256 - 128


def iterations(ranges, counters, symbols, wrap):
    points = [symbols]
    for counter in counters:
        ends = ranges[counter].lower, ranges[counter].upper.offset(1)
        points = [
            {**point, counter: n}
            for point in points
            for n in range(*[wrap(value(end, point)) for end in ends])
        ]
    return points


def random_nest(dice, bits):
    """Loops 1 and 2 are both inside loop 0."""
    assumptions = Assumptions(bits)
    ends = [N.offset(-1), N, M, constant(2), constant(3)]
    assumptions.ranges[0] = Range(constant(dice.randrange(2)), dice.choice(ends))
    for counter in (1, 2):
        lower = dice.choice([ZERO, ZERO, constant(1), I, I.offset(1)])
        assumptions.ranges[counter] = Range(lower, dice.choice([*ends, I]))
    row = dice.choice([N, N, N.offset(1), M, constant(3), constant(4), constant(1)])
    size = dice.choice([1, 1, 2])

    def subscript(counters):
        result = dice.choice([ZERO] * 6 + [constant(1), constant(-1), M])
        result = result.plus(unknown(dice.choice(counters)), dice.choice([1, 1, 1, 1, -1, 2, 0]))
        return result.plus(I) if dice.random() < 0.1 else result

    references = []
    for _ in range(2):
        counters = dice.choice([(0, 1), (0, 1), (0, 1), (0, 2), (0,)])
        offset = subscript(counters).times(row).plus(subscript(counters)).scaled(size)
        references.append(Reference(0, offset, dice.choice([size, size, 1]), True, counters))
    return assumptions, references


def covers(vector, distances):
    pairs = zip(vector, distances, strict=True)
    return all(d == 0 if v == 0 else d * v >= v * v for v, d in pairs)


@pytest.mark.parametrize("bits", [8, 64])
def test_every_overlap_is_reported_when_the_checks_pass(bits):
    wrap = signed_byte if bits == 8 else int
    passed = overlaps = 0
    for seed in range(250):
        assumptions, references = random_nest(random.Random(seed), bits)
        if not split_dimensions(references, assumptions):
            continue
        extent = extent_of(references, assumptions)
        checks = assumptions.checks(1)
        if checks is None:
            continue
        first, second = references
        vectors = Dependences(assumptions.ranges).between(first, second)
        shared = [counter for counter in first.counters if counter in second.counters]
        sizes = [*range(-2, 6), *([64, 127, -128] if bits == 8 else [])]
        for n, m in itertools.product(sizes, repeat=2):
            symbols = {-1: n, -2: m}
            if not all(-checks.limit <= symbols[s] < checks.limit for s in checks.symbols):
                continue
            if any(wrap(value(condition, symbols)) < 0 for condition in checks.conditions):
                continue
            passed += 1
            start = min(wrap(value(start, symbols)) for start in extent.starts)
            end = max(wrap(value(end, symbols)) for end in extent.ends)
            touched = [{}, {}]
            for reference, points in zip(references, touched, strict=True):
                for point in iterations(assumptions.ranges, reference.counters, symbols, wrap):
                    for byte in range(reference.size):
                        address = wrap(value(reference.offset, point) + byte)
                        assert start <= address < end, (seed, n, m)
                        points.setdefault(address, []).append(point)
            for address, points in touched[0].items():
                for a, b in itertools.product(points, touched[1].get(address, [])):
                    distances = [b[counter] - a[counter] for counter in shared]
                    assert any(covers(vector, distances) for vector in vectors), (seed, n, m)
                    overlaps += 1
    assert passed > 2000 and overlaps > 2000


@pytest.mark.parametrize("row", [N, N.offset(2), constant(100)])
@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ((I, J), (I, J), [(0, 0)]),
        ((I, J), (I.offset(-1), J.offset(1)), [(1, -1)]),
        ((I, J), (I.offset(-3), J), [(3, 0)]),
        ((I, J.scaled(2)), (I, J.scaled(2).offset(1)), []),
        ((I, J), (J, I), [(-1, 1), (0, 0), (1, -1)]),
        ((ZERO, J), (ZERO, J), [(-1, 0), (0, 0), (1, 0)]),
        ((I, J), (I.offset(10), J), []),
    ],
)
def test_distances_in_two_dimensions(row, first, second, expected):
    assumptions = Assumptions()
    assumptions.ranges.update({counter: Range(ZERO, constant(9)) for counter in (0, 1)})
    references = [
        Reference(0, i.times(row).plus(j).scaled(4), 4, True, (0, 1)) for i, j in (first, second)
    ]
    assert split_dimensions(references, assumptions)
    assert Dependences(assumptions.ranges).between(*references) == expected


def test_three_dimensions_need_a_check_for_each_inner_one():
    assumptions = Assumptions()
    assumptions.ranges.update({counter: Range(ZERO, constant(9)) for counter in (0, 1, 2)})
    reference = Reference(0, I.times(N).plus(J).times(M).plus(K), 1, True, (0, 1, 2))
    assert split_dimensions([reference], assumptions)
    assert reference.subscripts == (I, J, K)
    conditions = assumptions.checks(1).conditions
    for n, m, fits in [(10, 10, True), (9, 10, False), (10, 9, False), (-10, -10, False)]:
        assert all(value(c, {-1: n, -2: m}) >= 0 for c in conditions) == fits


def test_bounds_hold_every_solution():
    for seed in range(300):
        dice = random.Random(seed)
        system = [([dice.randint(-3, 3) for _ in range(3)], dice.randint(-4, 9)) for _ in range(5)]
        rows = {}
        for coefficients, number in system:
            add_row(rows, coefficients, number)
        found = bounds(rows, 0)
        for point in itertools.product(range(-3, 4), repeat=3):
            if all(sum(map(int.__mul__, row, point)) + number >= 0 for row, number in system):
                assert found is not None and found[0] <= point[0] <= found[1], seed
