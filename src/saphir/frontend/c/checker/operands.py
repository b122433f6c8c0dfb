"""Literals, names, members, calls, `sizeof` and `_Generic` (C17 6.5.1 to 6.5.3)."""

from __future__ import annotations

from saphir.frontend.c import constants, literals, tree, types
from saphir.frontend.c.checker.conversions import (
    as_if_by_assignment,
    convert,
    is_null_pointer,
    pointees_match,
    require_usable,
    rvalue,
    without_place,
)
from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.entities import Addressable, Enumerator
from saphir.frontend.c.errors import UnknownName
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Constant, Expr
from saphir.frontend.c.types import (
    INT,
    SIZE,
    UNKNOWN,
    VOID,
    ArrayType,
    CType,
    FunctionType,
    PointerType,
    RecordType,
)
from saphir.ir import floats
from saphir.support.diagnostics import CompileError

_WIDE_TYPES = {"u": types.UNSIGNED_SHORT, "U": types.UNSIGNED}
_FLOAT_TYPES = {
    "": types.DOUBLE,
    "f": types.FLOAT,
    "q": types.FLOAT128,
    "f32": types.FLOAT32,
    "f32x": types.FLOAT32X,
    "f64": types.FLOAT64,
    "f128": types.FLOAT128,
}
_FUNCTION_NAMES = frozenset(["__func__", "__FUNCTION__", "__PRETTY_FUNCTION__"])


def number(checker: Checker, token: Token) -> Expr:
    text = token.text
    if len(text) < 10 and text.isdigit() and text.isascii() and (text[0] != "0" or text == "0"):
        return Constant(INT, token, int(text))
    real = literals.real_part(token) if "i" in text.lower() or "j" in text.lower() else None
    if real is not None:
        part = number(checker, real)
        return tree.Parts(types.complex_of(part.type), token, [Constant(part.type, token, 0), part])
    if literals.is_floating(text):
        numerator, denominator, suffix = literals.floating_value(token)
        type = floating_type(checker, suffix)
        return Constant(type, token, floats.from_ratio(type.ir, numerator, denominator))
    value, is_unsigned, longs = literals.integer_value(token)
    choices = (INT, types.UNSIGNED, *checker.longs[::-1], types.LONG_LONG, types.UNSIGNED_LONG_LONG)
    for type in choices[2 * longs :]:
        is_allowed = not is_unsigned if type.signed else is_unsigned or text[0] == "0"
        if is_allowed and value <= type.ir.mask >> type.signed:
            return Constant(type, token, value)
    checker.warn("integer constant is so large that it is unsigned", token)
    return Constant(choices[-1] if longs == 2 else checker.size, token, value)


def floating_type(checker: Checker, suffix: str) -> CType:
    """Return the type that the suffix of a constant, or of a function's name, stands for."""
    return _FLOAT_TYPES.get(suffix) or (checker.long_double if suffix == "l" else checker.float64x)


def character(checker: Checker, token: Token) -> Expr:
    value, prefix = literals.character_value(token, checker.char.signed, checker.wchar.size)
    if prefix == "u8":
        return Constant(types.UNSIGNED_CHAR, token, value)
    type = checker.wchar if prefix == "L" else _WIDE_TYPES.get(prefix, INT)
    return Constant(type, token, constants.wrap(type, value))


