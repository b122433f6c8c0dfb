/* Correlates two recordings of 16-bit samples. */
#include "kernel.h"

KERNEL int correlate(const int16_t *a, const int16_t *b, int n) {
    int sum = 0;
    for (int i = 0; i < n; i++)
        sum += a[i] * b[i];
    return sum;
}

int main(void) {
    int n = opaque(4000);
    ARRAY(int16_t, a, n, -500, 500);
    ARRAY(int16_t, b, n + 64, -500, 500);
    REPEAT(1000000) record(correlate(a, b + round % 64, n));
    return report();
}
