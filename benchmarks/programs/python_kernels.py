"""Loops of the kind that people write for Numba. `KERNELS` pairs each with what makes its inputs.

Nothing here names a compiler: `benchmarks.python_kernels` applies each one's decorator.
"""

import math

import numpy as np


def heat(u, steps):
    v = u.copy()
    for _ in range(steps):
        for i in range(1, u.shape[0] - 1):
            for j in range(1, u.shape[1] - 1):
                v[i, j] = 0.25 * (u[i - 1, j] + u[i + 1, j] + u[i, j - 1] + u[i, j + 1])
        u, v = v, u
    return u


def blur(image, weights, out):
    k = weights.shape[0] // 2
    for y in range(k, image.shape[0] - k):
        for x in range(k, image.shape[1] - k):
            total = 0.0
            for dy in range(-k, k + 1):
                for dx in range(-k, k + 1):
                    total += image[y + dy, x + dx] * weights[dy + k, dx + k]
            out[y, x] = total
    return out


def wave_slices(u, before, steps):
    for _ in range(steps):
        after = 2 * u[1:-1] - before[1:-1] + 0.1 * (u[2:] - 2 * u[1:-1] + u[:-2])
        before[:] = u
        u[1:-1] = after
    return u


def life(cells, steps):
    n, m = cells.shape
    for _ in range(steps):
        new = np.zeros((n, m), np.uint8)
        for i in range(1, n - 1):
            for j in range(1, m - 1):
                around = cells[i - 1, j - 1] + cells[i - 1, j] + cells[i - 1, j + 1]
                around += cells[i, j - 1] + cells[i, j + 1]
                around += cells[i + 1, j - 1] + cells[i + 1, j] + cells[i + 1, j + 1]
                new[i, j] = around == 3 or (around == 2 and cells[i, j] == 1)
        cells = new
    return cells


def edit_distance(a, b):
    table = np.zeros((len(a) + 1, len(b) + 1), np.int64)
    for i in range(len(a) + 1):
        table[i, 0] = i
    for j in range(len(b) + 1):
        table[0, j] = j
    for i in range(1, len(a) + 1):
        for j in range(1, len(b) + 1):
            cost = 0 if a[i - 1] == b[j - 1] else 1
            table[i, j] = min(table[i - 1, j] + 1, table[i, j - 1] + 1, table[i - 1, j - 1] + cost)
    return table[-1, -1]


def knapsack(weights, values, capacity):
    best = np.zeros((len(weights) + 1, capacity + 1))
    for i in range(len(weights)):
        for room in range(capacity + 1):
            best[i + 1, room] = best[i, room]
        for room in range(weights[i], capacity + 1):
            best[i + 1, room] = max(best[i, room], best[i, room - weights[i]] + values[i])
    return best[-1, -1]


def shortest_paths(d):
    n = len(d)
    for k in range(n):
        for i in range(n):
            for j in range(n):
                if d[i, k] + d[k, j] < d[i, j]:
                    d[i, j] = d[i, k] + d[k, j]
    return d


def histogram(samples, low, high, bins):
    counts = np.zeros(bins, np.int64)
    scale = bins / (high - low)
    for x in samples:
        if low <= x < high:
            counts[int((x - low) * scale)] += 1
    return counts


def group_means(labels, values, groups):
    sums, counts = np.zeros(groups), np.zeros(groups, np.int64)
    for i in range(len(labels)):
        sums[labels[i]] += values[i]
        counts[labels[i]] += 1
    return sums / counts


def sparse_product(starts, columns, entries, x):
    y = np.empty(len(starts) - 1)
    for row in range(len(y)):
        total = 0.0
        for k in range(starts[row], starts[row + 1]):
            total += entries[k] * x[columns[k]]
        y[row] = total
    return y


def pairwise_distances(points):
    n, dimensions = points.shape
    out = np.empty((n, n))
    for i in range(n):
        for j in range(n):
            total = 0.0
            for k in range(dimensions):
                difference = points[i, k] - points[j, k]
                total += difference * difference
            out[i, j] = math.sqrt(total)
    return out


def nearest_centres(points, centres):
    labels = np.empty(len(points), np.int64)
    for i in range(len(points)):
        best, nearest = np.inf, -1
        for c in range(len(centres)):
            distance = np.sum((points[i] - centres[c]) ** 2)
            if distance < best:
                best, nearest = distance, c
        labels[i] = nearest
    return labels


def matrix_product(a, b):
    c = np.zeros((a.shape[0], b.shape[1]))
    for i in range(a.shape[0]):
        for j in range(b.shape[1]):
            for k in range(a.shape[1]):
                c[i, j] += a[i, k] * b[k, j]
    return c


def shell_sort(a):
    gap = len(a) // 2
    while gap > 0:
        for i in range(gap, len(a)):
            item, j = a[i], i
            while j >= gap and a[j - gap] > item:
                a[j] = a[j - gap]
                j -= gap
            a[j] = item
        gap = gap * 5 // 11 if gap != 2 else 1
    return a


