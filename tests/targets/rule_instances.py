"""Makes expression trees that a selection rule may match, and inputs that put them to the test."""

from functools import cache

from saphir.ir import ops
from saphir.ir.graph import ANY
from saphir.ir.types import F32, F64, I1, I8, I16, I32, I64, PTR, VOID
from saphir.rules.prover.typings import typings
from saphir.rules.reader import Node, Rule
from saphir.rules.scope import is_literal
from tests.targets.x86_64.expressions import (
    OPERANDS,
    Apply,
    Branch,
    Constant,
    Operand,
    random_pattern,
)

# The other types never reach the rules.
TYPES = (I1, I8, I16, I32, I64, F32, F64, PTR)
COMPARISONS = [op for op in ops.ALL if op.shape.endswith("compare")]


@cache
def typed_patterns(rule):
    """List the ways to type what a rule computes. A load becomes a leaf, and a store its value."""

    def pure(node):
        if node.head.endswith("store"):
            return pure(node.args[1])
        is_load = node.head.endswith("load")
        args = [] if is_load else [pure(arg) for arg in node.args]
        copy = Node(node.head, args, node.is_leaf or is_load)
        copy.types, copy.name, copy.flags = node.types, node.name, node.flags
        return copy

    pattern = pure(rule.pattern)
    found = typings(Rule(pattern, rule.result, [], rule.text, rule.location))
    return [(pattern, t) for t in found if all(type in TYPES for type in t.values())]


