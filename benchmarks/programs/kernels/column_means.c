/* Averages each column of a table. */
#include "kernel.h"

KERNEL void means(float *mean, const float *table, int rows, int columns) {
    for (int j = 0; j < columns; j++) {
        mean[j] = 0;
        for (int i = 0; i < rows; i++)
            mean[j] += table[i * columns + j];
        mean[j] /= rows;
    }
}

int main(void) {
    int rows = opaque(300), columns = opaque(100);
    ARRAY(float, table, rows * columns, 0, 1);
    ARRAY(float, mean, columns, 0, 1);
    REPEAT(12000) means(mean, table, rows, columns);
    RECORD(mean, columns);
    return report();
}
