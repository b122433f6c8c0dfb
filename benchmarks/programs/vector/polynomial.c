/* Evaluates a polynomial of degree five, which approximates exp, by Horner's rule. */
#include "kernel.h"

enum { ROUNDS = 400000 };

KERNEL void polynomial(float *out, const float *in, int n) {
    for (int i = 0; i < n; i++) {
        float x = in[i];
        out[i] = 1 + x * (1 + x * (0.5f + x * (0.16667f + x * (0.04167f + x * 0.00833f))));
    }
}

int main(void) {
    int n = length;
    float *in = allocate(n, sizeof(float));
    float *out = allocate(n, sizeof(float));
    for (int i = 0; i < n; i++)
        in[i] = (float)random_between(-1, 1);
    for (int round = 0; round < SCALED(ROUNDS); round++) {
        in[random_below(n)] = (float)(round % 100) / 100;
        polynomial(out, in, n);
        record_real(out[random_below(n)]);
    }
    for (int i = 0; i < n; i++)
        record_real(out[i]);
    return report();
}
