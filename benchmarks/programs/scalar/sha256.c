/* SHA-256, as FIPS 180-4 defines it, of messages of many lengths. */
#include <math.h>

#include "../common.h"

enum { LONGEST = 1 << 16, MESSAGES = SCALED(2400) };

static uint32_t initial[8], constants[64];

/* The standard's constants are the fractions of the roots of the first primes. */
static void derive_constants(void) {
    for (int count = 0, number = 2; count < 64; number++) {
        int divisor = 2;
        while (number % divisor)
            divisor++;
        if (divisor < number)
            continue;
        if (count < 8)
            initial[count] = (uint32_t)(uint64_t)(sqrt(number) * 4294967296.0);
        constants[count++] = (uint32_t)(uint64_t)(cbrt(number) * 4294967296.0);
    }
}

static uint32_t rotate(uint32_t word, int count) {
    return word >> count | word << (32 - count);
}

static void absorb(uint32_t state[8], const uint8_t *block) {
    uint32_t w[64];
    for (int t = 0; t < 16; t++, block += 4)
        w[t] = (uint32_t)block[0] << 24 | block[1] << 16 | block[2] << 8 | block[3];
    for (int t = 16; t < 64; t++) {
        uint32_t far = rotate(w[t - 15], 7) ^ rotate(w[t - 15], 18) ^ w[t - 15] >> 3;
        uint32_t near = rotate(w[t - 2], 17) ^ rotate(w[t - 2], 19) ^ w[t - 2] >> 10;
        w[t] = w[t - 16] + far + w[t - 7] + near;
    }

    uint32_t a = state[0], b = state[1], c = state[2], d = state[3];
    uint32_t e = state[4], f = state[5], g = state[6], h = state[7];
    for (int t = 0; t < 64; t++) {
        uint32_t choice = (e & f) ^ (~e & g), majority = (a & b) ^ (a & c) ^ (b & c);
        uint32_t first = h + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) + choice;
        uint32_t second = (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + majority;
        first += constants[t] + w[t];
        h = g, g = f, f = e, e = d + first;
        d = c, c = b, b = a, a = first + second;
    }
    state[0] += a, state[1] += b, state[2] += c, state[3] += d;
    state[4] += e, state[5] += f, state[6] += g, state[7] += h;
}

static void digest(const uint8_t *message, size_t size, uint32_t state[8]) {
    uint8_t tail[128] = {0};
    size_t whole = size / 64 * 64, left = size - whole, end = left < 56 ? 64 : 128;
    memcpy(state, initial, sizeof initial);
    for (size_t at = 0; at < whole; at += 64)
        absorb(state, message + at);
    memcpy(tail, message + whole, left);
    tail[left] = 0x80;
    for (size_t i = 0; i < 8; i++)
        tail[end - 1 - i] = (uint8_t)(size * 8 >> 8 * i);
    for (size_t at = 0; at < end; at += 64)
        absorb(state, tail + at);
}

int main(void) {
    static uint8_t message[LONGEST];
    uint32_t state[8];
    derive_constants();
    digest((const uint8_t *)"abc", 3, state);
    require(state[0] == 0xba7816bf && state[7] == 0xf20015ad, "wrong digest of abc");

    for (int i = 0; i < LONGEST; i++)
        message[i] = (uint8_t)random_bits();
    for (int i = 0; i < MESSAGES; i++) {
        digest(message, (size_t)random_below(LONGEST), state);
        for (int j = 0; j < 8; j++)
            record(state[j]);
    }
    return report();
}
