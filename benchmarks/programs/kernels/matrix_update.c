/* Adds a product of matrices to a third, with the loops in the best order. */
#include "kernel.h"

KERNEL void update(double *c, const double *a, const double *b, int n) {
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++)
            for (int j = 0; j < n; j++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
}

int main(void) {
    int n = opaque(120);
    ARRAY(double, a, n * n, -1, 1);
    ARRAY(double, b, n * n, -1, 1);
    ARRAY(double, c, n * n, -1, 1);
    REPEAT(600) update(c, a, b, n);
    RECORD(c, n * n);
    return report();
}
