"""Z3's reading of each opcode agrees with `ir/semantics.py`, on edge and random values."""

import random

import pytest
import z3

from saphir.ir import floats, ops, semantics
from saphir.rules.prover.bitvectors import BitVectors
from saphir.rules.prover.integers import Integers
from saphir.rules.prover.opcodes import meaning
from saphir.rules.prover.samples import sample
from saphir.rules.prover.terms import Term, substitute, variable
from saphir.rules.prover.typings import signatures

SHAPES = ("int_", "float_", "overflow", "convert", "select", "ptradd")
OPCODES = [op for op in ops.ALL if op.shape.startswith(SHAPES)]
CONTEXT = z3.main_ctx()


def instances(op, count):
    """Yield an operation on unknowns, with values for them and what the semantics says of those."""
    rng = random.Random(op.name)
    for flags in (0, ops.NSW, ops.NUW, ops.IN_RANGE):
        for type, *types in signatures(op, flags):
            unknowns = [variable(f"v{n}", t.bits) for n, t in enumerate(types)]
            rows = []
            for _ in range(count):
                args = [sample(rng, t) for t in types]
                if types[0] is types[-1] and rng.random() < 0.1:
                    args[-1] = args[0]
                try:
                    rows.append((args, semantics.evaluate(op, type, types[-1], args, flags)))
                except semantics.Undefined:
                    rows.append((args, None))
            yield type, unknowns, *meaning(op, type, types[-1], unknowns, flags), rows


def at(expression, symbols, args):
    pairs = [(s, z3.BitVecVal(arg, s.size())) for s, arg in zip(symbols, args, strict=True)]
    return z3.simplify(z3.substitute(expression, *pairs))


@pytest.mark.parametrize("op", OPCODES, ids=str)
def test_bit_vectors_and_floats(op):
    checked = 0
    for type, unknowns, value, defined, rows in instances(op, 8):
        theory = BitVectors(CONTEXT)
        symbols = [theory.bits(unknown, unknown.detail[1]) for unknown in unknowns]
        bits, condition = theory.bits(value, type.bits), theory.truth(defined)
        for args, expected in rows:
            checked += 1
            assert bool(at(condition, symbols, args)) == (expected is not None), (type, args)
            if expected is None:
                continue
            if theory.facts:  # They relate the bits to a float.
                fits = z3.And(theory.facts)
                assert at(fits, [*symbols, bits], [*args, expected]), (type, args)
                if not floats.is_nan(type, expected):
                    assert not at(fits, [*symbols, bits], [*args, expected ^ 1]), (type, args)
            else:
                assert at(bits, symbols, args).as_long() == expected, (type, args)
    assert checked


@pytest.mark.parametrize("op", [op for op in OPCODES if op.shape.startswith("int")], ids=str)
def test_integers_allow_the_true_result(op):
    for type, unknowns, value, defined, rows in instances(op, 2):
        for args, expected in rows if type.bits in (1, 8, 64) else []:
            holds = defined == 0 if expected is None else defined & (value == expected)
            assert substitute(holds, dict(zip(unknowns, args, strict=True))) == 1
            if isinstance(holds, Term):
                theory, solver = Integers(CONTEXT), z3.SimpleSolver()
                solver.add([theory.exact(u) == arg for u, arg in zip(unknowns, args, strict=True)])
                solver.add(theory.truth(holds), *theory.facts)
                assert solver.check() == z3.sat, (type, args)


@pytest.mark.parametrize("op", [op for op in OPCODES if op.commutative], ids=str)
def test_operands_may_be_swapped(op):
    """The matcher tries both orders, and a proof is of the one that is written."""
    rng = random.Random(op.name)
    for flags in (0, ops.NSW, ops.NUW):
        for type, operand, _ in signatures(op, flags):
            for _ in range(30):
                a, b = sample(rng, operand), sample(rng, operand)
                one, other = [meaning(op, type, operand, args, flags) for args in ([a, b], [b, a])]
                assert one == other or (type.is_float and floats.is_nan(type, one[0]))
