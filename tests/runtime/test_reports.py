"""What the interpreter says of a C program's undefined behaviour, and that it cries no wolf."""

import re

import pytest

from saphir.ir.interpreter import RunError, UndefinedBehaviour
from saphir.opt.pipeline import optimize
from saphir.runtime.interpret import interpret_main
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64
from tests.frontend.c.support import lower
from tests.helpers import needs_linux, needs_x86_64

pytestmark = [needs_linux, needs_x86_64]

LIBRARY = (
    "typedef unsigned long size; void *malloc(size), *calloc(size, size), *realloc(void *, size),"
    "*aligned_alloc(size, size), *reallocarray(void *, size, size), free(void *), *strdup(void *),"
    "*strcpy(), qsort(void *, size, size, void *), *fmemopen(void *, size, char *);"
    "int puts(char *), snprintf(char *, size, char *, ...); long getline(char **, size *, void *);"
)


def run(lines, libraries=(), **options):
    """The lines are numbered from 1."""
    context = Context(Options(options.pop("level", 0)))
    module = lower(LIBRARY + "\n".join(lines), context, **options)
    if context.options.level:
        optimize(module, X86_64("x86-64"), context)
    return interpret_main(module, ["program"], list(libraries))


def report(lines, error=UndefinedBehaviour, **options):
    with pytest.raises(error) as caught:
        run(lines, **options)
    found = re.findall(r"^(?:test\.c:(\d+):\d+|saphir): \w+: (.*)", str(caught.value), re.M)
    return [f"{line} {text}".replace("undefined behaviour: ", "") for line, text in found]


ALLOCATED, FREED = "1 the object was allocated here", "2 the object was freed here"
DECLARED = "1 the object was declared here"
HEAP = "char *p = malloc(8);"


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (
            ["int a[4];", "a[4] = 0;"],
            [
                "2 write of 4 bytes at offset 16, out of the bounds of a stack object of 16 bytes",
                DECLARED,
            ],
        ),
        (
            ["static char a[4];", "return a[-1];"],
            [
                "2 read of 1 byte at offset -1, out of the bounds of a static object of 4 bytes",
                DECLARED,
            ],
        ),
        (
            [HEAP, "return *(int *)(p + 6);"],
            [
                "2 read of 4 bytes at offset 6, out of the bounds of a heap object of 8 bytes",
                ALLOCATED,
            ],
        ),
        ([HEAP, "p[9999] = 0;"], ["2 write of 1 byte far out of the bounds of any heap object"]),
        (
            [HEAP, "free(p); malloc(8);", "return p[1];"],
            [
                "3 read of 1 byte at offset 1 of a heap object of 8 bytes that was freed",
                FREED,
                ALLOCATED,
            ],
        ),
        (
            [HEAP, "realloc(p, 9);", "free(p);"],
            ["3 free at offset 0 of a heap object of 8 bytes that was freed", FREED, ALLOCATED],
        ),
        (
            [HEAP, "free(p + 1);"],
            ["2 free at offset 1 of a heap object, which is not what malloc returned", ALLOCATED],
        ),
        (
            ["char a[8];", "realloc(a, 1);"],
            [
                "2 realloc at offset 0 of a stack object, which is not what malloc returned",
                DECLARED,
            ],
        ),
        (
            [HEAP, 'strcpy(p, "12345678");'],
            [
                "2 a library function writes at offset 8, out of the bounds of a heap object "
                "of 8 bytes",
                ALLOCATED,
            ],
        ),
        (
            [HEAP, "free(p);", "puts(p);"],
            [
                "3 a library function is given an address at offset 0 of a heap object of 8 bytes "
                "that was freed",
                FREED,
                ALLOCATED,
            ],
        ),
        (
            ["static const int c = 1;", "*(int *)&c = 2;"],
            ["2 write of 4 bytes to read-only memory", DECLARED],
        ),
        (["return ((int *)0)[2000];"], ["1 read of 4 bytes at 0x1f40, where there is no object"]),
        (["((void (*)(void))0x5000)();"], ["1 call of 0x5000, where there is no function"]),
    ],
)
def test_a_bad_access_names_its_object(lines, expected):
    assert report(["int main(void) {" + lines[0], *lines[1:], "}"]) == expected


def test_a_local_that_has_outlived_its_call():
    lines = ["int *f(void) { int x = 1, *p = &x;", "return p; }", "int main() { return *f(); }"]
    problem = "3 read of 4 bytes at offset 0 of a stack object of 4 bytes that is past its lifetime"
    assert report(lines) == [problem, DECLARED]


def test_the_calls_lead_through_recursion_and_native_code():
    assert report(
        [
            "int down(int n) { return n ? down(n - 1) :",
            "1 / n; }",
            "int order(void) { return down(5); }",
            "int main(void) { char a[2]; qsort(a, 2, 1, order); }",
        ]
    ) == [
        "2 division by zero",
        "1 'down' was called from here, 5 times over",
        "3 'down' was called from here",
        "4 'order' was called from here",
    ]


def test_a_long_chain_of_calls_loses_its_middle():
    lines = ["int f(int n) { return n & 1 ? f(n - 1) :", "n ? f(n - 1) : 1 / n; }"]
    found = report([*lines, "int main(void) { return f(100); }"])
    assert len(found) == 13
    assert (found[9], found[-1]) == (" more calls lie between these", "3 'f' was called from here")


def test_inlined_calls_are_known_with_debug_information():
    lines = ["static int f(int n) { return 9 / n; }", "int main(int n) { return f(n - 1); }"]
    expected = ["1 division by zero", "2 'f' was called from here"]
    assert report(lines, level=2, debug=True) == expected


def test_a_failed_check_stops_at_its_own_line(capfd):
    lines = ["int f(int n) { return n << 31; }", "int main(int n) { return f(n); }"]
    expected = ["1 the program reached a trap", "2 'f' was called from here"]
    assert report(lines, RunError, checks={"shift-base"}) == expected
    assert "1 << 31 is negative or overflows" in capfd.readouterr().err


SOUND = """
int main(void) {
    char *text = strdup("a line that is longer than its buffer\\n"), *line = malloc(2), small[4];
    size room = 2;
    if (getline(&line, &room, fmemopen(text, 38, "r")) != 38 || line[36] != 'r') return 1;
    text = realloc(text, 100), text[99] = 0, free(text), free(line), free(0);
    int *a = calloc(2, 4), *b = aligned_alloc(512, 4), *huge = calloc(1 << 30, 1);
    a[1] = 7, a = reallocarray(a, 3, 4);
    if (a[0] || a[1] != 7 || (size)b % 512 || !huge || huge[1 << 27]) return 2;
    if (malloc(-1) || realloc(a, -1) || reallocarray(a, 1L << 63, 2) || calloc(-1, 2)) return 3;
    void (*release)(void *) = free;
    release(a), free(huge), free(malloc(0));
    if (realloc(b, 0)) return 4;
    snprintf(small, 4, "%p%s", a, "");
    return 42;
}"""


@pytest.mark.parametrize("libraries", [[], ["libgcc_s.so.1"]])
def test_the_heap_is_shared_with_the_library(libraries):
    assert run([SOUND], libraries) == 42
