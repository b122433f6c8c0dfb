/* <strings.h>: string operations of POSIX. */

#ifndef _SAPHIR_LIBC_STRINGS_H
#define _SAPHIR_LIBC_STRINGS_H

#include <saphir_types.h>

int ffs(int);
void bzero(void *, size_t);
__SAPHIR_PURE int strcasecmp(const char *, const char *);
__SAPHIR_PURE int strncasecmp(const char *, const char *, size_t);

#endif
