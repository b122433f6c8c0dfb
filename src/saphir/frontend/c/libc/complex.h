/* <complex.h>: complex arithmetic (C17 7.3). */

#ifndef _SAPHIR_LIBC_COMPLEX_H
#define _SAPHIR_LIBC_COMPLEX_H

#define complex _Complex
#define _Complex_I 1.0iF
#define I _Complex_I

#define CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))

/* The functions on the complex type Z, whose parts are of type T and whose names end in s. */
#define __SAPHIR_COMPLEX(T, Z, s) \
    Z cacos##s(Z), casin##s(Z), catan##s(Z), ccos##s(Z), csin##s(Z), ctan##s(Z); \
    Z cacosh##s(Z), casinh##s(Z), catanh##s(Z), ccosh##s(Z), csinh##s(Z), ctanh##s(Z); \
    Z cexp##s(Z), clog##s(Z), cpow##s(Z, Z), csqrt##s(Z), conj##s(Z), cproj##s(Z); \
    T cabs##s(Z), carg##s(Z), cimag##s(Z), creal##s(Z);

__SAPHIR_COMPLEX(double, double _Complex, )
__SAPHIR_COMPLEX(float, float _Complex, f)
__SAPHIR_COMPLEX(long double, long double _Complex, l)

#endif
