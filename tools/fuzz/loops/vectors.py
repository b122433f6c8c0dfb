"""Random C loops that use every feature of the vectorizer, on arrays with no room to spare.

Floats hold small multiples of a power of two wherever they are summed, so that any order of
addition gives the same result.
"""

from __future__ import annotations

import random
import struct

from tools.fuzz.calls import Call
from tools.fuzz.loops.flat import INTEGERS, TYPES, RandomLoop

# In each, i stays within 0 and n - 1.
HEADERS = [
    *["for (int i = 0; i < n; i++)"] * 6,
    "for (long i = 0; i < n; i++)",
    "for (unsigned i = 0; i < n; i++)",
    "for (int i = n - 1; i >= 0; i--)",
    "for (int i = n - 1; i >= 0; i--)",
]
PLAIN_INDICES = ["i"] * 8 + ["i + 1", "i + 1", "i + 2", "i + 5", "i + 40"]
ODD_INDICES = [
    ["n - 1 - i"],
    ["2 * i", "2 * i + 1"],
    ["3 * i", "3 * i + 1", "3 * i + 2"],
    ["4 * i", "4 * i + 3"],
    ["5 * (n - 1 - i)", "5 * (n - 1 - i) + 1"],
    ["i * (k & 3)"],
    ["i >> 1"],
    ["k"],
]


