"""How the pipeline runs passes, and that machine-made shapes do not blow up."""

import pytest

from saphir.ir import ops
from saphir.ir.interpreter import Interpreter
from saphir.ir.parser import parse_module
from saphir.ir.printer import print_module
from saphir.ir.target import Target
from saphir.opt import pipeline
from saphir.opt.pipeline import PASS_NAMES, optimize, run_passes
from saphir.support.diagnostics import CompileError, InternalError
from saphir.support.location import Source
from saphir.support.options import Context, Options
from saphir.transform.edges import split_edge

SMALL = """
func @unused() internal {
  return
}
func @one() -> i32 internal {
  return 1
}
func @forced() -> i32 internal always_inline {
  return 2
}
func @main() -> i32 {
  %x = slot 4, align 4
  %a = call @one() -> i32
  %b = call @forced() -> i32
  %sum = add i32 %a, %b
  store i32 %x, %sum
  %r = load i32 %x
  return %r
never:
  trap
}
"""


def parse(text):
    return parse_module(Source("test.sir", "sir 1\n" + text))


def optimized(text, level, disabled=()):
    module = parse(text)
    options = Options(level=level, verify=True)
    options.disabled_passes.update(disabled)
    optimize(module, Target(), Context(options))
    return module


def size(module):
    return sum(len(b.instructions()) for f in module.functions() for b in f.blocks)


def test_level_0_does_only_what_linking_needs():
    module = optimized(SMALL, 0)
    assert list(module.symbols) == ["one", "main"]
    assert "slot" in print_module(module) and "trap" not in print_module(module)


@pytest.mark.parametrize("level", [1, 2, 3])
def test_higher_levels_fold_across_calls(level):
    module = optimized(SMALL, level)
    assert size(module) == 1 and "return 3" in print_module(module)


def test_disabled_inlining_still_honours_always_inline():
    assert list(optimized(SMALL, 2, ["inline", "always-inline"]).symbols) == ["one", "main"]


def test_unknown_pass_is_an_error_and_changes_nothing():
    module = parse(SMALL)
    before = print_module(module)
    with pytest.raises(CompileError, match=r"unknown pass 'magic'.*build-ssa"):
        run_passes(module, ["build-ssa", "magic"], Target(), Context())
    assert print_module(module) == before


@pytest.mark.parametrize("name", PASS_NAMES)
def test_each_pass_runs_alone(name):
    module = parse(SMALL.replace("  %x = slot 4, align 4\n", LOOP_IN_FRONT))
    context = Context(Options(level=2, verify=True), timed=True)
    run_passes(module, [name], Target(), context)
    assert Interpreter(module).call("main") == 3
    assert name in context.timers.report()


LOOP_IN_FRONT = """  %x = slot 4, align 4
  jump loop(0)
loop(i32 %i):
  %next = add i32 %i, 1
  %more = slt i32 %next, 9
  branch %more, loop(%next), rest
rest:
"""


def test_verification_names_the_pass(monkeypatch):
    def drop_result(function, analyses):
        function.entry.terminator.set_args([])
        return True

    monkeypatch.setitem(pipeline._loaded, "sink", drop_result)
    with pytest.raises(InternalError, match="after the pass 'sink'"):
        optimized(SMALL, 2)


def test_verification_notices_a_lost_loop_form(monkeypatch):
    def use_after_the_loop(function, analyses):
        (loop,) = analyses.loops().all
        loop.exit_edges()[0].target.terminator.set_args([loop.header.params[0]])
        return True

    monkeypatch.setitem(pipeline._loaded, "hoist", use_after_the_loop)
    module = parse("func @f() -> i32 {\n" + LOOP_IN_FRONT + "  return 0\n}\n")
    with pytest.raises(InternalError, match=r"after the pass 'hoist'.*is not closed"):
        run_passes(module, ["hoist"], Target(), Context(Options(verify=True)))


def test_idle_passes_are_skipped(monkeypatch):
    runs = []
    for name in ("simplify", "rotate"):
        monkeypatch.setitem(pipeline._loaded, name, lambda *_, name=name: runs.append(name))
    optimized("func @f() {\n  return\n}\n", 2)
    assert runs == ["simplify"]


def test_ladder_of_calls_does_not_grow_exponentially():
    text = "func @f0(i32 %x) -> i32 internal {\n  return %x\n}\n"
    for rung in range(1, 60):
        text += f"""func @f{rung}(i32 %x) -> i32 {"internal" if rung < 59 else ""} inline {{
          %y = mul i32 %x, %x
          %a = call @f{rung - 1}(i32 %y) -> i32
          %b = call @f{max(rung - 2, 0)}(i32 %a) -> i32
          %r = add i32 %a, %b
          return %r
        }}
        """
    assert size(optimized(text, 2)) < 60 * 100


def test_short_lived_variables_stay_away_from_a_wide_join():
    count = 300
    lines = ["func @f(i1 %c) -> i32 {", *[f"%s{i} = slot 4, align 4" for i in range(count)]]
    lines.append("jump set0")
    for i in range(count):
        lines += [f"set{i}:", f"store i32 %s{i}, {i}", f"branch %c, done(0), get{i}"]
        lines += [f"get{i}:", f"%v{i} = load i32 %s{i}", f"branch %c, done(%v{i}), set{i + 1}"]
    lines += [f"set{count}:", "jump done(0)", "done(i32 %r):", "return %r", "}", ""]
    module = parse("\n".join(lines))
    function = module.symbols["f"]
    values = function.value_count
    run_passes(module, ["build-ssa"], Target(), Context(Options(verify=True)))
    assert function.value_count == values
    assert function.entry.first.op is ops.JUMP


@pytest.mark.parametrize("analysis", ["order", "dominators", "loops"])
def test_verification_finds_stale_analyses(monkeypatch, analysis):
    def forget_to_invalidate(function, analyses):
        getattr(analyses, analysis)()
        split_edge(function.entry.succs[0].target.succs[0])
        return True

    monkeypatch.setitem(pipeline._loaded, "sink", forget_to_invalidate)
    module = parse(f"func @f() {{\n{LOOP_IN_FRONT}  return\n}}\n")
    with pytest.raises(InternalError, match=r"after the pass 'sink': the kept .* is stale"):
        run_passes(module, ["sink"], Target(), Context(Options(verify=True)))
