/* Data to compress: records of words with Zipf-like frequencies, numbers, and some noise. */
#include "../common.h"

static char *make_corpus(size_t size) {
    enum { WORDS = 4000, LONGEST = 12 };
    static char words[WORDS][LONGEST + 1];
    for (int w = 0; w < WORDS; w++)
        for (int i = 0, length = 2 + random_below(LONGEST - 1); i < length; i++)
            words[w][i] = "etaoinshrdlucmfwypvbg"[random_below(1 + random_below(21))];
    char *text = allocate(size + 64, 1);
    for (size_t at = 0; at < size;) {
        int kind = random_below(40);
        if (kind == 0)
            at += sprintf(text + at, "\n{\"id\": %zu, \"score\": %d}", at / 64, random_below(1000));
        else if (kind == 1)
            text[at++] = (char)random_bits();
        else
            at += sprintf(text + at, " %s", words[random_below(1 + random_below(1 + random_below(WORDS)))]);
    }
    return text;
}

static void record_bytes(const char *bytes, size_t size) {
    record(size);
    for (size_t i = 0; i < size; i += 61) record((unsigned char)bytes[i]);
}
