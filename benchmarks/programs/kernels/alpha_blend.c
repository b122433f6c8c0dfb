/* Lays one image over another, through a mask. */
#include "kernel.h"

KERNEL void blend(uint8_t *out, const uint8_t *top, const uint8_t *bottom, const uint8_t *alpha,
                  int n) {
    for (int i = 0; i < n; i++)
        out[i] = (top[i] * alpha[i] + bottom[i] * (255 - alpha[i])) / 255;
}

int main(void) {
    int n = opaque(4000);
    ARRAY(uint8_t, top, n, 0, 256);
    ARRAY(uint8_t, bottom, n, 0, 256);
    ARRAY(uint8_t, alpha, n, 0, 256);
    ARRAY(uint8_t, out, n, 0, 256);
    REPEAT(300000) blend(out, top, bottom, alpha, n);
    RECORD(out, n);
    return report();
}
