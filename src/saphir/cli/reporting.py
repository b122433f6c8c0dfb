"""What the commands say on standard error, and how they end without a traceback."""

from __future__ import annotations

import gc
import os
import sys

from saphir.cli.request import Request
from saphir.driver.limits import compiling
from saphir.driver.output import check_outputs, write_output
from saphir.driver.signals import Terminated
from saphir.support.diagnostics import CompileError, Diagnostics, SettingError, render
from saphir.support.options import Context
from saphir.support.timers import Timers

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# A shell reports death by a signal as 128 plus its number.
_SIGNALLED = 128
_INTERRUPTED = 130
_BROKEN_PIPE = 141

_USUAL_FLAGS = ("-w", "-Wall", "-Wextra", "-Werror")
_COLOUR_FLAGS = {
    **dict.fromkeys(("-fdiagnostics-color", "-fdiagnostics-color=always"), True),
    **dict.fromkeys(("-fno-diagnostics-color", "-fdiagnostics-color=never"), False),
    "-fcolor-diagnostics": True,
    "-fno-color-diagnostics": False,
}


def run_command(command: Callable[[list[str]], int], arguments: list[str] | None) -> int:
    """Return the exit status of `command`. Without `arguments`, it is the process's only task."""
    words = sys.argv[1:] if arguments is None else arguments
    try:
        status = command(words)
        sys.stdout.flush()
    except Terminated as signal:
        status = _SIGNALLED + signal.number
    except KeyboardInterrupt:
        status = _INTERRUPTED
    except BrokenPipeError:
        status = _BROKEN_PIPE
    except Exception as error:
        say(describe_failure(error), words)
        status = 1
    if arguments is None:
        gc.freeze()  # Otherwise Python would walk all of the IR once more on its way out.
        _drop_unwritable_output()
    return status


def run_compiler(command: Callable[[list[str]], int], arguments: list[str] | None) -> int:
    """Like `run_command`, for one that runs none of the user's code and leaves no file open."""
    with compiling:  # To the very end, or the collector would wake up and walk all of the IR.
        status = run_command(command, arguments)
        # Taking the modules apart would add a fifth to a small file's time. But an exit handler or
        # a profiler may have something to say.
        if arguments is None and "atexit" not in sys.modules and "_lsprof" not in sys.modules:
            os._exit(status)
        return status


def _drop_unwritable_output() -> None:
    """Keep Python from complaining, at exit, of a write that has failed already."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def is_our_fault(error: Exception) -> bool:
    return not isinstance(error, (CompileError, RecursionError, MemoryError, OSError, SettingError))


def describe_failure(error: Exception, path: str = "", timers: Timers | None = None) -> str:
    """Put an exception into words. `path` is the file that was being compiled, if any."""
    where = f" in {path}" if path else ""
    if os.environ.get("SAPHIR_TRACEBACK", "") not in ("", "0"):
        import traceback

        return "".join(traceback.format_exception(error)).rstrip()
    if isinstance(error, CompileError):
        return str(error)
    if isinstance(error, RecursionError):
        return render("error", f"the code{where} is nested too deeply", None)
    if isinstance(error, MemoryError):
        return render("error", f"out of memory{where}", None)
    if isinstance(error, (OSError, SettingError)):
        return render("error", str(error), None)
    problem = f"{type(error).__name__}: {error}".partition("\n")[0].rstrip(": ")
    if timers is not None and timers.phase != "other":
        function = f" on '{timers.function}'" if timers.function else ""
        where += f", during '{timers.phase}'{function}"
    request = "please report this bug, with the output under SAPHIR_TRACEBACK=1"
    return render("internal error", f"{problem}{where}; {request}", None)


def describe_compilation(
    request: Request, context: Context, path: str, with_errors: bool = False
) -> str:
    """Gather the warnings, and the remarks, dumps, counters and times that flags ask for."""
    diagnostics = context.diagnostics
    if request.is_quiet:
        diagnostics.warnings.clear()  # The assembler's, which no flag has filtered.
    lines = diagnostics.messages() if with_errors else diagnostics.warnings.copy()
    if "-H" in request.modes:
        lines += [f"{'.' * depth} {header}" for header, depth, _ in context.files.included]
    # A pass that runs twice would say the same twice.
    lines += dict.fromkeys(
        str(remark)
        for remark in diagnostics.remarks
        if request.remarks & {(remark.kind, remark.origin), (remark.kind, "")}
    )
    if request.dump_folder is None:
        lines += [text for _, text in diagnostics.dumps]
    if context.fuel is not None:
        lines.append(render("note", context.fuel.describe(), context.fuel.location))
    if diagnostics.counters is not None:
        lines += [f"Statistics for {path}:", *diagnostics.statistics()]
    if request.is_timed:
        lines += [f"CPU time for {path}:", context.timers.report()]
    return "\n".join(lines)


def write_dumps(request: Request, context: Context, path: str) -> None:
    """With `-fdump-folder`, write each pass's dumps to a file: `main.c.inline.dump`."""
    if request.dump_folder is None:
        return
    texts: dict[str, list[str]] = {}
    for name, text in context.diagnostics.dumps:
        texts.setdefault(name, []).append(text)
    for name, parts in texts.items():
        output = os.path.join(request.dump_folder, f"{os.path.basename(path)}.{name}.dump")
        check_outputs([output], request.files)
        write_output(output, "\n".join(parts).encode("utf-8", "surrogateescape"))


def warn(request: Request, message: str) -> None:
    if not request.is_quiet:
        say(render("warning", message, None), request.options.warning_flags)


def check_warning_flags(request: Request) -> None:
    """A build system's probe with `-Werror` must fail for a warning that gcc does not have."""
    flags = request.options.warning_flags
    if all(flag in _USUAL_FLAGS for flag in flags):
        return
    from saphir.cli.warning_names import unknown_flags

    log = Diagnostics(flags=flags)
    for flag in unknown_flags(flags):
        log.warn(f"unrecognized command-line option '{flag}'", None, "unknown-warning-option")
    say("\n".join(log.warnings), flags)
    if log.errors:
        raise log.failure()


def say(message: str, flags: list[str] | None = None) -> None:
    """`flags` may choose for or against colour."""
    if not message:
        return
    if _has_colour(flags or []):
        from saphir.cli.colour import coloured

        message = coloured(message)
    print(message, file=sys.stderr, flush=True)


def _has_colour(flags: list[str]) -> bool:
    for flag in reversed(flags):
        if flag == "-fdiagnostics-color=auto":
            break
        if flag in _COLOUR_FLAGS:
            return _COLOUR_FLAGS[flag]
    environment = os.environ
    if environment.get("NO_COLOR") or environment.get("GCC_COLORS") == "":
        return False
    return environment.get("TERM", "dumb") != "dumb" and os.isatty(2)
