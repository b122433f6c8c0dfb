"""Fuzz the C reader or the `.sir` reader with Atheris.

Any exception but `CompileError` is a finding, and so is an input that takes too long. The run goes
on after one, and keeps the shortest input for each place where something went wrong.
"""

from __future__ import annotations

import argparse
import ast
import os
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from pathlib import Path

_TESTS = Path(__file__).resolve().parent.parent / "tests"
_LONGEST_INPUT = 3000
# The preprocessor may spend some seconds on a macro bomb before it refuses it.
_HANG_SECONDS = 60
_TOKEN = re.compile(rb"""\s*(?:"(?:\\.|[^"\n])*"|[%@]?[\w.]+|->|\S)""")
_SIR_HEADER = b"sir 1\n"
_BODY = b"int i, n, s, a[9];\nint f(int x, int *p) {\n%s\n}"
_NUMBERS = [b" %d" % n for n in (0, 1, -1, 3, 64, 2**31, 2**32, 2**63 - 1, 2**63, 2**64, 10**40)]


class Hang(BaseException):
    pass


def c_reader() -> Callable[[str], None]:
    from saphir.driver.headers import STANDARD_HEADERS
    from saphir.frontend.c.preprocessor import preprocess
    from saphir.frontend.c.translate import translate
    from saphir.ir.verifier import verify_module
    from saphir.support.files import Files
    from saphir.support.location import Source
    from saphir.support.options import Context, Options
    from saphir.targets import make_target

    ours = (Path(STANDARD_HEADERS).resolve().parent, _TESTS)

    class OwnHeaders(Files):
        """A made-up `#include` or `#embed` must not reach the machine's files."""

        def exists(self, path: str) -> bool:
            return super().exists(path) and any(map(Path(path).resolve().is_relative_to, ours))

    target = make_target(Options())
    target.system_include_paths = [STANDARD_HEADERS]

    def read(text: str) -> None:
        options = Options(2)
        options.standard = "gnu23" if len(text) % 4 == 0 else "gnu17"
        options.debug, options.openmp = len(text) % 3 == 0, "omp" in text
        options.include_paths = [str(_TESTS / "programs" / "language")]
        options.warning_flags = ["-Wall", "-Wextra"]
        context = Context(options)
        context.files = OwnHeaders()
        source = Source("fuzz.c", text)
        verify_module(translate(preprocess(source, target, context), "fuzz.c", target, context))

    return read


def sir_reader() -> Callable[[str], None]:
    from saphir.ir.parser import parse_module
    from saphir.support.location import Source

    def read(text: str) -> None:
        parse_module(Source("fuzz.sir", text))

    return read


READERS = {"c": c_reader, "sir": sir_reader}


def seeds(language: str) -> Iterator[bytes]:
    """Yield the tests' source files, cut between definitions, and the programs in their strings."""
    for path in sorted(_TESTS.rglob(f"*.{language}")):
        piece = b""
        for part in re.split(rb"(?<=\n}\n)", path.read_bytes()):
            if len(piece + part) > _LONGEST_INPUT // 2 and piece:
                yield piece
                piece = _SIR_HEADER if language == "sir" else b""
            piece += part
        yield piece
    folders = ("frontend/c", "openmp") if language == "c" else ("ir",)
    for path in sorted(path for folder in folders for path in (_TESTS / folder).rglob("*.py")):
        for node in ast.walk(ast.parse(path.read_bytes())):
            text = node.value if isinstance(node, ast.Constant) else None
            if not isinstance(text, str):
                continue
            data = text.encode("utf-8", "replace")
            if language == "sir" and ("func " in text or "var " in text):
                yield data if data.startswith(_SIR_HEADER) else _SIR_HEADER + data
            elif language == "c" and (";" in text or "#" in text):
                yield data.replace(b"@", b"")
                if "#" not in text.replace("#pragma", ""):
                    yield _BODY % data.replace(b"@", b"")


