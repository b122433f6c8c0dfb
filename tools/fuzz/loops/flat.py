"""Random C loops that are free of undefined behaviour, and arguments to call them with.

Each is `unsigned long NAME(A *a, B *b, C *c, int n, int k)`. The pointers lead into one buffer,
where they may be equal or overlap unless their types or `restrict` forbid it.
"""

from __future__ import annotations

import random
import struct
from functools import cached_property

from tools.fuzz.calls import Call

# The size, and the number of bits in the magnitude, or 0 for a float.
WRAPS = 99  # Stands for unsigned arithmetic.
TYPES: dict[str, tuple[int, int]] = {
    "signed char": (1, 8),
    "unsigned char": (1, 8),
    "short": (2, 16),
    "unsigned short": (2, 16),
    "int": (4, WRAPS),
    "unsigned": (4, WRAPS),
    "long": (8, WRAPS),
    "unsigned long": (8, WRAPS),
    "float": (4, 0),
    "double": (8, 0),
}
INTEGERS = [name for name in TYPES if TYPES[name][1]]

MOST_TRIPS = 170
MARGIN = 64  # Elements on either side of a pointer's place, for offsets and overlaps.
REGION = (4 * MOST_TRIPS + 3 * MARGIN) * 8

# In each, i stays within 0 and n + 10.
HEADERS = [
    *["for (int i = 0; i < n; i++)"] * 6,
    "for (int i = 1; i <= n; i++)",
    "for (int i = k; i < n - 1; i++)",
    "for (int i = 0; i != n; i++)",
    "for (int i = n - 1; i >= 0; i--)",
    "for (int i = n; i > k; i--)",
    "for (unsigned i = 0; i < n; i++)",
    "for (unsigned i = k; i < n; i++)",
    "for (unsigned i = k; i <= n; i++)",
    "for (unsigned i = 0; i != n; i++)",
    "for (unsigned i = n; i > 0; i--)",
    "for (unsigned i = n; i-- > 0;)",
    "for (long i = 0; i < n; i++)",
    "for (unsigned long i = 0; i < n; i++)",
    "for (unsigned long i = n; i != 0; i--)",
    "for (short i = 0; i < n; i++)",
    "for (unsigned char i = 0; i < (unsigned char)n; i++)",
    "for (int i = 0; i < n; i += 3)",
    "for (unsigned i = 1; i <= n; i += 2)",
    "for (int i = n; i > 0; i -= k + 1)",
]


