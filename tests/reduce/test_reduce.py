"""`saphir reduce` finds faults that are planted in the compiler, and shrinks what shows them."""

import re
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import pytest

from saphir.cli.main import main
from saphir.codegen import pipeline
from saphir.ir import ops
from saphir.opt import division, if_convert, simplify_generated
from saphir.reduce.faults import find_fault
from saphir.reduce.trials import Setup
from saphir.support.options import Options
from tests.helpers import needs, needs_linux, needs_pure_python
from tests.targets.aarch64.emulation import ARM, needs_arm

pytestmark = needs_linux

PROGRAM = """int printf(const char *, ...);
unsigned numbers[3] = {5, 2147483647, 13};
int main(void) {
    unsigned sum = numbers[0] / 3;
    for (int i = 0; i < 3; i++) sum += numbers[i] > 6 ? 1 : sum;
    sum ^= numbers[2] / 7;
    printf("%u\\n", sum - numbers[1] * 2);
}
"""


@pytest.fixture
def reduce(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*flags, text=PROGRAM):
        Path("p.c").write_text(text)
        status = main(["reduce", "p.c", *flags])
        assert Path("p.c").read_text() == text
        return status, "".join(capsys.readouterr())

    return run


@pytest.fixture
def bad_sevens(monkeypatch):
    right = division._unsigned_quotient
    monkeypatch.setattr(
        division, "_unsigned_quotient", lambda b, x, n: right(b, x, 6 if n == 7 else n)
    )


def test_a_wrong_transformation_is_found_and_its_ir_shrunk(reduce, bad_sevens):
    status, said = reduce("--emit=ir")
    assert status == 0
    assert "The optimized IR is wrong: the program prints something else" in said
    assert re.search(r"the pass 'division' on the udiv %\d+ in main, at p.c:6:", said)
    small = Path("p.reduced.sir").read_text()
    assert re.search(r"udiv i32 %\d+, 7", small) and "branch" not in small
    assert small.count("\n  ") <= 6, small


@needs("cvise")
def test_c_is_shrunk_until_the_time_is_up(reduce, bad_sevens, monkeypatch):
    clock = SimpleNamespace(monotonic=count().__next__)  # Each candidate takes a second.
    monkeypatch.setattr("saphir.cli.reduce.time", clock)
    spare = "".join(f"int spare{n}(int x) {{ return x * {n}; }}\n" for n in range(9))
    status, said = reduce("--seconds=25", text=spare + PROGRAM)
    assert status == 0 and "The time is up" in said and said.count("the pass 'division'") == 2
    assert "spare" not in Path("p.reduced.c").read_text()


@pytest.mark.parametrize(
    ("body", "is_accepted"),
    [
        ("return n / 7;", True),
        ("return n / 5;", False),
        ("return n / 7 + (&n)[1] * 0;", False),
        ("int big = 2147483647; big += (int)n; return n / 7;", False),
        ("int unset; return n / 7 + unset;", False),
        ("return n / 7 +;", False),
    ],
)
def test_a_smaller_program_must_be_defined(body, is_accepted, tmp_path, bad_sevens):
    options = Options(2)
    options.warning_flags = ["-Wuninitialized"]
    (tmp_path / "p.c").write_text(PROGRAM)
    (tmp_path / "q.c").write_text(f"unsigned n = 13; int main(void) {{ {body} }}")
    fault = find_fault(str(tmp_path / "p.c"), Setup(options))
    assert fault.shows_in(str(tmp_path / "q.c")) == is_accepted


def test_a_false_flag_is_blamed_on_the_step_that_adds_it(reduce, monkeypatch):
    def overreach(value, builder):
        return (
            builder.binary_const(ops.SHL, value.args[0], 1, ops.NSW)
            if value.args[1].aux == 2
            else None
        )

    monkeypatch.setitem(simplify_generated.MATCHERS, ops.MUL, overreach)
    _, said = reduce("--seconds=0")
    assert "The optimizer adds undefined behaviour" in said
    assert re.search(r"the pass 'simplify' on the mul %\d+ in main, at p.c:7:", said)


@needs_pure_python
def test_a_crash_needs_no_whole_program(reduce, monkeypatch):
    monkeypatch.setattr(if_convert, "_hoist", lambda arm, head: [][0])
    text = "int g(int); int f(int x, int y) { if (g(y)) g(2); return x > 3 ? x + y : y; }"
    _, said = reduce("--emit=ir", "-o", "small.sir", text=text)
    assert "The compiler fails: IndexError" in said and "'if-convert' on the branch" in said
    assert "call" not in Path("small.sir").read_text()


@pytest.mark.parametrize("flags", [(), pytest.param(ARM.flags, marks=needs_arm)])
def test_a_fault_of_the_code_generator_is_told_apart(flags, reduce, monkeypatch):
    def spoil(analyses):
        for value in [v for block in analyses.order() for v in block.instructions()]:
            value.op = ops.OR if value.op is ops.XOR else value.op

    monkeypatch.setattr(pipeline, "expose_tail_calls", spoil)
    _, said = reduce("--seconds=0", *flags, text="int n = 3; int main(void) { return n ^ 1; }")
    assert "The machine code is wrong: the program exits with 3" in said
    assert "with no optimization at all" in said


@pytest.mark.parametrize(
    ("flags", "text", "message"),
    [
        ([], PROGRAM, "No fault was found"),
        ([], "int n; int main(void) { return 1 / n; }", "The fault is in the program"),
        ([], "int main(void) { return }", "error: expected"),
        ([], "int f(void) { return 1; }", "'main'"),
        (["-o", "p.c"], PROGRAM, "is also an input"),
        (["--passes=nothing"], PROGRAM, "unknown pass"),
        (["--seconds=soon"], PROGRAM, "a whole number"),
        (["p.c"], PROGRAM, "takes one"),
    ],
)
def test_what_is_not_our_fault_is_refused(flags, text, message, reduce):
    status, said = reduce("--emit=ir", *flags, text=text)
    assert status == 1 and message in said
    assert [path.name for path in Path().iterdir()] == ["p.c"]
