"""Seeded C functions of straight-line code whose statements are alike, but not quite."""

from __future__ import annotations

import random
import struct
from collections.abc import Callable
from functools import cached_property

from tools.fuzz.calls import Call

TYPES = {
    "float": "f",
    "double": "d",
    "unsigned": "I",
    "unsigned long": "Q",
    "unsigned short": "H",
    "unsigned char": "B",
}
ELEMENTS = 64


class RandomBlock:
    """`double name(T *a, T *b, T *c, int n, int m, int w)`, like a `RandomNest`."""

    sizes = tuple(range(8))

    def __init__(self, seed: int) -> None:
        dice = self.dice = random.Random(seed)
        self.name = f"block{seed}"
        self.type = dice.choice(list(TYPES))
        self.is_float = self.type in ("float", "double")
        self.is_restricted = dice.random() < 0.7
        self.temporaries = 0
        body = "".join(self.group() for _ in range(dice.choice([1, 1, 2, 3])))
        if dice.random() < 0.25:
            body = f"for (int i = 0; i < n; i++) {{\n{body}a += w & 1; }}\n"
        pointer = f"{self.type} *{'restrict ' if self.is_restricted else ''}"
        self.source = (
            f"double {self.name}({pointer}a, {pointer}b, {pointer}c, int n, int m, int w) {{\n"
            f"{self.type} total = 1, k = m;\n{body}return total;\n}}\n"
        )

    def group(self) -> str:
        dice = self.dice
        lanes = dice.choice([2, 3, 4, 4, 4, 8, 8, 9, 16])
        formula = self.formula(dice.randrange(4), lanes)
        order = list(range(lanes))
        if dice.random() < 0.3:
            dice.shuffle(order)
        if not self.is_float and dice.random() < 0.3:
            operator = dice.choice("++^|")
            return "".join(f"total {operator}= {formula(lane)};\n" for lane in order)
        array, start = dice.choice("aaab"), dice.choice([0, 0, 1, 4])
        names = {lane: f"t{self.temporaries + lane}" for lane in order}
        self.temporaries += lanes
        values = [f"{self.type} {names[lane]} = {formula(lane)};\n" for lane in order]
        stores = [f"{array}[{start + lane}] = {names[lane]};\n" for lane in order]
        lines = values + stores
        if dice.random() < 0.5:
            lines = [value + store for value, store in zip(values, stores, strict=True)]
        if dice.random() < 0.3:
            element = f"{dice.choice('abc')}[{dice.choice(['n', dice.randrange(8)])}]"
            intruder = dice.choice([f"total += {element};\n", f"{element} = total;\n"])
            lines.insert(dice.randrange(len(lines)), intruder)
        if dice.random() < 0.3:
            lines.append(f"total -= {names[dice.choice(order)]};\n")
        return "".join(lines)

    def formula(self, depth: int, lanes: int) -> Callable[[int], str]:
        """Return a function from a lane to its expression."""
        dice = self.dice
        if not depth:
            return self.leaf(lanes)
        left, right = self.formula(depth - 1, lanes), self.formula(dice.randrange(depth), lanes)
        operators = ["+", "-", "*", "+-", "<"] + ([] if self.is_float else ["&", "^", ">>"])
        operator = dice.choice(operators)

        def expression(lane: int) -> str:
            a, b = left(lane), right(lane)
            if operator == "<":
                return f"({a} < {b} ? {a} : k)"
            if operator == ">>":
                return f"({a} >> {lane % 3 + 1})"
            symbol = operator[lane % len(operator)]
            if symbol != "-" and dice.random() < 0.3:
                a, b = b, a
            return f"({self.type})({'' if self.is_float else '1u * '}{a} {symbol} {b})"

        return expression

    def leaf(self, lanes: int) -> Callable[[int], str]:
        dice = self.dice
        array, start = dice.choice("abbcc"), dice.choice([0, 0, 0, 1, 8])
        return dice.choice(
            [lambda lane: f"{array}[{start + lane}]"] * 8
            + [
                lambda lane: f"{array}[{start + (lane ^ 1)}]",
                lambda lane: f"{array}[{lanes - 1 - lane}]",
                lambda lane: f"{array}[{2 * lane}]",
                lambda lane: f"{array}[{start}]",
                lambda lane: f"({self.type}){lane + start}",
                lambda lane: "k" if lane % 3 else "total",
                lambda lane: "k",
            ]
        )

    @cached_property
    def _memory(self) -> bytes:
        dice = random.Random(self.name)
        count = 4 * ELEMENTS
        items = [
            dice.uniform(-1, 1) if self.is_float else dice.randrange(256) for _ in range(count)
        ]
        return struct.pack(f"{count}{TYPES[self.type]}", *items)

    def call(self, n: int) -> Call:
        dice = random.Random(f"{self.name} {n}")
        offsets = [0, ELEMENTS, 2 * ELEMENTS]
        if n % 4 and not self.is_restricted:
            offsets = [dice.randrange(6) for _ in offsets]
        pointers = [(0, offset * struct.calcsize(TYPES[self.type])) for offset in offsets]
        return Call([self._memory], [*pointers, n, dice.randrange(9), n // 2])
