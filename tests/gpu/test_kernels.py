"""Whole kernels give the right results on both targets."""

import struct

import numpy as np
import pytest

from tests.gpu.support import DEVICES, aligned, load, run

SOURCE = """
float __saphir_group_fadd_f32(float);
double __saphir_group_fmax_f64(double);
long __saphir_group_add_i64(long);

void k_saxpy(float a, const float *restrict x, float *restrict y, int n) {
    int i = grid(0);
    if (i < n) y[i] = a * x[i] + y[i];
}

void k_indices(int *out) {
    int rank = 0;
    for (int axis = 2; axis >= 0; axis--)
        rank = rank * __saphir_group_count(axis) * __saphir_group_size(axis) + grid(axis);
    out[rank] = thread(0) + 10 * thread(1) + 100 * thread(2) + 1000 * __saphir_group_index(1);
}

static float group_a[4][4], group_b[4][4];
void k_product(const float *restrict a, const float *restrict b, float *restrict c, int n) {
    int x = thread(0), y = thread(1);
    float sum = 0;
    for (int start = 0; start < n; start += 4) {
        group_a[y][x] = a[grid(1) * n + start + x];
        group_b[y][x] = b[(start + y) * n + grid(0)];
        barrier();
        for (int k = 0; k < 4; k++) sum += group_a[y][k] * group_b[k][x];
        barrier();
    }
    c[grid(1) * n + grid(0)] = sum;
}

static int group_row[18];
void k_stencil(const int *in, int *out, int back) {
    int t = thread(0);
    group_row[t + 1] = in[grid(0) + 1];
    if (t < 2) group_row[17 * t] = in[grid(0) - t + 17 * t];
    barrier();
    int i = t + 1, j = t - back;
    out[grid(0)] = group_row[i - 1] + 2 * group_row[j + 3] + group_row[17 - (16 - t) + 1];
}

void k_reduce(const float *x, float *sums, double *most, long *wide) {
    int size = __saphir_group_size(0) * __saphir_group_size(1);
    int i = __saphir_group_index(0) * size + thread(1) * __saphir_group_size(0) + thread(0);
    sums[i] = __saphir_group_fadd_f32(x[i]);
    most[i] = __saphir_group_fmax_f64(x[i]);
    wide[i] = __saphir_group_add_i64((long)x[i] * 0x100000001);
}

struct body { double mass; short id; char tag[3]; };
NOINLINE struct body heavier(struct body b, int by) { b.mass += by; b.tag[by % 3]++; return b; }
NOINLINE int *larger(int *a, int *b) { return *a > *b ? a : b; }
static int group_one;
void k_calls(struct body first, char by, struct body *out, int *counts) {
    int t = thread(0), own = 2;
    out[t] = heavier(heavier(first, t), by);
    group_one = 3;
    barrier();
    counts[t] = *larger(&counts[t], &group_one) + 100 * *larger(&own, &counts[t]);
}

static const short SQUARES[] = {0, 1, 4, 9, 16};
int launches = 7;
void k_switch(int *x) {
    int *p = &x[grid(0)];
    switch (*p) {
    case 0: *p = launches; break;
    case 1: *p = 11;
    case 2: *p += 5; break;
    case 3: case 4: *p = SQUARES[*p]; break;
    case 6: *p = -*p; break;
    case 7: *p *= *p; break;
    case 1000: *p = 1; break;
    default: *p = -1;
    }
}

typedef struct __attribute__((aligned(16))) { float x, y, z, w; } quad;
void k_quads(const quad *restrict in, quad *restrict out) {
    const quad *q = &in[grid(0)];
    float x = q->x, y = q->y, z = q->z, w = q->w;
    quad *r = &out[grid(0)];
    r->x = w, r->y = z, r->z = y, r->w = x + 1;
}
"""


@pytest.fixture(scope="module", params=[0, 2], ids=["O0", "O2"])
def level(request):
    return request.param


@pytest.fixture(scope="module", params=DEVICES)
def program(request, level, tmp_path_factory):
    return load(SOURCE, request.param, tmp_path_factory.mktemp("kernels"), level)


def numbers(*shape, type=np.float32):
    return np.random.default_rng(1).integers(-50, 50, shape).astype(type)


def test_saxpy_leaves_what_is_past_the_end(program):
    x, y = numbers(64) / 3, np.ones(64, np.float32)
    run(program, "k_saxpy", 2, 32, np.float32(2.7), x, y, 50)
    assert (y == np.where(np.arange(64) < 50, np.float32(2.7) * x + 1, 1)).all()


def test_indices_in_three_dimensions(program):
    out = np.zeros((4, 6, 4), np.int32)
    run(program, "k_indices", (1, 2, 2), (4, 3, 2), out)
    z, y, x = np.indices(out.shape)
    assert (out == x + 10 * (y % 3) + 100 * (z % 2) + 1000 * (y // 3)).all()


def test_a_tiled_product(program):
    a, b, c = *numbers(2, 8, 8), np.zeros((8, 8), np.float32)
    run(program, "k_product", (2, 2), (4, 4), a, b, c, 8)
    assert (c == a @ b).all()


def test_negative_indices_and_offsets_in_group_memory(program):
    data, out = numbers(34, type=np.int32), np.zeros(32, np.int32)
    run(program, "k_stencil", 2, 16, data, out, 2)
    assert (out == data[:-2] + 2 * data[1:-1] + data[2:]).all()


@pytest.mark.parametrize("size", [(1, 1), (5, 1), (32, 1), (11, 7)])
def test_reductions_over_groups_of_any_size(program, size):
    x = numbers(2, size[0] * size[1])
    sums, most, wide = [np.zeros(x.shape, type) for type in (np.float32, np.float64, np.int64)]
    run(program, "k_reduce", 2, size, x, sums, most, wide)
    assert (sums == x.sum(1, keepdims=True)).all() and (most == x.max(1, keepdims=True)).all()
    assert (wide == sums.astype(np.int64) * 0x100000001).all()


def test_calls_with_structures_and_pointers_into_any_segment(program):
    out, counts = np.zeros(5 * 16, np.uint8), np.arange(5, dtype=np.int32)
    first = struct.pack("<dh3b3x", 1.5, -9, 10, 20, 30)
    run(program, "k_calls", 1, 5, first, 4, out, counts)
    for t, body in enumerate(struct.iter_unpack("<dh3b3x", out)):
        tags = [10 * (n + 1) + (n == t % 3) + (n == 1) for n in range(3)]
        assert body == (5.5 + t, -9, *tags)
    assert list(counts) == [203, 203, 203, 303, 404]


def test_switches_and_variables(program):
    x = np.array([*range(-1, 9), 1000], np.int32)
    run(program, "k_switch", 1, 11, x)
    assert list(x) == [-1, 7, 16, 7, 9, 16, -1, -6, 49, -1, 1]


def test_vectors_keep_their_lanes(program):
    data, out = aligned(numbers(6, 4)), aligned(np.zeros((6, 4), np.float32))
    run(program, "k_quads", 2, 3, data, out)
    assert (out == data[:, ::-1] + [0, 0, 0, 1]).all()
