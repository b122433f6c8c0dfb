"""Machine-made inputs compile to the right result, with work in proportion to their size."""

import cProfile
import subprocess
from collections import Counter
from pathlib import Path

import pytest

import saphir
from benchmarks.stress import graphs, shapes
from saphir.cli.cc import main as saphir_cc
from saphir.driver import stages
from saphir.driver.limits import compiling
from saphir.ir.interpreter import Interpreter
from saphir.ir.printer import print_module
from saphir.opt.pipeline import optimize
from saphir.support.options import Context, Options
from saphir.targets.x86_64.backend import compile_to_object
from tests.helpers import needs, needs_pure_python, needs_x86_64

SOURCES = str(Path(saphir.__file__).parent)

# The smaller scale, and how many times larger the other is. A nest grows by whole towers.
SCALES = {"nest": (1 / 4, 2)} | dict.fromkeys(["functions", "table", "macros"], (1 / 16, 4))
# Their searches have budgets that the small scale does not reach.
CAPPED = ("analysis/memory.py", "regalloc/slots.py")

# What gcc's builds print at scale 0.25.
CHECKSUMS = {
    "threaded": "6ef2fb51",
    "switch": "c361fbe0",
    "compares": "3787a2ca",
    "diamonds": "2d5601c7",
    "straight": "ef93df99",
    "memory": "d6c11c12",
    "loops": "9b3cc345",
    "nest": "7daccc04",
    "irreducible": "d35e322a",
    "functions": "4f86b57a",
    "table": "e88a4ac9",
    "macros": "c2ef7db3",
    "elseif": "0291f9bd",
    "expr": "aa8356dd",
}

each_shape = pytest.mark.parametrize("shape", shapes.CHECKSUMS, ids=lambda shape: shape.__name__)
each_graph = pytest.mark.parametrize("graph", graphs.CHECKSUMS, ids=lambda graph: graph.__name__)


def verified_output(source, text):
    source.write_text(text)
    program = source.with_suffix("")
    assert saphir_cc(["-O2", "-fverify", str(source), "-o", str(program)]) == 0
    return subprocess.run([program], capture_output=True, text=True, timeout=60).stdout.strip()


@needs_x86_64
@needs("ld")
@each_shape
def test_a_shape_prints_its_checksum(shape, tmp_path):
    text = shapes.generate(shape, 0.25)
    assert verified_output(tmp_path / "shape.c", text) == CHECKSUMS[shape.__name__]


@needs_x86_64
@needs("ld")
@each_graph
def test_a_graph_prints_what_the_interpreter_computes(graph, tmp_path):
    module = graphs.build(graph, 0.1)
    text = print_module(module)
    expected = Interpreter(module).call("run", 12345)
    assert verified_output(tmp_path / "graph.sir", text) == f"{expected:08x}"


@each_graph
def test_the_optimizer_cannot_fold_a_graph_away(graph):
    module = graphs.build(graph, 0.1)
    before = graphs.count_elements(module)
    optimize(module, stages.make_target(Options(2)), Context(Options(2)))
    assert graphs.count_elements(module) > before / 3


def calls_by_file(read):
    """Compile at -O2, and count the calls that each source file makes, those of builtins too."""
    target, context = stages.make_target(Options(2)), Context(Options(2))
    with compiling, cProfile.Profile() as profile:
        module = read(target, context)
        optimize(module, target, context)
        compile_to_object(module, target, context)
    counts = Counter()
    for entry in profile.getstats():
        if entry.calls and getattr(entry.code, "co_filename", "").startswith(SOURCES):
            counts[entry.code.co_filename] += sum(callee.callcount for callee in entry.calls)
    return counts


def superlinear_files(small, large, factor):
    """Name the files that outgrow the input by enough to matter to the whole compile."""
    slack = large.total() // 40
    return {
        file: (small[file], calls)
        for file, calls in large.items()
        if calls > 1.5 * factor * small[file] + slack and not file.endswith(CAPPED)
    }


def test_the_guard_sees_a_quadratic_file_among_linear_ones():
    small, large = Counter(linear=10_000, quadratic=200), Counter(linear=40_000, quadratic=3200)
    assert superlinear_files(small, large, 4) == {"quadratic": (200, 3200)}


@each_shape
@needs_pure_python
def test_the_work_on_a_shape_grows_linearly(shape, tmp_path):
    def count(scale):
        source = tmp_path / "shape.c"
        source.write_text(shapes.generate(shape, scale))
        return calls_by_file(lambda *arguments: stages.read_module(str(source), *arguments))

    scale, factor = SCALES.get(shape.__name__, (1 / 8, 4))
    assert superlinear_files(count(scale), count(scale * factor), factor) == {}


def repeat(text, count):
    return "".join(text.format(i=i, back=count - 1 - i) for i in range(count))


def unwinding(count):
    """Each variable is assigned once, and lives across a ladder of joins."""
    steps = repeat("if (!(a{i} = next({i}))) goto undo{i};", count)
    return repeat("int a{i};", count) + steps + repeat("undo{back}: next(a{back});", count)


def threaded_flags(count):
    """Threading makes two tracks, and a block on one has all of the other in its frontier."""
    return "int f = 0;" + repeat("if (f) x = next(x); if (x > {i}) f = 1; else f = 0;", count)


def many_counters(count):
    """One edge has an argument for each."""
    body = repeat("cells[a{i}] = i; a{i} += {i} + 1;", count)
    return repeat("int a{i} = {i};", count) + f"for (int i = 0; i < x; i++) {{ {body} }}"


@pytest.mark.parametrize("body", [unwinding, threaded_flags, many_counters])
@needs_pure_python
def test_the_work_on_an_idiom_grows_linearly(body, tmp_path):
    def count(size):
        source = tmp_path / "idiom.c"
        source.write_text(
            f"extern int next(int), cells[]; int f(int x) {{ {body(size)} return x; }}"
        )
        return calls_by_file(lambda *arguments: stages.read_module(str(source), *arguments))

    assert superlinear_files(count(80), count(320), 4) == {}


@each_graph
@needs_pure_python
def test_the_work_on_a_graph_grows_linearly(graph):
    small, large = graphs.build(graph, 0.125), graphs.build(graph, 0.5)
    factor = graphs.count_elements(large) / graphs.count_elements(small)
    counts = [calls_by_file(lambda *_, module=module: module) for module in (small, large)]
    assert superlinear_files(*counts, factor) == {}
