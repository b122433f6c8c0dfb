"""Compiles expression trees, unoptimized, and holds their native results against `ir.semantics`."""

import ctypes
import random

from saphir.ir import floats, ops, semantics
from saphir.ir.builder import Builder
from saphir.ir.graph import ANY, const, vector_const
from saphir.ir.module import Function, Module
from saphir.ir.types import I1, I8, I64, PTR, Signature
from saphir.ir.verifier import verify_module
from saphir.runtime.loader import load
from saphir.support.options import Context, Options
from saphir.targets.x86_64.backend import compile_to_object
from tests.helpers import target_for
from tests.targets.aarch64 import emulation

STRIDE = 520  # Between operands in memory, which leaves them unaligned and with room to spare.
OPERANDS = 4


def run_natively(module, march="x86-64", level=0, pic=False):
    """Generate code for a module as it stands, with the checks on, and load it."""
    verify_module(module)
    options = Options(level, march, verify=True)
    options.pic = pic
    return load([compile_to_object(module, target_for(march), Context(options))], [])


def random_lane(rng, type):
    if type.is_float:
        if rng.random() < 0.15:
            special = [0, 1, floats.infinity(type), floats.nan(type)]
            return rng.choice(special) | rng.choice([0, floats.sign_bit(type)])
        whole = rng.choice([1, -1]) * random_lane(rng, I64) >> rng.choice([0, 0, 32, 56, 62])
        return floats.from_ratio(type, whole, rng.choice([1, 1, 2, 3]))
    power = 1 << rng.choice([rng.randrange(type.bits), 7, 15, 31, 32, 63, 0, 1, 2, 3])
    near = power + rng.choice([-1, 0, 0, 1])
    choices = [near, near, -near, rng.getrandbits(type.bits), rng.randrange(-2, 41)]
    return rng.choice(choices) & type.mask


def random_pattern(rng, type):
    lanes = tuple(random_lane(rng, type.element) for _ in range(type.lanes))
    return lanes if type.is_vector else lanes[0]


class Constant:
    def __init__(self, type, pattern):
        self.type, self.pattern = type, pattern

    def build(self, at, places, built):
        return (vector_const if self.type.is_vector else const)(self.type, self.pattern)

    def evaluate(self, inputs):
        return self.pattern

    def operands(self):
        return []

    def __repr__(self):
        return f"{self.type} {self.pattern}"


class Operand:
    """Read by a load that selection may fold, or else into a register, with garbage above it."""

    def __init__(self, type, index, foldable):
        self.type, self.index, self.foldable = type, index, foldable

    def build(self, at, places, built):
        type, place = self.type, places[self.index]
        if self not in built:
            if self.foldable:
                built[self] = at.load(type, place)
            elif type.is_int and not type.is_vector and type.bits <= 64:
                whole = at.emit(ops.VOLATILE_LOAD, I64, [place], ANY)
                built[self] = at.resize(whole, type, False)
            else:
                built[self] = at.emit(ops.VOLATILE_LOAD, type, [place], ANY)
        return built[self]

    def evaluate(self, inputs):
        return inputs[self.index]

    def operands(self):
        return [self]

    def __repr__(self):
        return f"{self.type} {'m' if self.foldable else 'r'}{self.index}"


class Apply:
    def __init__(self, op, type, args, flags=0, aux=None):
        self.op, self.type, self.args, self.flags, self.aux = op, type, args, flags, aux

    def build(self, at, places, built):
        if self not in built:
            args = [arg.build(at, places, built) for arg in self.args]
            built[self] = at.emit(self.op, self.type, args, self.aux, self.flags)
        return built[self]

    def evaluate(self, inputs):
        args = [arg.evaluate(inputs) for arg in self.args]
        return semantics.evaluate(
            self.op, self.type, self.args[-1].type, args, self.flags, self.aux
        )

    def operands(self):
        return [operand for arg in self.args for operand in arg.operands()]

    def __repr__(self):
        return f"({self.op}.{self.flags}:{self.type} {self.aux or ''} {self.args})"


class Branch(Apply):
    """A select, as control flow."""

    def __init__(self, condition, if_true, if_false):
        super().__init__(ops.SELECT, if_true.type, [condition, if_true, if_false])

    def build(self, at, places, built):
        if_false, if_true, condition = [arg.build(at, places, built) for arg in self.args[::-1]]
        join = at.function.new_block()
        for edge, value in zip(at.branch(condition, join, join), (if_true, if_false), strict=True):
            edge.add_arg(value)
        at.move_to_end(join)
        return join.add_param(self.type)


def check(trees, march, seed, trials=12, level=0, pattern=random_pattern, steer=None):
    """Each tree's result replaces its first operand in memory. No other byte may change.

    `steer` may change a tree's inputs. Return the numbers of the trees that ran.
    """
    module = Module("trees")
    for number, tree in enumerate(trees):
        function = Function(f"f{number}", Signature((PTR,)))
        module.add(function)
        at = Builder(function.new_entry())
        places = [at.offset(function.entry.params[0], n * STRIDE) for n in range(OPERANDS)]
        at.store(places[0], tree.build(at, places, {}))
        at.ret([])

    rng, cases, wanted = random.Random(seed), [], []
    for number, tree in enumerate(trees):
        types = {operand.index: operand.type for operand in tree.operands()}
        for _ in range(trials if types else 1):
            inputs = {index: pattern(rng, type) for index, type in types.items()}
            if 0 in types and types[0] is types.get(1) and rng.random() < 0.2:
                inputs[1] = inputs[0]
            try:
                if steer:
                    steer(rng, tree, inputs)
                expected = tree.evaluate(inputs)
            except semantics.Undefined:
                continue
            before = bytearray(rng.randbytes(OPERANDS * STRIDE))
            for index, type in types.items():
                data = semantics.to_bytes(type, inputs[index])
                before[index * STRIDE : index * STRIDE + len(data)] = data
            cases.append((number, bytes(before)))
            wanted.append((tree, inputs, expected))
    run = _run_each if target_for(march).name == "x86_64" else emulation.run_each
    results = run(module, march, level, cases)
    for (tree, inputs, expected), (_, before), after in zip(wanted, cases, results, strict=True):
        size = tree.type.size
        actual = semantics.from_bytes(I8 if tree.type is I1 else tree.type, after[:size])
        assert _canonical(tree.type, actual) == _canonical(tree.type, expected), (tree, inputs)
        assert after[size:] == before[size:], tree
    assert len(cases) > len(trees)
    return {number for number, _ in cases}


def _run_each(module, march, level, cases):
    library = run_natively(module, march, level)
    for number, before in cases:
        memory = ctypes.create_string_buffer(before, len(before))
        ctypes.CFUNCTYPE(None, ctypes.c_void_p)(library.address(f"f{number}"))(memory)
        yield memory.raw


def _canonical(type, pattern):
    """Which NaN comes out is not specified."""
    lanes = pattern if type.is_vector else (pattern,)
    lane = type.element
    return ["nan" if lane.is_float and floats.is_nan(lane, p) else p for p in lanes]
