/* Target loops that give the same results on any device, and on the host. */
#include <math.h>

#include "check.h"

#define N 150
#define TARGET(clauses) PRAGMA(omp target teams distribute parallel for clauses)
#define PRAGMA(text) _Pragma(#text)

typedef struct { float x, y; unsigned tag : 5; } Point;

static volatile int count = N;
static double global[N];
static const int primes[] = {2, 3, 5, 7};

#pragma omp declare target
static double norm(Point p) { return sqrt(p.x * p.x + p.y * p.y); }
#pragma omp end declare target

static int implicitly_declared(int i) { return primes[i & 3]; }

static void saxpy(int n, float a, const float *restrict x, float *restrict y) {
    TARGET(simd map(to : x[:n]) map(y[0 : n]))
    for (int i = 0; i < n; i++) y[i] += a * x[i];
}

static void arrays(int n) {
    float x[N], y[N];
    Point points[N];
    for (int i = 0; i < n; i++) x[i] = i, y[i] = 1, points[i] = (Point){3 * i, 4 * i, i};
    saxpy(n, 2, x, y);
    saxpy(0, 2, NULL, NULL);
    for (int i = 0; i < n; i++) CHECK(y[i] == 2 * i + 1);

    char letter = 'a';
    short offset = -3;
    TARGET(num_teams(2) thread_limit(20))
    for (long i = n - 1; i >= 0; i--)
        global[i] = norm(points[i]) + points[i].tag + implicitly_declared(i) + letter + offset;
    for (int i = 0; i < n; i++) CHECK(global[i] == 5 * i + i % 32 + primes[i & 3] + 94);
}

static void transpose(int rows, int columns) {
    int a[rows][columns], b[columns][rows], last = 0;
    struct { int scale[2]; } factors = {{1, 10}};
    for (int i = 0; i < rows * columns; i++) a[i / columns][i % columns] = i;
    TARGET(collapse(2) map(to : a[:rows][:]) map(from : b) firstprivate(factors) lastprivate(last))
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < columns; j++) last = b[j][i] = a[i][j] * factors.scale[j & 1];
    CHECK(b[2][3] == 3 * columns + 2 && b[1][0] == 10 && last == rows * columns - 1);
}

static void reductions(int n) {
    double sum = 0.5, product = 3;
    float least = 1e9;
    long bits = 0;
    signed char greatest = -100;
    int any = -4, bins[4] = {1};
    TARGET(reduction(+ : sum, bins[:3]) reduction(* : product) reduction(min : least)
           reduction(| : bits) reduction(max : greatest) reduction(|| : any))
    for (int i = 0; i < n; i++) {
        sum += i, product *= i % 50 ? 1 : 2, bits |= 1L << i % 40, bins[i % 3]++;
        least = fminf(least, 7 + abs(i - 99)), any = any || i > n;
        if (-3 - i % 9 > greatest) greatest = -3 - i % 9;
    }
    CHECK(sum == n * (n - 1) / 2 + 0.5 && product == 24 && least == 7 && bits == (1L << 40) - 1);
    CHECK(greatest == -3 && any == 1 && bins[0] == 51 && bins[2] == 50 && !bins[3]);
}

/* The scalar is private to the target, yet all of its threads share it. */
static void atomics(int n) {
    int next = 0, slots[N] = {0}, histogram[5] = {0};
    float total = 0;
    TARGET(map(total))
    for (int i = 0; i < n; i++) {
        int mine;
#pragma omp atomic capture
        mine = next++;
        slots[mine]++;
#pragma omp atomic
        histogram[i % 5] += 2;
#pragma omp atomic
        total += 0.5f;
    }
    for (int i = 0; i < n; i++) CHECK(slots[i] == 1);
    CHECK(next == 0 && histogram[4] == 60 && total == 75);
}

/* One thread runs all of a chunk, in order. */
static void chunks(int n, int chunk) {
    int place[N], run = 0;
    TARGET(schedule(static, chunk) firstprivate(run) num_teams(2) num_threads(3))
    for (int i = 0; i < n; i++) place[i] = run = i % chunk ? run + 1 : 0;
    for (int i = 0; i < n; i++) CHECK(place[i] == i % chunk);
}

int main(void) {
    chunks(count, count / 20);
    arrays(count);
    transpose(count / 20, 9);
    reductions(count);
    atomics(count);
    int on_host = -1;
    TARGET(reduction(max : on_host))
    for (int i = 0; i < 3; i++) on_host = omp_is_initial_device();
    printf("%d %d\n", omp_get_num_devices(), on_host);
}
