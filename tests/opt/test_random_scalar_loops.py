"""Random nests leave the same result and memory with the loop passes as without, pass or fail."""

import random
from collections import Counter
from itertools import product

import pytest

from saphir.analysis.manager import Analyses
from saphir.driver.stages import optimized_module
from saphir.ir.interpreter import Interpreter
from saphir.ir.printer import print_module
from saphir.opt.pipeline import run_passes
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64
from saphir.transform.loop_forms import missing_form
from tests.opt.random_scalar_loops import MARGIN, PRELUDE, RandomNest

CONTENTS = random.Random(0).randbytes(16 * MARGIN)


class Failed(Exception):
    pass


def fail(code):
    raise Failed(code)


def compiled(text, folder, level, march="x86-64", wrap_signed=False):
    path = folder / "nests.c"
    path.write_text(PRELUDE + text)
    options = Options(level=level, march=march, verify=True)
    options.wrap_signed = wrap_signed
    context = Context(options)
    module = optimized_module(str(path), X86_64(march), context)
    return module, Counter(r.origin for r in context.diagnostics.remarks if r.kind == "optimized")


class Machine:
    def __init__(self, module):
        self.interpreter = Interpreter(module, externals={"fail": fail})
        self.buffer = self.interpreter.allocate(CONTENTS)

    def run(self, name, a, b, *numbers):
        self.interpreter.write(self.buffer, CONTENTS)
        patterns = [number & 0xFFFFFFFF for number in numbers]
        try:
            result = self.interpreter.call(name, self.buffer + a, self.buffer + b, *patterns)
        except Failed as failure:
            result = failure.args
        return result, self.interpreter.read(self.buffer, len(CONTENTS))


def check(seeds, folder, level, **options):
    nests = [RandomNest(seed) for seed in seeds]
    text = "".join(nest.source for nest in nests)
    module, fired = compiled(text, folder, level, **options)
    plain, optimized = Machine(compiled(text, folder, 0)[0]), Machine(module)
    for nest in nests:
        for call in nest.calls(6):
            is_same = plain.run(nest.name, *call) == optimized.run(nest.name, *call)
            assert is_same, f"a, b, n, m, k, length = {call} in\n{nest.source}"
    return fired


def test_every_pass_takes_part(tmp_path):
    fired = check(range(110), tmp_path, 3)
    passes = """final-values rotate widen hoist predicate unswitch peel memory-idioms promote
        unroll-partly reduce-strength"""
    assert [name for name in passes.split() if fired[name] < 2] == []


def test_each_loop_pass_keeps_the_loop_forms(tmp_path):
    nests = [RandomNest(seed) for seed in range(2000, 2012)]
    text = "".join(nest.source for nest in nests)
    module, target, context = compiled(text, tmp_path, 0)[0], X86_64(), Context(Options(3))
    run_passes(module, ["build-ssa", "simplify", "clean-cfg"], target, context)
    passes = """unroll final-values rotate widen hoist predicate unswitch peel nests memory-idioms
        promote vectorize unroll-partly reduce-strength"""
    for name in passes.split():
        run_passes(module, ["simplify", "clean-cfg", "loop-forms", name], target, context)
        for function in module.functions():
            assert missing_form(Analyses(function, module, target, context)) is None, name
    plain, optimized = Machine(compiled(text, tmp_path, 0)[0]), Machine(module)
    for nest in nests:
        for call in nest.calls(3):
            assert plain.run(nest.name, *call) == optimized.run(nest.name, *call), nest.source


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
    machine = Machine(module)
    for length in range(60):
        result, memory = machine.run("f", 0, 0, 3, 19, length)
        stored = b"".join(sum(divmod(x, 19)).to_bytes(4, "little") for x in range(min(length, 57)))
        assert memory == stored + CONTENTS[len(stored) :]
        assert (result == 0) == (length >= 57)


@pytest.mark.parametrize("header", ["i <= n; i++", "i < n; i += 7", "i != n; i += 2"])
def test_a_check_may_be_all_that_stops_a_counter_overflowing(header, tmp_path):
    source = f"""int f(unsigned *a, unsigned *b, int n, int length) {{
        for (int i = 0; {header}) {{ if (i >= length) fail(i); a[i] = 1; }}
        return 0;
    }}"""
    module, fired = compiled(source, tmp_path, 2)
    assert fired["predicate"] == 1
    assert Machine(module).run("f", 0, 0, 2**31 - 1, 14)[0] == (14,)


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
    plain, optimized = Machine(compiled(source, tmp_path, 0)[0]), Machine(module)
    for numbers in product((-1, 0, 5, 20), (0, 6, 20), (-3, 1, 7, 2**30), (0, 6, 19, 20)):
        assert optimized.run("f", 0, 0, *numbers) == plain.run("f", 0, 0, *numbers), numbers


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
