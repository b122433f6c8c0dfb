"""What only Windows has. `make test-windows` runs these."""

import pytest

import saphir
from tests.helpers import IS_WINDOWS
from tests.helpers import saphir as command

pytestmark = pytest.mark.skipif(not IS_WINDOWS, reason="it needs Windows")

# `walk` unwinds from itself to `top`, and must find there the registers that `top` had.
UNWIND = """
#include <string.h>
typedef unsigned long long word;
typedef struct { _Alignas(16) word w[154]; } Context;
enum { RBX = 18, RSP, RBP, RSI, RDI, RIP = 31, XMM6 = 64 };
void RtlCaptureContext(Context *);
unsigned *RtlLookupFunctionEntry(word, word *, void *);
void *RtlVirtualUnwind(int, word, word, void *, Context *, void **, word *, void *);
#define APART __attribute__((noinline))
Context before, after;
volatile double d = 1; volatile word n = 1;
int top(void), frames;
APART void walk(void) {
    RtlCaptureContext(&after);
    for (frames = 0; frames < 9; frames++) {
        word base, frame; void *data;
        unsigned *entry = RtlLookupFunctionEntry(after.w[RIP], &base, 0);
        if (!entry || base + entry[0] == (word)top) break;
        RtlVirtualUnwind(0, base, after.w[RIP], entry, &after, &data, &frame, 0);
    }
}
#define FRAME(name, next, size) APART void name(void) { \\
    volatile char room[size]; double a = d * 3, b = d * 5; word i = n, j = n, k = n, l = n; \\
    room[0] = 0; next(); d = a / b; n = i + j - k * l + room[0]; }
FRAME(small, walk, 8) FRAME(page, small, 9000) FRAME(moving, page, n * 20000)
FRAME(huge, moving, 600000)
int top(void) {
    RtlCaptureContext(&before);
    huge();
    return before.w[RSP] == after.w[RSP] && !memcmp(before.w + XMM6, after.w + XMM6, 160);
}
"""


@pytest.mark.parametrize("level", [0, 2])
def test_frames_unwind(level):
    lib = saphir.compile_c(UNWIND, optimize=level)
    assert (lib.top(), lib.frames) == (1, 5)


def test_the_c_library():
    lib = saphir.compile_c(r"""
        #include <fenv.h>
        #include <inttypes.h>
        #include <math.h>
        #include <stdio.h>
        #include <wchar.h>
        _Static_assert(_Generic(sizeof 0, unsigned long long: 1), "");
        _Static_assert(_Generic(1L + 1u, unsigned long: 1), "");
        const char *text(void) {
            static char s[99]; double x; volatile double half = 0.5;
            sscanf("2.5", "%lf", &x);
            feclearexcept(FE_ALL_EXCEPT), feraiseexcept(FE_OVERFLOW);
            int flags = fetestexcept(FE_ALL_EXCEPT) == FE_OVERFLOW;
            fesetround(FE_UPWARD);
            long up = lrint(half);
            fesetenv(FE_DFL_ENV);
            snprintf(s, 99, "%g %" PRId64 " %zu %d %ld %d", x, INT64_MAX, wcslen(L"a\U0001F600"),
                     flags, up, fegetround());
            return s;
        }""")
    assert lib.text() == b"2.5 9223372036854775807 3 1 1 0"


def test_the_command_only_cross_compiles(tmp_path):
    source, output = tmp_path / "a.c", tmp_path / "a.o"
    source.write_text("long size = sizeof(long);")
    assert b"--target= takes" in command("cc", "-c", source, "-o", output).stderr
    done = command("cc", "--target=x86_64-linux-gnu", "-c", source, "-o", output)
    assert done.returncode == 0, done.stderr
    assert output.read_bytes().startswith(b"\x7fELF\x02\x01") and b"\r\n" not in output.read_bytes()
