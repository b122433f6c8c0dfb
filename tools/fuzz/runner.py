"""Runs compiled functions in a long-lived process of their own, which is `runner.c`.

saphir's in-process linker makes the image, so a case costs no `ld` and no start of qemu.
"""

from __future__ import annotations

import os
import struct
import subprocess
import tempfile
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

from saphir.ir.module import Function, Module
from saphir.ir.types import F64
from saphir.objects.model import ObjectFile
from saphir.runtime.linker import VARIABLES, Image
from tools.fuzz.calls import RETURNED, STOPPED, WORD, Call, Outcome, killed, watched_size
from tools.machines import Machine

_FIND, _LOAD, _CALL = range(3)
_ENDINGS = {0: RETURNED, 100: STOPPED}
_BUFFERS, _ARGUMENTS = 3, 6
_WRECKED = Outcome("wrecked the process")


@dataclass(frozen=True)
class Entry:
    """What a caller must know of a function. It outlives the IR."""

    name: str
    result_mask: int = WORD
    returns_double: bool = False
    watched_size: int = 0

    @staticmethod
    def of(module: Module, name: str) -> Entry:
        function = module.symbols[name]
        assert isinstance(function, Function)
        (type,) = function.signature.results
        return Entry(name, type.mask, type is F64, watched_size(module))


class Runner:
    def __init__(self, machine: Machine) -> None:
        self._machine = machine
        self.seconds = 0.0  # The CPU time that its processes have taken.
        self._exports: dict[str, int] = {}
        self._start()

    def load(self, compiled: ObjectFile) -> None:
        """Replace the code that calls go to."""
        if self._process.poll() is not None:
            self._start()
        cpu = self._machine.triple.partition("-")[0]
        image = Image([compiled], import_module(f"saphir.targets.{cpu}.loading"))
        image.imports = {name: self._find(name) for name in image.needed}
        memory = memoryview(bytearray(image.size))
        image.write(memory, memory, self._base)
        self._send(_words(_LOAD, image.size, image.segments[VARIABLES][0]), bytes(memory))
        self._exports = {name: self._base + image.offset(s) for name, s in image.exports.items()}

    def open(self, library: Path, name: str) -> None:
        """Like `load`, for one function of a shared library."""
        if self._process.poll() is not None:
            self._start()
        self._exports = {name: self._find(name, os.fsencode(library))}

    def call(self, entry: Entry, call: Call, milliseconds: int = 500) -> Outcome:
        """The limit is on CPU time."""
        if self._process.returncode is not None:
            return _WRECKED
        sizes = [len(data) for data in call.buffers]
        words = [_CALL, self._exports[entry.name], milliseconds, entry.returns_double]
        words += [self._exports.get("memory", 0), entry.watched_size, call.at_end]
        words += sizes + [0] * (_BUFFERS - len(sizes))
        for argument in [*call.arguments, *[0] * (_ARGUMENTS - len(call.arguments))]:
            if isinstance(argument, int):
                words += [0, argument]
            elif argument[0] == len(sizes):
                words += [0, self._exports["memory"] + argument[1]]
            else:
                words += [argument[0] + 1, argument[1]]
        try:
            self._send(_words(*words), *call.buffers)
            status, made_nan, result, trace, micros = struct.unpack("<5Q", self._receive(40))
            memory = self._receive(sum(sizes) + entry.watched_size)
        except (BrokenPipeError, EOFError):
            self._process.wait()
            return _WRECKED
        self.seconds += micros / 1e6
        if status not in _ENDINGS:
            return killed(status)
        return Outcome(_ENDINGS[status], result & entry.result_mask, trace, memory, bool(made_nan))

    def _start(self) -> None:
        with tempfile.TemporaryDirectory(prefix="saphir-runner-") as folder:
            source, program = Path(__file__).with_suffix(".c"), Path(folder, "runner")
            flags = ["-std=gnu17", "-rdynamic", "-lm", "-ldl"]
            subprocess.run([self._machine.gcc, source, *flags, "-o", program], check=True)
            command, pipe = [*self._machine.runner, str(program)], subprocess.PIPE
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, process_group=0)
            self._base = int.from_bytes(self._receive(8), "little")

    def _find(self, name: str, path: bytes = b"") -> int:
        self._send(_words(_FIND, len(path)), path, _words(len(name)), name.encode())
        address = int.from_bytes(self._receive(8), "little")
        if not address:
            raise LookupError(f"undefined reference to '{name}'")
        return address

    def _send(self, *pieces: bytes) -> None:
        assert self._process.stdin is not None
        self._process.stdin.write(b"".join(pieces))
        self._process.stdin.flush()

    def _receive(self, size: int) -> bytes:
        assert self._process.stdout is not None
        data = self._process.stdout.read(size)
        if len(data) < size:
            raise EOFError("the runner has ended")
        return data


_runners: dict[Machine, Runner] = {}
os.register_at_fork(after_in_child=_runners.clear)


def runner_for(machine: Machine) -> Runner:
    """Return this process's runner. It ends when this process does."""
    if machine not in _runners:
        _runners[machine] = Runner(machine)
    return _runners[machine]


def seconds_in_runners() -> float:
    return sum([runner.seconds for runner in _runners.values()])


def _words(*numbers: int) -> bytes:
    return struct.pack(f"<{len(numbers)}Q", *[number & WORD for number in numbers])