class Instance:
    def __init__(self, rng, rule, pattern, typing):
        self.rng, self.typing = rng, typing
        self.guards = {guard.head for guard in rule.guards}
        self.bound, self.operands, self.numbers = {}, [], []
        if rule.pattern.head == "store" and pattern.args:  # It updates the place of the result.
            self.bound["load"] = self.operand(typing[pattern], True)
        special = self.guards & {"compares_pairs", "is_chain", "fills_field"}
        tree = getattr(self, *special)(typing[pattern]) if special else self.build(pattern)
        if rule.pattern.head == "volatile_store":
            tree = VolatileCopy(tree)
        self.tree = tree if rule.pattern.head.endswith("store") else self.consume(tree)

    def build(self, node):
        type = self.typing[node]
        if is_literal(node):
            return Constant(type, (1 if node.head == "true" else int(node.head, 0)) & type.mask)
        if not node.is_leaf:
            tree = Apply(ops.BY_NAME[node.head], type, [self.build(arg) for arg in node.args])
            tree.flags = ops.IN_RANGE * ("inrange" in node.flags)
            if tree.op in (ops.FPTOSI, ops.FPTOUI) and not node.flags:
                tree.flags = self.rng.choice([0, ops.IN_RANGE])
            return tree
        if node.head == "_" or node.head not in self.bound:
            self.bound[node.head] = self.leaf(node.head, type)
        return self.bound[node.head]

    def leaf(self, name, type):
        if name[0] == "#":
            return self.constant(type)
        if type is I1 and not name.endswith("load") and self.rng.random() < 0.7:
            return self.comparison()
        foldable = name == "load" or (name != "volatile_load" and self.rng.random() < 0.35)
        return self.operand(type, foldable)

    def operand(self, type, foldable=False):
        if len(self.operands) == OPERANDS:
            alike = [operand for operand in self.operands if operand.type is type]
            return self.rng.choice(alike) if alike else self.constant(type)
        self.operands.append(Operand(type, len(self.operands), foldable))
        return self.operands[-1]

    def constant(self, type):
        """Guards look for counts, runs of ones, small numbers, and relations among those."""
        rng = self.rng
        if type.is_float:
            return Constant(type, random_pattern(rng, type))
        count, run = rng.randrange(type.bits), (2 << rng.randrange(type.bits)) - 1
        page = (rng.randrange(1, 4096) << 12) + rng.choice([-1, 0, 1])
        small = rng.choice([rng.randrange(40), 4095, 4096, page, (1 << count) + 1])
        choices = [count, rng.randrange(5), small, -small, run, run << count, 1 << count]
        choices += [rng.choice([3, 5, 9]) << count, random_pattern(rng, type)]
        for other in self.numbers[-1:]:
            choices += [type.bits - other, run << other % 64, count, rng.randrange(5)]
        self.numbers.append(rng.choice(choices) & type.mask)
        return Constant(type, self.numbers[-1])

    def comparison(self):
        op = self.rng.choice(COMPARISONS)
        type = self.rng.choice([F32, F64] if op.shape.startswith("float") else [I32, I64])
        other = self.rng.choice([self.operand, self.constant])(type)
        return Apply(op, I1, self.rng.sample([self.operand(type), other], 2))

    def consume(self, tree):
        """Selection looks at what uses a result, and at whether the operands live on."""
        rng, type, args = self.rng, tree.type, getattr(tree, "args", [])
        if "just_computed" in self.guards:
            return Apply(ops.SELECT, args[0].type, [tree, self.constant(args[0].type), args[0]])
        if type is I1 and rng.random() < 0.7:
            arm = rng.choice([I8, I32, I64, F64])
            arms = [Constant(arm, 0x40), Constant(arm, 0x25)]
            if rng.random() < 0.6:
                return Branch(tree, *arms)
            return Apply(ops.SELECT, arm, [tree, *arms])
        if type.is_int and rng.random() < 0.3:
            for operand in self.operands:
                if operand.type is type:
                    tree = Apply(ops.XOR, type, [tree, operand])
        if type.is_int and type.bits < 64 and rng.random() < 0.6:
            return Apply(ops.ZEXT, I64, [tree])  # It shows what a rule leaves in the upper bits.
        return tree

    # These guards look beyond their rule's pattern.

    def is_chain(self, type):
        parts = [self.comparison(), self.comparison()]
        return Apply(self.rng.choice([ops.AND, ops.OR]), type, parts)

    def compares_pairs(self, type):
        high, low = [[self.operand(I64), self.operand(I64)] for _ in range(2)]
        lower = Apply(self.rng.choice([ops.ULT, ops.ULE]), I1, low)
        tie = Apply(ops.AND, I1, [Apply(ops.EQ, I1, high), lower])
        return Apply(ops.OR, type, [Apply(self.rng.choice([ops.SLT, ops.ULT]), I1, high), tie])

    def fills_field(self, type):
        start = self.rng.randrange(1, type.bits - 1)
        field = (1 << self.rng.randrange(1, type.bits - start)) - 1 << start
        kept = Apply(ops.AND, type, [self.operand(type), Constant(type, field ^ type.mask)])
        moved = Apply(ops.SHL, type, [self.operand(type), Constant(type, start)])
        return Apply(ops.OR, type, [kept, Apply(ops.AND, type, [moved, Constant(type, field)])])


class VolatileCopy(Apply):
    """A value that has been through a volatile store."""

    def __init__(self, tree):
        super().__init__(ops.SELECT, tree.type, [Constant(I1, 1), tree, tree])

    def build(self, at, places, built):
        at.emit(ops.VOLATILE_STORE, VOID, [places[0], self.args[1].build(at, places, built)], ANY)
        return at.load(self.type, places[0])


def steer(rng, tree, inputs):
    """Put the operands of comparisons next to each other, where `<` and `<=` part ways."""
    for arg in getattr(tree, "args", []):
        steer(rng, arg, inputs)
    if getattr(tree, "op", None) is ops.SHL and tree.flags and isinstance(tree.args[1], Operand):
        inputs[tree.args[1].index] %= tree.type.bits
    if getattr(tree, "op", None) in COMPARISONS and rng.random() < 0.6:
        for side, other in (tree.args, tree.args[::-1]):
            if isinstance(side, Operand):
                near = other.evaluate(inputs) + rng.choice([-1, 0, 0, 1])
                inputs[side.index] = near & side.type.mask
                return
