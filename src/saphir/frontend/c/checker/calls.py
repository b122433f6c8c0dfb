"""Calls of GNU's builtins, and of functions that nothing declares."""

from __future__ import annotations

from saphir.frontend.c import builtins, constants, tree, types
from saphir.frontend.c.checker import operands
from saphir.frontend.c.checker.conversions import (
    common_type,
    convert,
    integer_constant,
    require_usable,
    rvalue,
)
from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.entities import EXTERNAL, Function
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Constant, Expr, Intrinsic
from saphir.frontend.c.types import INT, VOID, CType, FunctionType, PointerType, pointer_to
from saphir.ir import floats, ops, semantics
from saphir.support.diagnostics import CompileError

_LETTERS = {
    "v": VOID,
    "h": types.UNSIGNED_SHORT,
    "i": INT,
    "u": types.UNSIGNED,
    "l": types.LONG,
    "m": types.UNSIGNED_LONG,
    "q": types.LONG_LONG,
    "y": types.UNSIGNED_LONG_LONG,
    "f": types.FLOAT,
    "d": types.DOUBLE,
    "p": types.VOID_POINTER,
    "k": pointer_to(types.qualify(VOID, types.CONST)),
    "I": pointer_to(INT),
    "D": pointer_to(types.DOUBLE),
}
_NEVER_RETURN = frozenset(["abort", "exit", "_exit", "_Exit"])
_FOLDABLE = {"clz": ops.CLZ, "ctz": ops.CTZ, "popcount": ops.POPCOUNT, "bswap": ops.BSWAP}
_ORDERINGS = {"isgreater": ">", "isgreaterequal": ">=", "isless": "<", "islessequal": "<="}
# The least and the most arguments of the builtins that have rules of their own.
_ARITIES = {
    "assume_aligned": (2, 3),
    "choose_expr": (3, 3),
    "classify_type": (1, 1),
    "constant_p": (1, 1),
    "expect_with_probability": (3, 3),
    "fpclassify": (6, 6),
    "object_size": (2, 2),
    "prefetch": (1, 3),
    "va_copy": (2, 2),
    "va_end": (1, 1),
    "va_start": (1, 2),
}


def _letter_type(checker: Checker, letter: str) -> CType:
    if letter in "cs":
        return pointer_to(types.qualify(checker.char, types.CONST if letter == "s" else 0))
    if letter == "a":
        return pointer_to(checker.va_list.element)
    return checker.long_double if letter == "e" else _LETTERS[letter]


def _prototype(checker: Checker, letters: str) -> FunctionType:
    result, *params = [_letter_type(checker, letter) for letter in letters.rstrip(".")]
    return FunctionType(result, params, True, letters.endswith("."))


def _undeclared_function(checker: Checker, token: Token, symbol_name: str) -> Expr:
    """Name a function by what is known of it: another block's declaration, or the library's."""
    function = checker.linked.get(token.text)
    if function is None:
        type = FunctionType(INT, [], False, False)
        if symbol_name in builtins.LIBRARY:
            type = _prototype(checker, builtins.LIBRARY[symbol_name])
        function = checker.linked[token.text] = Function(token.text, type, token, EXTERNAL)
        function.symbol_name = symbol_name
        function.attributes = ("implicit",)
        if symbol_name in _NEVER_RETURN:
            function.attributes += ("noreturn",)
    if symbol_name == token.text:
        checker.scopes.declare(token.text, function)
    return tree.Name(function.type, token, function)


def call_undeclared(checker: Checker, token: Token, args: list[Expr]) -> Expr:
    """Check a call of a name that is not in scope."""
    if token.text.startswith(builtins.PREFIX):
        if not builtins.is_builtin(token.text):
            raise CompileError(f"the builtin '{token.text}' is not supported", token)
        return _builtin(checker, token, token.text.removeprefix(builtins.PREFIX), args)
    if token.text.startswith(("__sync_", "__atomic_")):
        raise CompileError(f"the builtin '{token.text}' is not supported", token)
    checker.warn(f"implicit declaration of function '{token.text}'", token)
    return call(checker, _undeclared_function(checker, token, token.text), args)


