"""Compares the arguments of `printf`, `scanf` and their kin with the format string."""

from __future__ import annotations

import re

from saphir.frontend.c import builtins, tree, types
from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.entities import Function
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Expr
from saphir.frontend.c.types import CType, FunctionType, PointerType, pointer_to
from saphir.frontend.c.warnings.walk import as_written

# The library's functions need no attribute. The format is their last named parameter.
_LIBRARY = re.compile(r"(?:__)?(?:f|s|sn|d|as)?(printf|scanf)(?:_chk)?")
_LENGTH = r"(?P<length>hh|ll|w(?:f?\d+)|DD|[hlqLjzZtHD]|)"
_DIRECTIVES = {
    "printf": re.compile(
        rf"%(?P<index>\d+\$)?[-+ #0'I]*(?P<width>\*(?:\d+\$)?|\d*)"
        rf"(?:\.(?P<precision>\*(?:\d+\$)?|\d*))?{_LENGTH}(?P<letter>.?)",
        re.DOTALL,
    ),
    "scanf": re.compile(
        rf"%(?P<index>\d+\$)?['I]*(?P<skips>\*?)['I]*\d*(?P<allocates>m?){_LENGTH}"
        r"(?P<letter>\[\^?\]?[^\]]*\]|.?)",
        re.DOTALL,
    ),
}
_INTEGERS = {
    "hh": (types.SIGNED_CHAR, types.UNSIGNED_CHAR),
    "h": (types.SHORT, types.UNSIGNED_SHORT),
    "": (types.INT, types.UNSIGNED),
    **dict.fromkeys("ljzZt", (types.LONG, types.UNSIGNED_LONG)),
    **dict.fromkeys(("ll", "q", "L"), (types.LONG_LONG, types.UNSIGNED_LONG_LONG)),
}


def check_call(checker: Checker, call: tree.Call) -> None:
    callee = tree.callee_of(call)
    style, index, first = _convention(callee) if callee else ("", 0, 0)
    if style not in _DIRECTIVES or not 0 < index <= len(call.args):
        return
    format, args = call.args[index - 1], call.args[first - 1 :] if first else None
    if args and isinstance(tree.without_casts(args[-1]), tree.Query):
        return  # `__builtin_va_arg_pack` stands for any number of them.
    literal = tree.without_casts(format)
    literal = literal.operand if isinstance(literal, tree.AddressOf) else literal
    if isinstance(literal, tree.StringLiteral):
        text = literal.data.partition(b"\0")[0].decode("latin-1")
        if isinstance(literal.type, types.ArrayType) and literal.type.element.size == 1:
            _Format(checker, style, literal.token, args).check(text)
    elif args == [] and _is_surely_variable(literal):
        message = "the format is not a string literal, and has no arguments"
        if checker.is_on("format"):
            checker.warn(message, format.token, "format-security")


def _convention(function: Function) -> tuple[str, int, int]:
    """Return the style, and the numbers of the format and of its first argument, or 0."""
    if function.format is not None:
        return function.format
    match, type = _LIBRARY.fullmatch(function.name.removeprefix(builtins.PREFIX)), function.type
    is_own = function.is_defined and not function.token.source.is_system
    if match and not is_own and isinstance(type, FunctionType) and type.is_variadic:
        return match[1], len(type.params), len(type.params) + 1
    return "", 0, 0


def _is_surely_variable(format: Expr) -> bool:
    """A constant may hold a literal, and a call such as `gettext` may stand for one."""
    is_place = isinstance(format, (tree.Name, tree.Member, tree.Dereference))
    return is_place and not format.type.qualifiers & types.CONST


