#pragma once
#include <stddef.h>

#define TALLY_API __attribute__((visibility("default")))

struct tally {
    size_t words, letters;
};

TALLY_API struct tally tally_text(const char *text);
TALLY_API double tally_spread(struct tally tally);
TALLY_API int tally_long_bits(void);
