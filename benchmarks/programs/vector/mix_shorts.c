/* Mixes two tracks of 16-bit samples, one of them amplified. */
#include "kernel.h"

enum { ROUNDS = 1000000 };

KERNEL void mix(short *out, const short *voice, const short *music, short gain, int n) {
    for (int i = 0; i < n; i++)
        out[i] = voice[i] * gain + music[i];
}

int main(void) {
    int n = length;
    short *voice = allocate(n, sizeof(short));
    short *music = allocate(n, sizeof(short));
    short *out = allocate(n, sizeof(short));
    for (int i = 0; i < n; i++) {
        voice[i] = (short)(random_below(2000) - 1000);
        music[i] = (short)(random_below(20000) - 10000);
    }
    for (int round = 0; round < SCALED(ROUNDS); round++) {
        mix(out, voice, music, (short)(round % 16), n);
        record(out[random_below(n)]);
    }
    for (int i = 0; i < n; i++)
        record(out[i]);
    return report();
}
