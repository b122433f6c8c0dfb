"""The unary, binary, conditional and assignment operators (C17 6.5.3 to 6.5.17)."""

from __future__ import annotations

from saphir.frontend.c import constants, tree, types
from saphir.frontend.c.checker.conversions import (
    as_if_by_assignment,
    common_type,
    condition,
    convert,
    is_null_pointer,
    pointees_match,
    require_usable,
    rvalue,
    without_place,
)
from saphir.frontend.c.checker.operands import after
from saphir.frontend.c.checker.state import Checker, hidden_local, saved
from saphir.frontend.c.entities import Object
from saphir.frontend.c.operations import COMPARISONS
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Constant, Expr
from saphir.frontend.c.types import (
    INT,
    VOID,
    ArrayType,
    ComplexType,
    CType,
    FunctionType,
    PointerType,
    VectorType,
)
from saphir.support.diagnostics import CompileError

TAKE_FLOATS = frozenset(["+", "-", "*", "/"])
_PARTIAL = frozenset(["/", "%", "<<", ">>"])  # They are undefined for some right operands.


def unary(token: Token, operand: Expr) -> Expr:
    """Check `+`, `-` or `~`."""
    operator = token.text
    operand = rvalue(operand)
    if operand.type.is_integer if operator == "~" else operand.type.is_arithmetic:
        return signed(token, operator, operand)
    from saphir.frontend.c.checker import complex, vectors

    if isinstance(operand.type, ComplexType):
        return complex.unary(token, operator, operand)
    if isinstance(operand.type, VectorType):
        return vectors.unary(token, operator, operand)
    raise CompileError(f"invalid operand of type '{operand.type}' to '{operator}'", token)


def signed(token: Token, operator: str, operand: Expr) -> Expr:
    """Apply `+`, `-` or `~` to a real number."""
    type = operand.type.promoted
    operand = convert(operand, type)
    if operator == "+":
        return without_place(operand)
    if isinstance(operand, Constant):
        return Constant(type, token, constants.fold_unary(operator, type, operand.value))
    return tree.Unary(type, token, operator, operand)


def logical_not(token: Token, operand: Expr) -> Expr:
    operand = condition(operand)
    if isinstance(operand, Constant):
        return Constant(INT, token, int(not constants.is_true(operand.type, operand.value)))
    return tree.Not(INT, token, operand)


def address_of(token: Token, operand: Expr) -> Expr:
    if not operand.is_lvalue():
        raise CompileError("the operand of '&' must be an lvalue", token)
    if isinstance(operand, tree.Member) and operand.field.parts:
        raise CompileError(f"cannot take the address of bit-field '{operand.field.name}'", token)
    if isinstance(operand, tree.Name):
        entity = operand.entity
        if isinstance(entity, Object) and entity.is_register:
            raise CompileError(f"cannot take the address of register '{entity.name}'", token)
    note_change(operand)
    return tree.AddressOf(types.pointer_to(operand.type), token, operand)


def note_change(lvalue: Expr) -> None:
    """Remember that a variable may not keep the value that it starts with."""
    if isinstance(lvalue, tree.Name) and isinstance(lvalue.entity, Object):
        lvalue.entity.may_change = True


def dereference(token: Token, pointer: Expr) -> Expr:
    pointer = rvalue(pointer)
    if not isinstance(pointer.type, PointerType):
        raise CompileError(f"invalid operand of type '{pointer.type}' to unary '*'", token)
    return tree.Dereference(pointer.type.target, token, pointer)


def subscript(token: Token, base: Expr, index: Expr) -> Expr:
    base, index = rvalue(base), rvalue(index)
    if isinstance(index.type, PointerType):
        base, index = index, base
    type = base.type
    if isinstance(type, VectorType) and index.type.is_integer:
        from saphir.frontend.c.checker import vectors

        return vectors.subscript(token, base, index)
    if not isinstance(type, PointerType) or isinstance(type.target, FunctionType):
        raise CompileError("the subscripted value is neither an array nor a pointer", token)
    if not index.type.is_integer:
        raise CompileError("the array subscript is not an integer", token)
    element = tree.PointerOffset(type.plain, token, "+", base, _index(token, type, index))
    return tree.Dereference(type.target, token, element)


