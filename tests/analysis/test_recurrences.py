"""Recurrences of any degree, alone and nested, and the predicates of checks, by brute force."""

import itertools
import math
import random

import pytest

from saphir.analysis.manager import Analyses
from saphir.analysis.nested_recurrences import nested_recurrence
from saphir.analysis.predicates import Predicates
from saphir.analysis.recurrences import binomial, chain
from saphir.analysis.scev import Evolution
from saphir.analysis.sums import Operation, number, upper_bound
from saphir.analysis.trip_count import latch_count
from saphir.ir import ops
from saphir.ir.interpreter import Interpreter
from saphir.ir.parser import parse_module
from saphir.ir.semantics import evaluate
from saphir.ir.target import Target
from saphir.ir.types import I8, I32, I64
from saphir.support.location import Source
from saphir.support.options import Context

EDGES = [0, 1, 2, 3, 7, 20, 100, 126, 127, 128, 129, 200, 250, 254, 255]


def value_of(sum, arguments):
    """Evaluate a sum whose only values are the function's parameters."""
    total = sum.constant
    for term, coefficient in sum.terms.items():
        if isinstance(term, Operation):
            operands = [value_of(operand, arguments) for operand in term.operands]
            total += coefficient * evaluate(term.op, term.type, term.operands[-1].type, operands)
        else:
            assert term.block is term.block.function.entry
            total += coefficient * arguments[term.aux]
    assert total & sum.type.mask <= upper_bound(sum)
    return total & sum.type.mask


def hold(provisos, arguments):
    return all(value_of(a, arguments) <= value_of(b, arguments) for a, b in provisos)


class Program:
    """A function that passes one value to `see` in each iteration of its innermost loop."""

    def __init__(self, text):
        self.text = text
        self.module = parse_module(Source("f.sir", "sir 1\nfunc @see(i8)\n" + text))
        self.analyses = Analyses(self.module.symbols["f"], self.module, Target(), Context())
        self.loops = self.analyses.loops().all
        (call,) = [v for v in self.loops[-1].header.instructions() if v.op is ops.CALL]
        self.seen = call.args[1]
        self._values = []
        self._interpreter = Interpreter(self.module, {"see": self._values.append})

    def run(self, *arguments):
        self._values.clear()
        self._interpreter.call("f", *arguments)
        return self._values


@pytest.mark.parametrize("type", [I8, I32, I64])
def test_binomials_are_exact_when_the_product_wraps(type):
    dice = random.Random(0)
    for k in [*range(20), 255, 256, 2**32, 2**64 - 1, *[dice.getrandbits(64) for _ in range(20)]]:
        for m in range(13):
            assert binomial(number(I64, k), m, type) == number(type, math.comb(k, m))


def test_the_algebra_agrees_with_stepping():
    dice = random.Random(0)

    def stepped(recurrence):
        state = [c.constant for c in recurrence.coefficients()]
        values = []
        for _ in range(40):
            values.append(state[0] & 255)
            state = [a + b for a, b in zip(state, [*state[1:], 0], strict=True)]
        assert values == [value_of(recurrence.at(number(I64, k)), ()) for k in range(40)]
        return values

    for _ in range(40):
        a, b = (
            chain([number(I8, dice.choice(EDGES)) for _ in range(dice.randint(1, 4))]) for _ in "ab"
        )
        pairs = list(zip(stepped(a), stepped(b), strict=True))
        assert stepped(a.plus(b, -3)) == [x - 3 * y & 255 for x, y in pairs]
        assert stepped(a.times(b)) == [x * y & 255 for x, y in pairs]
        assert stepped(a.delayed())[1:] == stepped(a)[:-1]
        sums = itertools.accumulate(stepped(a)[:-1], initial=9)
        assert stepped(a.summed(number(I8, 9))) == [total & 255 for total in sums]


def random_nest(dice):
    """Two loops of 5 and 7 iterations, each with a counter and a random accumulator."""

    def arithmetic(names, prefix):
        lines = []
        for n in range(3):
            op = dice.choice(["add", "add", "sub", "mul", "mul"])
            lines.append(f"%{prefix}{n} = {op} i8 {dice.choice(names)}, {dice.choice([*names, 3])}")
            names = [*names, f"%{prefix}{n}"]
        return "\n".join(lines)

    return f"""func @f(i8 %a, i8 %b) {{
      jump outer(0, %a)
    outer(i8 %i, i8 %s):
      {arithmetic(["%i", "%i", "%a", "%b"], "x")}
      jump inner(0, {dice.choice(["%s", "%x2", "%b"])})
    inner(i8 %j, i8 %t):
      {arithmetic(["%j", "%j", "%i", "%s", "%b"], "y")}
      %t1 = {dice.choice(["add i8 %t, %y1", "sub i8 %t, %y0", "add i8 %y2, %t", "mul i8 %t, 3"])}
      call @see(i8 {dice.choice(["%t", "%t1", "%y2"])})
      %j1 = add i8 %j, 1
      %more = ult i8 %j1, 7
      branch %more, inner(%j1, %t1), latch
    latch:
      %s1 = add i8 %s, %x0
      %i1 = add i8 %i, 1
      %again = ult i8 %i1, 5
      branch %again, outer(%i1, %s1), done
    done:
      return
    }}\n"""


