/* <saphir_wide.h>: what the headers for wide characters share. */

#ifndef _SAPHIR_LIBC_SAPHIR_WIDE_H
#define _SAPHIR_LIBC_SAPHIR_WIDE_H

#include <saphir_types.h>
#define __need_wchar_t
#define __need_wint_t
#include <stddef.h>

typedef struct {
    int __words[2];
} mbstate_t;

#define WEOF 0xffffffffu

#endif
