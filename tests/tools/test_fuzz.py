"""A quick slice of `make fuzz`, and that it notices faults, survives them and resumes."""

import os
import shlex
import signal

import pytest

from saphir.cli.main import main as saphir
from saphir.ir import ops
from saphir.opt import simplify_generated
from tests.helpers import needs, needs_linux
from tools.fuzz import campaign
from tools.fuzz.__main__ import main
from tools.fuzz.cases import Case
from tools.fuzz.csmith import find_headers
from tools.fuzz.recipes import PROCESSORS, Recipe, can_run

pytestmark = [needs("gcc"), needs_linux]
needs_csmith = pytest.mark.skipif(find_headers() is None, reason="csmith is not installed")


@pytest.fixture
def fuzz(tmp_path, capsys):
    def run(*arguments):
        status = main([*arguments, "--jobs=1", f"--folder={tmp_path}"])
        return status, "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    "goal", [pytest.param("csmith=3", marks=needs_csmith), "loops=40", "ir=100", "python=4"]
)
def test_a_slice(goal, fuzz):
    status, said = fuzz(goal)
    assert status == 0 and f"{goal.replace('=', ': ')} passed, 0 failed" in said, said
    if goal.startswith(("loops", "ir")):
        assert all(f" {name}" in said for name in filter(can_run, PROCESSORS))


@pytest.fixture
def bad_products(monkeypatch):
    right = simplify_generated.MATCHERS[ops.MUL]

    def wrong(value, builder):
        is_hash = value.args[1].aux in (31, 1000003)
        return builder.binary(ops.XOR, *value.args) if is_hash else right(value, builder)

    monkeypatch.setitem(simplify_generated.MATCHERS, ops.MUL, wrong)


@needs_csmith
def test_csmith_notices_a_planted_fault(fuzz, bad_products):
    status, said = fuzz("csmith=2")
    assert status == 1 and "against gcc, the result is" in said


@pytest.mark.parametrize("goal", ["loops=4", "ir=12"])
def test_a_planted_fault_is_kept_as_a_program_that_shows_it(goal, fuzz, bad_products, capsys):
    status, said = fuzz(goal, f"--march={next(filter(can_run, PROCESSORS))}")
    assert status == 1
    command = next(line for line in said.splitlines() if "saphir reduce" in line)
    assert saphir([*shlex.split(command)[1:], "--seconds=0"]) == 0
    assert "on the mul" in capsys.readouterr().out


class Treacherous(Case):
    """Seed 2 is of no use, 3 kills its process, 4 raises and 5 hangs."""

    recipe = Recipe("x86-64", ())

    def __init__(self, seed, processors):
        self.seed = seed

    def check(self):
        with open(self.log, "a") as log:
            print(self.seed, file=log)
        if self.seed == 3:
            os.kill(os.getpid(), signal.SIGKILL)
        assert self.seed != 4, "no good"
        while self.seed == 5:
            pass
        return self.seed != 2

    def program(self):
        return f"seed {self.seed}"


def test_a_run_survives_its_cases_and_resumes(fuzz, monkeypatch, tmp_path):
    log = tmp_path / "log"
    monkeypatch.setattr(Treacherous, "log", log, raising=False)
    monkeypatch.setitem(campaign.KINDS, "ir", Treacherous)
    assert fuzz("ir=2")[0] == 1
    with next(tmp_path.glob("journal*")).open("a") as journal:
        journal.write('\n{"kind": "ir", "se')
    status, said = fuzz("ir=5", "--timeout=1")
    assert status == 1 and "2 passed, 3 failed, 1 skipped" in said
    for report in ("ir 3: it died (Killed)", "ir 4: AssertionError: no good", "5: it did not end"):
        assert report in said
    assert (tmp_path / "ir-5.c").read_text() == "seed 5"
    assert fuzz("ir=1", "--fresh")[0] == 0
    assert log.read_text().split() == ["1", "2", "3", "4", "5", "6", "1"]


@pytest.mark.parametrize("argument", ["cobol", "ir=0", "--march=z80", "--seed=x"])
def test_bad_arguments_are_refused(argument, fuzz):
    with pytest.raises(SystemExit, match="2"):
        fuzz(argument)
