"""Declaration specifiers, with the bodies of tagged types (C17 6.7.1 to 6.7.5)."""

from __future__ import annotations

from saphir.frontend.c import layout, types
from saphir.frontend.c.checker import tags
from saphir.frontend.c.checker.conversions import rvalue
from saphir.frontend.c.checker.specifiers import named_type, qualified
from saphir.frontend.c.entities import Typedef
from saphir.frontend.c.errors import UnknownName
from saphir.frontend.c.parser import attributes, declarations, declarators, expressions
from saphir.frontend.c.parser.cursor import (
    QUALIFIERS,
    SPECIFIER_KEYWORDS,
    STORAGE_CLASSES,
    TYPE_WORDS,
    UNSUPPORTED_SPECIFIERS,
    Cursor,
)
from saphir.frontend.c.syntax import Attribute, Declarator, Specifiers
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.types import CType, RecordType
from saphir.support.diagnostics import CompileError


def specifiers(p: Cursor) -> Specifiers:
    """specifiers = (storage-class | type-specifier | qualifier | "inline" | attributes)*"""
    result = Specifiers(p.token)
    words: list[str] = []
    while True:
        text = p.text
        if text in TYPE_WORDS:
            words.append(text)
            p.advance()
        elif text in QUALIFIERS:
            result.qualifiers |= QUALIFIERS[text]
            p.advance()
        elif text in STORAGE_CLASSES:
            if p.checker.is_c23 and result.storage and "auto" in (text, result.storage):
                words.append("__auto_type")
                text = result.storage if text == "auto" else text
            elif result.storage:
                raise CompileError("a declaration can have only one storage class", p.token)
            result.storage = text
            p.advance()
        elif text in SPECIFIER_KEYWORDS:
            _rare_specifier(p, result, words)
        elif words or result.type is not None or not _typedef_name(p, result):
            break
    if words or result.type is None:
        result.type = named_type(p.checker, result, words)
    if result.qualifiers and result.type is not None:
        result.type = qualified(result.type, result.qualifiers, result.token)
    return result


def _typedef_name(p: Cursor, result: Specifiers) -> bool:
    entity = p.checker.scopes.visible.get(p.text)
    if isinstance(entity, Typedef):
        result.type = entity.type
        p.advance()
        return True
    # Otherwise this would be read as the name of an implicit `int`.
    if p.at_identifier() and (p.peek() == "*" or p.at_identifier(1)):
        raise UnknownName(p.token, True)
    return False


def _rare_specifier(p: Cursor, result: Specifiers, words: list[str]) -> None:
    text = p.text
    if text == "__attribute__":
        attributes.attributes(p, result.attributes)
        return
    token = p.advance()
    if text == "__inline__":
        result.is_inline = True
    elif text == "_Thread_local":
        result.is_thread_local = True
    elif text == "_Noreturn":
        result.attributes.append(Attribute("noreturn", token))
    elif text == "__auto_type":
        words.append(text)
    elif text == "_Atomic" and p.text != "(":
        result.qualifiers |= types.ATOMIC
    elif text == "__constexpr__":
        result.is_constexpr = True
    elif text in UNSUPPORTED_SPECIFIERS:
        raise CompileError(f"'{text}' is not supported", token)
    elif text == "_Alignas":
        result.attributes.append(Attribute("aligned", token, attributes.alignment(p)))
    elif result.type is not None:
        raise CompileError("two or more types in one declaration", token)
    else:
        p.nest()
        if text == "_Atomic":
            result.type = qualified(_typeof(p), types.ATOMIC, token)
        elif text == "__typeof_unqual__":
            result.type = types.unqualify(_typeof(p))
        else:
            result.type = _typeof(p) if text == "__typeof__" else _tagged(p, token, result)
        p.depth -= 1


def _typeof(p: Cursor) -> CType:
    """typeof = "typeof" "(" (type-name | expression) ")" """
    p.expect("(")
    if p.at_specifier():
        type = declarators.type_name(p)
    else:
        operand = expressions.expression(p)
        type = operand.type
        if type.is_variably_modified:
            p.checker.bounds.append(rvalue(operand))
    p.expect(")")
    return type


def _tagged(p: Cursor, keyword: Token, result: Specifiers) -> CType:
    """tagged = ("struct" | "union" | "enum") attributes identifier? (":" specifiers)? body?
    body = members | enumerators
    """
    found: list[Attribute] = []
    attributes.attributes(p, found)
    name = p.advance() if p.at_identifier() else None
    underlying = None
    if p.text == ":" and keyword.text == "enum" and p.at_specifier(1):
        p.advance()
        underlying = specifiers(p).type
    has_body = p.accept("{")
    if has_body:
        type = tags.begin_definition(p.checker, keyword, name)
    elif name is None:
        raise p.error("'{'")
    else:
        type = tags.tag(p.checker, keyword, name, p.text == ";").type
    if underlying is not None:
        tags.fix_underlying_type(type, underlying, keyword)
    if not has_body:
        return type
    if isinstance(type, RecordType):
        result.is_untagged_record = name is None
        _members(p, type, found)
    else:
        _enumerators(p, type, found)
    return type


def _members(p: Cursor, type: RecordType, found: list[Attribute]) -> None:
    """members = "{" (member-declaration | static-assertion | ";")* "}" attributes"""
    members: list[layout.Request] = []
    depth, scopes = p.depth, p.checker.scopes.depth()
    while p.text != "}":
        start = p.position
        try:
            if p.text == "_Static_assert":
                declarations.static_assertion(p)
            elif not p.accept(";") and not p.accept("__extension__"):
                _member_declaration(p, type, members)
        except CompileError as error:
            p.recovery().member(error, start, scopes)
            p.depth = depth
    pack = p.pragmas.packing_at(p.position)
    brace = p.advance()
    attributes.attributes(p, found)
    tags.complete_record(p.checker, brace, type, members, found, pack)


def _member_declaration(p: Cursor, type: RecordType, members: list[layout.Request]) -> None:
    """member-declaration = specifiers (member ("," member)*)? ";"
    member = (declarator | declarator? ":" constant-expression) attributes
    """
    start = p.position
    base = specifiers(p)
    if p.position == start:
        raise p.error("a member or '}'")
    if p.text == ";":
        if base.is_untagged_record:
            tags.add_member(p.checker, type, members, base, Declarator(base.token), None)
    else:
        while True:
            declarator = Declarator(p.token) if p.text == ":" else declarators.declarator(p, True)
            width = expressions.conditional(p) if p.accept(":") else None
            attributes.attributes(p, declarator.attributes)
            tags.add_member(p.checker, type, members, base, declarator, width)
            if not p.accept(","):
                break
    if p.text != "}":  # gcc only warns if the last semicolon is missing.
        p.expect(";")


def _enumerators(p: Cursor, type: CType, found: list[Attribute]) -> None:
    """enumerators = "{" enumerator ("," enumerator)* ","? "}" attributes
    enumerator = identifier attributes ("=" constant-expression)?
    """
    enumerators = []
    value = 0
    while True:
        name = p.identifier()
        attributes.attributes(p, [])
        if p.accept("="):
            value = expressions.integer_constant(p, f"the value of '{name.text}'")
        enumerators.append(tags.add_enumerator(p.checker, type, name, value))
        value += 1
        if not p.accept(",") or p.text == "}":
            break
    p.expect("}")
    attributes.attributes(p, found)
    tags.complete_enum(p.checker, type, enumerators, found)
