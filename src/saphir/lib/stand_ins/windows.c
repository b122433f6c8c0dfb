/* What the Universal C Runtime leaves to its headers, and the part of POSIX that ours add. */

#include <errno.h>
#include <fenv.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>
#include <wchar.h>

/* It starts the line that names a stand-in. `runtime/nonshared.py` keeps those that are wanted. */
#define PUBLIC

/* Exit handlers, of which each library has a table. */

extern char __dso_handle[];
int _register_onexit_function(void *, void (*)(void)), _execute_onexit_table(void *);
_Noreturn void __ucrt_exit(int);

PUBLIC int atexit(void (*handler)(void)) { return _register_onexit_function(__dso_handle, handler); }

PUBLIC void exit(int status) {
    _execute_onexit_table(__dso_handle);
    __ucrt_exit(status);
}

/* Formatted input and output. Without the legacy options, formats mean what ISO C says. */

typedef unsigned long long Options;
enum { COUNT_WHAT_IS_CUT = 2, STANDARD_ROUNDING = 32 };
int __stdio_common_vfprintf(Options, FILE *, const char *, void *, va_list);
int __stdio_common_vfscanf(Options, FILE *, const char *, void *, va_list);
int __stdio_common_vsprintf(Options, char *, size_t, const char *, void *, va_list);
int __stdio_common_vsscanf(Options, const char *, size_t, const char *, void *, va_list);
int __stdio_common_vfwprintf(Options, FILE *, const wchar_t *, void *, va_list);
int __stdio_common_vfwscanf(Options, FILE *, const wchar_t *, void *, va_list);
int __stdio_common_vswprintf(Options, wchar_t *, size_t, const wchar_t *, void *, va_list);
int __stdio_common_vswscanf(Options, const wchar_t *, size_t, const wchar_t *, void *, va_list);

PUBLIC int vfprintf(FILE *file, const char *f, va_list a) {
    return __stdio_common_vfprintf(STANDARD_ROUNDING, file, f, NULL, a);
}
PUBLIC int vsnprintf(char *text, size_t size, const char *f, va_list a) {
    return __stdio_common_vsprintf(STANDARD_ROUNDING | COUNT_WHAT_IS_CUT, text, size, f, NULL, a);
}
PUBLIC int vfwprintf(FILE *file, const wchar_t *f, va_list a) {
    return __stdio_common_vfwprintf(STANDARD_ROUNDING, file, f, NULL, a);
}
PUBLIC int vswprintf(wchar_t *text, size_t size, const wchar_t *f, va_list a) {
    int count = __stdio_common_vswprintf(STANDARD_ROUNDING, text, size, f, NULL, a);
    return count < 0 ? -1 : count;
}
PUBLIC int vfscanf(FILE *file, const char *f, va_list a) {
    return __stdio_common_vfscanf(0, file, f, NULL, a);
}
PUBLIC int vsscanf(const char *text, const char *f, va_list a) {
    return __stdio_common_vsscanf(0, text, -1, f, NULL, a);
}
PUBLIC int vfwscanf(FILE *file, const wchar_t *f, va_list a) {
    return __stdio_common_vfwscanf(0, file, f, NULL, a);
}
PUBLIC int vswscanf(const wchar_t *text, const wchar_t *f, va_list a) {
    return __stdio_common_vswscanf(0, text, -1, f, NULL, a);
}
PUBLIC int vprintf(const char *f, va_list a) { return vfprintf(stdout, f, a); }
PUBLIC int vsprintf(char *text, const char *f, va_list a) { return vsnprintf(text, -1, f, a); }
PUBLIC int vwprintf(const wchar_t *f, va_list a) { return vfwprintf(stdout, f, a); }
PUBLIC int vscanf(const char *f, va_list a) { return vfscanf(stdin, f, a); }
PUBLIC int vwscanf(const wchar_t *f, va_list a) { return vfwscanf(stdin, f, a); }

#define BY_LIST(call) { va_list a; va_start(a, f); return call; }
PUBLIC int printf(const char *f, ...) BY_LIST(vprintf(f, a))
PUBLIC int fprintf(FILE *file, const char *f, ...) BY_LIST(vfprintf(file, f, a))
PUBLIC int sprintf(char *text, const char *f, ...) BY_LIST(vsprintf(text, f, a))
PUBLIC int snprintf(char *text, size_t n, const char *f, ...) BY_LIST(vsnprintf(text, n, f, a))
PUBLIC int wprintf(const wchar_t *f, ...) BY_LIST(vwprintf(f, a))
PUBLIC int fwprintf(FILE *file, const wchar_t *f, ...) BY_LIST(vfwprintf(file, f, a))
PUBLIC int swprintf(wchar_t *s, size_t n, const wchar_t *f, ...) BY_LIST(vswprintf(s, n, f, a))
PUBLIC int scanf(const char *f, ...) BY_LIST(vscanf(f, a))
PUBLIC int fscanf(FILE *file, const char *f, ...) BY_LIST(vfscanf(file, f, a))
PUBLIC int sscanf(const char *text, const char *f, ...) BY_LIST(vsscanf(text, f, a))
PUBLIC int wscanf(const wchar_t *f, ...) BY_LIST(vwscanf(f, a))
PUBLIC int fwscanf(FILE *file, const wchar_t *f, ...) BY_LIST(vfwscanf(file, f, a))
PUBLIC int swscanf(const wchar_t *text, const wchar_t *f, ...) BY_LIST(vswscanf(text, f, a))

/* Mathematics. */

