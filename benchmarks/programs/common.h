/* Random input and a checksum, the same under every compiler. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* -DSHRINK=100 asks for a hundredth of the work, where a run under a simulator would be slow. */
#ifndef SHRINK
#define SHRINK 1
#endif
#define SCALED(count) (((count) + SHRINK - 1) / SHRINK)
/* For the size of a problem of which even one round would take too long. */
#define EASED(size) (SHRINK > 1 ? (size) / 8 : (size))

static uint64_t random_state = 0x2545f4914f6cdd1d;
static uint64_t checksum;

static inline uint32_t random_bits(void) {
    random_state = random_state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(random_state >> 32);
}

static inline int random_below(int limit) {
    return (int)((uint64_t)random_bits() * (uint32_t)limit >> 32);
}

static inline double random_between(double low, double high) {
    return low + (high - low) * (random_bits() / 4294967296.0);
}

static inline void record(uint64_t number) {
    checksum = (checksum ^ (checksum >> 29) ^ number) * 0x100000001b3 + 1;
}

static inline void record_real(double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    record(bits);
}

static inline int report(void) {
    printf("%016llx\n", (unsigned long long)checksum);
    return 0;
}

static inline void require(int condition, const char *what) {
    if (!condition) {
        fprintf(stderr, "error: %s\n", what);
        exit(1);
    }
}

static inline void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    require(memory != NULL, "out of memory");
    return memory;
}
