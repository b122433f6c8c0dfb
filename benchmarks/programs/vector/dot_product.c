/* The dot product of two arrays of integers. */
#include "kernel.h"

enum { ROUNDS = 1000000 };

KERNEL int dot_product(const int *a, const int *b, size_t n) {
    int total = 0;
    for (size_t i = 0; i < n; i++)
        total += a[i] * b[i];
    return total;
}

int main(void) {
    int n = length;
    int *a = allocate(n, sizeof(int));
    int *b = allocate(n, sizeof(int));
    for (int i = 0; i < n; i++) {
        a[i] = random_below(1000);
        b[i] = random_below(1000) - 500;
    }
    for (int round = 0; round < SCALED(ROUNDS); round++) {
        a[random_below(n)] = round % 1000;
        record(dot_product(a, b, n));
    }
    return report();
}
