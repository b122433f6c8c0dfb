#include "config.h"

#include <ctype.h>
#include <math.h>
#include <tally.h>

#include "scale.h"

#if !HAVE_UNISTD_H || !HAVE_STRNLEN || HAVE_NO_SUCH_HEADER_H || HAVE_NO_SUCH_FUNCTION
#error the probes gave wrong answers
#endif

int is_letter(char c) { return isalpha((unsigned char)c); }

struct tally tally_text(const char *text) {
    struct tally tally = {0};
    for (const char *at = text; *at; at++) {
        if (!is_letter(*at)) continue;
        tally.letters += SCALE;
        tally.words += at == text || !is_letter(at[-1]);
    }
    return tally;
}

double tally_spread(struct tally tally) { return pow(tally.letters, 0.5) / tally.words; }

int tally_long_bits(void) { return 8 * SIZEOF_LONG; }
