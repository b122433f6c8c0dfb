/* Draw the Mandelbrot set and measure its area, on all cores or on a GPU. */

#include <stdio.h>

enum { COLUMNS = 72, ROWS = 24, SAMPLES = 8, STEPS = 2000 };

static const double LEFT = -2.0, WIDTH = 2.5, TOP = -1.2, HEIGHT = 2.4;

static int is_inside(double a, double b) {
    double x = 0, y = 0;
    for (int step = 0; step < STEPS; step++) {
        double next = x * x - y * y + a;
        y = 2 * x * y + b;
        x = next;
        if (x * x + y * y > 4) return 0;
    }
    return 1;
}

/* Count the points inside, of a grid of SAMPLES by SAMPLES within one character. */
static int coverage(int row, int column) {
    int count = 0;
    for (int i = 0; i < SAMPLES; i++)
        for (int j = 0; j < SAMPLES; j++)
            count += is_inside(LEFT + WIDTH * (column + (j + 0.5) / SAMPLES) / COLUMNS,
                               TOP + HEIGHT * (row + (i + 0.5) / SAMPLES) / ROWS);
    return count;
}

int main(void) {
    static int counts[ROWS][COLUMNS];
    long total = 0;
#pragma omp target teams distribute parallel for collapse(2) map(from : counts) reduction(+ : total)
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++) {
            counts[row][column] = coverage(row, column);
            total += counts[row][column];
        }

    for (int row = 0; row < ROWS; row++) {
        for (int column = 0; column < COLUMNS; column++)
            putchar(" .:*#"[(4 * counts[row][column] + SAMPLES * SAMPLES - 1) / (SAMPLES * SAMPLES)]);
        putchar('\n');
    }
    printf("The area is about %.2f\n", WIDTH * HEIGHT * total / (ROWS * COLUMNS * SAMPLES * SAMPLES));
    return 0;
}
