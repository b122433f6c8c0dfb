"""No value has a bit that `possible_ones` rules out. The proofs of rules assume this."""

import random

import pytest

from saphir.analysis.bits import _UNDERSTOOD, possible_ones
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import const
from saphir.ir.module import Function
from saphir.ir.semantics import Undefined, evaluate
from saphir.ir.types import Signature
from saphir.rules.prover.samples import sample
from saphir.rules.prover.typings import signatures


@pytest.mark.parametrize("op", sorted(_UNDERSTOOD, key=str), ids=str)
def test_an_opcode_keeps_within_its_mask(op):
    """Each operand is a constant, or anything within a mask, as in a step of an induction."""
    rng = random.Random(op.name)
    builder = Builder(Function("f", Signature(())).new_block())
    typings = [types for types in signatures(op) if types[0].is_int]
    for _ in range(200):
        type, *types = rng.choice(typings)
        masks = [sample(rng, t) for t in types]
        args = [
            builder.binary_const(ops.AND, builder.block.add_param(t), mask)
            if rng.random() < 0.7
            else const(t, mask)
            for t, mask in zip(types, masks, strict=True)
        ]
        ones = possible_ones(builder.emit(op, type, args))
        for _ in range(6):
            patterns = [
                mask if arg.op is ops.CONST else mask & rng.choice([-1, sample(rng, arg.type)])
                for arg, mask in zip(args, masks, strict=True)
            ]
            try:
                result = evaluate(op, type, types[-1], patterns)
            except Undefined:
                continue
            assert result & ~ones == 0, (type, masks, patterns)
