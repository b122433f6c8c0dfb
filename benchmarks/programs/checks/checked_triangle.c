/* Solves a triangular system by substitution. */
#include "checked.h"

KERNEL void solve(double *x, const double *b, const double *lower, size_t rows, size_t size,
                  int n) {
    for (int i = 0; i < n; i++) {
        double rest = AT(b, rows, i);
        for (int j = 0; j < i; j++)
            rest -= AT(lower, size, i * n + j) * AT(x, rows, j);
        AT(x, rows, i) = rest;
    }
}

int main(void) {
    int n = opaque(200), size = n * n;
    ARRAY(double, lower, size, -0.01, 0.01);
    ARRAY(double, b, n, -1, 1);
    ARRAY(double, x, n, 0, 1);
    REPEAT(20000)
        solve(x, b, lower, n, size, n);
    RECORD(x, n);
    return report();
}
