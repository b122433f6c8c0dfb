"""Holds every simplification rule against the semantics, on random instances of its pattern."""

import random
import sys
from pathlib import Path

import pytest

from saphir.ir import floats, ops
from saphir.ir.builder import Builder
from saphir.ir.graph import const
from saphir.ir.module import Function
from saphir.ir.semantics import Undefined, evaluate
from saphir.ir.typecheck import type_problem
from saphir.ir.types import I1, I64, SCALARS, Signature
from saphir.opt import folding, simplify_generated
from saphir.opt.folding import Folder
from saphir.rules.matcher import generate
from saphir.rules.reader import read_rules
from saphir.rules.scope import is_literal
from saphir.rules.simplification import Simplification

GENERATED = Path(simplify_generated.__file__)
LINES = GENERATED.read_text(encoding="utf-8").splitlines()
RULES = read_rules(GENERATED.with_name("simplify.rules").read_text(encoding="utf-8"), "rules")

FIRINGS = 40
ATTEMPTS = 4000
INPUTS = 12
STEPS = 200

TYPES = list(SCALARS.values())
INTS = [t for t in TYPES if t.is_int]
FLOATS = [t for t in TYPES if t.is_float]
POINTERS = [t for t in TYPES if t.is_pointer]
FLAGS = {name: flag for flag, name in ops.FLAG_NAMES.items()}
TO_FLOAT = ("sitofp", "uitofp", "fpext", "fptrunc")
FROM_FLOAT = ("fptosi", "fptoui", "fpext", "fptrunc")


class Misfit(Exception):
    """The types chosen so far cannot be completed."""


def pattern_of(rng, type, earlier=()):
    """Draw a value at an edge, at random, or related to an earlier one as guards ask."""
    if type.is_float:
        if rng.random() < 0.3:
            return floats.from_float(type, rng.uniform(-1, 1) * 10.0 ** rng.randint(-40, 40))
        edges = [0.0, 1.0, 2.0, 0.25, 3.0, 0.1, 2.0**127, 2.0**-149, 2.0**-1074, 1e999, 1e999 * 0]
        return floats.from_float(type, rng.choice(edges) * rng.choice([1, -1]))
    bit = 1 << rng.randrange(type.bits)
    near = rng.choice([-1, 0, 0, 1])
    choices = [near, rng.randint(-9, 9), rng.randrange(type.bits), rng.getrandbits(type.bits)]
    choices += [bit + near, -bit + near, (1 << type.bits - 1) + near, type.bits + near]
    choices += [(1 << rng.choice([7, 8, 16, 32])) + near, type.bits - rng.choice([1, 8, 16, 32])]
    for other in earlier[-2:]:
        choices += [other + near, other + near, type.bits - other, other ^ bit, 1 << other % 128]
    return rng.choice(choices) & type.mask


def literal(text, type):
    named = {"true": 1, "false": 0, "BITS": type.bits, "TOP": type.bits - 1}
    named |= {"MIN": 1 << type.bits - 1, "MAX": type.mask >> 1}
    if text in named:
        return named[text]
    return floats.from_float(type, float(text)) if "." in text else int(text, 0)


def result_types(node):
    op = None if node.is_leaf else ops.BY_NAME[node.head]
    if op is None or op is ops.SELECT:
        return TYPES
    if op.shape.endswith(("compare", "overflow")):
        return [I1]
    if op is ops.PTRADD or op is ops.INTTOPTR:
        return POINTERS
    if op is ops.BITCAST:
        return INTS + FLOATS
    return FLOATS if op.shape.startswith("float") or op.name in TO_FLOAT else INTS


class Instance:
    """A function that computes one rule's pattern."""

    def __init__(self, rng, rule):
        self.rng = rng
        self.function = Function("f", Signature(()))
        self.builder = Builder(self.function.new_block())
        self.bound = {}
        self.constants = []
        self.masked = "within" in [guard.head for guard in rule.guards]
        self.root = self.build(rule.pattern, self.pick([rule.pattern], TYPES))

    def pick(self, nodes, types):
        for node in nodes:
            types = [t for t in types if t in result_types(node) and self.fits(node, t)]
        if not types:
            raise Misfit
        return self.rng.choice(types)

    def fits(self, node, type):
        if node.is_leaf and node.head in self.bound and self.bound[node.head].type is not type:
            return False
        return all(
            self.bound.get(name, type) is type
            if name.isupper()
            else type.name in name.split("/") or getattr(type, f"is_{name}", False)
            for name in node.types
        )

    def build(self, node, type):
        self.pick([node], [type])
        self.bound.update({name: type for name in node.types if name.isupper()})
        if is_literal(node):
            return const(type, literal(node.head, type))
        if not node.is_leaf:
            return self.instruction(node, type)
        if node.head == "_" or node.head not in self.bound:
            self.bound[node.head] = self.constant(type) if "#" in node.head else self.input(type)
        return self.bound.pop("_") if node.head == "_" else self.bound[node.head]

    def constant(self, type):
        self.constants.append(pattern_of(self.rng, type, self.constants))
        return const(type, self.constants[-1])

    def input(self, type):
        param = self.builder.block.add_param(type)
        if self.masked and type.is_int:
            return self.builder.binary_const(ops.AND, param, pattern_of(self.rng, type))
        return param

    def instruction(self, node, type):
        op = ops.BY_NAME[node.head]
        types = self.operand_types(op, node, type)
        args = [self.build(arg, t) for arg, t in zip(node.args, types, strict=True)]
        if op.commutative and args[1].op is not ops.CONST and self.rng.random() < 0.5:
            args.reverse()
        flags = sum(FLAGS.get(name, 0) for name in node.flags)
        value = self.builder.emit(op, type, args, None, flags)
        if type_problem(value, self.function):
            raise Misfit
        return value

    def operand_types(self, op, node, type):
        if op.shape.endswith(("compare", "overflow")):
            types = {"float_compare": FLOATS, "overflow": INTS[1:]}.get(op.shape, INTS + POINTERS)
            return [self.pick(node.args, types)] * 2
        if op.shape == "convert":
            types = FLOATS if op.name in FROM_FLOAT else INTS if op is not ops.BITCAST else TYPES
            if op.name.endswith(("ext", "trunc")):
                widens = op.name.endswith("ext")
                types = [t for t in types if t is not type and (t.bits < type.bits) == widens]
            types = {ops.PTRTOINT: POINTERS, ops.INTTOPTR: [I64]}.get(op, types)
            return [self.pick(node.args, types)]
        if op is ops.SELECT:
            return [I1, type, type]
        return [type, I64] if op is ops.PTRADD else [type] * len(node.args)


