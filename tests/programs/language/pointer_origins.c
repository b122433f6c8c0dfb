/* Which pointer an address is derived from decides what it may alias. */
#include "check.h"

#define KEPT __attribute__((noinline))

/* `q` comes to equal `end`, but only `q` is based on `p`. */
KEPT static int write_last(char *restrict p, char *end) {
    char *q = p;
    p[3] = 1;
    while (q != end) q++;
    q[-1] = 2;
    return p[3];
}

/* The nest sees two arrays, whose accesses are apart only within one iteration. */
KEPT static void shift_columns(int *to, long pairs) {
    int *from;
    do from = to, to += 2 * pairs;
    while (*from);
    for (long j = 0; j < 32; j++)
        for (long i = 0; i < 32; i++) to[i * 32 + j + 1] = from[i * 32 + j] + 1;
}

static int cells[33 * 32];

int main(void) {
    char bytes[4];
    CHECK(write_last(bytes, bytes + 4) == 2);
    shift_columns(cells, OPAQUE(15));
    CHECK(cells[2 * 32 + 5] == 1);
    return failures;
}
