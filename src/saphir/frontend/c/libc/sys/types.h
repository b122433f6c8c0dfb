/* <sys/types.h>: data types of POSIX. */

#ifndef _SAPHIR_LIBC_SYS_TYPES_H
#define _SAPHIR_LIBC_SYS_TYPES_H

#include <saphir_types.h>

typedef int pid_t;
typedef unsigned gid_t, uid_t;
typedef __SAPHIR_BY_SYSTEM(unsigned, unsigned short, unsigned short) mode_t;
typedef __SAPHIR_BY_SYSTEM(long, long, int) suseconds_t;

#endif
