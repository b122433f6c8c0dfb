/* Decided by if-conversion: unpredictable choices between cheap values should not branch. */
#include "../common.h"

enum { COUNT = 1024, ROUNDS = SCALED(200) };

static int sorted[COUNT], keys[COUNT], merged[2 * COUNT];

__attribute__((noinline)) static long search(const int *items, long count, int key) {
    long low = 0;
    while (count > 1) {
        long half = count >> 1;
        if (items[low + half] <= key)
            low += half;
        count -= half;
    }
    return low;
}

__attribute__((noinline)) static void order_pairs(const int *a, const int *b, int *out, int count) {
    for (int i = 0; i < count; i++) {
        int first = a[i], second = b[i];
        if (first > second) {
            int swapped = first;
            first = second;
            second = swapped;
        }
        out[2 * i] = first;
        out[2 * i + 1] = second;
    }
}

__attribute__((noinline)) static unsigned crc(const int *items, int count, unsigned sum) {
    for (int i = 0; i < count; i++) {
        sum ^= items[i];
        if (sum & 1)
            sum = (sum >> 1) ^ 0xedb88320;
        else
            sum >>= 1;
    }
    return sum;
}

int main(void) {
    for (int i = 1; i < COUNT; i++) {
        sorted[i] = sorted[i - 1] + random_below(64);
        keys[i] = random_below(32 * COUNT);
    }
    for (int round = 0; round < ROUNDS; round++) {
        long places = 0;
        for (int i = 0; i < COUNT; i++)
            places += search(sorted, COUNT - round, keys[i]);
        order_pairs(sorted, keys + round, merged, COUNT - round);
        record(places + crc(merged, 2 * COUNT - round, round));
    }
    return report();
}
