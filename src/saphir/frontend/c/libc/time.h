/* <time.h>: date and time (C17 7.27), with the clocks of POSIX. */

#ifndef _SAPHIR_LIBC_TIME_H
#define _SAPHIR_LIBC_TIME_H

#include <saphir_types.h>

typedef __SAPHIR_BY_SYSTEM(long, long, unsigned long) clock_t;
typedef int clockid_t;

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
#ifndef _WIN32
    long tm_gmtoff;
    const char *tm_zone;
#endif
};

#define CLOCKS_PER_SEC ((clock_t)__SAPHIR_BY_SYSTEM(1000000, 1000, 1000000))
#define TIME_UTC 1
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC __SAPHIR_BY_SYSTEM(1, 1, 6)
#ifndef _WIN32
#define CLOCK_PROCESS_CPUTIME_ID __SAPHIR_BY_SYSTEM(2, , 12)
#define CLOCK_THREAD_CPUTIME_ID __SAPHIR_BY_SYSTEM(3, , 16)
#endif

clock_t clock(void);
double difftime(time_t, time_t);
time_t mktime(struct tm *), time(time_t *), timegm(struct tm *);
int timespec_get(struct timespec *, int);
char *asctime(const struct tm *), *ctime(const time_t *);
struct tm *gmtime(const time_t *), *gmtime_r(const time_t *, struct tm *);
struct tm *localtime(const time_t *), *localtime_r(const time_t *, struct tm *);
size_t strftime(char *, size_t, const char *, const struct tm *);

#ifndef _WIN32
int clock_getres(clockid_t, struct timespec *);
#endif
int clock_gettime(clockid_t, struct timespec *);
int nanosleep(const struct timespec *, struct timespec *);

#endif
