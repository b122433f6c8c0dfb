"""Estimated probabilities and frequencies, on one small function for each heuristic."""

import pytest

from saphir.analysis.frequency import Frequencies
from saphir.analysis.manager import Analyses
from saphir.ir.parser import parse_module
from saphir.ir.target import Target
from saphir.support.location import Source
from saphir.support.options import Context


def frequencies(body):
    """Return the frequency of each block, in the order of the text."""
    text = f"sir 1\nfunc @g()\nfunc @f(i32 %x, i32 %y) {{\n{body}\n}}\n".replace("; ", "\n")
    module = parse_module(Source("test.sir", text))
    (function,) = module.functions()
    estimate = Frequencies(Analyses(function, module, Target(), Context()))
    return [estimate.of(block) for block in function.blocks]


@pytest.mark.parametrize(
    ("test", "hint", "arm", "low", "high"),
    [
        ("slt i32 %x, %y", "", "jump done", 0.5, 0.5),
        ("eq i32 %x, %y", "", "jump done", 0.2, 0.45),
        ("ne i32 %x, %y", "", "jump done", 0.55, 0.8),
        ("slt i32 %x, 0", "", "jump done", 0.2, 0.45),
        ("slt i32 %x, %y", "", "call @g(); jump done", 0.2, 0.45),
        ("ne i32 %x, %y", "unlikely", "jump done", 0.001, 0.05),
        ("ne i32 %x, %y", "", "call @g(); unreachable", 0, 0.001),
    ],
)
def test_the_share_of_an_arm(test, hint, arm, low, high):
    body = f"%c = {test}; branch %c, arm {hint}, done; arm:; {arm}; done:; return"
    entry, taken, done = frequencies(body)
    assert entry == 1 and low <= taken <= high
    assert done == pytest.approx(1 if "jump" in arm else 1 - taken)


def test_loops_multiply_and_give_back_what_entered_them():
    entry, outer, inner, latch, done = frequencies(
        "%c = slt i32 %x, %y; jump outer; outer:; jump inner; inner:; branch %c, inner, latch; "
        "latch:; branch %c, outer, done; done:; return"
    )
    assert outer > 5 and inner == pytest.approx(outer * outer)
    assert latch == pytest.approx(outer) and done == pytest.approx(entry)


def test_an_endless_loop_has_a_finite_frequency():
    assert 10 <= frequencies("jump loop; loop:; jump loop")[1] < 1e4
