"""Trip counts, recurrences and claims that a counter cannot wrap, against brute force at 8 bits."""

import itertools
import random

import pytest

from saphir.analysis.manager import Analyses
from saphir.analysis.scev import Evolution
from saphir.analysis.sums import Operation
from saphir.analysis.trip_count import trip_count
from saphir.ir import ops
from saphir.ir.parser import parse_module
from saphir.ir.semantics import evaluate
from saphir.ir.target import Target
from saphir.ir.types import I1, I8, I64
from saphir.support.location import Source
from saphir.support.options import Context

EDGES = [0, 1, 2, 5, 126, 127, 128, 129, 250, 254, 255]

LOOP = """sir 1
func @f(i8 %start, i8 %limit) {{
entry:
  %guard = {guard}
  branch %guard, loop({start}), done
loop(i8 %i):
  %signed = sext i64 %i
  %unsigned = zext i64 %i
  %next = add i8 %i, {step}
  %more = {test} i8 {operands}
  branch %more, loop(%next), done
done:
  return
}}
"""


class Loop:
    """`for (i = start; ; i += step)`, whose start and limit are constants or else parameters."""

    def __init__(self, test, step, tested, swapped, start="%start", limit="%limit", guarded=False):
        self.shape = (test, step, tested, swapped, start, limit, guarded)
        order = -1 if swapped else 1
        text = LOOP.format(
            guard=f"{test} i8 {', '.join([str(start), str(limit)][::order])}"
            if guarded
            else "eq i8 %start, %start",
            start=start,
            step=step,
            test=test,
            operands=", ".join([tested, str(limit)][::order]),
        )
        module = parse_module(Source("loop.sir", text))
        self.function = module.symbols["f"]
        analyses = Analyses(self.function, module, Target(), Context())
        (loop,) = analyses.loops().all
        self.header = loop.header
        self.evolution = Evolution(loop, analyses)
        self.count = trip_count(self.evolution, loop.exit_edges()[0])

    def run(self, start, limit):
        """List the counter's values, and say whether the loop ended."""
        test, step, tested, swapped, _, _, guarded = self.shape

        def holds(value):
            return evaluate(ops.BY_NAME[test], I1, I8, [value, limit][:: -1 if swapped else 1])

        if guarded and not holds(start):
            return [], True
        values = [start]
        while len(values) <= 256:
            following = values[-1] + step & 255
            if not holds(following if tested == "%next" else values[-1]):
                return values, True
            values.append(following)
        return values, False

    def value(self, sum, start, limit):
        total = sum.constant
        for term, coefficient in sum.terms.items():
            if isinstance(term, Operation):
                operands = [self.value(operand, start, limit) for operand in term.operands]
                total += coefficient * evaluate(
                    term.op, term.type, term.operands[-1].type, operands
                )
            else:
                total += coefficient * (start, limit)[term.aux]
        return total & sum.type.mask

    def check(self, start, limit):
        """Check every claim, and return whether a trip count was among them."""
        case = (self.shape, start, limit)
        values, ended = self.run(start, limit)
        for extension in self.header.instructions()[:2]:
            recurrence = self.evolution.recurrence(extension)
            horizon = min([self.value(h, start, limit) for h in recurrence.horizons], default=256)
            base, step = (self.value(s, start, limit) for s in (recurrence.base, recurrence.step))
            for k, value in enumerate(values[: horizon + 1]):
                expected = I8.signed(value) if extension.op is ops.SEXT else value
                assert I64.signed(base + k * step & I64.mask) == expected, case

        if self.count is None or not values:
            return False
        for small, large in self.count.provisos:
            if self.value(small, start, limit) > self.value(large, start, limit):
                return False
        assert ended and self.value(self.count.last, start, limit) == len(values) - 1, case
        return True


def shapes(test):
    return itertools.product([test], [1, -1, 2, -2, 3, -7], ["%i", "%next"], [False, True])


TESTS = ["ne", "slt", "sle", "ult", "ule"]


@pytest.mark.parametrize("test", TESTS)
def test_symbolic_bounds(test):
    counted = 0
    for shape in shapes(test):
        for guarded in (False, True):
            loop = Loop(*shape, guarded=guarded)
            counted += sum(loop.check(*bounds) for bounds in itertools.product(EDGES, EDGES[::2]))
    assert counted > 500


@pytest.mark.parametrize("test", TESTS)
def test_constant_bounds(test):
    dice = random.Random(test)
    counted = 0
    for shape in shapes(test):
        for _ in range(15):
            start, limit = dice.choice(EDGES), dice.choice(EDGES)
            written = dice.choice([(start, limit), (start, "%limit"), ("%start", limit)])
            counted += Loop(*shape, *written, dice.random() < 0.5).check(start, limit)
    assert counted > 50


@pytest.mark.parametrize(
    ("shape", "start", "limit", "guarded"),
    [
        (("ult", 1, "%next", False), 0, "%limit", False),
        (("ult", 1, "%next", False), "%start", "%limit", True),
        (("ne", 1, "%next", False), 0, "%limit", True),
        (("ne", -1, "%next", False), "%start", 0, True),
        (("ult", 3, "%next", False), 0, 200, False),
    ],
)
def test_the_usual_unsigned_counters_are_exact(shape, start, limit, guarded):
    loop = Loop(*shape, start, limit, guarded)
    assert loop.evolution.counter_of(loop.header.params[0]).is_exact(signed=False)
