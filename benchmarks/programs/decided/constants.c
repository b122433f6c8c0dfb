/* A general decoder, used with options that keep its state constant. Only optimism shows that. */
#include "../common.h"

enum { SIZE = 4000, ROUNDS = SCALED(900) };

static inline unsigned decode(const uint8_t *bytes, int size, int shift, int escaped, int key) {
    unsigned hash = 0;
    for (int i = 0; i < size; i++) {
        unsigned byte = bytes[i] ^ (unsigned)key;
        if (escaped) {
            shift = (shift + (int)byte) & 7;
            key = key * 5 + 1;
        }
        if (shift != 0)
            escaped = byte > 200;
        key &= 0xff;
        hash = hash * 33 + (byte << shift);
    }
    return hash;
}

int main(void) {
    static uint8_t bytes[SIZE];
    for (int i = 0; i < SIZE; i++)
        bytes[i] = (uint8_t)random_bits();
    for (int round = 0; round < ROUNDS; round++)
        record(decode(bytes, SIZE - round % 16, 0, 0, 0x5a));
    return report();
}