def quick_sort(a):
    stack = np.empty((64, 2), np.int64)
    stack[0, 0], stack[0, 1], top = 0, len(a) - 1, 1
    while top:
        top -= 1
        low, high = stack[top, 0], stack[top, 1]
        while low < high:
            pivot, i, j = a[(low + high) // 2], low, high
            while i <= j:
                while a[i] < pivot:
                    i += 1
                while a[j] > pivot:
                    j -= 1
                if i <= j:
                    a[i], a[j] = a[j], a[i]
                    i, j = i + 1, j - 1
            if j - low < high - i:
                stack[top, 0], stack[top, 1], high = i, high, j
            else:
                stack[top, 0], stack[top, 1], low = low, j, i
            top += 1
    return a


def gravity(position, velocity, mass, steps):
    n = len(mass)
    for _ in range(steps):
        for i in range(n):
            ax = ay = az = 0.0
            for j in range(n):
                dx = position[j, 0] - position[i, 0]
                dy = position[j, 1] - position[i, 1]
                dz = position[j, 2] - position[i, 2]
                r2 = dx * dx + dy * dy + dz * dz + 0.01
                pull = mass[j] / (r2 * math.sqrt(r2))
                ax, ay, az = ax + dx * pull, ay + dy * pull, az + dz * pull
            velocity[i, 0] += 0.01 * ax
            velocity[i, 1] += 0.01 * ay
            velocity[i, 2] += 0.01 * az
        position += 0.01 * velocity
    return position


def ising(spins, noise, beta):
    n = len(spins)
    for sweep in range(len(noise)):
        for i in range(n):
            for j in range(n):
                around = spins[(i + 1) % n, j] + spins[i - 1, j]
                around += spins[i, (j + 1) % n] + spins[i, j - 1]
                change = 2 * spins[i, j] * around
                if change <= 0 or noise[sweep, i, j] < math.exp(-beta * change):
                    spins[i, j] = -spins[i, j]
    return spins


def escape_times(width, height, limit):
    out = np.empty((height, width), np.int64)
    for y in range(height):
        for x in range(width):
            c, z, n = complex(3 * x / width - 2, 2 * y / height - 1), 0j, 0
            while n < limit and z.real * z.real + z.imag * z.imag <= 4:
                z, n = z * z + c, n + 1
            out[y, x] = n
    return out


def count_primes(limit):
    is_prime = np.ones(limit, np.bool_)
    count = 0
    for n in range(2, limit):
        if is_prime[n]:
            count += 1
            for multiple in range(n * n, limit, n):
                is_prime[multiple] = False
    return count


def count_peaks(signal, threshold):
    count = 0
    for i in range(1, len(signal) - 1):
        if signal[i] > threshold and signal[i] > signal[i - 1] and signal[i] > signal[i + 1]:
            count += 1
    return count


def _sparse(r, rows=100_000):
    starts = np.concatenate([[0], np.cumsum(r.integers(5, 40, rows))])
    return starts, r.integers(0, rows, starts[-1], np.int32), r.random(starts[-1]), r.random(rows)


KERNELS = {
    heat: lambda r: (r.random((300, 300)), 200),
    blur: lambda r: (r.random((600, 600)), r.random((5, 5)), np.zeros((600, 600))),
    wave_slices: lambda r: (r.random(20_000), r.random(20_000), 500),
    life: lambda r: (r.integers(0, 2, (400, 400), np.uint8), 40),
    edit_distance: lambda r: (r.integers(0, 4, 1500, np.uint8), r.integers(0, 4, 1500, np.uint8)),
    knapsack: lambda r: (r.integers(1, 200, 500), r.random(500), 5000),
    shortest_paths: lambda r: (r.random((250, 250)),),
    histogram: lambda r: (r.normal(size=4_000_000), -3.0, 3.0, 100),
    group_means: lambda r: (r.integers(0, 1000, 4_000_000), r.random(4_000_000), 1000),
    sparse_product: _sparse,
    pairwise_distances: lambda r: (r.random((1000, 8)),),
    nearest_centres: lambda r: (r.random((10_000, 16)), r.random((20, 16))),
    matrix_product: lambda r: (r.random((250, 250)), r.random((250, 250))),
    shell_sort: lambda r: (r.random(200_000),),
    quick_sort: lambda r: (r.random(300_000),),
    gravity: lambda r: (r.random((500, 3)), np.zeros((500, 3)), r.random(500), 10),
    ising: lambda r: (r.integers(0, 2, (200, 200)) * 2 - 1, r.random((30, 200, 200)), 0.4),
    escape_times: lambda r: (400, 300, 200),
    count_primes: lambda r: (5_000_000,),
    count_peaks: lambda r: (r.random(3_000_000), 0.5),
}
