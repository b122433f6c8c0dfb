"""The PTX interpreter agrees with native code on clang's PTX, and notices what a GPU would not."""

import ctypes
import subprocess

import numpy as np
import pytest

from tests.gpu.arithmetic import Fault
from tests.gpu.ptx_interpreter import PtxProgram
from tests.gpu.support import aligned, load, on_host, run
from tests.gpu.test_layouts import Program
from tests.helpers import needs

ARITHMETIC = """
NOINLINE double half(double x, int n) { return x / n; }
void k_each(long *n, double *x) {
    float *f = (float *)(x + 8);
    for (int i = 0; i < 8; i++) {
        long a = n[i], b = n[i + 8];
        int c = a >> 7;
        unsigned u = b;
        n[i] = a / (b | 1) + c % 7 + (u >> (c & 31)) + (short)a * (signed char)b + u / 10;
        n[i] ^= __builtin_popcountl(a) + __builtin_clz(u | 1) + (a < b ? c : u);
        n[i] += (u << 5 | u >> 27);
        n[i + 8] = (long)(x[i] * 1000) + (int)__builtin_floor(x[i]) + (x[i] >= f[i]);
        f[i] = (float)a + __builtin_fabsf(f[i]) * (float)x[i];
        x[i] = __builtin_fma(half(x[i], i + 1), u, -c) - __builtin_sqrt(i);
    }
}"""
GROUPS = """
__attribute__((address_space(3))) int cells[32];
void k_each(int *data, int *total) {
    int t = __nvvm_read_ptx_sreg_tid_x(), i = __nvvm_read_ptx_sreg_ctaid_x() * 32 + t;
    cells[t] = data[i];
    __syncthreads();
    int x = data[i] = cells[31 - t];
    for (int d = 16; d; d /= 2) x += __nvvm_shfl_sync_down_i32(-1, x, d, 31);
    if (t == 0) __nvvm_atom_add_gen_i(total, x);
}"""


def from_clang(source, folder):
    path = folder / "clang.c"
    path.write_text("#define NOINLINE static __attribute__((noinline))\n" + source)
    flags = "--target=nvptx64-nvidia-cuda -march=sm_75 -O2 -S -w -ffp-contract=off -fno-math-errno"
    features = ["-Xclang", "-target-feature", "-Xclang", "+ptx63"]
    command = ["clang", *flags.split(), *features, path, "-o", "-"]
    text = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return PtxProgram(text.replace(".func k_each", ".entry k_each"))


def check_against_host(source, folder, arrays, numbers=()):
    expected, actual = [[aligned(array) for array in arrays] for _ in range(2)]
    on_host(source, folder).k_each(*[ctypes.c_void_p(a.ctypes.data) for a in expected], *numbers)
    run(from_clang(source, folder), "k_each", 1, 1, *actual, *numbers)
    assert [array.tobytes() for array in actual] == [array.tobytes() for array in expected]


@needs("clang")
def test_arithmetic_from_clang(tmp_path):
    generator = np.random.default_rng(0)
    floats = generator.uniform(-9, 9, 12)
    floats[8:] = generator.uniform(-9, 9, 8).astype(np.float32).view(np.float64)
    check_against_host(ARITHMETIC, tmp_path, [generator.integers(-(2**62), 2**62, 16), floats])


@needs("clang")
@pytest.mark.parametrize("seed", range(3))
def test_layouts_from_clang(seed, tmp_path):
    made = Program(seed)
    data = np.random.default_rng(seed).integers(0, 256, 1 << 16, np.uint8)
    check_against_host(made.source(), tmp_path, [data, np.zeros(5, np.uint64)], made.indices)


@needs("clang")
def test_barriers_shuffles_and_atomics_from_clang(tmp_path):
    data, total = np.arange(64, dtype=np.int32), np.zeros(1, np.int32)
    run(from_clang(GROUPS, tmp_path), "k_each", 2, 32, data, total)
    assert list(data) == [*range(31, -1, -1), *range(63, 31, -1)] and total[0] == sum(range(64))


@pytest.mark.parametrize("device", ["ptx", "hsail"])
@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("p[n + 3] = 0;", "out of bounds"),
        ("group_a[n + 3] = 0;", "out of bounds"),
        ("*(int *)((char *)p + n) = 0;", "misaligned"),
        ("if (thread(0)) barrier();", "same barrier"),
        ("if (n) __builtin_trap();", "trap"),
    ],
)
def test_faults(device, statement, message, tmp_path):
    program = load(f"int group_a[4]; void k_f(int *p, int n) {{ {statement} }}", device, tmp_path)
    with pytest.raises(Fault, match=message):
        run(program, "k_f", 1, 2, np.zeros(4, np.int32), 1)
