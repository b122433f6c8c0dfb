"""Cloning any blocks for some of their edges, and then repairing SSA, changes no result."""

import random

from saphir.analysis.manager import Analyses
from saphir.ir.interpreter import Interpreter
from saphir.ir.parser import parse_module
from saphir.ir.target import Target
from saphir.ir.verifier import verify_module
from saphir.opt.pipeline import run_passes
from saphir.support.location import Source
from saphir.support.options import Context
from saphir.transform.clone import clone_blocks
from saphir.transform.ssa import repair_ssa
from saphir.transform.unreachable import remove_unreachable_blocks
from tests.opt.comparison import behaviour
from tools.fuzz.ir.graphs import random_module


def test_random_regions():
    for seed in range(200):
        rng, module = random.Random(seed), random_module(seed)
        expected = behaviour(module)
        run_passes(module, ["split-aggregates", "build-ssa"], Target(), Context())
        function = module.symbols["f"]
        region = [b for b in function.blocks[1:] if b.label is None and rng.random() < 0.4]
        entries = [edge for block in region for edge in block.preds if rng.random() < 0.5]
        rng.shuffle(region)

        values = {}
        copies = clone_blocks(region, function, values)
        # Only a use in the defining block itself is sure to mean the copy.
        originals = {copy: original for original, copy in values.items()}
        for copy in copies.values():
            for user in [*copy.instructions(), *copy.succs]:
                user.set_args([a if a.block is copy else originals.get(a, a) for a in user.args])
        for edge in entries:
            edge.redirect(copies[edge.target], edge.args.copy())
        analyses = Analyses(function, module, Target(), Context())
        repair_ssa(function, analyses, {old: {new.block: new} for old, new in values.items()})
        remove_unreachable_blocks(function, analyses)

        verify_module(module)
        assert behaviour(module) == expected, seed


def test_an_original_may_stand_in_for_another():
    text = """sir 1
    func @f(i1 %skip_a, i1 %skip_b) -> i32 {
      branch %skip_a, without_a, with_a
    with_a:
      %a = add i32 1, 0
      jump middle
    without_a:
      jump with_a
    middle:
      branch %skip_b, without_b, with_b
    with_b:
      %b = add i32 %a, 10
      jump done
    without_b:
      jump with_b
    done:
      %r = add i32 %b, 0
      return %r
    }
    """
    module = parse_module(Source("test.sir", text))
    function = module.symbols["f"]
    without_a, with_a = [edge.target for edge in function.entry.succs]
    middle = with_a.succs[0].target
    without_b, with_b = [edge.target for edge in middle.succs]
    without_a.succs[0].redirect(middle, [])
    without_b.succs[0].redirect(with_b.succs[0].target, [])
    a, b = with_a.first, with_b.first

    analyses = Analyses(function, module, Target(), Context())
    repair_ssa(function, analyses, {a: {without_a: a.args[1]}, b: {without_b: a}})

    verify_module(module)
    results = [Interpreter(module).call("f", x, y) for x in (0, 1) for y in (0, 1)]
    assert results == [11, 1, 10, 0]
