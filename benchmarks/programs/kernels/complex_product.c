/* Multiplies two spectra, stored as pairs of real and imaginary parts. */
#include "kernel.h"

typedef struct {
    float re, im;
} Complex;

KERNEL void multiply(Complex *out, const Complex *a, const Complex *b, int n) {
    for (int i = 0; i < n; i++) {
        float re = a[i].re * b[i].re - a[i].im * b[i].im;
        float im = a[i].re * b[i].im + a[i].im * b[i].re;
        out[i].re = re;
        out[i].im = im;
    }
}

int main(void) {
    int n = opaque(1000);
    ARRAY(float, a, 2 * n, -1000, 1000);
    ARRAY(float, b, 2 * n, -1000, 1000);
    ARRAY(float, out, 2 * n, -1, 1);
    /* Whole numbers make the products exact: gcc 12 fuses them in spite of -ffp-contract=off. */
    for (int i = 0; i < 2 * n; i++) {
        a[i] = (int)a[i];
        b[i] = (int)b[i];
    }
    REPEAT(600000) multiply((Complex *)out, (Complex *)a, (Complex *)b, n);
    RECORD(out, 2 * n);
    return report();
}
