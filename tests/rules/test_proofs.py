"""Every simplification rule has a current proof, and the prover refutes rules that are wrong."""

import pytest

from saphir.ir import ops
from saphir.rules.prover import opcodes, search, verdicts
from saphir.rules.prover.__main__ import main
from saphir.rules.prover.bitvectors import BitVectors
from saphir.rules.prover.record import RULES, digest, read_record
from saphir.rules.prover.solver import Solver, Unknown
from saphir.rules.prover.terms import variable
from saphir.rules.prover.verdicts import Refuted, prove
from saphir.rules.reader import read_rules
from saphir.support.diagnostics import CompileError


def rule(text):
    return read_rules(text, "test.rules")[-1]


def test_every_rule_has_a_proof():
    record = read_record(RULES.with_suffix(".proofs"))
    rules = {digest(r): r.text for r in read_rules(RULES.read_text("utf-8"), RULES.name)}
    assert [text for key, text in rules.items() if key not in record] == [], "run `make prove`"
    assert sum(not record[key].tested for key in rules) >= 0.95 * len(rules)


DIFFERS = "the result differs"
WRONG = [
    ("(sdiv x #c) => (ashr x (ctz #c)) if (eq (popcount #c) 1)", DIFFERS),
    ("(slt (add x y) x) => (slt y 0)", DIFFERS),  # It needs nsw.
    ("(sle x #c) => (slt x (add #c 1))", DIFFERS),  # At MAX.
    ("(shl (shl x #a) #b) => (shl x (add #a #b))", DIFFERS),  # Counts wrap.
    ("(sext x) => (zext x) if (within x -1)", DIFFERS),
    # At one width only.
    ("(slt (sub.nsw x y) 1) => (sle x y)", DIFFERS),
    ("(and x 0xFFFFFFFFFFFFFFFF) => x", DIFFERS),
    # Flags and traps.
    ("(add x y) => (add.nsw x y)", "the new add is undefined"),
    ("(sub.nsw x #c) => (add.nsw x (sub 0 #c))", "the new add is undefined"),
    ("(add.nuw x x) => (shl.nsw x 1) if (ult 1 (bits x))", "the new shl is undefined"),
    ("(shl x y) => (shl.inrange x y)", "the new shl is undefined"),
    ("(sub 0 x) => (sdiv x -1)", "the new sdiv is undefined"),
    ("(udiv x #c) => (udiv x #c) if (ult 0 (udiv -1 #c))", "the constant udiv is undefined"),
    # Signed zeros, NaNs, infinities and rounding.
    ("(fadd x 0.0) => x", DIFFERS),
    ("(fsub 0.0 x) => (fneg x)", DIFFERS),
    ("(fsub x x) => 0.0", DIFFERS),
    ("(feq x x) => true", DIFFERS),
    ("(xor (flt x y) true) => (fle y x)", DIFFERS),
    ("(fmin x y) => (fmin y x)", DIFFERS),
    ("(fneg x) => (fsub -0.0 x)", DIFFERS),  # The sign of a NaN counts here.
    ("(fptosi:i32 (sitofp:f32 x:i32)) => x", DIFFERS),
    ("(fadd x y) => (fadd.finite x y)", "the new fadd has a licence that the pattern lacks"),
    # Types.
    ("(select:int c 1 0) => (zext c)", "the new zext is ill-typed"),
    ("(trunc (zext x)) => x", "the result has another type"),
]


@pytest.mark.parametrize(("text", "fault"), WRONG)
def test_a_wrong_rule_is_refuted(text, fault):
    with pytest.raises(Refuted, match=r"^test\.rules:1:1: error: .* is wrong: ") as refutation:
        prove(rule(text))
    assert refutation.value.fault == fault


def test_one_wrong_input_among_all_is_found():
    with pytest.raises(Refuted) as refutation:
        prove(rule("(ne (xor x:i128 0x123456789ABCDEF0123456789) 77) => true"))
    assert refutation.value.inputs == {"x": 0x123456789ABCDEF0123456789 ^ 77}


