"""Writes a random Python function that `saphir.jit` should compile.

A name's first letter gives its sort, so most functions are well typed, though a number may have any
type at any time: i an integer, x a real number, v a vector, m a matrix, l a list, d a dict, t a
pair, o a number or None. Sums of floats and `pow` are left out, since their rounding may differ.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

T = TypeVar("T")

REAL_DTYPES = (
    *("float64", "int64", "float32", "int32", "uint8", "float64", "int64"),
    *("int8", "int16", "uint16", "uint32", "uint64", "bool"),
)
PARAMETERS = ("v0", "v1", "m0", "i0", "x0", "l0")
_INTEGERS = (0, 1, 2, -1, 3, 1, 2, 7, -2, 64, 255, -129, 2**31, 2**53 + 1, 2**63 - 1, -(2**63))
_FLOATS = ("0.0", "1.0", "0.5", "-2.5", "0.1", "-0.0", "1e10", "1e308", "np.inf", "np.nan")
_ORDERS = ("<", ">", "==", "!=", "<=", ">=")
_CAUGHT = ("IndexError", "Exception", "(ValueError, ArithmeticError)", "LookupError", "NameError")

# Each choice is a template, where `{sort}` stands for a name and `{rule}` for that rule's text.
# The simplest comes first, since Hypothesis shrinks towards it. The first three do not recurse.
_RULES: dict[str, tuple[str, ...]] = {
    "integer": (
        *("{i}", "{small}", "{i}", "{i}", "len({v})", "({integer} + {integer})", "len({l})"),
        *("({integer} - {small})", "({integer} * {integer})", "({integer} // {integer})"),
        *("({integer} % {integer})", "({integer} & {big})", "({integer} ^ {integer})", "{big}"),
        *("({integer} >> {small})", "({integer} << {i})", "min({integer}, {integer})"),
        *("max({integer}, {integer})", "abs({integer})", "(-{integer})", "(~{integer})"),
        *("int({number})", "{m}.shape[1]", "({integer} if {test} else {integer})", "len({d})"),
        *("{mask}.sum()", "np.int32({integer})", "(({integer}) ** 3)"),
    ),
    "index": (
        *("{counter}", "{counter}", "0", "{counter}", "{counter} - 1", "{counter} + 1", "-1"),
        *("{counter}", "-{counter}", "{integer}", "{counter} // 2", "{integer} % 3", "{i}"),
        "2 * {counter}",
    ),
    "bounds": (
        *(":", "1:", ":-1", "1:-1", "::-1", "::2", "{index}:", ":{index}", "{index}:{index}"),
        "{index}:{index}:{small}",
    ),
    "element": (
        *("{v}[{index}]", "{v}[{counter}]", "{m}[{index}, {index}]", "{m}[{index}][{index}]"),
        *("{view}[{index}]", "{v}[{index}]"),
    ),
    "number": (
        *("{x}", "{element}{part}", "{real}", "{element}{part}", "{x}", "{integer}"),
        *("({number} + {number})", "({number} - {number})", "({number} * {number})"),
        *("({number} / {number})", "({number} // {number})", "({number} % {number})"),
        *("min({number}, {number})", "max({number}, {number})", "abs({number})", "{l}[{index}]"),
        *("({number} if {test} else {number})", "float({number})", "({number} or {number})"),
        *("{t}[{index}]", "{d}.get({key}, {number})", "np.{dtype}({small})", "{call}"),
        *("({vector}{part}.max() + 0)", "{vector}{part}.argmin()", "math.sqrt({number})"),
        *("max(x + {number} for x in {items})", "({real} if {o} is None else {o})"),
        *("({number} + {number})", "({number} < {number})", "round({number})"),
    ),
    "key": ("{i}", "{small}", "{counter} % 4", "({i}, {small})", "{integer}"),
    "test": (
        *("{x} {order} {real}", "{i} {order} {small}", "{counter} % 2", "{x}"),
        *("{number} {order} {number}", "{integer} {order} {integer}", "{key} in {d}"),
        *("({test} and {test})", "({test} or {test})", "(not {test})", "{mask}.any()", "{l}"),
        *("0 <= {i} < len({v})", "{element}{part} {order} {real}", "{o} is None"),
        *("isinstance({x}, float)", "{t} {order} {t}", "all(x > {real} for x in {items})"),
    ),
    "view": (
        *("{v}", "{v}[{bounds}]", "{v}", "{m}[{index}]", "{m}[:, {index}]", "{view}[{bounds}]"),
    ),
    "mask": ("({v}{part} > {small})",) * 3 + ("({vector}{part} {order} {number})",),
    "vector": (
        *("{v}", "{v}.copy()", "{view}", "({vector} + {vector})", "({vector} * {small})"),
        *("({v} + {number})", "np.zeros(len({v}), {v}.dtype)", "({v}[1:] + {v}[:-1])"),
        *("np.where({mask}, {v}, {v})", "{v}[{mask}]", "({vector} - {v})", "{m}.ravel()"),
        *("({vector} if {test} else {vector})", "np.ones_like({v})", "{view}", "bump({v})"),
        *("[{vector}, {v}][{index}]", "({m}{part} > 0).sum(axis=0){as_complex}"),
    ),
    "matrix": (
        *("{m}", "{m}.T", "{m}.copy()", "{m}[{bounds}, {bounds}]", "({matrix} + {m})"),
        *("({m} + {m}[{index}])", "({matrix} * 2)", "np.zeros({m}.shape, {m}.dtype)"),
    ),
    "items": (
        *("{l}", "{v}{part}", "range({count})", "{t}", "{view}{part}", "{d}.values()"),
        *("reversed({l})", "pairs({v}{part})"),
    ),
    "list": (
        *("[{x}]", "[]", "{l}", "[{number}, {number}]", "{l}[{bounds}]", "({l} + {l})[:50]"),
        *("[{number} * x for x in {items}]", "[x for x in {items} if {test}]", "[{x}] * {small}"),
    ),
    "dict": ("{{}}", "{{{i}: {x}}}", "{d}", "{{k % 3: {number} for k in range({count})}}"),
    "pair": ("({x}, {i})", "{t}", "{t}[::-1]", "({number}, {number})"),
    "optional": ("None", "{x}", "{o}", "{d}.get({key})", "{number}"),
    "count": (
        *("len({v})", "3", "len(v0)", "len({v}) - 1", "{m}.shape[0]", "{m}.shape[1]"),
        *("min({integer}, 40)", "len(v0)", "len({l}) % 50"),
    ),
    "steps": (
        *("{count}", "1, {count}", "{count}", "{count} - 1, -1, -1", "{small}, {count}, 2"),
        *("{count}", "-3, {count}", "{small}, max({count}, -40), {small}"),
    ),
    "call": (
        *("clamp({x})", "inner({x})", "clamp({x}, high={real})", "inner({number})"),
        "descend({v}, {small}){part}",
    ),
    "simple": (
        *("{x} += {element}{part}", "{element} = {number}", "{x} += {number}"),
        *("{element} = {element}", "{element} += {number}", "{element} = {element} + {element}"),
        *("{v}[{bounds}] = {view}", "{v}[{bounds}] = {number}", "{v}[1:] += {v}[:-1]"),
        *("{v}[:] = {vector}", "{v} += {small}", "{v}[{mask}] = {number}", "{m}[:] = {matrix}"),
        *("{m}[{index}] = {m}[{index}]", "{l}.append({number})", "{l}[{index}] = {number}"),
        *("{x} = {l}.pop()", "{d}[{key}] = {number}", "{d}[{key}] += 1", "{d}.pop({key}, 0)"),
        *(
            "{l}.insert({index}, {x}); del {l}[50:]",
            "del {l}[{bounds}]",
            "{x}, {x} = {t}",
            "{x} *= {number}",
        ),
        *("{element}, {element} = {element}, {element}", "assert {test}", "bump({view})"),
        *("v0, v1 = v1, v0", "{x} = max({x}, {element}{part})", "{v}[{counter}] = {number}"),
    ),
    "place": (
        *("{v}[{counter}]", "{v}[{counter}]", "{v}[{counter} - 1]", "{v}[{counter} + {i}]"),
        *("{m}[{counter}, {counter}]", "{m}[0, {counter}]", "{v}[-{counter}]", "{v}[i1]", "v1[0]"),
        *("{v}[{counter} - {counter}]", "v0[{counter}]", "v1[{counter}]", "{m}[-1][{counter}]"),
    ),
    "term": (
        *("{place}{part}", "{x}", "{place}{part}", "{counter}", "{small}", "{place}{part}"),
        *("({term} + {term})", "({term} * {term})", "({term} - {term})", "abs({term})"),
        *("max({term}, {term})", "({term} if {guard} else {term})", "({term} // 3)", "{real}"),
    ),
    "guard": (
        *("{place}{part} {order} {small}", "{counter} {order} {i}", "{counter} % 3"),
        "{term} {order} {term}",
    ),
    "update": (
        *("{place} = {term}", "{x} += {term}", "{place} += {term}", "{place} = {place}"),
        *("i1 += 1", "i1 += {counter}", "{x} = {term}", "{x} = min({x}, {term})", "i0 -= 1"),
        *("v0, v1 = v1, v0", "if {guard}: break", "{place} = {place} + {place}", "{x} *= {term}"),
        *("{place} = {term}", "if {place}{part} > x1: x1, i1 = {term}, {counter}"),
    ),
}
_ASSIGNED = {
    "x": "number",
    "i": "integer",
    "v": "vector",
    "m": "matrix",
    "l": "list",
    "d": "dict",
    "t": "pair",
    "o": "optional",
}
_FIRST = {"d": "{}", "t": "(0, 1.5)", "o": "None", "x": "0", "i": "1"}

HELPERS = """
import math
import numpy as np

