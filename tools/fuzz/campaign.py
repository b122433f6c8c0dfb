"""A run of many cases: which seed comes next, what each came to, and a journal to resume from."""

from __future__ import annotations

import hashlib
import json
import os
import shlex
import time
import traceback
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from itertools import count
from pathlib import Path

import saphir
from saphir.driver.limits import compiling
from saphir.ir.graph import forget_unused
from tools.compare import FAILED, PASSED, SKIPPED
from tools.fuzz.cases import Case, Mismatch
from tools.fuzz.csmith import CsmithCase
from tools.fuzz.ir.case import IrCase
from tools.fuzz.loops.case import LoopCase
from tools.fuzz.python_functions import PythonCase
from tools.fuzz.runner import seconds_in_runners
from tools.fuzz.workers import in_workers

KINDS: dict[str, Callable[[int, Sequence[str]], Case]] = {
    "csmith": CsmithCase,
    "loops": LoopCase,
    "ir": IrCase,
    "python": PythonCase,
}

_MOST_SKIPS_IN_A_ROW = 100


class FuzzError(Exception):
    """The run cannot go on."""


@dataclass(frozen=True)
class Result:
    kind: str
    seed: int
    verdict: str
    processor: str
    seconds: float = 0  # Of CPU time, with that of the programs that the case has run.
    report: str = ""


class Campaign:
    """Runs each kind's seeds from `first_seed` up, until so many have not been skipped."""

    def __init__(
        self, goals: dict[str, int], first_seed: int, processors: Sequence[str], folder: Path
    ) -> None:
        self.goals = goals
        self.counts = {kind: Counter[str]() for kind in goals}
        self._processors = processors
        self._folder = folder
        self._seeds = {kind: count(first_seed) for kind in goals}
        self._running = Counter[str]()
        self._skips_in_a_row = Counter[str]()
        # What another version of the compiler has passed says nothing about this one.
        self.journal = folder / f"journal-{_digest(first_seed, processors)}.jsonl"

    def done(self, kind: str) -> int:
        return self.counts[kind][PASSED] + self.counts[kind][FAILED]

    def run(self, jobs: int, seconds: float) -> Iterator[Result]:
        """Yield every result, whether it is new or from the journal."""
        self._folder.mkdir(parents=True, exist_ok=True)
        known = self._read_journal()
        recalled: list[Result] = []

        def take() -> tuple[str, int] | None:
            while (kind := self._furthest_behind()) is not None:
                job = kind, next(self._seeds[kind])
                if job not in known:
                    self._running[kind] += 1
                    return job
                recalled.append(self._count(known[job]))
            return None

        with self.journal.open("a") as journal:
            for (kind, seed), answer in in_workers(self._try, take, jobs, seconds):
                yield from recalled
                recalled.clear()
                if isinstance(answer, str):
                    answer = self._failure(kind, seed, KINDS[kind](seed, self._processors), answer)
                # The line starts anew, in case the last run was cut off in the middle of one.
                print("\n" + json.dumps(asdict(answer)), end="", file=journal, flush=True)
                self._running[kind] -= 1
                yield self._count(answer)
        yield from recalled

    def _furthest_behind(self) -> str | None:
        shares = {k: (self.done(k) + self._running[k]) / goal for k, goal in self.goals.items()}
        kind = min(shares, key=shares.__getitem__)
        return kind if shares[kind] < 1 else None

    def _count(self, result: Result) -> Result:
        kind = result.kind
        self.counts[kind][result.verdict] += 1
        self._skips_in_a_row[kind] = (self._skips_in_a_row[kind] + 1) * (result.verdict == SKIPPED)
        if self._skips_in_a_row[kind] == _MOST_SKIPS_IN_A_ROW:
            raise FuzzError(f"{_MOST_SKIPS_IN_A_ROW} {kind} cases in a row could not be compared")
        return result

    def _read_journal(self) -> dict[tuple[str, int], Result]:
        lines = self.journal.read_text().splitlines() if self.journal.exists() else []
        results = [Result(**json.loads(line)) for line in lines if line.endswith("}")]
        return {(result.kind, result.seed): result for result in results}

    def _try(self, job: tuple[str, int]) -> Result:
        (kind, seed), start = job, _cpu_seconds()
        if seed % 1000 == 0:
            forget_unused()
        case = KINDS[kind](seed, self._processors)
        try:
            with compiling:
                verdict = PASSED if case.check() else SKIPPED
        except Mismatch as mismatch:
            return self._failure(kind, seed, case, str(mismatch))
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            problem = f"{type(error).__name__}: {error}".partition("\n")[0]
            where = f"{Path(place.filename).name}:{place.lineno}"
            return self._failure(kind, seed, case, f"{problem} (at {where})")
        return Result(kind, seed, verdict, case.recipe.processor, round(_cpu_seconds() - start, 5))

    def _failure(self, kind: str, seed: int, case: Case, problem: str) -> Result:
        path = self._folder / f"{kind}-{seed}{case.suffix}"
        path.write_text(case.program())
        report = f"{kind} {seed}: {problem}\n    {shlex.join(case.command(str(path)))}"
        return Result(kind, seed, FAILED, case.recipe.processor, report=report)


def _cpu_seconds() -> float:
    times = os.times()
    return time.process_time() + times.children_user + times.children_system + seconds_in_runners()


def _digest(*settings: object) -> str:
    digest = hashlib.sha256(repr(settings).encode())
    for folder in (Path(saphir.__file__).parent, Path(__file__).parent):
        for path in sorted(folder.rglob("*.[pch]*")):
            if path.suffix in (".py", ".c", ".h"):
                digest.update(path.read_bytes())
    return digest.hexdigest()[:12]
