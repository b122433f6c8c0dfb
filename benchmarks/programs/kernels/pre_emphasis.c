/* Subtracts from each sample a share of the one before, in place. */
#include "kernel.h"

KERNEL void emphasize(float *samples, float share, int n) {
    float previous = 0;
    for (int i = 0; i < n; i++) {
        float current = samples[i];
        samples[i] = 0.5f * current - share * previous + 1;
        previous = current;
    }
}

int main(void) {
    int n = opaque(3000);
    ARRAY(float, samples, n, -1, 1);
    REPEAT(200000) emphasize(samples, 0.45f, n);
    RECORD(samples, n);
    return report();
}