def test_nested_recurrences():
    dice = random.Random(0)
    described = 0
    for _ in range(80):
        program = Program(random_nest(dice))
        outer, inner = program.loops
        nested = nested_recurrence(program.seen, inner, program.analyses)
        if nested is None:
            continue
        described += 1
        arguments = dice.choice(EDGES), dice.choice(EDGES)
        values = program.run(*arguments)

        def table(recurrence, arguments=arguments, outer=outer, inner=inner):
            rows = [recurrence.at(outer, number(I64, i)).seen_from(inner) for i in range(5)]
            return [value_of(row.at(number(I64, j)), arguments) for row in rows for j in range(7)]

        assert table(nested) == values, program.text
        assert table(nested.initial(inner)) == [values[n - n % 7] for n in range(35)]
        assert table(nested.step(outer))[:28] == [
            values[n + 7] - values[n] & 255 for n in range(28)
        ]
        column = nested.seen_from(outer)
        assert [value_of(column.at(number(I64, i)), arguments) for i in range(5)] == values[::7]
        if nested.is_invariant(outer):
            assert values == values[:7] * 5
        replaced = table(nested.with_step(inner, nested))
        assert replaced == [values[n - n % 7] + sum(values[n - n % 7 : n]) & 255 for n in range(35)]
    assert described > 40


def test_what_has_no_recurrence_spoils_what_uses_it():
    program = Program(
        """func @f(i8 %a) {
          jump loop(%a, 0)
        loop(i8 %power, i8 %total):
          %twice = mul i8 %power, 2
          %sum = add i8 %total, %twice
          call @see(i8 %sum)
          jump loop(%twice, %sum)
        }\n"""
    )
    assert Evolution(program.loops[0], program.analyses).polynomial(program.seen) is None


@pytest.mark.parametrize("test", ["slt", "sle", "ult", "ule", "ne"])
@pytest.mark.parametrize("steps", [("%step", 0), (1, -1), (3, -2), (0, "%step")])
@pytest.mark.parametrize("guard", ["eq i8 %a, %a", "{} i8 %a, %b", "slt i8 0, %b", "ne i8 %b, 0"])
def test_trip_counts_with_variable_steps_or_two_counters(test, steps, guard):
    dice = random.Random(test)
    start = "%a" if "%a" in guard else 0
    program = Program(
        f"""func @f(i8 %a, i8 %b, i8 %step) {{
          %guard = {guard.format(test)}
          branch %guard, loop({start}, %b, 0), done
        loop(i8 %low, i8 %high, i16 %fuel):
          call @see(i8 %low)
          %spent = add i16 %fuel, 1
          %dry = eq i16 %spent, 258
          branch %dry, done, latch
        latch:
          %low1 = add i8 %low, {steps[0]}
          %high1 = add i8 %high, {steps[1]}
          %more = {test} i8 %low1, %high1
          branch %more, loop(%low1, %high1, %spent), done
        done:
          return
        }}\n"""
    )
    count = latch_count(Evolution(program.loops[0], program.analyses))
    assert (count is None) == (test == "ne" and "%step" in steps)
    for _ in range(25 if count else 0):
        arguments = (
            dice.choice(EDGES),
            dice.choice(EDGES),
            dice.choice([0, 1, 5, 127, 128, 251, 255]),
        )
        if hold(count.provisos, arguments):
            trips = len(program.run(*arguments))
            assert trips in (0, value_of(count.last, arguments) + 1), arguments


@pytest.mark.parametrize("test", ["slt", "sle", "ult", "ule", "ne", "eq"])
def test_predicates_prove_checks_and_seldom_fail_without_cause(test):
    dice = random.Random(test)
    proved = passing = 0
    for _ in range(30):
        steps = [dice.choice([0, 1, 1, -1, 3, -20, "%c"]) for _ in "ij"]
        limit = dice.choice(["%b", "%b", "%b", "%j", "%i"])
        truth = dice.random() < 0.5
        program = Program(
            f"""func @f(i8 %a, i8 %b, i8 %c, i8 %n) {{
              jump outer(0, %a)
            outer(i8 %i, i8 %row):
              jump inner(0, %row)
            inner(i8 %j, i8 %x):
              %check = {test} i8 {", ".join(["%x", limit][:: dice.choice([1, -1])])}
              %outcome = zext i8 %check
              call @see(i8 %outcome)
              %x1 = add i8 %x, {steps[1]}
              %j1 = add i8 %j, 1
              %more = ult i8 %j1, %n
              branch %more, inner(%j1, %x1), latch
            latch:
              %row1 = add i8 %row, {steps[0]}
              %i1 = add i8 %i, 1
              %again = ult i8 %i1, 3
              branch %again, outer(%i1, %row1), done
            done:
              return
            }}\n"""
        )
        outer, inner = (Predicates(loop, program.analyses) for loop in program.loops)
        predicates = inner.for_condition(program.seen.args[0], truth)
        predicates = predicates and outer.for_all(predicates)
        for _ in range(0 if predicates is None else 25):
            arguments = [*[dice.choice(EDGES) for _ in "abc"], dice.choice([0, 1, 2, 5, 14])]
            passes = set(program.run(*arguments)) == {truth}
            passing += passes
            if hold(predicates, arguments):
                assert passes, (program.text, truth, arguments)
                proved += 1
    assert proved > passing * 0.4 > 10