class _Format:
    """`args` is None where they come in a `va_list`."""

    def __init__(self, checker: Checker, style: str, token: Token, args: list[Expr] | None) -> None:
        self.checker, self.style, self.token, self.args = checker, style, token, args
        self.count = 0  # Of the arguments that are used up.

    def check(self, text: str) -> None:
        for match in _DIRECTIVES[self.style].finditer(text):
            if not self._directive(match):
                return
        if self.args is not None and self.count < len(self.args):
            token = self.args[self.count].token
            self.checker.warn("the format has no use for this argument", token, "format-extra-args")

    def _directive(self, match: re.Match[str]) -> bool:
        """Return whether it is still clear which argument comes next."""
        spelled, length, letter = match[0], match["length"], match["letter"][:1]
        if letter == "%" or (letter == "m" and self.style == "printf"):
            return True
        if length.startswith(("w", "H", "D")):
            return False
        if not letter or match["letter"] == "[":
            self.checker.warn(f"the format ends within '{spelled}'", self.token, "format")
            return False
        wanted = self._wanted(length, letter)
        if wanted is None:
            self.checker.warn(f"unknown conversion '{spelled}' in the format", self.token, "format")
            return False
        if self.style == "scanf":
            wanted = pointer_to(wanted) if match["allocates"] else wanted
            return bool(match["skips"]) or self._take(spelled, match["index"], wanted, True)
        for star in (match["width"], match["precision"]):
            if star and star[0] == "*" and not self._take(spelled, star[1:], types.INT, False):
                return False
        return self._take(spelled, match["index"], wanted, letter == "n")

    def _wanted(self, length: str, letter: str) -> CType | None:
        checker, is_scanf = self.checker, self.style == "scanf"
        type: CType | None
        if letter in "diouxXbBn" and length in _INTEGERS:
            type = _INTEGERS[length][letter not in "din"]
            if type.rank == types.LONG.rank:
                type = (checker.longs if length == "l" else checker.words)[type.signed]
            return pointer_to(type) if is_scanf or letter == "n" else type.promoted
        if letter in "aAeEfFgG":
            plain = types.FLOAT if is_scanf else types.DOUBLE
            longest = dict.fromkeys(("L", "ll", "q"), checker.long_double)
            type = {"": plain, "l": types.DOUBLE, **longest}.get(length)
        elif letter in ("cCsS[" if is_scanf else "cCsS") and length in ("", "l"):
            type = checker.wchar if length or letter in "CS" else checker.char
            if not is_scanf:
                return type.promoted if letter in "cC" else pointer_to(type)
        else:
            type = types.VOID_POINTER if letter == "p" and not length else None
        return pointer_to(type) if type and is_scanf else type

    def _take(self, spelled: str, index: str | None, wanted: CType, is_written: bool) -> bool:
        if self.args is None:
            return True
        number = int(index[:-1][:9]) if index else self.count + 1
        self.count = max(self.count, number)
        expectation = f"'{spelled}' expects an argument of type '{wanted}'"
        if not 0 < number <= len(self.args):
            self.checker.warn(f"{expectation}, but none is left", self.token, "format")
            return False
        arg = self.args[number - 1]
        if not _suits(arg, wanted, is_written):
            given = as_written(arg).type.plain
            self.checker.warn(f"{expectation}, not '{given}'", arg.token, "format")
        return True


def _suits(arg: Expr, wanted: CType, is_written: bool) -> bool:
    given = arg.type
    if not isinstance(wanted, PointerType):
        # gcc gives a wide bit-field a type of its own, and we do not.
        is_bits = tree.is_bit_field(arg) and wanted.is_integer
        return is_bits or _is_alike(given, wanted)
    if not isinstance(given, PointerType):
        return False
    if is_written and given.target.qualifiers & types.CONST:
        return False
    return wanted.target is types.VOID or _is_alike(given.target, wanted.target)


def _is_alike(given: CType, wanted: CType) -> bool:
    """Signedness does not matter."""
    if isinstance(wanted, PointerType):
        return isinstance(given, PointerType)
    if wanted.is_integer:
        return given.is_integer and given.rank == wanted.rank
    return given.is_floating and given.ir is wanted.ir
