/* Counts the floats that exceed a threshold. */
#include "kernel.h"

enum { ROUNDS = 500000 };

KERNEL int count_above(const float *samples, float threshold, int n) {
    int count = 0;
    for (int i = 0; i < n; i++)
        if (samples[i] > threshold)
            count++;
    return count;
}

int main(void) {
    int n = length;
    float *samples = allocate(n, sizeof(float));
    for (int i = 0; i < n; i++)
        samples[i] = (float)random_between(-1, 1);
    for (int round = 0; round < SCALED(ROUNDS); round++) {
        record(count_above(samples, (float)random_between(-1, 1), n));
    }
    return report();
}
