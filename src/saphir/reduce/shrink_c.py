"""Shrinks C with C-Vise.

Its test is a shell script that hands each candidate to this process over a pipe, since starting
Python and importing the compiler would take ten times as long as the trials do.
"""

from __future__ import annotations

import contextlib
import os
import select
import shlex
import signal
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from saphir.support.diagnostics import CompileError

_SCRIPT = """#!/bin/sh
cp program.c {folder}/$$.c && cd {folder} && mkfifo $$ && exec 3<>$$ || exit 1
echo $$ >requests
read status <&3
exit $status
"""


def shrink_c(text: str, accepts: Callable[[str], bool]) -> None:
    """Offer what C-Vise makes of the text."""
    with tempfile.TemporaryDirectory(prefix="saphir-cvise-") as name:
        folder = Path(name)
        (folder / "program.c").write_text(text, errors="surrogateescape")
        (folder / "test").write_text(_SCRIPT.format(folder=shlex.quote(name)))
        (folder / "test").chmod(0o700)
        os.mkfifo(folder / "requests")
        with (
            open(folder / "requests", "r+b", buffering=0) as requests,
            open(folder / "log", "wb") as log,
        ):
            cvise = subprocess.Popen(
                ["cvise", "--n=1", "--tidy", "--skip-key-off", "./test", "program.c"],
                cwd=folder,
                env={**os.environ, "TMPDIR": name},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
            try:
                while cvise.poll() is None:
                    if select.select([requests], [], [], 0.2)[0]:
                        _answer(folder / requests.readline().decode().strip(), accepts)
            finally:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(cvise.pid, signal.SIGKILL)
                cvise.wait()
        if cvise.returncode:
            lines = (folder / "log").read_text(errors="replace").strip().splitlines()
            raise CompileError(f"cvise failed: {''.join(lines[-1:])}")


def _answer(pipe: Path, accepts: Callable[[str], bool]) -> None:
    candidate = pipe.with_suffix(".c")
    is_accepted = accepts(candidate.read_text(errors="surrogateescape"))
    # Opened for reading too, it does not wait for a script that has been given up.
    with open(pipe, "r+b", buffering=0) as answer:
        candidate.unlink()
        pipe.unlink()
        answer.write(b"0\n" if is_accepted else b"1\n")
