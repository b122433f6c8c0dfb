/* What the kernels share: random arrays, and rounds that no compiler can skip. */
#include <math.h>

#include "../common.h"

#define KERNEL __attribute__((noinline))

/* A kernel learns its sizes only when it runs. */
static inline int opaque(int number) {
    volatile int copy = number;
    return copy;
}

/* Declares an array that starts on a cache line, so that no compiler is luckier than another. */
#define ARRAY(type, name, count, low, high)                                          \
    type *name = aligned_alloc(64, ((size_t)(count) * sizeof(type) + 127) / 64 * 64); \
    require(name != NULL, "out of memory");                                          \
    for (int index = 0; index < (count); index++)                                    \
        name[index] = (type)random_between(low, high)

#define REPEAT(rounds) for (int round = 0; round < SCALED(rounds); round++)

/* Makes a pointer unknown, so that a call which only reads it cannot leave its loop. */
#define AFRESH(pointer) ((pointer) + opaque(0))

#define RECORD(name, count)                       \
    for (int index = 0; index < (count); index++) \
        record_real(name[index])
