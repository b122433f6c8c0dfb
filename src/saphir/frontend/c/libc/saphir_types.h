/* <saphir_types.h>: what several headers of the C library define. */

#ifndef _SAPHIR_LIBC_SAPHIR_TYPES_H
#define _SAPHIR_LIBC_SAPHIR_TYPES_H

#include <saphir_system.h>
#define __need_size_t
#define __need_NULL
#include <stddef.h>

#define __SAPHIR_NORETURN __attribute__((__noreturn__))
#define __SAPHIR_CONST __attribute__((__const__))
#define __SAPHIR_PURE __attribute__((__pure__))
#define __SAPHIR_MALLOC __attribute__((__malloc__))

typedef __PTRDIFF_TYPE__ ssize_t, time_t;
typedef __SAPHIR_BY_SYSTEM(long, long long, long long) off_t;

#endif
