/* Checked accessors and signed arithmetic, on numbers whose loops keep them small and positive. */
#include "../common.h"

enum { SIDE = 60, ROUNDS = SCALED(450) };

static unsigned cells[SIDE * SIDE], shades[256];

static inline unsigned *cell(int index) {
    require(index >= 0 && index < SIDE * SIDE, "no such cell");
    return &cells[index];
}

static inline int clamp(int value, int low, int high) {
    return value < low ? low : value > high ? high : value;
}

__attribute__((noinline)) static unsigned paint(unsigned ink) {
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            int shade = clamp(x / 4 + y % 8 * 16 + x % 16, 0, 255);
            ink = ink * 5 + shades[shade];
            *cell(y * SIDE + x) += ink;
        }
    return ink;
}

int main(void) {
    for (int i = 0; i < 256; i++)
        shades[i] = random_bits();
    for (int round = 0; round < ROUNDS; round++) {
        record(paint(random_bits()));
        record(*cell(random_below(SIDE * SIDE)));
    }
    return report();
}
