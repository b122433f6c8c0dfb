/* <limits.h>: what the C library adds to the compiler's header of this name. */

#ifndef _SAPHIR_LIBC_LIMITS_H
#define _SAPHIR_LIBC_LIMITS_H

#undef MB_LEN_MAX
#define MB_LEN_MAX 16
#define NAME_MAX 255
#define PATH_MAX 4096
#define SSIZE_MAX __LONG_MAX__

#endif
