"""Seeded C functions that each hold one nest of loops over arrays that may overlap."""

from __future__ import annotations

import random
import struct
from functools import cached_property

from tools.fuzz.calls import Call

ROW = 24  # No counter or size is larger than 21, and no subscript is off by more than 1.
ELEMENTS = 4 * ROW * ROW  # The room of one array.
MARGIN = 2 * ROW
SHAPES = [(0, 5), (5, 0), (1, 1), (2, 3), (9, 9), (17, 6), (20, 19), (13, 20)]

TYPES = {"float": "f", "double": "d", "unsigned": "I", "unsigned char": "B", "unsigned long": "Q"}


class RandomNest:
    """`double name(T *a, T *b, T *c, int n, int m, int w)`, where w is the length of a row."""

    sizes = tuple(range(3 * len(SHAPES)))

    def __init__(self, seed: int) -> None:
        dice = self.dice = random.Random(seed)
        self.name = f"nest{seed}"
        self.type = dice.choice([*TYPES, "float", "double"])
        self.is_float = self.type in ("float", "double")
        self.counter_type = dice.choice(["int", "int", "int", "long", "unsigned", "unsigned long"])
        self.row = dice.choice(["w", "w", str(ROW), "(w + 1)"])
        self.is_restricted = dice.random() < 0.25
        self.is_tame = dice.random() < 0.6
        self.variables = 0
        # Most references to an array look alike, or nearly every nest would be illegal to touch.
        self.habits: dict[str, list[str]] = {}
        body = self.loop([], ["total"], dice.choice([1, 2, 2, 2, 3, 3]))
        if dice.random() < 0.15:
            body += self.loop([], ["total"], 2)
        if dice.random() < 0.15:
            body = f"for (int t = 0; t < (w & 1) + 1; t++) {{\n{body}total += c[t]; }}\n"
        pointer = f"{self.type} *{'restrict ' if self.is_restricted else ''}"
        self.source = (
            f"double {self.name}({pointer}a, {pointer}b, {pointer}c, int n, int m, int w) {{\n"
            f"{self.type} total = 1;\n{body}return total;\n}}\n"
        )

    def loop(self, counters: list[str], variables: list[str], depth: int) -> str:
        dice = self.dice
        i = "ijk"[len(counters)]
        low, high = dice.choice(["0", "0", "1"]), dice.choice(["n", "n", "m", "m", "17", "20"])
        if counters and dice.random() < 0.25:
            outer = dice.choice(counters)
            low, high = dice.choice(
                [(outer, high), (f"{outer} + 1", high), (low, outer), (low, f"{outer} + 1")]
            )
        headers = [f"{i} = {low}; {i} < {high}; {i}++"] * 8
        headers.append(f"{i} = {low}; {i} < 19; {i} += 2")
        if "unsigned" not in self.counter_type:
            headers.append(f"{i} = {high} - 1; {i} >= {low}; {i}--")
        counters, variables = [*counters, i], variables.copy()
        body = ""
        if depth == 1:
            for _ in range(dice.choice([1, 1, 2, 3] if len(counters) > 1 else [2, 3, 4])):
                body += self.statement(counters, variables)
        else:
            known = len(variables)
            if dice.random() < 0.5:
                body += self.declaration(counters, variables)
            if dice.random() < 0.2:
                body += self.statement(counters, variables)
            for _ in range(dice.choice([1, 1, 1, 2])):
                body += self.loop(counters, variables, depth - 1)
            if len(variables) > known:
                body += (
                    f"{self.element('c', counters)} {dice.choice(['=', '+='])} {variables[-1]};\n"
                )
            if dice.random() < 0.15:
                body += self.statement(counters, variables)
        header = dice.choice(headers)
        if dice.random() < 0.1:
            return f"{{ {self.counter_type} {i}; for ({header}) {{\n{body}}} total += {i}; }}\n"
        if depth == 1 and dice.random() < 0.15:
            step = dice.choice(["1", self.row])
            return (
                f"{{ {self.type} *p = b + 1; for ({self.counter_type} {header}) {{\n"
                f"{body}{dice.choice([variables[-1] + ' += *p', '*p += 1'])}; p += {step}; }} }}\n"
            )
        return f"for ({self.counter_type} {header}) {{\n{body}}}\n"

    def declaration(self, counters: list[str], variables: list[str]) -> str:
        self.variables += 1
        start = self.dice.choice(["0", self.leaf(counters, variables)])
        variables.append(f"s{self.variables}")
        return f"{self.type} {variables[-1]} = {start};\n"

    def statement(self, counters: list[str], variables: list[str]) -> str:
        dice = self.dice
        if dice.random() < 0.1:
            return self.declaration(counters, variables)
        value = self.leaf(counters, variables)
        for _ in range(dice.randrange(3)):
            value = f"({value} {dice.choice('+-*')} {self.leaf(counters, variables)})"
        if len(counters) == 1 and dice.random() < 0.3:
            return f"c[i + 1] = c[i] + {value};\n"
        if self.is_float and dice.random() < 0.3:
            value = f"({value} / 3)"
        if dice.random() < 0.1:
            value = f"({value} < 2 ? {dice.choice(variables)} : 3)"
        if len(variables) > 1 and dice.random() < 0.08:
            target, latest = self.element("c", counters), self.leaf(counters, variables)
            return f"{target} += {variables[-1]}; {variables[-1]} = {latest};\n"
        if dice.random() < (0.7 if len(variables) > 1 else 0.1):
            target = variables[-1] if dice.random() < 0.8 else dice.choice(variables)
            return f"{target} {dice.choice(['+=', '-='] * 6 + ['='])} {value};\n"
        target = self.element(dice.choice("cccb" if self.is_tame else "abc"), counters)
        return f"{target} {dice.choice(['=', '+=', '+=', '-='])} {value};\n"

    def leaf(self, counters: list[str], variables: list[str]) -> str:
        dice = self.dice
        kind = dice.random()
        if kind < 0.08:
            return dice.choice(variables)
        if kind < 0.16:
            return f"({self.type}){dice.choice([*counters, 'n', '3'])}"
        return self.element(dice.choice("aaabbc" if self.is_tame else "abc"), counters)

    def element(self, array: str, counters: list[str]) -> str:
        dice = self.dice
        shape = self.habits.get(array) if dice.random() < 0.85 else None
        if shape is None or not set(shape) <= set(counters):
            shape = dice.sample(counters, min(len(counters), dice.choice([1, 2, 2, 2])))
            self.habits[array] = shape
        offsets = [""] * (8 if self.is_tame and len(counters) > 1 else 2) + [" + 1"]
        if "unsigned" not in self.counter_type:
            offsets.append(" - 1")
        *rows, column = [counter + dice.choice(offsets) for counter in shape]
        if dice.random() < 0.05:
            column = dice.choice([f"21 - {shape[-1]}", f"{shape[0]} + {shape[-1]}", "2"])
        return f"{array}[{''.join(f'({row}) * {self.row} + ' for row in rows)}{column}]"

    @cached_property
    def _memory(self) -> bytes:
        dice = random.Random(self.name)
        count = 3 * ELEMENTS + 2 * MARGIN
        items = [dice.uniform(-1, 1) if self.is_float else dice.randrange(256) for _ in range(97)]
        return struct.pack(f"{count}{TYPES[self.type]}", *(items * count)[:count])

    def call(self, size: int) -> Call:
        """Each shape comes first with arrays that lie apart, and then twice with any."""
        dice = random.Random(f"{self.name} {size}")
        (n, m), w = SHAPES[size // 3], ROW
        offsets = [0, ELEMENTS, 2 * ELEMENTS]
        if size % 3:
            w = dice.choice([ROW, ROW, 21, 20, n, m, 5, 1, 0])
            if not self.is_restricted:
                near = dice.choice([0, 1, 3, ROW, n * ROW, (m - 1) * ROW + n, dice.randrange(600)])
                offsets[dice.randrange(3)] = offsets[dice.randrange(3)] + near
        step = struct.calcsize(TYPES[self.type])
        return Call([self._memory], [*[(0, (MARGIN + at) * step) for at in offsets], n, m, w])
