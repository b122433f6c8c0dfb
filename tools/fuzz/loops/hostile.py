"""Random loops at the edges of what the loop passes may assume.

Counters are of every width and sign, or pointers. They start near where they wrap, are compared in
another type, change in the body or live in memory that the body may write. Loops leave early, in
several ways, and their counters are read afterwards. Memory changes its type.

Nothing here makes sure that a loop ends, or that a signed counter does not overflow. The reference
counts iterations at each `TICK`, and the interpreter has the last word on what is defined.
"""

from __future__ import annotations

import random
import struct
from functools import cached_property

from tools.fuzz.calls import Call
from tools.fuzz.loops.flat import INTEGERS, TYPES

TICK = "/**/"
REACH = 400  # Elements on either side of each pointer.

_MIDDLE = 8 * (REACH + 32)
_COUNTERS = (*INTEGERS, "int", "int", "unsigned", "unsigned", "unsigned char", "long")
_ORDERS = ("<", "<", "<=", ">", ">=", "==", "!=")


class HostileLoop:
    """`unsigned long name(A *a, B *b, C *c, int n, int k, long x)`, where x is near an edge."""

    sizes = (0, 0, 1, 1, 2, 3, 4, 5, 7, 8, 9, 12, 15, 16, 17, 24, 31, 32, 33, 40, 64, 67, 100, 130)

    def __init__(self, seed: int) -> None:
        dice = self._dice = random.Random(f"hostile {seed}")
        self.name = f"hostile{seed}"
        # Then a and b are the same memory, of two types, and c reads its bytes.
        self._retypes = dice.random() < 0.15
        if self._retypes:
            first, second = dice.sample(list(TYPES), 2)
            self._types = {"a": first, "b": second, "c": "unsigned char"}
        else:
            first = dice.choice(INTEGERS)
            self._types = {p: dice.choice([first, first, dice.choice(INTEGERS)]) for p in "abc"}
        self._counter_type = dice.choice(_COUNTERS)
        bits = 8 * TYPES[self._counter_type][0]
        self._edge: int = dice.choice([0, 1 << bits - 1, 1 << bits - 1, 1 << bits])
        self._nesting = dice.choice([0, 0.2, 0.8])
        self._is_calm = dice.random() < 0.6  # Its bodies are short, and keep out of the way.
        self._has_memory = self._retypes or dice.random() < 0.8
        self._declarations: list[str] = []
        self._results = ["s", "t"]
        self._loops = 0
        loops = [self._conversion()] if self._retypes and dice.random() < 0.5 else []
        loops += [self._loop([], []) for _ in range(dice.choice([1, 1, 1, 2]) - len(loops))]
        self._is_restricted = not self._retypes and dice.random() < 0.2
        restrict = "restrict " * self._is_restricted
        pointers = ", ".join(f"{type} *{restrict}{p}0" for p, type in self._types.items())
        ahead, behind = zip(*[self._array(name) for name in self._types], strict=True)
        lines = [
            "void fail(int) __attribute__((noreturn)), observe(int);",
            f"unsigned long {self.name}({pointers}, int n, int k, long x) {{",
            f"{dice.choice(INTEGERS)} s = k; {dice.choice(INTEGERS)} t = x; unsigned long r = 0;",
            *ahead,
            *self._declarations,
            *loops,
            "out:",
            *filter(None, behind),
            *[f"r = r * 1000003 + {result};" for result in self._results],
            "return r;\n}\n",
        ]
        self.source = "\n".join(lines)

    def _array(self, name: str) -> tuple[str, str]:
        """Return what declares a pointer, and what ends its use. It may lead into a variable."""
        type, given = self._types[name], f"{name}0"
        if self._retypes or not self._has_memory or self._dice.random() < 0.85:
            return f"{type} *{name} = {given};", ""
        own, start = f"own_{name}", f"{given} - {REACH}"
        pointer = self._pick(*[f"{own} + {REACH}"] * 3, f"k & 1 ? {own} + {REACH} : {given}")
        return (
            f"static {type} {own}[{2 * REACH}]; __builtin_memcpy({own}, {start}, sizeof {own});"
            f"{type} *{name} = {pointer};",
            f"if ({name} != {given}) __builtin_memcpy({start}, {own}, sizeof {own});",
        )

    def _pick(self, *choices: str) -> str:
        return self._dice.choice(choices)

    def _loop(self, counters: list[str], places: list[str]) -> str:
        """`counters` are the numbers that vary in the loops around, and `places` their elements."""
        dice = self._dice
        self._loops += 1
        name = f"i{self._loops}"
        trips = self._pick("n", "n", "n", "n", "k", str(dice.choice([1, 2, 3, 8, 17, 64])))
        if counters:
            trips = self._pick("k", "k", "(n & 7)", "3", f"({counters[-1]} & 7)")
        make = self._pointer if self._has_memory and dice.random() < 0.3 else self._integer
        start, test, step, counter, own = make(name, trips)
        counters, places = [*counters, counter], [*places[:2], *own]
        if dice.random() < 0.5:  # An element that stays put, though others may pass over it.
            places += [f"{self._pick(*'aab')}[{self._pick('0', '1', 'k')}]"] * 2
        body = [self._statement(counters, places) for _ in range(dice.choice([1, 1, 2, 2, 3]))]
        if dice.random() < 0.3:
            body.append(self._exit(counters, places))
        if not self._is_calm and dice.random() < 0.3:
            body.append(f"if ({self._condition(counters, places)}) {step};")
        if self._loops < 3 and dice.random() < self._nesting:
            body.append(self._loop(counters, places))
        if self._has_memory and not self._retypes and dice.random() < 0.25:
            body = [self._sweep(own)]
        if dice.random() < 0.15:  # A check, which predication may move ahead of the loop.
            index = self._pick(
                counter, f"{counter} + 1ul * k", f"({dice.choice(INTEGERS)}){counter}"
            )
            limit = self._pick("n", "x", "(unsigned)x", "x + n", "100u", "0")
            body.append(f"if ({index} {self._pick('>=', '>', '<', '==')} {limit}) fail(k);")
        dice.shuffle(body)
        text = "\n".join([TICK, *body])
        return self._pick(
            *[f"for ({start}; {test}; {step}) {{ {text} }}"] * 5,
            f"{start}; do {{ {text} }} while ({step}, {test});",
            f"{start}; if ({test}) do {{ {text} }} while ({step}, {test});",
            f"{start}; while ({test}) {{ {step}; {text} }}",
            f"for ({start};; {step}) {{ {text} if (!({test})) break; }}",
        )

    def _sweep(self, places: list[str]) -> str:
        """Fill, copy or shift an array, by about the number of lanes in a vector."""
        dice, target = self._dice, places[0]
        distance = (1 << dice.randrange(7)) + dice.choice([-1, -1, 0, 1])
        shifted = f"(&{target})[{distance * dice.choice([1, -1, -1])}]"
        copied = dice.choice([place for place in places if "++" not in place])
        value = self._pick("0", "-1", "k", copied, shifted, shifted, f"{shifted} ^ {copied}")
        return f"{target} = {value};"

    def _declare(self, type: str, name: str, first: str, result: str) -> None:
        self._declarations.append(f"{type} {name} = {first};")
        if self._dice.random() < 0.5:
            self._results.append(result)

    def _integer(self, i: str, trips: str) -> tuple[str, str, str, str, list[str]]:
        """Return a loop's three clauses, its counter, and elements that it walks over."""
        dice = self._dice
        type = self._counter_type if dice.random() < 0.8 else dice.choice(_COUNTERS)
        near = f"{(self._edge + dice.randrange(-12, 4)) % (1 << 64)}ul"
        first = f"({type}){self._pick('0', '0', '1', 'k', 'x', 'x', near, near, '-k')}"
        size = self._pick("1", "1", "1", "1", "1", "2", "3", "4", "(k + 1)", "(k + 1u)")
        if not self._has_memory and dice.random() < 0.3:
            size = self._pick("64", "100", "255", "32767", "0x40000000", "0x55555555u", "x")
        sign, order = dice.choice([("+", "<"), ("+", "<"), ("-", ">")])
        other = f"({type})({first} {sign} 1ul * {size} * {trips})"
        last = self._pick(*[other] * 4, f"({first} {sign} 1l * {size} * {trips})")
        if dice.random() < 0.35:  # The loop runs between zero and its number of trips.
            first, last = ("0", trips) if sign == "+" else (f"({type}){trips}", "0")
        self._declare(type, i, "0", i)
        start = f"{i} = {first}"
        if not self._is_calm and not self._retypes and dice.random() < 0.25:
            cell = f"c[{dice.randrange(6)}]"  # The body may write it.
            start += f", {cell} = {last}"
            last = cell
        seen = self._pick(*[i] * 8, f"({dice.choice(INTEGERS)}){i}", f"{i} + 1", f"{i} - 1")
        test = f"{seen} {self._pick(order, order, order + '=', '!=')} {last}"
        step = self._pick(*[f"{i} {sign}= {size}"] * 4, f"{i} = {i} {sign} 1ul * {size}")
        if dice.random() < 0.15:  # A second counter comes the other way, or keeps up.
            self._declare(dice.choice([type, dice.choice(INTEGERS)]), f"j{i}", "0", f"j{i}")
            start += f", j{i} = {last}"
            step += f", j{i}{self._pick('--', '++' if sign == '-' else '--')}"
            test = self._pick(test, f"{i} {order} j{i}", f"{test} && j{i} != k")
        elif dice.random() < 0.05:
            test, step = f"{i}{sign * 2} {self._pick(order, '!=')} {last}", "(void)0"
        gone = [f"(int)({i} - {first})", f"({type})({i} - {first})"]
        indices = [f"(unsigned char){i}", f"(signed char){i}", f"{i} & 63", *gone, *gone]
        if "char" in type or first in ("0", f"({type}){trips}", f"({type})0", f"({type})k"):
            indices += [i] * 25 + [
                f"{i} + 1",
                f"{i} + k",
                f"(int){i} - 1",
                f"2 * {i}",
                f"-(long){i}",
            ]
        indices += [f"(unsigned char)({i} + 250)", "k", *[f"(long){i} - (long){first}"] * 4]
        places = [f"{array}[{dice.choice(indices)}]" for array in "abc"]
        return start, test, step, i, [*places, f"a[{dice.choice(indices)}]"]

    def _pointer(self, p: str, trips: str) -> tuple[str, str, str, str, list[str]]:
        dice, array = self._dice, self._pick("a", "a", "b", "c")
        other = self._pick(*"abc")
        p, q = array + p, other + "q" + p  # The first letter tells the type.
        self._declare(f"{self._types[array]} *", p, array, f"({p} - {array})")
        self._declare(f"{self._types[other]} *", q, other, f"({q} - {other})")
        size = self._pick("1", "1", "1", "1", "2", "3", "(k % 3 + 1)")
        low = self._pick(array, array, f"{array} + k", f"{array} - 1")
        high = self._pick(f"{low} + {trips}", f"{low} + {size} * {trips}", f"{array} + {trips}")
        sign, order, first, last = dice.choice(
            [("+", "<", low, high)] * 2 + [("-", ">", high, low)]
        )
        order = self._pick(order, order, order + "=", "!=")
        test = self._pick(
            *[f"{p} {order} {last}"] * 6,
            f"{p} {sign} {self._pick('1', '3')} {order} {last}",
            f"{p} - ({last}) {order} 0",
            f"(int)({p} - {array}) {order} ({last}) - {array}",
            f"(unsigned long){p} {order} (unsigned long)({last})",
        )
        start, step = f"{p} = {first}", f"{p} {sign}= {size}"
        if other == array and dice.random() < 0.4:
            start, test = f"{start}, {q} = {last}", f"{p} {order} {q}"
            step += f", {q}{'--' if sign == '+' else '++'}"
        else:
            step += self._pick("", f", {q}++", f", {q}++", f", {q}--", f", {q} += k & 1")
        counter = self._pick(f"({p} - {array})", f"({dice.choice(INTEGERS)})({p} - {array})")
        places = [f"{p}[0]", f"{p}[0]", f"{p}[{self._pick('1', '-1', 'k')}]", f"{q}[0]"]
        if not self._is_calm:
            places += [f"{q}++[0]", f"{other}[{counter}]"][dice.random() < 0.7 :]
        return start, test, step, counter, places

    def _conversion(self) -> str:
        """Change the memory's type in place. No store overtakes the loads."""
        old, new = (TYPES[self._types[name]][0] for name in "ab")
        ahead = self._pick("1", "1", "2", "8", "k + 1")
        store, load = "b[i] = s & 63;", f"s = a[i + {ahead}] > 1;"
        if new >= old and self._dice.random() < 0.4:  # The last store takes over a variable.
            cell = f"a[(n - 1) * {new // old}]"
            return f"for (int i = 0; i < n; i++) {{ {cell} = s = {cell} < 2; b[i] = i & 63; }}"
        if new > old:
            return f"for (int i = n; i--;) {{ s = a[i] > 1; {store} }}"
        body = self._pick(f"{load} {store}", f"{store} {load}", f"b[i] = i & 63; {load} t ^= s;")
        return f"for (int i = 0; i < n; i++) {{ {body} }} if (n) t ^= (int)b[n / 2];"

    def _value(self, counters: list[str], places: list[str], depth: int) -> str:
        dice = self._dice
        if not depth:
            readable = [p for p in places if "++" not in p and (not self._retypes or p[0] == "c")]
            if readable and self._has_memory and dice.random() < 0.5:
                return dice.choice(readable)
            return self._pick(*counters, *counters[-1:] * 3, "s", "t", "k", "x", "3")
        x, y = (self._value(counters, places, d) for d in (depth - 1, dice.randrange(depth)))
        wide = self._pick("1u", "1u", "1ul")
        return self._pick(
            *[f"({wide} * {x} {op} {y})" for op in "++-*"],
            *[f"({x} {op} {y})" for op in "^&"],
            *[f"({dice.choice(INTEGERS)}){x}"] * 2,
            f"({x} {self._pick('+', '-')} {self._pick('1', '1', '100', 'k')})",
            f"({x} {self._pick('/', '%')} {self._pick('2', '3', '8', '-5', '10u', '(k + 1)')})",
            f"({x} >> {self._pick('1', '7', '31')})",
            f"({x} {dice.choice(_ORDERS)} {y} ? {x} : {y})",
            f"({x} {dice.choice(_ORDERS)} {y})",
        )

    def _condition(self, counters: list[str], places: list[str]) -> str:
        dice, i = self._dice, self._dice.choice(counters + counters[-1:])
        bound = self._pick("n", "k", "x", "0", "5", "n - k", "127", "x + 9u", "(unsigned)n")
        seen = self._pick(
            i, i, f"({dice.choice(INTEGERS)})({i} + {self._pick('0u', '120u', '1ul * k')})"
        )
        twin = INTEGERS[INTEGERS.index(self._counter_type) ^ 1]  # It has the other sign.
        return self._pick(
            *[f"{seen} {dice.choice(_ORDERS)} {bound}"] * 3,
            *[f"({twin}){i} {dice.choice(_ORDERS)} ({twin}){bound}"] * 2,
            f"{self._value(counters, places, 0)} % 16 == 3",
            f"{self._value(counters, places, 1)} {dice.choice(_ORDERS)} {bound}",
            f"k {dice.choice(_ORDERS)} 2",
        )

    def _exit(self, counters: list[str], places: list[str]) -> str:
        i = counters[-1]
        way = self._pick(
            "break", "break", "continue", "goto out", f"return s + 1ul * {i}", "fail(k)"
        )
        before = self._pick("", "", f"t = {i};")
        return f"if ({self._condition(counters, places)}) {{ {before} {way}; }}"

    def _statement(self, counters: list[str], places: list[str]) -> str:
        dice = self._dice
        value = self._value(counters, places, dice.choice([0, 0, 1, 1, 2]))
        if self._has_memory and dice.random() < 0.55:
            place = dice.choice(places)
            if not self._retypes:
                text = f"{place} {self._pick('=', '=', '^=')} {value};"
            else:  # Only what has just been stored is sure to have this type.
                text = f"{place} = {value} & 63;"
                text += f" t ^= (int){place};" * ("++" not in place and dice.random() < 0.5)
            text = text if "++" not in place else f"{{ {text} }}"
        else:
            text = self._pick(
                *[f"s += 1ul * {value};"] * 3,
                f"s = s * 31ul + {value};",
                f"t = {value};",
                f"t -= {self._pick('1u', '3ul', '1ul * k', '1ul * s')};",
                f"if ({value} > t) t = {value};",
                f"{{ long old = s; s = t; t = old ^ {value}; }}",
            )
        if not self._is_calm and dice.random() < 0.15:
            chosen = self._value(counters, places, 0)
            return self._pick(
                f"observe({value});",
                f"switch ({chosen} & 3) {{ case 0: t ^= 1; case 1: {text} break; case 3: s = 2; }}",
            )
        if dice.random() < (0.1 if self._is_calm else 0.3):
            return f"if ({self._condition(counters, places)}) {{ {text} }}"
        return text

    @cached_property
    def _contents(self) -> list[bytes]:
        dice = random.Random(self.name)
        contents = [dice.randbytes(2 * _MIDDLE) for _ in "abc"]
        type = self._types["a"]
        if not TYPES[type][1]:
            count = len(contents[0]) // TYPES[type][0]
            contents[0] = struct.pack(f"{count}{type[0]}", *[b % 4 for b in contents[0][:count]])
        return contents

    def call(self, n: int) -> Call:
        dice = self._dice
        pointers: list[tuple[int, int]] = []
        for index, type in enumerate(self._types.values()):
            buffer, distance = index, 0
            may_share = not self._is_restricted and (type == self._types["a"] or "char" in type)
            if self._retypes:
                buffer = 0
            elif may_share and dice.random() < 0.4:
                buffer, distance = 0, dice.choice([0, 0, 1, -1, 2, -3, 4, 8, -16, 31])
            pointers.append((buffer, _MIDDLE + distance * TYPES[type][0]))
        x = self._edge + dice.choice([-n, -n - 1, 1 - n, -1, 0, n, dice.randrange(-20, 20)])
        return Call(self._contents, [*pointers, n, dice.choice([0, 1, 1, 2, 3, 5, 9]), x])
