/* Adds to each pixel, and stops at white. */
#include "kernel.h"

KERNEL void brighten(uint8_t *out, const uint8_t *in, uint8_t amount, int n) {
    for (int i = 0; i < n; i++) {
        int level = in[i] + amount;
        out[i] = level > 255 ? 255 : level;
    }
}

int main(void) {
    int n = opaque(6000);
    ARRAY(uint8_t, in, n, 0, 256);
    ARRAY(uint8_t, out, n, 0, 256);
    REPEAT(600000) brighten(out, in, round % 100, n);
    RECORD(out, n);
    return report();
}
