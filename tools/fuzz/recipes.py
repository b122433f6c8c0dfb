"""How a case is compiled: the processor, the flags and perhaps an order of passes."""

from __future__ import annotations

import random
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from saphir.cli.flags import parse
from saphir.driver.stages import read_module
from saphir.ir.module import Module
from saphir.objects.model import ObjectFile
from saphir.opt.pipeline import PASS_NAMES, optimize, run_passes
from saphir.support.options import Context, Options
from saphir.targets import AARCH64_LINUX, X86_64_LINUX, compile_to_object, make_target
from tools.machines import HOST, Machine

# SSE2, SSE4.2, AVX2, AVX-512 and Neon.
PROCESSORS = ("x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4", "armv8-a")
LEVELS = ("-O0", "-O1", "-Os", "-O2", "-O2", "-O2", "-O3", "-O3")

_VERIFIED = 0.2  # The verifiers would cost a third of the time if they always ran.
_TO_SSA = ("split-aggregates", "build-ssa")
_TIDY = ("simplify", "dead-code", "clean-cfg")


@dataclass(frozen=True)
class Recipe:
    processor: str
    flags: tuple[str, ...]
    passes: tuple[str, ...] = ()  # If there are any, they run in place of the level's.

    @property
    def machine(self) -> Machine:
        return machine_for(self.processor)

    def arguments(self) -> list[str]:
        """Return what `saphir reduce` needs to compile in this way."""
        passes = [f"--passes={','.join(self.passes)}"] if self.passes else []
        return [*self.machine.flags, f"-march={self.processor}", *self.flags, *passes]


class Build:
    """One compilation by a recipe, a step at a time."""

    def __init__(self, recipe: Recipe) -> None:
        self._passes = recipe.passes
        options = parse([a for a in recipe.arguments() if not a.startswith("--passes=")]).options
        self.context, self._target = Context(options), make_target(options)

    def read(self, source: str) -> Module:
        with tempfile.NamedTemporaryFile("w", suffix=".c") as file:
            print(source, file=file, flush=True)
            return read_module(file.name, self._target, self.context)

    def optimize(self, module: Module) -> Module:
        if self._passes:
            run_passes(module, self._passes, self._target, self.context)
        else:
            optimize(module, self._target, self.context)
        return module

    def generate(self, module: Module) -> ObjectFile:
        """This uses up the module."""
        return compile_to_object(module, self._target, self.context)


def machine_for(processor: str) -> Machine:
    return Machine(AARCH64_LINUX if processor.startswith("arm") else X86_64_LINUX)


@cache
def can_run(processor: str) -> bool:
    machine = machine_for(processor)
    if machine.missing_tools():
        return False
    if machine.is_foreign:  # Whatever its version, qemu has the baseline.
        return processor in ("x86-64", "armv8-a")
    wanted, present = (make_target(Options(march=name)).features for name in (processor, "native"))
    return wanted <= present


def plain_recipe(like: Recipe) -> Recipe:
    """Return the recipe that optimizes nothing, for this machine and the same dialect of C."""
    baseline = "armv8-a" if HOST.triple == AARCH64_LINUX else "x86-64"
    return Recipe(baseline, ("-O0", *[flag for flag in like.flags if flag in ("-fwrapv", "-w")]))


def choose_recipe(
    dice: random.Random, processors: Sequence[str], levels: Sequence[str], shuffled: float = 0
) -> Recipe:
    """`shuffled` is the chance of an order of passes of its own."""
    # Every choice takes the same dice, so that a seed means the same wherever it can be run.
    processor, substitute = dice.choice(PROCESSORS), dice.random()
    if processor not in processors:
        processor = processors[int(substitute * len(processors))]
    flags = [dice.choice(levels), "-w"]
    for flag, chance in (("-fverify", _VERIFIED), ("-fwrapv", 0.1), ("-fPIC", 0.1), ("-g", 0.03)):
        flags += [flag] * (dice.random() < chance)
    if dice.random() < 0.05:  # `saphir reduce` relies on being able to stop anywhere.
        flags.append(f"-fopt-fuel={dice.randrange(200)}")
    if dice.random() < shuffled:
        return Recipe(processor, (dice.choice(["-O2", "-O3"]), *flags[1:]), _shuffled_passes(dice))
    if dice.random() < 0.2:  # The other passes then meet code that they seldom see.
        flags += [f"-fno-{name}" for name in dice.sample(PASS_NAMES, 4)]
    return Recipe(processor, tuple(flags))


def _shuffled_passes(dice: random.Random) -> tuple[str, ...]:
    """Most passes find nothing until variables are in SSA form, and loops are rotated."""
    start = dice.choice(
        [(), _TO_SSA, *[(*_TO_SSA, *_TIDY)] * 2, *[(*_TO_SSA, *_TIDY, "rotate")] * 2]
    )
    names = list(start)
    for name in dice.choices(PASS_NAMES, k=dice.randint(8, 20)):
        names += [name, dice.choice(_TIDY)] if dice.random() < 0.2 else [name]
    return tuple(names)
