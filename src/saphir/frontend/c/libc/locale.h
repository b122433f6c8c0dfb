/* <locale.h>: localization (C17 7.11). */

#ifndef _SAPHIR_LIBC_LOCALE_H
#define _SAPHIR_LIBC_LOCALE_H

#include <saphir_types.h>

#define LC_CTYPE __SAPHIR_BY_SYSTEM(0, 2, 2)
#define LC_NUMERIC __SAPHIR_BY_SYSTEM(1, 4, 4)
#define LC_TIME __SAPHIR_BY_SYSTEM(2, 5, 5)
#define LC_COLLATE __SAPHIR_BY_SYSTEM(3, 1, 1)
#define LC_MONETARY __SAPHIR_BY_SYSTEM(4, 3, 3)
#ifndef _WIN32
#define LC_MESSAGES __SAPHIR_BY_SYSTEM(5, , 6)
#endif
#define LC_ALL __SAPHIR_BY_SYSTEM(6, 0, 0)

struct lconv {
    char *decimal_point, *thousands_sep, *grouping;
    char *int_curr_symbol, *currency_symbol;
    char *mon_decimal_point, *mon_thousands_sep, *mon_grouping;
    char *positive_sign, *negative_sign;
    char int_frac_digits, frac_digits;
    char p_cs_precedes, p_sep_by_space, n_cs_precedes, n_sep_by_space;
    char p_sign_posn, n_sign_posn;
#if defined __APPLE__
    char int_p_cs_precedes, int_n_cs_precedes, int_p_sep_by_space, int_n_sep_by_space;
    char int_p_sign_posn, int_n_sign_posn;
#elif !defined _WIN32
    char int_p_cs_precedes, int_p_sep_by_space, int_n_cs_precedes, int_n_sep_by_space;
    char int_p_sign_posn, int_n_sign_posn;
#endif
};

char *setlocale(int, const char *);
struct lconv *localeconv(void);

#endif
