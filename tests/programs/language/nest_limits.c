/* Inner loops whose limits are not what they seem to be. */
#include "check.h"

#define KEPT __attribute__((noinline))

static int grid[256][64], other[256][64];

static int column_sum(int rows[256][64], int column) {
    int sum = 0;
    for (int row = 0; row < 256; row++) sum += rows[row][column], rows[row][column] = 0;
    return sum;
}

KEPT static void up_through_zero(void) {
    for (int i = 0; i < 40; i++) {
        long row = 0;
        for (unsigned char j = 20; j != (unsigned char)i; j++) grid[row++][i] += 1;
    }
}

KEPT static void down_through_zero(void) {
    for (int i = 0; i < 40; i++) {
        long row = 0;
        for (unsigned char j = i; j != 20; j--) grid[row++][i] += 1;
    }
}

KEPT static void go_on_counting(long count) {
    for (long i = 0; i < 40; i++) {
        long j = 0;
        do grid[j][i] += 1;
        while (++j < count);
        do other[j][i] += 1;
        while (++j < 200);
    }
}

KEPT static void count_again(long count) {
    for (long i = 0; i < 40; i++) {
        long j = 0, k = 0;
        do grid[j][i] += 1;
        while (++j < count);
        do other[k][i] += 1;
        while (++k < j);
    }
}

int main(void) {
    up_through_zero();
    CHECK(column_sum(grid, 5) == 241);
    CHECK(column_sum(grid, 25) == 5);
    down_through_zero();
    CHECK(column_sum(grid, 5) == 241);
    CHECK(column_sum(grid, 25) == 5);
    go_on_counting(OPAQUE(9));
    CHECK(column_sum(grid, 5) == 9);
    CHECK(column_sum(other, 5) == 191);
    count_again(OPAQUE(9));
    CHECK(column_sum(grid, 5) == 9);
    CHECK(column_sum(other, 5) == 9);
    return failures;
}
