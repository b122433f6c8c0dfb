"""Planted faults, which show whether the tests can fail."""

from __future__ import annotations

import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
_COPIED = ("src", "tests", "tools", "benchmarks", "docs", "examples", "pyproject.toml", "README.md")


class StaleFault(Exception):
    """The source has changed under a fault."""


@dataclass(frozen=True)
class Fault:
    name: str
    description: str
    file: str
    old: str
    new: str
    tests: tuple[str, ...]  # Files and folders that could see it, the nearest first.

    def planted_in(self, root: Path) -> str:
        """Return the text of the file, with the fault."""
        path = root / "src" / "saphir" / self.file
        text = path.read_text(encoding="utf-8") if path.exists() else ""
        if text.count(self.old) != 1:
            times = text.count(self.old)
            raise StaleFault(f"{self.name}: its old text occurs {times} times in {self.file}")
        return text.replace(self.old, self.new)


def read_faults(path: Path) -> dict[str, Fault]:
    data = tomllib.loads(path.read_text(encoding="utf-8"))
    faults = {}
    for name, row in data["faults"].items():
        tests = (*row.get("nearest", ()), *data["areas"][row["area"]])
        faults[name] = Fault(name, row["description"], row["file"], row["old"], row["new"], tests)
    return faults


def copy_with(fault: Fault, root: Path, copy: Path) -> None:
    """Copy the project, and plant a fault there."""
    text = fault.planted_in(root)
    for name in _COPIED:
        if (root / name).is_dir():
            shutil.copytree(root / name, copy / name, ignore=shutil.ignore_patterns(".cache"))
        elif (root / name).exists():
            shutil.copy(root / name, copy)
    (copy / "src" / "saphir" / fault.file).write_text(text, encoding="utf-8")
    if fault.file.endswith(".rules"):  # Or the tests would see only that a matcher is stale.
        subprocess.run(
            [sys.executable, "-m", "saphir.rules"],
            cwd=copy / "src",
            check=True,
            capture_output=True,
        )
