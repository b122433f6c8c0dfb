"""Compares random functions under `saphir.jit` with CPython.

Each function is compiled once, and called with several sets of values. Results, their types, the
class of an exception and all changes to the arguments must agree.
"""

from __future__ import annotations

import argparse
import ast
import os
import random
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any
from unittest.mock import patch

import numpy as np

import saphir
from saphir.api.jit import build
from saphir.support.options import Options
from tools.fuzz import cases
from tools.fuzz.cases import Mismatch
from tools.fuzz.python_source import HELPERS, REAL_DTYPES, Source, Writer, pick
from tools.fuzz.recipes import Recipe, choose_recipe, machine_for

_CALLS = 6
_MOST_STEPS = 3_000_000  # Operations of the reference in one call, which take about a second.
_LENGTHS = (70, 5, 33, 3, 17, 64, 2, 1, 0)  # The longer ones reach vector loops.
_LAYOUTS = ("dense", "dense", "dense", "stepped", "reversed")
_SCALARS = ("float", "int", "bool", "float", *REAL_DTYPES)
_EDGES = {"f": (0.0, -0.0, 1e30, -1e-30, 0.1, np.inf, -np.inf, np.nan), "b": (False, True)}


class _Unspecified(BaseException):
    """The reference met a difference that the manual lists, or ran too long to prove anything."""

    count = 0  # A `finally` may raise something else in its place.
    steps = 0

    def __init__(self) -> None:
        _Unspecified.count += 1


@dataclass(frozen=True)
class Case:
    text: str
    dtypes: tuple[str, str, str]  # Of the two vectors and the matrix.
    layouts: tuple[str, str, str]
    scalar: str
    overlaps: bool
    seed: int  # Of the values.


def generate(source: Source) -> Case:
    is_complex = source.randint(0, 9) == 9
    choices = ("complex128", "complex64") if is_complex else REAL_DTYPES
    a = pick(source, choices)
    b, c = (pick(source, (a, a, pick(source, choices))) for _ in range(2))
    layouts = pick(source, _LAYOUTS), pick(source, _LAYOUTS), pick(source, (*_LAYOUTS, "F"))
    scalar, overlaps = pick(source, _SCALARS), a == b and source.randint(0, 3) == 3
    text = Writer(source, is_complex).function()
    return Case(text, (a, b, c), layouts, scalar, overlaps, source.randint(0, 2**16))


def _values(rng: random.Random, dtype: str, count: int, has_edges: bool) -> Any:
    kind = np.dtype(dtype).kind
    if kind == "c":
        result = np.empty(count, dtype)
        result.real, result.imag = (_values(rng, "float32", count, False) for _ in range(2))
        return result
    edges = _EDGES.get(kind) or (np.iinfo(dtype).min, np.iinfo(dtype).max)
    plain = [n / 4 if kind == "f" else n for n in range(0 if kind in "ub" else -4, 9)]
    return np.array(rng.choices([*plain, *edges * has_edges], k=count), dtype)


def _laid_out(memory: Any, layout: str, start: int, length: int) -> Any:
    if layout == "stepped":
        return memory[..., start : start + 2 * length : 2]
    return memory[..., start : start + length][..., :: -1 if layout == "reversed" else 1]


def _arguments(case: Case, call: int) -> tuple[tuple[Any, ...], list[Any]]:
    """Return the arguments of a call, and all the memory that they could reach."""
    rng = random.Random(case.seed * _CALLS + call)
    has_edges = call % 3 == 2
    # An array of one element is contiguous, which would make it another signature.
    lengths = _LENGTHS if set(case.layouts) == {"dense"} else _LENGTHS[:-2]
    length = lengths[0] if call == 0 else rng.choice(lengths)
    memories = [_values(rng, dtype, 150, has_edges) for dtype in case.dtypes[:2]]
    v0 = _laid_out(memories[0], case.layouts[0], 2, length)
    other = length if rng.randrange(5) else rng.choice(lengths)
    v1 = _laid_out(memories[not case.overlaps], case.layouts[1], rng.randrange(5), other)
    rows, layout = rng.choice((2, 3, max(length, 2))), case.layouts[2]
    width = max(length, 2) * (2 if layout == "stepped" else 1)
    grid = _values(rng, case.dtypes[2], rows * width, has_edges).reshape(rows, width)
    grid = np.asfortranarray(grid) if layout == "F" else grid
    m0 = _laid_out(grid, layout, 0, max(length, 2))
    i0 = rng.choice((0, 1, 2, -1, 3, length, *(2**63 - 1, -(2**63), 2**32) * has_edges))
    x0, *items = _values(rng, case.scalar, 5, has_edges)
    if case.scalar in ("float", "int") or (case.scalar == "bool" and case.seed % 2):
        x0, items = x0.item(), [item.item() for item in items]
    # CPython's lists take a NaN to be equal to itself.
    l0 = [item for item in items if item == item] or [type(x0)(1)]
    return (v0, v1, m0, i0, x0, l0), [*memories, grid, l0]


