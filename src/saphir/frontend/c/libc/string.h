/* <string.h>: string handling (C17 7.24), with some of POSIX. */

#ifndef _SAPHIR_LIBC_STRING_H
#define _SAPHIR_LIBC_STRING_H

#include <saphir_types.h>
#include <strings.h>

void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t);
void *memccpy(void *, const void *, int, size_t), *memset(void *, int, size_t);
char *strcpy(char *, const char *), *strncpy(char *, const char *, size_t);
char *stpcpy(char *, const char *), *stpncpy(char *, const char *, size_t);
char *strcat(char *, const char *), *strncat(char *, const char *, size_t);
__SAPHIR_MALLOC char *strdup(const char *), *strndup(const char *, size_t);

__SAPHIR_PURE int memcmp(const void *, const void *, size_t), strcoll(const char *, const char *);
__SAPHIR_PURE int strcmp(const char *, const char *), strncmp(const char *, const char *, size_t);
size_t strxfrm(char *, const char *, size_t);

__SAPHIR_PURE void *memchr(const void *, int, size_t);
__SAPHIR_PURE char *strchr(const char *, int), *strrchr(const char *, int);
__SAPHIR_PURE char *strpbrk(const char *, const char *), *strstr(const char *, const char *);
__SAPHIR_PURE size_t strcspn(const char *, const char *), strspn(const char *, const char *);
__SAPHIR_PURE size_t strlen(const char *), strnlen(const char *, size_t);
char *strtok(char *, const char *), *strtok_r(char *, const char *, char **);
char *strsep(char **, const char *), *strerror(int);

#endif
