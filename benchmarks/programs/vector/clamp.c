/* Limits each integer to a range. */
#include "kernel.h"

enum { ROUNDS = 1000000 };

KERNEL void clamp(int *out, const int *in, int low, int high, int n) {
    for (int i = 0; i < n; i++) {
        int value = in[i];
        if (value < low)
            value = low;
        if (value > high)
            value = high;
        out[i] = value;
    }
}

int main(void) {
    int n = length;
    int *in = allocate(n, sizeof(int));
    int *out = allocate(n, sizeof(int));
    for (int i = 0; i < n; i++)
        in[i] = random_below(2000) - 1000;
    for (int round = 0; round < SCALED(ROUNDS); round++) {
        clamp(out, in, -(round % 900), round % 700, n);
        record(out[random_below(n)]);
    }
    for (int i = 0; i < n; i++)
        record(out[i]);
    return report();
}
