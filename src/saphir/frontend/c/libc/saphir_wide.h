/* <saphir_wide.h>: what the headers for wide characters share. */

#ifndef _SAPHIR_LIBC_SAPHIR_WIDE_H
#define _SAPHIR_LIBC_SAPHIR_WIDE_H

#include <saphir_types.h>
#define __need_wchar_t
#define __need_wint_t
#include <stddef.h>

typedef struct {
    __SAPHIR_BY_SYSTEM(int __words[2], int __words[2], long __words[16]);
} mbstate_t;

#define WEOF ((wint_t)-1)

#endif