def binary(checker: Checker, token: Token, left: Expr, right: Expr) -> Expr:
    operator = token.text
    if operator == "&&" or operator == "||":
        return _logical(token, condition(left), condition(right))
    left, right = rvalue(left), rvalue(right)
    if left.type.is_arithmetic and right.type.is_arithmetic:
        if operator in _PARTIAL:
            _doubt_operand(checker, token, operator, left.type, right)
        return arithmetic(token, operator, left, right)
    return _not_real(checker, token, operator, left, right)


def _doubt_operand(checker: Checker, token: Token, operator: str, left: CType, right: Expr) -> None:
    if isinstance(right, Constant) and right.type.is_integer and left.is_integer:
        is_shift = operator == "<<" or operator == ">>"
        if is_shift and right.value < 0:
            checker.doubt(token, "the shift count is negative", "shift-count-negative")
        elif is_shift and right.value >= 8 * left.promoted.size:
            message = f"the shift count is not less than the width of '{left.promoted.plain}'"
            checker.doubt(token, message, "shift-count-overflow")
        elif not is_shift and right.value == 0:
            checker.doubt(token, "division by zero", "div-by-zero")


def _not_real(checker: Checker, token: Token, operator: str, left: Expr, right: Expr) -> Expr:
    a, b = left.type, right.type
    if a.is_scalar and b.is_scalar:
        return _with_pointer(checker, token, operator, left, right)
    from saphir.frontend.c.checker import complex, vectors

    if types.is_number(a) and types.is_number(b):
        return complex.binary(checker, token, operator, left, right)
    if isinstance(a, VectorType) or isinstance(b, VectorType):
        return vectors.binary(checker, token, operator, left, right)
    raise invalid_operands(token, a, b)


def arithmetic(token: Token, operator: str, left: Expr, right: Expr) -> Expr:
    """Apply a binary operator to two real numbers."""
    a, b = left.type, right.type
    is_comparison = operator in COMPARISONS
    type = common_type(a, b) if is_comparison else _operation_type(token, operator, a, b)
    left, right = convert(left, type), convert(right, type)
    if isinstance(left, Constant) and isinstance(right, Constant):
        value = constants.fold_binary(operator, type, left.value, right.value)
        if value is not None:
            return Constant(INT if is_comparison else type, token, value)
    if is_comparison:
        return tree.Comparison(INT, token, operator, left, right)
    return tree.Binary(type, token, operator, left, right)


def _operation_type(token: Token, operator: str, a: CType, b: CType) -> CType:
    if a.is_integer and b.is_integer:
        return a.promoted if operator == "<<" or operator == ">>" else common_type(a, b)
    if a.is_arithmetic and b.is_arithmetic and operator in TAKE_FLOATS:
        return common_type(a, b)
    raise invalid_operands(token, a, b)


def invalid_operands(token: Token, a: CType, b: CType) -> CompileError:
    return CompileError(f"invalid operands to '{token.text}': '{a.plain}' and '{b.plain}'", token)


def _logical(token: Token, left: Expr, right: Expr) -> Expr:
    operator = token.text
    if isinstance(left, Constant):
        truth = constants.is_true(left.type, left.value)
        if truth == (operator == "||"):
            return Constant(INT, token, int(truth))
        if isinstance(right, Constant):
            return Constant(INT, token, int(constants.is_true(right.type, right.value)))
    if isinstance(left, tree.Logical) and left.operator == operator:
        left.operands.append(right)
        return left
    return tree.Logical(INT, token, operator, [left, right])