def clamp(x, low=0, high=10.0):
    if x < low:
        return low
    return high if x > high else x

def bump(v):
    v[0] = v[-1]
    return v[::-1]

def pairs(v):
    last = 0
    for x in v.copy():
        if x != last:
            yield last
        last = x

def descend(v, depth):
    if depth <= 0:
        return v[0]
    own = v.copy()
    v[0] = descend(own[1:], depth - 1)
    return own[0]
"""


class Source(Protocol):
    """Where choices come from: a `random.Random`, or Hypothesis."""

    def randint(self, a: int, b: int) -> int: ...


def pick(source: Source, choices: Sequence[T]) -> T:
    return choices[source.randint(0, len(choices) - 1)]


class _Filler(dict[str, str]):
    def __init__(self, fill: Callable[[str], str]) -> None:
        self._fill = fill

    def __missing__(self, key: str) -> str:
        return self._fill(key)


class Writer:
    """With `is_complex` the arrays hold complex numbers, of which arithmetic takes a part."""

    def __init__(self, source: Source, is_complex: bool) -> None:
        self._source = source
        self._is_complex = is_complex
        self._names = [*PARAMETERS, "x1", "i1", "d0", "t0", "o0"]
        self._counters: list[str] = []
        self._lines: list[str] = []
        self._depth = 0
        self._loops = 0
        self._has_inner = False

    def function(self) -> str:
        if self._source.randint(0, 1):
            self._kernel()
        self._block(1, self._source.randint(1, 3))
        results = [self._text(self._pick(("{x}", "{v}", "{x}", "{i}", "{l}"))) for _ in range(2)]
        body = "\n".join([*self._lines, f"    return {', '.join(results)}, x1"])
        start = []
        if self._has_inner:
            start = ["def inner(x):", "    nonlocal x1", "    x1, x = x, x1", "    return x"]
        start += [f"{n} = {_FIRST[n[0]]}" for n in ("x1", "i1", "d0", "t0", "o0") if n in body]
        if "d0" in body:
            body += ", d0"
        head = "".join(f"    {line}\n" for line in start)
        return f"def f({', '.join(PARAMETERS)}):\n{head}{body}\n"

    def _kernel(self) -> None:
        """Write a plain nest over arrays, of the sort that is predicated and vectorized."""
        depth = self._source.randint(1, 2)
        for level in range(1, depth + 1):
            self._line(level, f"for i{level}_ in range({{steps}}):")
            self._counters.append(f"i{level}_")
        for _ in range(self._source.randint(1, 3)):
            is_guarded = self._source.randint(0, 3) == 3
            if is_guarded:
                self._line(depth + 1, "if {guard}:")
            self._line(depth + 1 + is_guarded, "{update}")
        self._counters.clear()

    def _pick(self, choices: Sequence[T]) -> T:
        return pick(self._source, choices)

    def _text(self, template: str) -> str:
        return template.format_map(_Filler(self._fill))

    def _fill(self, key: str) -> str:
        if key in _RULES:
            choices = _RULES[key]
            self._depth += 1
            template = self._pick(choices[:3] if self._depth > 2 else choices)
            self._has_inner |= "inner" in template
            text = self._text(template)
            self._depth -= 1
            return text
        if key in _ASSIGNED:
            own = self._counters if key == "i" and self._depth else []
            return self._pick([name for name in own + self._names if name[0] == key])
        if key == "counter":
            return self._pick([*self._counters[-1:], *self._counters] or ["i1", "0"])
        if key == "part":
            return self._pick((".real", ".imag")) if self._is_complex else ""
        if key == "as_complex":
            return ".astype(np.complex64)" * self._is_complex
        words = {"small": _INTEGERS[:9], "big": _INTEGERS, "real": _FLOATS + _INTEGERS[:5]}
        choices_: Sequence[object] = words.get(key) or (_ORDERS if key == "order" else REAL_DTYPES)
        return str(self._pick(choices_))

    def _line(self, level: int, template: str) -> None:
        self._lines.append("    " * level + self._text(template))

    def _block(self, level: int, count: int = 0) -> None:
        for _ in range(count or self._source.randint(1, 2)):
            simple = (self._simple, self._assign, self._simple, self._leave)
            compound = (self._for, self._for, self._if, self._try, self._while, self._each)
            is_small = level < 4 and len(self._lines) < 10
            self._pick(simple[: 3 + (level > 1)] + compound * is_small)(level)

    def _simple(self, level: int) -> None:
        self._line(level, self._pick(_RULES["simple"]))

    def _assign(self, level: int) -> None:
        sort = self._pick("xvxvivmldto")
        name = self._pick([*[n for n in self._names if n[0] == sort], f"{sort}2"])
        self._line(level, f"{name} = {{{_ASSIGNED[sort]}}}")
        if name not in self._names:  # It may be unbound where it is read.
            self._names.append(name)

    def _leave(self, level: int) -> None:
        ways = ("return {x}", "raise ValueError({i})", "return {v}")
        self._line(level, "if {test}:")
        self._line(level + 1, self._pick(("break", "continue") * 2 * bool(self._loops) + ways))

    def _if(self, level: int) -> None:
        self._line(level, "if {test}:")
        self._block(level + 1)
        if self._source.randint(0, 1):
            self._line(level, "else:")
            self._block(level + 1)

    def _try(self, level: int) -> None:
        self._line(level, "try:")
        self._block(level + 1)
        self._line(level, self._pick([f"except {name}:" for name in _CAUGHT] + ["finally:"]))
        self._pick((self._simple, self._assign))(level + 1)

    def _for(self, level: int) -> None:
        self._loop(level, "for # in range({steps}):")

    def _each(self, level: int) -> None:
        heads = ("enumerate({items})", "zip(range(40), {items})")
        self._loop(level, f"for #, {{x}} in {self._pick(heads)}:", "if # > 80: break")

    def _while(self, level: int) -> None:
        self._line(level, f"i{level}_ = -1")
        test = self._pick(("", " and {test}"))
        self._loop(level, f"while # < min({{count}}, 70) - 1{test}:", "# += 1")

    def _loop(self, level: int, head: str, *first: str) -> None:
        counter = f"i{level}_"
        self._line(level, head.replace("#", counter))
        for line in first:
            self._line(level + 1, line.replace("#", counter))
        self._counters.append(counter)
        self._loops += 1
        self._block(level + 1)
        self._loops -= 1
        self._counters.pop()
        if self._source.randint(0, 7) == 7:
            self._line(level, "else:")
            self._block(level + 1, 1)
