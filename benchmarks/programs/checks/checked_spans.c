/* Mixes two vectors whose lengths and addresses are in memory, one of them backwards. */
#include "checked.h"

struct span {
    int *items;
    size_t length;
};

KERNEL int correlate(const struct span *a, const struct span *b, int n) {
    int total = 0;
    for (int i = 0; i < n; i++)
        total += AT(a->items, a->length, i) * AT(b->items, b->length, n - 1 - i);
    return total;
}

int main(void) {
    int n = opaque(2000);
    ARRAY(int, first, n, -100, 100);
    ARRAY(int, second, n, -100, 100);
    struct span a = {first, n}, b = {second, n};
    REPEAT(500000)
        record(correlate(AFRESH(&a), &b, n));
    return report();
}
