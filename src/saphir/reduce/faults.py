"""What saphir gets wrong about a program, and at which step of the optimizer that begins.

The reference is the unoptimized IR in the interpreter, which also stops at undefined behaviour.
Optimized IR is tried in the interpreter too if the fault shows there. The blame then falls on the
step that adds a false flag or a bad load, rather than on a later one that relies on it.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

from saphir.reduce.trials import (
    COMPILED,
    CRASHED,
    FINISHED,
    INTERPRETED,
    NATIVE,
    REFUSED,
    UNDEFINED,
    Behaviour,
    Setup,
)
from saphir.support.diagnostics import CompileError


class NoFault(CompileError):
    """Its message is whole, and may be an error that a trial has rendered."""

    def __str__(self) -> str:
        return self.message


@dataclass(frozen=True)
class Fault:
    setup: Setup
    mode: str  # The kind of trial that shows it.
    got: Behaviour
    wanted: Behaviour | None = None  # None if the compiler crashes.
    is_defined: bool = False  # The interpreter has run the program to its end.
    spares_level_0: bool = False

    def describe(self) -> str:
        got, wanted = self.got, self.wanted
        if wanted is None:
            return f"The compiler fails: {got.detail}."
        if got.ending == UNDEFINED:
            return f"The optimizer adds undefined behaviour:\n{got.detail}"
        what = f"{got.detail}, where the reference {wanted.detail}"
        what = "prints something else" if got.detail == wanted.detail else what
        if self.mode == INTERPRETED:
            return f"The optimized IR is wrong: the program {what}."
        return f"The machine code is wrong: the program {what}."

    def shows_in(self, path: str) -> bool:
        """Does another program have the same kind of fault, through no fault of its own?"""
        if self.wanted is None:
            got = self.setup.run(path, COMPILED)
            return got.ending == CRASHED and got.place == self.got.place
        plain = self.setup.unoptimized()
        wanted = plain.run(path, INTERPRETED)
        if wanted.ending != FINISHED or not wanted.warnings <= self.wanted.warnings:
            return False
        got = self.setup.run(path, self.mode)
        if got == wanted or got.ending != self.got.ending:
            return False
        # The interpreter does not mind if a program reads unset memory, or prints an address.
        return not self.spares_level_0 or plain.run(path, NATIVE) == wanted

    def first_bad_step(self, path: str) -> Behaviour:
        """Return the trial with the least fuel that shows the fault. That may be none at all."""

        def is_bad(trial: Behaviour) -> bool:
            return trial.ending == CRASHED if self.wanted is None else trial != self.wanted

        culprit, good, bad = self.got, -1, self.got.steps
        while bad - good > 1:
            middle = (good + bad) // 2
            trial = self.setup.run(path, self.mode, middle)
            if is_bad(trial):
                culprit, bad = trial, middle
            else:
                good = middle
        return replace(culprit, steps=bad)


def find_fault(path: str, setup: Setup) -> Fault:
    compiled = setup.run(path, COMPILED)
    if compiled.ending == CRASHED:
        return Fault(setup, COMPILED, compiled)
    if compiled.ending == REFUSED:
        raise NoFault(compiled.detail)
    interpreted = setup.unoptimized().run(path, INTERPRETED)
    if interpreted.ending == UNDEFINED:
        raise NoFault(f"{interpreted.detail}\nThe fault is in the program, which may do anything.")
    plain = setup.unoptimized().run(path, NATIVE)
    is_defined = interpreted.ending == FINISHED
    wanted = interpreted if is_defined else plain
    if wanted.ending == REFUSED:
        raise NoFault(wanted.detail)
    if wanted.ending != FINISHED:
        raise NoFault(f"There is nothing to compare with: at -O0 the program {wanted.detail}.")
    if setup.unoptimized().run(path, NATIVE) != plain:
        raise NoFault("There is nothing to compare with: no two runs at -O0 do the same.")
    # Many of the trials to come will never end.
    setup = replace(setup, seconds=4 * max(wanted.seconds, plain.seconds) + 0.2)
    for mode in (INTERPRETED, NATIVE)[not is_defined :]:
        got = setup.run(path, mode)
        if got != wanted and got.ending != REFUSED:
            return Fault(setup, mode, got, wanted, is_defined, plain == wanted)
    reference = "in the interpreter" if is_defined else "at -O0"
    raise NoFault(f"No fault was found: the program does what it does {reference}.")
