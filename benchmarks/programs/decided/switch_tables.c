/* Decided by switch conversion: switches that only pick constants should become lookups. */
#include "../common.h"

enum { LENGTH = 4096, ROUNDS = SCALED(300) };

static unsigned char letters[LENGTH], months[LENGTH];

static int letter_score(int letter) {
    switch (letter) {
    case 'a': case 'e': case 'i': case 'l': case 'n': case 'o': case 'r': case 's': case 't':
    case 'u': return 1;
    case 'd': case 'g': return 2;
    case 'b': case 'c': case 'm': case 'p': return 3;
    case 'f': case 'h': case 'v': case 'w': case 'y': return 4;
    case 'k': return 5;
    case 'j': case 'x': return 8;
    case 'q': case 'z': return 10;
    default: return 0;
    }
}

static const char *season(int month) {
    switch (month) {
    case 1: case 2: case 12: return "winter";
    case 3: case 4: case 5: return "spring";
    case 6: case 7: case 8: return "summer";
    case 9: case 10: case 11: return "autumn";
    default: return "??????";
    }
}

__attribute__((noinline)) static unsigned tally(int count) {
    unsigned total = 0;
    for (int i = 0; i < count; i++) {
        int days;
        switch (months[i]) {
        case 2: days = 28; break;
        case 4: case 6: case 9: case 11: days = 30; break;
        case 1: case 3: case 5: case 7: case 8: case 10: case 12: days = 31; break;
        default: days = 0;
        }
        total = total * 3 + days * letter_score(letters[i]) + season(months[i])[2];
    }
    return total;
}

int main(void) {
    for (int i = 0; i < LENGTH; i++) {
        letters[i] = 'a' + random_below(28);
        months[i] = random_below(13);
    }
    for (int round = 0; round < ROUNDS; round++)
        record(tally(LENGTH - round));
    return report();
}
