"""The type that a declarator derives from its specifiers (C17 6.7.6)."""

from __future__ import annotations

from saphir.frontend.c import constants, tree, types
from saphir.frontend.c.checker.conversions import convert, rvalue
from saphir.frontend.c.checker.operands import size_of_type
from saphir.frontend.c.checker.state import Checker, hidden_local, redefinition
from saphir.frontend.c.entities import Object
from saphir.frontend.c.syntax import (
    ArrayOf,
    Attribute,
    Declarator,
    FunctionOf,
    PointerTo,
    Specifiers,
)
from saphir.frontend.c.types import (
    SIZE,
    UNKNOWN,
    VOID,
    ArrayType,
    ComplexType,
    CType,
    FunctionType,
    pointer_to,
    qualify,
)
from saphir.support.diagnostics import CompileError

INTEGER_MODES = {"QI": 1, "byte": 1, "HI": 2, "SI": 4, "DI": 8, "TI": 16} | dict.fromkeys(
    ("word", "pointer", "unwind_word"), 8
)


def type_of(checker: Checker, specifiers: Specifiers, declarator: Declarator) -> CType:
    type = specifiers.type
    if type is None:
        message = "an inferred type needs a plain name and an initializer"
        raise CompileError(message, declarator.token)
    if specifiers.attributes or declarator.attributes:
        for attribute in specifiers.attributes + declarator.attributes:
            type = _with_attribute(checker, type, attribute)
    for step in declarator.derivations:
        if isinstance(step, PointerTo):
            type = type.pointer or pointer_to(type)
            if step.qualifiers:
                type = qualify(type, step.qualifiers)
        elif isinstance(step, FunctionOf):
            if isinstance(type, (ArrayType, FunctionType)):
                raise CompileError(f"a function cannot return '{type}'", step.token)
            params = [param.type.plain for param in step.params] if step.is_prototyped else []
            type = FunctionType(type.plain, params, step.is_prototyped, step.is_variadic)
        else:
            assert isinstance(step, ArrayOf)
            type = _array(checker, type, step)
    return type


def _with_attribute(checker: Checker, type: CType, attribute: Attribute) -> CType:
    """Apply those attributes that change the type in the specifiers."""
    if attribute.name == "may_alias":
        return qualify(type, types.MAY_ALIAS)
    if attribute.name == "vector_size":
        from saphir.frontend.c.checker.vectors import vector_type

        return vector_type(checker.target, attribute.token, type, attribute.number)
    if attribute.name != "mode":
        return type
    result = _in_mode(checker, type, attribute.text)
    if result is None:
        message = f"the mode '{attribute.text}' is not supported for '{type}'"
        raise CompileError(message, attribute.token)
    return qualify(result, type.qualifiers)


def _in_mode(checker: Checker, type: CType, mode: str) -> CType | None:
    """Return the type of the same kind that has one of gcc's machine modes."""
    floating = {"S": types.FLOAT, "D": types.DOUBLE, "X": checker.long_double, "T": types.FLOAT128}
    if mode in INTEGER_MODES and type.is_integer:
        return checker.integer(INTEGER_MODES[mode], type.signed)
    if mode[0] in floating and mode[1:] == "F" and type.is_floating:
        return floating[mode[0]]
    if mode[0] in floating and mode[1:] == "C" and isinstance(type, ComplexType):
        return types.complex_of(floating[mode[0]])
    if mode[:-2] in ("V1", "V2", "V4", "V8", "V16", "V32", "V64"):
        element = _in_mode(checker, type, mode[-2:])
        if element is not None and element.is_arithmetic and element.size <= 8:
            return types.vector_of(element, int(mode[1:-2]))
    return None


def _array(checker: Checker, element: CType, step: ArrayOf) -> CType:
    token = step.token
    if not element.is_complete():
        raise CompileError(f"array has incomplete element type '{element}'", token)
    if element.size > 0 and element.size % element.align:
        raise CompileError("the alignment of array elements is greater than their size", token)
    if step.is_star:
        return ArrayType(element, UNKNOWN, hidden_local(SIZE, token))
    if step.length is None:
        return ArrayType(element, UNKNOWN)
    bound = rvalue(step.length)
    if not bound.type.is_integer:
        raise CompileError(f"the size of an array has non-integer type '{bound.type}'", token)
    known = constants.evaluate(bound)
    length = UNKNOWN
    if known is not None and known[0] is None:
        length = known[1]
        if length < 0:
            raise CompileError("the size of an array is negative", bound.token)
        if length * element.size > types.LARGEST_OBJECT:
            raise CompileError("the array is too large", bound.token)
        if element.size != UNKNOWN:
            return ArrayType(element, length)
    if checker.scopes.at_file_scope():
        raise CompileError("the size of an array at file scope must be constant", bound.token)
    holder = hidden_local(SIZE, token)
    if length == UNKNOWN and "vla-bound" in checker.context.options.checks:
        bound = tree.Intrinsic(bound.type.plain, bound.token, "array length", [bound])
    size = tree.Binary(SIZE, token, "*", convert(bound, SIZE), size_of_type(token, element))
    checker.bounds.append(tree.Assign(SIZE, token, tree.Name(SIZE, token, holder), size))
    return ArrayType(element, length, holder)


def type_name(checker: Checker, specifiers: Specifiers, declarator: Declarator) -> CType:
    if specifiers.storage:
        raise CompileError(f"a type name cannot be '{specifiers.storage}'", specifiers.token)
    type = type_of(checker, specifiers, declarator)
    align = requested_alignment(specifiers.attributes + declarator.attributes)
    return types.realign(type, align) if align else type


def parameter(checker: Checker, specifiers: Specifiers, declarator: Declarator) -> Object:
    """Declare a parameter, whose type is a pointer where it was written as an array or function."""
    name, token = declarator.name, declarator.token
    if specifiers.storage and specifiers.storage != "register":
        raise CompileError(f"a parameter cannot be '{specifiers.storage}'", specifiers.token)
    type = type_of(checker, specifiers, declarator)
    if not type.is_scalar:
        if isinstance(type, ArrayType):
            last = declarator.derivations[-1] if declarator.derivations else None
            qualifiers = last.qualifiers if isinstance(last, ArrayOf) else 0
            type = qualify(pointer_to(type.element), qualifiers)
        elif isinstance(type, FunctionType):
            type = pointer_to(type)
        elif type.plain is VOID and name:
            raise CompileError(f"parameter '{name}' has incomplete type 'void'", token)
    param = Object(name, type, token, True)
    if specifiers.storage:
        param.is_register = True
    if specifiers.attributes or declarator.attributes:
        is_excused = has_attribute(specifiers.attributes + declarator.attributes, "unused")
        param.attributes = ("unused",) if is_excused else ()
    if name:
        if (earlier := checker.scopes.innermost(name)) is not None:
            raise redefinition(f"parameter '{name}'", token, earlier)
        checker.scopes.declare(name, param)
    return param


def requested_alignment(attributes: list[Attribute]) -> int:
    """Return the strictest `aligned` or `_Alignas`, or 0."""
    align = 0
    for attribute in attributes:
        if attribute.name == "aligned":
            align = max(align, attribute.number)
    return align


def has_attribute(attributes: list[Attribute], name: str) -> bool:
    return any(attribute.name == name for attribute in attributes)
