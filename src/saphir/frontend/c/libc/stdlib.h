/* <stdlib.h>: general utilities (C17 7.22), with some of POSIX. */

#ifndef _SAPHIR_LIBC_STDLIB_H
#define _SAPHIR_LIBC_STDLIB_H

#include <alloca.h>
#include <saphir_types.h>
#define __need_wchar_t
#include <stddef.h>

typedef struct {
    int quot, rem;
} div_t;
typedef struct {
    long quot, rem;
} ldiv_t;
typedef struct {
    long long quot, rem;
} lldiv_t;

#define EXIT_SUCCESS 0
#define EXIT_FAILURE 1
#define RAND_MAX __SAPHIR_BY_SYSTEM(2147483647, 32767, 2147483647)

#define __SAPHIR_MB_CUR_MAX \
    __SAPHIR_BY_SYSTEM(__ctype_get_mb_cur_max, ___mb_cur_max_func, ___mb_cur_max)
__SAPHIR_BY_SYSTEM(size_t, int, int) __SAPHIR_MB_CUR_MAX(void);
#define MB_CUR_MAX ((size_t)__SAPHIR_MB_CUR_MAX())

int atoi(const char *);
long atol(const char *), strtol(const char *, char **, int);
long long atoll(const char *), strtoll(const char *, char **, int);
unsigned long strtoul(const char *, char **, int);
unsigned long long strtoull(const char *, char **, int);
float strtof(const char *, char **);
double atof(const char *), strtod(const char *, char **);
long double strtold(const char *, char **);

int rand(void);
void srand(unsigned);

__SAPHIR_MALLOC void *calloc(size_t, size_t), *malloc(size_t);
void *realloc(void *, size_t), free(void *);

__SAPHIR_NORETURN void abort(void), exit(int), _Exit(int), quick_exit(int);
int atexit(void (*)(void)), at_quick_exit(void (*)(void)), system(const char *);
char *getenv(const char *);

#ifdef _WIN32 /* Its `free` cannot release aligned memory. */
__SAPHIR_MALLOC void *_aligned_malloc(size_t, size_t);
void _aligned_free(void *);
#else
__SAPHIR_MALLOC void *aligned_alloc(size_t, size_t);
int posix_memalign(void **, size_t, size_t), rand_r(unsigned *);
long random(void), lrand48(void), mrand48(void);
double drand48(void), erand48(unsigned short[3]);
void srandom(unsigned), srand48(long);
char *realpath(const char *, char *);
int setenv(const char *, const char *, int), unsetenv(const char *), mkstemp(char *);
#endif

void *bsearch(const void *, const void *, size_t, size_t, int (*)(const void *, const void *));
void qsort(void *, size_t, size_t, int (*)(const void *, const void *));

__SAPHIR_CONST int abs(int);
__SAPHIR_CONST long labs(long);
__SAPHIR_CONST long long llabs(long long);
div_t div(int, int);
ldiv_t ldiv(long, long);
lldiv_t lldiv(long long, long long);

int mblen(const char *, size_t), mbtowc(wchar_t *, const char *, size_t), wctomb(char *, wchar_t);
size_t mbstowcs(wchar_t *, const char *, size_t), wcstombs(char *, const wchar_t *, size_t);

#endif
