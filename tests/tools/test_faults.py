"""The planted faults must follow the source as it changes, and their tool must count honestly."""

import ast

import pytest

from saphir.rules.reader import read_rules
from tests.helpers import needs_posix
from tools.faults import ROOT, Fault, StaleFault, read_faults
from tools.faults.__main__ import catch

FAULTS = read_faults(ROOT / "tools" / "faults" / "faults.toml")


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_still_applies(name):
    fault = FAULTS[name]
    text = fault.planted_in(ROOT)
    assert read_rules(text, name) if fault.file.endswith(".rules") else ast.parse(text).body
    assert all((ROOT / place).exists() for place in fault.tests)


@needs_posix
def test_only_a_test_that_passes_without_the_fault_catches_it(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")
    files = {
        "src/saphir/__init__.py": "tested = 1\nother = 1\nnone = 0\n",
        "tests/test_a.py": "def test_broken(): assert False",
        "tests/test_b.py": "import saphir\ndef test_value(): assert saphir.tested == 1",
        "tests/test_c.py": "import os, saphir\ndef test_kill(): os.kill(os.getpid(), saphir.none)",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    def outcome(old, place):
        return catch(Fault("f", "", "__init__.py", old, old[:-1] + "9", (place,)), tmp_path, [])

    assert outcome("tested = 1", "tests") == "tests/test_b.py::test_value"
    assert outcome("other = 1", "tests/test_b.py") is None
    assert outcome("none = 0", "tests/test_c.py") == "tests/test_c.py::test_kill"
    with pytest.raises(StaleFault, match="2 times"):
        outcome(" = 1", "tests")
