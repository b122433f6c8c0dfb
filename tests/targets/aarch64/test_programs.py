"""What only whole programs show: far branches, frames, threads, inline assembly and linking."""

import re

import pytest

from saphir.support.diagnostics import CompileError
from saphir.support.options import Options
from saphir.targets import make_target
from tests.helpers import PROGRAMS, saphir
from tests.targets.aarch64.emulation import ARM, compile_c, needs_arm, output_of, run, tool
from tests.targets.x86_64.support import section_bytes


def mnemonics(folder, text, *flags):
    listing = compile_c(folder, text, "-S", "-O2", *flags, output="main.s").read_text()
    return re.findall(r"^\t([a-z].*)", listing, re.MULTILINE)


@needs_arm
@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("long f(long *p) { return p[0] + p[1]; }", r"ldp"),
        ("void f(long *p, long a) { p[3] = a; p[2] = 0; }", r"stp xzr, x1, \[x0, #16\]"),
        ("char *f(char *p, int *c) { *c = *p++; return p; }", r"ldrb w\d+, \[x0\], #1"),
        ("int *f(int *p, int a) { *--p = a; return p; }", r"str w1, \[x0, #-4\]!"),
        ("int f(int *p, int i) { return p[i]; }", r"ldr w0, \[x0, w1, sxtw #2\]"),
        ("long f(int a, int b, long c) { return c + (long)a * b; }", r"smaddl"),
        ("int f(int a, int b) { return a - (b << 3); }", r"sub w0, w0, w1, lsl #3"),
        ("int f(int a, int b, int c) { return a < b & b != 7 ? c : a; }", r"ccmp"),
        ("void g(void); void f(long a) { if (a & 256) g(); }", r"tbn?z x0, #8"),
        ("struct s { unsigned a : 5, b : 9; }; void f(struct s *p, int b) { p->b = b; }", r"bfi"),
        ("int f(unsigned a) { return a >> 5 & 63; }", r"ubfx"),
        ("__int128 f(__int128 a, __int128 b) { return a + b; }", r"adc"),
        (
            "void f(char *restrict a, char *b, int n) { for (int i = 0; i < n; i++)"
            " { a[3*i] = b[3*i+2] + 1; a[3*i+1] = b[3*i] * 3; a[3*i+2] = b[3*i+1] - 1; } }",
            r"ld3 (.|\n)*st3",
        ),
        (
            "void f(int *restrict a, short *b, short *c, int n)"
            " { for (int i = 0; i < n; i++) a[i] += b[i] * c[i]; }",
            r"smlal2",
        ),
        (
            "long f(char *p, long n) { long s = 0; while (n--) s += *p++ == 10; return s; }",
            r"uadalp",
        ),
    ],
)
def test_selection(text, wanted, tmp_path):
    assert re.search(wanted, "\n".join(mnemonics(tmp_path, text)))


@needs_arm
def test_volatile_accesses_stay_apart(tmp_path):
    code = mnemonics(tmp_path, "long f(volatile long *p) { return p[0] + p[1]; }")
    assert [line.split()[0] for line in code] == ["ldr", "ldr", "add", "ret"]


@needs_arm
def test_pairs_keep_the_order_of_accesses_that_may_overlap(tmp_path):
    text = """
    __attribute__((noinline)) long f(long *p, long *q) {
        long a = p[0]; *q = 5; long b = p[1];
        p[2] = a; long c = q[1]; p[3] = b;
        return c * 10 + b;
    }
    int printf(const char *, ...);
    int main(void) { long x[4] = {1, 2, 3, 4}; printf("%ld", f(x, x + 1)); }"""
    assert output_of(tmp_path, text, "-O2") == "15"


@needs_arm
def test_far_branches_agree_with_the_assembler(tmp_path):
    text = f"""
    volatile long v;
    __attribute__((noinline)) long f(long a) {{
        do {{ if (a & 4) {{ {"v = v + 1;" * 2800} }} }} while (--a & 8);
        return v;
    }}
    int main(void) {{ return f(13) != 2 * 2800; }}"""
    run(*ARM.runner, compile_c(tmp_path, text, "-O1"))
    compile_c(tmp_path, text, "-O1", "-c", output="ours.o")
    run(tool("as"), compile_c(tmp_path, text, "-O1", "-S", output="a.s"), "-o", tmp_path / "as.o")
    ours, theirs = [section_bytes(tmp_path / name, ".text") for name in ("ours.o", "as.o")]
    assert len(ours) > 1 << 15
    assert ours[: 1 << 15] == theirs[: 1 << 15]


