/* Turns interleaved RGB pixels into gray ones. */
#include "kernel.h"

KERNEL void grayscale(uint8_t *gray, const uint8_t *rgb, int n) {
    for (int i = 0; i < n; i++)
        gray[i] = (77 * rgb[3 * i] + 150 * rgb[3 * i + 1] + 29 * rgb[3 * i + 2]) >> 8;
}

int main(void) {
    int n = opaque(4000);
    ARRAY(uint8_t, rgb, 3 * n, 0, 256);
    ARRAY(uint8_t, gray, n, 0, 256);
    REPEAT(200000) grayscale(gray, rgb, n);
    RECORD(gray, n);
    return report();
}
