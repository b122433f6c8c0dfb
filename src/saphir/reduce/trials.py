"""One try at compiling and running a program, in a child process that may crash or hang."""

from __future__ import annotations

import copy
import os
import pickle
import re
import resource
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import IO

from saphir.driver import stages
from saphir.driver.binutils import link
from saphir.driver.limits import compiling
from saphir.driver.toolchain import Toolchain
from saphir.ir.interpreter import UndefinedBehaviour
from saphir.objects.elf import write_elf
from saphir.opt.pipeline import optimize, run_passes
from saphir.runtime.interpret import interpret_main
from saphir.runtime.loader import load
from saphir.support.diagnostics import CompileError
from saphir.support.options import Context, Options
from saphir.systems import host_triple
from saphir.targets import chosen_triple, compile_to_object

# How far a trial goes.
COMPILED, NATIVE, INTERPRETED = "compiled", "native", "interpreted"
# How it ends.
FINISHED = "finished"
KILLED = "killed"
ENDLESS = "endless"
UNDEFINED = "undefined"
REFUSED = "refused"  # An ordinary error, or something that the interpreter cannot do.
CRASHED = "crashed"  # The compiler did.

_MOST_STEPS = 1 << 24
_COMPILE_SECONDS = 300
_LARGEST_OUTPUT = 1 << 26
_PASS_NAME = r"the pass '[\w-]+'"


@dataclass(frozen=True)
class Behaviour:
    ending: str
    detail: str = ""
    output: bytes = b""
    place: str = field(default="", compare=False)  # In the compiler, if that crashed.
    warnings: frozenset[str] = field(default=frozenset(), compare=False)
    steps: int = field(default=_MOST_STEPS, compare=False)
    last_step: str = field(default="", compare=False)
    seconds: float = field(default=0, compare=False)


@dataclass(frozen=True)
class Setup:
    """All that a trial needs besides the program."""

    options: Options
    passes: tuple[str, ...] | None = None  # In place of those of the level.
    arguments: tuple[str, ...] = ()
    libraries: tuple[str, ...] = ()
    seconds: float = 20  # Of CPU time, for the program.

    def unoptimized(self) -> Setup:
        options = copy.copy(self.options)
        options.level = 0
        return replace(self, options=options, passes=None)

    def run(self, path: str, mode: str, fuel: int = _MOST_STEPS) -> Behaviour:
        """The program runs in an empty folder, with no input."""
        sys.stdout.flush()
        sys.stderr.flush()
        with (
            tempfile.TemporaryDirectory(prefix="saphir-trial-") as folder,
            tempfile.TemporaryFile() as output,
            tempfile.TemporaryFile(buffering=0) as news,
        ):
            child = os.fork()
            if not child:
                try:
                    _isolate(output)
                    os._exit(_Child(self, news, fuel).run(path, mode, folder))
                finally:
                    os._exit(1)
            try:
                _, status, usage = os.wait4(child, 0)
            except BaseException:
                os.kill(child, signal.SIGKILL)
                os.waitpid(child, 0)
                raise
            news.seek(0)
            output.seek(0)
            behaviour, modules = pickle.load(news)
            for name in modules:  # Or each trial would spend most of its time on imports.
                import_module(name)
            behaviour = replace(behaviour, seconds=usage.ru_utime + usage.ru_stime)
            return _concluded(behaviour, os.waitstatus_to_exitcode(status), output.read())


def _concluded(last_news: Behaviour, status: int, output: bytes) -> Behaviour:
    is_endless = -status in (signal.SIGPROF, signal.SIGALRM, signal.SIGXFSZ)
    how = f"is killed ({signal.strsignal(-status)})" if status < 0 else f"exits with {status}"
    how = "does not end" if is_endless else how
    if last_news.ending == CRASHED and not last_news.detail:
        return replace(last_news, detail=f"it {how}", place=how)
    if last_news.ending != FINISHED:
        return last_news
    if is_endless or status < 0:  # What it has printed may still have been in a buffer.
        return replace(last_news, ending=ENDLESS if is_endless else KILLED, detail=how)
    return replace(last_news, detail=how, output=output)


