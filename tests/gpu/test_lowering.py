"""The form of the emitted text: segments, address operands, registers, layouts and errors."""

import re
import struct

import numpy as np
import pytest

from saphir.support.diagnostics import CompileError
from tests.gpu.support import DEVICES, assemble, compile_kernels, load, needs_gccbrig, run
from tests.gpu.test_kernels import SOURCE
from tests.helpers import ROOT, needs, saphir


@pytest.fixture
def emit(tmp_path):
    def text(source, language="ptx", function=""):
        whole = compile_kernels(source, language, tmp_path).text
        return re.search(rf"{function}\(.*?^}}", whole, re.S | re.M)[0] if function else whole

    return text


def test_read_only_and_vector_loads(emit):
    saxpy, quads = emit(SOURCE, function="k_saxpy"), emit(SOURCE, function="k_quads")
    assert re.findall(r"(?:ld|st)\.global\S*", saxpy) == [
        "ld.global.nc.f32",
        "ld.global.f32",
        "st.global.f32",
    ]
    assert re.findall(r"(?:ld|st)\.global\S*", quads) == ["ld.global.nc.v4.f32", "st.global.v4.f32"]
    assert ".nc" not in emit(SOURCE, function="k_stencil")  # Its arrays may overlap.
    assert "shfl.sync.down" in emit(SOURCE)


def test_neighbours_share_a_register(emit):
    source = """struct s { long pad; short m[4][10]; };
    void k_f(struct s *p, long i, long j, int *out) {
        *out = p[i].m[j][1] + p[i - 1].m[j + 1][2];
    }"""
    for language, offsets in (("ptx", ["+10", "+-56"]), ("hsail", ["+10", "-56"])):
        operands = re.findall(r"u16 .*\[([%$]\w+)(.*)\]", emit(source, language))
        assert operands == [(operands[0][0], offset) for offset in offsets]


def test_segments_are_followed_through_loops_selects_and_calls(emit):
    source = """static int group_a[64], group_b[64];
    NOINLINE int *skip(int *p) { while (*p) p += *p; return p; }
    void k_f(int *g, int n) {
        int own[8] = {1, n};
        *skip(n ? group_a : group_b + n) = *skip(g) + *skip(own);
    }"""
    spaces = set(re.findall(r"\b(?:ld|st)\.(\w+)", emit(source)))
    assert spaces == {"param", "shared", "global", "local"} and "cvta" not in emit(source)


def test_group_addresses_are_computed_in_32_bits(emit):
    source = """static struct { int tag; float v[5]; } group_t[9][7];
    void k_f(int i, int j, int k) {
        group_t[i + 1][j].v[k - 1] = group_t[2][thread(0) & 3].v[1];
    }"""
    assert "64" not in emit(source, function="k_f")
    text = emit(source, "hsail", "k_f")
    # The store's register may be negative, so its offset is added first.
    assert "$d" not in text and re.findall(r"\[&group_t\]\[\$s\d+(.*)\]", text) == ["+344", ""]


def test_huge_offsets_and_constant_bases(emit):
    text = emit("void k_f(char *p) { p[1L << 32] = *(char *)0x1000; }", "hsail")
    assert re.search(r"add_u64 .*, 4294967296;", text) and re.search(r"mov_b64 .*, 4096;", text)


def test_what_a_launch_needs(tmp_path):
    kernels = compile_kernels(SOURCE, "ptx", tmp_path).kernels
    assert kernels["k_saxpy"].parameters == [(0, 4), (8, 8), (16, 8), (24, 4)]
    assert kernels["k_calls"].parameters[:2] == [(0, 16), (16, 4)]
    assert (kernels["k_product"].group_bytes, kernels["k_saxpy"].group_bytes) == (128, 0)
    assert kernels["k_calls"].private_bytes > kernels["k_saxpy"].private_bytes == 0


@pytest.mark.parametrize(
    "device", ["hsail", pytest.param("gccbrig", marks=[*needs_gccbrig, pytest.mark.stress])]
)
def test_more_values_than_registers(device, tmp_path):
    count, flags = 1100, 140
    lines = ["sir 1", "func @k(ptr %p) kernel {"]
    for n in range(count):
        lines += [f"%p{n} = ptradd %p, {8 * n}", f"%x{n} = load i64 %p{n} access(i64) align 8"]
    lines += [f"%c{n} = slt i64 %x{n}, %x{n + 1}" for n in range(flags)]
    lines += [f"%x{n}.0 = select i64 %c{n}, %x{n}, 0" for n in range(flags)]
    for n in range(count):
        value = f"%x{count - 1 - n}" + ".0" * (count - 1 - n < flags)
        lines.append(f"store i64 %p{n}, {value} access(i64) align 8")
    text = "\n".join(lines) + "\nreturn\n}\n"
    data = np.random.default_rng(2).integers(-(2**62), 2**62, count)
    expected = data.copy()
    expected[:flags] *= data[:flags] < data[1 : flags + 1]
    run(load(text, device, tmp_path, 0), "k", 1, 1, data)
    assert (data == expected[::-1]).all()
    spills = compile_kernels(text, "hsail", tmp_path, 0).text
    assert "spill_u64" in spills and "spill_u32" in spills


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("skew", range(4))
def test_an_access_that_promises_nothing_may_be_misaligned(device, skew, tmp_path):
    text = """sir 1
    func @pair(i32 %x, i1 %flag) -> (i32, i1) internal noinline {
      %y = add i32 %x, 1
      %z = xor i1 %flag, true
      return %y, %z
    }
    func @k(ptr %p, ptr %q, i64 %size) kernel {
      %x = load i32 %p
      %y, %z = call @pair(i32 %x, i1 false) -> (i32, i1)
      %w = select i32 %z, %y, 0
      store i32 %p, %w
      memcpy %q, %p, %size
      return
    }"""
    data, copy = np.arange(16, dtype=np.uint8)[skew : skew + 8], np.zeros(8, np.uint8)
    expected = bytes([skew + 1, *range(skew + 1, skew + 8)])
    run(load(text, device, tmp_path), "k", 1, 1, data, copy, struct.pack("<q", 8))
    assert data.tobytes() == copy.tobytes() == expected


