"""Random nests leave the same result and memory with the loop passes as without, pass or fail."""

from collections import Counter
from itertools import product

import pytest

from saphir.analysis.manager import Analyses
from saphir.ir.interpreter import Interpreter
from saphir.ir.printer import print_module
from saphir.opt.pipeline import run_passes
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64
from saphir.transform.loop_forms import missing_form
from tests.opt import comparison
from tools.fuzz.calls import STOPPED, Call, interpret
from tools.fuzz.loops.checked import CONTENTS, PRELUDE, CheckedNest


def fired_in(context):
    return Counter(r.origin for r in context.diagnostics.remarks if r.kind == "optimized")


def compiled(text, folder, level, march="x86-64"):
    context = comparison.checking(level, march)
    return comparison.compiled(PRELUDE + text, folder, context), fired_in(context)


def run(module, *numbers):
    return interpret(module, "f", Call([CONTENTS], [(0, 0), (0, 0), *numbers]))


def check(seeds, folder, level, march="x86-64", wrap_signed=False):
    context = comparison.checking(level, march, wrap_signed)
    nests = [CheckedNest(seed) for seed in seeds]
    comparison.compare(nests, folder, context, interpreted=lambda nest: nest.sizes)
    return fired_in(context)


def test_every_pass_takes_part(tmp_path):
    fired = check(range(110), tmp_path, 3)
    passes = """final-values rotate widen hoist predicate unswitch peel memory-idioms promote
        unroll-partly reduce-strength"""
    assert [name for name in passes.split() if fired[name] < 2] == []


def test_each_loop_pass_keeps_the_loop_forms(tmp_path):
    nests = [CheckedNest(seed) for seed in range(2000, 2012)]
    text = "".join(nest.source for nest in nests)
    module, target, context = compiled(text, tmp_path, 0)[0], X86_64(), Context(Options(3))
    run_passes(module, ["build-ssa", "simplify", "clean-cfg"], target, context)
    passes = """unroll final-values rotate widen hoist predicate unswitch peel nests memory-idioms
        promote vectorize unroll-partly reduce-strength"""
    for name in passes.split():
        run_passes(module, ["simplify", "clean-cfg", "loop-forms", name], target, context)
        for function in module.functions():
            assert missing_form(Analyses(function, module, target, context)) is None, name
    plain = compiled(text, tmp_path, 0)[0]
    for nest in nests:
        for call in map(nest.call, range(3)):
            assert interpret(plain, nest.name, call) == interpret(module, nest.name, call), (
                nest.source
            )


def test_with_vectors_when_signed_arithmetic_wraps(tmp_path):
    fired = check(range(1000, 1030), tmp_path, 2, march="x86-64-v3", wrap_signed=True)
    assert fired["predicate"] >= 5


@pytest.mark.parametrize("march", ["x86-64", "x86-64-v3"])
@pytest.mark.parametrize("failure", ["fail(1)", "return 1"])
def test_a_failing_check_stops_after_the_right_stores(failure, march, tmp_path):
    source = f"""int f(unsigned *a, unsigned *b, int rows, int columns, int length) {{
        for (int i = 0; i < rows; i++)
            for (int j = 0; j < columns; j++) {{
                if ((unsigned)(i * columns + j) >= (unsigned)length) {failure};
                a[i * columns + j] = i + j;
            }}
        return 0;
    }}"""
    module, fired = compiled(source, tmp_path, 2, march)
    assert fired["predicate"] == 1
    for length in range(60):
        outcome = run(module, 3, 19, length)
        stored = b"".join(sum(divmod(x, 19)).to_bytes(4, "little") for x in range(min(length, 57)))
        assert outcome.memory == stored + CONTENTS[len(stored) :]
        assert (outcome.result == 0) == (length >= 57)


@pytest.mark.parametrize("header", ["i <= n; i++", "i < n; i += 7", "i != n; i += 2"])
def test_a_check_may_be_all_that_stops_a_counter_overflowing(header, tmp_path):
    source = f"""int f(unsigned *a, unsigned *b, int n, int length) {{
        for (int i = 0; {header}) {{ if (i >= length) fail(i); a[i] = 1; }}
        return 0;
    }}"""
    module, fired = compiled(source, tmp_path, 2)
    assert fired["predicate"] == 1
    outcome = run(module, 2**31 - 1, 14)
    assert (outcome.ending, outcome.result) == (STOPPED, 14)


@pytest.mark.parametrize("counter", ["int", "unsigned", "long", "unsigned long"])
def test_a_check_with_a_variable_step_needs_no_division(counter, tmp_path):
    source = f"""int f(unsigned *a, unsigned *b, int from, int n, int step, int length) {{
        for ({counter} i = from; i < n; i += step) {{
            if ((unsigned {counter.removeprefix("unsigned")})i >= (unsigned)length) fail(i);
            a[i] = 1;
        }}
        return 0;
    }}"""
    module, fired = compiled(source, tmp_path, 2)
    assert fired["predicate"] == 1 and "udiv" not in print_module(module)
    plain = compiled(source, tmp_path, 0)[0]
    for numbers in product((-1, 0, 5, 20), (0, 6, 20), (-3, 1, 7, 2**30), (0, 6, 19, 20)):
        wanted = run(plain, *numbers)
        assert wanted.is_defined and run(module, *numbers) == wanted, numbers


def test_fallbacks_and_remainders_stay_compact(tmp_path):
    source = """void f(unsigned *a, unsigned *b, int n, int length) {
        for (int i = 0; i < n; i++) { if (i >= length) fail(i); a[i] += 3; }
    }"""
    _, fired = compiled(source, tmp_path, 3, "x86-64-v3")
    assert (fired["predicate"], fired["vectorize"], fired["unroll-partly"]) == (1, 1, 0)


@pytest.mark.parametrize("total", ["int", "long", "unsigned long", "short"])
@pytest.mark.parametrize("header", ["int i = 0; i < n; i++", "long i = n; i >= 1; i--"])
def test_sums_of_cubics_need_no_loop(total, header, tmp_path):
    source = f"""long f(int n, int k) {{
        {total} s = 0;
        for ({header}) s += ({"1l" if "long" in total else "1"} * i * i + k) * i - 3 * i * i + 7;
        return s;
    }}"""
    module, _ = compiled(source, tmp_path, 2)
    assert not Analyses(module.symbols["f"], module, X86_64(), Context()).loops().all
    plain, optimized = Interpreter(compiled(source, tmp_path, 0)[0]), Interpreter(module)
    for n in (0, 1, 2, 3, 4, 5, 77, 2**32 - 3):
        assert optimized.call("f", n, 5) == plain.call("f", n, 5)
