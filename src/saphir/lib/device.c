/* The C library of a GPU. Nothing here sets errno or raises a floating-point exception.

   Each fast_ routine is a formula of elementary.py, which says whether its result is good.
   The slow_ routines take the rare arguments: they reduce each to one that the formula serves.
   device_routines.py supplies the former, and the functions that are one instruction. */

typedef unsigned long u64;

#define INF __builtin_inf()
#define NAN __builtin_nan("")
#define RARE static __attribute__((noinline, cold))
#define abs_of __builtin_fabs
#define with_sign __builtin_copysign
#define fused __builtin_fma
#define root __builtin_sqrt

/* Each constant is the sum of its two parts. */
#define HALF_PI 1.5707963267948966
#define HALF_PI_LOW 6.123233995736766e-17
#define LN_2 0.6931471805599453
#define LN_2_LOW 2.3190468138462996e-17

double fast_exp(double, int *), fast_log(double, int *), fast_tanh(double, int *);
double fast_sin(double, int *), fast_cos(double, int *), fast_pow(double, double, int *);
float fast_expf(float, int *), fast_logf(float, int *), fast_tanhf(float, int *);
float fast_sinf(float, int *), fast_cosf(float, int *), fast_powf(float, float, int *);

static u64 bits_of(double x) { return (union { double x; u64 bits; }){x}.bits; }
static double from_bits(u64 bits) { return (union { u64 bits; double x; }){bits}.x; }
static double two_to(int n) { return from_bits((u64)(n + 1023) << 52); }
static int is_finite(double x) { return abs_of(x) < INF; }

/* Signs, rounding and exponents. */

double frexp(double x, int *exponent) {
    *exponent = 0;
    if (x == 0 || !is_finite(x)) return x;
    int boost = abs_of(x) < 0x1p-1022 ? 64 : 0;
    u64 bits = bits_of(x * two_to(boost));
    *exponent = (int)(bits >> 52 & 0x7ff) - 1022 - boost;
    return from_bits((bits & ~(0x7fful << 52)) | 1022ul << 52);
}

double ldexp(double x, int n) {
    int own;
    x = frexp(x, &own);
    long total = (long)n + own;
    total = total > 1100 ? 1100 : total < -1100 ? -1100 : total;
    /* The first product is exact, so a subnormal result is rounded once. */
    return x * two_to(total / 2) * two_to(total - total / 2);
}

double round(double x) {
    double whole = __builtin_trunc(x);
    return abs_of(x - whole) >= 0.5 ? whole + with_sign(1, x) : whole;
}

double modf(double x, double *whole) {
    *whole = __builtin_trunc(x);
    return with_sign(abs_of(x) == INF ? 0 : x - *whole, x);
}

/* Long division of the significands, eleven bits at a time. It is exact. */
double fmod(double x, double y) {
    if (!is_finite(x) || y == 0 || y != y) return NAN;
    if (abs_of(x) < abs_of(y)) return x;
    int above, below;
    u64 rest = frexp(abs_of(x), &above) * 0x1p53, divisor = frexp(abs_of(y), &below) * 0x1p53;
    rest %= divisor;
    for (int left = above - below; left > 0; left -= 11)
        rest = (rest << (left < 11 ? left : 11)) % divisor;
    return with_sign(ldexp((long)rest, below - 53), x);
}

double remainder(double x, double y) {
    y = abs_of(y);
    /* Modulo 2y, the rest also shows whether the quotient is odd, which decides a tie. */
    double rest = abs_of(fmod(x, y + y));
    int is_odd = rest >= y;
    rest -= is_odd ? y : 0;
    if (rest > y - rest || (rest == y - rest && is_odd)) rest -= y;
    return with_sign(1, x) * rest;
}

/* Exponentials and logarithms. */

RARE double slow_exp(double x) {
    int good;
    if (x != x || x > 710) return x + INF;
    double half = fast_exp(x / 2, &good);
    return half * half;
}

RARE double slow_log(double x) {
    int good;
    if (!(x > 0 && x < INF)) return x == 0 ? -INF : x < 0 ? NAN : x;
    return fused(-64, LN_2, fast_log(x * 0x1p64, &good));
}

RARE double slow_tanh(double x) { return x != x ? x : with_sign(1, x); }

