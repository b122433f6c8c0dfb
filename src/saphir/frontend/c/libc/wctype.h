/* <wctype.h>: wide character classification (C17 7.30). */

#ifndef _SAPHIR_LIBC_WCTYPE_H
#define _SAPHIR_LIBC_WCTYPE_H

#include <saphir_wide.h>

typedef __SAPHIR_BY_SYSTEM(const int *, unsigned short, int) wctrans_t;
typedef __SAPHIR_BY_SYSTEM(unsigned long, unsigned short, unsigned) wctype_t;

int iswalnum(wint_t), iswalpha(wint_t), iswblank(wint_t), iswcntrl(wint_t), iswdigit(wint_t);
int iswgraph(wint_t), iswlower(wint_t), iswprint(wint_t), iswpunct(wint_t), iswspace(wint_t);
int iswupper(wint_t), iswxdigit(wint_t), iswctype(wint_t, wctype_t);
wint_t towlower(wint_t), towupper(wint_t), towctrans(wint_t, wctrans_t);
wctrans_t wctrans(const char *);
wctype_t wctype(const char *);

#endif
