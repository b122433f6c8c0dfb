"""With `-g`, gdb shows the program as its source has it."""

import re

import pytest

from tests.helpers import PROGRAMS, needs
from tests.objects.support import both_routes, compile_text, execute, link, needs_tools
from tests.targets.x86_64.support import run, section_bytes

pytestmark = needs_tools

PROGRAM = """\
#define TWICE(x) ((x) + (x))
typedef struct { double x, y; } Point;
enum colour { RED, GREEN = 5, BLUE = -2 };
struct shape {
    const char *name;
    Point corners[2];
    enum colour colour;
    unsigned flag : 1; int depth : 5;
    union { int i; unsigned char bytes[4]; };
    struct shape *next;
    int (*measure)(struct shape *, ...);
};
struct large { long a[20]; };
int größe = 7;
static _Thread_local long per_thread = 9;
__attribute__((noinline)) int area(struct shape *shape, int n, Point at, struct large large) {
    static int calls = 40;
    _Alignas(64) int aligned = 11;
    int x = 1, grid[n][n + 1];
    for (int i = 0; i < 1; i++) calls++;
    for (char i = 'a'; i < 'b'; i++) {
        double x = 2.5;
        for (int k = 0; k < n * (n + 1); k++) grid[k / (n + 1)][k % (n + 1)] = k;
        größe += TWICE(x) + grid[1][1] + aligned + at.y + large.a[19];
    }
    return x + shape->depth + per_thread++;
}
void nothing(void) {
    größe++;
}
int main(void) {
    struct shape local = {"box", {{1, 2}, {3, 4.5}}, BLUE, 1, -3, {258}, 0, 0};
    int result = area(&local, 2, local.corners[1], (struct large){.a[19] = 6});
    nothing();
    return result != 7;
}
"""


def gdb(program, *commands):
    steps = [word for command in commands for word in ("-ex", command)]
    setup = ("-iex", "set debuginfod enabled off", "-iex", "set charset UTF-8")
    return execute("gdb", "-nx", "-batch", *setup, *steps, program).stdout


@needs("gdb")
@both_routes
def test_gdb_stops_at_a_line_and_shows_frames_and_variables(route, tmp_path):
    program = link(tmp_path, compile_text(tmp_path / "a.c", PROGRAM, route, debug=True))
    shown = {
        "x": "2.5",
        "i": "97 'a'",
        "grid": "{{0, 1, 2}, {3, 4, 5}}",
        "calls": "41",
        "aligned": "11",
        "at": "{x = 3, y = 4.5}",
        "large.a[19]": "6",
        "größe": "7",
        "per_thread": "9",
        "(int)GREEN": "5",
    }
    commands = ["break a.c:24", "run", "backtrace", *[f"print {name}" for name in shown]]
    commands += ["up", "print local", "whatis local.corners", "whatis local.measure"]
    text = gdb(program, *commands, "tbreak 26", "continue", "print x", "finish")
    assert re.search(r"#0  area \(shape=0x\w+, n=2, at=\.\.\., large=\.\.\.\) at .*a.c:24\n", text)
    assert re.search(r"#1  0x\w+ in main \(\) at .*a.c:33\n", text)
    *values, local, outer_x, returned = re.findall(r"\$\d+ = (.*)", text)
    assert values == list(shown.values())
    assert re.sub(r"0x\w+ (<.*?> )?", "", local) == (
        '{name = "box", corners = {{x = 1, y = 2}, {x = 3, y = 4.5}}, colour = BLUE, flag = 1, '
        'depth = -3, {i = 258, bytes = "\\002\\001\\000"}, next = 0x0, measure = 0x0}'
    )
    assert "type = Point [2]\ntype = int (*)(struct shape *, ...)\n" in text
    assert (outer_x, returned) == ("1", "7")


@needs("gdb")
@both_routes
def test_gdb_steps_through_the_lines_in_order(route, tmp_path):
    program = link(tmp_path, compile_text(tmp_path / "a.c", PROGRAM, route, debug=True))
    text = gdb(program, "break main", "run", "next", "next", "step", "next", "next")
    assert re.findall(r"^(\d+)\t", text, re.M) == ["32", "33", "34", "29", "30", "35"]


@needs("gdb")
def test_optimized_code_has_lines_and_backtraces(tmp_path):
    program = link(tmp_path, compile_text(tmp_path / "a.c", PROGRAM, level=2, debug=True))
    text = gdb(program, "break a.c:26", "run", "backtrace", "print größe")
    assert re.search(r"#0  .*area \(.*\) at .*a.c:26\n#1  0x\w+ in main \(\) at .*a.c:33\n", text)


INLINED = """\
int *volatile nowhere;
static int inner(int n) {
    return *nowhere + n;
}
static int middle(int n) {
    return inner(n * 3) ^ n;
}
int main(int count, char **words) {
    return middle(count) * 5;
}
"""


@needs("gdb")
@both_routes
def test_a_backtrace_shows_inlined_calls(route, tmp_path):
    ours = compile_text(tmp_path / "a.c", INLINED, route, 2, debug=True)
    assert "inner" not in run("nm", ours)
    frames = re.findall(
        r"#\d .*?(\w+) \(.*a.c:(\d+)", gdb(link(tmp_path, ours), "run", "backtrace")
    )
    assert frames == [("inner", "3"), ("middle", "6"), ("main", "9")]


@both_routes
def test_awkward_paths_survive_and_readelf_finds_no_fault(route, tmp_path):
    source = tmp_path / 'a "b" $c \\n é.c'
    ours = compile_text(source, PROGRAM, route, debug=True, debug_prefixes=[(str(tmp_path), "/x")])
    run("readelf", "--debug-dump", link(tmp_path, ours))  # It warns on standard error.
    assert f"/x/{source.name}\0".encode() in section_bytes(ours, ".debug_info")
    assert f"{source.name}\0".encode() in section_bytes(ours, ".debug_line")
    assert str(tmp_path).encode() not in section_bytes(ours, ".debug_line")


@pytest.mark.parametrize("level", [0, 2])
def test_debug_information_does_not_change_the_code(level, tmp_path):
    samples = sorted((PROGRAMS / "language").glob("*.c"))[:2]
    for text in [PROGRAM, *[f'#include "{path}"' for path in samples]]:
        sections = []
        for debug in (False, True):
            ours = compile_text(tmp_path / "a.c", text, level=level, debug=debug)
            sections.append([section_bytes(ours, name) for name in (".text", ".eh_frame")])
        assert sections[0] == sections[1]


@pytest.mark.parametrize("level", [0, 2])
def test_the_assembler_makes_the_same_tables(level, tmp_path):
    tables = []
    for route in both_routes.args[1]:
        ours = compile_text(tmp_path / "a.c", PROGRAM, route, level, debug=True)
        lines = run("readelf", "--debug-dump=decodedline", ours)
        frames = run("readelf", "--debug-dump=frames-interp", ours)
        rows = re.findall(r"a\.c +(\d+) +(\w+)", lines), re.findall(r"^0{12}\w{4} .*", frames, re.M)
        assert all(rows)
        tables.append((rows, section_bytes(ours, ".debug_info")))
    assert tables[0] == tables[1]
