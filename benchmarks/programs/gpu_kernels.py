"""Seven algorithms for a GPU. gpu_kernels.cu has the same ones in CUDA.

Both fuse products and sums, which nvcc does unasked and saphir under `fastmath`.
"""

from typing import Any

import numpy as np

import saphir
from saphir import gpu, prange

TILE = 16
BINS = 256


@saphir.jit(device="cuda", fastmath=True)
def saxpy(x: Any, out: Any) -> None:
    for i in prange(len(x)):
        out[i] += np.float32(2) * x[i]


@saphir.jit(device="cuda", fastmath=True)
def reduction(x: Any, out: Any) -> None:
    total = np.float32(0)
    for i in prange(len(x)):
        total += x[i]
    out[0] = total


@saphir.jit(device="cuda", fastmath=True)
def stencil(x: Any, out: Any) -> None:
    for i in prange(1, x.shape[0] - 1):
        for j in prange(1, x.shape[1] - 1):
            out[i, j] = (x[i - 1, j] + x[i + 1, j] + x[i, j - 1] + x[i, j + 1]) * 0.25


@saphir.kernel(fastmath=True)
def transpose(x: Any, out: Any) -> None:
    tile = gpu.group_array((TILE, TILE + 1), np.float32)
    across, down = gpu.thread_index(0), gpu.thread_index(1)
    tile[down, across] = x[gpu.grid_index(1), gpu.grid_index(0)]
    gpu.barrier()
    out[gpu.group_index(0) * TILE + down, gpu.group_index(1) * TILE + across] = tile[across, down]


@saphir.kernel(fastmath=True)
def histogram(x: Any, out: Any) -> None:
    counts = gpu.group_array(BINS, np.int32)
    own = gpu.thread_index()
    counts[own] = 0
    gpu.barrier()
    for i in range(gpu.grid_index(), len(x), gpu.grid_size()):
        gpu.atomic_add(counts, x[i], 1)
    gpu.barrier()
    gpu.atomic_add(out, own, counts[own])


@saphir.jit(device="cuda", fastmath=True)
def nbody(x: Any, out: Any) -> None:
    for i in prange(len(x)):
        ax = ay = az = np.float32(0)
        for j in range(len(x)):
            dx, dy, dz = x[j, 0] - x[i, 0], x[j, 1] - x[i, 1], x[j, 2] - x[i, 2]
            squared = dx * dx + dy * dy + dz * dz + 0.01
            pull = x[j, 3] / (squared * np.sqrt(squared))
            ax += dx * pull
            ay += dy * pull
            az += dz * pull
        out[i, 0], out[i, 1], out[i, 2] = ax, ay, az


@saphir.kernel(fastmath=True)
def product(x: Any, out: Any) -> None:
    left = gpu.group_array((TILE, TILE), np.float32)
    right = gpu.group_array((TILE, TILE), np.float32)
    across, down = gpu.thread_index(0), gpu.thread_index(1)
    column, row = gpu.grid_index(0), gpu.grid_index(1)
    total = np.float32(0)
    for start in range(0, len(x), TILE):
        left[down, across] = x[row, start + across]
        right[down, across] = x[start + down, column]
        gpu.barrier()
        for k in range(TILE):
            total += left[down, k] * right[k, across]
        gpu.barrier()
    out[row, column] = total