def _with_pointer(checker: Checker, token: Token, operator: str, left: Expr, right: Expr) -> Expr:
    a, b = left.type, right.type
    if operator in COMPARISONS:
        return _compare_pointers(checker, token, left, right)
    if operator == "+" and a.is_integer and isinstance(b, PointerType):
        return tree.PointerOffset(b.plain, token, "+", right, _index(token, b, left))
    if isinstance(a, PointerType):
        if operator in ("+", "-") and b.is_integer:
            return tree.PointerOffset(a.plain, token, operator, left, _index(token, a, right))
        if operator == "-" and isinstance(b, PointerType) and types.similar(a.target, b.target):
            _require_stride(token, a)
            if a.target.size == 0:
                raise CompileError("cannot subtract pointers to objects of size zero", token)
            return tree.PointerDifference(checker.ptrdiff, token, left, right)
    raise invalid_operands(token, a, b)


def _index(token: Token, pointer: PointerType, index: Expr) -> Expr:
    _require_stride(token, pointer)
    return index if index.type.size == 8 else convert(index, types.PTRDIFF)


def _require_stride(token: Token, pointer: PointerType) -> None:
    target = pointer.target
    if not (target.is_complete() or target.plain is VOID or isinstance(target, FunctionType)):
        raise CompileError(f"arithmetic on a pointer to incomplete type '{target}'", token)


def _compare_pointers(checker: Checker, token: Token, left: Expr, right: Expr) -> Expr:
    a, b = left.type, right.type
    if isinstance(a, PointerType) and isinstance(b, PointerType):
        if not pointees_match(a.target, b.target):
            checker.warn(
                f"comparison of distinct pointer types '{a}' and '{b}'",
                token,
                "compare-distinct-pointer-types",
            )
    elif a.is_scalar and b.is_scalar and (a.is_integer or b.is_integer):
        if not is_null_pointer(left if a.is_integer else right):
            checker.warn("comparison between a pointer and an integer", token)
        pointer = (b if a.is_integer else a).plain
        left, right = convert(left, pointer), convert(right, pointer)
    else:
        raise invalid_operands(token, a, b)
    if isinstance(left, Constant) and isinstance(right, Constant):
        value = constants.fold_binary(token.text, left.type, left.value, right.value)
        return Constant(INT, token, value or 0)
    return tree.Comparison(INT, token, token.text, left, right)


def conditional(
    checker: Checker, token: Token, test: Expr, if_true: Expr | None, if_false: Expr
) -> Expr:
    if if_true is None and isinstance(test.type, ComplexType):
        effects: list[Expr] = []
        test = saved(test, effects)
        return after(effects, conditional(checker, token, test, test, if_false))
    test = condition(test)
    first, second = test if if_true is None else rvalue(if_true), rvalue(if_false)
    type = _conditional_type(checker, token, first, second)
    first, second = convert(first, type), convert(second, type)
    if isinstance(test, Constant):
        return without_place(first if constants.is_true(test.type, test.value) else second)
    return tree.Conditional(type, token, test, None if if_true is None else first, second)


def _conditional_type(checker: Checker, token: Token, first: Expr, second: Expr) -> CType:
    a, b = first.type.plain, second.type.plain
    if a.is_arithmetic and b.is_arithmetic:
        return common_type(a, b)
    if a is b:
        return a
    if a is VOID or b is VOID:
        return VOID
    if types.is_number(a) and types.is_number(b):
        from saphir.frontend.c.checker import complex

        return complex.common(a, b)
    if isinstance(a, VectorType) and a.ir is b.ir:
        return a
    if isinstance(a, PointerType) and is_null_pointer(second):
        return a
    if isinstance(b, PointerType) and is_null_pointer(first):
        return b
    if isinstance(a, PointerType) and isinstance(b, PointerType):
        target = VOID
        if types.similar(a.target, b.target):
            target = types.composite(a.target, b.target)
        elif not pointees_match(a.target, b.target):
            message = f"pointer types '{a}' and '{b}' do not match in '?:'"
            checker.warn(message, token, "incompatible-pointer-types")
        return types.pointer_to(types.qualify(target, a.target.qualifiers | b.target.qualifiers))
    if a.is_scalar and b.is_scalar and (a.is_integer or b.is_integer):
        checker.warn("a pointer and an integer do not match in '?:'", token, "int-conversion")
        return b if a.is_integer else a
    raise CompileError(f"the types '{a}' and '{b}' do not match in '?:'", token)