/* Sines of huge angles (Payne and Hanek, 1983): only 192 bits of 2/π matter to each. */

static const u64 TWO_OVER_PI[] = {
    0, 0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

static u64 window(unsigned start) {
    const u64 *words = TWO_OVER_PI + start / 64;
    return words[0] << start % 64 | words[1] >> 1 >> (63 - start % 64);
}

static u64 high_product(u64 a, u64 b) {
    u64 a0 = (unsigned)a, a1 = a >> 32, b0 = (unsigned)b, b1 = b >> 32;
    u64 middle = a1 * b0 + (a0 * b0 >> 32);
    return a1 * b1 + (middle >> 32) + (a0 * b1 + (unsigned)middle >> 32);
}

/* The sine of x plus a number of quarter turns, where x is at least 1. */
RARE double turned_sine(double x, unsigned quarters) {
    if (!is_finite(x)) return NAN;
    u64 significand = bits_of(x) << 12 >> 12 | 1ul << 52;
    unsigned start = (bits_of(x) >> 52) - 1075 + 126;
    u64 middle = window(start + 64), carry = high_product(significand, window(start + 128));
    /* x × 2/π modulo 4, with 126 bits behind the point. */
    u64 low = significand * middle + carry;
    u64 high = significand * window(start) + high_product(significand, middle) + (low < carry);
    quarters += high + (1ul << 61) >> 62;
    high = high << 2 | low >> 62;
    double head = (long)high >> 11, next = (long)((high & 0x7ff) << 42 | low << 2 >> 22);
    double fraction = fused(next, 0x1p-53, head);
    double lost = fused(next, 0x1p-53, head - fraction) + (long)(low & 0xfffff) * 0x1p-73;
    double r = fused(fraction, HALF_PI, fused(lost, HALF_PI, fraction * HALF_PI_LOW)) * 0x1p-53;
    int good;
    double result = quarters & 1 ? fast_cos(r, &good) : fast_sin(r, &good);
    return quarters & 2 ? -result : result;
}

static double slow_sin(double x) { return with_sign(1, x) * turned_sine(abs_of(x), 0); }
static double slow_cos(double x) { return turned_sine(abs_of(x), 1); }

/* A float that the fast path refuses is served as a double. */
#define WITH_FAST_PATH(name)                                             \
    double name(double x) {                                              \
        int good;                                                        \
        double result = fast_##name(x, &good);                           \
        return __builtin_expect(good, 1) ? result : slow_##name(x);      \
    }                                                                    \
    RARE float slow_##name##f(float x) { return name(x); }               \
    float name##f(float x) {                                             \
        int good;                                                        \
        float result = fast_##name##f(x, &good);                         \
        return __builtin_expect(good, 1) ? result : slow_##name##f(x);   \
    }

WITH_FAST_PATH(exp)
WITH_FAST_PATH(log)
WITH_FAST_PATH(sin)
WITH_FAST_PATH(cos)
WITH_FAST_PATH(tanh)

double exp2(double x) {
    x = x > 1100 ? 1100 : x < -1100 ? -1100 : x;
    double whole = x == x ? __builtin_rint(x) : 0, part = x - whole;
    return ldexp(exp(fused(part, LN_2, part * LN_2_LOW)), whole);
}

/* With x = m × 2^exponent and m near 1, return log m. */
static double log_of_significand(double x, int *exponent) {
    double m = frexp(x, exponent);
    int is_low = m < 0.7071067811865476;
    *exponent -= is_low;
    return log(is_low ? m + m : m);
}

double log2(double x) {
    int exponent;
    double own = log_of_significand(x, &exponent);
    return fused(own, 1.4426950408889634, exponent);
}

double log10(double x) {
    int exponent;
    double own = log_of_significand(x, &exponent);
    double small = fused(own, 0.4342944819032518, exponent * -2.8037281277851704e-18);
    return fused(exponent, 0.3010299956639812, small);
}

/* These two correct for the rounding of a number near 1, by taking that very number's logarithm. */

double expm1(double x) {
    double u = exp(x);
    return u == 1 ? x : abs_of(x) < 1 ? (u - 1) * x / log(u) : u - 1;
}

double log1p(double x) {
    double u = 1 + x;
    return u == 1 ? x : u > 0 && u < INF ? log(u) + (x - (u - 1)) / u : log(u);
}

