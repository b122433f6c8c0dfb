/* <limits.h>: what the C library adds to the compiler's header of this name. */

#ifndef _SAPHIR_LIBC_LIMITS_H
#define _SAPHIR_LIBC_LIMITS_H

#include <saphir_system.h>

#undef MB_LEN_MAX
#define MB_LEN_MAX __SAPHIR_BY_SYSTEM(16, 5, 6)
#define NAME_MAX 255
#define PATH_MAX __SAPHIR_BY_SYSTEM(4096, 260, 1024)
#define SSIZE_MAX __PTRDIFF_MAX__

#endif
