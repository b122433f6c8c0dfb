/* What the vector kernels share. Their arrays fit in the first-level cache together.
   Each program changes its input between calls, so that no compiler can skip one. */
#include "../common.h"

#define KERNEL __attribute__((noinline))

/* Volatile, so that a kernel learns its trip count only when it runs. */
static volatile int length = 2000;