STRUCTURES = """
#include <string.h>
#include <sys/mman.h>
#define APART __attribute__((noinline))
#define BODY(T, K, GAP) (T *restrict to, T *restrict from, long n) { \\
    for (long i = 0; i < n; i++) { \\
        T first = from[K * i] + 1, last = from[K * i + K - 1 - GAP] * 3; \\
        to[K * i] = last; to[K * i + 1] = first; \\
        if (K > 2) to[K * i + 2] = from[K * i + 1]; \\
        if (K > 3) to[K * i + 3] = first - last; \\
        BARRIER; \\
    } }
#define ALL(X) X(char, 2, 0) X(char, 3, 0) X(char, 4, 1) X(short, 3, 1) X(short, 4, 0) \\
    X(int, 2, 1) X(float, 3, 0) X(float, 4, 0) X(double, 2, 0) X(double, 3, 0)
#define FAST(T, K, GAP) APART void fast_##T##K BODY(T, K, GAP)
#define SLOW(T, K, GAP) APART void slow_##T##K BODY(T, K, GAP)
#define BARRIER
ALL(FAST)
#undef BARRIER
#define BARRIER __asm__ volatile("" ::: "memory")
ALL(SLOW)
#define COMPARE(T, K, GAP) for (long n = 1; n < 70; n++) { \\
    T a[K * 70] = {0}, b[K * 70] = {0}, *from = (T *)end - (K * n - GAP); \\
    for (long i = 0; i < K * n - GAP; i++) from[i] = i % 101; \\
    fast_##T##K(a, from, n); slow_##T##K(b, from, n); \\
    if (memcmp(a, b, sizeof a)) return 1; }
int main(void) {
    char *end = (char *)mmap(0, 1 << 17, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + (1 << 16);
    mprotect(end, 1 << 16, 0);
    ALL(COMPARE)
}"""


@needs_arm
def test_interleaved_accesses_stay_inside_their_arrays(tmp_path):
    listing = compile_c(tmp_path, STRUCTURES, "-O2", "-S", output="main.s")
    used = set(re.findall(r"\t((?:ld|st)[234]) ", listing.read_text()))
    assert used == {"ld2", "ld3", "ld4", "st2", "st3", "st4"}
    assert output_of(tmp_path, "", listing) == ""


FRAMES = """
#include <execinfo.h>
#include <stdio.h>
#include <string.h>
#define APART __attribute__((noinline))
APART int depth(volatile char *p) { void *frames[32]; p[0]++; return backtrace(frames, 32); }
APART int varying(int n) { char a[n]; memset(a, 0, n); return depth(a) + a[n - 1]; }
APART int large(int n) { char a[300000]; memset(a, 0, sizeof a); return varying(n) + !depth(a); }
APART int middle(int n) { volatile char a[9000]; a[8999] = 0; return large(n) + a[8999]; }
APART int small(int n, double x) { volatile char a[40]; a[n % 9] = 0; return middle(n) * x; }
int main(int count, char **words) {
    char own;
    printf("%d", small(20000 + count, count) - depth(&own));
}"""


@needs_arm
@pytest.mark.parametrize("flags", [["-O0", "-g"], ["-O2"], ["-O2", "-fstack-protector-all"]])
def test_frames_of_every_size_unwind(flags, tmp_path):
    assert output_of(tmp_path, FRAMES, *flags) == "4"


@needs_arm
def test_a_smashed_stack_is_noticed(tmp_path):
    text = """
    #include <signal.h>
    #include <string.h>
    #include <unistd.h>
    __attribute__((noinline)) int f(int n) { char a[16]; memset(a, 1, n); return a[n / 9]; }
    void caught(int signal) { _exit(0); }
    int main(int count, char **words) { signal(SIGABRT, caught); return f(24 * count); }"""
    assert output_of(tmp_path, text, "-O2", "-fstack-protector") == ""


@needs_arm
def test_vectors_outlast_a_callee_that_keeps_only_their_halves(tmp_path):
    text = """
    typedef long pair __attribute__((vector_size(16)));
    #define APART __attribute__((noinline))
    APART void g(void) { __asm__("movi v8.2d, 0; movi v9.2d, 0" ::: "v8", "v9"); }
    APART pair f(pair a, pair b, int n) { while (n--) { g(); a += b; } return a; }
    int main(void) { return f((pair){1, 2}, (pair){3, 4}, 5)[1] != 22; }"""
    assert output_of(tmp_path, text, "-O2") == ""