class VectorLoop(RandomLoop):
    """`indices` lists, for each pointer, the indices that it may use."""

    sizes = (*range(71), 95, 127, 128, 129, 200, 255, 256, 257, 300)

    def _function(self) -> str:
        dice = self.dice
        self.walks = self.has_rows = False
        self.restricted = dice.random() < 0.4
        self.indices = {name: {"0"} for name in "abc"}
        self.forms = {
            name: PLAIN_INDICES if dice.random() < 0.75 else dice.choice(ODD_INDICES)
            for name in "abc"
        }
        self.sentinel = ""
        qualifier = "restrict " if self.restricted else ""
        pointers = ", ".join(f"{type} *{qualifier}{name}" for name, type in self.types.items())
        kinds = [self._store, self._branches, self._carried, self._idiom, self._members]
        kinds = [*kinds, *kinds, self._pivot]
        header = dice.choice(HEADERS)
        body = [dice.choice(kinds)() for _ in range(dice.choice([1, 1, 1, 2, 3]))]
        if dice.random() < 0.2:
            header, body = self._search(header, body)
        elif dice.random() < 0.1:
            header, body = HEADERS[0], [self._nest()]
        text = "".join(body)
        sums_floats = "real += " in text or "real -= " in text
        is_regrouped = sums_floats and not self.sentinel and "break;" not in text
        lines = [
            f"unsigned long {self.name}({pointers}, int n, int k) {{",
            f"  {self.total_type} total = k; long last = -1; int at = -1, other = k; ",
            f"  {self.types['b']} best = k, before = 1, older = 2; {self.types['a']} sum = k;",
            "  _Bool any = 0; float real = k;",
            "#pragma omp simd reduction(+ : real)" * is_regrouped,
            f"  {header} {{",
            *[f"    {statement}" for statement in body],
            "  }",
            "  unsigned long bits = 0, more = 0, most = 0;",
            "  __builtin_memcpy(&bits, &best, sizeof best);",
            "  __builtin_memcpy(&more, &before, sizeof before);",
            "  __builtin_memcpy(&most, &sum, sizeof sum);",
            "  return total * 31ul + last + at * 1009ul + other * 7ul + any + bits * 3 + more * 5",
            "    + most * 11 + (long)(real * 16);",
            "}",
        ]
        return "\n".join(lines) + "\n"

    def _at(self, name: str, index: str) -> str:
        self.indices[name].add(index)
        return f"{name}[{index}]"

    def _place(self, name: str) -> str:
        return self._at(name, self.dice.choice(self.forms[name]))

    def _loaded(self, floating: bool) -> tuple[str, int]:
        for name in "abc":
            self.indices[name].add("k")
        place, bits = super()._loaded(floating)
        if place and self.dice.random() < 0.04:
            place = self._at(place[0], "63").replace("63", f"{self._integer(0)[0]} & 63")
        return place, bits

    def _is_float(self, name: str) -> bool:
        return TYPES[self.types[name]][1] == 0

    def _value(self, name: str, depth: int = 1) -> str:
        return self._real(depth) if self._is_float(name) else self._integer(depth)[0]

    def _branches(self) -> str:
        test, again = self._condition(0), self._condition(0)
        place = self._place("a")
        one, two, three = (f"{place} = {self._value('a')};" for _ in range(3))
        return self.dice.choice(
            [
                f"if ({test}) {self._store()}",
                f"if ({test}) {one} else {two}",
                f"if ({test}) {one} else if ({again}) {two} else {three}",
                f"if ({test}) {{ {self._store()} if ({again}) continue; }} {self._store()}",
                f"if ({test} && {again}) {self._store()} else {self._reduction()}",
                f"if ({test} || {again}) {{ {one} {self._store()} }} {two}",
                f"switch ({self._integer(0)[0]} & 3) {{ case 0: {one} case 1: {self._store()} "
                f"break; case 3: {two} }}",
                f"if (i < n - k) {self._at('a', 'i')} = {self._value('a')};",
                f"if ({test}) {self._at('a', '(k & 1)')} = {self.dice.choice(['7', 'i'])};",
            ]
        )

    def _carried(self) -> str:
        dice, test, item = self.dice, self._condition(0), self._place("b")
        order, small = dice.choice(["<", ">", "<=", ">="]), f"({self._integer(0)[0]} & 15)"
        integer, cell = self._integer(1)[0], self._at("a", "k")
        to_a = "" if self._is_float("a") or not self._is_float("b") else "!"
        adds = f"{cell} = {small};" if self._is_float("a") else f"{cell} += 1ul * {integer};"
        return dice.choice(
            [
                self._reduction(),
                f"if ({item} {order} best) best = {item};",
                f"if ({item} {order} best) {{ best = {item}; at = i; }}",
                f"if (best {order} {item}) {{ best = {item}; at = i; other = {integer}; }}",
                f"if (!({item} {order} best)) {{ best = {item}; last = 2 * i + k; }}",
                f"best = best {order} {item} ? best : {item};",
                f"if ({test}) at = i;",
                f"if ({test}) {{ last = {integer}; if ({self._condition(0)}) last = k; }}",
                f"any {dice.choice('|^')}= {test};",
                f"if ({test}) any = 1;",
                f"{self._place('a')} = {to_a}before; before = {item};",
                f"{self._place('a')} = {to_a}older + (before > 0); "
                f"older = before; before = {item};",
                f"total += 1ul * {integer}; {self._place('a')} = total & 63;",
                f"real += {small};",
                f"if ({test}) real -= {small};",
                f"real += 0.25f; {self._place('a')} = real > 100 ? 3 : real < 0 ? 2 : real;",
                f"last = {integer};",
                f"last ^= (i + 1) % {dice.choice(('n', 'n', '(k + 1)'))};",
                adds,
                f"{self._at('a', 'i + 1')} = {self._at('a', 'i')} + {small};"
                if self._is_float("a")
                else f"{self._at('a', 'i + 1')} = {self._at('a', 'i')} + 1ul * {integer};",
                f"if ({test}) {adds}",
                f"if ({cell} < {small}) {cell} = {small};",
                f"{self._at('a', 'i + 1')} = {self._value('a')}; last ^= {self._at('a', 'i')} > 1;",
            ]
        )

    def _idiom(self) -> str:
        dice = self.dice
        narrow = dice.choice(INTEGERS[:4])
        x, y = (f"({narrow}){self._integer(0)[0]}" for _ in range(2))
        low, high = dice.choice([(0, 255), (-128, 127), (0, 65535), (-32768, 32767), (0, 254)])
        mixed, whole = f"({x} {dice.choice('+-')} {y})", self._integer(0)[0]
        divisor = dice.choice([2, 3, 7, 10, 16, 255, 641, 1000, 40000, -3, -8, "7u", "19ul"])
        value = dice.choice(
            [
                f"({x} + {y} + 1) >> 1",
                f"{mixed} < {low} ? {low} : {mixed} > {high} ? {high} : {mixed}",
                f"{mixed} > {high} ? {high} : {mixed}",
                f"{mixed} < {low} ? {low} : {mixed}",
                f"__builtin_abs({x} - {y})",
                f"{x} > {y} ? {x} - {y} : {y} - {x}",
                f"(short){x} * (short){y} >> {dice.choice([0, 0, 15, 16, 17])}",
                f"(long)(int){whole} * (int){y} >> {dice.choice([31, 32, 35])}",
                f"{dice.choice([x, mixed, whole])} {dice.choice('/%')} {divisor}",
                f"((int){whole} >> 10) / {divisor}",
                f"{y} > 0 ? {dice.choice([x, f'(int){whole}'])} {dice.choice('/%')} {y} : 0",
                x,
            ]
        )
        if dice.random() < 0.4:
            return f"total += (unsigned{' long' * ('long' in self.total_type)})({value});"
        return f"{self._place('a')} = {value};"

    def _members(self) -> str:
        count = self.dice.choice([2, 2, 3, 4])
        order = self.dice.sample(range(count), count)
        if self.dice.random() < 0.5:
            self.forms["b"] = [f"{count} * i + {member}" for member in order]
        self.forms["a"] = [f"{count} * i + {member}" for member in order]
        return " ".join(
            f"{self._at('a', index)} = {self._value('a')};" for index in self.forms["a"]
        )

    def _pivot(self) -> str:
        """Read elements that stay in place, from the array that is stored."""
        dice = self.dice
        target = self._at("a", dice.choice(["i", "i", "i + 2", "n - 1 - i"]))
        one, two = (self._at("a", dice.choice(["k", "n >> 1", "n - 1", "0", "33"])) for _ in "12")
        return dice.choice(
            [
                f"{target} = {one} > {self._place('b')} ? i & 7 : {two};",
                f"if ({one} < {target}) {target} = {self._value('a')};",
                f"{target} = {self._value('a')}; last ^= {one} > {two};",
            ]
        )

    def _search(self, header: str, body: list[str]) -> tuple[str, list[str]]:
        """Leave early. With a sentinel in the last element, the loop has no other end."""
        dice = self.dice
        self.forms = {name: ["i"] for name in "abc"}
        rest = dice.choice([[], [], [self._reduction()], [self._carried()], body])
        test = dice.choice([f"{self._at('c', 'i')} == 3", f"{self._at('c', 'i')} > 125"])
        if dice.random() < 0.3:
            test += f" {dice.choice(['||', '&&'])} {self._at('b', 'i')} == c[i]"
        stop = f"if ({test}) {{ at = i; break; }}"
        if rest is not body and not any("a[" in line for line in rest) and dice.random() < 0.5:
            self.sentinel = "c"
            rest = [*rest, stop] if dice.random() < 0.3 else rest
            return "if (n) for (long i = 0; other = i, c[i] != 5; i++)", rest
        return header, dice.choice([[stop, *rest], [*rest, stop]])

    def _nest(self) -> str:
        """An inner loop that goes across rows, or that carries a value which lanes cannot."""
        row = self.dice.choice(["i + 2 * j", "i + j * (n + 1)", "i + j * 301"])
        self.indices["b"].add(row.replace("j", "3"))
        self.indices["c"].add("3")
        item = f"b[{row}]" if self._is_float("a") else f"(b[{row}] > c[j])"
        if self._is_float("a"):
            step = f"sum = sum * 0.5f + {item} * c[j];"
        else:
            step = f"sum = sum * 3ul + {item};"
        if self.dice.random() < 0.3:
            self.indices["a"].add(row.replace("j", "3"))
            step += f" a[{row}] = sum;"
        inner = f"for (int j = 0; j < (k & 3) + (k > 1); j++) {{ {step} }}"
        return f"sum = {self._value('a', 0)}; {inner} {self._at('a', 'i')} = sum;"

    def call(self, n: int) -> Call:
        dice = random.Random(f"{self.name} {n}")
        k = dice.choice([1, 1, 0, 2, 3, 5, 9])
        contents = []
        for name, type in self.types.items():
            ends = [{"i": i, "n": n, "k": k} for i in (0, max(n - 1, 0))]
            count = 1 + max(eval(index, end) for index in self.indices[name] for end in ends)
            contents.append(_elements(dice, type, max(count, n), n if name == self.sentinel else 0))
        types = list(self.types.values())
        may_share = not self.sentinel and all(self._may_overlap(x, y) for x in types for y in types)
        if not may_share or dice.random() < 0.6:
            return Call(contents, [(0, 0), (1, 0), (2, 0), n, k], at_end=n % 5 != 4)
        distances = [0, 0, 0, 1, 2, 3, 4, 7, 8, 9, 15, 16, 17, 31, 32, 33, 63, 64, 65]
        offsets = [dice.choice(distances) * TYPES[type][0] for type in types]
        size = max(offset + len(data) for offset, data in zip(offsets, contents, strict=True))
        shared = bytearray(-(-size // 8) * 8)
        for offset, data in zip(offsets, contents, strict=True):
            shared[offset : offset + len(data)] = data
        return Call([bytes(shared)], [*[(0, offset) for offset in offsets], n, k], n % 5 != 4)


def _elements(dice: random.Random, type: str, count: int, sentinel: int) -> bytes:
    size, bits = TYPES[type]
    if not bits:
        numbers = [dice.randrange(-64, 64) / 16 for _ in range(count)]
        numbers = [dice.choice([0.0, -0.0]) if abs(x) < 0.2 else x for x in numbers]
        if dice.random() < 0.2:
            numbers = [x if x == 0 else abs(x) for x in numbers]
        data = struct.pack(f"{count}{type[0]}", *numbers)
        five = struct.pack(type[0], 5)
    else:
        data = dice.randbytes(count * size)
        if dice.random() < 0.5:  # Small numbers, so that some are equal.
            top = dice.choice([4, 100])
            data = b"".join((byte % top).to_bytes(size, "little") for byte in data[:count])
        five = (5).to_bytes(size, "little")
    return data[: (sentinel - 1) * size] + five + data[sentinel * size :] if sentinel else data