def _fits(value: Any) -> Any:
    _Unspecified.steps += 1
    if _Unspecified.steps > _MOST_STEPS:
        raise _Unspecified
    if type(value) is int and not -(2**63) <= value < 2**63:
        raise _Unspecified
    return value


def _shift(number: Any, count: Any) -> Any:
    return number << (min(count, 70) if type(count) is int and type(number) is int else count)


def _copied(value: Any) -> Any:
    """If an assignment's sides overlap with unlike strides, NumPy reads what it has written."""
    return value.copy() if isinstance(value, np.ndarray) else value


def _compared(pair: Any) -> Any:
    if any(item != item for item in pair):
        raise _Unspecified
    return pair


class _Watch(ast.NodeTransformer):
    """Makes the reference give up where an integer outgrows 64 bits, or a tuple has a NaN."""

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.LShift):
            node = ast.Call(ast.Name("_shift", ast.Load()), [node.left, node.right], [])
        if isinstance(node, ast.BinOp | ast.UnaryOp | ast.Call):
            is_literal = isinstance(node, ast.UnaryOp) and isinstance(node.operand, ast.Constant)
            return node if is_literal else _wrapped("_fits", node)
        if isinstance(node, ast.Compare) and ast.unparse(node.left) in ("t0", "t2"):
            node.left = _wrapped("_compared", node.left)
        if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Subscript):
            node.value = _wrapped("_copied", node.value)
        if isinstance(node, ast.AugAssign):
            return [node, *ast.parse(f"_fits({ast.unparse(node.target)})").body]
        return node


def _wrapped(name: str, node: ast.expr) -> ast.expr:
    return ast.Call(ast.Name(name, ast.Load()), [node], [])


def _define(text: str, is_reference: bool) -> Any:
    tree = ast.parse(text)
    if is_reference:
        tree = ast.fix_missing_locations(_Watch().visit(tree))
    names: dict[str, Any] = {f.__name__: f for f in (_fits, _shift, _compared, _copied)}
    exec(HELPERS, names)
    exec(compile(tree, "<generated>", "exec"), names)
    return names["f"]


def _on_warning(message: Warning | str, *_: Any) -> None:
    """What a float that does not fit becomes is up to the machine."""
    if "cast" in str(message) and "overflow" not in str(message):
        raise _Unspecified


def _outcome(function: Callable[..., Any], case: Case, call: int) -> tuple[Any, Any, list[Any]]:
    arguments, memories = _arguments(case, call)
    with warnings.catch_warnings():
        warnings.simplefilter("always")
        warnings.showwarning = _on_warning  # type: ignore[assignment]
        try:
            return function(*arguments), None, memories
        except saphir.CompileError:
            raise
        except Exception as error:
            return None, error, memories


def _is_same(got: Any, wanted: Any) -> bool:
    if type(got) is not type(wanted):
        return False
    if isinstance(wanted, dict):
        return _is_same(list(got.items()), list(wanted.items()))
    if isinstance(wanted, tuple | list):
        return len(got) == len(wanted) and all(map(_is_same, got, wanted))
    if not isinstance(wanted, np.ndarray | np.generic | float):
        return bool(got == wanted)
    a, b = np.asarray(got), np.asarray(wanted)
    if a.dtype != b.dtype or not np.array_equal(a, b, equal_nan=True):
        return False
    return a.dtype.kind != "f" or bool((np.signbit(a) == np.signbit(b))[b == 0].all())


