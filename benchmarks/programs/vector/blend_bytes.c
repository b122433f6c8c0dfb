/* Averages two rows of 8-bit pixels. */
#include "kernel.h"

enum { ROUNDS = 2000000 };

KERNEL void blend(uint8_t *out, const uint8_t *a, const uint8_t *b, int n) {
    for (int i = 0; i < n; i++)
        out[i] = (a[i] + b[i] + 1) >> 1;
}

int main(void) {
    int n = length;
    uint8_t *a = allocate(n, sizeof(uint8_t));
    uint8_t *b = allocate(n, sizeof(uint8_t));
    uint8_t *out = allocate(n, sizeof(uint8_t));
    for (int i = 0; i < n; i++) {
        a[i] = (uint8_t)random_bits();
        b[i] = (uint8_t)random_bits();
    }
    for (int round = 0; round < SCALED(ROUNDS); round++) {
        a[random_below(n)] = (uint8_t)round;
        blend(out, a, b, n);
        record(out[random_below(n)]);
    }
    for (int i = 0; i < n; i++)
        record(out[i]);
    return report();
}