double cos(double), frexp(double, int *), ldexp(double, int), pow(double, double), sin(double);
float cosf(float), powf(float, float), sinf(float);

PUBLIC float fabsf(float x) { return __builtin_fabsf(x); }
PUBLIC float frexpf(float x, int *power) { return frexp(x, power); }
PUBLIC float ldexpf(float x, int power) { return ldexp(x, power); }
PUBLIC double exp10(double x) { return pow(10, x); }
PUBLIC float exp10f(float x) { return powf(10, x); }
PUBLIC void sincos(double x, double *s, double *c) { *s = sin(x), *c = cos(x); }
PUBLIC void sincosf(float x, float *s, float *c) { *s = sinf(x), *c = cosf(x); }

/* Traps are never enabled by C's means, so raising comes down to setting the flags. */
PUBLIC int feraiseexcept(int raised) {
    fenv_t environment;
    if (fegetenv(&environment)) return 1;
    environment.__words[1] |= (raised & FE_ALL_EXCEPT) * 0x01000001u;
    return fesetenv(&environment);
}

PUBLIC int feupdateenv(const fenv_t *environment) {
    int raised = fetestexcept(FE_ALL_EXCEPT);
    return fesetenv(environment) || feraiseexcept(raised);
}

/* Strings. Streams have no orientation here. */

PUBLIC int fwide(FILE *file, int mode) { return mode; }
PUBLIC int mbsinit(const mbstate_t *state) { return !state || !state->__words[0]; }
PUBLIC wchar_t *wmemcpy(wchar_t *to, const wchar_t *s, size_t n) { return memcpy(to, s, 2 * n); }
PUBLIC wchar_t *wmemmove(wchar_t *to, const wchar_t *s, size_t n) { return memmove(to, s, 2 * n); }

PUBLIC wchar_t *wmemset(wchar_t *to, wchar_t value, size_t n) {
    while (n) to[--n] = value;
    return to;
}

PUBLIC wchar_t *wmemchr(const wchar_t *s, wchar_t wanted, size_t n) {
    for (; n; n--, s++)
        if (*s == wanted) return (wchar_t *)s;
    return NULL;
}

PUBLIC int wmemcmp(const wchar_t *a, const wchar_t *b, size_t n) {
    for (; n; n--, a++, b++)
        if (*a != *b) return *a - *b;
    return 0;
}

PUBLIC int ffs(int x) { return __builtin_ffs(x); }
PUBLIC void bzero(void *to, size_t n) { memset(to, 0, n); }
PUBLIC void *mempcpy(void *to, const void *s, size_t n) { return (char *)memcpy(to, s, n) + n; }
PUBLIC char *stpcpy(char *to, const char *s) { return strcpy(to, s) + strlen(s); }
PUBLIC char *stpncpy(char *to, const char *s, size_t n) { return strncpy(to, s, n) + strnlen(s, n); }

PUBLIC char *strndup(const char *s, size_t most) {
    size_t length = strnlen(s, most);
    char *copy = calloc(length + 1, 1);
    return copy ? memcpy(copy, s, length) : NULL;
}

PUBLIC char *strsep(char **rest, const char *separators) {
    char *start = *rest;
    if (start && (*rest = strpbrk(start, separators))) *(*rest)++ = 0;
    return start;
}

/* Files and time. */

int _read(int, void *, unsigned), _write(int, const void *, unsigned);
int _gmtime64_s(struct tm *, const time_t *), _localtime64_s(struct tm *, const time_t *);
int QueryPerformanceCounter(long long *), QueryPerformanceFrequency(long long *);
void Sleep(unsigned);

static unsigned at_most_an_int(size_t n) { return n < INT_MAX ? n : INT_MAX; }

PUBLIC ssize_t read(int file, void *to, size_t n) { return _read(file, to, at_most_an_int(n)); }
PUBLIC ssize_t write(int file, const void *s, size_t n) { return _write(file, s, at_most_an_int(n)); }
PUBLIC struct tm *gmtime_r(const time_t *t, struct tm *to) { return _gmtime64_s(to, t) ? NULL : to; }

PUBLIC struct tm *localtime_r(const time_t *t, struct tm *to) {
    return _localtime64_s(to, t) ? NULL : to;
}

PUBLIC int clock_gettime(clockid_t clock, struct timespec *now) {
    if (clock == CLOCK_REALTIME) return timespec_get(now, TIME_UTC) ? 0 : -1;
    if (clock != CLOCK_MONOTONIC) return errno = EINVAL, -1;
    long long count, rate;
    QueryPerformanceCounter(&count), QueryPerformanceFrequency(&rate);
    *now = (struct timespec){count / rate, count % rate * 1000000000 / rate};
    return 0;
}

PUBLIC int gettimeofday(struct timeval *now, void *zone) {
    struct timespec exact;
    if (clock_gettime(CLOCK_REALTIME, &exact)) return -1;
    *now = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
    return 0;
}

PUBLIC int nanosleep(const struct timespec *span, struct timespec *rest) {
    if (span->tv_sec < 0 || span->tv_nsec < 0 || span->tv_nsec > 999999999)
        return errno = EINVAL, -1;
    for (time_t seconds = span->tv_sec; seconds; seconds--) Sleep(1000);
    Sleep((span->tv_nsec + 999999) / 1000000);
    return 0;
}

PUBLIC unsigned sleep(unsigned seconds) { return nanosleep(&(struct timespec){seconds}, NULL); }
PUBLIC int usleep(unsigned microseconds) { return Sleep((microseconds + 999ull) / 1000), 0; }
