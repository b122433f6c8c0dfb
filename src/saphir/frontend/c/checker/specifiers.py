"""The types that keywords name (C17 6.7.2), and the typedefs that are built in."""

from __future__ import annotations

from saphir.frontend.c import types
from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.entities import Typedef
from saphir.frontend.c.syntax import Specifiers
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.types import CType, UnsupportedType
from saphir.support.diagnostics import CompileError

_FLOAT16 = UnsupportedType("_Float16", 2, 2)


def _key(words: list[str]) -> str:
    """The order of the words does not matter."""
    return words[0] if len(words) == 1 else " ".join(sorted(words))


_NAMED = {
    _key(spelling.split()): type
    for type, spellings in (
        (types.VOID, "void"),
        (types.BOOL, "_Bool"),
        (types.SIGNED_CHAR, "signed char"),
        (types.UNSIGNED_CHAR, "unsigned char"),
        (types.SHORT, "short, signed short, short int, signed short int"),
        (types.UNSIGNED_SHORT, "unsigned short, unsigned short int"),
        (types.INT, "int, signed, signed int"),
        (types.UNSIGNED, "unsigned, unsigned int"),
        (types.LONG, "long, signed long, long int, signed long int"),
        (types.UNSIGNED_LONG, "unsigned long, unsigned long int"),
        (types.LONG_LONG, "long long, signed long long, long long int, signed long long int"),
        (types.UNSIGNED_LONG_LONG, "unsigned long long, unsigned long long int"),
        (types.FLOAT, "float"),
        (types.DOUBLE, "double"),
        (types.INT128, "__int128, signed __int128"),
        (types.UNSIGNED_INT128, "unsigned __int128"),
        (_FLOAT16, "_Float16"),
        (types.FLOAT32, "_Float32"),
        (types.FLOAT32X, "_Float32x"),
        (types.FLOAT64, "_Float64"),
        (types.FLOAT128, "_Float128"),
    )
    for spelling in spellings.split(",")
}


def named_type(checker: Checker, specifiers: Specifiers, words: list[str]) -> CType | None:
    """Return the type that these keywords name together, or None for `__auto_type`."""
    if not words:
        if specifiers.is_constexpr or (specifiers.storage == "auto" and checker.is_c23):
            specifiers.storage = specifiers.storage.replace("auto", "")
            return None
        specifiers.is_implicit = True
        return types.INT
    if specifiers.type is None:
        key = _key(words)
        if key in _NAMED:
            type = _NAMED[key]
            return checker.longs[type.signed] if type.rank == types.LONG.rank else type
        if key == "char":
            return checker.char
        if key == "double long":
            return checker.long_double
        if key == "_Float64x":
            return checker.float64x
        if key == "__auto_type":
            return None
        if words.count("_Complex") == 1:
            others = [word for word in words if word != "_Complex"]
            part = named_type(checker, specifiers, others or ["double"])
            if part is not None and part.is_arithmetic:
                return types.complex_of(part)
    raise CompileError("two or more types in one declaration", specifiers.token)


def qualified(type: CType, qualifiers: int, token: Token) -> CType:
    if qualifiers & types.ATOMIC and isinstance(type, (types.ArrayType, types.FunctionType)):
        raise CompileError(f"'{type}' cannot be atomic", token)
    return types.qualify(type, qualifiers)


def declare_builtin_typedefs(checker: Checker, token: Token) -> None:
    for name, type in (
        ("__builtin_va_list", checker.va_list),
        ("__int128_t", types.INT128),
        ("__uint128_t", types.UNSIGNED_INT128),
        ("__float80", checker.float64x),
        ("__float128", types.FLOAT128),
    ):
        checker.scopes.declare(name, Typedef(name, type, token))