THREADS = """
#include <pthread.h>
#include <stdio.h>
extern __thread long own;
long *find(void);
long total; unsigned char bits; short low; __int128 wide;
void *work(void *given) {
    for (int i = 0; i < 2000; i++) {
        ++*find();
        __atomic_fetch_add(&total, 3, __ATOMIC_RELAXED);
        __atomic_fetch_sub(&wide, 1, __ATOMIC_SEQ_CST);
        __atomic_fetch_xor(&bits, 1 << (long)given, __ATOMIC_ACQ_REL);
        short seen = __atomic_load_n(&low, __ATOMIC_ACQUIRE);
        while (!__atomic_compare_exchange_n(&low, &seen, seen - 1, 0, 5, 5)) {}
    }
    __atomic_fetch_or(&bits, 16 << (long)given, __ATOMIC_RELEASE);
    return (void *)own;
}
int main(void) {
    pthread_t threads[3]; void *result;
    for (long n = 0; n < 3; n++) pthread_create(threads + n, 0, work, (void *)n);
    for (int n = 0; n < 3; n++) pthread_join(threads[n], &result);
    __atomic_fetch_and(&bits, ~16, __ATOMIC_SEQ_CST);
    printf("%ld %ld %ld %d %d %ld", (long)result, own, total, bits, low, (long)(wide >> 64));
}"""
LOCALS = "__thread long own = 7; long *find(void) { return &own; }"


@needs_arm
@pytest.mark.parametrize(
    ("flags", "is_shared"),
    [(["-O0"], False), (["-O2", "-march=armv8.1-a"], True), (["-O2", "-fPIC"], False)],
)
def test_atomics_and_thread_locals(flags, is_shared, tmp_path):
    kind, name = (["-shared"], "libown.so") if is_shared else (["-c"], "own.o")
    other = compile_c(tmp_path, LOCALS, *flags, *kind, output=name)
    assert output_of(tmp_path, THREADS, *flags, other) == "2007 7 18000 96 -6000 -1"


@needs_arm
@pytest.mark.parametrize("level", ["-O0", "-O2"])
def test_inline_assembly(level, tmp_path):
    text = r"""
    int printf(const char *, ...);
    __attribute__((noinline)) long leaf(long a) { __asm__("mov x30, 0" ::: "lr"); return a; }
    int main(void) {
        long a = 5, cell = 3, old; int b, below; double x = 9;
        register long named __asm__("x9") = 4;
        __asm__("add %0, %0, %1; sub %0, %0, x9" : "+r"(a) : "I"(4096), "r"(named));
        __asm__("and %w0, %w1, %2; add %w0, %w0, %w3" : "=&r"(b) : "r"(77), "K"(15), "rZ"(0));
        __asm__("fsqrt %d0, %d1" : "=w"(x) : "w"(x));
        __asm__("ldar %0, %1; str %2, %1" : "=&r"(old), "+Q"(cell) : "r"(a));
        __asm__("cmp %1, %2" : "=@cclo"(below) : "r"(old), "r"(a) : "x19", "d8");
        __asm__ goto("cbnz %0, %l1" :: "r"(a) :: taken);
        return 1;
    taken:
        printf("%ld %d %g %ld %ld %d", leaf(a), b, x, old, cell, below);
    }"""
    assert output_of(tmp_path, text, level) == "4097 13 3 3 4097 1"


@needs_arm
@pytest.mark.parametrize("name", ["control", "functions", "variable_arrays"])
def test_programs_of_the_language(name, tmp_path):
    source = PROGRAMS / "language" / f"{name}.c"
    run(*ARM.runner, compile_c(tmp_path, "", source, "-O2", "-w", "-lm"))


@needs_arm
def test_a_sysroot_supplies_headers_and_libraries(tmp_path):
    (tmp_path / "usr/include").mkdir(parents=True)
    (tmp_path / "usr/include/board.h").write_text("#define ANSWER 0\n")
    (tmp_path / "lib").symlink_to(f"/usr/{ARM.triple}/lib")
    text = "#include <board.h>\nint main(void) { return ANSWER; }"
    assert output_of(tmp_path, text, f"--sysroot={tmp_path}", "-static") == ""
    (tmp_path / "main.c").write_text("#include <stdio.h>\n")
    failed = saphir("cc", *ARM.flags, f"--sysroot={tmp_path}", "-c", "main.c", cwd=tmp_path)
    assert b"stdio.h" in failed.stderr


def test_another_machines_code_is_not_run(tmp_path):
    (tmp_path / "a.c").write_text("int main(void) { return 0; }")
    other = ARM.triple if ARM.is_foreign else "x86_64-linux-gnu"
    assert b"another machine" in saphir("run", f"--target={other}", tmp_path / "a.c").stderr


@pytest.mark.parametrize(
    ("triple", "march", "message"),
    [
        ("riscv64-linux-gnu", "", "cannot compile for riscv64-linux-gnu"),
        ("aarch64-linux-gnu", "haswell", "unknown architecture 'haswell'"),
        ("arm64-unknown-linux", "armv8-a+warp", "feature 'warp'"),
    ],
)
def test_what_is_unknown_is_refused(triple, march, message):
    options = Options(march=march)
    options.triple = triple
    with pytest.raises(CompileError, match=message):
        make_target(options)
