"""The macros that are defined before the first line is read."""

from __future__ import annotations

from saphir import __version__
from saphir.ir.target import Target
from saphir.support.options import Options

# Each year that `-std=` accepts, and its `__STDC_VERSION__`.
STANDARD_VERSIONS = {
    "89": "",
    "90": "",
    "99": "199901L",
    "11": "201112L",
    "17": "201710L",
    "18": "201710L",
    "23": "202311L",
}

_ORDERS = ("RELAXED", "CONSUME", "ACQUIRE", "RELEASE", "ACQ_REL", "SEQ_CST")
_LOCK_FREE = "BOOL CHAR CHAR16_T CHAR32_T WCHAR_T SHORT INT LONG LLONG POINTER"
_CONSTANT = {
    "__STDC__": "1",
    "__STDC_EMBED_NOT_FOUND__": "0",
    "__STDC_EMBED_FOUND__": "1",
    "__STDC_EMBED_EMPTY__": "2",
    "__STDC_UTF_16__": "1",
    "__STDC_UTF_32__": "1",
    "__saphir__": "1",
    "__VERSION__": f'"saphir {__version__}"',
    # Libraries choose features by this. It is the last release whose extensions we mostly have.
    "__GNUC__": "8",
    "__GNUC_MINOR__": "5",
    "__GNUC_PATCHLEVEL__": "0",
    "__GCC_IEC_559": "2",
    "__GCC_IEC_559_COMPLEX": "2",
    "__FLT_EVAL_METHOD_TS_18661_3__": "0",
    "__GCC_ATOMIC_TEST_AND_SET_TRUEVAL": "1",
    **{f"__ATOMIC_{order}": str(number) for number, order in enumerate(_ORDERS)},
    **{f"__GCC_ATOMIC_{type}_LOCK_FREE": "2" for type in _LOCK_FREE.split()},
    **{f"__GCC_HAVE_SYNC_COMPARE_AND_SWAP_{size}": "1" for size in (1, 2, 4, 8)},
    "__USER_LABEL_PREFIX__": "",
    "__REGISTER_PREFIX__": "",
    "__CHAR_BIT__": "8",
    "__SIZEOF_POINTER__": "8",
    "__BIGGEST_ALIGNMENT__": "16",
    "__ORDER_LITTLE_ENDIAN__": "1234",
    "__ORDER_BIG_ENDIAN__": "4321",
    "__ORDER_PDP_ENDIAN__": "3412",
    "__BYTE_ORDER__": "__ORDER_LITTLE_ENDIAN__",
    "__FLOAT_WORD_ORDER__": "__ORDER_LITTLE_ENDIAN__",
    "__FLT_RADIX__": "2",
    "__FLT_EVAL_METHOD__": "0",
    "__FINITE_MATH_ONLY__": "0",
    "__PIC__": "2",
    "__pic__": "2",
    "__WCHAR_MIN__": "(-__WCHAR_MAX__ - 1)",
    "__WINT_MIN__": "0U",
    "__SIG_ATOMIC_MIN__": "(-__SIG_ATOMIC_MAX__ - 1)",
}

# Each integer type's width, the suffix of its constants, and the names that stand for it.
_INTEGERS = {
    "signed char": (8, "", "SCHAR INT8 INT_LEAST8 INT_FAST8"),
    "unsigned char": (8, "", "UINT8 UINT_LEAST8 UINT_FAST8"),
    "short int": (16, "", "SHRT INT16 INT_LEAST16"),
    "short unsigned int": (16, "", "UINT16 UINT_LEAST16 CHAR16"),
    "int": (32, "", "INT INT32 INT_LEAST32 WCHAR SIG_ATOMIC"),
    "unsigned int": (32, "U", "UINT32 UINT_LEAST32 CHAR32 WINT"),
    "long int": (
        64,
        "L",
        "LONG INT64 INT_LEAST64 INT_FAST16 INT_FAST32 INT_FAST64 INTMAX INTPTR PTRDIFF",
    ),
    "long unsigned int": (
        64,
        "UL",
        "UINT64 UINT_LEAST64 UINT_FAST16 UINT_FAST32 UINT_FAST64 UINTMAX UINTPTR SIZE",
    ),
    "long long int": (64, "LL", "LONG_LONG"),
}
_SIZES = {
    2: "SHORT",
    4: "INT FLOAT WCHAR_T WINT_T",
    8: "LONG LONG_LONG DOUBLE SIZE_T PTRDIFF_T",
    16: "INT128 FLOAT128",
}

# By a floating type's width: its precision in bits, and C's `MAX_EXP`.
_FLOAT_FORMATS = {32: (24, 128), 64: (53, 1024), 80: (64, 16384), 128: (113, 16384)}
_LOG10_OF_2 = 0.3010299956639812


def is_strict(options: Options) -> bool:
    """Is this ISO C, without the GNU extensions that conflict with it?"""
    return not options.standard.startswith("gnu")


