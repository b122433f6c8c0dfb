"""The rule files, and the module that each one becomes."""

from __future__ import annotations

from pathlib import Path

from saphir.rules.matcher import Dialect, generate
from saphir.rules.reader import read_rules
from saphir.rules.simplification import Simplification

_PACKAGE = Path(__file__).parent.parent

RULE_FILES: list[tuple[str, Dialect]] = [
    ("opt/simplify.rules", Simplification()),
]


def generated_modules() -> dict[Path, str]:
    """Return what each `NAME_generated.py` should hold, given the `NAME.rules` beside it."""
    modules = {}
    for name, dialect in RULE_FILES:
        source = _PACKAGE / name
        rules = read_rules(source.read_text(encoding="utf-8"), name)
        target = source.with_name(f"{source.stem}_generated.py")
        modules[target] = generate(rules, dialect, source.name)
    return modules
