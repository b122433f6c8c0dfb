/* Complex arithmetic, folded and at run time. */
#include <complex.h>
#include <tgmath.h>

#include "check.h"

static double complex folded = (1 + 2 * I) * (3 - I) / (2 * I);
static float complex table[3] = {1, 2.0if, CMPLXF(3, 4)};
static _Complex short small = 3 + 4i;

#define NOINLINE __attribute__((noinline))
NOINLINE static float complex twice_f(float complex z) { return z + z; }
NOINLINE static long double complex scale_l(int n, long double complex z) { return z * n; }
NOINLINE static double complex sum(int n, ...)
{
    __builtin_va_list list;
    __builtin_va_start(list, n);
    double complex total = 0;
    while (n--)
        total += __builtin_va_arg(list, double complex);
    return total;
}

static int is_infinite(double complex z) { return isinf(creal(z)) || isinf(cimag(z)); }

int main(void)
{
    CHECK(folded == 2.5 - 2.5 * I);
    CHECK(table[0] == 1 && cimagf(table[1]) == 2 && table[2] == 3 + 4 * I);
    double complex a = OPAQUE(1 + 2.0i), b = OPAQUE(3 - 4.0i);
    CHECK(a * b == 11 + 2 * I && a * b / b == a && b / a == -1 - 2 * I && 5 / a == 1 - 2 * I);
    CHECK(-a == -1 - 2 * I && ~a == conj(a) && 1 - a == -2 * I && a != b);
    CHECK(twice_f(a) == 2 + 4 * I && scale_l(3, a) == 3 + 6 * I && sum(2, a, b) == 4 - 2 * I);
    CHECK((int)b == 3 && (_Bool)(a - 1) && !(a - a) && (a ?: b) == a && (failures ? 0 : a) == a);

    double complex z = a, *p = &z;
    __real__ z = 7;
    CHECK((*p++ *= I) == -2 + 7 * I && p == &z + 1 && z++ == -2 + 7 * I && z == -1 + 7 * I);
    double real = 2;
    real *= a;
    CHECK(real == 2 && __imag__ real == 0);

    small *= small;
    CHECK(small == -7 + 24i && small / (3 + 4i) == 3 + 4i && sizeof small == 4);

    /* Annex G: an infinity survives a NaN in the other part, and a real operand adds no zero. */
    double complex endless = OPAQUE(CMPLX(INFINITY, NAN));
    CHECK(is_infinite(endless * a) && is_infinite(endless / a) && a / endless == 0);
    CHECK(is_infinite(a / OPAQUE(CMPLX(0, 0))));
    CHECK(signbit(cimag(OPAQUE(CMPLX(1, -0.0)) + 1)) && cimag(OPAQUE(CMPLX(INFINITY, 1)) * 2) == 2);
    double complex huge = OPAQUE(CMPLX(1e308, 1e308)), tiny = OPAQUE(CMPLX(1e-300, 1e-300));
    CHECK(huge / huge == 1 && tiny / tiny == 1);

    CHECK(HAS_TYPE(sqrt(1.0f), float) && HAS_TYPE(sqrt(1), double) && HAS_TYPE(fabs(a), double));
    CHECK(HAS_TYPE(pow(1.0f, I), float complex) && HAS_TYPE(pow(2, 1.0L), long double));
    CHECK(HAS_TYPE(ldexp(1.0f, 2), float) && HAS_TYPE(creal(1.0f), float));
    CHECK(__builtin_powi(OPAQUE(2.0), -3) == 0.125);
    return failures;
}
