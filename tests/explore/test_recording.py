"""What the page holds, without a browser."""

import random
import re
from itertools import pairwise

import numpy as np
import pytest

import saphir
from saphir.cli.main import main
from saphir.explore import graphs
from saphir.explore.snapshots import edits_between
from tests.explore.support import AVX2, SAMPLE, Data, explore, line_of
from tests.helpers import PROGRAMS, ROOT

ARM = "--target=aarch64-linux-gnu"
KERNEL = """sir 1
var @tile size 4100 align 4 internal group = zeros
func @__saphir_thread_index(i32) -> i32
func @take(ptr %data) kernel {
  %thread = call @__saphir_thread_index(i32 0) -> i32
  %index = zext i64 %thread
  %offset = shl i64 %index, 2
  %item = ptradd %data, %offset
  %cell = ptradd @tile, %offset
  %neighbour = ptradd %cell, 4
  %y = volatile_load f32 %neighbour
  store f32 %item, %y access(f32) align 4
  return
}
"""


@pytest.fixture(scope="module")
def data(sample):
    return Data(sample)


def anonymous(rows):
    """Ids change with any pass."""
    return [[re.sub(r"(%|\bb)\d+", r"\1", str(cell)) for cell in row] for row in rows]


def test_edits_make_the_new_list_and_keep_what_has_not_moved():
    choose = random.Random(1)
    for _ in range(300):
        old, new = [choose.sample(range(12), choose.randrange(12)) for _ in range(2)]
        if is_in_order := choose.random() < 0.5:
            old, new = sorted(old), sorted(new)
        made, done, kept = [], 0, 0
        for edit in edits_between(old, new):
            if isinstance(edit, list):
                made += edit
            else:
                made += old[done : done + max(edit, 0)]
                done, kept = done + abs(edit), kept + max(edit, 0)
        assert (made, done) == (new, len(old))
        assert not is_in_order or kept == len(set(old) & set(new))


def test_remarks_stand_at_their_lines(data):
    remarks = data.remarks()
    assert "vectorized with 8 lanes of f32" in remarks[line_of("void fade") + 1]
    assert "inlined blend into fade" in remarks[line_of("= blend(")]
    assert "-fassociative-math" in remarks[line_of("sum += x") - 1]
    assert "check moved ahead of the loop" in remarks[line_of("fail();")]


def test_each_step_has_a_purpose_and_a_time(data):
    steps = data.functions["fade"]["steps"]
    assert all(data.index["purposes"][step["name"]] for step in steps)
    assert sum(step["ms"] for step in steps) > 0


def test_phis(data):
    assert anonymous(data.table("share", "phis")) == [["z %", "b b", "b", "% in b"]]


def test_the_sets_of_gvn_pre(data):
    _, arm, join = data.table("share", "sets")
    assert arm[1] == "sdiv(%0, %2)" and "= sdiv(%0, %2)" in arm[2]
    phi = data.table("share", "phis")[0][3].split()[0]
    assert join[1] == f"sdiv({phi}, %2)"


def test_recurrences(data):
    found = [row[2] for row in data.table("columns", "recurrences")]
    assert {"taken in iteration 99", "{{%0 + 400, +, 400}_1, +, 4}_2"} <= set(found)


def test_dependences(data):
    assert [row[3] for row in data.table("fade", "streams")] == [
        "the same place, in the same iteration",
        "not known until run time",
    ]
    assert [row[3:] for row in data.table("columns", "nests")] == [["flow", "(0, 1)"]]


def test_pressure_and_spills(data):
    assert data.table("across", "registers") == [["b0", "1", [1, 15], [2, 16], "1: %0", "1: %0"]]
    moves = [(name, note) for _, _, name, _, note in data.functions["across"]["listing"] if note]
    assert moves[0] == ("%0", "spill") and [note for _, note in moves] == ["spill", "reload"]


def test_values_that_take_turns_in_a_slot_keep_their_names(tmp_path):
    (tmp_path / "turns.c").write_text(
        "double g(void), h(void);\ndouble f(int c) { return c ? g() * h() : h() / g(); }"
    )
    listing = Data(explore(tmp_path / "turns.c", tmp_path, *AVX2)).functions["f"]["listing"]
    spills = [(before, line) for before, line in pairwise(listing) if line[4] == "spill"]
    assert len(spills) == 2 and len({line[0] for _, line in spills}) == 1
    assert all("call" in call[0] and call[2] == spill[2] for call, spill in spills)


def test_the_parts_of_gpu_addresses(tmp_path):
    (tmp_path / "take.sir").write_text(KERNEL)
    data = Data(explore(tmp_path / "take.sir", tmp_path, "--emit=hsail"))
    assert [row[1:5] for row in anonymous(data.table("take", "addresses"))] == [
        ["group", "@tile", "% = 4*%", "4"],
        ["global", "", "% = % + 4*%", "0"],
    ]


