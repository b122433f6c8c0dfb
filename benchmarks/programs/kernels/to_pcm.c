/* Scales float samples, clips them, and stores them in 16 bits. */
#include "kernel.h"

KERNEL void convert(int16_t *out, const float *in, float gain, int n) {
    for (int i = 0; i < n; i++) {
        float sample = in[i] * gain;
        if (sample > 32767)
            sample = 32767;
        if (sample < -32768)
            sample = -32768;
        out[i] = (int16_t)sample;
    }
}

int main(void) {
    int n = opaque(3000);
    ARRAY(float, in, n, -1, 1);
    ARRAY(int16_t, out, n, -1, 1);
    REPEAT(150000) convert(out, in, 33000, n);
    RECORD(out, n);
    return report();
}
