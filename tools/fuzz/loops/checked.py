"""Random C loops and nests for the scalar loop passes: checks, polynomials, flags, fills, copies.

Each is `unsigned long NAME(unsigned *a, unsigned *b, int n, int m, int k, int length)`, where n, m
and k are small. Each pointer has `MARGIN` elements on either side, so a check may fail or not.
"""

from __future__ import annotations

import random

from tools.fuzz.calls import Call

MARGIN = 400
PRELUDE = "void fail(int) __attribute__((noreturn));\n"
CONTENTS = random.Random(0).randbytes(16 * MARGIN)

HEADERS = [
    *["for (int {i} = 0; {i} < {n}; {i}++)"] * 5,
    "for (int {i} = k; {i} <= {n}; {i}++)",
    "for (int {i} = {n}; {i} > 0; {i}--)",
    "for (int {i} = 0; {i} < {n}; {i} += 2)",
    "for (int {i} = 0; {i} < {n}; {i} += k + 1)",
    "for (int {i} = 0, top = {n}; {i} < top; {i}++, top--)",
    "for (unsigned {i} = 0; {i} < {n}; {i}++)",
    "for (unsigned {i} = 1; {i} <= {n}; {i}++)",
    "for (unsigned {i} = {n}; {i}-- > 0;)",
    "for (long {i} = 0; {i} != {n}; {i}++)",
    "for (unsigned long {i} = 0; {i} < {n}; {i}++)",
    "for (unsigned char {i} = 0; {i} < (unsigned char){n}; {i}++)",
]
FAILURES = ["fail({0});", "fail({0});", "return {0};"]


class CheckedNest:
    sizes = tuple(range(6))

    def __init__(self, seed: int) -> None:
        self.dice = dice = random.Random(seed)
        self.name = f"checked{seed}"
        kind = dice.choice([self._checked] * 4 + [self._sum, self._flag, self._cell, self._idiom])
        self.kinds = [kind] * 5 + [self._checked, self._sum, self._flag, self._cell]
        restrict = dice.choice(["", "restrict "])
        self.is_restricted = bool(restrict)
        total = dice.choice(["unsigned long", "unsigned", "unsigned char"])
        self.source = f"""{PRELUDE}unsigned long {self.name}(
            unsigned *{restrict}a, unsigned *{restrict}b, int n, int m, int k, int length) {{
          struct span {{ unsigned length; }};
          {total} s = k, t = 1; int before = m, first = 1;
          {self._loop([])}
          {self._loop([]) if dice.random() < 0.2 else ""}
          return s * 1000ul + t + before;
        }}\n"""

    def _loop(self, outer: list[str]) -> str:
        dice = self.dice
        names = [*outer, "ijl"[len(outer)]]
        limit = "nmk"[len(outer)] if not outer or dice.random() < 0.8 else f"(int){outer[-1]}"
        body = [dice.choice(self.kinds)(names) for _ in range(dice.choice([1, 1, 2, 3]))]
        if dice.random() < (0.45, 0.15, 0)[len(outer)]:
            body = dice.sample([self._loop(names), *body[1:]], len(body))
        header = dice.choice(HEADERS).format(i=names[-1], n=limit)
        return f"{header} {{\n" + "\n".join(body) + "\n}"

    def _index(self, names: list[str]) -> str:
        i, j = f"(int){names[-1]}", f"(int){names[0]}"
        forms = [i, i, f"{i} + k", f"{i} - 1", f"n - {i}", f"3 * {i}", f"{i} * k", f"{i} + {j}"]
        return self.dice.choice([*forms, f"{j} * m + {i}", f"{j} * m + {i}", f"(n - {j}) * m", "k"])

    def _checked(self, names: list[str]) -> str:
        dice, x = self.dice, self._index(names)
        test = dice.choice(
            [
                f"(unsigned)({x}) >= (unsigned)length",
                f"(unsigned long)({x}) >= (unsigned long)length",
                f"{x} < 0 || {x} >= length",
                f"{x} > length",
                f"{x} <= -length",
                f"{x} == length",
                f"{x} >= length - (int){names[-1]}",
                f"(signed char)({x} + 120) < 0",
                f"(unsigned)({x}) + 0xfffffff0u < (unsigned)length",
                f"(unsigned)({x}) >= ((struct span *)b)[300].length % 64",
                f"a + ({x}) >= a + length",
                "length * 0.5 < k",
            ]
        )
        failure = dice.choice(FAILURES).format(dice.randrange(1, 9))
        return f"if ({test}) {failure} {dice.choice(['s += b[%s];', 'a[%s] += s + 1;']) % x}"

    def _sum(self, names: list[str]) -> str:
        i = names[-1]
        terms = [
            i,
            f"{i} * {i}",
            f"(long){i} * {i} * {i} + k",
            f"({i} + 9ul) * ({i} - m)",
            "t",
            "3",
        ]
        return self.dice.choice(
            [*[f"s += {term};" for term in terms], f"t -= {i};", f"t = {i} * 5;"]
        )

    def _flag(self, names: list[str]) -> str:
        dice, i = self.dice, names[-1]
        test = dice.choice(
            ["k > 3", "k & 1", "length < n", "first", f"{i} == 0", f"{i} < 2", f"{i} > k"]
        )
        return dice.choice(
            [
                f"if ({test}) a[{i}] = s; else s += b[{i}] / 3; first = 0;",
                f"if ({test}) b[{i}] ^= 5;",
                f"s += b[before]; before = {i};",
                f"if ({test} && b[{i}] % 8 == 0) break;",
            ]
        )

    def _cell(self, names: list[str]) -> str:
        i = names[-1]
        return self.dice.choice(
            [f"a[k] += b[{i}];", f"if (b[{i}] > a[1]) a[1] = b[{i}];", f"if (b[{i}] & 1) a[2]++;"]
        )

    def _idiom(self, names: list[str]) -> str:
        dice, i = self.dice, f"(int){names[-1]}"
        value = dice.choice(["0", "-1", "7", f"b[{i}]", f"a[{i} + 1]", f"a[{i} - 2]", f"b[-{i}]"])
        return dice.choice([f"a[{i}] = {value};"] * 3 + [f"((char *)a)[{i}] = k;"])

    def call(self, size: int) -> Call:
        dice = random.Random(f"{self.name} {size}")
        shift = 0 if self.is_restricted else dice.choice([0, 0, 0, 1, 2])
        b = 3 * MARGIN if shift == 0 else MARGIN + dice.randrange(-2, 3)
        n, m, k = dice.randrange(14), dice.randrange(6), dice.randrange(6)
        length = dice.choice([0, n - 1, n, n + 1, n + k, n * m, n * m - 1, 3 * n, 999, 999, -5])
        return Call([CONTENTS], [(0, 4 * MARGIN), (0, 4 * b), n, m, k, length])