def predefined_macros(target: Target, options: Options) -> dict[str, str]:
    macros = _CONSTANT | _integer_macros(target)
    macros |= _float_macros("FLT", 32, "F") | _float_macros("DBL", 64, "")
    macros |= _float_macros("LDBL", target.long_double.bits, "L")
    widest = max(target.long_double.bits, 80)
    for name, bits in (("32", 32), ("64", 64), ("128", 128), ("32x", 64), ("64x", widest)):
        macros |= _float_macros("FLT" + name.upper(), bits, "F" + name)
    macros["__DECIMAL_DIG__"] = macros["__LDBL_DECIMAL_DIG__"]
    macros["__SIZEOF_LONG_DOUBLE__"] = "8" if target.long_double.bits == 64 else "16"
    version = STANDARD_VERSIONS[options.standard[-2:]]
    if version:
        macros["__STDC_VERSION__"] = version
    macros["__STDC_HOSTED__"] = str(int(options.hosted))
    is_old = options.gnu89_inline or not version
    macros["__GNUC_GNU_INLINE__" if is_old else "__GNUC_STDC_INLINE__"] = "1"
    if options.for_size:
        macros["__OPTIMIZE_SIZE__"] = "1"
    macros["__OPTIMIZE__" if options.level else "__NO_INLINE__"] = "1"
    if options.openmp:
        macros["_OPENMP"] = "201511"
    if options.finite_math:
        macros["__FINITE_MATH_ONLY__"] = "1"
    if options.approximate_math:
        macros["__FAST_MATH__"] = "1"
    if not options.pic:
        macros["__PIE__"] = macros["__pie__"] = "2"
    if target.long_size == 8:
        macros["__LP64__"] = macros["_LP64"] = "1"
    if not target.wchar_is_signed:
        macros["__WCHAR_MIN__"] = "0U" if target.wchar_size == 4 else "0"
        macros |= _alike(macros, "WCHAR", f"UINT{8 * target.wchar_size}")
    if target.wchar_size == 2:
        macros |= _alike(macros, "WINT", "UINT16")
        macros |= {"__WINT_MIN__": "0", "__SIZEOF_WCHAR_T__": "2", "__SIZEOF_WINT_T__": "2"}
    if not target.char_is_signed:
        macros["__CHAR_UNSIGNED__"] = "1"
    macros |= target.macros
    if not options.predefines:
        return {name: body for name, body in macros.items() if name.startswith("__STDC")}
    if is_strict(options):
        macros["__STRICT_ANSI__"] = "1"
        # Names such as `linux` belong to the user.
        return {name: body for name, body in macros.items() if name[0] == "_"}
    return macros


def _alike(macros: dict[str, str], name: str, model: str) -> dict[str, str]:
    return {f"__{name}_{f}__": macros[f"__{model}_{f}__"] for f in ("TYPE", "MAX", "WIDTH")}


def _integer_macros(target: Target) -> dict[str, str]:
    macros = {}
    for type, (bits, suffix, names) in _INTEGERS.items():
        if target.long_size == 4 and suffix in ("L", "UL"):
            type, suffix = "long " + type, suffix + "L"
        largest = (1 << (bits if "unsigned" in type else bits - 1)) - 1
        for name in names.split():
            macros[f"__{name}_TYPE__"] = type
            macros[f"__{name}_MAX__"] = f"{largest:#x}{suffix}"
            macros[f"__{name}_WIDTH__"] = str(bits)
            if name.removeprefix("U").removeprefix("INT") in (str(bits), "MAX"):
                macros[f"__{name}_C(c)"] = f"c ## {suffix}" if suffix else "c"
    for size, names in _SIZES.items():
        for name in names.split():
            macros[f"__SIZEOF_{name}__"] = str(size)
    if target.long_size == 4:
        macros |= {"__LONG_MAX__": "0x7fffffffL", "__LONG_WIDTH__": "32", "__SIZEOF_LONG__": "4"}
        for fast in ("INT_FAST16", "INT_FAST32", "UINT_FAST16", "UINT_FAST32"):
            macros |= _alike(macros, fast, fast.partition("_")[0] + "32")
    return macros


def _float_macros(prefix: str, width: int, suffix: str) -> dict[str, str]:
    """Work out the characteristics of a binary format by the formulas of C17 5.2.4.2.2."""
    precision, max_exponent = _FLOAT_FORMATS[width]
    min_exponent = 3 - max_exponent
    values = {
        "MANT_DIG": precision,
        "DIG": int((precision - 1) * _LOG10_OF_2),
        "DECIMAL_DIG": int(precision * _LOG10_OF_2) + 2,
        "MAX_EXP": max_exponent,
        "MIN_EXP": f"({min_exponent})",
        "MAX_10_EXP": int(max_exponent * _LOG10_OF_2),
        "MIN_10_EXP": f"({int((min_exponent - 1) * _LOG10_OF_2)})",
        "MAX": f"{(1 << precision) - 1:#x}p{max_exponent - precision}{suffix}",
        "MIN": f"0x1p{min_exponent - 1}{suffix}",
        "DENORM_MIN": f"0x1p{min_exponent - precision}{suffix}",
        "EPSILON": f"0x1p{1 - precision}{suffix}",
        "HAS_DENORM": 1,
        "HAS_INFINITY": 1,
        "HAS_QUIET_NAN": 1,
    }
    return {f"__{prefix}_{name}__": str(value) for name, value in values.items()}