def change_tokens(data: bytes, donor: bytes, dice: random.Random) -> bytes:
    """Changes of whole tokens get past the syntax far more often than changes of bytes."""
    tokens, foreign = _TOKEN.findall(data) or [b""], _TOKEN.findall(donor) or [b""]
    for _ in range(dice.choice((1, 1, 2, 3))):
        source = dice.choice((tokens, tokens, foreign, _NUMBERS)) or foreign
        start, index = dice.randrange(len(source)), dice.randrange(len(tokens) + 1)
        run = source[start : start + dice.choice((0, 1, 1, 1, 1, 2, 4, 12))]
        tokens[index : index + dice.choice((0, 1, 1, 1, 2, 4))] = run
    return b"".join(tokens)


class Campaign:
    def __init__(self, read: Callable[[str], None], folder: Path, seconds: float) -> None:
        self.read, self.folder = read, folder
        self.end = time.monotonic() + seconds
        self.executions = 0
        self.findings: dict[str, int] = {}  # The length of the input that is kept for each.

    def run(self, data: bytes) -> None:
        from saphir.driver.limits import compiling
        from saphir.ir.graph import forget_unused
        from saphir.support.diagnostics import CompileError

        self.executions += 1
        if self.executions % 1000 == 0:
            forget_unused()
        signal.setitimer(signal.ITIMER_VIRTUAL, _HANG_SECONDS)
        try:
            with compiling:
                try:
                    self.read(data.decode("utf-8", "surrogateescape"))
                except CompileError as error:
                    str(error)
        except (Exception, Hang) as error:
            self._keep(data, error)
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def _keep(self, data: bytes, error: BaseException) -> None:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        name = f"{type(error).__name__}-{Path(frame.filename).stem}-{frame.lineno}"
        if name.startswith("VerifyError"):
            name += "-" + "-".join(re.findall("[a-z]{3,}", getattr(error, "problem", ""))[:4])
        if name not in self.findings:
            print(f"finding: {self.folder / name}", flush=True)
        if len(data) < self.findings.get(name, sys.maxsize):
            self.findings[name] = len(data)
            self.folder.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(data)
            (self.folder / f"{name}.log").write_bytes(
                "".join(traceback.format_exception(error, limit=-8)).encode("utf-8", "replace")
            )

    def summary(self) -> str:
        seconds, count = time.process_time(), len(self.findings)
        return f"{self.executions:,} executions, {seconds:.0f} s of CPU, {count} findings"


def _hang(number: int, frame: object) -> None:
    raise Hang


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.fuzz_readers", description=__doc__)
    parser.add_argument("language", choices=READERS)
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--findings", type=Path, default=Path("build/findings"), metavar="FOLDER")
    parser.add_argument("--corpus", type=Path, metavar="FOLDER", help="keep it for the next run")
    arguments = parser.parse_args()

    import atheris

    # It stays in force, since the compiler imports its rarer parts when it reaches them.
    atheris.instrument_imports(include=["saphir"], enable_loader_override=False).__enter__()
    campaign = Campaign(READERS[arguments.language](), arguments.findings, 60 * arguments.minutes)
    scratch = tempfile.TemporaryDirectory()
    corpus = arguments.corpus or Path(scratch.name)
    corpus.mkdir(parents=True, exist_ok=True)
    donors = list(dict.fromkeys(seeds(arguments.language)))
    for number, seed in enumerate(donors):
        (corpus / f"seed-{number}").write_bytes(seed)

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        dice = random.Random(seed)
        if dice.random() < 0.2:
            return bytes(atheris.Mutate(data, most))
        return change_tokens(data, dice.choice(donors), dice)[:most]

    def test(data: bytes) -> None:
        campaign.run(data)
        if time.monotonic() > campaign.end:  # libFuzzer would exit without a word from us.
            print(campaign.summary(), flush=True)
            scratch.cleanup()
            os._exit(1 if campaign.findings else 0)

    signal.signal(signal.SIGVTALRM, _hang)
    flags = [f"-max_len={_LONGEST_INPUT}", f"-artifact_prefix={corpus}/", "-verbosity=0"]
    atheris.Setup([sys.argv[0], *flags, str(corpus)], test, custom_mutator=mutate)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
