/* GNU's builtins, and the library functions that become instructions. */
#include <errno.h>
#include <float.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include "check.h"

#define BOTH(function, x, result) CHECK(function(x) == (result) && function(OPAQUE(x)) == (result))
#define OVERFLOW(op, a, b, type, wrapped, overflows) \
    CHECK(({ type r; __builtin_##op##_overflow(OPAQUE(a), OPAQUE(b), &r) == overflows && r == wrapped; }))

static void bits(void) {
    BOTH(__builtin_clz, 1, 31);
    BOTH(__builtin_clzl, 1, 63);
    BOTH(__builtin_ctzll, 1ull << 40, 40);
    BOTH(__builtin_popcount, -1, 32);
    BOTH(__builtin_parityl, 7, 1);
    BOTH(__builtin_ffs, 0, 0);
    BOTH(__builtin_ffsl, LONG_MIN, 64);
    BOTH(__builtin_clrsb, -2, 30);
    BOTH(__builtin_bswap16, 0x1234, 0x3412);
    BOTH(__builtin_bswap64, 0xff, 0xff00000000000000);
}

static void overflow(void) {
    OVERFLOW(add, INT_MAX, 1, int, INT_MIN, 1);
    OVERFLOW(add, -1, 1, unsigned, 0, 0);
    OVERFLOW(add, ULONG_MAX, 1ul, unsigned long, 0, 1);
    OVERFLOW(add, ULONG_MAX, LONG_MIN, long, LONG_MAX, 0);
    OVERFLOW(sub, INT_MIN, 1, int, INT_MAX, 1);
    OVERFLOW(sub, -1, INT_MAX, int, INT_MIN, 0);
    OVERFLOW(sub, 0u, 1u, unsigned, UINT_MAX, 1);
    OVERFLOW(sub, 0ul, 1ul, signed char, -1, 0);
    OVERFLOW(mul, 65536, 32768, int, INT_MIN, 1);
    OVERFLOW(mul, UINT_MAX, UINT_MAX, unsigned, 1, 1);
    OVERFLOW(mul, LONG_MIN, -1L, long, LONG_MIN, 1);
    OVERFLOW(mul, LONG_MIN, -1L, unsigned long, 1ul << 63, 0);
    OVERFLOW(mul, ULONG_MAX, ULONG_MAX, long, 1, 1);
    OVERFLOW(mul, 1ul << 63, -1, long, LONG_MIN, 0);
    OVERFLOW(umull, 1ul << 32, 1ul << 31, unsigned long, 1ul << 63, 0);
}

static void floats(void) {
    CHECK(__builtin_isnan(OPAQUE(NAN)) && !__builtin_isnan(OPAQUE(HUGE_VALL)));
    CHECK(__builtin_isinf_sign(OPAQUE(-HUGE_VAL)) == -1 && __builtin_isinf(OPAQUE(INFINITY)));
    CHECK(__builtin_isfinite(OPAQUE(DBL_MAX)) && !__builtin_isfinite(OPAQUE(NAN)));
    CHECK(__builtin_isnormal(OPAQUE(LDBL_MIN)) && !__builtin_isnormal(OPAQUE(FLT_MIN / 2)));
    CHECK(__builtin_signbit(OPAQUE(-0.0f)) && __builtin_signbit(OPAQUE(-1.0L)) && !signbit(OPAQUE(0.0)));
    CHECK(__builtin_fpclassify(0, 1, 2, 3, 4, OPAQUE(DBL_MIN / 2)) == 3);
    CHECK(fpclassify(OPAQUE(0.0)) == FP_ZERO && fpclassify(OPAQUE(NAN)) == FP_NAN);
    CHECK(isgreater(OPAQUE(2.0), 1) && !islessgreater(OPAQUE(NAN), 1) && isunordered(1, OPAQUE(NAN)));
    CHECK(fabs(OPAQUE(-2.5)) == 2.5 && fabsl(OPAQUE(-1.0L)) == 1 && sqrtf(OPAQUE(16.0f)) == 4);
    CHECK((errno = 0, isnan(sqrt(OPAQUE(-1.0)))) && errno == EDOM);
}

static void others(void) {
    char text[8];
    static char sized[__builtin_strlen("ab\0c")];
    int n = 0;
    CHECK(memset(text, 0x141, 8) == text && memcpy(text, "xy", OPAQUE(2)) == text && text[2] == 'A');
    CHECK(abs(OPAQUE(-3)) == 3 && llabs(OPAQUE(-LLONG_MAX)) == LLONG_MAX && strlen("abc") == 3);
    CHECK(sizeof sized == 2 && __builtin_memcmp(text, "xyA", 3) == 0);
    CHECK(__builtin_expect(OPAQUE(5), 0) == 5 && !(char)__builtin_expect(OPAQUE(256), 1));
    CHECK(__builtin_constant_p(1 + 2) && !__builtin_constant_p(OPAQUE(1)));
    CHECK(__builtin_types_compatible_p(const int, int) && !__builtin_types_compatible_p(long, long long));
    CHECK(__builtin_types_compatible_p(int[], int[3]) && !__builtin_types_compatible_p(char *, const char *));
    CHECK(sizeof __builtin_choose_expr(0, 1, 'a' + 1L) == 8 && (__builtin_prefetch(text + n++), n) == 1);
    if (n != 1) __builtin_unreachable();
}

int main(void) {
    bits();
    overflow();
    floats();
    others();
    return failures;
}
