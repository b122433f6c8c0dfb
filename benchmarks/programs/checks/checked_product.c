/* Multiplies matrices, with three loops and every index checked. */
#include "checked.h"

KERNEL void multiply(double *c, const double *a, const double *b, size_t size, int n) {
    for (int i = 0; i < n; i++)
        for (int k = 0; k < n; k++) {
            double factor = AT(a, size, i * n + k);
            for (int j = 0; j < n; j++)
                AT(c, size, i * n + j) += factor * AT(b, size, k * n + j);
        }
}

int main(void) {
    int n = opaque(96), size = n * n;
    ARRAY(double, a, size, -1, 1);
    ARRAY(double, b, size, -1, 1);
    ARRAY(double, c, size, -1, 1);
    REPEAT(1500)
        multiply(c, a, b, size, n);
    RECORD(c, size);
    return report();
}
