/* A store gives allocated memory a new type, so stores of different types keep their order. */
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

int main(void) {
    void *memory = malloc(41 * sizeof(float));
    float *items = memory;
    count_then_fill((int *)memory + 2, memory, OPAQUE(3));
    CHECK(items[2] == 2.5f);
    clear_ahead(memory, memory, OPAQUE(40));
    CHECK(items[20] == 0);
    clear_behind(memory, memory, OPAQUE(40));
    CHECK(items[20] == 0);
    around(memory, memory, (int[]){1, 2, 3, 4});
    CHECK(items[0] == 1.5f);
    free(memory);
    return failures;
}
