"""The rule language's reader and generator."""

import pytest

from saphir.rules.files import RULE_FILES, generated_module
from saphir.rules.matcher import generate
from saphir.rules.reader import read_rules
from saphir.rules.simplification import Simplification
from saphir.support.diagnostics import CompileError


def compile_rules(text):
    return generate(read_rules(text, "test.rules"), Simplification(), "test.rules")


@pytest.mark.parametrize(("name", "dialect"), RULE_FILES, ids=[name for name, _ in RULE_FILES])
def test_generated_module_is_fresh(name, dialect):
    path, text = generated_module(name, dialect)
    is_fresh = path.read_text(encoding="utf-8") == text
    assert is_fresh, "run `python -m saphir.rules`"


def test_braces_vary_together_and_brackets_apart():
    rules = read_rules("({a|b} [c|d]) => {e|}f  ; comment", "test.rules")
    assert [rule.text for rule in rules] == [
        "(a c) => ef",
        "(a d) => ef",
        "(b c) => f",
        "(b d) => f",
    ]


def test_a_definition_takes_the_marks_of_its_use():
    (rule,) = read_rules("let (neg x) = (sub 0 x)\nn@(neg.nsw!:T #c) => n", "test.rules")
    node = rule.pattern
    assert [part.head for part in node.walk()] == ["sub", "0", "#c"]
    assert (node.name, node.flags, node.once, node.types) == ("n", ["nsw"], True, ["T"])


def test_tests_are_shared():
    code = compile_rules("(sub x 0) => x\n(sub x (sub x y)) => y\n(sub x 1) => (add x -1)")
    assert code.count("v1.op is CONST") == 1


def test_a_rule_does_not_pass_one_that_may_match_too():
    code = compile_rules("(sub x 0) => x\n(sub x x) => 0\n(sub x 1) => (add x -1)")
    assert code.index("(sub x x)") < code.index("(sub x 1)")


@pytest.mark.parametrize(
    ("rule", "orders"),
    [("(add (sub x y) y) => x", 2), ("(and x x) => x", 1), ("(add x 0) => x", 1)],
)
def test_commutative_operands(rule, orders):
    assert compile_rules(rule).count(rule) == orders


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("(add x 0", "ends too early"),
        ("(add x 0) x", "expected '=>'"),
        ("(plus x 0) => x", "'plus' is not an opcode"),
        ("(add x) => x", "operands of 'add' is 2"),
        ("(add x 0) => (abs x x)", "operands of 'abs' is 1"),
        ("(add x 0) => y", "does not bind 'y'"),
        ("(add.fast x 0) => x", "'fast' is not a flag"),
        ("(add x:i7 0) => x", "'i7' is not a type"),
        ("(add x 0q) => x", "'0q' is not a number"),
        ("(add x y) => x if (eq y 0)", "'y' is not a constant"),
        ("(add x #c) => (zext (trunc x))", "needs a type"),
        ("({add|sub} x {0|1|2}) => x", "differ in number"),
        ("(add x #c) => x\n(add x 0) => x", "hidden by the one at test.rules:1"),
    ],
)
def test_errors(text, message):
    with pytest.raises(CompileError, match=r"^test\.rules:\d:1: error: ") as error:
        compile_rules(text)
    assert message in str(error.value)
