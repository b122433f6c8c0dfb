/* Products and quotients of a + bi and c + di, with the infinities of C17 G.5.1. */

#define INFINITE(x) __builtin_isinf(x)
#define IS_NAN(x) ((x) != (x))
#define MAGNITUDE(x) ((x) < 0 ? -(x) : (x))
#define HUGE ((T)__builtin_inf())

/* Shrink a part of a number that has an infinite part, so that only its direction is left. */
static T direction(T x)
{
    T size = INFINITE(x) ? 1 : 0;
    return __builtin_signbit(x) ? -size : size;
}

static T without_nan(T x)
{
    return IS_NAN(x) ? 0 : x;
}

/* Both parts of the product came out as NaNs. It is infinite if a factor is, or if it overflowed. */
__attribute__((cold, noinline)) static _Complex T recover_product(T a, T b, T c, T d)
{
    int left = INFINITE(a) || INFINITE(b), right = INFINITE(c) || INFINITE(d);
    if (!(left || right || INFINITE(a * c) || INFINITE(b * d) || INFINITE(a * d) || INFINITE(b * c)))
        return __builtin_complex(a * c - b * d, a * d + b * c);
    a = left ? direction(a) : without_nan(a);
    b = left ? direction(b) : without_nan(b);
    c = right ? direction(c) : without_nan(c);
    d = right ? direction(d) : without_nan(d);
    return __builtin_complex(HUGE * (a * c - b * d), HUGE * (a * d + b * c));
}

static inline _Complex T multiply(T a, T b, T c, T d)
{
    T x = a * c - b * d, y = a * d + b * c;
    if (__builtin_expect(IS_NAN(x) && IS_NAN(y), 0)) {
        _Complex T z = recover_product(a, b, c, d);
        x = __real__ z, y = __imag__ z;
    }
    return __builtin_complex(x, y);
}

/* Smith's method, for |c| >= |d|. It squares nothing, so it overflows only if the result does. */
static inline _Complex T scaled_quotient(T a, T b, T c, T d)
{
    /* The sums below could reach twice the largest part. */
    if (INFINITE(c + c) || INFINITE(a + a) || INFINITE(b + b)) {
        if (MAGNITUDE(c) >= 1)
            a /= 2, b /= 2, c /= 2, d /= 2;
    }
    T ratio = d / c, divisor = d * ratio + c;
    if (d != 0 && !__builtin_isnormal(ratio)) /* The ratio has lost its digits. */
        return __builtin_complex((a + d * (b / c)) / divisor, (b - d * (a / c)) / divisor);
    return __builtin_complex((b * ratio + a) / divisor, (b - a * ratio) / divisor);
}

static _Complex T divide(T a, T b, T c, T d)
{
    _Complex T z;
    if (sizeof(T) < sizeof(double)) {
        double p = a, q = b, r = c, s = d, divisor = r * r + s * s;
        z = __builtin_complex((p * r + q * s) / divisor, (q * r - p * s) / divisor);
    } else if (MAGNITUDE(c) < MAGNITUDE(d)) {
        z = scaled_quotient(b, -a, d, -c);
    } else {
        z = scaled_quotient(a, b, c, d);
    }
    if (!IS_NAN(__real__ z) || !IS_NAN(__imag__ z))
        return z;

    T scale;
    if (c == 0 && d == 0)
        return __builtin_complex(1 / c * a, 1 / c * b);
    if ((INFINITE(a) || INFINITE(b)) && __builtin_isfinite(c) && __builtin_isfinite(d))
        a = direction(a), b = direction(b), scale = HUGE;
    else if ((INFINITE(c) || INFINITE(d)) && __builtin_isfinite(a) && __builtin_isfinite(b))
        c = direction(c), d = direction(d), a /= 2, b /= 2, scale = 0;
    else
        return z;
    return __builtin_complex(scale * (a * c + b * d), scale * (b * c - a * d));
}
