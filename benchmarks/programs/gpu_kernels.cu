// The algorithms of gpu_kernels.py, with the same grids.
//
//     gpu_kernels NAME SIZE INPUT OUTPUT RUNS
//
// reads an array, writes the result of one run, and prints the least seconds that a launch took, as
// the host sees it, and the peak bytes per second of the device's memory.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

constexpr int TILE = 16, BINS = 256, GROUP = 256, WARP = 32;

#define KERNEL(name, In, Out) \
    extern "C" __global__ void name(const In *__restrict__ x, Out *__restrict__ out, int n)
#define EACH(i, axis, first, end)                                           \
    for (int i = first + blockIdx.axis * blockDim.axis + threadIdx.axis; i < end; \
         i += gridDim.axis * blockDim.axis)

KERNEL(saxpy, float, float) {
    EACH(i, x, 0, n) out[i] += 2 * x[i];
}

__device__ float warp_sum(float value) {
    for (int distance = WARP / 2; distance; distance /= 2)
        value += __shfl_down_sync(~0u, value, distance);
    return value;
}

KERNEL(reduction, float, float) {
    __shared__ float sums[GROUP / WARP];
    float total = 0;
    EACH(i, x, 0, n) total += x[i];
    total = warp_sum(total);
    if (threadIdx.x % WARP == 0) sums[threadIdx.x / WARP] = total;
    __syncthreads();
    if (threadIdx.x >= WARP) return;
    total = warp_sum(threadIdx.x < GROUP / WARP ? sums[threadIdx.x] : 0);
    if (!threadIdx.x) atomicAdd(out, total);
}

KERNEL(stencil, float, float) {
    EACH(i, y, 1, n - 1) EACH(j, x, 1, n - 1) {
        const float *at = x + i * n + j;
        out[i * n + j] = (at[-n] + at[n] + at[-1] + at[1]) * 0.25f;
    }
}

KERNEL(transpose, float, float) {
    __shared__ float tile[TILE][TILE + 1];
    int across = threadIdx.x, down = threadIdx.y;
    tile[down][across] = x[(blockIdx.y * TILE + down) * n + blockIdx.x * TILE + across];
    __syncthreads();
    out[(blockIdx.x * TILE + down) * n + blockIdx.y * TILE + across] = tile[across][down];
}

KERNEL(histogram, unsigned char, int) {
    __shared__ int counts[BINS];
    counts[threadIdx.x] = 0;
    __syncthreads();
    EACH(i, x, 0, n) atomicAdd(&counts[x[i]], 1);
    __syncthreads();
    atomicAdd(&out[threadIdx.x], counts[threadIdx.x]);
}

KERNEL(nbody, float, float) {
    EACH(i, x, 0, n) {
        float ax = 0, ay = 0, az = 0;
        for (int j = 0; j < n; j++) {
            float dx = x[4 * j] - x[4 * i], dy = x[4 * j + 1] - x[4 * i + 1];
            float dz = x[4 * j + 2] - x[4 * i + 2];
            float squared = dx * dx + dy * dy + dz * dz + 0.01f;
            float pull = x[4 * j + 3] / (squared * sqrtf(squared));
            ax += dx * pull, ay += dy * pull, az += dz * pull;
        }
        out[4 * i] = ax, out[4 * i + 1] = ay, out[4 * i + 2] = az;
    }
}

KERNEL(product, float, float) {
    __shared__ float left[TILE][TILE], right[TILE][TILE];
    int across = threadIdx.x, down = threadIdx.y;
    int column = blockIdx.x * TILE + across, row = blockIdx.y * TILE + down;
    float total = 0;
    for (int start = 0; start < n; start += TILE) {
        left[down][across] = x[row * n + start + across];
        right[down][across] = x[(start + down) * n + column];
        __syncthreads();
        for (int k = 0; k < TILE; k++) total += left[down][k] * right[k][across];
        __syncthreads();
    }
    out[row * n + column] = total;
}

static void check(cudaError_t error) {
    if (error == cudaSuccess) return;
    fprintf(stderr, "%s\n", cudaGetErrorString(error));
    exit(1);
}

static int attribute(cudaDeviceAttr which) {
    int value;
    check(cudaDeviceGetAttribute(&value, which, 0));
    return value;
}

static void launch(const std::string &name, void *in, void *result, int n, int processors) {
    float *x = (float *)in, *out = (float *)result;
    int groups = std::min((n + GROUP - 1) / GROUP, 32 * processors);
    int wide = std::min((n + WARP - 1) / WARP, 32 * processors);
    dim3 rows(wide, std::max(32 * processors / wide, 1)), tiles(n / TILE, n / TILE);
    if (name == "saxpy") saxpy<<<groups, GROUP>>>(x, out, n);
    if (name == "reduction") reduction<<<std::min(groups, 8 * processors), GROUP>>>(x, out, n);
    if (name == "stencil") stencil<<<rows, dim3(WARP, GROUP / WARP)>>>(x, out, n);
    if (name == "transpose") transpose<<<tiles, dim3(TILE, TILE)>>>(x, out, n);
    if (name == "histogram")
        histogram<<<8 * processors, BINS>>>((unsigned char *)in, (int *)result, n);
    if (name == "nbody") nbody<<<groups, GROUP>>>(x, out, n);
    if (name == "product") product<<<tiles, dim3(TILE, TILE)>>>(x, out, n);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

// The output file exists, and holds the result's first contents.
static std::vector<char> read(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END)) perror(path), exit(1);
    std::vector<char> bytes(ftell(file));
    rewind(file);
    if (fread(bytes.data(), 1, bytes.size(), file) != bytes.size()) perror(path), exit(1);
    fclose(file);
    return bytes;
}

static void *upload(const std::vector<char> &bytes) {
    void *memory;
    check(cudaMalloc(&memory, bytes.size()));
    check(cudaMemcpy(memory, bytes.data(), bytes.size(), cudaMemcpyHostToDevice));
    return memory;
}

int main(int count, char **words) {
    if (count != 6) return 2;
    int n = atoi(words[2]), processors = attribute(cudaDevAttrMultiProcessorCount);
    std::vector<char> result = read(words[4]);
    void *in = upload(read(words[3])), *out = upload(result);
    launch(words[1], in, out, n, processors);
    check(cudaMemcpy(result.data(), out, result.size(), cudaMemcpyDeviceToHost));
    FILE *file = fopen(words[4], "wb");
    if (!file || fwrite(result.data(), 1, result.size(), file) != result.size() || fclose(file))
        perror(words[4]), exit(1);

    double least = 1e30;
    for (int run = atoi(words[5]); run > 0; run--) {
        auto start = std::chrono::steady_clock::now();
        launch(words[1], in, out, n, processors);
        std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;
        least = std::min(least, taken.count());
    }
    // The clock is in kHz, the width in bits, and data moves on both edges.
    double clock = attribute(cudaDevAttrMemoryClockRate) * 1e3;
    printf("%g %g\n", least, 2 * clock * attribute(cudaDevAttrGlobalMemoryBusWidth) / 8);
}
