"""Inputs for testing what the solver cannot finish."""

from __future__ import annotations

import random
from collections.abc import Iterator
from itertools import product

from saphir.ir import floats
from saphir.ir.types import F32, F80, Type

_EXHAUSTIVE_BITS = 24
_SAMPLES = 2000


def cases(unknowns: dict[str, Type], seed: str) -> Iterator[dict[str, int]]:
    """Yield all inputs if they are few. Otherwise mix edges and random values."""
    types = list(unknowns.values())
    rng = random.Random(seed)
    rows: Iterator[tuple[int, ...]]
    if sum([type.bits for type in types]) <= _EXHAUSTIVE_BITS:
        rows = product(*[range(1 << type.bits) for type in types])
    else:
        rows = (tuple([sample(rng, type) for type in types]) for _ in range(_SAMPLES))
    for row in rows:
        yield dict(zip(unknowns, row, strict=True))


def sample(rng: random.Random, type: Type) -> int:
    if type.is_float:
        return _magnitude(rng, type) | rng.choice([0, floats.sign_bit(type)])
    power = 1 << rng.choice([rng.randrange(type.bits), type.bits - 1])
    edge = rng.choice([0, power, power, -power, type.bits]) + rng.choice([-1, 0, 0, 1])
    short = rng.getrandbits(rng.randint(1, type.bits))
    count = rng.randrange(type.bits)
    return rng.choice([edge, edge, short, -short, count, rng.getrandbits(type.bits)]) & type.mask


def _magnitude(rng: random.Random, type: Type) -> int:
    infinity, precision = floats.infinity(type), floats.precision(type)
    field = precision if type is F80 else precision - 1
    top = infinity >> field
    kind = rng.randrange(5)
    if kind == 0:
        return rng.choice([0, infinity, floats.nan(type), floats.from_int(type, 1)])
    if kind == 1 and type is not F32:  # Guards ask for constants that fit in a single.
        return floats.convert(type, F32, _magnitude(rng, F32))
    exponent = rng.choice([0, 1, top - 1, rng.randrange(top), top // 2 + rng.randint(-9, 70)])
    bits = precision - 1
    fraction = rng.choice([0, 1, -1, 1 << rng.randrange(bits), *[rng.getrandbits(bits)] * 3])
    leading_one = 1 << bits if type is F80 and exponent else 0
    return exponent << field | leading_one | fraction % (1 << bits)
