/* <uchar.h>: Unicode utilities (C17 7.28). */

#ifndef _SAPHIR_LIBC_UCHAR_H
#define _SAPHIR_LIBC_UCHAR_H

#include <saphir_wide.h>

typedef __CHAR16_TYPE__ char16_t;
typedef __CHAR32_TYPE__ char32_t;

#ifndef __APPLE__
size_t mbrtoc16(char16_t *, const char *, size_t, mbstate_t *);
size_t mbrtoc32(char32_t *, const char *, size_t, mbstate_t *);
size_t c16rtomb(char *, char16_t, mbstate_t *), c32rtomb(char *, char32_t, mbstate_t *);
#endif

#endif