class RandomLoop:
    sizes: tuple[int, ...] = (*range(71), *range(71, MOST_TRIPS, 7), 128, 129, 160)

    def __init__(self, seed: int) -> None:
        self.dice = dice = random.Random(seed)
        self.name = f"loop{seed}"
        first = dice.choice(list(TYPES))
        self.types = {p: first if dice.random() < 0.7 else dice.choice(list(TYPES)) for p in "abc"}
        self.restricted = dice.random() < 0.15
        self.is_plain = dice.random() < 0.7  # It keeps to what the vectorizer should manage.
        self.total_type = dice.choice([*INTEGERS, "unsigned", "int"])
        self.walks = dice.random() < 0.15  # The pointers move, rather than an index.
        self.has_rows = not self.walks and dice.random() < 0.15
        self.source = self._function()

    def _function(self) -> str:
        qualifier = "restrict " if self.restricted else ""
        pointers = ", ".join(f"{type} *{qualifier}{name}" for name, type in self.types.items())
        body = [self._statement() for _ in range(self.dice.choice([1, 1, 2, 3]))]
        lines = [
            f"unsigned long {self.name}({pointers}, int n, int k) {{",
            f"  {self.total_type} total = k; long last = 0;",
            f"  {self.types['a']} *start = a;",
            "  for (int row = 0; row < 2 + k % 2; row++)" if self.has_rows else "",
            f"  {self._header()} {{",
            *[f"    {statement}" for statement in body],
            "  }",
            "  return total * 31ul + last + (a - start);",
            "}",
        ]
        return "\n".join(lines) + "\n"

    def _header(self) -> str:
        dice = self.dice
        if self.walks:
            return dice.choice(
                [
                    "for (int i = n; i--; a++, b++, c++)",
                    "for (int i = 0; a != start + n; a++, b++, c++, i++)",
                    "for (int i = 0; a < start + n; a++, b++, c++, i += k)",
                ]
            )
        if dice.random() < 0.15:
            return f"for (int i = 0; i < {dice.choice([1, 2, 3, 5, 8, 9, 16, 37, 64, 150])}; i++)"
        return dice.choice(HEADERS)

    def _place(self, name: str) -> str:
        dice = self.dice
        offset = dice.choice([0] * 8 + [1, 2, 4, 8, 9, 32])
        if self.walks:
            return f"{name}[{offset * dice.choice([1, -1])}]"
        forms = [f"i + {offset}"] * 12 + ["i + k", f"(long)i - {offset}"]
        if self.has_rows:
            forms += ["row * n + i"] * 12
        if not self.is_plain:
            forms += ["2 * i", "3 * i + 1", "i * (k & 3)", "n + 150 - i", "i / 2", "k", "k", "0"]
        return f"{name}[{dice.choice(forms)}]"

    def _statement(self) -> str:
        dice = self.dice
        kind = dice.choice(["store"] * 6 + ["reduce"] * 3 + ["last"])
        if not self.is_plain and dice.random() < 0.4:
            return dice.choice(
                [
                    f"if ({self._condition(0)}) break;",
                    f"if ({self._condition(0)}) continue;",
                    f"if ({self._condition(0)}) {self._store()}",
                    "if (k) last += n / k;",
                    f"total = total * 3ul + (unsigned){self._integer(1)[0]};",
                    f"for (int j = 0; j < {dice.choice([2, 3, 'k'])}; j++) {self._store()}",
                ]
            )
        if kind == "store":
            return self._store()
        if kind == "last":
            return f"last = {self._integer(1)[0]};"
        return self._reduction()

    def _store(self) -> str:
        name = self.dice.choice("aaab")
        depth = self.dice.choice([0, 1, 2, 2, 3])
        if not TYPES[self.types[name]][1]:
            value = self._real(depth)
            return f"{self._place(name)} {self.dice.choice(['=', '=', '+='])} {value};"
        return (
            f"{self._place(name)} {self.dice.choice(['=', '=', '^='])} {self._integer(depth)[0]};"
        )

    def _reduction(self) -> str:
        dice, type = self.dice, self.total_type
        value = f"({type}){self._integer(dice.choice([0, 1, 2]))[0]}"
        wide = "unsigned long" if "long" in type else "unsigned"
        return dice.choice(
            [
                f"total = total {dice.choice('+++-*&|^')} ({wide}){value};",
                f"total = total {dice.choice('+++-*&|^')} ({wide}){value};",
                f"{{ {type} t = {value}; if (t {dice.choice('<>')} total) total = t; }}",
                f"{{ {wide} t = {value}; if ({self._condition(0)}) total += t; }}",
            ]
        )

    def _loaded(self, floating: bool) -> tuple[str, int]:
        names = [name for name in "abc" if (TYPES[self.types[name]][1] == 0) == floating]
        if not names or self.dice.random() < 0.15:
            return "", 0
        name = self.dice.choice(names)
        place = f"{name}[k]" if self.dice.random() < 0.05 else self._place(name)
        return place, TYPES[self.types[name]][1]

    def _condition(self, depth: int) -> str:
        dice = self.dice
        comparison = dice.choice(["<", ">", "<=", ">=", "==", "!="])
        if self._loaded(True)[0] and dice.random() < 0.5:
            return f"{self._real(depth)} {comparison} {self._real(0)}"
        return f"{self._integer(depth)[0]} {comparison} {self._integer(0)[0]}"

    def _integer(self, depth: int) -> tuple[str, int]:
        """Return an expression, and a bound on the number of bits in its magnitude."""
        dice = self.dice
        if depth == 0:
            place, bits = self._loaded(False)
            number = dice.choice([1, 3, 100, 127, 128, 255, 256, -128, -7, 32767, 65535])
            others = [("i", WRAPS), ("k", 4), (f"({number})", 16), ("(unsigned char)n", 8)]
            return (place, bits) if place and dice.random() < 0.85 else dice.choice(others)
        x, x_bits = self._integer(depth - 1)
        y, y_bits = self._integer(dice.randrange(depth))
        widest = max(x_bits, y_bits)
        op = dice.choice(["+", "+", "-", "*", "&", "|", "^", ">>", ">>", "<<", "?", "min", "cast"])
        if op in ("+", "-", "*"):
            bits = x_bits + y_bits if op == "*" else widest + 1
            if bits <= 30:
                return f"({x} {op} {y})", bits
            wide = "unsigned long" if "long" in self.types["a"] else "unsigned"
            return f"(({wide}){x} {op} ({wide}){y})", WRAPS
        if op == ">>":
            return f"({x} >> {dice.choice([1, 1, 2, 7, 8, 9, 15, 16, f'({y} & 7)'])})", x_bits
        if op == "<<":
            return f"((unsigned){x} << {dice.choice([1, 4, 8, 17, '(k & 7)'])})", WRAPS
        if op == "?":
            return f"({self._condition(depth - 1)} ? {x} : {y})", widest
        if op == "min":
            if x_bits <= 30 and dice.random() < 0.3:
                return f"({x} < 0 ? -{x} : {x})", x_bits
            return f"({x} {dice.choice('<>')} {y} ? {x} : {y})", widest
        if op == "cast":
            if dice.random() < 0.3:
                return f"({self._condition(depth - 1)})", 1
            if dice.random() < 0.2:
                return f"(int)((short){x} * 0.75f)", 16
            type = dice.choice(INTEGERS[:6])
            return f"(({type}){x})", TYPES[type][1]
        return f"({x} {op} {y})", widest + 1

    def _real(self, depth: int) -> str:
        dice = self.dice
        if depth == 0:
            others = ["0.5f", "1.25f", "(float)k", "(float)(int)i", "0.1"]
            integer = self._loaded(False)[0]
            return self._loaded(True)[0] or (
                f"(float){integer}" if integer else dice.choice(others)
            )
        x, y = self._real(depth - 1), self._real(dice.randrange(depth))
        op = dice.choice("++-**/?")
        if op == "?":
            return f"({self._condition(0)} ? {x} : {y})"
        return f"({x} / 3)" if op == "/" else f"({x} {op} {y})"

    @cached_property
    def _memory(self) -> bytes:
        """Return the buffer's first contents: a region for each pointer, of its type."""
        dice = random.Random(self.name)
        regions = []
        for type in self.types.values():
            size, bits = TYPES[type]
            if not bits:
                numbers = [dice.randrange(-64, 64) / 16 for _ in range(REGION // size)]
                regions.append(struct.pack(f"{len(numbers)}{type[0]}", *numbers))
            else:
                regions.append(dice.randbytes(REGION))
        return b"".join(regions)

    def call(self, n: int) -> Call:
        dice = random.Random(f"{self.name} {n}")
        pointers = []
        tenants: list[list[str]] = [[], [], []]
        for index, type in enumerate(self.types.values()):
            shared = [
                region
                for region, others in enumerate(tenants)
                if others and all(self._may_overlap(type, other) for other in others)
            ]
            region, distance = index, 0
            if shared and dice.random() < 0.5:
                region = dice.choice(shared)
                distance = dice.choice([0, 0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 31, 32])
            tenants[region].append(type)
            shift = distance * TYPES[type][0] * dice.choice([1, -1])
            pointers.append((0, region * REGION + MARGIN * 8 + shift))
        return Call([self._memory], [*pointers, n, dice.randrange(10)])

    def _may_overlap(self, one: str, other: str) -> bool:
        if self.restricted:
            return False
        integers = one in INTEGERS and other in INTEGERS
        return one == other or (integers and ("char" in one or "char" in other))
