/* GNU's vector extensions. */
#include "check.h"

typedef int ints __attribute__((vector_size(16)));
typedef unsigned char bytes __attribute__((vector_size(16)));
typedef float floats __attribute__((vector_size(16)));
typedef double doubles __attribute__((vector_size(32)));
typedef int pair __attribute__((vector_size(8)));
#define LANES(v, a, b, c, d) ({ __auto_type w = (v); w[0] == a && w[1] == b && w[2] == c && w[3] == d; })

static ints folded = (ints){1, 2, 3} * 2 + 1;
static struct { char tag; floats v; } holder = {1, 0.5f, 1.5f};
static int *third = &folded[2];

__attribute__((noinline)) static doubles halve(int n, doubles v) { return v / (double)n; }

int main(void)
{
    CHECK(LANES(folded, 3, 5, 7, 1) && LANES(holder.v, 0.5, 1.5, 0, 0) && *third == 7);
    int n = OPAQUE(2);
    ints a = {n, -n, 10, n + 5}, b = OPAQUE(((ints){1, 2, 3, 4}));
    CHECK(LANES(a + b, 3, 0, 13, 11) && LANES(a / b, 2, -1, 3, 1) && LANES(a % b, 0, 0, 1, 3));
    CHECK(LANES(a >> 1, 1, -1, 5, 3) && LANES(1 << b, 2, 4, 8, 16) && LANES(-~a, 3, -1, 11, 8));
    CHECK(LANES(a > b, -1, 0, -1, -1) && LANES(holder.v == 0, 0, 0, -1, -1));
    CHECK(LANES((bytes)a * 200, 144, 0, 0, 0) && (long)(pair){n, 1} == 0x100000002);

    a[1] = 6, a[n]++, a += b, b *= n;
    CHECK(LANES(a, 3, 8, 14, 11) && (a + b)[n] == 20);
    CHECK(LANES(__builtin_shuffle(a, (ints){3, 2, 5, 0}), 11, 14, 8, 3));
    CHECK(LANES(__builtin_shuffle(a, b, b), 14, 2, 6, 3));
    CHECK(LANES(__builtin_shufflevector((pair){n, 9}, a, 1, 2, 5, 0), 9, 3, 11, 2));
    CHECK(LANES(halve(n, __builtin_convertvector(a, doubles)), 1.5, 4, 7, 5.5));
    CHECK(LANES(__builtin_convertvector(-holder.v, ints), 0, -1, 0, 0) && LANES((n ? a : b), 3, 8, 14, 11));
    return failures;
}
