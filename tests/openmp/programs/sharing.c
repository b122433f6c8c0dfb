/* Private variables and reductions. */
#include <complex.h>
#include <math.h>

#include "check.h"

#define PRAGMA(text) _Pragma(#text)

static volatile int count = 41;
static long total = 7;
static _Thread_local int mine;

#define REDUCES(type, operator, start, update)                        \
    do {                                                              \
        type x = start, expected;                                     \
        for (int i = 0; i < n; i++) update;                           \
        expected = x, x = start;                                      \
        PRAGMA(omp parallel for reduction(operator : x))              \
        for (int i = 0; i < n; i++) update;                           \
        CHECK(x == expected);                                         \
    } while (0)

static void operators(int n) {
    REDUCES(int, +, 5, x += i);
    REDUCES(char, -, 5, x -= i);
    REDUCES(unsigned, *, 3, x *= 2 * i + 1);
    REDUCES(short, &, 0x7ff0, x &= ~(1 << i % 9));
    REDUCES(long, |, 1, x |= 1L << i);
    REDUCES(int, ^, 9, x ^= i * i);
    REDUCES(int, &&, 2, x = x && i < 99);
    REDUCES(int, &&, 2, x = x && i != 17);
    REDUCES(int, ||, 0, x = x || i == 40);
    REDUCES(int, ||, -8, x = x || i == 99);
    REDUCES(signed char, max, -100, if (-i - 3 > x) x = -i - 3);
    REDUCES(unsigned long, min, -1, x = x < -5ul - i ? x : -5ul - i);
    REDUCES(_Bool, +, 0, x += i > 9);
    REDUCES(double, +, 0.5, x += i);
    REDUCES(float, *, 3, x *= i % 4 ? 1 : 2);
    REDUCES(double, max, -1e9, x = fmax(x, -i - 2));
    REDUCES(float, min, 1e9, if (i + 2 < x) x = i + 2);
    REDUCES(double, ||, -3, x = x || i == 99);
    REDUCES(long double, +, 1, x += i);
    REDUCES(double complex, +, 1, x += i * I);
    REDUCES(float complex, *, 2, x *= I);
}

/* A reduction frees the order, and no more: a NaN is still passed over, or kept. */
static void not_numbers(int n) {
    double x[41], greatest = 0, least = NAN;
    for (int i = 0; i < n; i++) x[i] = i % 3 == 1 ? NAN : i;
#pragma omp parallel for simd reduction(max : greatest) reduction(min : least) num_threads(1)
    for (int i = 0; i < n; i++) {
        if (x[i] > greatest) greatest = x[i];
        if (x[i] < least) least = x[i];
    }
    CHECK(greatest == 39 && isnan(least));
    for (int end = 20; end < n; end++) {
        greatest = 0;
#pragma omp simd reduction(max : greatest)
        for (int i = 0; i < end; i++) greatest = x[i] > greatest ? x[i] : greatest;
        CHECK(greatest == end - 1 - (end % 3 == 2));
    }
}

static void sections(int n, int width) {
    int bins[8] = {1}, table[3][4] = {0}, varying[width];
    long *heap = calloc(10, sizeof *heap);
    for (int i = 0; i < width; i++) varying[i] = 0;
#pragma omp parallel for reduction(+ : bins, table[1 : 2][:], heap[2 : width], total) \
    reduction(max : varying)
    for (int i = 0; i < n; i++) {
        bins[i % 8]++, table[1 + i % 2][3]++, heap[2 + i % width]++, total++;
        if (i > varying[i % width]) varying[i % width] = i;
    }
    CHECK(bins[0] == 7 && bins[7] == 5 && table[1][3] == 21 && table[2][3] == 20 && !table[0][3]);
    CHECK(!heap[1] && heap[2] == 9 && heap[6] == 8 && !heap[7] && total == 48 && varying[1] == 36);
#pragma omp simd reduction(+ : bins[:2])
    for (int i = 0; i < n; i++) bins[i & 1]++;
    CHECK(bins[0] == 28 && bins[1] == 25);
    free(heap);
}

static void privates(int n) {
    struct { int a, b; } pair = {1, 2};
    int scratch = -1, last = 0, both = 10, start[n], found = 0, out[n], odd = 1;
    start[3] = 30;
#pragma omp parallel for default(none) private(scratch, total) firstprivate(pair, start, both) \
    lastprivate(last, both) shared(n, found, out) linear(odd : 2) num_threads(3)
    for (int i = 0; i < n; i++) {
        int local[3] = {i, pair.b, start[3]};
        scratch = local[i % 3], total = 1;
        out[i] = scratch + odd;
        last = i, both++, pair.a++, odd += 2;
        if (i == 20) found = 1;
    }
    CHECK(scratch == -1 && total == 48 && pair.a == 1 && found && odd == 83);
    CHECK(last == n - 1 && both == 10 + n / 3 && out[3] == 10 && out[4] == 11 && out[5] == 41);
}

/* A worker sees its own thread-local variable, and the launcher's through a pointer. */
static void thread_locals(void) {
    int *launchers = &mine;
#pragma omp parallel for num_threads(2)
    for (int i = 0; i < 2; i++) CHECK((&mine == launchers) == (i == 0));
}

/* With a fixed schedule, the iterations of one chunk may depend on each other. */
static void chunks(int n, int *from, int *to) {
#pragma omp parallel for schedule(static, 64)
    for (int i = 0; i < n; i++) to[i] = from[i] + 1;
    CHECK(to[n - 1] == n);
}

/* So may those of one thread, through data that a thread-local variable leads to. */
static _Thread_local int *own_from, *own_to;

static void own_chain(int n, int *chain, int lag) {
    own_from = chain, own_to = chain + lag;
    omp_set_num_threads(1);
#pragma omp parallel for
    for (int i = 0; i < n; i++) own_to[i] = own_from[i] + 2;
    CHECK(chain[n] == 2 * n);
}

int main(void) {
    static int chain[64];
    operators(count);
    not_numbers(count);
    sections(count, 5);
    privates(count);
    thread_locals();
    chunks(count, chain, chain + count - 40);
    own_chain(count, chain, count - 40);
}
