"""A random IR function, before and after random passes: in the interpreter, and then natively."""

from __future__ import annotations

import random
from collections.abc import Sequence

from saphir.ir.module import Module
from tools.fuzz.calls import Call, Outcome, interpret
from tools.fuzz.cases import Case, Mismatch
from tools.fuzz.ir.counters import RandomCounters
from tools.fuzz.ir.graphs import CALLS, random_module
from tools.fuzz.ir.redundancy import RandomRedundancy
from tools.fuzz.ir.values import RandomBytes, RandomValues
from tools.fuzz.programs import ir_program
from tools.fuzz.recipes import LEVELS, Build, choose_recipe, plain_recipe
from tools.fuzz.runner import Entry, runner_for

_DEFINED_CALLS = 4
_INTERPRETED_AGAIN = 2


def _graph(seed: int) -> tuple[Module, list[Call], int]:
    """Return a module, calls to try, and the steps after which a call is given up."""
    return random_module(seed), random.Random(seed).sample(CALLS, 3), 5000


def _values(seed: int) -> tuple[Module, list[Call], int]:
    program = (RandomValues if seed % 2 else RandomBytes)(seed)
    return program.module, [program.call(overlap) for overlap in range(3)], 5000


def _redundancy(seed: int) -> tuple[Module, list[Call], int]:
    program = RandomRedundancy(seed)
    return program.module, [program.call() for _ in range(3)], 5000


def _counters(seed: int) -> tuple[Module, list[Call], int]:
    program = RandomCounters(seed)
    return program.module, [program.call() for _ in range(7)], 350


_GENERATORS = [_graph, _graph, _values, _redundancy, *[_counters] * 4]


class IrCase(Case):
    suffix = ".sir"

    def __init__(self, seed: int, processors: Sequence[str]) -> None:
        dice = random.Random(f"ir {seed}")
        self._seed, self._generate = seed, dice.choice(_GENERATORS)
        self.recipe = choose_recipe(dice, processors, LEVELS, shuffled=0.75)
        self._latest: Call | None = None

    def check(self) -> bool:
        module, calls, steps = self._generate(self._seed)
        expected: list[tuple[Call, Outcome]] = []
        for call in calls:
            if len(expected) < _DEFINED_CALLS:
                outcome = interpret(module, "f", call, steps)
                expected += [(call, outcome)] * outcome.is_defined
        if not expected:
            return False
        build = Build(self.recipe)
        build.optimize(module)
        for call, wanted in expected[:_INTERPRETED_AGAIN]:
            self._judge(
                call, wanted, interpret(module, "f", call, 20 * steps), "in the interpreter"
            )
        entry, runner = Entry.of(module, "f"), runner_for(self.recipe.machine)
        runner.load(build.generate(module))
        for call, wanted in expected:
            self._judge(call, wanted, runner.call(entry, call), "natively")
        return True

    def program(self) -> str:
        module, calls, _ = self._generate(self._seed)
        return ir_program(module, "f", self._latest or calls[0], plain_recipe(self.recipe))

    def _judge(self, call: Call, wanted: Outcome, got: Outcome, where: str) -> None:
        if got != wanted:
            self._latest = call
            raise Mismatch(f"{where}, {got.difference(wanted)}")