def assign(checker: Checker, token: Token, target: Expr, value: Expr) -> Expr:
    """Check `=`, or a compound assignment."""
    require_modifiable(token, target)
    if token.text != "=":
        return _update(checker, token, token.text[:-1], target, rvalue(value), False)
    value = as_if_by_assignment(checker, value, target.type, "assignment")
    return tree.Assign(target.type.plain, token, target, value)


def increment(checker: Checker, token: Token, target: Expr, is_postfix: bool) -> Expr:
    """Check `++` or `--`."""
    require_modifiable(token, target)
    return _update(checker, token, token.text[0], target, Constant(INT, token, 1), is_postfix)


def _update(
    checker: Checker, token: Token, operator: str, target: Expr, operand: Expr, is_postfix: bool
) -> Expr:
    type = target.type
    if not (type.is_scalar and operand.type.is_scalar) or (
        type.qualifiers & types.ATOMIC and not _is_one_instruction(operator, type, operand.type)
    ):
        return _rewrite(checker, token, operator, target, operand, is_postfix)
    if isinstance(type, PointerType) and operator in ("+", "-") and operand.type.is_integer:
        operand = _index(token, type, operand)
    else:
        if operator in _PARTIAL:
            _doubt_operand(checker, token, operator, type, operand)
        operand = convert(operand, _operation_type(token, operator, type, operand.type))
    return tree.Update(token, operator, target, operand, is_postfix)


def _is_one_instruction(operator: str, type: CType, operand: CType) -> bool:
    """Does an atomic update give the same if it is done in the width of its target?"""
    is_plain = operand.is_integer and not type.is_floating and type.underlying is not types.BOOL
    return is_plain and operator in ("+", "-", "&", "|", "^")


def _rewrite(
    checker: Checker, token: Token, operator: str, target: Expr, operand: Expr, is_postfix: bool
) -> Expr:
    type = target.type.plain
    effects: list[Expr] = []
    old = hidden_local(type, token)
    left, right = tree.Name(type, token, old), saved(operand, effects)
    if type.is_arithmetic and right.type.is_arithmetic:
        new = arithmetic(token, operator, left, right)
    else:
        new = _not_real(checker, token, operator, left, right)
    new = as_if_by_assignment(checker, new, type, "assignment")
    return after(effects, tree.Rewrite(token, target, old, new, is_postfix))


def require_modifiable(token: Token, target: Expr) -> None:
    type = target.type
    note_change(target)
    if not target.is_lvalue() or isinstance(type, FunctionType):
        raise CompileError(f"cannot assign to the operand of '{token.text}': not an lvalue", token)
    if not type.is_scalar:
        if isinstance(type, ArrayType):
            raise CompileError("cannot assign to an array", token)
        require_usable(type, token)
    if (type.qualifiers if type.is_scalar else types.deep_qualifiers(type)) & types.CONST:
        what = "location"
        if isinstance(target, tree.Name):
            what = f"variable '{target.entity.name}'"
        elif isinstance(target, tree.Member):
            what = f"member '{target.field.name}'"
        raise CompileError(f"cannot assign to read-only {what}", token)


def comma(token: Token, operands: list[Expr]) -> Expr:
    return tree.Comma(token, [rvalue(operand) for operand in operands[:-1]], rvalue(operands[-1]))
