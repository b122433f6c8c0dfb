"""The names of GNU C's builtins, and the prototypes of those that are called like functions."""

from __future__ import annotations

from saphir.frontend.c.words import words

PREFIX = "__builtin_"

# A prototype is a letter for the result, then one for each parameter:
#   v void     i int    u unsigned   l long   n unsigned long   q long long   y unsigned long long
#   h unsigned short    o unsigned __int128   p void *          k const void *
#   c char *   s const char *        I int *  a va_list         . the rest
#   f float    d double e long double         F D E pointers to those   x z w their complex types
#   m size_t   t ptrdiff_t


def _table(text: str) -> dict[str, str]:
    return {name: prototype for name, _, prototype in (w.partition(":") for w in text.split())}


def _with_variants(table: dict[str, str]) -> dict[str, str]:
    """Add the twins of each function for `float` and for `long double`."""
    result = dict(table)
    for suffix, letters in (("f", "fFx"), ("l", "eEw")):
        replaced = str.maketrans("dDz", letters)
        result |= {name + suffix: letters.translate(replaced) for name, letters in table.items()}
    return result


_FLOAT_VARIANTS = {"f": "f", "l": "e"}
_FLOAT_SUFFIXES = ("", "f", "l", "q", "f32", "f64", "f128", "f32x", "f64x")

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
    toupper:ii isascii:ii isblank:ii iscntrl:ii isgraph:ii ispunct:ii toascii:ii imaxabs:tt
    index:csi rindex:csi putc:iip scanf:is. fscanf:ips. vsscanf:issa posix_memalign:ipmm fork:i
    __memcpy_chk:ppkmm __memmove_chk:ppkmm __mempcpy_chk:ppkmm __memset_chk:ppimm
    __strcpy_chk:ccsm __stpcpy_chk:ccsm __strcat_chk:ccsm __strncpy_chk:ccsmm __stpncpy_chk:ccsmm
    __strncat_chk:ccsmm __sprintf_chk:icims. __snprintf_chk:icmims. __vsprintf_chk:icimsa
    __vsnprintf_chk:icmimsa __printf_chk:iis. __fprintf_chk:ipis. __vprintf_chk:iisa
    __vfprintf_chk:ipisa _setjmp:ip _longjmp:vpi"""
) | _with_variants(
    _table(
        """acos:dd acosh:dd asin:dd asinh:dd atan:dd atan2:ddd atanh:dd cbrt:dd ceil:dd copysign:ddd
        cos:dd cosh:dd erf:dd erfc:dd exp:dd exp2:dd expm1:dd fabs:dd fdim:ddd floor:dd fma:dddd
        fmax:ddd fmin:ddd fmod:ddd frexp:ddI hypot:ddd ilogb:id ldexp:ddi lgamma:dd llrint:qd
        llround:qd log:dd log10:dd log1p:dd log2:dd logb:dd lrint:ld lround:ld nearbyint:dd
        nextafter:ddd pow:ddd remainder:ddd rint:dd round:dd scalbn:ddi sin:dd sinh:dd sqrt:dd
        tan:dd tanh:dd tgamma:dd trunc:dd exp10:dd finite:id modf:ddD nexttoward:dde remquo:dddI
        roundeven:dd scalbln:ddl sincos:vdDD cabs:dz cacos:zz cacosh:zz carg:dz casin:zz casinh:zz
        catan:zz catanh:zz ccos:zz ccosh:zz cexp:zz cimag:dz clog:zz conj:zz cpow:zzz cproj:zz
        creal:dz csin:zz csinh:zz csqrt:zz ctan:zz ctanh:zz"""
    )
)
# These are the plain function where no overflow is possible or none could be seen. The last
# argument is the room in the buffer. For those marked true, the one before is what they write.
CHECKED = {
    f"__{name}_chk": name.startswith("mem") or name.endswith("ncpy")
    for name in words("memcpy memmove mempcpy memset stpcpy stpncpy strcat strcpy strncat strncpy")
}
# The library's functions that take a complex number apart, and that need no call.
COMPLEX_PARTS = words("cimag cimagf cimagl conj conjf conjl creal crealf creall")

# These become instructions. Each has the prototype, and the name that its variants share.
INTRINSICS: dict[str, tuple[str, str]] = {
    **{
        name + suffix: ("i" + letter, name)
        for name in ("clz", "ctz", "popcount", "parity", "ffs", "clrsb")
        for suffix, letter in (("", "u"), ("l", "n"), ("ll", "y"))
    },
    **{
        name + suffix: ("i" + letter, name)
        for name in ("isnan", "isinf", "signbit")
        for suffix, letter in _FLOAT_VARIANTS.items()
    },
    "bswap16": ("hh", "bswap"),
    "bswap32": ("uu", "bswap"),
    "bswap64": ("mm", "bswap"),
    "bswap128": ("oo", "bswap"),
    "alloca": ("pm", "alloca"),
    "expect": ("lll", "expect"),
    "trap": ("v", "trap"),
    "unreachable": ("v", "unreachable"),
}

# These exist for every floating type. Each has the name that its variants share, and its suffix.
FLOATING = {
    name + suffix: (name, suffix)
    for name in ("copysign", "fabs", "huge_val", "inf", "nan", "nans", "powi")
    for suffix in _FLOAT_SUFFIXES
}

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
        ("u", "l", "n"),
        ("u", "ll", "y"),
    )
} | {"add_overflow_p": ("+", ""), "sub_overflow_p": ("-", ""), "mul_overflow_p": ("*", "")}

# These have rules of their own, and take from this many to that many arguments.
_MANY = 1 << 16
ARITIES = {
    name: (least, most)
    for least, most, names in (
        (0, 0, "FILE FUNCTION LINE unwind_init va_arg_pack va_arg_pack_len"),
        (1, 1, "classify_type constant_p extract_return_addr frame_address frob_return_addr"),
        (1, 1, "return_address setjmp va_end"),
        (0, 0, "cpu_init"),
        (1, 1, "cpu_is cpu_supports"),
        (2, _MANY, "ir"),
        (3, _MANY, "ir_as"),
        (1, 3, "prefetch"),
        (1, _MANY, "va_start"),
        (2, 2, "alloca_with_align complex dynamic_object_size longjmp object_size va_copy"),
        (2, 2, "__clear_cache"),
        (2, 3, "assume_aligned shuffle"),
        (3, 3, "choose_expr expect_with_probability"),
        (3, _MANY, "shufflevector tgmath"),
        (6, 6, "fpclassify"),
    )
    for name in names.split()
}
# These have a syntax of their own.
_PARSED = words("convertvector offsetof types_compatible_p va_arg")
_GROUPS = (LIBRARY, INTRINSICS, FLOATING, CLASSIFIERS, COMPARISONS, OVERFLOW, ARITIES, _PARSED)

ATOMIC_PREFIXES = ("__atomic_", "__sync_", "__saphir_atomic_")


def is_builtin(name: str) -> bool:
    """Answer `__has_builtin`."""
    if name.startswith(ATOMIC_PREFIXES):
        from saphir.frontend.c.atomic_builtins import find

        return find(name) is not None
    return name.startswith(PREFIX) and any(name[len(PREFIX) :] in group for group in _GROUPS)
