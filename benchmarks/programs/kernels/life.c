/* Takes a step of Conway's game of life. */
#include "kernel.h"

KERNEL void step(uint8_t *next, const uint8_t *cells, int width, int height) {
    for (int y = 1; y < height - 1; y++)
        for (int x = 1; x < width - 1; x++) {
            const uint8_t *p = cells + y * width + x;
            int near = p[-width - 1] + p[-width] + p[-width + 1] + p[-1] + p[1]
                     + p[width - 1] + p[width] + p[width + 1];
            next[y * width + x] = near == 3 || (near == 2 && *p);
        }
}

int main(void) {
    int width = opaque(260), height = opaque(50);
    ARRAY(uint8_t, a, width * height, 0, 1.5);
    ARRAY(uint8_t, b, width * height, 0, 1.5);
    REPEAT(10000) {
        step(b, a, width, height);
        step(a, b, width, height);
    }
    RECORD(a, width * height);
    return report();
}
