"""The names of GNU C's builtins, and the prototypes of those that are called like functions."""

from __future__ import annotations

from saphir.frontend.c.words import words

PREFIX = "__builtin_"

# A prototype is a letter for the result, then one for each parameter:
#   v void     i int    u unsigned   l long   m unsigned long   q long long   y unsigned long long
#   h unsigned short    f float      d double e long double     p void *      k const void *
#   c char *   s const char *        I int *  D double *        a va_list     . the rest


def _table(text: str) -> dict[str, str]:
    return {name: prototype for name, _, prototype in (w.partition(":") for w in text.split())}


def _with_variants(table: dict[str, str], old: str, variants: dict[str, str]) -> dict[str, str]:
    """Add a function for each suffix in `variants`, which takes its letter in place of `old`."""
    result = dict(table)
    for name, prototype in table.items():
        for suffix, new in variants.items():
            result[name + suffix] = prototype.replace(old, new)
    return result


_FLOAT_VARIANTS = {"f": "f", "l": "e"}

# `__builtin_X` calls the library's X, which the program need not declare.
LIBRARY = _table(
    """abort:v abs:ii calloc:pmm exit:vi _exit:vi _Exit:vi free:vp labs:ll llabs:qq malloc:pm
    realloc:ppm aligned_alloc:pmm bcmp:ikkm bcopy:vkpm bzero:vpm memchr:pkim memcmp:ikkm memcpy:ppkm
    memmove:ppkm mempcpy:ppkm memset:ppim stpcpy:ccs stpncpy:ccsm strcasecmp:iss strcat:ccs
    strchr:csi strcmp:iss strcpy:ccs strcspn:mss strdup:cs strlen:ms strncasecmp:issm strncat:ccsm
    strncmp:issm strncpy:ccsm strndup:csm strnlen:msm strpbrk:css strrchr:csi strspn:mss strstr:css
    printf:is. fprintf:ips. sprintf:ics. snprintf:icms. sscanf:iss. vprintf:isa vfprintf:ipsa
    vsprintf:icsa vsnprintf:icmsa putchar:ii puts:is fputc:iip fputs:isp fwrite:mkmmp isalnum:ii
    isalpha:ii isdigit:ii islower:ii isprint:ii isspace:ii isupper:ii isxdigit:ii tolower:ii
    toupper:ii modf:ddD"""
) | _with_variants(
    _table(
        """acos:dd acosh:dd asin:dd asinh:dd atan:dd atan2:ddd atanh:dd cbrt:dd ceil:dd copysign:ddd
        cos:dd cosh:dd erf:dd erfc:dd exp:dd exp2:dd expm1:dd fabs:dd fdim:ddd floor:dd fma:dddd
        fmax:ddd fmin:ddd fmod:ddd frexp:ddI hypot:ddd ilogb:id ldexp:ddi lgamma:dd llrint:qd
        llround:qd log:dd log10:dd log1p:dd log2:dd logb:dd lrint:ld lround:ld nearbyint:dd
        nextafter:ddd pow:ddd remainder:ddd rint:dd round:dd scalbn:ddi sin:dd sinh:dd sqrt:dd
        tan:dd tanh:dd tgamma:dd trunc:dd"""
    ),
    "d",
    _FLOAT_VARIANTS,
)

# These become instructions. Each has the prototype, and the name that its variants share.
INTRINSICS: dict[str, tuple[str, str]] = {
    **{
        name + suffix: ("i" + letter, name)
        for name in ("clz", "ctz", "popcount", "parity", "ffs", "clrsb")
        for suffix, letter in (("", "u"), ("l", "m"), ("ll", "y"))
    },
    **{
        name + suffix: ("i" + letter, name)
        for name in ("isnan", "isinf", "signbit")
        for suffix, letter in _FLOAT_VARIANTS.items()
    },
    "bswap16": ("hh", "bswap"),
    "bswap32": ("uu", "bswap"),
    "bswap64": ("mm", "bswap"),
    "alloca": ("pm", "alloca"),
    "expect": ("lll", "expect"),
    "trap": ("v", "trap"),
    "unreachable": ("v", "unreachable"),
}

# The floating constants, each with the letter of its type.
FLOAT_CONSTANTS = _with_variants(_table("huge_val:d inf:d nan:d nans:d"), "d", _FLOAT_VARIANTS)

# These take any floating type.
CLASSIFIERS = frozenset(["isfinite", "isinf", "isinf_sign", "isnan", "isnormal", "signbit"])
COMPARISONS = frozenset(
    ["isgreater", "isgreaterequal", "isless", "islessequal", "islessgreater", "isunordered"]
)

# Each has its operator, and the letter of its operands' type unless it takes any.
OVERFLOW: dict[str, tuple[str, str]] = {
    f"{sign}{name}{suffix}_overflow": (operator, letter)
    for name, operator in (("add", "+"), ("sub", "-"), ("mul", "*"))
    for sign, suffix, letter in (
        ("", "", ""),
        ("s", "", "i"),
        ("s", "l", "l"),
        ("s", "ll", "q"),
        ("u", "", "u"),
        ("u", "l", "m"),
        ("u", "ll", "y"),
    )
}

# These have rules, or even a syntax, of their own.
_SPECIAL = words(
    "assume_aligned choose_expr classify_type constant_p expect_with_probability fpclassify "
    "object_size offsetof prefetch types_compatible_p va_arg va_copy va_end va_start"
)
_GROUPS = (LIBRARY, INTRINSICS, FLOAT_CONSTANTS, CLASSIFIERS, COMPARISONS, OVERFLOW, _SPECIAL)


def is_builtin(name: str) -> bool:
    """Answer `__has_builtin`."""
    return name.startswith(PREFIX) and any(name[len(PREFIX) :] in group for group in _GROUPS)
