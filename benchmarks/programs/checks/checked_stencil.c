/* Smooths a grid with five points, whose rows lie one after another. */
#include "checked.h"

KERNEL void smooth(float *out, const float *in, size_t size, int height, int width) {
    for (int y = 1; y < height - 1; y++)
        for (int x = 1; x < width - 1; x++) {
            int i = y * width + x;
            AT(out, size, i) = 0.25f * (AT(in, size, i - 1) + AT(in, size, i + 1) +
                                        AT(in, size, i - width) + AT(in, size, i + width));
        }
}

int main(void) {
    int height = opaque(64), width = opaque(258), size = height * width;
    ARRAY(float, in, size, 0, 1);
    ARRAY(float, out, size, 0, 1);
    REPEAT(60000)
        smooth(out, in, size, height, width);
    RECORD(out, size);
    return report();
}