RARE double slow_pow(double x, double y) {
    if (y == 0 || x == 1) return 1;
    if (x != x || y != y) return NAN;
    double size = abs_of(x);
    int is_whole = __builtin_trunc(y) == y, good;
    double sign = is_whole && __builtin_trunc(y / 2) != y / 2 ? with_sign(1, x) : 1;
    if (x < 0 && x > -INF && !is_whole) return NAN;
    if (size == 1) return sign;
    double exponent = y * log(size);
    if (abs_of(exponent) > 750) return sign * (exponent > 0 ? INF : 0);
    int is_tiny = size < 0x1p-1022;
    if (abs_of(exponent) < 700 && !is_tiny) return sign * fast_pow(size, y, &good);
    double half = fast_pow(is_tiny ? size * 0x1p64 : size, y / 2, &good);
    half *= is_tiny ? exp2(-32 * y) : 1;
    return sign * half * half;
}

double pow(double x, double y) {
    int good;
    if (y == 2) return x * x;
    double result = fast_pow(x, y, &good);
    return __builtin_expect(good, 1) ? result : slow_pow(x, y);
}

float powf(float x, float y) {
    int good;
    if (y == 2) return x * x;
    float result = fast_powf(x, y, &good);
    return __builtin_expect(good, 1) ? result : (float)slow_pow(x, y);
}

double cbrt(double x) {
    if (x == 0 || !is_finite(x)) return x;
    int exponent;
    double m = frexp(abs_of(x), &exponent);
    m *= two_to(exponent % 3);
    double guess = exp(log(m) / 3), square = guess * guess;
    guess -= fused(square, guess, -m) / (3 * square);
    return with_sign(guess * two_to(exponent / 3), x);
}

double hypot(double x, double y) {
    x = abs_of(x), y = abs_of(y);
    if (x == INF || y == INF) return INF;
    double larger = x > y ? x : y;
    int shift = larger > 0x1p500 ? -600 : larger < 0x1p-450 ? 600 : 0;
    x *= two_to(shift), y *= two_to(shift);
    return root(fused(x, x, y * y)) * two_to(-shift);
}

/* Hyperbolic functions. */

static double half_of_exp(double x) {
    double half = exp(x / 2);
    return half / 2 * half;
}

double sinh(double x) {
    if (!(abs_of(x) < 700)) return with_sign(half_of_exp(abs_of(x)), x);
    double t = expm1(abs_of(x));
    return with_sign((t + t / (t + 1)) / 2, x);
}

double cosh(double x) {
    if (!(abs_of(x) < 700)) return half_of_exp(abs_of(x));
    double t = exp(abs_of(x));
    return (t + 1 / t) / 2;
}

double asinh(double x) {
    double a = abs_of(x);
    return with_sign(a > 0x1p30 ? log(a) + LN_2 : log1p(a + a * a / (1 + root(fused(a, a, 1)))), x);
}

double acosh(double x) {
    double t = x - 1;
    return x < 1 ? NAN : x > 0x1p30 ? log(x) + LN_2 : log1p(t + root(fused(t, t, t + t)));
}

double atanh(double x) {
    double a = abs_of(x);
    return with_sign(log1p((a + a) / (1 - a)) / 2, x);
}

/* Angles. */

double tan(double x) { return sin(x) / cos(x); }

/* For t from 0 to 1: atan t = atan c + atan((t - c) / (1 + tc)), with c the quarter below t. */
static double small_arctangent(double t) {
    static const double ANGLES[] = {
        0, 0.24497866312686414, 0.4636476090008061, 0.6435011087932844, 0.7853981633974483,
    };
    int quarter = t * 4;
    double c = quarter * 0.25, u = (t - c) / fused(t, c, 1), square = u * u, series = 0;
#define TERM(n) series = fused(series, -square, 1.0 / n);
    TERM(27) TERM(25) TERM(23) TERM(21) TERM(19) TERM(17) TERM(15)
    TERM(13) TERM(11) TERM(9) TERM(7) TERM(5) TERM(3)
    return ANGLES[quarter] + fused(-u * square, series, u);
}

