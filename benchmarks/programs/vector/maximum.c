/* Finds the largest of an array of integers. */
#include "kernel.h"

enum { ROUNDS = 1000000 };

KERNEL int maximum(const int *items, int n) {
    int best = items[0];
    for (int i = 1; i < n; i++)
        if (items[i] > best)
            best = items[i];
    return best;
}

int main(void) {
    int n = length;
    int *items = allocate(n, sizeof(int));
    for (int i = 0; i < n; i++)
        items[i] = random_below(1000000);
    for (int round = 0; round < SCALED(ROUNDS); round++) {
        int place = random_below(n);
        items[place] = random_below(1000000);
        record(maximum(items, n));
    }
    return report();
}
