/* Constants, promotions, conversions and operators, both folded and at run time. */
#include <limits.h>
#include "check.h"

#define BOTH(a, op, b, result) CHECK((a op b) == (result) && (OPAQUE(a) op OPAQUE(b)) == (result))
#define CONVERTS(x, type, result) CHECK((type)(x) == (result) && (type)OPAQUE(x) == (result))

enum small { ZERO, ONE };
enum negative { MINUS = -1 };
enum wide { WIDE = 1L << 40, NARROW = 1 };
enum __attribute__((packed)) byte { BYTE = 200 };

static int calls;
static int total;
static int bump(void) { calls++; return total += 10; }

static void literals(void) {
    CHECK(HAS_TYPE(2147483647, int) && HAS_TYPE(2147483648, long));
    CHECK(HAS_TYPE(0x80000000, unsigned) && HAS_TYPE(0x100000000, long));
    CHECK(HAS_TYPE(0xffffffffffffffff, unsigned long) && HAS_TYPE(1ull, unsigned long long));
    CHECK(HAS_TYPE(4294967296u, unsigned long) && HAS_TYPE(1LL, long long));
    CHECK(017 == 15 && 0b101 == 5 && 0x1e == 30 && 0x1p4 == 16 && 0x.8p1 == 1 && 1e2f == 100);
    CHECK(0.1f != 0.1 && 0.1 != 0.1L && (float)0.1 == 0.1f && (double)0.1L == 0.1);
    CHECK('a' == 97 && '\377' == -1 && '\x7f' == 127 && 'ab' == 0x6162 && '\e' == 27);
    CHECK(L'\xffffffff' == -1 && u'\xffff' == 65535 && U'😀' == 0x1f600 && L'é' == 0xe9);
    CHECK(sizeof "é" == 3 && sizeof u8"\u00e9" == 3 && sizeof u"😀" == 6 && sizeof U"😀" == 8);
    CHECK(sizeof("a" L"b") == 12 && ("\x1" "2")[1] == '2' && u"😀"[1] == 0xde00);
}

static void types(void) {
    CHECK(HAS_TYPE((char)1 + (char)1, int) && HAS_TYPE(1u + 1L, long));
    CHECK(HAS_TYPE(1ul + 1LL, unsigned long long) && HAS_TYPE(1L + 1.0f, float));
    CHECK(HAS_TYPE(1 << 1L, int) && HAS_TYPE(-(unsigned short)1, int) && HAS_TYPE(1.0 < 2, int));
    CHECK(HAS_TYPE(1 ? 1 : 1u, unsigned) && HAS_TYPE((0, (char)1), char) && !HAS_TYPE('a', char));
    CHECK(HAS_TYPE(1 ? (const int *)0 : (void *)0, const int *));
    CHECK(HAS_TYPE(1 ? (const int *)0 : (volatile void *)1, const volatile void *));
    CHECK((enum small)-1 > 0 && (enum negative)-1 < 0 && HAS_TYPE(ONE, int));
    CHECK(sizeof(enum wide) == 8 && sizeof WIDE == 8 && sizeof NARROW == 4 && sizeof(enum byte) == 1);
    CHECK(sizeof(long double) == 16 && _Alignof(long double) == 16 && sizeof(_Bool) == 1);
}

static void operators(void) {
    BOTH(-7, /, 2, -3);
    BOTH(-7, %, 2, -1);
    BOTH(-7, /, 2u, 2147483644);
    BOTH(-8, >>, 1, -4);
    BOTH(0x80000000, >>, 31L, 1);
    BOTH(1L, <<, (char)40, 1099511627776);
    BOTH(-1, <, 1u, 0);
    BOTH(-1L, <, 1u, 1);
    BOTH(UINT_MAX, +, 2, 1);
    BOTH((unsigned char)200, *, (unsigned char)200, 40000);
    BOTH(1.0, /, 4, 0.25);
    BOTH(1.0L, +, 0x1p-63L, 0x1.0000000000000002p0L);
    BOTH(0.0 / 0.0, >=, 1.0, 0);
    BOTH(0.0 / 0.0, !=, 0.0 / 0.0, 1);
    BOTH(0.5, &&, 2, 1);
    BOTH(-0.0, ||, 0, 0);
    CHECK(!(OPAQUE(0.0 / 0.0) < 1) && !OPAQUE(0.0 / 0.0) == 0 && 1 / -OPAQUE(0.0) < 0);
    CHECK((OPAQUE(0) ?: 7) == 7 && (OPAQUE(3) ?: 7.5) == 3 && !(OPAQUE(1) && OPAQUE(0)) == 1);
}

static void conversions(void) {
    CONVERTS(300, char, 44);
    CONVERTS(-1, unsigned short, 65535);
    CONVERTS(256, _Bool, 1);
    CONVERTS(0.25, _Bool, 1);
    CONVERTS(-2.9, int, -2);
    CONVERTS(200.5f, unsigned char, 200);
    CONVERTS(3e9, unsigned, 3000000000);
    CONVERTS(1e19, unsigned long, 10000000000000000000u);
    CONVERTS(ULONG_MAX, double, 0x1p64);
    CONVERTS(ULONG_MAX, long double, 0x1p64L - 1);
    CONVERTS(UINT_MAX, float, 0x1p32f);
    CONVERTS((signed char)-3, float, -3);
    CHECK((long)(char *)(long)OPAQUE(-1) == -1 && !(char)OPAQUE(256) && !(int)OPAQUE(0.5));
}

static void assignments(void) {
    unsigned char c = 250;
    _Bool b = 0;
    int i = 7, a[2] = {1, 2}, *p = a;
    float f = 16777216;
    CHECK((c += 10) == 4 && c-- == 4 && (c -= 4) == 255 && ++c == 0);
    CHECK(b++ == 0 && b++ == 1 && b == 1 && --b == 0 && --b == 1 && (b += 0.5) == 1);
    CHECK((i *= 1.5) == 10 && (i /= -3L) == -3 && (i >>= 1L) == -2 && (i %= 5u) == 4);
    CHECK(++f == 16777216 && (c = 300) == 44);
    CHECK((*p++ += 5) == 6 && p == a + 1 && (p -= 1u)[1] == 2 && 1[a] == 2);
    total += bump();
    CHECK(total == 20 && sizeof bump() == 4 && (0 && bump()) == 0 && calls == 1);
}

int main(void) {
    literals();
    types();
    operators();
    conversions();
    assignments();
    return failures;
}
