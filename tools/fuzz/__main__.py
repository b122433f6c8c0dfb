"""Compare saphir with references on random programs. See docs/fuzzing.md.

A run that was interrupted goes on where it stopped, unless the compiler has changed since.
"""

from __future__ import annotations

import argparse
import os
import shutil
import sys
from collections import Counter
from pathlib import Path

from tools.commands import positive, printable, progress_display
from tools.compare import FAILED, PASSED, SKIPPED
from tools.fuzz.campaign import KINDS, Campaign, FuzzError, Result
from tools.fuzz.csmith import find_headers
from tools.fuzz.recipes import PROCESSORS, can_run

GOALS = {"csmith": 3000, "loops": 20_000, "ir": 100_000, "python": 10_000}


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.fuzz", description=__doc__)
    add = parser.add_argument
    usual = " ".join(f"{kind}={count}" for kind, count in GOALS.items())
    add("goals", nargs="*", type=_goal, metavar="KIND[=COUNT]", help=f"(default: {usual})")
    add("--seed", type=positive, default=1, help="of each kind's first case (default: 1)")
    add("--march", action="append", choices=PROCESSORS, help="compile only for these processors")
    add("--jobs", type=positive, default=os.cpu_count() or 1, help="worker processes")
    add("--timeout", type=positive, default=120, help="CPU seconds for a case (default: 120)")
    add("--folder", type=Path, default="build/fuzz", help="for failures (default: build/fuzz)")
    add("--fresh", action="store_true", help="do not resume")
    options = parser.parse_args(arguments)
    goals = dict(options.goals) or GOALS
    if shutil.which("gcc") is None:
        parser.error("gcc is not installed")
    if "csmith" in goals and find_headers() is None:
        parser.error("Csmith or its headers are missing; Debian has csmith and libcsmith-dev")
    missing = ", ".join([name for name in options.march or PROCESSORS if not can_run(name)])
    if missing and options.march:
        parser.error(f"this machine cannot run code for {missing}")
    if missing:
        print(f"Leaving out {missing}: this machine cannot run such code.", file=sys.stderr)

    processors = [name for name in options.march or PROCESSORS if can_run(name)]
    campaign = Campaign(goals, options.seed, processors, options.folder)
    results: list[Result] = []
    try:
        if options.fresh:
            campaign.journal.unlink(missing_ok=True)
        _run(campaign, options.jobs, options.timeout, results)
    except (FuzzError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        _summarize(campaign, results)
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        return 130
    _summarize(campaign, results)
    return int(any(result.verdict == FAILED for result in results))


def _goal(text: str) -> tuple[str, int]:
    kind, equals, count = text.partition("=")
    if kind not in KINDS:
        raise argparse.ArgumentTypeError(f"the kinds are {', '.join(KINDS)}, not {kind!r}")
    return kind, positive(count) if equals else GOALS[kind]


def _run(campaign: Campaign, jobs: int, seconds: int, results: list[Result]) -> None:
    with progress_display() as progress:
        tasks = {kind: progress.add_task(kind, total=goal) for kind, goal in campaign.goals.items()}
        for result in campaign.run(jobs, seconds):
            results.append(result)
            kind = result.kind
            description = f"{kind}: {campaign.counts[kind][FAILED]} failed"
            progress.update(tasks[kind], completed=campaign.done(kind), description=description)
            for line in result.report.splitlines():
                print(printable(line), flush=True)


def _summarize(campaign: Campaign, results: list[Result]) -> None:
    for kind, counts in campaign.counts.items():
        verdicts = ", ".join(
            f"{counts[verdict]} {verdict}" for verdict in (PASSED, FAILED, SKIPPED)
        )
        seconds = sum([result.seconds for result in results if result.kind == kind])
        print(
            f"{kind}: {verdicts}; {1000 * seconds / max(campaign.done(kind), 1):.0f} ms of CPU each"
        )
    used = Counter([result.processor for result in results if result.verdict != SKIPPED])
    print("By processor:", ", ".join(f"{used[name]} {name}" for name in sorted(used)))


if __name__ == "__main__":
    sys.exit(main())
