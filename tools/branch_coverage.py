"""Measure how many branches of analysis/, transform/ and opt/ their tests take.

The exit status is 1 if a test fails, or if too few are taken. The generated matcher has two in five
of all branches, so the limit must also hold without it.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
PACKAGES = ("analysis", "transform", "opt")
LEAST_PERCENT = 95
_WORST_FILES = 10


def measure(tests: list[str], html: Path | None) -> tuple[bool, dict[str, Any]]:
    """Return whether the tests passed, and coverage.py's report for each file."""
    with tempfile.TemporaryDirectory(prefix="saphir-coverage-") as folder:
        settings, report = Path(folder, "settings.ini"), Path(folder, "report.json")
        sources = ",".join(f"src/saphir/{package}" for package in PACKAGES)
        settings.write_text(
            f"[run]\nbranch = True\nsource_dirs = {sources}\ndata_file = {folder}/data\n"
            # Only a line that no run can reach is left out.
            "[report]\nexclude_lines = ^if TYPE_CHECKING:\n"
        )
        environment = {**os.environ, "COVERAGE_RCFILE": str(settings)}

        def coverage(*arguments: object, check: bool = True) -> bool:
            command = [sys.executable, "-m", "coverage", *map(str, arguments)]
            return subprocess.run(command, cwd=ROOT, env=environment, check=check).returncode == 0

        passed = coverage("run", "-m", "pytest", "-q", *tests, check=False)
        coverage("json", "-q", "-o", report)
        if html is not None:
            coverage("html", "-d", html.resolve())
        return passed, json.loads(report.read_text())["files"]


def summarize(files: dict[str, Any]) -> tuple[bool, list[str]]:
    """Count branches alone. coverage.py's own percentage mixes them with statements."""
    counts = {
        name: (file["summary"]["covered_branches"], file["summary"]["num_branches"])
        for name, file in files.items()
    }
    worst = sorted(counts, key=lambda name: counts[name][0] - counts[name][1])[:_WORST_FILES]
    groups = {name: [name] for name in worst}
    groups["all"] = list(counts)
    groups["all but generated code"] = [n for n in counts if not n.endswith("_generated.py")]
    lines, is_enough = [], True
    for title, names in groups.items():
        taken, total = (sum(counts[name][side] for name in names) for side in (0, 1))
        lines.append(f"{100 * taken / max(total, 1):6.2f}% {taken:6} of {total:5}  {title}")
        if title not in counts:
            is_enough &= 100 * taken >= LEAST_PERCENT * total > 0
    return is_enough, lines


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.branch_coverage", description=__doc__)
    folders = [f"tests/{package}" for package in PACKAGES]
    parser.add_argument("tests", nargs="*", default=folders, help=f"(default: {' '.join(folders)})")
    parser.add_argument("--html", type=Path, metavar="FOLDER", help="show each missed branch there")
    options = parser.parse_args(arguments)
    try:
        passed, files = measure(options.tests, options.html)
    except subprocess.CalledProcessError:
        print("error: coverage.py could not measure the tests", file=sys.stderr)
        return 1
    is_enough, lines = summarize(files)
    print("\n".join(lines))
    if not is_enough:
        print(f"error: fewer than {LEAST_PERCENT}% of the branches are taken", file=sys.stderr)
    return int(not (passed and is_enough))


if __name__ == "__main__":
    sys.exit(main())