def apply_rules(root):
    """Return the replacement, and the text of the rule that gave it."""
    lines = []

    def on_return(frame, event, _):
        if event == "return" and frame.f_code.co_filename == str(GENERATED):
            lines.append(LINES[frame.f_lineno - 1])

    builder = Builder.ahead_of(root)
    previous = sys.getprofile()
    sys.setprofile(on_return)
    try:
        replacement = simplify_generated.MATCHERS[root.op](root, builder)
    finally:
        sys.setprofile(previous)
    return replacement, lines[0].partition("  # ")[2]


def run(instructions, known):
    for value in instructions:
        if value not in known:
            args = [known.get(arg, arg.aux) for arg in value.args]
            known[value] = evaluate(value.op, value.type, value.args[-1].type, args, value.flags)


def check_refinement(rng, instance, before, replacement, text):
    root, block = instance.root, instance.builder.block
    after = block.instructions()
    assert replacement.type is root.type, text
    assert [type_problem(value, instance.function) for value in after] == [None] * len(after), text
    for _ in range(INPUTS):
        known = {}
        for param in block.params:
            known[param] = pattern_of(rng, param.type, instance.constants + list(known.values()))
        try:
            run(before, known)
        except Undefined:
            continue
        try:
            run(after, known)
        except Undefined as error:
            pytest.fail(f"{text}: {error}")
        results = [known[root], known.get(replacement, replacement.aux)]
        if not (root.type.is_float and all(floats.is_nan(root.type, r) for r in results)):
            assert results[0] == results[1], (text, root.type, instance.constants, known)


def rewriting_ends(instance, results):
    block = instance.builder.block
    instance.builder.ret(results)
    folder = Folder(Builder(block), pic=False)
    for _ in range(STEPS):
        for value in reversed(block.instructions()[:-1]):
            if not value.uses:
                value.remove()
        for value in block.instructions():
            replacement = folder.fold(value)
            if replacement is not None:
                value.replace_with(replacement)
                break
        else:
            return True
    return False


@pytest.mark.parametrize("opcode", sorted({rule.pattern.head for rule in RULES}))
def test_rules(opcode):
    never_fired = []
    for rule in RULES:
        if rule.pattern.head != opcode:
            continue
        rng = random.Random(rule.text)
        firings = 0
        for attempt in range(ATTEMPTS):
            if firings == FIRINGS or (firings and attempt > ATTEMPTS // 20):
                break
            try:
                instance = Instance(rng, rule)
            except Misfit:
                continue
            before = instance.builder.block.instructions()
            replacement, text = apply_rules(instance.root)
            if text == rule.text:
                firings += 1
                check_refinement(rng, instance, before, replacement, text)
                assert rewriting_ends(instance, [instance.root]), text
        if not firings:
            never_fired.append(rule.text)
    assert not never_fired


class Nest(Instance):
    """Its variables are instances of patterns too, so that one rule's result meets another's."""

    def __init__(self, rng, rule, rules):
        self.rules, self.depth = rules, 0
        super().__init__(rng, rule)

    def input(self, type):
        outer, self.depth = self.bound, self.depth + 1
        try:
            for _ in range(8 if self.rng.random() < 0.8 / self.depth**2 else 0):
                self.bound = {}
                try:
                    return self.build(self.rng.choice(self.rules).pattern, type)
                except Misfit:
                    continue
            return super().input(type)
        finally:
            self.bound, self.depth = outer, self.depth - 1


def endless_nests(rules, count):
    """List the outermost patterns of those nests that rewriting never finishes with."""
    rng, endless = random.Random(1), []
    while count:
        rule = rng.choice(rules)
        try:
            nest = Nest(rng, rule, rules)
        except Misfit:
            continue
        count -= 1
        # A second use changes which rules apply.
        kept = [value for value in operands_of(nest.root) if rng.random() < 0.1]
        if not rewriting_ends(nest, [nest.root, *kept]):
            endless.append(rule.text)
    return endless


def operands_of(value):
    return [found for arg in value.args for found in (arg, *operands_of(arg))]


def test_rewriting_ends_on_nests_of_patterns():
    assert endless_nests(RULES, 5000) == []


def test_a_cycle_that_needs_two_patterns_to_meet_is_found(monkeypatch):
    """From either pattern alone, these two rules end."""
    text = "(sub (abs x) y) => (sub y (abs x))\n(smin x y) => (abs x)"
    rules, names = read_rules(text, "cycle.rules"), {}
    exec(generate(rules, Simplification(), "cycle.rules"), names)
    monkeypatch.setattr(folding, "MATCHERS", names["MATCHERS"])
    assert rules[0].text in endless_nests(rules, 30)
