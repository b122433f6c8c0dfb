/* Both arms of a branch divide by the same invariants. Neither division is certain to run. */
#include "../common.h"

enum { COUNT = 3000, ROUNDS = SCALED(800) };

static unsigned gains[COUNT], losses[COUNT];

__attribute__((noinline)) static void settle(const int *trades, unsigned pool, unsigned members) {
    for (int i = 0; i < COUNT; i++) {
        if (trades[i] > 0)
            gains[i] += (pool / members + pool % members) * (unsigned)trades[i];
        else
            losses[i] ^= pool / members + pool % members - (unsigned)trades[i];
    }
}

int main(void) {
    static int trades[COUNT];
    for (int i = 0; i < COUNT; i++)
        trades[i] = random_below(200) - 100;
    for (int round = 0; round < ROUNDS; round++) {
        unsigned pool = random_bits();
        settle(trades, pool, 1 + (unsigned)random_below(50));
        record(gains[round] + losses[round]);
    }
    return report();
}