double atan2(double y, double x) {
    if (x != x || y != y) return NAN;
    double a = abs_of(x), b = abs_of(y);
    double ratio = b == 0 ? 0 : a == b ? 1 : (a < b ? a : b) / (a < b ? b : a);
    double angle = small_arctangent(ratio);
    if (a < b) angle = HALF_PI - (angle - HALF_PI_LOW);
    if ((long)bits_of(x) < 0) angle = 2 * HALF_PI - (angle - 2 * HALF_PI_LOW);
    return with_sign(angle, y);
}

double atan(double x) { return atan2(x, 1); }
double asin(double x) { return atan2(x, root(fused(-x, x, 1))); }
double acos(double x) { return atan2(root(fused(-x, x, 1)), x); }

/* The error function: a series of positive terms near zero, and a continued fraction beyond. */

static double gaussian(double x) {
    double square = x * x, rough = exp(-square);
    return fused(-fused(x, x, -square), rough, rough) * 0.5641895835477563; /* 1/√π */
}

static double near_erf(double x) {
    double sum = 1;
    for (int n = 41; n > 1; n -= 2) sum = fused(sum, 2 * x * x / n, 1);
    return 2 * gaussian(x) * sum * x;
}

static double far_erfc(double x) {
    if (!(x < 28)) return x != x ? x : 0;
    double rest = 0;
    for (int n = 12 + 240 / (x * x); n > 0; n--) rest = 0.5 * n / (x + rest);
    return gaussian(x) / (x + rest);
}

double erf(double x) { return abs_of(x) < 1 ? near_erf(x) : with_sign(1 - far_erfc(abs_of(x)), x); }

double erfc(double x) {
    if (x > -1 && x < 0.6) return 1 - near_erf(x);
    return x < 0 ? 2 - far_erfc(-x) : far_erfc(x);
}

/* Floats that are computed as doubles. */

#define OF_ONE(name) float name##f(float x) { return name(x); }
#define OF_TWO(name) float name##f(float x, float y) { return name(x, y); }

OF_ONE(exp2) OF_ONE(expm1) OF_ONE(log2) OF_ONE(log10) OF_ONE(log1p) OF_ONE(cbrt) OF_ONE(round)
OF_ONE(sinh) OF_ONE(cosh) OF_ONE(asinh) OF_ONE(acosh) OF_ONE(atanh) OF_ONE(erf) OF_ONE(erfc)
OF_ONE(asin) OF_ONE(acos) OF_ONE(atan) OF_TWO(atan2) OF_TWO(hypot) OF_TWO(fmod) OF_TWO(remainder)

float tanf(float x) { return sinf(x) / cosf(x); }
float frexpf(float x, int *exponent) { return frexp(x, exponent); }
float ldexpf(float x, int n) { return ldexp(x, n); }

float modff(float x, float *whole) {
    *whole = __builtin_truncf(x);
    return modf(x, &(double){0});
}

/* What is the same in both precisions. */

#define BASICS(T, f)                                                        \
    T fmin##f(T x, T y) { return x < y || y != y ? x : y; }                 \
    T fmax##f(T x, T y) { return x > y || y != y ? x : y; }                 \
    T fdim##f(T x, T y) { return x <= y ? 0 : x - y; }                      \
    T scalbn##f(T x, int n) { return ldexp(x, n); }                         \
    long lround##f(T x) { return round(x); }                                \
    long long llround##f(T x) { return round(x); }                          \
    long lrint##f(T x) { return __builtin_rint##f(x); }                     \
    long long llrint##f(T x) { return __builtin_rint##f(x); }               \
    void sincos##f(T x, T *s, T *c) { *s = sin##f(x), *c = cos##f(x); }

BASICS(double, )
BASICS(float, f)

/* Integers and memory. */

int abs(int x) { return x < 0 ? -x : x; }
long labs(long x) { return x < 0 ? -x : x; }
long long llabs(long long x) { return x < 0 ? -x : x; }

void abort(void) { __builtin_trap(); }
void __assert_fail(const char *test, const char *file, unsigned line, const char *function) {
    __builtin_trap();
}

void *memmove(void *to, const void *from, u64 size) {
    for (u64 n = 0; n < size; n++) {
        u64 at = to < from ? n : size - 1 - n;
        ((char *)to)[at] = ((const char *)from)[at];
    }
    return to;
}

int memcmp(const void *left, const void *right, u64 size) {
    for (const unsigned char *a = left, *b = right; size--; a++, b++)
        if (*a != *b) return *a - *b;
    return 0;
}
