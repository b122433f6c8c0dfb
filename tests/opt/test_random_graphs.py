"""No pass, in no order, changes what a random program does."""

import random

import pytest

from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.ir.printer import print_module
from saphir.ir.target import Target
from saphir.opt import shared_slots
from saphir.opt.pipeline import PASS_NAMES, optimize, run_passes
from saphir.support.diagnostics import InternalError
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64
from saphir.transform.edges import split_edge
from tests.opt.comparison import behaviour, checking
from tools.fuzz.ir.graphs import random_module

IN_ORDER = [
    "readonly",
    "split-aggregates",
    "build-ssa",
    "dead-code",
    "clean-cfg",
    "infer-attributes",
    "inline",
    "thread-jumps",
    "switch-tables",
    "tail-recursion",
    "small-copies",
    "if-convert",
    "sink",
    "thread-states",
    "flatten-cfg",
    "delay-updates",
    "dead-symbols",
]


def check_passes(seed, names):
    module = random_module(seed)
    expected = behaviour(module)
    for name in names:
        run_passes(module, [name], X86_64("x86-64-v3"), checking())
        assert behaviour(module) == expected, f"seed {seed}: {name}, in {names}"


def check_level(seed, level):
    module = random_module(seed)
    expected = behaviour(module)
    optimize(module, X86_64("x86-64-v3"), checking(level))
    assert behaviour(module) == expected, f"seed {seed}"


def shuffled(seed, names):
    return ["split-aggregates", "build-ssa", *random.Random(seed).choices(names, k=10)]


def is_reducible(module):
    function = module.symbols["f"]
    analyses = Analyses(function, module, Target(), Context())
    order = analyses.order()
    return all(
        analyses.dominators().dominates(edge.target, block)
        for index, block in enumerate(order)
        for edge in block.succs
        if edge.target in order[: index + 1]
    )


def test_each_pass_in_order():
    for seed in range(60):
        check_passes(seed, IN_ORDER)


def test_threading():
    for seed in range(200, 320):
        check_passes(seed, ["build-ssa", "thread-jumps", "sink"])


def test_shared_slots(monkeypatch):
    monkeypatch.setattr(shared_slots, "_SMALLEST_SHARED", 1)
    for seed in range(400, 430):
        check_passes(seed, ["always-inline", "inline", "gvn", "dead-stores", "sink"])


def test_passes_in_any_order():
    for seed in range(100, 160):
        check_passes(seed, shuffled(seed, PASS_NAMES))


@pytest.mark.parametrize("level", range(4))
def test_whole_pipeline(level):
    for seed in range(1000 * level, 1000 * level + 40):
        check_level(seed, level)


def test_threading_keeps_graphs_reducible():
    irreducible = 0
    for seed in range(150):
        module = random_module(seed)
        run_passes(module, ["build-ssa", "clean-cfg"], Target(), Context())
        if is_reducible(module):
            run_passes(module, ["thread-jumps"], Target(), Context())
            assert is_reducible(module), seed
        else:
            irreducible += 1
    assert irreducible > 5


def test_output_is_deterministic():
    for seed in range(15):
        modules = [random_module(seed), random_module(seed)]
        for module in modules:
            optimize(module, X86_64(), Context(Options(level=2)))
        assert print_module(modules[0]) == print_module(modules[1])


def test_loops_are_kept_true_while_edges_are_split():
    for seed in range(40):
        module = random_module(seed)
        function = module.symbols["f"]
        analyses = Analyses(function, module, Target(), checking())
        loops = analyses.loops()
        edges = [e for block in analyses.order() for e in block.succs if e.target.label is None]
        for edge in edges:
            loops.add_split_edge(split_edge(edge))
        analyses.verify_loops()
        loops.add_block(function.entry.succs[0].target, Loop(loops, function.entry, []))
        with pytest.raises(InternalError, match="loop forest"):
            analyses.verify_loops()
