"""Every selection rule fires in some function that then runs, and computes what the IR says.

Instances are drawn from the rules' own patterns. The matchers are generated with a probe in each
rule, so a rule that no instance reaches fails the test.
"""

import importlib
import random
from collections import Counter

import pytest

from saphir.rules.files import RULE_FILES
from saphir.rules.matcher import Dialect, generate
from saphir.rules.reader import read_rules
from tests.helpers import ROOT, can_run, needs_x86_64
from tests.targets.aarch64.emulation import needs_arm
from tests.targets.rule_instances import Instance, steer, typed_patterns
from tests.targets.x86_64.expressions import check

LEVELS = ["x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"]
RUNS = 3  # The fewest functions that each rule must have been part of.
ROUNDS = 9


class Probed(Dialect):
    """Like another dialect, but each rule notes the function that it fires in."""

    def __init__(self, dialect):
        vars(self).update(vars(dialect))
        self.dialect, self.guard, self.may_look_into = dialect, dialect.guard, dialect.may_look_into

    def result(self, node, scope):
        probe = f"fired.add(({scope.rule.text!r}, s.analyses.function.name))"
        return [probe, *self.dialect.result(node, scope)]


class Selection:
    def __init__(self, monkeypatch, target, edit=str):
        self.rules, self.fired, self.runs = [], set(), Counter()
        for name, dialect in RULE_FILES:
            if name.startswith(f"targets/{target}/"):
                rules = read_rules(edit((ROOT / "src/saphir" / name).read_text("utf-8")), name)
                names = {"fired": self.fired}
                exec(generate(rules, Probed(dialect), name), names)
                module = "saphir." + name.replace(".rules", "_generated").replace("/", ".")
                monkeypatch.setattr(importlib.import_module(module), "MATCHERS", names["MATCHERS"])
                self.rules += rules

    def run(self, rng, march, instances):
        trees = [Instance(rng, rule, *typed).tree for rule, typed in instances]
        self.fired.clear()
        ran = check(trees, march, rng.random(), trials=8, steer=steer)
        self.runs.update(text for text, function in self.fired if int(function[1:]) in ran)

    def lacking(self, rules):
        return [rule for rule in rules if self.runs[rule.text] < RUNS]

    def run_all(self, marches, rules=None, rounds=ROUNDS):
        """Return the rules that have not run often enough."""
        rng, rules = random.Random(1), rules or self.rules
        for number, march in enumerate(marches):
            # Each typing runs at every other level, since neighbours differ in few rules.
            every = [(rule, typed) for rule in rules for typed in typed_patterns(rule)]
            self.run(rng, march, every[number % 2 :: 2] if marches[1:] else every)
        for number in range(rounds):
            for march in marches[::2]:
                wanted = self.lacking(rules) * (2 << number)
                if wanted:
                    self.run(rng, march, [(r, rng.choice(typed_patterns(r))) for r in wanted])
        return [rule.text for rule in self.lacking(rules)]


@needs_x86_64
def test_x86_64(monkeypatch):
    marches = [march for march in LEVELS if can_run(march)]
    if "x86-64-v3" not in marches:
        Selection(monkeypatch, "x86_64").run_all(marches, rounds=4)
        pytest.skip("the rules that ran agree, but others need -march=x86-64-v3")
    assert Selection(monkeypatch, "x86_64").run_all(marches) == []


@needs_arm
def test_aarch64(monkeypatch):
    assert Selection(monkeypatch, "aarch64").run_all(["armv8-a"]) == []


def with_rule(monkeypatch, rule):
    """Put a rule ahead of those for comparisons or of the others, whichever it belongs with."""
    start = "; Against zero." if "holds" in rule else "; Memory."
    selection = Selection(monkeypatch, "x86_64", lambda text: text.replace(start, rule))
    return selection.run_all(["x86-64"], [r for r in selection.rules if r.text == rule], rounds=4)


@needs_x86_64
@pytest.mark.parametrize(
    "rule",
    [
        "(slt x #c) => (holds le (CMPb x #c)) if (is_immediate #c) (ne #c 0)",
        "(flt x y) => (holds b (UCOMIf x y)) if (has sse2)",
        "(zext:i64 x:i16) => (MOV32 x) if (has sse2)",
        "(ashr x:i32 #c) => (SHRn x (and #c TOP)) if (has sse2)",
    ],
)
def test_a_wrong_rule_is_caught(monkeypatch, rule):
    with pytest.raises(AssertionError, match=r"\[i|\[f"):
        with_rule(monkeypatch, rule)


@needs_x86_64
def test_a_rule_that_never_fires_is_reported(monkeypatch):
    rule = "(add x y) => (ADDn x y) if (has telepathy)"
    assert with_rule(monkeypatch, rule) == [rule]
