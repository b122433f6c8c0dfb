"""Does what a reader would do with one page: its blocks, in order, in an empty folder."""

from __future__ import annotations

import ctypes
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tools.manual.pages import ROOT, Block, blocks

_TIMEOUT = 300
_COMMANDS = {"saphir": "-m saphir", "saphir-cc": "-m saphir cc", "python": ""}
# A page that names one of these gets a copy, which it may change as a reader would a clone.
_FOLDERS = ("examples/", "benchmarks/programs/", "src/")


class Failure(Exception):
    """A block did not run."""


@dataclass
class Fault:
    """What is wrong with a block. If it only shows stale output, `fresh` is the text to show."""

    block: Block
    message: str
    fresh: str | None = None


def run_page(page: Path) -> list[Fault]:
    faults = []
    with tempfile.TemporaryDirectory(prefix="saphir-manual-") as folder:
        runnable = [block for block in blocks(page) if block.excuse is None]
        session = _Session(Path(folder), "".join(block.text for block in runnable))
        for block in runnable:
            try:
                shown, text = session.run(block)
            except Failure as failure:
                faults.append(Fault(block, str(failure)))
                continue
            if shown is not None and not _matches(shown.text, text):
                # Only a person can choose what to leave out.
                fresh = None if "..." in shown.text else text
                faults.append(Fault(shown, f"the output is now:\n{text}", fresh))
    return faults


def _matches(shown: str, printed: str) -> bool:
    pattern = ".*".join(map(re.escape, shown.split("...")))
    return re.fullmatch(pattern, printed, re.DOTALL) is not None


def _tidy(printed: str) -> str:
    """Drop the white space that an editor would drop from the page."""
    return "".join(line.rstrip() + "\n" for line in printed.expandtabs().rstrip().splitlines())


class _Session:
    def __init__(self, folder: Path, text: str) -> None:
        self._folder = folder / "work"
        self._folder.mkdir()
        for name in _FOLDERS:
            if name in text:
                shutil.copytree(ROOT / name, self._folder / name)
        for name, arguments in _COMMANDS.items():
            script = f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {arguments} "$@"\n'
            (folder / name).write_text(script)
            (folder / name).chmod(0o755)
        self._environment = {
            **os.environ,
            "PATH": f"{folder}{os.pathsep}{os.environ['PATH']}",
            "PYTHONPATH": os.pathsep.join(map(str, [self._folder / "src", ROOT / "src", ROOT])),
            "PYTHONUNBUFFERED": "1",
        }
        self._globals: dict[str, object] = {"__name__": "__main__"}

    def run(self, block: Block) -> tuple[Block | None, str]:
        """Return the block that shows what this one prints, if any, and what it should hold."""
        name = block.file_name
        if name is not None:
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self._folder / name).write_text(block.text)
        if block.language == "console":
            return block, self._console(block.text)
        if block.language == "sh":
            return block.output, self._shell(block.text)
        if block.language == "python":
            return block.output, self._python(block.text, name or "<stdin>")
        if block.language in ("c", "sir"):
            return block.output, self._compile(block)
        if block.language == "diff":
            # One line of context is enough, so that a page outlives edits nearby.
            patch = shlex.quote(block.text.rstrip())
            return None, self._shell(f"git apply --recount --unidiff-zero <<< {patch}")
        raise Failure("give this block a language that can be run, or <!-- not run: REASON -->")

    def _compile(self, block: Block) -> str:
        """Compile a source. Output that is shown with it is its errors and warnings."""
        name = block.file_name or f"snippet.{block.language}"
        (self._folder / name).write_text(block.text)
        if block.output is not None:
            return self._shell(f"saphir-cc -c {name} -o /dev/null || test $? = 1")
        return self._shell(f"saphir-cc -c {name} -o /dev/null")

    def _console(self, text: str) -> str:
        commands = re.findall(r"^\$ ((?:.*\\\n)*.*)", text, re.MULTILINE)
        if not commands:
            raise Failure("a console block needs a line that starts with '$ '")
        return "".join(f"$ {command}\n{self._shell(command)}" for command in commands)

    def _shell(self, script: str) -> str:
        try:
            done = subprocess.run(
                ["bash", "-e", "-o", "pipefail", "-c", script],
                cwd=self._folder,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                timeout=_TIMEOUT,
            )
        except subprocess.TimeoutExpired as error:
            raise Failure(str(error)) from None
        if done.returncode != 0:
            raise Failure(f"exit status {done.returncode} from:\n{script}\n{done.stdout}")
        return _tidy(done.stdout)

    def _python(self, code: str, name: str) -> str:
        with tempfile.TemporaryFile("w+") as printed:
            try:
                with chdir(self._folder), _output_to(printed):
                    exec(compile(code, name, "exec", dont_inherit=True), self._globals)
            except Exception:
                raise Failure(traceback.format_exc()) from None
            printed.seek(0)
            return _tidy(printed.read())


@contextmanager
def _output_to(file: IO[str]) -> Iterator[None]:
    """Redirect the descriptor itself, since compiled code prints too."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(file.fileno(), 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        ctypes.CDLL(None).fflush(None)
        os.dup2(saved, 1)
        os.close(saved)
