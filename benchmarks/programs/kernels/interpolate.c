/* Reads a curve from a table, between its entries. */
#include "kernel.h"

KERNEL void interpolate(float *out, const float *in, const float *table, int n) {
    for (int i = 0; i < n; i++) {
        int below = (int)in[i];
        float part = in[i] - below;
        out[i] = table[below] + part * (table[below + 1] - table[below]);
    }
}

int main(void) {
    int n = opaque(2000);
    ARRAY(float, table, 257, -1, 1);
    ARRAY(float, in, n, 0, 255.5);
    ARRAY(float, out, n, 0, 1);
    REPEAT(100000) interpolate(out, in, table, n);
    RECORD(out, n);
    return report();
}
