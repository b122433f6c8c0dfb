/* Adds a multiple of one vector to another. */
#include "checked.h"

KERNEL void axpy(float *y, size_t ys, const float *x, size_t xs, float a, int n) {
    for (int i = 0; i < n; i++)
        AT(y, ys, i) += a * AT(x, xs, i);
}

int main(void) {
    int n = opaque(3000);
    ARRAY(float, x, n, -1, 1);
    ARRAY(float, y, n, -1, 1);
    REPEAT(1500000)
        axpy(y, n, x, n, round % 2 ? 0.5f : -0.5f, n);
    RECORD(y, n);
    return report();
}