def string(checker: Checker, tokens: list[Token]) -> tree.StringLiteral:
    data, prefix = literals.string_value(tokens, checker.wchar.size)
    element = checker.wchar if prefix == "L" else _WIDE_TYPES.get(prefix, checker.char)
    if prefix == "u8" and checker.is_c23:
        element = types.UNSIGNED_CHAR
    return tree.StringLiteral(ArrayType(element, len(data) // element.size + 1), tokens[0], data)


def name(checker: Checker, token: Token) -> Expr:
    entity = checker.scopes.visible.get(token.text)
    if isinstance(entity, Addressable):
        entity.mentions += 1
        if entity.attributes and "deprecated" in entity.attributes:
            _warn_of_deprecation(checker, token, entity)
        return tree.Name(entity.type, token, entity)
    if isinstance(entity, Enumerator):
        return Constant(entity.type, token, entity.value)
    if entity is not None:
        raise CompileError(f"expected an expression, but '{token.text}' is a type", token)
    if token.text in _FUNCTION_NAMES:
        data = b"" if checker.body is None else checker.body.function.name.encode()
        element = types.qualify(checker.char, types.CONST)
        return tree.StringLiteral(ArrayType(element, len(data) + 1), token, data)
    raise UnknownName(token, False)


def _warn_of_deprecation(checker: Checker, token: Token, entity: Addressable) -> None:
    if checker.body is None or "deprecated" not in checker.body.function.attributes:
        note = (f"'{entity.name}' is declared here", entity.token)
        checker.warn(f"'{entity.name}' is deprecated", token, "deprecated-declarations", [note])


def member(operator: Token, base: Expr, name: Token) -> Expr:
    """Check `base.name` or `base->name`."""
    if operator.text == "->":
        base = rvalue(base)
        if not isinstance(base.type, PointerType):
            hint = "; did you mean '.'?" if isinstance(base.type, RecordType) else ""
            raise CompileError(f"'->' needs a pointer, not '{base.type}'{hint}", operator)
        base = tree.Dereference(base.type.target, operator, base)
    for index in member_path(base.type, name):
        type = base.type
        assert isinstance(type, RecordType)
        field = type.record.fields[index]
        inherited = type.qualifiers & ~(types.RESTRICT | types.ATOMIC)
        member_type = types.qualify(field.type, inherited) if inherited else field.type
        base = tree.Member(member_type, name, base, field)
    return base


def member_path(type: CType, name: Token) -> list[int]:
    """Return the indices of the fields that lead to a member."""
    if not isinstance(type, RecordType) or isinstance(type, types.ComplexType):
        message = f"request for member '{name.text}' in '{type}', which is not a struct or union"
        if isinstance(type, PointerType) and isinstance(type.target, RecordType):
            message += "; did you mean '->'?"
        raise CompileError(message, name)
    path = type.record.paths.get(name.text)
    if path is None:
        from saphir.frontend.c.warnings.hints import did_you_mean

        require_usable(type, name)
        hint = did_you_mean(name.text, type.record.paths)
        raise CompileError(f"'{type.plain}' has no member named '{name.text}'{hint}", name)
    return path


def call(checker: Checker, callee: Expr, args: list[Expr]) -> Expr:
    token = callee.token
    what = f"'{callee.entity.name}'" if isinstance(callee, tree.Name) else "the function"
    callee = rvalue(callee)
    type = callee.type.target if isinstance(callee.type, PointerType) else None
    if not isinstance(type, FunctionType):
        raise CompileError(f"cannot call a value of type '{callee.type}'", token)
    if type.result is not VOID and not type.result.is_scalar:
        require_usable(type.result, token)
    return tree.Call(type.result, token, callee, arguments(checker, token, what, type, args))


def arguments(
    checker: Checker, token: Token, what: str, type: FunctionType, args: list[Expr]
) -> list[Expr]:
    params = type.params
    if len(args) < len(params):
        raise CompileError(f"too few arguments to {what}", token)
    if len(args) > len(params) and type.is_prototyped and not type.is_variadic:
        raise CompileError(f"too many arguments to {what}", args[len(params)].token)
    converted = []
    for index, arg in enumerate(args):
        arg = rvalue(arg)
        if index >= len(params):
            if arg.type.plain is VOID:
                raise CompileError("an argument cannot be void", arg.token)
            arg = convert(arg, types.promote_argument(arg.type))
        elif arg.type.plain is not params[index]:
            param = _receiving_type(params[index], arg)
            arg = as_if_by_assignment(checker, arg, param, f"argument {index + 1} of {what}")
        converted.append(arg)
    return converted


def require_count(token: Token, args: list[Expr], least: int, most: int) -> None:
    if not least <= len(args) <= most:
        how = "few" if len(args) < least else "many"
        raise CompileError(f"too {how} arguments to '{token.text}'", token)


def _receiving_type(param: CType, arg: Expr) -> CType:
    """A transparent union is passed like whichever of its members suits the argument."""
    if isinstance(param, RecordType) and param.record.is_transparent:
        for field in param.record.fields:
            a, b = field.type, arg.type
            if isinstance(a, PointerType) and isinstance(b, PointerType):
                if pointees_match(a.target, b.target):
                    return a
            elif types.similar(a, b) or (isinstance(a, PointerType) and is_null_pointer(arg)):
                return a
    return param


def size_of_type(token: Token, type: CType) -> Expr:
    if type.size != UNKNOWN:
        return Constant(SIZE, token, type.size)
    if isinstance(type, ArrayType) and type.size_holder is not None:
        return without_place(tree.Name(SIZE, token, type.size_holder))
    if type.plain is VOID or isinstance(type, FunctionType):
        return Constant(SIZE, token, 1)
    raise CompileError(f"invalid application of 'sizeof' to incomplete type '{type}'", token)


def size_of(token: Token, operand: Expr) -> Expr:
    if tree.is_bit_field(operand):
        raise CompileError("invalid application of 'sizeof' to a bit-field", token)
    size = size_of_type(token, operand.type)
    return size if isinstance(size, Constant) else after([rvalue(operand)], size)


def after(effects: list[Expr], expr: Expr) -> Expr:
    """Evaluate `effects`, such as the bounds in a type name, ahead of `expr`."""
    if not effects:
        return expr
    if not expr.is_lvalue():
        return tree.Comma(expr.token, effects, expr)
    address = tree.AddressOf(types.pointer_to(expr.type), expr.token, expr)
    return tree.Dereference(expr.type, expr.token, tree.Comma(expr.token, effects, address))


def align_of_type(token: Token, type: CType) -> int:
    if isinstance(type, RecordType) and not type.is_complete():
        raise CompileError(f"invalid application of '_Alignof' to incomplete type '{type}'", token)
    return type.align


def align_of(token: Token, operand: Expr) -> int:
    """GNU's `__alignof__` of an object also counts what its declaration asked for."""
    align = align_of_type(token, operand.type)
    if isinstance(operand, tree.Name):
        return max(align, operand.entity.align)
    if isinstance(operand, tree.Member):
        return operand.field.align
    return align


def generic_selection(
    token: Token, control: Expr, choices: list[tuple[CType | None, Expr]]
) -> Expr:
    """Choose among the associations of `_Generic`, where the type None stands for `default`."""
    type = rvalue(control).type.plain
    matches = [expr for t, expr in choices if t is not None and types.compatible(t, type)]
    defaults = [expr for t, expr in choices if t is None]
    if len(matches) > 1 or len(defaults) > 1:
        raise CompileError(f"'_Generic' has more than one association for '{type}'", token)
    if not matches and not defaults:
        raise CompileError(f"'_Generic' has no association for '{type}'", token)
    return (matches or defaults)[0]
