"""GVN-PRE keeps what a program does, and makes no run of it longer."""

from collections import Counter

import pytest

from saphir.ir.builder import Builder
from saphir.ir.module import Function
from saphir.ir.parser import parse_module
from saphir.ir.printer import print_module
from saphir.ir.target import Target
from saphir.ir.types import Signature
from saphir.opt.pipeline import run_passes
from saphir.opt.pre.costs import is_free
from saphir.support.location import Source
from saphir.support.options import Context, Options
from tools.fuzz.calls import interpret
from tools.fuzz.ir.redundancy import RandomRedundancy


def with_meter(module):
    """Copy a module, with a call of `tick` before each operation that costs something."""
    copy = parse_module(Source("copy", print_module(module)))
    tick = Function("tick", Signature(()))
    copy.add(tick)
    for block in copy.symbols["f"].blocks:
        for value in block.instructions():
            if value.uses and not is_free(value):
                Builder.ahead_of(value).call(tick.address, tick.signature, [])
    return copy


def outcome(module, call):
    ticks = []
    return interpret(module, "f", call, tick=lambda: ticks.append(1)), len(ticks)


def check(seed, passes):
    """Return the passes' counters, and how many runs were compared and got shorter."""
    program = RandomRedundancy(seed)
    module = program.module
    context = Context(Options(level=2, verify=True))
    run_passes(module, ["build-ssa", "dead-code"], Target(), context)
    before = with_meter(module)
    context.diagnostics.counters = events = Counter()
    run_passes(module, [*passes, "dead-code"], Target(), context)
    after = with_meter(module)
    for _ in range(5):
        call = program.call()
        expected, old_length = outcome(before, call)
        if not expected.is_defined:
            continue
        result, length = outcome(after, call)
        assert result == expected, f"seed {seed}"
        assert length <= old_length, f"seed {seed}"
        events["runs", "shorter"] += length < old_length
    return events


def test_no_run_gets_longer():
    events = sum([check(seed, ["pre"]) for seed in range(250)], Counter())
    assert events["runs", "shorter"] > 300
    assert events["pre", "parameters added"] > 100
    assert events["pre", "instructions hoisted"] > 10
    assert events["pre", "edges split"] > 20


@pytest.mark.parametrize("name", ["sccp", "ranges", "reassociate", "dead-stores"])
def test_other_passes_on_these_graphs(name):
    events = sum([check(seed, [name]) for seed in range(1000, 1060)], Counter())
    assert any(origin == name for origin, _ in events)
