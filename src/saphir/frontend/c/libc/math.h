/* <math.h>: mathematics (C17 7.12), with the constants and Bessel functions of POSIX. */

#ifndef _SAPHIR_LIBC_MATH_H
#define _SAPHIR_LIBC_MATH_H

#include <saphir_system.h>

typedef float float_t;
typedef double double_t;

#define HUGE_VAL (__builtin_huge_val())
#define HUGE_VALF (__builtin_huge_valf())
#define HUGE_VALL (__builtin_huge_vall())
#define INFINITY (__builtin_inff())
#define NAN (__builtin_nanf(""))

#define FP_NAN __SAPHIR_BY_SYSTEM(0, 2, 1)
#define FP_INFINITE __SAPHIR_BY_SYSTEM(1, 1, 2)
#define FP_ZERO __SAPHIR_BY_SYSTEM(2, 0, 3)
#define FP_SUBNORMAL __SAPHIR_BY_SYSTEM(3, (-2), 5)
#define FP_NORMAL __SAPHIR_BY_SYSTEM(4, (-1), 4)
#if defined __aarch64__ && !defined __APPLE__
#define FP_ILOGB0 (-__INT_MAX__)
#define FP_ILOGBNAN __INT_MAX__
#else
#define FP_ILOGB0 (-__INT_MAX__ - 1)
#define FP_ILOGBNAN __SAPHIR_BY_SYSTEM(FP_ILOGB0, __INT_MAX__, FP_ILOGB0)
#endif

#define MATH_ERRNO 1
#define MATH_ERREXCEPT 2
#define math_errhandling (__SAPHIR_BY_SYSTEM(MATH_ERRNO, MATH_ERRNO, 0) | MATH_ERREXCEPT)

#define M_E 2.718281828459045235360
#define M_LOG2E 1.442695040888963407360
#define M_LOG10E 0.434294481903251827651
#define M_LN2 0.693147180559945309417
#define M_LN10 2.302585092994045684018
#define M_PI 3.141592653589793238463
#define M_PI_2 1.570796326794896619231
#define M_PI_4 0.785398163397448309616
#define M_1_PI 0.318309886183790671538
#define M_2_PI 0.636619772367581343076
#define M_2_SQRTPI 1.128379167095512573896
#define M_SQRT2 1.414213562373095048802
#define M_SQRT1_2 0.707106781186547524401

#define fpclassify(x) __builtin_fpclassify(FP_NAN, FP_INFINITE, FP_NORMAL, FP_SUBNORMAL, FP_ZERO, x)
#define isfinite(x) __builtin_isfinite(x)
#define isinf(x) __builtin_isinf_sign(x)
#define isnan(x) __builtin_isnan(x)
#define isnormal(x) __builtin_isnormal(x)
#define signbit(x) __builtin_signbit(x)
#define isgreater(x, y) __builtin_isgreater(x, y)
#define isgreaterequal(x, y) __builtin_isgreaterequal(x, y)
#define isless(x, y) __builtin_isless(x, y)
#define islessequal(x, y) __builtin_islessequal(x, y)
#define islessgreater(x, y) __builtin_islessgreater(x, y)
#define isunordered(x, y) __builtin_isunordered(x, y)

/* The functions on the type T, whose names end in s. The constant ones never set errno. */
#define __SAPHIR_MATH(T, s) \
    T acos##s(T), asin##s(T), atan##s(T), atan2##s(T, T), cos##s(T), sin##s(T), tan##s(T); \
    T acosh##s(T), asinh##s(T), atanh##s(T), cosh##s(T), sinh##s(T), tanh##s(T); \
    T exp##s(T), exp2##s(T), expm1##s(T), log##s(T), log10##s(T), log1p##s(T), log2##s(T); \
    T frexp##s(T, int *), ldexp##s(T, int), logb##s(T), modf##s(T, T *); \
    T scalbn##s(T, int), scalbln##s(T, long), hypot##s(T, T), pow##s(T, T), sqrt##s(T); \
    T erf##s(T), erfc##s(T), lgamma##s(T), tgamma##s(T), nearbyint##s(T), rint##s(T); \
    T fmod##s(T, T), remainder##s(T, T), remquo##s(T, T, int *), fdim##s(T, T), fma##s(T, T, T); \
    T nan##s(const char *), nextafter##s(T, T), nexttoward##s(T, long double); \
    __attribute__((__const__)) T cbrt##s(T), ceil##s(T), copysign##s(T, T), fabs##s(T), \
        floor##s(T), fmax##s(T, T), fmin##s(T, T), round##s(T), trunc##s(T); \
    int ilogb##s(T); \
    long lrint##s(T), lround##s(T); \
    long long llrint##s(T), llround##s(T);

__SAPHIR_MATH(double, )
__SAPHIR_MATH(float, f)
__SAPHIR_MATH(long double, l)

double j0(double), j1(double), jn(int, double), y0(double), y1(double), yn(int, double);
#ifndef _WIN32
double lgamma_r(double, int *);
extern int signgam;
#endif

#ifdef _GNU_SOURCE
double exp10(double);
float exp10f(float);
void sincos(double, double *, double *), sincosf(float, float *, float *);
#endif

#endif
