/* The attributes and pragmas that change what a program does. */
#include "check.h"

static char trace[32], *end = trace;
static void note(char *c) { *end++ = *c; }
#define NOTED(name, c) char name __attribute__((cleanup(note))) = c
static int traced(const char *expected)
{
    *end = 0, end = trace;
    return __builtin_strcmp(trace, expected) == 0;
}

static int leave(int how)
{
    NOTED(a, 'a');
    for (NOTED(i, '0'); i < '2'; i++) {
        NOTED(b, 'b');
        if (how == 0) continue;
        if (how == 1) break;
        if (how == 2) goto out;
        return end - trace;
    }
    how = ({ NOTED(c, 'c'); 9; });
out:
    return how;
}

__attribute__((constructor(300))) static void second(void) { *end++ = '2'; }
__attribute__((constructor)) static void last(void) { *end++ = '3'; }
__attribute__((constructor(200))) static void first(void) { *end++ = '1'; }

int value = 1;
extern int other_name __attribute__((alias("value")));
static int seven(void) { return 7; }
int also_seven(void) __attribute__((weak, alias("seven")));
static int missing(void) __attribute__((weakref("defined_nowhere")));
static int present(void) __attribute__((weakref, alias("seven")));
#pragma weak absent
extern int absent;
#pragma redefine_extname magnitude abs
int magnitude(int);
#pragma GCC visibility push(hidden)
__attribute__((aligned(256))) void aligned(void) {}
#pragma GCC visibility pop
enum __attribute__((mode(QI))) small { SMALL };

int main(void)
{
    CHECK(traced("123"));
    CHECK(leave(0) == 9 && traced("bb2ca") && leave(1) == 9 && traced("b0ca"));
    CHECK(leave(2) == 2 && traced("b0a") && leave(3) == 0 && traced("b0a"));
    value = 2, other_name++;
    CHECK(value == 3 && also_seven() == 7 && !missing && present() == 7 && !&absent);
    CHECK(magnitude(-4) == 4 && sizeof(enum small) == 1);
    CHECK(__alignof__(aligned) == 256);
    return failures;
}
