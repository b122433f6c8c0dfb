/* Flips each row of an image. */
#include "kernel.h"

KERNEL void mirror(uint32_t *out, const uint32_t *in, int width, int height) {
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            out[y * width + x] = in[y * width + width - 1 - x];
}

int main(void) {
    int width = opaque(200), height = opaque(15);
    ARRAY(uint32_t, in, width * height, 0, 1e9);
    ARRAY(uint32_t, out, width * height, 0, 1e9);
    REPEAT(400000) mirror(out, in, width, height);
    RECORD(out, width * height);
    return report();
}
