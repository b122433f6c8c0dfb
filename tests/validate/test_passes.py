"""The validator on real passes: right ones, and ones with a fault planted in them."""

import types

import pytest

from saphir.cli.main import main
from saphir.opt import pipeline
from saphir.validate.check import PROVED, REFUTED
from saphir.validate.report import Tally, describe
from tests.helpers import needs_pure_python
from tools.cases import CASES
from tools.faults import ROOT, read_faults
from tools.validate import validate_case

FAULTS = read_faults(ROOT / "tools/faults/faults.toml")

# For each fault: its pass, and a function that it miscompiles.
VICTIMS = {
    "gvn-keeps-flags": (
        "gvn",
        """(i32 %x, i1 %c) -> i32 {
          %sum = add i32 %x, 1
          branch %c, again, done
        again:
          %same = add nsw i32 %x, 1
          return %same
        done:
          return %sum""",
    ),
    "sccp-absorbs-xor": (
        "sccp",
        """(i32 %x) -> i32 {
          jump head(0)
        head(i32 %i):
          %flipped = xor i32 %i, -1
          %next = add i32 %i, 1
          %more = slt i32 %next, %x
          branch %more, head(%next), done
        done:
          return %flipped""",
    ),
    "hoisted-division-by-minus-one": (
        "hoist",
        """(i32 %x, i32 %n, ptr %p) {
          jump head(0)
        head(i32 %i):
          %more = slt i32 %i, %n
          branch %more, body, done
        body:
          %quotient = sdiv i32 %x, -1
          store i32 %p, %quotient
          %next = add i32 %i, 1
          jump head(%next)
        done:
          return""",
    ),
    "hoist-misses-inner-stores": (
        "hoist",
        """(ptr %p, i32 %n) -> i32 {
          jump outer(0)
        outer(i32 %i):
          %old = load i32 %p
          jump inner(0)
        inner(i32 %j):
          store i32 %p, %j
          %k = add i32 %j, 1
          %again = slt i32 %k, 2
          branch %again, inner(%k), latch
        latch:
          %next = add i32 %i, 1
          %more = slt i32 %next, %n
          branch %more, outer(%next), done
        done:
          return %old""",
    ),
    "store-partly-covered": (
        "dead-stores",
        """(ptr %p, i64 %x) {
          store i64 %p, %x
          store i32 %p, 0
          return""",
    ),
    "table-loses-sign": (
        "switch-tables",
        """(i32 %x) -> i32 {
          switch i32 %x, default: b(0), 0: b(3), 1: b(-7), 2: b(9), 3: b(4), 4: b(-1)
        b(i32 %r):
          return %r""",
    ),
    "remainder-at-the-bound": (
        "ranges",
        """(i32 %x) -> i32 {
          %low = and i32 %x, 7
          %r = urem i32 %low, 7
          return %r""",
    ),
}


def plant(fault, name, monkeypatch):
    home, _, entry = pipeline._PASSES[name][1].rpartition(".")
    faulty = types.ModuleType(f"saphir.{home}")
    exec(fault.planted_in(ROOT), vars(faulty))
    monkeypatch.setitem(pipeline._loaded, name, getattr(faulty, entry))


@needs_pure_python
@pytest.mark.parametrize("fault", VICTIMS)
def test_planted_fault(fault, tmp_path, monkeypatch, capsys):
    name, function = VICTIMS[fault]
    path = tmp_path / "victim.sir"
    path.write_text(f"sir 1\nfunc @victim{function}\n}}\n")
    command = ["validate", str(path), f"--passes={name}"]
    assert main(command) == 0
    assert "unknown:" not in capsys.readouterr().out

    plant(FAULTS[fault], name, monkeypatch)
    assert main(command) == 1
    output = capsys.readouterr().out
    assert f"victim: {name}: counterexample\n  given:" in output
    assert output.endswith(" 1 refuted\n")


def test_a_pass_that_denies_its_change(tmp_path, monkeypatch, capsys):
    def sneak(function, analyses):
        function.entry.terminator.set_args([function.entry.params[1]])
        return False

    monkeypatch.setitem(pipeline._loaded, "sink", sneak)
    path = tmp_path / "victim.sir"
    path.write_text("sir 1\nfunc @f(i8 %a, i8 %b) -> i8 {\nreturn %a\n}\n")
    assert main(["validate", str(path), "--passes=sink"]) == 1
    assert "f: sink: counterexample" in capsys.readouterr().out


def test_the_optimizer_cases():
    """At the lowest effort. `make validate` allows more, and proves more."""
    tally = Tally()

    def report(run):
        tally.add(run)
        assert run.verdict.answer != REFUTED, describe(run)

    for path in CASES:
        validate_case(path, report, effort=1)
    assert tally.answers.total() > 200
    assert tally.share(PROVED) > 0.8, str(tally)
