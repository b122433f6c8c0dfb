/* Takes a step of the heat equation on a grid. */
#include "kernel.h"

KERNEL void step(int n, double next[n][n], double grid[n][n], double rate) {
    for (int i = 1; i < n - 1; i++)
        for (int j = 1; j < n - 1; j++)
            next[i][j] = grid[i][j] + rate * (grid[i - 1][j] + grid[i + 1][j] + grid[i][j - 1]
                                              + grid[i][j + 1] - 4 * grid[i][j]);
}

int main(void) {
    int n = opaque(100);
    ARRAY(double, a, n * n, 1, 2);
    ARRAY(double, b, n * n, 1, 2);
    REPEAT(20000) {
        step(n, (void *)b, (void *)a, 0.2);
        step(n, (void *)a, (void *)b, 0.2);
    }
    RECORD(a, n * n);
    return report();
}
