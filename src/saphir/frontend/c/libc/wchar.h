/* <wchar.h>: wide strings and streams (C17 7.29). */

#ifndef _SAPHIR_LIBC_WCHAR_H
#define _SAPHIR_LIBC_WCHAR_H

#include <saphir_wide.h>

typedef struct _IO_FILE FILE;
struct tm;

#define WCHAR_MIN __WCHAR_MIN__
#define WCHAR_MAX __WCHAR_MAX__

int wprintf(const wchar_t *, ...), vwprintf(const wchar_t *, __builtin_va_list);
int fwprintf(FILE *, const wchar_t *, ...), vfwprintf(FILE *, const wchar_t *, __builtin_va_list);
int swprintf(wchar_t *, size_t, const wchar_t *, ...);
int vswprintf(wchar_t *, size_t, const wchar_t *, __builtin_va_list);

int wscanf(const wchar_t *, ...) __SAPHIR_C99(wscanf);
int fwscanf(FILE *, const wchar_t *, ...) __SAPHIR_C99(fwscanf);
int swscanf(const wchar_t *, const wchar_t *, ...) __SAPHIR_C99(swscanf);
int vwscanf(const wchar_t *, __builtin_va_list) __SAPHIR_C99(vwscanf);
int vfwscanf(FILE *, const wchar_t *, __builtin_va_list) __SAPHIR_C99(vfwscanf);
int vswscanf(const wchar_t *, const wchar_t *, __builtin_va_list) __SAPHIR_C99(vswscanf);

wint_t fgetwc(FILE *), getwc(FILE *), getwchar(void), ungetwc(wint_t, FILE *);
wint_t fputwc(wchar_t, FILE *), putwc(wchar_t, FILE *), putwchar(wchar_t);
wchar_t *fgetws(wchar_t *, int, FILE *);
int fputws(const wchar_t *, FILE *), fwide(FILE *, int);

float wcstof(const wchar_t *, wchar_t **);
double wcstod(const wchar_t *, wchar_t **);
long double wcstold(const wchar_t *, wchar_t **);
long wcstol(const wchar_t *, wchar_t **, int);
long long wcstoll(const wchar_t *, wchar_t **, int);
unsigned long wcstoul(const wchar_t *, wchar_t **, int);
unsigned long long wcstoull(const wchar_t *, wchar_t **, int);

wchar_t *wcscpy(wchar_t *, const wchar_t *), *wcsncpy(wchar_t *, const wchar_t *, size_t);
wchar_t *wcscat(wchar_t *, const wchar_t *), *wcsncat(wchar_t *, const wchar_t *, size_t);
wchar_t *wmemcpy(wchar_t *, const wchar_t *, size_t), *wmemmove(wchar_t *, const wchar_t *, size_t);
wchar_t *wmemchr(const wchar_t *, wchar_t, size_t), *wmemset(wchar_t *, wchar_t, size_t);
wchar_t *wcschr(const wchar_t *, wchar_t), *wcsrchr(const wchar_t *, wchar_t);
wchar_t *wcspbrk(const wchar_t *, const wchar_t *), *wcsstr(const wchar_t *, const wchar_t *);
wchar_t *wcstok(wchar_t *, const wchar_t *, wchar_t **);
int wcscmp(const wchar_t *, const wchar_t *), wcsncmp(const wchar_t *, const wchar_t *, size_t);
int wcscoll(const wchar_t *, const wchar_t *), wmemcmp(const wchar_t *, const wchar_t *, size_t);
size_t wcscspn(const wchar_t *, const wchar_t *), wcsspn(const wchar_t *, const wchar_t *);
size_t wcslen(const wchar_t *), wcsxfrm(wchar_t *, const wchar_t *, size_t);
size_t wcsftime(wchar_t *, size_t, const wchar_t *, const struct tm *);

wint_t btowc(int);
int mbsinit(const mbstate_t *), wctob(wint_t);
size_t mbrlen(const char *, size_t, mbstate_t *), wcrtomb(char *, wchar_t, mbstate_t *);
size_t mbrtowc(wchar_t *, const char *, size_t, mbstate_t *);
size_t mbsrtowcs(wchar_t *, const char **, size_t, mbstate_t *);
size_t wcsrtombs(char *, const wchar_t **, size_t, mbstate_t *);

#endif
