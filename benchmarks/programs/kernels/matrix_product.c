/* Multiplies matrices as the textbook writes it. */
#include "kernel.h"

KERNEL void multiply(float *c, const float *a, const float *b, int n) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            float sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

int main(void) {
    int n = opaque(200);
    ARRAY(float, a, n * n, -1, 1);
    ARRAY(float, b, n * n, -1, 1);
    ARRAY(float, c, n * n, -1, 1);
    REPEAT(50) multiply(c, a, b, n);
    RECORD(c, n * n);
    return report();
}
