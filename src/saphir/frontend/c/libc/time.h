/* <time.h>: date and time (C17 7.27), with the clocks of POSIX. */

#ifndef _SAPHIR_LIBC_TIME_H
#define _SAPHIR_LIBC_TIME_H

#include <saphir_types.h>

typedef long clock_t;
typedef int clockid_t;

struct timespec {
    time_t tv_sec;
    long tv_nsec;
};

struct tm {
    int tm_sec, tm_min, tm_hour, tm_mday, tm_mon, tm_year, tm_wday, tm_yday, tm_isdst;
    long tm_gmtoff;
    const char *tm_zone;
};

#define CLOCKS_PER_SEC ((clock_t)1000000)
#define TIME_UTC 1
#define CLOCK_REALTIME 0
#define CLOCK_MONOTONIC 1
#define CLOCK_PROCESS_CPUTIME_ID 2
#define CLOCK_THREAD_CPUTIME_ID 3

clock_t clock(void);
double difftime(time_t, time_t);
time_t mktime(struct tm *), time(time_t *), timegm(struct tm *);
int timespec_get(struct timespec *, int);
char *asctime(const struct tm *), *ctime(const time_t *);
struct tm *gmtime(const time_t *), *gmtime_r(const time_t *, struct tm *);
struct tm *localtime(const time_t *), *localtime_r(const time_t *, struct tm *);
size_t strftime(char *, size_t, const char *, const struct tm *);

int clock_getres(clockid_t, struct timespec *), clock_gettime(clockid_t, struct timespec *);
int nanosleep(const struct timespec *, struct timespec *);

#endif
