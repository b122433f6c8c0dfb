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

int main(void) {
    double number = 0;
    CHECK(fill_and_sum(&number, &number, 0, 3) == 2 + 4 + 8);
    return failures;
}
