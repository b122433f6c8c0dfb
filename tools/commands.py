"""Runs compilers and compiled programs, which may crash, hang or print for ever."""

from __future__ import annotations

import argparse
import contextlib
import os
import resource
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

SAPHIR = (sys.executable, "-m", "saphir")
SAPHIR_CC = (*SAPHIR, "cc")

_LARGEST_FILE = 1 << 27


@dataclass(frozen=True)
class Outcome:
    status: int | None  # Negative for a signal, and None if the time ran out.
    stdout: bytes
    stderr: bytes

    def describe(self) -> str:
        """Say how the command ended, with the most telling line of its errors."""
        if self.status is None:
            return "timed out"
        if self.status < 0:
            ending = f"was killed ({signal.strsignal(-self.status)})"
        else:
            ending = f"exited with {self.status}"
        lines = self.stderr.decode(errors="replace").splitlines()
        telling = [line for line in lines if "error:" in line][:1] or lines[-1:]
        return ": ".join([ending, *[printable(line[:300]) for line in telling]])


def run(command: Sequence[str | Path], timeout: float, folder: Path | None = None) -> Outcome:
    """Run a command with no input. When the time is up, kill it and whatever it started."""
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )
        except OSError as error:
            return Outcome(127, b"", f"cannot run {command[0]}: {error.strerror}".encode())
        status = None
        try:
            with contextlib.suppress(ProcessLookupError):
                resource.prlimit(process.pid, resource.RLIMIT_FSIZE, (_LARGEST_FILE,) * 2)
                resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))
            with contextlib.suppress(subprocess.TimeoutExpired):
                status = process.wait(timeout)
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        stdout.seek(0)
        stderr.seek(0)
        return Outcome(status, stdout.read(), stderr.read())


def printable(text: str) -> str:
    return "".join(c if c.isprintable() else "?" for c in text)


def progress_display() -> Progress:
    """Return a progress bar. It shows only on a terminal, below whatever is printed."""
    console = Console(stderr=True)
    return Progress(
        BarColumn(),
        MofNCompleteColumn(),
        TimeElapsedColumn(),
        TextColumn("{task.description}", markup=False),
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        disable=not console.is_terminal,
    )


def positive(text: str) -> int:
    """An argparse type."""
    if not text.isdecimal() or int(text) == 0:
        raise argparse.ArgumentTypeError(f"{text!r} is not a positive integer")
    return int(text)
