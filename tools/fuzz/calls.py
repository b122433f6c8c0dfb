"""A call of a generated function, all that it can be seen to do, and the interpreter's way to it.

Generated code may call `observe(n)`, which records a number, `fail(n)`, which ends the call, and
`stop(n)`, which ends it if n is zero. `runner.c` has the same three.
"""

from __future__ import annotations

import signal
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from saphir.ir.interpreter import Interpreter, RunError, UndefinedBehaviour
from saphir.ir.module import Module, Variable

RETURNED, STOPPED = "returned", "stopped"
WORD = (1 << 64) - 1


@dataclass(frozen=True)
class Call:
    """The variable `memory` counts as one more buffer, after the last."""

    buffers: Sequence[bytes]
    arguments: Sequence[int | tuple[int, int]]  # A pair is a pointer: a buffer and an offset.
    at_end: bool = True  # Natively, a guard page lies behind each buffer, or else ahead of it.


@dataclass(frozen=True)
class Outcome:
    ending: str
    result: int = 0
    trace: int = 0  # A hash of what was observed.
    memory: bytes = b""  # The buffers, and then the variable `memory`.
    made_nan: bool = field(default=False, compare=False)  # Which NaN comes out is not specified.

    @property
    def is_defined(self) -> bool:
        return self.ending in (RETURNED, STOPPED)

    def difference(self, wanted: Outcome) -> str:
        """Say how this falls short, or nothing."""
        if self.ending != wanted.ending:
            return f"the call {self.ending}"
        if self.result != wanted.result:
            return f"the result is {self.result:#x}, not {wanted.result:#x}"
        if self.trace != wanted.trace:
            return "other numbers were observed"
        return "memory differs" if self.memory != wanted.memory else ""


def killed(number: int) -> Outcome:
    return Outcome(
        "timed out" if number == signal.SIGPROF else f"died ({signal.strsignal(number)})"
    )


def watched_size(module: Module) -> int:
    memory = module.symbols.get("memory")
    return memory.size if isinstance(memory, Variable) else 0


class _Stopped(Exception):
    pass


def interpret(
    module: Module, name: str, call: Call, steps: int = 2_000_000, **others: Callable[[], None]
) -> Outcome:
    """Make the call in a fresh interpreter, which may be given `others` to call too."""
    trace = 0

    def observe(number: int) -> None:
        nonlocal trace
        trace = (trace * 1000003 + number + 1) & WORD

    def fail(code: int) -> None:
        raise _Stopped(code)

    def stop(code: int) -> None:
        if not code:
            fail(code)

    externals = {"observe": observe, "fail": fail, "stop": stop}
    machine = Interpreter(module, {**externals, **others}, max_steps=steps)
    places = [(machine.allocate(data), len(data)) for data in call.buffers]
    if size := watched_size(module):
        places.append((machine.address_of("memory"), size))
    arguments = [a if isinstance(a, int) else places[a[0]][0] + a[1] for a in call.arguments]
    try:
        ending, result = RETURNED, machine.call(name, *arguments)
    except _Stopped as stopped:
        ending, result = STOPPED, stopped.args[0]
    except (UndefinedBehaviour, RunError) as error:
        return Outcome(f"was ended by the interpreter: {error.message}")
    return Outcome(ending, result, trace, b"".join([machine.read(*place) for place in places]))
