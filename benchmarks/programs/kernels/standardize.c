/* Scales the valid samples to standard scores, and leaves the others alone. */
#include "kernel.h"

KERNEL void standardize(double *out, const double *in, const uint8_t *valid, double mean,
                        double scale, int n) {
    for (int i = 0; i < n; i++)
        if (valid[i])
            out[i] = (in[i] - mean) * scale;
}

int main(void) {
    int n = opaque(1500);
    ARRAY(double, in, n, 0, 10);
    ARRAY(double, out, n, 0, 10);
    ARRAY(uint8_t, valid, n, 0.8, 2);
    REPEAT(500000) standardize(out, in, valid, 5, 0.3, n);
    RECORD(out, n);
    return report();
}