def check(case: Case) -> str:
    """Raise `Mismatch`, or say how far the case got: "agreed", "raised", "refused", "skipped"."""
    reference, compiled = (
        _define(case.text, True),
        saphir.jit(_define(case.text, False), cache=False),
    )
    verdicts = {"skipped"}
    for call in range(_CALLS):
        count, _Unspecified.steps = _Unspecified.count, 0
        with suppress(_Unspecified):
            wanted, wanted_error, wanted_memories = _outcome(reference, case, call)
        if _Unspecified.count > count:
            continue
        try:
            got, error, memories = _outcome(compiled, case, call)
        except saphir.CompileError as refusal:
            if "internal error" in str(refusal):
                raise Mismatch(f"{refusal}: {refusal.__cause__!r}\n{case}") from refusal
            return "refused"
        if type(error) is TypeError:  # For one of a variable's types.
            return "refused"
        for what, own, other in (
            ("exception", type(error), type(wanted_error)),
            ("result", got, wanted),
            ("memory", memories, wanted_memories),
        ):
            if not _is_same(own, other):
                raise Mismatch(
                    f"call {call} differs in its {what}\n{case.text}{replace(case, text='')}\n"
                    f"compiled: {error or got!r}\nCPython: {wanted_error or wanted!r}"
                )
        verdicts.add("raised" if error else "agreed")
    return min(verdicts)


def _smaller(text: str) -> Iterator[str]:
    """Yield the text with one statement less, or with a block in place of its statement."""
    lines = text.splitlines(keepends=True)
    for node in ast.walk(ast.parse(text).body[0]):
        if isinstance(node, ast.stmt) and node.lineno > 1:
            before, after = lines[: node.lineno - 1], lines[node.end_lineno :]
            if not isinstance(node, ast.Pass):
                yield "".join([*before, " " * node.col_offset + "pass\n", *after])
            if isinstance(node, ast.If | ast.Try):
                body = lines[node.lineno : node.body[-1].end_lineno]
                yield "".join([*before, *[line[4:] for line in body], *after])


def reduce(case: Case, mismatch: Mismatch) -> Mismatch:
    for text in _smaller(case.text):
        try:
            check(replace(case, text=text))
        except Mismatch as smaller:
            return reduce(replace(case, text=text), smaller)
        except SyntaxError:
            pass
    return mismatch


class PythonCase(cases.Case):
    suffix = ".py"

    def __init__(self, seed: int, processors: Sequence[str]) -> None:
        self._case = generate(random.Random(seed))
        # The code is called in this process, and `jit` has one level.
        own = [name for name in processors if not machine_for(name).is_foreign] or ["native"]
        chosen = choose_recipe(random.Random(f"python {seed}"), own, ["-O2"])
        self.recipe = Recipe(chosen.processor, ("-fverify",) * ("-fverify" in chosen.flags))

    def check(self) -> bool:
        with compiled_for(self.recipe.processor, is_verified=bool(self.recipe.flags)):
            return check(self._case) in ("agreed", "raised")

    def program(self) -> str:
        case = self._case
        settings = case.dtypes, case.layouts, case.scalar, case.overlaps, case.seed
        return f"{case.text}# {settings}\n"

    def command(self, path: str) -> list[str]:
        return ["python", "-m", __name__, path, f"--march={self.recipe.processor}"]


@contextmanager
def compiled_for(processor: str, is_verified: bool) -> Iterator[None]:
    """`jit` has no options for these. Verifying also poisons the arrays that are freed."""
    with (
        patch.object(build, "Options", lambda level, _, verify: Options(level, processor, verify)),
        patch.dict(os.environ, SAPHIR_VERIFY=str(int(is_verified))),
    ):
        yield


def main() -> int:
    parser = argparse.ArgumentParser(description="Shorten a function that `tools.fuzz` has kept.")
    parser.add_argument("file", type=argparse.FileType())
    parser.add_argument("--march", default="native")
    options = parser.parse_args()
    text, _, settings = options.file.read().rpartition("# ")
    case = Case(text, *ast.literal_eval(settings))
    with compiled_for(options.march, is_verified=True):
        try:
            print(f"No fault: {check(case)}")
        except Mismatch as mismatch:
            print(reduce(case, mismatch))
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
