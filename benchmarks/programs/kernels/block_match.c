/* Sums the absolute differences between two blocks of a video frame. */
#include "kernel.h"

KERNEL int difference(const uint8_t *a, const uint8_t *b, int width, int height, int stride) {
    int sum = 0;
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            sum += abs(a[y * stride + x] - b[y * stride + x]);
    return sum;
}

int main(void) {
    int stride = opaque(160), width = opaque(128), height = opaque(48);
    ARRAY(uint8_t, a, stride * height, 0, 256);
    ARRAY(uint8_t, b, stride * height, 0, 256);
    REPEAT(500000) record(difference(a, b + round % 32, width, height, stride));
    return report();
}
