/* Statements, scopes and jumps, with GNU's extensions to them. */
#include <setjmp.h>
#include "check.h"

static int duff(int count) {
    int total = 0, rounds = (count + 3) / 4;
    switch (count % 4) {
    case 0: do { total++;
    case 3:      total++;
    case 2:      total++;
    case 1:      total++;
            } while (--rounds > 0);
    }
    return total;
}

static int classify(long x) {
    switch (x) {
        int skipped;
    case -1: case 1L << 40: skipped = 1; return skipped;
    default: x = 0; __attribute__((fallthrough));
    case 'a' ... 'f': return x ? 2 : 3;
    case 1000 ... 1000000: return 4;
    }
}

static int narrow_switch(unsigned char c) {
    switch (c) { case -1: return 1; case 255: return 2; }
    return 0;
}

static int loops(void) {
    int total = 0, i = 0;
    for (int i = 0; i < 10; i++) {
        switch (i) { case 2: continue; case 3: break; default: total += i; }
        if (i == 5) break;
    }
    do { if (++i < 3) continue; total += 100; } while (i < 4);
    while (i--) { if (i & 1) continue; total += 1000; }
    do { continue; } while (0);
    return total;
}

static int into_dead_code(int n) {
    int total = 0;
    goto inside;
    if (0) {
        while (0) { inside: total += 1; }
        total += 10;
    } else
        total += 100;
    for (;;) { again: if (n-- == 0) break; total += 1000; goto again; }
    return total;
}

static int interpret(const char *code) {
    static void *const table[] = {&&halt, &&add, &&twice};
    int value = 0;
    goto *table[(int)*code++];
add: value++; goto *table[(int)*code++];
twice: value *= 2; goto *table[(int)*code++];
halt: return value + ({ void *p = &&inner; goto *p; value = 0; inner: value; });
}

#define FIND(array, key) ({ __label__ found; int at; \
    for (at = 0; at < 3; at++) if (array[at] == key) goto found; \
    at = -1; found: at; })

static int leaves_expression(int x) { return 1 + ({ if (x) return 50; 2; }); }

typedef int T;
static int scopes(void) {
    T x = 1;
    { long T = 2; x += T * sizeof(T); }
    { struct s { T T; } s = {3}; { struct s; struct s { char c[5]; }; x += sizeof(struct s) + s.T; } }
    if (sizeof(enum { T = 9 })) x += T;
    T: return x + (T)0.5;
}

static jmp_buf escape;
static _Noreturn void jump(int value) { longjmp(escape, value); }
static int with_setjmp(void) {
    volatile int count = 0;
    if (setjmp(escape) < 3) jump(++count);
    return count;
}

/* No edge leads from the second arm to the first, and yet `kept` outlives that arm's spills. */
static volatile long cell = 6;
static __attribute__((noinline)) void jump_if_set(void) { if (cell) longjmp(escape, 1); }
#define SIX(F, x) F(x##0) F(x##1) F(x##2) F(x##3) F(x##4) F(x##5)
#define READ(x) long x = cell;
#define WRITE(x) cell = x;
static long kept_across_longjmp(void) {
    long kept = cell++ * 7;
    if (setjmp(escape)) return kept;
    if (cell) {
        SIX(READ, a) SIX(READ, b) SIX(READ, c)
        jump_if_set();
        SIX(WRITE, a) SIX(WRITE, b) SIX(WRITE, c)
    }
    return 0;
}

int main(void) {
    int keys[] = {4, 5, 6};
    CHECK(duff(1) == 1 && duff(4) == 4 && duff(11) == 11);
    CHECK(classify(-1) == 1 && classify(1L << 40) == 1 && classify('c') == 2 && classify(0) == 3);
    CHECK(classify(1000) == 4 && classify(1000000) == 4 && classify(1000001) == 3);
    CHECK(narrow_switch(255) == 2 && loops() == 2210 && into_dead_code(2) == 2011);
    CHECK(interpret("\1\2\1\2") == 12 && FIND(keys, 6) == 2 && FIND(keys, 7) == -1);
    CHECK(leaves_expression(0) == 3 && leaves_expression(1) == 50);
    CHECK(scopes() == 34 && with_setjmp() == 3 && sizeof __func__ == 5);
    CHECK(kept_across_longjmp() == 42);
    CHECK(({ __auto_type p = keys; __typeof__(*p) v = p[1]; v; }) == 5);
    return failures;
}
