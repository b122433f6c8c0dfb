"""Bounding one unknown of a system of linear inequalities over the integers.

Fourier-Motzkin elimination removes the other unknowns one by one. Each new row is divided by the
common factor of its coefficients and its constant rounded down, which rules out most solutions
that are not whole (Pugh, "The Omega Test", 1991). The bounds may be too wide, never too narrow.
"""

from __future__ import annotations

from math import gcd

UNBOUNDED = 1 << 200

_MOST_ROWS = 200

# Each row says that Σ coefficient × unknown + constant ≥ 0, and maps coefficients to constant.
Rows = dict[tuple[int, ...], int]


def add_row(rows: Rows, coefficients: list[int], constant: int) -> None:
    divisor = gcd(*coefficients)
    if divisor > 1:
        coefficients = [coefficient // divisor for coefficient in coefficients]
        constant //= divisor
    key = tuple(coefficients)
    if constant < rows.get(key, UNBOUNDED):
        rows[key] = constant


def bounds(rows: Rows, kept: int) -> tuple[int, int] | None:
    """Return the least and the greatest value of an unknown, or None if there is no solution."""
    while True:
        column = _cheapest_column(rows, kept)
        if column is None:
            break
        rows = _eliminate(rows, column)
    least, most = -UNBOUNDED, UNBOUNDED
    for row, constant in rows.items():
        if row[kept] > 0:
            least = -constant
        elif row[kept] < 0:
            most = constant
        elif constant < 0:
            return None
    return (least, most) if least <= most else None


def _cheapest_column(rows: Rows, kept: int) -> int | None:
    """Prefer an unknown whose coefficients are all 1 or -1, since eliminating it loses nothing."""
    best, lowest = None, (True, UNBOUNDED)
    for index, column in enumerate(zip(*rows, strict=True)):
        used = len(column) - column.count(0)
        if used and index != kept:
            above, below = column.count(1), column.count(-1)
            price = (True, used) if above + below < used else (False, above * below)
            if price < lowest:
                best, lowest = index, price
    return best


def _eliminate(rows: Rows, column: int) -> Rows:
    result = {row: constant for row, constant in rows.items() if not row[column]}
    uppers = [row for row in rows if row[column] < 0]
    for lower in rows:
        # Leaving out rows only widens the bounds.
        if lower[column] > 0 and len(result) < _MOST_ROWS:
            for upper in uppers:
                a, b = -upper[column], lower[column]
                combined = [a * x + b * y for x, y in zip(lower, upper, strict=True)]
                add_row(result, combined, a * rows[lower] + b * rows[upper])
    return result
