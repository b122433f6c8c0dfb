/* Decided by threading a state machine: each state of a lexer should jump straight to the next. */
#include "../common.h"

enum { LENGTH = 16384, ROUNDS = SCALED(160) };
enum state { START, NAME, NUMBER, STRING, ESCAPE, SLASH, COMMENT };

struct counts {
    int names, numbers, strings, comments, operators;
};

static char text[LENGTH];

__attribute__((noinline)) static struct counts scan(const char *next, const char *end) {
    struct counts counts = {0};
    enum state state = START;
    for (; next < end; next++) {
        int c = *next;
        switch (state) {
        case START:
            if (c >= 'a' && c <= 'z')
                state = NAME;
            else if (c >= '0' && c <= '9')
                state = NUMBER;
            else if (c == '"')
                state = STRING;
            else if (c == '/')
                state = SLASH;
            else if (c > ' ')
                counts.operators++;
            break;
        case NAME:
            if (c < '0' || c > 'z') {
                counts.names++;
                state = START;
            }
            break;
        case NUMBER:
            if (c < '0' || c > '9') {
                counts.numbers++;
                state = START;
            }
            break;
        case STRING:
            if (c == '\\') {
                state = ESCAPE;
            } else if (c == '"') {
                counts.strings++;
                state = START;
            }
            break;
        case ESCAPE:
            state = STRING;
            break;
        case SLASH:
            state = c == '/' ? COMMENT : START;
            break;
        case COMMENT:
            if (c == '\n') {
                counts.comments++;
                state = START;
            }
            break;
        }
    }
    return counts;
}

int main(void) {
    static const char *const words[] = {
        "total ", "i ", "4096 ", "+ ", "= ", "\"a \\\"word\\\"\" ", "// remark\n", "( ", ") ", "/ ",
    };
    int length = 0;
    while (length < LENGTH - 16)
        for (const char *word = words[random_below(10)]; *word; word++)
            text[length++] = *word;
    for (int round = 0; round < ROUNDS; round++) {
        struct counts counts = scan(text + round, text + length);
        record(counts.names + 3 * counts.numbers + 5 * counts.strings);
        record(counts.comments + 7 * counts.operators);
    }
    return report();
}
