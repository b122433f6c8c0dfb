/* Sums the readings that are in range, and their squares. */
#include "kernel.h"

typedef struct {
    int64_t count, sum, squares;
} Moments;

KERNEL Moments moments(const int *readings, int n, int low, int high) {
    Moments m = {0, 0, 0};
    for (int i = 0; i < n; i++)
        if (readings[i] >= low && readings[i] <= high) {
            m.count++;
            m.sum += readings[i];
            m.squares += (int64_t)readings[i] * readings[i];
        }
    return m;
}

int main(void) {
    int n = opaque(3000);
    ARRAY(int, readings, n, -1e5, 1e5);
    REPEAT(120000) {
        Moments m = moments(readings, n, -90000, round % 90000);
        record(m.count + 3 * m.sum + 5 * m.squares);
    }
    return report();
}
