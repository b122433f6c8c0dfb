/* Loops whose counters start or stop at the ends of their types. */
#include <limits.h>
#include "check.h"

#define KEPT __attribute__((noinline))

KEPT static int steps_to_cross(int low, int high) {
    int steps = 0;
    for (; low <= high; low++, high--)
        steps++;
    return steps;
}

KEPT static int uneven_steps_to_cross(long low, long high) {
    int steps = 0;
    for (; high >= low; low += 2, high--)
        steps++;
    return steps;
}

int main(void) {
    CHECK(steps_to_cross(0, 10) == 6);
    CHECK(steps_to_cross(INT_MAX - 10, INT_MAX) == 6);
    CHECK(steps_to_cross(INT_MIN, INT_MIN + 10) == 6);
    CHECK(uneven_steps_to_cross(LONG_MAX - 10, LONG_MAX) == 4);
    return failures;
}
