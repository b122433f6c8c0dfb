/* Finds the first place of a number in an array. */
#include "kernel.h"

KERNEL int find(const int *items, int n, int wanted) {
    for (int i = 0; i < n; i++)
        if (items[i] == wanted)
            return i;
    return -1;
}

int main(void) {
    int n = opaque(3000);
    ARRAY(int, items, n, 0, 1e9);
    REPEAT(300000) record(find(items, n, items[random_below(n)]));
    return report();
}
