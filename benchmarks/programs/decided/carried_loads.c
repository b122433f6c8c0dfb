/* Recurrences that read what the last iteration has just stored or loaded. */
#include "../common.h"

enum { COUNT = 2000, ROUNDS = SCALED(900) };

__attribute__((noinline)) static void smooth(unsigned *level, const unsigned *sample, int count) {
    for (int i = 1; i < count; i++)
        level[i] = (level[i - 1] * level[i - 1] >> 20) + sample[i];
}

__attribute__((noinline)) static unsigned roughness(const unsigned *level, int count) {
    unsigned total = 0;
    for (int i = 1; i < count; i++)
        total = total * 3 + level[i] * level[i] / 7 - level[i - 1] * level[i - 1] / 7;
    return total;
}

int main(void) {
    static unsigned level[COUNT], sample[COUNT];
    for (int i = 0; i < COUNT; i++)
        sample[i] = (unsigned)random_below(60000);
    for (int round = 0; round < ROUNDS; round++) {
        level[0] = random_bits();
        smooth(level, sample, COUNT - round % 3);
        record(roughness(level, COUNT - round % 5));
    }
    return report();
}
