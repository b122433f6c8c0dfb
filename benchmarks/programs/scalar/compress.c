/* LZ77 with hash chains and a bit stream: compresses made-up prose, and expands it again. */
#include "../common.h"

enum { SIZE = EASED(1 << 20), ROUNDS = SCALED(12), WINDOW_BITS = 15, HASH_BITS = 14, PROBES = 16 };
enum { WINDOW = 1 << WINDOW_BITS, SHORTEST = 3, LENGTH_BITS = 5 };
enum { LONGEST = SHORTEST + (1 << LENGTH_BITS) - 1 };

typedef struct {
    uint8_t *next;
    uint64_t bits;
    int count;
} Stream;

static int head[1 << HASH_BITS], previous[WINDOW];

static void put_bits(Stream *stream, unsigned value, int count) {
    stream->bits |= (uint64_t)value << stream->count;
    for (stream->count += count; stream->count >= 8; stream->count -= 8) {
        *stream->next++ = (uint8_t)stream->bits;
        stream->bits >>= 8;
    }
}

static int get_bits(Stream *stream, int count) {
    for (; stream->count < count; stream->count += 8)
        stream->bits |= (uint64_t)*stream->next++ << stream->count;
    int value = (int)(stream->bits & ((1u << count) - 1));
    stream->bits >>= count;
    stream->count -= count;
    return value;
}

static unsigned hash_at(const uint8_t *text) {
    return (uint32_t)(text[0] | text[1] << 8 | text[2] << 16) * 2654435761u >> (32 - HASH_BITS);
}

static int longest_match(const uint8_t *text, int at, int limit, int *distance) {
    int best = 0, candidate = head[hash_at(text + at)];
    for (int probe = 0; probe < PROBES && candidate >= 0 && at - candidate < WINDOW; probe++) {
        int length = 0;
        while (length < limit && text[candidate + length] == text[at + length])
            length++;
        if (length > best) {
            best = length;
            *distance = at - candidate;
        }
        candidate = previous[candidate % WINDOW];
    }
    return best;
}

static long compress(const uint8_t *text, int size, uint8_t *packed) {
    Stream out = {packed, 0, 0};
    memset(head, -1, sizeof head);
    for (int at = 0; at < size;) {
        int distance = 0;
        int length = longest_match(text, at, size - at < LONGEST ? size - at : LONGEST, &distance);
        put_bits(&out, length >= SHORTEST, 1);
        if (length >= SHORTEST) {
            put_bits(&out, (unsigned)distance, WINDOW_BITS);
            put_bits(&out, (unsigned)(length - SHORTEST), LENGTH_BITS);
        } else {
            put_bits(&out, text[at], 8);
            length = 1;
        }
        for (; length > 0; length--, at++) {
            unsigned hash = hash_at(text + at);
            previous[at % WINDOW] = head[hash];
            head[hash] = at;
        }
    }
    put_bits(&out, 0, 7);
    return out.next - packed;
}

static void expand(uint8_t *packed, uint8_t *text, int size) {
    Stream in = {packed, 0, 0};
    for (uint8_t *end = text + size; text < end;) {
        if (get_bits(&in, 1)) {
            const uint8_t *from = text - get_bits(&in, WINDOW_BITS);
            for (int length = get_bits(&in, LENGTH_BITS) + SHORTEST; length > 0; length--)
                *text++ = *from++;
        } else {
            *text++ = (uint8_t)get_bits(&in, 8);
        }
    }
}

static void write_prose(uint8_t *text, int size) {
    static char words[2000][12];
    for (int i = 0; i < 2000; i++)
        for (int j = 0, length = 2 + random_below(9); j <= length; j++)
            words[i][j] = j < length ? "etaoinshrdlucmfwypvbgk"[random_below(22)] : 0;
    for (int at = 0; at < size;) {
        const char *word = words[random_below(1 + random_below(1 + random_below(2000)))];
        while (*word && at < size - 1)
            text[at++] = (uint8_t)*word++;
        text[at++] = random_below(12) ? ' ' : '\n';
    }
}

int main(void) {
    static uint8_t text[SIZE + SHORTEST], packed[2 * SIZE], restored[SIZE];
    for (int round = 0; round < ROUNDS; round++) {
        write_prose(text, SIZE);
        record((uint64_t)compress(text, SIZE, packed));
        expand(packed, restored, SIZE);
        require(memcmp(text, restored, SIZE) == 0, "the text came back changed");
    }
    return report();
}
