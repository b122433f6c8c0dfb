/* Diffuses heat along a rod with a three-point stencil. */
#include "kernel.h"

enum { ROUNDS = 300000 };

KERNEL void diffuse(float *next, const float *now, int n) {
    for (int i = 1; i < n - 1; i++)
        next[i] = 0.25f * now[i - 1] + 0.5f * now[i] + 0.25f * now[i + 1];
}

int main(void) {
    int n = length;
    float *even = allocate(n, sizeof(float));
    float *odd = allocate(n, sizeof(float));
    for (int i = 0; i < n; i++)
        even[i] = odd[i] = (float)random_between(10, 90);
    for (int round = 0; round < SCALED(ROUNDS); round++) {
        diffuse(odd, even, n);
        diffuse(even, odd, n);
    }
    for (int i = 0; i < n; i++)
        record_real(even[i]);
    return report();
}
