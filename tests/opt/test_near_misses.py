"""A pattern that is almost a rule's must not be rewritten as if it were.

The rules are proved, but their matchers are generated code. So each pattern is built with one thing
changed, and whatever the matcher then does must still be right.
"""

import copy
import random
from contextlib import suppress
from functools import partial
from itertools import cycle, product

import pytest

from saphir.ir.builder import Builder
from saphir.ir.graph import TRUE, const
from saphir.opt.simplify_generated import MATCHERS
from tests.opt.test_simplify_rules import (
    RULES,
    Instance,
    Misfit,
    apply_rules,
    check_refinement,
    literal,
)

TRIES = 100  # The types are drawn at random, and most do not fit together.


def changes(node):
    """Yield each way to miss one node, as new values of its fields."""
    if node.flags:
        yield {"flags": []}
    if node.types:
        yield {"types": []}
    if node.is_leaf:
        yield from ({"head": head} for head in ("other", "#other") if head != node.head)
    else:
        yield {"head": "other", "is_leaf": True, "args": []}


def near_misses(rule):
    nodes = rule.pattern.walk()
    for index, node in enumerate(nodes):
        for change in changes(node):
            if index or "head" not in change:
                missed = copy.copy(rule)
                missed.pattern = copy.deepcopy(rule.pattern)
                for field, value in change.items():
                    setattr(missed.pattern.walk()[index], field, value)
                yield missed


def instances(rng, rule, kind=Instance, count=3):
    found = []
    for _ in range(TRIES):
        with suppress(Misfit):
            found.append(kind(rng, rule))
        if len(found) == count:
            break
    return found


def rewrite(rng, instance, text):
    root, before = instance.root, instance.builder.block.instructions()
    replacement = MATCHERS[root.op](root, Builder.ahead_of(root))
    if replacement is not None:
        check_refinement(rng, instance, before, replacement, f"near {text}")
    return replacement


@pytest.mark.parametrize("part", range(4))
def test_what_is_rewritten_keeps_its_meaning(part):
    outcomes = []
    for rule in RULES[part::4]:
        rng = random.Random(rule.text)
        for missed in near_misses(rule):
            outcomes += [rewrite(rng, i, rule.text) is None for i in instances(rng, missed)]
    assert 0.3 < sum(outcomes) / len(outcomes) < 0.95


class Shared(Instance):
    """The node of the pattern that is called "shared" has a further user."""

    def instruction(self, node, type):
        value = super().instruction(node, type)
        if node.name == "shared":
            self.builder.select(TRUE, value, value)
        return value


def test_a_rule_that_needs_an_operand_to_die_leaves_a_shared_one_alone():
    for rule in RULES:
        rng = random.Random(rule.text)
        for index in [n for n, node in enumerate(rule.pattern.walk()) if node.once]:
            marked = copy.copy(rule)
            marked.pattern = copy.deepcopy(rule.pattern)
            marked.pattern.walk()[index].name = "shared"
            for instance in instances(rng, marked, Shared):
                assert apply_rules(instance.root)[1] != rule.text


class AtEnds(Instance):
    """Its constants are at the ends of their types, where sums wrap and guards must hold."""

    def __init__(self, ends, rng, rule):
        self.ends = cycle(ends)
        super().__init__(rng, rule)

    def constant(self, type):
        if not type.is_int:
            return super().constant(type)
        self.constants.append(literal(next(self.ends), type) & type.mask)
        return const(type, self.constants[-1])


def test_every_pair_of_extreme_constants():
    for rule in RULES:
        rng = random.Random(rule.text)
        count = len({node.head for node in rule.pattern.walk() if "#" in node.head})
        for ends in product(("0", "-1", "MIN", "MAX"), repeat=min(count, 2)) if count else ():
            for instance in instances(rng, rule, partial(AtEnds, ends), 1):
                rewrite(rng, instance, rule.text)
