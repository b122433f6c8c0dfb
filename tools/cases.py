"""The optimizer's `.sir` tests. `tests/opt/test_cases.py` describes their settings."""

from __future__ import annotations

import re
from pathlib import Path

from saphir.ir.module import Module
from saphir.ir.parser import parse_module
from saphir.opt.pipeline import run_passes
from saphir.support.location import Source
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64

CASES = sorted((Path(__file__).resolve().parents[1] / "tests/opt/cases").glob("*/*.sir"))


class Case:
    def __init__(self, path: Path) -> None:
        self._source = Source(path.name, path.read_text(encoding="utf-8"))
        options = Options(level=2, march=self._setting("march", "x86-64"), verify=True)
        for assignment in self._setting("options", "").split():
            name, number = assignment.split("=")
            setattr(options, name, type(getattr(options, name))(int(number)))
        self.context = Context(options)

    def run(self) -> Module:
        module = parse_module(self._source)
        passes = [name.strip() for name in self._setting("passes").split(",")]
        run_passes(module, passes, X86_64(self.context.options.march), self.context)
        return module

    def _setting(self, name: str, default: str | None = None) -> str:
        found = re.search(rf"^; {name}: *(.*\S)", self._source.text, re.MULTILINE)
        if found:
            return found[1]
        assert default is not None, f"the case has no '; {name}:' line"
        return default
