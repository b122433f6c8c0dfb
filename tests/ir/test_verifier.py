import random

import pytest

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import const
from saphir.ir.module import Function, Label
from saphir.ir.parser import parse_module
from saphir.ir.types import I32, I64, Signature
from saphir.ir.verifier import VerifyError, verify_function, verify_module
from saphir.support.diagnostics import CompileError
from saphir.support.location import Source

SAMPLE = """sir 1
func @g(i32) -> i32
func @f(i32 %a, i1 %c) -> i32 {
  %slot = slot 4, align 4
  branch %c, left, join(%a)
left:
  %x = add i32 %a, 1
  %y = call @g(i32 %x) -> i32
  jump join(%y)
join(i32 %p):
  return %p
}"""


class Sample:
    def __init__(self):
        self.module = parse_module(Source("test.sir", SAMPLE))
        self.function = self.module.symbols["f"]
        self.entry, self.left, self.join = self.function.blocks
        self.x, self.y, self.jump = self.left.instructions()


def move(value, block):
    value.unlink()
    block.insert(value, block.first)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda s: s.x.set_arg(1, const(I64, 1)), "has type i64, not i32"),
        (lambda s: s.x.add_arg(s.entry.params[0]), "takes 2 operands"),
        (lambda s: setattr(s.x, "flags", ops.IN_RANGE), "cannot have these flags"),
        (lambda s: s.y.set_arg(1, const(I64, 1)), "do not match the call's signature"),
        (lambda s: s.join.last.set_args([]), "what is returned"),
        (lambda s: s.x.remove(), "operand is not in the function"),
        (lambda s: s.x.args.__setitem__(1, s.entry.params[0]), "use list"),
        (lambda s: s.x.uses.clear(), "use list"),
        (lambda s: setattr(s.y, "prev", None), "backward link"),
        (lambda s: setattr(s.y, "block", s.join), "does not know"),
        (lambda s: setattr(s.y, "id", s.x.id), "id is shared"),
        (lambda s: s.left.remove_terminator(), "no terminator"),
        (lambda s: Builder(s.left, s.y).unreachable(), "in the middle"),
        (lambda s: s.left.add_edge(s.left, []), "number of edges"),
        (lambda s: s.left.succs[0].set_args([]), "edge's arguments"),
        (lambda s: s.join.preds.reverse(), "missing from its target"),
        (lambda s: s.left.succs.clear(), "stale predecessor"),
        (lambda s: s.function.remove_block(s.left), "block that is not in the function"),
        (lambda s: s.left.succs[0].redirect(s.entry, s.entry.params[:]), "entry block has"),
        (lambda s: move(s.entry.first, s.left), "slot is outside"),
        (lambda s: setattr(s.left, "label", Label("l", s.function)), "landing blocks"),
        (lambda s: move(s.y, s.left), "does not dominate"),
        (lambda s: s.join.last.set_arg(0, s.y), "does not dominate"),
        (lambda s: s.entry.succs[1].set_arg(0, s.x), "does not dominate"),
        (lambda s: s.module.symbols.pop("g"), "not in the module"),
    ],
)
def test_damage_is_named(damage, message):
    sample = Sample()
    damage(sample)
    with pytest.raises(VerifyError) as caught:
        verify_module(sample.module)
    assert message in caught.value.problem


@pytest.mark.parametrize(
    "line",
    [
        "%r = zext i32 %a",
        "%r = trunc i64 %a",
        "%r = bitcast f64 %a",
        "%r = sitofp f32x4 %a",
        "%r = inttoptr ptr %a",
        "%r = select i32 %a, 1, 2",
        "%r = select i32 i1x4 true, 1, 2",
        "%r = extract i32 i32x4 0, 4",
        "%r = reduce sub i32 i32x4 0",
        "%r = load i32 %a",
        "%r = slot 4, align 3",
        "%r = add ptr null, null",
        "switch i32 %a, default: next, 1: next, 1: next\nnext:",
    ],
)
def test_ill_typed_instructions(line):
    with pytest.raises(CompileError, match=" needs "):
        parse_module(Source("test.sir", f"sir 1\nfunc @f(i32 %a) {{\n{line}\nreturn\n}}"))


def graph(successors):
    """Make a function with these edges, and an `add` in each block."""
    function = Function("f", Signature((I32,)))
    blocks = [function.new_entry()] + [function.new_block() for _ in successors[1:]]
    selector = function.entry.params[0]
    for block, (default, *others) in zip(blocks, successors, strict=True):
        builder = Builder(block)
        builder.binary_const(ops.ADD, selector, 1)
        builder.switch(selector, blocks[default], [(i, blocks[n]) for i, n in enumerate(others)])
    return function, blocks


def reachable(successors, without):
    seen, work = {without}, [0]
    while work:
        node = work.pop()
        if node not in seen:
            seen.add(node)
            work += successors[node]
    return seen - {without}


@pytest.mark.parametrize("seed", range(20))
def test_dominance_agrees_with_its_definition(seed):
    rng = random.Random(seed)
    successors = [rng.choices(range(1, 9), k=rng.choice([1, 2, 2])) for _ in range(9)]
    function, blocks = graph(successors)
    for defining, home in enumerate(blocks):
        bypassing = reachable(successors, without=defining)
        for using, block in enumerate(blocks):
            block.terminator.set_arg(0, home.first)
            if using in bypassing:
                with pytest.raises(VerifyError, match="dominate"):
                    verify_function(function)
            else:
                verify_function(function)
            block.terminator.set_arg(0, function.entry.params[0])


def test_a_long_ladder_needs_no_recursion():
    function, blocks = graph([[min(n + 1, 4999), max(n - 1, 1)] for n in range(5000)])
    blocks[1].terminator.set_arg(0, blocks[-1].first)
    with pytest.raises(VerifyError, match="dominate"):
        verify_function(function)
