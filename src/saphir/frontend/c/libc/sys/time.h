/* <sys/time.h>: the time of day, from POSIX. */

#ifndef _SAPHIR_LIBC_SYS_TIME_H
#define _SAPHIR_LIBC_SYS_TIME_H

#include <sys/types.h>

struct timeval {
    time_t tv_sec;
    suseconds_t tv_usec;
};

int gettimeofday(struct timeval *, void *);

#endif
