/* Compiles regular expressions to automata, and searches lines by following all states at once. */
#include "../common.h"

enum { LINES = SCALED(60000), WIDTH = 60, MOST_STATES = 128 };

typedef struct State {
    enum { RANGE, FORK, ACCEPT } kind;
    unsigned char low, high;
    unsigned visit;
    struct State *next, *other;
} State;

typedef struct {
    const char *start, *at; /* The pattern is read backwards, so that successors exist first. */
    State states[MOST_STATES];
    int count;
} Compiler;

typedef struct {
    State *members[MOST_STATES];
    int count;
} Set;

static unsigned visit;

static State *make(Compiler *compiler, State state) {
    require(compiler->count < MOST_STATES, "the pattern is too long");
    compiler->states[compiler->count] = state;
    return &compiler->states[compiler->count++];
}

static int accept(Compiler *compiler, char wanted) {
    return compiler->at > compiler->start && compiler->at[-1] == wanted && compiler->at--;
}

static State *choice(Compiler *compiler, State *next);

static State *atom(Compiler *compiler, State *next) {
    if (accept(compiler, ')')) {
        State *inner = choice(compiler, next);
        require(accept(compiler, '('), "a parenthesis is missing");
        return inner;
    }
    if (accept(compiler, ']')) {
        compiler->at -= 4;
        return make(compiler, (State){RANGE, compiler->at[1], compiler->at[3], .next = next});
    }
    char c = *--compiler->at;
    return make(compiler, (State){RANGE, c == '.' ? 1 : c, c == '.' ? 255 : c, .next = next});
}

static State *choice(Compiler *compiler, State *next) {
    State *first = next;
    while (compiler->at > compiler->start && !strchr("(|", compiler->at[-1])) {
        int at_least_once = accept(compiler, '+');
        if (at_least_once || accept(compiler, '*')) {
            State *fork = make(compiler, (State){FORK, .other = first});
            fork->next = atom(compiler, fork);
            first = at_least_once ? fork->next : fork;
        } else {
            first = atom(compiler, first);
        }
    }
    if (!accept(compiler, '|'))
        return first;
    State *earlier = choice(compiler, next);
    return make(compiler, (State){FORK, .next = earlier, .other = first});
}

static void include(Set *set, State *state) {
    if (state->visit == visit)
        return;
    state->visit = visit;
    if (state->kind == FORK) {
        include(set, state->next);
        include(set, state->other);
    } else {
        set->members[set->count++] = state;
    }
}

/* Returns where the first match ends, or -1. */
static int find(State *start, const unsigned char *line) {
    Set sets[2], *now = &sets[0], *then = &sets[1];
    now->count = 0;
    visit++;
    for (int i = 0; line[i]; i++) {
        include(now, start);
        then->count = 0;
        visit++;
        for (int k = 0; k < now->count; k++) {
            const State *state = now->members[k];
            if (state->kind == ACCEPT)
                return i;
            if (state->low <= line[i] && line[i] <= state->high)
                include(then, state->next);
        }
        Set *spare = now;
        now = then;
        then = spare;
    }
    return -1;
}

int main(void) {
    static const char *const patterns[] = {"[a-e]+@[a-e]+.ca", "(ab|cd|ea)+[0-9][0-9]",
                                           "a.*b.*c.*@@", "([0-9]+ )+(a|b|c)*dd", "dead|cab|bead"};
    enum { PATTERNS = sizeof patterns / sizeof *patterns };
    static Compiler compilers[PATTERNS];
    State *starts[PATTERNS];
    for (int i = 0; i < PATTERNS; i++) {
        compilers[i].start = patterns[i];
        compilers[i].at = strchr(patterns[i], '\0');
        starts[i] = choice(&compilers[i], make(&compilers[i], (State){.kind = ACCEPT}));
    }
    unsigned char line[WIDTH + 1] = {0};
    for (int n = 0; n < LINES; n++) {
        for (int i = 0; i < WIDTH; i++)
            line[i] = "aabbccddee0189 @"[random_below(16)];
        for (int i = 0; i < PATTERNS; i++)
            record((uint64_t)find(starts[i], line));
    }
    return report();
}
