"""Validates each pass run on the optimizer's `.sir` tests and on Lua, and prints the shares.

The exit status is 1 if there is a counterexample.
"""

from __future__ import annotations

import argparse
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchmarks.packages import LUA
from saphir.cli.opt import parse_with_passes, transform
from saphir.driver.limits import compiling
from saphir.validate.check import PROVED, REFUTED
from saphir.validate.observer import Run, Validator
from saphir.validate.report import Tally, describe
from tools.cases import CASES, Case

Report = Callable[[Run], None]


def validate_case(path: Path, report: Report, effort: int) -> None:
    case = Case(path)
    case.context.observer = Validator(report, case.context.options.pic, effort=effort)
    with compiling:
        case.run()


def validate_lua(path: Path, report: Report, effort: int) -> None:
    request, _ = parse_with_passes([str(path), "-O2", *LUA.flags], "")
    with compiling:
        transform(request, None, Validator(report, request.options.pic, effort=effort))


def _jobs(corpus: str, effort: int | None) -> Iterator[tuple[str, Callable[[Report], None]]]:
    if corpus == "cases":
        for path in CASES:
            name = f"{path.parent.name}/{path.name}"
            yield name, partial(validate_case, path, effort=effort or 10)
    else:
        for path in LUA.sources():
            yield path.name, partial(validate_lua, path, effort=effort or 1)


def _survey(corpus: str, effort: int | None, is_verbose: bool) -> Tally:
    started = time.process_time()
    total = Tally()
    by_pass: dict[str, Tally] = defaultdict(Tally)
    by_file: dict[str, Tally] = defaultdict(Tally)

    def report(name: str, run: Run) -> None:
        for tally in (total, by_pass[run.step], by_file[name]):
            tally.add(run)
        if run.verdict.answer == REFUTED or (is_verbose and run.verdict.answer != PROVED):
            print(f"{name}: {describe(run)}", flush=True)

    for name, job in _jobs(corpus, effort):
        job(partial(report, name))
        if name in by_file:
            print(f"{name}: {by_file[name]}", flush=True)
    print(f"\n{corpus}, by pass:")
    for step, tally in sorted(by_pass.items()):
        print(f"  {step}: {tally}")
    print(f"{corpus}, unknown because:")
    for reason, count in total.reasons.most_common():
        print(f"  {count} {reason}")
    whole = sum([tally.share(PROVED) == 1 for tally in by_file.values()])
    print(f"{corpus}: all runs are proved in {whole} of the {len(by_file)} files that have any")
    print(f"{corpus}: {total}, in {time.process_time() - started:.0f} CPU seconds\n")
    return total


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.validate", description=__doc__)
    parser.add_argument("corpus", nargs="?", choices=["cases", "lua"], help="the default is both")
    parser.add_argument("--effort", type=int, help="the default is 10 for cases, and 1 for Lua")
    parser.add_argument("--verbose", action="store_true", help="list each run that is unknown")
    options = parser.parse_args(arguments)
    corpora = [options.corpus] if options.corpus else ["cases", "lua"]
    tallies = [_survey(corpus, options.effort, options.verbose) for corpus in corpora]
    return int(any(tally.answers[REFUTED] for tally in tallies))


if __name__ == "__main__":
    sys.exit(main())
