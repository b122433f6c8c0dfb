/* Multiplies a matrix by a vector. */
#include "kernel.h"

KERNEL void multiply(double *y, const double *a, const double *x, int rows, int columns) {
    for (int i = 0; i < rows; i++) {
        double sum = 0;
        for (int j = 0; j < columns; j++)
            sum += a[i * columns + j] * x[j];
        y[i] = sum;
    }
}

int main(void) {
    int rows = opaque(150), columns = opaque(200);
    ARRAY(double, a, rows * columns, -1, 1);
    ARRAY(double, x, columns, -1, 1);
    ARRAY(double, y, rows, -1, 1);
    REPEAT(12000) multiply(y, a, x, rows, columns);
    RECORD(y, rows);
    return report();
}
