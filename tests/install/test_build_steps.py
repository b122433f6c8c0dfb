"""The parts of the compiled build that need neither mypyc nor a C compiler."""

import re

import pytest

from saphir.driver.limits import compiling
from tests.helpers import ROOT
from tools.compiled import translate
from tools.compiled.annotate import annotate
from tools.compiled.classes import Hierarchy

SOURCE = '''"""φ."""

from __future__ import annotations

LIMIT = 8  # φ
_names: dict[str, int] = {"φ": 1}
Pair = tuple[int, int]
_calls = 0
TWICE = 1
TWICE += 1


class Open:
    SIZE = 4
    kind = ""


def count():
    global _calls
    _calls += 1
'''


def test_only_constants_become_final_and_no_line_moves():
    before, after = SOURCE.splitlines(), annotate(SOURCE, ["Open"]).splitlines()
    assert [new for old, new in zip(before, after, strict=True) if old != new][2:] == [
        "LIMIT: Final = 8  # φ",
        '_names: Final[dict[str, int]] = {"φ": 1}',
        "@mypyc_attr(allow_interpreted_subclasses=True)",
        "    SIZE: Final = 4",
    ]


BASES = """
class Root:
    def __init__(self): self.size = 0
    def method(self): pass
class Base(Root):
    flag = False
class Alone: pass
"""


@pytest.mark.parametrize(
    ("body", "hidden"),
    [
        ("def method(self): self.size = 1", None),
        ("flag = True", "flag"),
        ("size: int = 1", "size"),
        ("__slots__ = ('size',)", "size"),
        ("@property\n    def size(self): return 1", "size"),
    ],
)
def test_plain_python_may_override_methods_and_no_fields(body, hidden):
    child = f"from p import hot\nclass Child(hot.Base):\n    {body}"
    hierarchy = Hierarchy({"p.hot": BASES, "p.cold": child})
    assert hierarchy.open_classes({"p.hot"}) == {("p.hot", "Root"), ("p.hot", "Base")}
    faults = [fault.partition(",")[0] for fault in hierarchy.faults({"p.hot"})]
    assert faults == ([f"p.cold.Child overrides {hidden}"] if hidden else [])
    assert "p.cold.Child is compiled, and its base Base is not" in hierarchy.faults({"p.cold"})


def test_the_source_keeps_to_the_rules_of_the_compiled_build(tmp_path):
    with compiling:  # The collector would double the time.
        files = translate.stage(ROOT / "src/saphir", tmp_path / "saphir")
    assert tmp_path / "saphir/ir/graph.py" in files
    assert "\nADD: Final = " in (tmp_path / "saphir/ir/ops.py").read_text("utf-8")


def test_the_build_uses_the_mypy_that_checks_the_source():
    (pin,) = re.findall(r"mypy==[\d.]+", (ROOT / "setup.py").read_text())
    assert pin in (ROOT / "constraints.txt").read_text().split()
