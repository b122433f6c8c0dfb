"""Declarators and type names (C17 6.7.6 and 6.7.7)."""

from __future__ import annotations

from saphir.frontend.c.attributes import OF_FUNCTIONS
from saphir.frontend.c.checker import declarators as check
from saphir.frontend.c.errors import UnknownName
from saphir.frontend.c.parser import attributes, expressions, specifiers
from saphir.frontend.c.parser.cursor import KEYWORDS, QUALIFIERS, Cursor
from saphir.frontend.c.syntax import (
    ArrayOf,
    Attribute,
    Declarator,
    Derivation,
    FunctionOf,
    PointerTo,
)
from saphir.frontend.c.tokens import IDENTIFIER
from saphir.frontend.c.types import ATOMIC, VOID, CType
from saphir.support.diagnostics import CompileError


def type_name(p: Cursor) -> CType:
    """type-name = specifiers abstract-declarator"""
    if not p.at_specifier():
        raise p.error("a type")
    base = specifiers.specifiers(p)
    abstract = declarator(p, False)
    if abstract.name:
        raise CompileError(f"expected ')' before '{abstract.name}'", abstract.token)
    return check.type_name(p.checker, base, abstract)


def declarator(p: Cursor, needs_name: bool) -> Declarator:
    """Parse a declarator. Unless it `needs_name`, it may be abstract."""
    result = Declarator(p.token)
    result.derivations = _derivations(p, result, needs_name)
    return result


def _derivations(p: Cursor, result: Declarator, needs_name: bool) -> list[Derivation]:
    """declarator = ("*" qualifiers)* (identifier | "(" declarator ")")? (array | parameters)*

    Pointers apply first, then the suffixes from right to left, then what is in parentheses.
    """
    steps: list[Derivation] = []
    if p.text == "__attribute__":
        attributes.attributes(p, result.attributes)
    while p.text == "*":
        steps.append(PointerTo(p.advance(), _qualifiers(p, result)))
        p.nest()
    depth = p.depth - len(steps)
    inner: list[Derivation] = []
    if p.token.kind == IDENTIFIER and p.text not in KEYWORDS:
        result.name = p.text
        result.token = p.advance()
    elif p.text == "(" and (needs_name or not _at_parameters(p)):
        p.advance()
        p.nest()
        if p.text == "__attribute__" and p.peek(p.past_attributes(0)) == "*":
            _attributes_of_pointee(p, result)
        inner = _derivations(p, result, needs_name)
        p.expect(")")
    elif needs_name:
        raise p.error("an identifier or '('")
    pointers = len(steps)
    while p.text == "(" or p.text == "[" or p.at_standard_attribute():
        if p.text == "__attribute__":
            attributes.attributes(p, result.attributes)
            continue
        p.nest()
        steps.insert(pointers, _parameters(p) if p.text == "(" else _array(p, result))
    p.depth = depth
    return steps + inner if inner else steps


def _attributes_of_pointee(p: Cursor, result: Declarator) -> None:
    """In `void (__attribute__((noreturn)) *get(void))(void)`, it is not `get` that is meant."""
    found: list[Attribute] = []
    attributes.attributes(p, found)
    result.attributes += [attribute for attribute in found if attribute.name not in OF_FUNCTIONS]


def _at_parameters(p: Cursor) -> bool:
    """Where the name may be left out, does this parenthesis open a parameter list?"""
    distance = p.past_attributes(1)
    return p.peek(distance) in (")", "...") or p.at_specifier(distance)


def _qualifiers(p: Cursor, result: Declarator) -> int:
    """qualifiers = ("const" | "volatile" | "restrict" | attributes)*"""
    qualifiers = 0
    while True:
        if p.text in QUALIFIERS:
            qualifiers |= QUALIFIERS[p.text]
            p.advance()
        elif p.text == "__attribute__":
            attributes.attributes(p, result.attributes)
        elif p.text == "_Atomic":
            qualifiers |= ATOMIC
            p.advance()
        else:
            return qualifiers


def _array(p: Cursor, result: Declarator) -> ArrayOf:
    """array = "[" qualifiers "static"? qualifiers (assignment | "*")? "]" """
    token = p.advance()
    qualifiers = _qualifiers(p, result)
    if p.accept("static"):
        qualifiers |= _qualifiers(p, result)
    is_star = p.peek() == "]" and p.accept("*")
    length = None if p.text == "]" else expressions.assignment(p)
    p.expect("]")
    return ArrayOf(token, length, qualifiers, is_star)


def _parameters(p: Cursor) -> FunctionOf:
    """parameters = "(" (parameter-list | identifier ("," identifier)*)? ")" """
    step = FunctionOf(p.advance())
    step.is_prototyped = p.checker.is_c23 and p.text == ")"
    if p.accept("..."):
        step.is_prototyped = step.is_variadic = True
    elif p.text != ")":
        if p.peek() in (",", ")") and p.at_identifier() and not p.at_specifier():
            step.names.append(p.advance())
            while p.accept(","):
                step.names.append(p.identifier())
        else:
            _parameter_list(p, step)
    p.expect(")")
    return step


def _parameter_list(p: Cursor, step: FunctionOf) -> None:
    """parameter-list = parameter ("," parameter)* ("," "...")?
    parameter = specifiers (declarator | abstract-declarator) attributes
    """
    checker, params = p.checker, step.params
    step.is_prototyped = True
    start = len(checker.bounds)
    checker.scopes.enter()
    while True:
        position = p.position
        base = specifiers.specifiers(p)
        if p.position == position:
            if p.at_identifier():
                raise UnknownName(p.token, True)
            raise p.error("a parameter")
        named = declarator(p, False)
        if p.text == "__attribute__":
            attributes.attributes(p, named.attributes)
        param = check.parameter(checker, base, named)
        if param.type.plain is not VOID:
            params.append(param)
        elif params or p.text != ")":
            raise CompileError("'void' must be the only parameter", base.token)
        if p.text != ",":
            break
        p.advance()
        if p.text == "...":
            p.advance()
            step.is_variadic = True
            break
    step.scope = checker.scopes.leave()
    step.bounds = checker.claim_bounds(start)
