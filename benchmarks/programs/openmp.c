/* Compute-bound parallel loops. Each line of output has a name, seconds and a checksum. */
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static double *numbers(int count) {
    double *array = malloc(count * sizeof *array);
    for (int i = 0; i < count; i++) array[i] = (i * 7919L % 1009) / 1009.0;
    return array;
}

static double mandelbrot(int size) {
    long total = 0;
#pragma omp parallel for schedule(dynamic) reduction(+ : total)
    for (int row = 0; row < size; row++)
        for (int column = 0; column < size; column++) {
            double a = 3.0 * column / size - 2, b = 2.0 * row / size - 1, x = 0, y = 0;
            int steps = 0;
            for (; steps < 300 && x * x + y * y < 4; steps++) {
                double next = x * x - y * y + a;
                y = 2 * x * y + b;
                x = next;
            }
            total += steps;
        }
    return total;
}

static double n_body(int count) {
    double *x = numbers(count + 1), *y = x + 1, *pull = numbers(count), total = 0;
#pragma omp parallel for
    for (int i = 0; i < count; i++) {
        double sum = 0;
        for (int j = 0; j < count; j++) {
            double dx = x[j] - x[i], dy = y[j] - y[i], square = dx * dx + dy * dy + 0.01;
            sum += dx / (square * sqrt(square));
        }
        pull[i] = sum;
    }
    for (int i = 0; i < count; i++) total += fabs(pull[i]);
    return total;
}

static double matrix_product(int size) {
    double *a = numbers(size * size), *b = numbers(size * size), *c = numbers(size * size);
    for (int round = 0; round < 40; round++) {
#pragma omp parallel for
        for (int i = 0; i < size; i++)
            for (int k = 0; k < size; k++)
                for (int j = 0; j < size; j++) c[i * size + j] += a[i * size + k] * b[k * size + j];
    }
    return c[0] + c[size * size - 1];
}

static double integral(int steps) {
    double sum = 0;
#pragma omp parallel for simd reduction(+ : sum)
    for (int i = 0; i < steps; i++) {
        double x = (i + 0.5) / steps;
        sum += 4 / (1 + x * x);
    }
    return sum / steps;
}

static double primes(int limit) {
    int count = 0;
#pragma omp parallel for schedule(guided) reduction(+ : count)
    for (int n = limit | 1; n > 2; n -= 2) {
        int divisor = 3;
        while (divisor * divisor <= n && n % divisor) divisor += 2;
        count += divisor * divisor > n;
    }
    return count;
}

static double polynomials(int size) {
    double *x = numbers(size), *grid = numbers(size * size);
    for (int round = 0; round < 2000; round++) {
#pragma omp parallel for collapse(2)
        for (int i = 0; i < size; i++)
            for (int j = 0; j < size; j++) {
                double t = x[i] * x[j], value = grid[i * size + j];
                for (int term = 1; term <= 8; term++) value = value * t * 0.5 + term;
                grid[i * size + j] = value;
            }
    }
    return grid[size + 1] + grid[size * size - 1];
}

static double histogram(int samples) {
    long bins[64] = {0};
#pragma omp parallel for reduction(+ : bins)
    for (int i = 0; i < samples; i++) {
        unsigned long hash = i;
        for (int round = 0; round < 3; round++) hash = (hash ^ hash >> 29) * 0x9e3779b97f4a7c15;
        bins[hash >> 58]++;
    }
    return bins[0] + 2.0 * bins[63];
}

/* Each loop takes microseconds, so starting and joining the team counts. */
static double short_loops(int count) {
    double *x = numbers(count);
    for (int round = 0; round < 20000; round++) {
#pragma omp parallel for
        for (int i = 0; i < count; i++) x[i] = 1 / (1 + x[i] / (2 + x[i]));
    }
    return x[0] + x[count - 1];
}

int main(void) {
    static const struct { const char *name; double (*run)(int); int size; } loops[] = {
        {"mandelbrot", mandelbrot, 1200},         {"n-body", n_body, 10000},
        {"matrix-product", matrix_product, 300},  {"integral", integral, 200000000},
        {"primes", primes, 4000000},              {"polynomials", polynomials, 250},
        {"histogram", histogram, 150000000},      {"short-loops", short_loops, 10000},
    };
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++) {
        volatile int size = loops[i].size;
        double start = omp_get_wtime(), checksum = loops[i].run(size);
        printf("%s %f %.17g\n", loops[i].name, omp_get_wtime() - start, checksum);
    }
}
