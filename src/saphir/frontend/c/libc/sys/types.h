/* <sys/types.h>: data types of POSIX. */

#ifndef _SAPHIR_LIBC_SYS_TYPES_H
#define _SAPHIR_LIBC_SYS_TYPES_H

#include <saphir_types.h>

typedef int pid_t;
typedef unsigned gid_t, mode_t, uid_t;
typedef long suseconds_t;

#endif
