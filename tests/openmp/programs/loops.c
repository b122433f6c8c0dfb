/* Every canonical form and every schedule visits each iteration once. */
#include <limits.h>
#include <string.h>

#include "check.h"

#define N 100
#define CHUNK 7
#define PRAGMA(text) _Pragma(#text)

static int seen[N], expected[N];
static volatile int hundred = N, three = 3, zero = 0;

#define SAME(clauses, header, index)                  \
    do {                                              \
        for header expected[index]++;                 \
        PRAGMA(omp parallel for clauses)              \
        for header seen[index]++;                     \
        CHECK(!memcmp(seen, expected, sizeof seen));  \
    } while (0)

static void forms(void) {
    int n = hundred, step = three, i;
    SAME(, (i = 0; i < n; i++), i);
    SAME(, (int i = 5; n - 1 >= i; i = step + i), i);
    SAME(, (long i = n - 1; i > 2; i -= step), i);
    SAME(, (unsigned i = n - 1; i >= 4; i += -3), i);
    SAME(, (short i = -50; i != 50; ++i), i + 50);
    SAME(, (size_t i = n; i != 0; i--), i - 1);
    SAME(, (int i = n; i < zero; i++), i);
    SAME(, (int i = 0; i < (size_t)n; i++), i);
    SAME(, (int i = INT_MIN; i < INT_MAX - (1 << 26); i += 1 << 26), (i >> 26) + 32);
    SAME(, (unsigned long i = -50ul; i < -1ul; i++), i + 50);
    SAME(, (int *p = seen + 1; p < seen + n; p = p + 2), p - seen);
    SAME(, (int *p = seen + n; p > seen; p--), p - seen - 1);
    SAME(simd, (i = 0; i < n; i += 2), i);
}

static void schedules(void) {
    int n = hundred, owner[N];
    SAME(schedule(dynamic), (int i = 0; i < n; i++), i);
    SAME(schedule(nonmonotonic : dynamic, CHUNK), (int i = 0; i < n; i++), i);
    SAME(schedule(guided, three), (int i = 0; i < n; i++), i);
    SAME(schedule(static, 1000), (int i = 0; i < n; i++), i);
    SAME(schedule(auto) num_threads(9), (int i = 0; i < three; i++), i);
    omp_set_schedule(omp_sched_static, CHUNK);
#pragma omp parallel for schedule(runtime) num_threads(three)
    for (int i = 0; i < n; i++) owner[i] = omp_get_thread_num();
    for (int i = 0; i < n; i++) CHECK(owner[i] == i / CHUNK % 3);
#pragma omp parallel for num_threads(4)
    for (int i = 0; i < n; i++) owner[i] = omp_get_thread_num();
    for (int i = 0; i < n; i++) CHECK(owner[i] == i / 25);
#pragma omp parallel for if (parallel : zero)
    for (int i = 0; i < n; i++) CHECK(omp_get_num_threads() == 1 && !omp_in_parallel());
}

static void collapsed(int rows, int columns, int chunk) {
    int cells[rows + 1][columns + 1][2], i = -1, j = -1;
    memset(cells, 0, sizeof cells);
#pragma omp parallel for collapse(3) schedule(static, chunk) lastprivate(i, j)
    for (i = 0; i < rows; i++) {
        for (j = columns - 1; j >= 0; j--)
            for (long k = 0; k < 2; k++) {
                if (i == 1) continue;
                cells[i][j][k] += 100 * i + 10 * j + k;
            }
    }
    if (rows && columns) CHECK(i == rows && j == -1);
    for (i = 0; i < rows; i++)
        for (j = 0; j < columns; j++) CHECK(cells[i][j][1] == (i == 1 ? 0 : 100 * i + 10 * j + 1));
}

static void vectors(int n, int lag) {
    float a[N + 1] = {0}, b[N], *p = a, *q = a + lag, sum = 0;
    int i, k = 5;
#pragma omp simd reduction(+ : sum) linear(k : 2) aligned(p : 4) simdlen(8)
    for (i = 0; i < n; i++) {
        q[i] = k; /* A later statement may read what an earlier iteration wrote. */
        b[i] = p[i];
        sum += b[i];
        k += 2;
    }
    CHECK(i == n && k == 5 + 2 * n && sum == (n - 1) * (n + 3));
#pragma omp simd safelen(2) private(i)
    for (i = 0; i < n - 2; i++) q[i + 1] = p[i] + 1;
    CHECK(a[98] == 49 && i == n);
}

int main(void) {
    CHECK(_OPENMP >= 201511);
    forms();
    schedules();
    for (int rows = 0; rows < 5; rows++)
        for (int columns = 0; columns < 6; columns++) collapsed(rows, columns, 1 + rows * columns % 7);
    vectors(hundred, three - 2);
}