@pytest.mark.parametrize("device", DEVICES)
def test_a_const_function_still_reads_its_structure(device, tmp_path):
    source = """struct s { int v[9]; };
    NOINLINE __attribute__((const)) int pick(struct s s, int n) { return s.v[n]; }
    void k_f(struct s s, int *out) { s.v[*out] += 100; *out = pick(s, *out) + s.v[8]; }"""
    out = np.array([3], np.int32)
    run(load(source, device, tmp_path), "k_f", 1, 1, struct.pack("<9i", *range(9)), out)
    assert out[0] == 111


def test_aliases_lead_to_their_definitions(tmp_path):
    source = """int f(int x) { return x + 1; } int g(int) __attribute__((alias("f")));
    int v = 3; extern int w __attribute__((alias("v")));
    void k_f(int *out) { v++; *out = g(w); }"""
    out = np.zeros(1, np.int32)
    run(load(source, "hsail", tmp_path), "k_f", 1, 1, out)
    assert out[0] == 5


def test_ptx_has_recursion_and_addresses_in_data(tmp_path):
    source = """int numbers[3] = {4, 5, 9}, *last = &numbers[2];
    NOINLINE int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
    void k_f(int *out) { *out = fib(*last); }"""
    out = np.zeros(1, np.int32)
    run(load(source, "ptx", tmp_path), "k_f", 1, 1, out)
    assert out[0] == 34


@pytest.mark.parametrize(
    ("declarations", "statement", "message"),
    [
        ("int puts(const char *);", 'puts("x");', "the function 'puts', which has no definition"),
        ("", "*p = *(long double *)p * 3;", "a float wider than double"),
        ("", '__asm__ volatile("nop");', "inline assembly"),
        ("", "(*(void (**)(void))p)();", "a call through a pointer"),
        ("", "volatile char a[*p]; a[0] = 1;", "an array of variable length"),
        ("extern int far;", "*p = far;", "the variable 'far', which has no definition"),
        ("_Thread_local int own;", "*p = own;", "the thread-local variable 'own'"),
        (
            "void k_f(int *); NOINLINE int f(int *p) {",
            "return *p ? f(p + 1) - f(p + 2) : 1; } void k_g(int *p) { *p = f(p);",
            "recursion",
        ),
    ],
)
def test_what_a_device_cannot_do_is_an_error_at_its_line(declarations, statement, message, emit):
    opening = "" if declarations.endswith("{") else "void k_f(int *p) {"
    with pytest.raises(CompileError, match=rf"kernels.c:2:\d+: error: {message}.* in HSAIL code"):
        emit(f"{declarations} {opening}\n{statement}\n}}", "hsail")


def test_too_much_group_memory(emit):
    with pytest.raises(CompileError, match="needs 80000 bytes of group memory"):
        emit("int group_big[20000]; void k_f(int i) { group_big[i] = 1; }")


@pytest.mark.parametrize(("language", "line"), [("ptx", ".entry k("), ("hsail", "kernel &k(")])
def test_the_command(language, line, tmp_path):
    path = tmp_path / "k.sir"
    path.write_text("sir 1\nfunc @k(ptr %p) kernel {\n  store i8 %p, 1\n  return\n}\n")
    assert line in saphir("cc", "-O2", f"--emit={language}", path, text=True).stdout
    path.write_text("sir 1\nfunc @f() {\n  return\n}\n")
    assert "has no kernel" in saphir("cc", f"--emit={language}", path, text=True).stderr


@pytest.mark.parametrize(
    "language",
    [pytest.param("ptx", marks=needs("ptxas")), pytest.param("hsail", marks=needs("HSAILasm"))],
)
def test_the_manual_s_example_assembles(language, tmp_path):
    """Other tests use an assembler only if it is installed. This one shows when it is not."""
    example = (ROOT / "docs" / "gpu.md").read_text().split("; double.sir\n")[1].split("```")[0]
    assert assemble(compile_kernels(example, language, tmp_path), language, tmp_path).stat().st_size
