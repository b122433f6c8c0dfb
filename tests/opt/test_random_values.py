"""The passes that reason about values and memory keep what random SSA programs compute."""

import random

import pytest

from saphir.ir.graph import const
from saphir.ir.interpreter import Interpreter
from saphir.ir.module import Module
from saphir.ir.target import Target
from saphir.ir.types import I8, I32
from saphir.opt.pipeline import run_passes
from saphir.support.options import Context, Options
from tools.fuzz.calls import interpret
from tools.fuzz.ir.values import COMPARISONS, RandomValues, add_function

PASSES = ["simplify", "gvn", "dead-stores", "if-convert", "division"]
PASSES += ["sccp", "ranges", "reassociate", "pre"]


def check(seed):
    """Return the number of calls that are defined, and so were compared."""
    program = RandomValues(seed)
    module, calls = program.module, map(program.call, range(4))
    expected = [(call, did) for call in calls if (did := interpret(module, "f", call)).is_defined]
    for name in random.Random(seed).choices(PASSES, k=3) + PASSES:
        run_passes(module, [name], Target(), Context(Options(level=2, verify=True)))
        for call, outcome in expected:
            assert interpret(module, "f", call) == outcome, f"seed {seed}, after {name}"
    return len(expected)


@pytest.mark.parametrize("start", range(0, 200, 50))
def test_random_programs(start):
    assert sum(check(seed) for seed in range(start, start + 50)) > 100


def chain_of_tests(rng, points):
    """Compare x with y and with nearby constants, and return how many tests went one way."""
    module = Module("chain")
    function, b = add_function(module, "main", (I8, I8), (I32,))
    x, y = function.entry.params
    done = function.new_block()
    result = done.add_param(I32)
    for passed in range(4):
        other = y if rng.random() < 0.25 else const(I8, rng.choice(points))
        test = b.compare(rng.choice(COMPARISONS), *rng.sample([x, other], 2))
        onward = function.new_block()
        for edge in b.branch(test, *rng.sample([onward, done], 2)):
            edge.set_args([const(I32, passed // 2)] if edge.target is done else [])
        b.move_to_end(onward)
    b.ret([b.resize(x, I32, signed=False)])
    b.move_to_end(done)
    b.ret([result])
    return module


@pytest.mark.parametrize("passes", [["gvn"], ["simplify", "if-convert", "gvn"]], ids=",".join)
def test_chains_of_comparisons(passes):
    rng = random.Random(0)
    for _ in range(400):
        centres = rng.sample([0, 5, 128, 200], 2)
        points = [(centre + near) & 255 for centre in centres for near in range(-2, 3)]
        module = chain_of_tests(rng, points[1:4] + points[6:9])
        inputs = [(x, y) for x in points for y in (points[2], points[7])]
        before = Interpreter(module)
        expected = [before.call("main", *pair) for pair in inputs]
        run_passes(module, passes, Target(), Context(Options(level=2, verify=True)))
        after = Interpreter(module)
        assert [after.call("main", *pair) for pair in inputs] == expected
