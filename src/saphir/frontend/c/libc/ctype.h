/* <ctype.h>: character handling (C17 7.4). */

#ifndef _SAPHIR_LIBC_CTYPE_H
#define _SAPHIR_LIBC_CTYPE_H

int isalnum(int), isalpha(int), isascii(int), isblank(int), iscntrl(int), isdigit(int);
int isgraph(int), islower(int), isprint(int), ispunct(int), isspace(int), isupper(int);
int isxdigit(int), toascii(int), tolower(int), toupper(int);

#endif
