/* Adds a multiple of one array of floats to another. */
#include "kernel.h"

enum { ROUNDS = 1000000 };

KERNEL void saxpy(float *y, const float *x, float a, int n) {
    for (int i = 0; i < n; i++)
        y[i] += a * x[i];
}

int main(void) {
    int n = length;
    float *x = allocate(n, sizeof(float));
    float *y = allocate(n, sizeof(float));
    for (int i = 0; i < n; i++) {
        x[i] = (float)random_between(-1, 1);
        y[i] = (float)random_between(-1, 1);
    }
    for (int round = 0; round < SCALED(ROUNDS); round++) {
        saxpy(y, x, (float)random_between(-1, 1), n);
    }
    for (int i = 0; i < n; i++)
        record_real(y[i]);
    return report();
}
