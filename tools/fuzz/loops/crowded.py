"""Random loops for the back end, with more live variables than there are registers.

The variables are of every width, and change places on edges and across calls. That takes parallel
copies between registers and stack slots. Neighbouring elements are read and written at offsets on
either side of where a displacement stops fitting its field. Some loops end in a `longjmp`, back to
values that no edge keeps alive.
"""

from __future__ import annotations

import random

from tools.fuzz.calls import Call

_UNSIGNED = ("unsigned char", "unsigned short", "unsigned", "unsigned long", "unsigned long")
_REACH = 4200  # Elements on either side of the pointer.


class CrowdedLoop:
    """`unsigned long name(A *a, int n, int k)`."""

    sizes = (0, 1, 2, 3, 5, 8, 13)

    def __init__(self, seed: int) -> None:
        dice = self._dice = random.Random(f"crowded {seed}")
        self.name = f"crowded{seed}"
        kinds = dice.choice([_UNSIGNED, _UNSIGNED, ("float", "double", "unsigned long")])
        self._types = {f"v{i}": dice.choice(kinds) for i in range(dice.choice([18, 26, 40]))}
        jumps = dice.random() < 0.2
        lines = [
            "void observe(int), longjmp(void *, int); int _setjmp(void *);",
            f"unsigned long {self.name}({dice.choice(_UNSIGNED)} *a, int n, int k) {{",
            self._landing() if jumps else "",
            *[f"{type} {name} = {self._first(name)};" for name, type in self._types.items()],
            "for (int i = 0; i < n; i++) {",
            *[self._statement() for _ in range(dice.randint(3, 7))],
            "if (i == k + 2) longjmp(place, 1);" if jumps else "",
            "}\nunsigned long r = 0;",
            *[f"r = r * 1000003 + (unsigned long){name};" for name in self._types],
            "return r;\n}\n",
        ]
        self.source = "\n".join(lines)

    def _first(self, name: str) -> str:
        """Floats stay small whole numbers, and integers fill their width."""
        number = f"(a[{name[1:]}] + 1ul) * {self._dice.getrandbits(64)}ul"
        return number if self._types[name] in _UNSIGNED else f"{number} >> 54"

    def _landing(self) -> str:
        names = [f"w{i}" for i in range(50, 50 + self._dice.randint(1, 8))]
        kept = " ".join(f"unsigned long {name} = a[{name[1:]}]++;" for name in names)
        return f"long place[64]; {kept}\nif (_setjmp(place)) return {' ^ 3 * '.join(names)};"

    def _statement(self) -> str:
        dice = self._dice
        text = dice.choice([self._rotation] * 3 + [self._neighbours, self._update])()
        if dice.random() < 0.15:
            text += " observe(i);"
        return f"if (i + k & {dice.randint(1, 3)}) {{ {text} }}" if dice.random() < 0.5 else text

    def _rotation(self) -> str:
        type = self._dice.choice(list(self._types.values()))
        names = [name for name in self._types if self._types[name] == type]
        names = self._dice.sample(names, self._dice.randint(min(2, len(names)), len(names)))
        moves = [f"{to} = {of};" for to, of in zip(names, [*names[1:], "old"], strict=True)]
        return f"{{ {type} old = {names[0]}; {' '.join(moves)} }}"

    def _neighbours(self) -> str:
        dice = self._dice
        start = dice.choice([1, -1]) * (1 << dice.choice([4, 5, 6, 6, 7, 8, 12]))
        start += dice.choice([-2, -1, 0, 0, 1])
        x, y = dice.sample(list(self._types), 2)
        if dice.random() < 0.5:
            return f"a[{start}] = (unsigned long){x}; a[{start + 1}] = (unsigned long){y};"
        return f"{x} = a[{start}] & 1023; {y} = a[{start + 1}] >> 1 & 1023;"

    def _update(self) -> str:
        pairs = [self._dice.sample(list(self._types), 2) for _ in range(self._dice.randint(2, 12))]
        return " ".join(
            f"{x} = {x} * 3ul + (unsigned long){y};"
            if self._types[x] in _UNSIGNED
            else f"{x} += (unsigned long){y} & 15;"
            for x, y in pairs
        )

    def call(self, n: int) -> Call:
        dice = self._dice
        return Call([dice.randbytes(16 * _REACH)], [(0, 8 * _REACH), n, dice.randrange(4)])