@pytest.mark.parametrize(
    "text",
    [
        "(slt (add.nsw x y) x) => (slt y 0)",
        "(fadd x -0.0) => x",
        "(fsub.finite x:f32 x) => 0.0",
        "(udiv (mul.nuw x y) y) => x",
    ],
)
def test_a_right_rule_is_proved(text):
    assert prove(rule(text)) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(add x #c) => 0 if (ult #c 0)", "found no operands"),
        ("(add x:f32 y) => x", "no types fit"),
        ("(load p) => p", "only pure opcodes"),
    ],
)
def test_an_empty_claim_is_no_proof(text, message):
    with pytest.raises(CompileError, match=message):
        prove(rule(text))


@pytest.mark.parametrize("a", [0, 7, 0x1F03])
@pytest.mark.parametrize("b", [0, 4, 7])
def test_case_splits_leave_nothing_out(a, b):
    x, y = variable("x", 16), variable("y", 16)
    condition, wanted = (x == a) & (y == b), {"x": a, "y": b}
    assert Solver().by_low_bits(condition, [x, y], 3, 100_000) == wanted
    assert Solver().by_values(condition, y, [1, 2, 4], 100_000) == wanted


def test_a_spent_budget_is_no_answer():
    x, y = variable("x", 64), variable("y", 64)
    with pytest.raises(Unknown):
        Solver().ask(BitVectors, (x * y == (2**61 - 1) * (2**31 - 1)) & (x > 1) & (y > 1), 1000)


def test_what_the_solver_cannot_finish_is_tested(monkeypatch):
    monkeypatch.setattr(search, "_queries", lambda solver, condition: [])
    assert prove(rule("(add x:i8/i64 0) => x")) == ["i8", "i64"]
    with pytest.raises(Refuted):  # Exhaustively.
        prove(rule("(ne x:i16 0x5A5) => true"))
    with pytest.raises(Refuted):  # At an edge.
        prove(rule("(slt x:i64 (add x 1)) => true"))
    with pytest.raises(CompileError, match="too few tests reach it"):
        prove(rule("(add x:i64 #c) => (add x #c) if (eq #c 0x123456789)"))


def test_the_hash_covers_what_a_rule_depends_on(monkeypatch):
    text = "let (small c) = (ult c {})\n(umin x #c) => (smin x #c) if (small #c)"
    first = digest(rule(text.format(5)))
    assert digest(rule("; A comment.\n" + text.format(5))) == first
    assert digest(rule(text.format(6))) != first

    definitions = opcodes._symbolic_semantics()._BINARY
    monkeypatch.setitem(definitions, ops.MUL, definitions[ops.ADD])
    assert digest(rule(text.format(5))) == first
    monkeypatch.setitem(definitions, ops.UMIN, definitions[ops.UMAX])
    assert digest(rule(text.format(5))) != first


def test_the_command_records_proofs_and_no_others(tmp_path, capsys, monkeypatch):
    path = tmp_path / "mine.rules"
    path.write_text("(add x 0) => x\n(add x 1) => x\n")
    assert main([str(path)]) == 1
    output = capsys.readouterr()
    assert "mine.rules:2:1: error: (add x 1) => x is wrong" in output.err
    assert "1 of 2 proved, 0 tested only, 1 neither" in output.out

    path.write_text("(sub x 0) => x\n(add x 0) => x\n")
    assert main([str(path), "--check"]) == 1
    assert "no proof of (sub x 0) => x" in capsys.readouterr().err

    asked = []
    monkeypatch.setattr(verdicts, "prove", lambda rule: asked.append(rule.text) or prove(rule))
    assert [main([str(path), *flags]) for flags in ([], ["--check"], ["--all"])] == [0, 0, 0]
    assert asked == ["(sub x 0) => x", "(sub x 0) => x", "(add x 0) => x"]


@pytest.mark.parametrize("text", [None, b"(add x", b"\xff"])
def test_the_command_reports_bad_input(tmp_path, capsys, text):
    path = tmp_path / "mine.rules"
    if text is not None:
        path.write_bytes(text)
    assert main([str(path)]) == 1
    assert capsys.readouterr().err
    assert not path.with_suffix(".proofs").exists()