def test_graphs_know_loops_and_dominators_and_keep_blocks_apart(data):
    for graph in data.functions["columns"]["graphs"]:
        assert max(depth for _, _, _, depth, _ in graph["blocks"]) >= 1
        assert [parent for _, parent, *_ in graph["blocks"]].count(-1) == 1
        assert len(graph["flow"]["routes"]) == sum(len(block[4]) for block in graph["blocks"])
        for points in (graph["flow"]["points"], graph["tree"]["points"]):
            pairs = [(a, b) for n, a in enumerate(points) for b in points[:n] if a[1] == b[1]]
            assert all(abs(a[0] - b[0]) > 72 for a, b in pairs)


def instructions(lines):
    """The page orders its functions in its own way."""
    texts = [line.split() for line in lines if line[:1].isspace()]
    return sorted(" ".join(words) for words in texts if words and not words[0].startswith("."))


@pytest.mark.parametrize(
    ("source", "flags"),
    [
        (SAMPLE, AVX2),
        (SAMPLE, (ARM, "-O3", "-ffast-math")),
        (SAMPLE, ("-O0",)),
        (PROGRAMS / "language/vector_types.c", ("-w",)),
        (PROGRAMS / "language/wide_numbers.c", ("-w",)),
        (PROGRAMS / "language/control.c", ("-w",)),
        (ROOT / "examples/pluck.c", ()),
    ],
    ids=lambda value: getattr(value, "name", None) or " ".join(value),
)
def test_watching_changes_no_code_and_every_row_can_be_printed(tmp_path, source, flags):
    functions = Data(explore(source, tmp_path, *flags)).functions.values()
    assert main(["cc", "-O2", *flags, "-S", str(source), "-o", str(tmp_path / "plain.s")]) == 0
    shown = [line[0] for function in functions for line in function["listing"]]
    assert instructions(shown) == instructions((tmp_path / "plain.s").read_text().splitlines())
    assert [row for f in functions for row in f["rows"] if "malformed" in row[0]] == []


def test_a_deep_expression_is_cut_short(tmp_path):
    steps = "x = x * x + (x ^ y);" * 60
    (tmp_path / "deep.c").write_text(
        f"int f(int x, int y) {{ if (y > 9) {{ {steps} }} return x; }}"
    )
    rows = Data(explore(tmp_path / "deep.c", tmp_path)).table("f", "sets")
    assert max(len(line) for row in rows for cell in row for line in cell.split("\n")) < 200


def lookup(table, index):
    out = np.empty(len(index))
    for i in range(len(index)):
        out[i] = table[index[i]]
    return out


def test_a_jitted_function_shows_its_source_and_its_checks(tmp_path):
    page = saphir.jit(lookup).explore(np.ones(4), np.arange(4))
    data = Data(page.html)
    remarks = data.remarks()[lookup.__code__.co_firstlineno + 3]
    assert "check moved ahead of the loop" in remarks
    assert "the IndexError check stays in the loop" in remarks
    lines = ["".join(line[2::2]) for line in data.index["files"][0]["lines"]]
    assert "        out[i] = table[index[i]]" in lines
    page.save(tmp_path / "page.html")
    assert (tmp_path / "page.html").read_text("utf-8") == page.html


def double(x):
    for i in saphir.prange(len(x)):
        x[i] *= 2


def test_a_function_for_a_gpu_shows_its_kernel():
    data = Data(saphir.jit(device="cuda")(double).explore(np.ones(4)).html)
    name = data.index["functions"][data.index["first"]]["name"]
    assert "global" in [row[1] for row in data.table(name, "addresses")]
    assert any("st.global.f64" in line[0] for line in data.functions[name]["listing"])


def test_a_library_shows_each_of_its_units():
    lib = saphir.compile_c(["int one(void) { return 1; }", "int two(void) { return 2; }"])
    data = Data(lib.explore().html)
    assert list(data.functions) == ["one", "two"]
    assert len(data.index["files"]) == 2
    assert all(function["listing"] for function in data.functions.values())


def test_without_the_layout_library_the_rest_is_written(tmp_path, monkeypatch, capfd):
    monkeypatch.setattr(graphs, "can_draw", lambda: False)
    (tmp_path / "take.sir").write_text(KERNEL)
    data = Data(explore(tmp_path / "take.sir", tmp_path, "--emit=ptx"))
    assert "pip install fast-sugiyama" in capfd.readouterr().err
    assert list(data.functions["take"]["graphs"][0]) == ["blocks"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("good.c good.c", "takes one .c or .sir file"),
        ("good.c -E", "compiles all the way"),
        ("missing.c", "missing.c"),
        ("bad.c", "bad.c:1:"),
        ("good.c -o good.c", "good.c"),
    ],
)
def test_bad_input_gets_an_error_and_loses_nothing(
    tmp_path, monkeypatch, capfd, arguments, message
):
    monkeypatch.chdir(tmp_path)
    files = {"good.c": "int f(void) { return 1; }", "bad.c": "int f( {", "bad.html": "older"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    assert main(["explore", *arguments.split()]) == 1
    assert message in capfd.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files