def _isolate(output: IO[bytes]) -> None:
    nothing = os.open(os.devnull, os.O_RDWR)
    for descriptor, file in enumerate((nothing, output.fileno(), nothing)):
        os.dup2(file, descriptor)
    for number in (signal.SIGPROF, signal.SIGALRM, signal.SIGXFSZ, signal.SIGTERM):
        signal.signal(number, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    resource.setrlimit(resource.RLIMIT_FSIZE, (_LARGEST_OUTPUT, _LARGEST_OUTPUT))


def _limit_time(seconds: float) -> None:
    signal.setitimer(signal.ITIMER_PROF, seconds)
    signal.setitimer(signal.ITIMER_REAL, 10 * seconds + 10)  # For a program that sleeps.


class _Child:
    """Tells the parent, ahead of each stage, what it means if the process ends there."""

    def __init__(self, setup: Setup, news: IO[bytes], fuel: int) -> None:
        options = copy.copy(setup.options)
        options.fuel = fuel
        self._setup, self._news, self._context = setup, news, Context(options)

    def run(self, path: str, mode: str, folder: str) -> int:
        self._tell(Behaviour(CRASHED))
        try:
            _limit_time(_COMPILE_SECONDS)
            with compiling:
                start = self._compile(path, mode, folder)
                self._end(FINISHED)
                os.chdir(folder)
                _limit_time(self._setup.seconds)
                return start()
        except UndefinedBehaviour as error:
            self._end(UNDEFINED, str(error))
        except CompileError as error:
            self._end(REFUSED, str(error))
        except Exception as error:
            frame = traceback.extract_tb(error.__traceback__)[-1]
            problem = f"{type(error).__name__}: {error}".partition("\n")[0].rstrip(": ")
            # A verifier's message also names values, which change as the program shrinks.
            place = f"{frame.filename}:{frame.lineno} {''.join(re.findall(_PASS_NAME, problem))}"
            self._end(
                CRASHED, f"{problem}, at {os.path.basename(frame.filename)}:{frame.lineno}", place
            )
        return 1

    def _compile(self, path: str, mode: str, folder: str) -> Callable[[], int]:
        """Return what runs the program."""
        setup, context = self._setup, self._context
        target = stages.make_target(context.options)
        module = stages.read_module(path, target, context)
        if setup.passes is None:
            optimize(module, target, context)
        else:
            run_passes(module, setup.passes, target, context)
        argv, libraries = ["program", *setup.arguments], list(setup.libraries)
        if mode == INTERPRETED:
            return lambda: interpret_main(module, argv, libraries)
        compiled = compile_to_object(module, target, context)
        if mode == COMPILED:
            return lambda: 0
        triple = chosen_triple(context.options)
        if triple == host_triple():
            program = load([compiled], libraries)
            return lambda: program.run_main(argv)
        inputs, tools = (
            [path, *[f"-l{name}" for name in ("m", *libraries)]],
            Toolchain(context.options),
        )
        linked = link("pie", inputs, {0: write_elf(compiled)}, context.diagnostics, tools)
        with open(os.open(f"{folder}/program", os.O_WRONLY | os.O_CREAT, 0o700), "wb") as file:
            file.write(linked or b"")
        qemu = emulator(triple)
        return lambda: os.execvp(qemu, [qemu, "-L", f"/usr/{triple}", "./program", *argv[1:]])

    def _end(self, ending: str, detail: str = "", place: str = "") -> None:
        fuel, warnings = self._context.fuel, "\n".join(self._context.diagnostics.warnings)
        assert fuel is not None
        step = fuel.describe() + (f", at {fuel.location}" if fuel.location else "")
        names = frozenset(re.findall(r"\[-W[\w-]+\]", warnings))
        self._tell(Behaviour(ending, detail, b"", place, names, fuel.used, step))

    def _tell(self, behaviour: Behaviour) -> None:
        self._news.seek(0)
        modules = [name for name in sys.modules if name.startswith("saphir.")]
        self._news.write(pickle.dumps((behaviour, modules)))


def emulator(triple: str) -> str:
    return f"qemu-{triple.partition('-')[0]}"
