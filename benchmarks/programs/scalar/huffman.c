/* Moves bytes to the front, gives them Huffman codes, and decodes them again through a table. */
#include "../common.h"

enum { SIZE = EASED(1 << 16), ROUNDS = SCALED(300), SYMBOLS = 64, LONGEST = 14 };

typedef struct {
    uint16_t bits;
    uint8_t length;
} Code;

typedef struct {
    uint8_t *at;
    uint64_t pending;
    unsigned count;
} Stream;

static void move_to_front(const uint8_t *text, uint8_t *ranks) {
    uint8_t order[SYMBOLS];
    for (int i = 0; i < SYMBOLS; i++)
        order[i] = i;
    for (size_t i = 0; i < SIZE; i++) {
        uint8_t held = order[0];
        int rank = 0;
        while (held != text[i]) {
            uint8_t next = order[++rank];
            order[rank] = held;
            held = next;
        }
        order[0] = held;
        ranks[i] = rank;
    }
}

static int lightest(const uint32_t *weights, const int *parents, int count) {
    int best = -1;
    for (int i = 0; i < count; i++)
        if (!parents[i] && (best < 0 || weights[i] < weights[best]))
            best = i;
    return best;
}

static void choose_codes(const uint8_t *ranks, Code *codes) {
    uint32_t weights[2 * SYMBOLS];
    int parents[2 * SYMBOLS] = {0};
    for (int i = 0; i < SYMBOLS; i++)
        weights[i] = SIZE >> 10; /* It bounds the length of a code. */
    for (size_t i = 0; i < SIZE; i++)
        weights[ranks[i]]++;
    for (int node = SYMBOLS; node < 2 * SYMBOLS - 1; node++) {
        weights[node] = 0;
        for (int side = 0; side < 2; side++) {
            int child = lightest(weights, parents, node);
            parents[child] = node;
            weights[node] += weights[child];
        }
    }
    for (int i = 0; i < SYMBOLS; i++) {
        codes[i].length = 0;
        for (int node = i; parents[node]; node = parents[node])
            codes[i].length++;
        require(codes[i].length <= LONGEST, "a code is too long");
    }
    for (unsigned length = 1, next = 0; length <= LONGEST; length++, next *= 2)
        for (int i = 0; i < SYMBOLS; i++)
            if (codes[i].length == length)
                codes[i].bits = next++;
}

static void put(Stream *stream, Code code) {
    stream->pending = stream->pending << code.length | code.bits;
    for (stream->count += code.length; stream->count >= 8; stream->count -= 8)
        *stream->at++ = stream->pending >> (stream->count - 8);
}

static unsigned peek(Stream *stream) {
    if (stream->count < LONGEST)
        for (; stream->count <= 48; stream->count += 8)
            stream->pending = stream->pending << 8 | *stream->at++;
    return stream->pending >> (stream->count - LONGEST) & ((1 << LONGEST) - 1);
}

static void decode(Stream *stream, const Code *codes, uint8_t *ranks) {
    static uint8_t table[1 << LONGEST];
    for (int i = 0; i < SYMBOLS; i++) {
        int spare = LONGEST - codes[i].length;
        memset(table + (codes[i].bits << spare), i, (size_t)1 << spare);
    }
    for (size_t i = 0; i < SIZE; i++) {
        ranks[i] = table[peek(stream)];
        stream->count -= codes[ranks[i]].length;
    }
}

int main(void) {
    static uint8_t text[SIZE], ranks[SIZE], packed[2 * SIZE], unpacked[SIZE];
    for (int i = 0; i < SIZE; i++)
        text[i] = i < 8 || !random_below(8) ? random_below(SYMBOLS) : text[i - 1 - random_below(4)];
    for (int round = 0; round < ROUNDS; round++) {
        Code codes[SYMBOLS];
        text[random_below(SIZE)] = random_below(SYMBOLS);
        move_to_front(text, ranks);
        choose_codes(ranks, codes);
        Stream out = {.at = packed}, in = out;
        for (size_t i = 0; i < SIZE; i++)
            put(&out, codes[ranks[i]]);
        put(&out, (Code){0, 7});
        decode(&in, codes, unpacked);
        require(memcmp(ranks, unpacked, SIZE) == 0, "the text differs");
        record((uint64_t)(out.at - packed));
    }
    return report();
}
