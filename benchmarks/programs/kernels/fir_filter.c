/* Filters a signal with a finite impulse response. */
#include "kernel.h"

KERNEL void filter(float *out, const float *in, const float *taps, int n, int order) {
    for (int i = 0; i < n; i++) {
        float sum = 0;
        for (int k = 0; k < order; k++)
            sum += taps[k] * in[i + k];
        out[i] = sum;
    }
}

int main(void) {
    int n = opaque(2000), order = opaque(31);
    ARRAY(float, in, n + order, -1, 1);
    ARRAY(float, taps, order, -1, 1);
    ARRAY(float, out, n, -1, 1);
    REPEAT(8000) filter(out, in, taps, n, order);
    RECORD(out, n);
    return report();
}
