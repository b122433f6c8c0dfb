/* <alloca.h>: memory that lasts until the function returns. */

#ifndef _SAPHIR_LIBC_ALLOCA_H
#define _SAPHIR_LIBC_ALLOCA_H

#include <saphir_types.h>

#define alloca(size) __builtin_alloca(size)

#endif
