"""Compare saphir with gcc on random programs from Csmith, one for each seed.

Some never end. One that gcc cannot finish quickly is skipped, and the next seed takes its place.
A program on which saphir fails is kept, for `tools.compare` to run again.
"""

from __future__ import annotations

import argparse
import shlex
import shutil
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from tools import compare
from tools.commands import positive, progress_display, run
from tools.compare import FAILED, SKIPPED, Settings, Verdict

_REFERENCE_TIMEOUT = 1
_GENERATOR_TIMEOUT = 120
_MOST_SKIPS_IN_A_ROW = 20


class CsmithError(Exception):
    """No programs can be had."""


def find_headers() -> Path | None:
    program = shutil.which("csmith")
    if program is None:
        return None
    include = Path(program).resolve().parents[1] / "include"
    return next((header.parent for header in sorted(include.glob("csmith*/csmith.h"))), None)


def check_seed(seed: int, options: list[str], settings: Settings, keep: Path) -> Verdict:
    with tempfile.TemporaryDirectory(prefix="saphir-csmith-") as name:
        source = Path(name) / f"seed_{seed}.c"
        generated = run(["csmith", "--seed", str(seed), *options], _GENERATOR_TIMEOUT, Path(name))
        if generated.status != 0:
            return Verdict(source.name, SKIPPED, (f"csmith {generated.describe()}",))
        source.write_bytes(generated.stdout)
        verdict = compare.check(source, settings)
        if verdict.kind != FAILED:
            return verdict
        keep.mkdir(parents=True, exist_ok=True)
        return replace(verdict, name=str(shutil.copy(source, keep)))


def verdicts(
    check: Callable[[int], Verdict], seed: int, count: int, jobs: int
) -> Iterator[Verdict]:
    """Try seeds from `seed` upwards, until `count` of them have not been skipped."""
    skips_in_a_row = 0
    while count:
        seeds = range(seed, seed + count)
        seed += count
        for verdict in compare.in_parallel(check, seeds, jobs):
            count -= verdict.kind != SKIPPED
            skips_in_a_row = skips_in_a_row + 1 if verdict.kind == SKIPPED else 0
            if skips_in_a_row == _MOST_SKIPS_IN_A_ROW:
                raise CsmithError(f"{skips_in_a_row} programs in a row were useless. {verdict}")
            yield verdict


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.csmith", description=__doc__)
    add = parser.add_argument
    add("--count", type=positive, default=300, help="programs to compare (default: 300)")
    add("--first-seed", type=positive, default=1, help="(default: 1)")
    add("--options", type=shlex.split, default="", help="for Csmith, as --options='--no-unions'")
    add("--keep", type=Path, default="build/csmith", help="for failures (default: build/csmith)")
    compare.add_options(parser)
    options = parser.parse_args(arguments)
    headers = find_headers()
    if headers is None:
        parser.error("Csmith or its headers are missing; Debian has csmith and libcsmith-dev")
    settings = compare.read_options(parser, options)
    flags = (*settings.flags, f"-I{headers}")
    settings = replace(settings, flags=flags, reference_timeout=_REFERENCE_TIMEOUT)

    def check(seed: int) -> Verdict:
        return check_seed(seed, options.options, settings, options.keep)

    counts: Counter[str] = Counter()
    try:
        with progress_display() as progress:
            task = progress.add_task("", total=options.count)
            for verdict in verdicts(check, options.first_seed, options.count, options.jobs):
                counts[verdict.kind] += 1
                done = counts.total() - counts[SKIPPED]
                progress.update(task, completed=done, description=f"{counts[FAILED]} failed")
                if verdict.kind == FAILED:
                    print(verdict, flush=True)
    except (CsmithError, OSError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 1
    if counts[FAILED]:
        again = ["python", "-m", "tools.compare", str(options.keep), "--flags=" + shlex.join(flags)]
        again += settings.machine.flags
        print("To run the failures again:", shlex.join(again))
    return compare.summarize(counts)


if __name__ == "__main__":
    sys.exit(main())
