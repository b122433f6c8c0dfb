"""Polls and chunks change no result, and no loop runs long between two polls."""

import operator
import random

import pytest

from saphir.ir.interpreter import Interpreter
from saphir.ir.parser import parse_module
from saphir.ir.printer import print_function, print_module
from saphir.ir.target import Target
from saphir.ir.verifier import verify_module
from saphir.opt import polls
from saphir.support.location import Source
from saphir.support.options import Context, Options

MASK = 2**64 - 1
CHUNK = 4

# The state holds the flag, which stays set, then the iterations and the polls so far.
LOOP = """sir 1
func @poll(ptr %state) -> i32 {{
  %place = ptradd %state, 16
  %old = load i64 %place
  %new = add i64 %old, 1
  store i64 %place, %new
  %stop = eq i64 %new, 50
  %status = zext i32 %stop
  return %status
}}
func @f(ptr %state, i64 %first, i64 %bound) -> i32 {{
entry:
  jump loop(%first, 1)
loop(i64 %i, i64 %count):
  %place = ptradd %state, 8
  store i64 %place, %count
  %more = add i64 %count, 1
  %next = add i64 %i, {step}
  %test = {op} i64 {operands}
  branch %test, {edges}
done:
  return 0
}}
var @state size 24 align 8 = i64 1
func @main(i64 %first, i64 %bound) -> (i32, i64, i64) {{
  %status = call @f(ptr @state, i64 %first, i64 %bound) -> i32
  %a = ptradd @state, 8
  %iterations = load i64 %a
  %b = ptradd @state, 16
  %polls = load i64 %b
  return %status, %iterations, %polls
}}
"""


def holds(op, left, right):
    bias = 2**63 * op.startswith("s")
    return getattr(operator, op[-2:])((left + bias) & MASK, (right + bias) & MASK)


@pytest.mark.parametrize("op", ["slt", "sle", "ult", "ule", "ne", "eq"])
def test_counted_loops(op, monkeypatch):
    monkeypatch.setattr(polls, "_FEW_ITERATIONS", CHUNK)
    rng, chunked = random.Random(op), 0
    for _ in range(120):
        step, tested = rng.choice([1, -1, 2, -4, 3, 8]), rng.choice(["%i", "%next"])
        order, stays_if = rng.choice([1, -1]), rng.random() < 0.5
        text = LOOP.format(
            step=step,
            op=op,
            operands=", ".join([tested, "%bound"][::order]),
            edges=", ".join(["loop(%next, %more)", "done"][:: 1 if stays_if else -1]),
        )
        module = parse_module(Source("loop", text))
        polls.insert_polls([module.symbols["f"]], module, Target(), Context(Options()), 0, "poll")
        verify_module(module)
        chunked += print_module(module).count("unlikely") == 3

        first = rng.choice([0, 2**63, 1000]) + rng.randint(-20, 20)
        bound = first + rng.choice([step, step, 1]) * rng.randint(-2, 30)
        values = [first + step * (n + (tested == "%next")) for n in range(1000)]
        leaves = [holds(op, *(value, bound)[::order]) != stays_if for value in values]
        results = Interpreter(module).call("main", first & MASK, bound & MASK)
        status, iterations, count = results
        assert iterations <= (count + 1) * (CHUNK + 2)
        if status:
            assert count == 50 and not any(leaves[:iterations])
        else:
            assert iterations == leaves.index(True) + 1
    assert chunked > 20


WALK = """sir 1
func @f(ptr %state, ptr %array, i64 %scale) -> i32 {{
entry:
  jump loop(0)
loop(i64 %i):
  {offset}
  %place = ptradd %array, %offset
  %item = load i8 %place
  %next = add i64 %i, 1
  %more = ne i8 %item, 0
  branch %more, loop(%next), done
done:
  return 0
}}"""


def polled(text):
    """Name the functions that get a poll."""
    module = parse_module(Source("polls", text))
    polls.insert_polls([module.symbols["f"]], module, Target(), Context(Options()), 0, "poll")
    verify_module(module)
    return [f.name for f in module.functions() if "@poll" in print_function(f)]


@pytest.mark.parametrize(
    ("offset", "ends"),
    [
        ("%offset = shl i64 %i, 3", True),
        ("%offset = mul i64 %i, -24", True),
        ("%offset = sub i64 %scale, %i", True),
        ("%offset = sub i64 %i, %i", False),
        ("%offset = mul i64 %i, %scale", False),
        ("%offset = and i64 %i, 7", False),
        ("%low = trunc i8 %i\n%offset = zext i64 %low", False),
    ],
)
def test_a_loop_that_walks_through_memory_ends_by_itself(offset, ends):
    assert polled(WALK.format(offset=offset)) == ([] if ends else ["f"])


def test_a_callee_with_many_calls_polls_on_entry():
    def calling(name, callee, count):
        calls = f"call @{callee}(ptr %state) -> i32\n" * count
        return f"func @{name}(ptr %state) -> i32 {{\n{calls}return 0\n}}\n"

    many = polls._FEW_CALLS + 1
    functions = [("f", "wide", many), ("wide", "narrow", many), ("narrow", "outside", many)]
    text = "sir 1\nfunc @outside(ptr) -> i32\n" + "".join(calling(*f) for f in functions)
    assert polled(text) == ["wide"]
