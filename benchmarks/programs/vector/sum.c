/* Sums an array of integers. */
#include "kernel.h"

enum { ROUNDS = 1000000 };

KERNEL int sum(const int *items, int n) {
    int total = 0;
    for (int i = 0; i < n; i++)
        total += items[i];
    return total;
}

int main(void) {
    int n = length;
    int *items = allocate(n, sizeof(int));
    for (int i = 0; i < n; i++)
        items[i] = random_below(1000);
    for (int round = 0; round < SCALED(ROUNDS); round++) {
        items[random_below(n)] = round % 1000;
        record(sum(items, n));
    }
    return report();
}
