/* Finds the edges in a gray image. */
#include "kernel.h"

KERNEL void sobel(uint8_t *out, const uint8_t *in, int width, int height) {
    for (int y = 1; y < height - 1; y++) {
        const uint8_t *up = in + (y - 1) * width, *row = up + width, *down = row + width;
        for (int x = 1; x < width - 1; x++) {
            int across = up[x + 1] + 2 * row[x + 1] + down[x + 1]
                       - up[x - 1] - 2 * row[x - 1] - down[x - 1];
            int along = down[x - 1] + 2 * down[x] + down[x + 1] - up[x - 1] - 2 * up[x] - up[x + 1];
            int size = abs(across) + abs(along);
            out[y * width + x] = size > 255 ? 255 : size;
        }
    }
}

int main(void) {
    int width = opaque(320), height = opaque(40);
    ARRAY(uint8_t, in, width * height, 0, 64);
    ARRAY(uint8_t, out, width * height, 0, 256);
    REPEAT(25000) sobel(out, in, width, height);
    RECORD(out, width * height);
    return report();
}
