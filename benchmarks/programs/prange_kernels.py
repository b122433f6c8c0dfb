"""Compute-bound `prange` loops, for saphir and for Numba. Each returns a checksum."""

import math
from typing import Any

import numpy as np

from saphir import prange


def mandelbrot(size: int) -> Any:
    total = 0
    for row in prange(size):
        for column in range(size):
            a, b = 3.0 * column / size - 2, 2.0 * row / size - 1
            x = y = 0.0
            steps = 0
            while steps < 300 and x * x + y * y < 4:
                x, y = x * x - y * y + a, 2 * x * y + b
                steps += 1
            total += steps
    return total


def n_body(count: int) -> Any:
    x, y = np.arange(count) * 7919 % 1009 / 1009, np.arange(count) * 31 % 1013 / 1013
    pull = np.empty(count)
    for i in prange(count):
        total = 0.0
        for j in range(count):
            dx, dy = x[j] - x[i], y[j] - y[i]
            square = dx * dx + dy * dy + 0.01
            total += dx / (square * math.sqrt(square))
        pull[i] = total
    return np.abs(pull).sum()


def matrix_product(size: int) -> Any:
    a = (np.arange(size * size) * 7919 % 1009 / 1009).reshape(size, size)
    b, c = a.copy(), a.copy()
    for _ in range(40):
        for i in prange(size):
            for k in range(size):
                for j in range(size):
                    c[i, j] += a[i, k] * b[k, j]
    return c[0, 0] + c[-1, -1]


def integral(steps: int) -> Any:
    total = 0.0
    for i in prange(steps):
        x = (i + 0.5) / steps
        total += 4 / (1 + x * x)
    return total / steps


def options(count: int) -> Any:
    """Black and Scholes's prices."""
    total = 0.0
    for i in prange(count):
        spot, years = 80 + 40 * i / count, 0.5 + i % 7 / 4
        spread = 0.3 * math.sqrt(years)
        d = (math.log(spot / 100) + 0.065 * years) / spread
        paid = 100 * math.exp(-0.02 * years) * math.erfc((spread - d) / math.sqrt(2))
        total += (spot * math.erfc(-d / math.sqrt(2)) - paid) / 2
    return total


def temporaries(count: int) -> Any:
    """Each iteration makes an array of its own."""
    out = np.empty(count)
    for i in prange(count):
        values = np.empty(64)
        for k in range(64):
            values[k] = math.sqrt(i + k)
        out[i] = values[i % 64] + values[63]
    return out.sum()


def short_loops(count: int) -> Any:
    """Each loop takes microseconds, so starting and joining the team counts."""
    x = np.arange(count) * 7919 % 1009 / 1009
    for _ in range(20000):
        for i in prange(count):
            x[i] = 1 / (1 + x[i] / (2 + x[i]))
    return x[0] + x[-1]


SIZES = {
    mandelbrot: 1200,
    n_body: 10000,
    matrix_product: 300,
    integral: 200_000_000,
    options: 4_000_000,
    temporaries: 2_000_000,
    short_loops: 10000,
}
