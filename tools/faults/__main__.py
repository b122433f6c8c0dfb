"""Plant each fault of faults.toml in a copy of the project, and run tests until one fails.

A test catches a fault only if it passes without it. The exit status is 1 if any fault is missed.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from tools.faults import ROOT, Fault, StaleFault, copy_with, read_faults

# It finds that the old text is gone, and so would catch every fault.
_OWN_TEST = "tests/tools/test_faults.py"
_NO_TESTS = 5  # One of pytest's exit statuses.


class Inconclusive(Exception):
    """The tests could not be run."""


def first_failure(root: Path, arguments: list[str]) -> str | None:
    command = [sys.executable, "-m", "pytest", "-vx", "--tb=no", "-rfE", "-p", "no:cacheprovider"]
    environment = {**os.environ, "PYTHONPATH": str(root / "src"), "COLUMNS": "1000"}
    done = subprocess.run(
        [*command, *arguments], cwd=root, env=environment, capture_output=True, errors="replace"
    )
    if done.returncode in (0, _NO_TESTS):
        return None
    if done.returncode < 0:  # Wrong code has run in pytest's own process.
        if running := re.search(r"^(\S+::.*\S) ?\Z", done.stdout, re.M):
            return running[1]
    elif failed := re.search(r"^(?:FAILED|ERROR) (\S+?(?:\[.*?\])?)(?: - .*)?$", done.stdout, re.M):
        return failed[1]
    raise Inconclusive(f"pytest ended with status {done.returncode}:\n{done.stdout}{done.stderr}")


def catch(fault: Fault, root: Path, further: list[str]) -> str | None:
    """Return the first test that the fault breaks."""
    left_out = [f"--ignore={_OWN_TEST}"]
    with tempfile.TemporaryDirectory(prefix="saphir-fault-") as name:
        copy_with(fault, root, Path(name))
        for place in (*fault.tests, *further):
            while test := first_failure(Path(name), [place, *left_out]):
                if first_failure(root, [test]) is None:
                    return test
                if f"--deselect={test}" in left_out:
                    raise Inconclusive(f"{test} cannot be run")
                print(f"{test} fails without the fault too", file=sys.stderr)
                left_out.append(f"--deselect={test}")
            left_out.append(f"--ignore={place}")
    return None


def main(arguments: list[str] | None = None) -> int:
    faults = read_faults(Path(__file__).with_name("faults.toml"))
    parser = argparse.ArgumentParser(prog="python -m tools.faults", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", metavar="FAULT", help="(default: all)")
    add("--all-tests", action="store_true", help="go on to the tests beyond a fault's area")
    add("--copy", type=Path, metavar="FOLDER", help="only write a new copy with one fault there")
    options = parser.parse_args(arguments)
    if unknown := [name for name in options.names if name not in faults]:
        parser.error(f"unknown fault '{unknown[0]}'; the faults are {', '.join(faults)}")
    if options.copy and len(options.names) != 1:
        parser.error("--copy takes one fault")
    chosen = [faults[name] for name in options.names or faults]
    caught = 0
    try:
        if options.copy:
            options.copy.mkdir(parents=True)
            copy_with(chosen[0], ROOT, options.copy)
            return 0
        for fault in chosen:
            test = catch(fault, ROOT, ["tests"] if options.all_tests else [])
            verdict = f"caught by {test}" if test else f"MISSED: {fault.description}"
            print(f"{fault.name:32}{verdict}", flush=True)
            caught += test is not None
    except (Inconclusive, StaleFault, OSError, subprocess.CalledProcessError) as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    print(f"{caught} of {len(chosen)} caught")
    return int(caught < len(chosen))


if __name__ == "__main__":
    sys.exit(main())
