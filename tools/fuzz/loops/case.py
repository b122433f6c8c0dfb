"""A random C function, compiled by a random recipe, against its own code at `-O0`.

Only where the two differ does the interpreter say whether the call was defined, since it is slow.
It also runs the optimized IR of a short call, and so sees flags and loads that were not earned.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from typing import Protocol

from tools.fuzz.calls import Call, Outcome, interpret
from tools.fuzz.cases import Case, Mismatch
from tools.fuzz.loops.blocks import RandomBlock
from tools.fuzz.loops.checked import CheckedNest
from tools.fuzz.loops.crowded import CrowdedLoop
from tools.fuzz.loops.flat import RandomLoop
from tools.fuzz.loops.hostile import TICK, HostileLoop
from tools.fuzz.loops.nests import RandomNest
from tools.fuzz.loops.vectors import VectorLoop
from tools.fuzz.programs import c_program
from tools.fuzz.recipes import LEVELS, Build, choose_recipe, plain_recipe
from tools.fuzz.runner import Entry, runner_for
from tools.machines import HOST


class Subject(Protocol):
    name: str
    source: str

    @property
    def sizes(self) -> Sequence[int]:
        """What `call` takes, from the shortest call to the longest."""

    def call(self, size: int, /) -> Call: ...


_GENERATORS: list[Callable[[int], Subject]] = [
    *[HostileLoop] * 11,
    *[VectorLoop] * 3,
    *[RandomLoop] * 2,
    *[CheckedNest] * 2,
    *[CrowdedLoop] * 2,
    RandomNest,
    RandomBlock,
]
_CALLS = 16
_COUNTING = "if (++ticks > 3000) __builtin_trap();"


class LoopCase(Case):
    def __init__(self, seed: int, processors: Sequence[str]) -> None:
        dice = random.Random(f"loops {seed}")
        subject = self._subject = dice.choice(_GENERATORS)(seed)
        self.recipe = choose_recipe(dice, processors, LEVELS[1:], shuffled=0.2)
        sizes = sorted(dice.sample(subject.sizes, min(_CALLS, len(subject.sizes))))
        self._calls = [subject.call(size) for size in sizes]
        self._latest = self._calls[0]
        self._interpreted = dice.random() ** 3  # Which call, with a liking for the short ones.

    def check(self) -> bool:
        name, build = self._subject.name, Build(self.recipe)
        expected = self._expected()
        module = build.optimize(build.read(self._subject.source))
        if expected:
            call, wanted = expected[int(self._interpreted * len(expected))]
            self._judge(call, wanted, interpret(module, name, call), "in the interpreter")
        entry, runner = Entry.of(module, name), runner_for(self.recipe.machine)
        runner.load(build.generate(module))
        agreed = [
            self._judge(c, wanted, runner.call(entry, c), "natively") for c, wanted in expected
        ]
        return any(agreed)

    def program(self) -> str:
        return c_program(self._subject.source, self._subject.name, self._latest)

    def _expected(self) -> list[tuple[Call, Outcome]]:
        build, runner = Build(plain_recipe(self.recipe)), runner_for(HOST)
        module = build.read("static int ticks;" + self._subject.source.replace(TICK, _COUNTING))
        entry = Entry.of(module, self._subject.name)
        runner.load(build.generate(module))
        outcomes = [(call, runner.call(entry, call)) for call in self._calls]
        return [(call, did) for call, did in outcomes if did.is_defined and not did.made_nan]

    def _judge(self, call: Call, wanted: Outcome, got: Outcome, where: str) -> bool:
        """Return whether the outcomes agree. They need not if the call is undefined."""
        if got == wanted:
            return True
        module = Build(plain_recipe(self.recipe)).read(self._subject.source)
        truth = interpret(module, self._subject.name, call)
        if not truth.is_defined:
            return False
        self._latest = call
        if got == truth:
            got, where = wanted, "at -O0"
        raise Mismatch(f"{where}, {got.difference(truth)}")
