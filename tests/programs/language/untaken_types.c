/* An access that never runs promises nothing about the type of its object. */
#include <string.h>
#include "check.h"

#define KEPT __attribute__((noinline))

KEPT static double fill_and_sum(void *cell, double *view, int is_long, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) {
        long bits = 0x4000000000000000 + ((long)i << 52);
        if (is_long & i)
            *(long *)cell = i;
        memcpy(cell, &bits, sizeof bits);
        sum += *view;
    }
    return sum;
}

static double global;

static long long_or_zero(void *cell, int is_long) {
    return is_long ? *(long *)cell : 0;
}

KEPT static long read_between_stores(double *view, int is_long) {
    *view = 2;
    long bits, other = long_or_zero(&global, is_long);
    memcpy(&bits, &global, sizeof bits);
    *view = 3;
    return bits + other;
}

KEPT static long read_after_stores(double *view, int is_long, long bits) {
    memcpy(&global, &bits, sizeof bits);
    *view = 2;
    long other = long_or_zero(&global, is_long);
    memcpy(&bits, &global, sizeof bits);
    return bits + other;
}

int main(void) {
    double number = 0;
    CHECK(fill_and_sum(&number, &number, 0, 3) == 2 + 4 + 8);
    CHECK(read_between_stores(&global, 0) == 0x4000000000000000);
    CHECK(read_after_stores(&global, 0, 5) == 0x4000000000000000);
    return failures;
}
