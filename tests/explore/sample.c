/* Each function gives one of the explorer's views something to show. */

_Noreturn void fail(void);
double next(long);

static float blend(float a, float b, float t) {
    return a + t * (b - a);
}

void fade(float *x, const float *y, int n) {
    for (int i = 0; i < n; i++)
        x[i] = blend(x[i], y[i], 0.25f);
}

float energy(const float *x, int n) {
    float sum = 0;
    for (int i = 0; i < n; i++)
        sum += x[i] * x[i];
    return sum;
}

int share(int x, int y, int parts, int *out) {
    int z = y;
    if (out) {
        *out = x / parts;
        z = x;
    }
    return z / parts;
}

void columns(float a[64][100]) {
    for (long column = 0; column < 100; column++)
        for (long row = 1; row < 64; row++)
            a[row][column] += a[row - 1][column];
}

void increment(char *a, unsigned long length, long n) {
    for (long i = 0; i < n; i++) {
        if (i >= length) fail();
        a[i] += 1;
    }
}

double across(double x, long a) {
    return x * next(a);
}
