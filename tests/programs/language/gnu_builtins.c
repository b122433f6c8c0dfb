/* Builtins that ask the compiler what it knows, or that work on frames and labels. */
#include "check.h"

#define INLINE static inline __attribute__((always_inline))
int snprintf(char *, unsigned long, const char *, ...);
void *malloc(unsigned long);

struct record { char first[4]; int middle; char last[2]; };
static char text[16];

INLINE unsigned long room(const void *p) { return __builtin_object_size(p, 0); }
INLINE unsigned long member_room(const void *p) { return __builtin_object_size(p, 1); }
INLINE unsigned long nested_room(const char *p) { return room(p + 1) + 0 * __builtin_object_size(p, 0); }
INLINE int format(const char *pattern, ...)
{
    snprintf(text, sizeof text, pattern, __builtin_va_arg_pack());
    return __builtin_va_arg_pack_len();
}

static int run(int start)
{
    static const short offsets[] = {0, &&two - &&one, (char *)&&three - (char *)&&one};
    int count = 0;
    goto *(&&one + offsets[start]);
one:
    count++;
two:
    count++;
three:
    return count;
}

static void *buffer[5];
__attribute__((noinline)) static void jump(void) { __builtin_longjmp(buffer, 1); }

int main(void)
{
    struct record r, *unknown = OPAQUE(&r);
    char *moved = text, *fixed = text + 6, *heap = malloc(40);
    moved += OPAQUE(1);
    CHECK(room(text) == 16 && room(fixed) == 10 && room(&heap[8]) == 32 && nested_room(text) == 15);
    CHECK(room(r.first + 1) == sizeof r - 1 && member_room(r.first + 1) == 3);
    CHECK(member_room(unknown->first) == 4 && member_room(unknown->last) == -1ul);
    CHECK(room(moved) == -1ul && __builtin_object_size(moved, 2) == 0);
    CHECK(room(failures ? text : fixed) == 16 && __builtin_object_size(failures ? text : fixed, 2) == 10);
    CHECK(format("%d %.1f %s", 'a', 2.5f, "x") == 3 && !__builtin_strcmp(text, "97 2.5 x"));
    CHECK(__builtin_constant_p(3 + 4) && !__builtin_constant_p(OPAQUE(1)));

    _Static_assert(__builtin_ffs(8) == 4 && __builtin_clrsb(-2) == 30 && __builtin_parity(7), "");
    CHECK(__builtin_LINE() == __LINE__ && !__builtin_strcmp(__builtin_FUNCTION(), "main"));
    CHECK(run(OPAQUE(0)) == 2 && run(OPAQUE(1)) == 1 && run(OPAQUE(2)) == 0);
    int step = 0;
    if (!__builtin_setjmp(buffer)) {
        step = 1;
        jump();
        step = 2;
    }
    CHECK(step == 1);
    return failures;
}
