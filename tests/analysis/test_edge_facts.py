"""What one comparison with a constant says about another is exactly what enumeration finds."""

from itertools import product

from saphir.analysis.edge_facts import EdgeFacts
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import const
from saphir.ir.module import Function
from saphir.ir.semantics import evaluate
from saphir.ir.types import I1, I8, Signature

COMPARISONS = [ops.EQ, ops.NE, ops.SLT, ops.SLE, ops.ULT, ops.ULE]


def test_comparisons_with_constants():
    function = Function("f", Signature((I8,)))
    x = function.new_entry().params[0]
    builder = Builder(function.entry)
    true_for = {}
    for op, number, step in product(COMPARISONS, [0, 1, 127, 128, 255], [1, -1]):
        test = builder.compare(op, *[x, const(I8, number)][::step])
        true_for[test] = {n for n in range(256) if evaluate(op, I1, I8, [n, number][::step])}

    for fact, taken in true_for.items():
        builder.move_to_end(function.new_block())
        edges = builder.branch(fact, function.new_block(), function.new_block())
        for edge, possible in zip(edges, [taken, set(range(256)) - taken], strict=True):
            for claim, holds in true_for.items():
                outcomes = {n in holds for n in possible}
                found = EdgeFacts(edge, [None] * function.block_count).constant(claim, [])
                if len(outcomes) == 2:
                    assert found is None
                elif outcomes and 0 < len(holds) < 256:
                    assert found == outcomes.pop()
                elif outcomes:
                    assert found in (None, outcomes.pop())
