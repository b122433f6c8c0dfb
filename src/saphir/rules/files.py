"""The rule files, and the module that each one becomes."""

from __future__ import annotations

from pathlib import Path

from saphir.rules.matcher import Dialect, generate
from saphir.rules.reader import read_rules
from saphir.rules.selection import Selection
from saphir.rules.simplification import Simplification

_PACKAGE = Path(__file__).parent.parent
_X86 = "saphir.targets.x86_64.select"
_ARM = "saphir.targets.aarch64.select"

RULE_FILES: list[tuple[str, Dialect]] = [
    ("opt/simplify.rules", Simplification()),
    ("targets/x86_64/select/conditions.rules", Selection(f"{_X86}.operands.Operands", "str")),
    ("targets/x86_64/select/scalars.rules", Selection(f"{_X86}.idioms.Idioms")),
    ("targets/aarch64/select/branches.rules", Selection(f"{_ARM}.operands.Operands")),
    ("targets/aarch64/select/conditions.rules", Selection(f"{_ARM}.operands.Operands", "str")),
    ("targets/aarch64/select/scalars.rules", Selection(f"{_ARM}.idioms.Idioms")),
]


def generated_module(name: str, dialect: Dialect) -> tuple[Path, str]:
    """Return the path of `NAME_generated.py`, and what it should hold given `NAME.rules`."""
    source = _PACKAGE / name
    rules = read_rules(source.read_text(encoding="utf-8"), name)
    return source.with_name(f"{source.stem}_generated.py"), generate(rules, dialect, source.name)
