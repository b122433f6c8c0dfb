"""Generated signatures pass both ways: to gcc by AAPCS64, and to clang by Apple's rules."""

import re

import pytest

from saphir.driver.stages import OBJECT, compile_file
from saphir.ir.types import F32, F64, F128, I8, I32, I64, PTR, Aggregate, Signature, vector
from saphir.support.options import Context, Options
from saphir.targets.aarch64.abi import make_plan
from saphir.targets.aarch64.target import AArch64
from tests.helpers import needs
from tests.targets.aarch64.emulation import ARM, compile_c, needs_arm, run
from tools import abi_fuzz

PAIR = Aggregate(16, 8, ((0, I64), (8, PTR)))
EVEN = Aggregate(16, 16, ((0, I64), (8, I64)))
TRIPLE = Aggregate(12, 4, ((0, F32), (4, F32), (8, F32)))


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ((TRIPLE,), (F32, F32, F32)),
        ((Aggregate(16, 8, ((0, F32), (8, F64))),), (I64, I64)),
        ((Aggregate(32, 16, ((0, F128), (16, F128))),), (vector(I8, 16),) * 2),
        ((Aggregate(24, 8, ((0, I64), (8, I64), (16, I64))),), (PTR,)),
        ((I32, EVEN), (I32, I64, I64, I64)),
        ((I32, Aggregate(16, 16, EVEN.fields, member_align=8)), (I32, I64, I64)),
        ((*[I32] * 7, PAIR), (*[I32] * 7, PAIR)),
        ((*[F64] * 6, TRIPLE, PAIR), (*[F64] * 6, TRIPLE, I64, PTR)),
    ],
)
def test_parts(params, expected):
    assert make_plan(Signature(params), False).signature.params == expected


@needs_arm
@pytest.mark.parametrize(("seed", "level"), [(1, "0"), (2, "2")])
def test_generated_signatures_pass_both_ways(seed, level):
    assert abi_fuzz.check(abi_fuzz.generate(seed, 20), level, machine=ARM) == []


KINDS = """
#include <stdarg.h>
typedef float half __attribute__((vector_size(8)));
typedef int whole __attribute__((vector_size(16)));
typedef int wide __attribute__((vector_size(32)));
typedef struct { whole a, b; } two;
typedef struct __attribute__((aligned(16))) { long a, b; } outer;
typedef struct { _Alignas(16) long a; long b; } inner;
long kinds(int, __int128, half, two, wide, int, outer, inner, _Complex float, ...);
#ifdef CALLEE
long kinds(int a, __int128 b, half c, two d, wide e, int f, outer g, inner h, _Complex float i,
           ...) {
    va_list list;
    va_start(list, i);
    __int128 j = va_arg(list, __int128);
    two k = va_arg(list, two);
    return a == 1 && b == (__int128)2 << 70 && c[1] == 4 && d.b[3] == 6 && e[7] == 8 && f == 9
        && g.b == 11 && h.b == 13 && __imag__ i == 15 && j == -16 && k.b[0] == 18;
}
#else
int main(void) {
    return !kinds(1, (__int128)2 << 70, (half){3, 4}, (two){{5}, {0, 0, 0, 6}},
                  (wide){7, 0, 0, 0, 0, 0, 0, 8}, 9, (outer){10, 11}, (inner){12, 13}, 14 + 15i,
                  (__int128)-16, (two){{17}, {18}});
}
#endif
"""


@needs_arm
@pytest.mark.parametrize(("ours", "theirs"), [("-DCALLEE", "-DCALLER"), ("-DCALLER", "-DCALLEE")])
def test_wide_integers_vectors_and_alignments(ours, theirs, tmp_path):
    compile_c(tmp_path, KINDS, "-c", "-O2", ours, output="ours.o")
    run(ARM.gcc, "-w", theirs, "main.c", "ours.o", "-o", "program", cwd=tmp_path)
    run(*ARM.runner, tmp_path / "program")


PACKED = """
typedef struct { char c[3]; } odd;
typedef struct { float x, y, z; } point;
int packed(long, long, long, long, long, long, long, long, signed char, short, char, int, odd,
           _Bool, double, double, double, double, double, double, point, float, long double);
"""
PACKED_CALLEE = """
int packed(long a, long b, long c, long d, long e, long f, long g, long h, signed char i, short j,
           char k, int l, odd m, _Bool n, double o, double p, double q, double r, double s,
           double t, point u, float v, long double w) {
    return h == 8 && i == -9 && j == -10 && k == -11 && l == 12 && m.c[2] == 13 && n && t == 14
        && u.z == 15 && v == 16 && w == 17 && sizeof w == 8;
}
"""
PACKED_CALLER = """
int main(void) {
    return !packed(1, 2, 3, 4, 5, 6, 7, 8, -9, -10, -11, 12, (odd){0, 0, 13}, 1, 0, 0, 0, 0, 0, 14,
                   (point){0, 0, 15}, 16, 17);
}
"""


_RELOCATIONS = [
    (b"PAGE", b""),
    (b"PAGEOFF", b":lo12:"),
    (b"GOTPAGE", b":got:"),
    (b"GOTPAGEOFF", b":got_lo12:"),
]


def agree_with_clang(sources, level, folder):
    """clang follows Apple's rules for this triple, and writes all but ELF, which qemu can run."""
    for name, text in sources.items():
        (folder / name).write_text(text)
    for ours, theirs in (list(sources), list(sources)[::-1]):
        context = Context(Options(level, verify=True))
        data = compile_file(str(folder / ours), OBJECT, AArch64(is_apple=True), context)
        (folder / "ours.o").write_bytes(data)
        clang = ["clang", "--target=arm64-apple-macos-elf", "-w", "-fno-stack-protector", "-O1"]
        text = run(*clang, "-fno-builtin", "-fno-addrsig", "-S", theirs, "-o", "-", cwd=folder)
        for apple, gnu in _RELOCATIONS:
            text = re.sub(rb"([\w.]+)@%b\b([-+]\d+)?" % apple, gnu + rb"\1\2", text)
        (folder / "theirs.s").write_bytes(text)
        run(ARM.gcc, "ours.o", "theirs.s", "-o", "program", cwd=folder)
        run(*ARM.runner, folder / "program")
        listing = compile_file(str(folder / ours), "assembly", AArch64(is_apple=True), context)
        assert not re.search(rb"\b[wx]18\b", listing)


@needs_arm
@needs("clang")
def test_apple_packs_its_stack(tmp_path):
    sources = {"caller.c": PACKED + PACKED_CALLER, "callee.c": PACKED + PACKED_CALLEE}
    agree_with_clang(sources, 2, tmp_path)


@needs_arm
@needs("clang")
@pytest.mark.parametrize(("seed", "level"), [(3, 0), (4, 2)])
def test_generated_signatures_follow_apple(seed, level, tmp_path):
    agree_with_clang(abi_fuzz.generate(seed, 15), level, tmp_path)
