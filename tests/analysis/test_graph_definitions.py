"""The graph analyses agree with their textbook definitions, on random graphs."""

import random

from saphir.analysis.call_graph import CallGraph
from saphir.analysis.manager import Analyses
from saphir.analysis.phi_placement import PhiPlacement
from saphir.ir.builder import Builder
from saphir.ir.module import Function, Module
from saphir.ir.target import Target
from saphir.ir.types import Signature
from saphir.support.options import Context


def random_graphs():
    for seed in range(400):
        rng = random.Random(seed)
        function = Function("f", Signature(()))
        blocks = [function.new_block() for _ in range(rng.randint(2, 22))]
        jumpiness = rng.random()
        for index, block in enumerate(blocks):
            for _ in range(rng.choice([1, 1, 2, 2, 2, 3, 0 if index else 1])):
                near = blocks[max(1, index - 1) : index + 3]
                block.add_edge(rng.choice(blocks[1:] if rng.random() < jumpiness else near), [])
        yield rng, function, Analyses(function, Module("m"), Target(), Context())


def reachable(start, avoiding=None):
    found, work = set(), [start]
    while work:
        block = work.pop()
        if block is not avoiding and block not in found:
            found.add(block)
            work += [edge.target for edge in block.succs]
    return found


def dominated_by(function):
    everything = reachable(function.entry)
    return {block: everything - reachable(function.entry, block) for block in everything}


def test_dominators():
    for _, function, analyses in random_graphs():
        expected, tree = dominated_by(function), analyses.dominators()
        assert set(analyses.order()) == set(tree.preorder) == set(expected)
        for a in function.blocks:
            assert tree.is_reachable(a) == (a in expected)
            assert {b for b in function.blocks if tree.dominates(a, b)} == expected.get(a, set())
        for block in expected:
            above = [a for a in expected if block in expected[a] and a is not block]
            assert tree.idom[block.id] is min(above, key=lambda a: len(expected[a]), default=None)
            assert tree.depth[block.id] == len(above)


def test_loops():
    for _, function, analyses in random_graphs():
        dominated = dominated_by(function)
        expected = {}
        for header in dominated:
            latches = {edge.source for edge in header.preds} & dominated[header]
            if latches:
                inside = {b for b in dominated[header] if reachable(b, header) & latches}
                expected[header] = inside | {header}
        loops = analyses.loops()
        assert {loop.header: set(loop.blocks()) for loop in loops.all} == expected
        for loop in loops.all:
            assert {b for b in function.blocks if loop.contains(b)} == expected[loop.header]
            assert loop.parent is None or loops.all.index(loop.parent) < loops.all.index(loop)
        for block in dominated:
            assert loops.depth(block) == sum(block in body for body in expected.values())


def test_iterated_frontier():
    for rng, function, analyses in random_graphs():
        dominated = dominated_by(function)
        frontiers = {
            x: {e.target for p in dominated[x] for e in p.succs} - (dominated[x] - {x})
            for x in dominated
        }
        placement = PhiPlacement(analyses.dominators())
        order = analyses.order()
        for _ in range(5):
            definitions = rng.sample(order, rng.randint(1, min(4, len(order))))
            expected = set()
            for _ in order:
                expected |= {y for x in (*definitions, *expected) for y in frontiers[x]}
            found = list(placement.iterated_frontier(definitions))
            assert set(found) == expected and len(found) == len(expected)

            readers = rng.sample(order, rng.randint(1, min(3, len(order))))
            live = set(readers)
            for _ in function.blocks:
                live |= {e.source for block in live for e in block.preds} - set(definitions)
            found = list(placement.live_frontier(definitions, readers))
            assert set(found) == expected & live and len(found) == len(set(found))


def test_call_graph():
    for seed in range(200):
        rng = random.Random(seed)
        module = Module("m")
        functions = [Function(f"f{index}", Signature(())) for index in range(rng.randint(1, 10))]
        calls = {caller: rng.choices(functions, k=rng.randrange(3)) for caller in functions}
        for caller in functions:
            module.add(caller)
            builder = Builder(caller.new_entry())
            for callee in calls[caller]:
                builder.call(callee.address, callee.signature, [])
            builder.ret([])
        below = {caller: set(calls[caller]) for caller in functions}
        for _ in functions:
            below = {f: below[f].union(*[below[g] for g in below[f]]) for f in functions}

        graph = CallGraph(module)
        assert graph.recursive == {f for f in functions if f in below[f]}
        place = graph.bottom_up.index
        for caller in functions:
            assert graph.use_count(caller) == sum(c.count(caller) for c in calls.values())
            assert all(place(g) < place(caller) or caller in below[g] for g in calls[caller])
