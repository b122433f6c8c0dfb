/* Finds the place of the least of some costs. */
#include "kernel.h"

KERNEL int cheapest(const int *costs, int n) {
    int best = 0, least = costs[0];
    for (int i = 1; i < n; i++)
        if (costs[i] < least) {
            least = costs[i];
            best = i;
        }
    return best;
}

int main(void) {
    int n = opaque(3000);
    ARRAY(int, costs, n, 0, 1e9);
    REPEAT(120000) {
        int best = cheapest(costs, n);
        costs[best] += random_below(1000);
        record(best);
    }
    return report();
}
