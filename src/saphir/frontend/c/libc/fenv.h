/* <fenv.h>: the floating-point environment (C17 7.6). The optimizer assumes the default one. */

#ifndef _SAPHIR_LIBC_FENV_H
#define _SAPHIR_LIBC_FENV_H

#include <saphir_system.h>

#if defined _WIN32
typedef unsigned long fexcept_t;
typedef struct {
    unsigned __words[2];
} fenv_t;

#define FE_INEXACT 0x01
#define FE_UNDERFLOW 0x02
#define FE_OVERFLOW 0x04
#define FE_DIVBYZERO 0x08
#define FE_INVALID 0x10
#define FE_ALL_EXCEPT 0x1f

#define FE_TONEAREST 0
#define FE_DOWNWARD 0x100
#define FE_UPWARD 0x200
#define FE_TOWARDZERO 0x300
#elif defined __aarch64__
typedef __SAPHIR_BY_SYSTEM(unsigned, , unsigned short) fexcept_t;
typedef struct {
    __SAPHIR_BY_SYSTEM(unsigned, , unsigned long) __words[2];
} fenv_t;

#define FE_INVALID 0x01
#define FE_DIVBYZERO 0x02
#define FE_OVERFLOW 0x04
#define FE_UNDERFLOW 0x08
#define FE_INEXACT 0x10
#define FE_ALL_EXCEPT __SAPHIR_BY_SYSTEM(0x1f, , 0x9f)

#define FE_TONEAREST 0
#define FE_UPWARD 0x400000
#define FE_DOWNWARD 0x800000
#define FE_TOWARDZERO 0xc00000
#else
typedef unsigned short fexcept_t;
typedef struct {
    unsigned __words[8];
} fenv_t;

#define FE_INVALID 0x01
#define FE_DIVBYZERO 0x04
#define FE_OVERFLOW 0x08
#define FE_UNDERFLOW 0x10
#define FE_INEXACT 0x20
#define FE_ALL_EXCEPT 0x3d

#define FE_TONEAREST 0
#define FE_DOWNWARD 0x400
#define FE_UPWARD 0x800
#define FE_TOWARDZERO 0xc00
#endif

#if defined _WIN32
static const fenv_t __default_environment __attribute__((__unused__)) = {{0x3f00003f, 0}};
#elif defined __APPLE__
extern const fenv_t _FE_DFL_ENV;
#endif
#define FE_DFL_ENV __SAPHIR_BY_SYSTEM(((const fenv_t *)-1), (&__default_environment), (&_FE_DFL_ENV))

int feclearexcept(int), feraiseexcept(int), fetestexcept(int);
int fegetexceptflag(fexcept_t *, int), fesetexceptflag(const fexcept_t *, int);
int fegetround(void), fesetround(int);
int fegetenv(fenv_t *), feholdexcept(fenv_t *);
int fesetenv(const fenv_t *), feupdateenv(const fenv_t *);

#endif
