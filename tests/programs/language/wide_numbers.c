/* __int128 and the _FloatN types. */
#include "check.h"

typedef unsigned __int128 u128;
#define WIDE(high, low) ((u128)(high) << 64 | (low))

static __int128 negative = -((__int128)1 << 100);
static struct { u128 low : 70; __int128 high : 50; } fields = {WIDE(33, 5), -7};

int main(void)
{
    u128 x = OPAQUE(WIDE(3, -1ul));
    CHECK(x + 1 == WIDE(4, 0) && x * x == WIDE(-8ul, 1) && x / 4 == -1ul && x % 10 == 3);
    CHECK(negative >> 99 == -2 && (double)negative == -0x1p100 && (u128)OPAQUE(0x1p70) == WIDE(64, 0));
    CHECK(HAS_TYPE(x + 1ll, u128) && HAS_TYPE(negative + 1ull, __int128) && _Alignof(u128) == 16);
    fields.low += x;
    CHECK(fields.low == WIDE(37, 4) && fields.high == -7);
    CHECK(__builtin_bswap128(x) == WIDE(-1ul, 3ul << 56));
    switch (x) {
    case -1ul: CHECK(0); break;
    case WIDE(3, -1ul): break;
    default: CHECK(0);
    }

    u128 unsigned_result;
    __int128 result;
    long narrow;
    CHECK(__builtin_mul_overflow(x, x, &unsigned_result) && unsigned_result == x * x);
    CHECK(!__builtin_mul_overflow(x, OPAQUE(-2), &result) && result == -2 * (__int128)x);
    CHECK(__builtin_mul_overflow(x, negative, &result) && __builtin_add_overflow(x, 0, &narrow));
    CHECK(!__builtin_add_overflow(negative, (u128)-negative, &narrow) && narrow == 0);
    _Static_assert(__builtin_add_overflow_p(127, 1, (signed char)0), "");
    CHECK(!__builtin_sub_overflow_p(OPAQUE(5), 5, 0u) && __builtin_sub_overflow_p(OPAQUE(4), 5, 0u));

    _Float128 third = OPAQUE(1.0f128) / 3;
    CHECK(third * 3 == 1 && third != (long double)third + 0x1p-200L || __LDBL_MANT_DIG__ == 113);
    CHECK(__builtin_fabsf128(-third) == third && __builtin_signbit(-third) && __builtin_isnormal(third));
    CHECK(HAS_TYPE(1.0f32 + 1.0f, _Float32) && HAS_TYPE(1.0f32x + 1.0, double));
    CHECK(!HAS_TYPE(1.0f64, double) && __builtin_isinf(__builtin_huge_valf64x()));
    CHECK(__builtin_copysign(OPAQUE(2.0), -0.0) == -2 && __builtin_copysignl(OPAQUE(-2.0L), 1) == 2);
    return failures;
}
