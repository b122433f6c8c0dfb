/* Variable-length arrays: when their sizes are evaluated, and when their memory is freed. */
#include <alloca.h>
#include "check.h"

static int evaluations;
static int counted(int n) { evaluations++; return n; }

static long corner(int n, int m, long grid[n][m]);
static long corner(int n, int m, long grid[static n][m]) {
    m = 0;
    return grid[n - 1][sizeof *grid / sizeof **grid - 1];
}
static int side_effect(int n, char a[n++]) { return n; }
int unspecified(int, int[*][*]);

static void sizes(int n) {
    typedef long row[counted(n)];
    row a[2], b[n + 1], *p = a;
    n = 100;
    CHECK(evaluations == 1 && sizeof(row) == 24 && sizeof a == 48 && sizeof b == 96);
    CHECK(sizeof *p++ == 24 && p == a + 1 && p - a == 1 && (char *)++p - (char *)a == 48);
    CHECK(sizeof(char[counted(5)][2]) == 10 && evaluations == 2);
    __typeof__(b) c;
    c[3][2] = 42;
    CHECK(corner(4, 3, c) == 42 && side_effect(1, 0) == 2 && sizeof c == 96);
    CHECK(((long (*)[counted(6)])c)[1][5] == 42 && evaluations == 3);
}

/* Each way out of a scope must free its array, or these megabytes would overflow the stack. */
static int freed(int size) {
    int rounds = 0;
    for (int i = 0; i < 40; i++) { volatile char a[size]; a[0] = 1; rounds += a[0]; }
    for (int i = 0; i < 40; i++) { volatile char a[size], b[size]; a[0] = b[0] = 1; continue; }
    for (int i = 0; i < 40; i++) while (1) { volatile char a[size]; a[0] = 1; break; }
    for (int i = 0; i < 40; i++) rounds += ({ volatile char a[size]; a[0] = 1; a[0]; });
    for (int i = 0; i < 40; i++) for (volatile char a[size];;) { a[0] = 1; break; }
    int kept[size / 1000];
    kept[0] = 1000;
again:;
    volatile char a[size];
    a[0] = 1;
    if (++rounds < 120) goto again;
    return rounds + kept[0];
}

static int outlives_scope(int n) {
    int *p;
    { int a[n]; a[0] = 7; p = alloca(sizeof *p); *p = a[0]; }
    volatile int b[8 * n];
    for (int i = 0; i < 8 * n; i++) b[i] = 0;
    return *p;
}

int main(void) {
    sizes(OPAQUE(3));
    CHECK(freed(OPAQUE(500000)) == 1120);
    CHECK(outlives_scope(OPAQUE(4)) == 7);
    return failures;
}
