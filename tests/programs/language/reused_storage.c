/* A store gives allocated memory a new type, so it stays behind accesses of other types. */
#include <stdlib.h>
#include "check.h"

#define KEPT __attribute__((noinline))

KEPT static void count_then_fill(int *last, float *items, int count) {
    for (int i = 0; i < count; i++) {
        *last = i;
        items[i] = i + 0.5f;
    }
}

KEPT static void clear_ahead(int *first, float *second, int count) {
    for (int i = 0; i < count; i++) {
        first[i + 1] = -1;
        second[i] = 0;
    }
}

KEPT static void clear_behind(int *first, float *second, int count) {
    for (int i = 0; i < count; i++) {
        second[i] = 0;
        first[i + 1] = -1;
    }
}

KEPT static void around(int *pair, float *between, const int *from) {
    int a = from[0], b = from[1], c = from[2], d = from[3];
    pair[0] = a, pair[1] = b;
    *between = 1.5f;
    pair[2] = c, pair[3] = d;
}

KEPT static void read_around(const int *from, float *between, int *restrict to) {
    int a = from[0], b = from[1], c = from[2];
    *between = 1.5f;
    int d = from[3];
    to[0] = a * 3 + 1, to[1] = b * 3 + 1, to[2] = c * 3 + 1, to[3] = d * 3 + 1;
}

KEPT static void convert_columns(int (*from)[32], float (*to)[32]) {
    for (int j = 1; j < 32; j++)
        for (int i = 0; i < 31; i++) to[i + 1][j - 1] = from[i][j];
}

KEPT static void clear_and_copy(float *cleared, const int *from, int *restrict to, int n) {
    for (int i = 0; i < n; i++) cleared[i] = 0, to[i] = from[i + 1];
}

struct pair { int first, second; };

KEPT static void count_then_fill_members(struct pair *last, struct pair *items, int count) {
    for (int i = 0; i < count; i++) {
        last->second = i;
        items[i].first = -1;
    }
}

/* These store the bits that the cell held as an int, after it has held a float. */
KEPT static int restore_inside(int *cell, float *items, const short *at, int count) {
    int sum = 0;
    for (int i = 0; i < count; i++) {
        items[at[i] - 1] = 1;
        if (at[i]) *cell = 7;
        sum += *cell;
    }
    return sum;
}

KEPT static int restore_after(int *cell, float *item, const short *at) {
    int sum = 0;
    *cell = 7;
    *item = 1;
    do {
        if (*at) *cell = 7;
        sum += *cell;
    } while (*++at);
    return sum;
}

KEPT static void seldom_back(int *numbers, float *items, const int *restrict back, int count) {
    for (int i = 0; i < count; i++) {
        numbers[i]++;
        items[i] = 1;
        if (back[i]) numbers[i] = 5;
    }
}

int main(void) {
    void *memory = malloc(41 * sizeof(float));
    float *items = memory;
    count_then_fill((int *)memory + 2, memory, OPAQUE(3));
    CHECK(items[2] == 2.5f);
    count_then_fill_members((struct pair *)((int *)memory + 3), memory, OPAQUE(3));
    CHECK(((struct pair *)memory)[2].first == -1);
    clear_ahead(memory, memory, OPAQUE(40));
    CHECK(items[20] == 0);
    clear_behind(memory, memory, OPAQUE(40));
    CHECK(items[20] == 0);
    around(memory, memory, (int[]){1, 2, 3, 4});
    CHECK(items[0] == 1.5f);
    int results[4], *numbers = memory;
    for (int i = 0; i < 4; i++) numbers[i] = OPAQUE(i);
    read_around(memory, memory, results);
    CHECK(results[0] == 1 && results[3] == 10);
    free(memory);

    numbers = memory = malloc(32 * 32 * sizeof(int));
    for (int i = 0; i < 32 * 32; i++) numbers[i] = i;
    convert_columns(memory, memory);
    CHECK(((float *)memory)[6 * 32 + 4] == 5 * 32 + 5);
    int copy[40];
    for (int i = 0; i <= 40; i++) numbers[i] = i;
    clear_and_copy(memory, memory, copy, OPAQUE(40));
    CHECK(copy[20] == 21);
    const short ones[] = {1, 1, 1, 0};
    numbers[0] = 7;
    CHECK(restore_inside(memory, memory, ones, OPAQUE(3)) == 21 && numbers[0] == 7);
    CHECK(restore_after(memory, memory, ones) == 21 && numbers[0] == 7);
    for (int i = 0; i < 40; i++) numbers[i] = copy[i] = 0;
    seldom_back(memory, memory, copy, OPAQUE(40));
    CHECK(((float *)memory)[9] == 1);
    free(memory);
    return failures;
}