def call(checker: Checker, callee: Expr, args: list[Expr]) -> Expr:
    # No library can define `alloca`, so it is the builtin even without the prefix.
    entity = callee.entity if isinstance(callee, tree.Name) else None
    if isinstance(entity, Function) and entity.name == "alloca" and not entity.is_defined:
        return _builtin(checker, callee.token, "alloca", args)
    return operands.call(checker, callee, args)


def _builtin(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    if name in builtins.LIBRARY:
        length = constants.string_length(rvalue(args[0])) if name == "strlen" and args else None
        if length is not None and len(args) == 1:
            return Constant(types.SIZE, token, length)
        return operands.call(checker, _undeclared_function(checker, token, name), args)
    if name in builtins.INTRINSICS:
        return _intrinsic(checker, token, name, args)
    if name in builtins.FLOAT_CONSTANTS:
        return _float_constant(checker, token, name, args)
    if name in builtins.OVERFLOW:
        return _overflow(checker, token, name, args)
    if name in builtins.CLASSIFIERS:
        _require_count(token, args, 1, 1)
        return Intrinsic(INT, token, name, [_floating(args[0])])
    if name in builtins.COMPARISONS:
        return _quiet_comparison(token, name, args)
    _require_count(token, args, *_ARITIES[name])
    if name.startswith("va_"):
        return _variadic(checker, token, name, args)
    return _special(checker, token, name, args)


def _require_count(token: Token, args: list[Expr], least: int, most: int) -> None:
    if not least <= len(args) <= most:
        how = "few" if len(args) < least else "many"
        raise CompileError(f"too {how} arguments to '{token.text}'", token)


def _converted(checker: Checker, token: Token, letters: str, args: list[Expr]) -> list[Expr]:
    return operands.arguments(checker, token, f"'{token.text}'", _prototype(checker, letters), args)


def _intrinsic(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    letters, name = builtins.INTRINSICS[name]
    type, args = _letter_type(checker, letters[0]), _converted(checker, token, letters, args)
    first = args[0] if args else None
    if name == "alloca":
        # As in gcc, its memory lasts for the whole call, so the arrays around it must too.
        region = checker.inside_function("'alloca'", token).region
        while region is not None:
            region.saved_stack, region = None, region.parent
    elif isinstance(first, Constant) and name in _FOLDABLE:
        ir = first.type.ir
        return Constant(type, token, semantics.evaluate(_FOLDABLE[name], ir, ir, [first.value]))
    elif isinstance(first, Constant) and name == "expect" and isinstance(args[1], Constant):
        return first
    return Intrinsic(type, token, name, args)


def _float_constant(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    type = _letter_type(checker, builtins.FLOAT_CONSTANTS[name])
    infinity, count = floats.infinity(type.ir), int(name.startswith("nan"))
    _require_count(token, args, count, count)
    if not args:
        return Constant(type, token, infinity)
    quiet_bit = floats.nan(type.ir) ^ infinity
    try:
        payload = int(args[0].data or b"0", 0) if isinstance(args[0], tree.StringLiteral) else -1
    except ValueError:
        payload = -1
    if payload < 0:
        raise CompileError(f"'{token.text}' needs a string literal with a number or nothing", token)
    payload %= quiet_bit
    if name.startswith("nans"):
        return Constant(type, token, infinity | (payload or quiet_bit >> 1))
    return Constant(type, token, infinity | quiet_bit | payload)


def _overflow(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    operator, letter = builtins.OVERFLOW[name]
    _require_count(token, args, 3, 3)
    left, right, result = [rvalue(arg) for arg in args]
    type = result.type.target if isinstance(result.type, PointerType) else VOID
    if not (left.type.is_integer and right.type.is_integer and type.is_integer) or type.rank == 1:
        raise CompileError(f"'{token.text}' needs two integers and a pointer to one", token)
    if letter:
        type = _LETTERS[letter]
        left, right = convert(left, type), convert(right, type)
    return Intrinsic(types.BOOL, token, operator, [left, right, convert(result, pointer_to(type))])


def _floating(arg: Expr) -> Expr:
    arg = rvalue(arg)
    if not arg.type.is_floating:
        raise CompileError(f"the argument must be floating, not '{arg.type}'", arg.token)
    return arg


def _quiet_comparison(token: Token, name: str, args: list[Expr]) -> Expr:
    _require_count(token, args, 2, 2)
    left, right = rvalue(args[0]), rvalue(args[1])
    a, b = left.type, right.type
    if not (a.is_arithmetic and b.is_arithmetic and (a.is_floating or b.is_floating)):
        raise CompileError(f"'{token.text}' needs floating arguments", token)
    left, right = convert(left, common_type(a, b)), convert(right, common_type(a, b))
    if name in _ORDERINGS:
        return tree.Comparison(INT, token, _ORDERINGS[name], left, right)
    return Intrinsic(INT, token, name, [left, right])


def _va_list(checker: Checker, arg: Expr) -> Expr:
    arg = rvalue(arg)
    if (
        not isinstance(arg.type, PointerType)
        or arg.type.target.plain is not checker.va_list.element
    ):
        raise CompileError(f"expected a 'va_list', not '{arg.type}'", arg.token)
    return arg


def _variadic(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    va_list = _va_list(checker, args[0])
    if name == "va_end":
        return convert(va_list, VOID)
    if name == "va_copy":
        tag = checker.va_list.element
        source = tree.Dereference(tag, token, _va_list(checker, args[1]))
        return convert(tree.Assign(tag, token, tree.Dereference(tag, token, va_list), source), VOID)
    if not checker.inside_function("'va_start'", token).type.is_variadic:
        raise CompileError("'va_start' is used in a function with fixed arguments", token)
    return Intrinsic(VOID, token, name, [va_list])


def va_arg(checker: Checker, token: Token, va_list: Expr, type: CType) -> Expr:
    require_usable(type, token)
    if isinstance(type, types.ArrayType):
        raise CompileError(f"no argument has the type '{type}'", token)
    passed = types.promote_argument(type)
    if passed.size != type.size:
        checker.warn(f"'{type}' is promoted to '{passed}' when passed through '...'", token)
    return convert(Intrinsic(passed, token, "va_arg", [_va_list(checker, va_list)]), type.plain)


def _special(checker: Checker, token: Token, name: str, args: list[Expr]) -> Expr:
    if name == "choose_expr":
        return args[1] if integer_constant(args[0], "the first argument") else args[2]
    if name == "constant_p":
        return Constant(INT, token, int(isinstance(args[0], (Constant, tree.StringLiteral))))
    if name == "classify_type":
        return Constant(INT, token, _type_class(rvalue(args[0]).type))
    if name == "object_size":
        # These are the answers that stand for "unknown".
        is_minimum = integer_constant(args[1], "the second argument") & 2
        return Constant(types.SIZE, token, 0 if is_minimum else types.SIZE.ir.mask)
    if name == "expect_with_probability":
        return _intrinsic(checker, token, "expect", args[:2])
    if name == "fpclassify":
        classes = _converted(checker, token, "viiiii", args[:5])
        return Intrinsic(INT, token, name, [*classes, _floating(args[5])])
    # What is left are hints, which may be ignored once their arguments are evaluated.
    address, *rest = _converted(checker, token, "vk.", args)
    type = VOID if name == "prefetch" else types.VOID_POINTER
    return tree.Cast(type, token, operands.after(rest, address))


def _type_class(type: CType) -> int:
    """Return gcc's number for a kind of type."""
    if isinstance(type, types.RecordType):
        return 13 if type.record.is_union else 12
    return 1 if type.is_integer else 8 if type.is_floating else 5 if type.is_scalar else 0
