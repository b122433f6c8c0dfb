"""Declaration specifiers, with the bodies of tagged types (C17 6.7.1 to 6.7.5)."""

from __future__ import annotations

from saphir.frontend.c import attributes as known_attributes
from saphir.frontend.c import layout, types
from saphir.frontend.c.checker import operands, tags
from saphir.frontend.c.checker.conversions import rvalue
from saphir.frontend.c.checker.specifiers import atomic, named_type
from saphir.frontend.c.entities import Typedef
from saphir.frontend.c.parser import declarations, declarators, expressions
from saphir.frontend.c.parser.cursor import (
    QUALIFIERS,
    SPECIFIER_KEYWORDS,
    STORAGE_CLASSES,
    TYPE_WORDS,
    Cursor,
)
from saphir.frontend.c.parser.pragmas import check_optimize_options
from saphir.frontend.c.syntax import Attribute, Declarator, Specifiers
from saphir.frontend.c.tokens import IDENTIFIER, Token
from saphir.frontend.c.types import CType, RecordType
from saphir.support.diagnostics import CompileError

_DEFAULT_ALIGNMENT = 16  # What a bare `aligned` means: enough for any scalar.
_LARGEST_ALIGNMENT = 1 << 28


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
            if result.storage:
                raise CompileError("a declaration can have only one storage class", p.token)
            result.storage = text
            p.advance()
        elif text in SPECIFIER_KEYWORDS:
            _rare_specifier(p, result, words)
        elif words or result.type is not None or not _typedef_name(p, result):
            break
    if words or result.type is None:
        result.type = named_type(p.checker, result, words)
    if result.type is not None:
        if result.is_atomic:
            result.type = atomic(result.type)
        if result.qualifiers:
            result.type = types.qualify(result.type, result.qualifiers)
    return result


def _typedef_name(p: Cursor, result: Specifiers) -> bool:
    entity = p.checker.scopes.visible.get(p.text)
    if isinstance(entity, Typedef):
        result.type = entity.type
        p.advance()
        return True
    # Otherwise this would be read as the name of an implicit `int`.
    if p.at_identifier() and (p.peek() == "*" or p.at_identifier(1)):
        raise CompileError(f"unknown type name '{p.text}'", p.token)
    return False


def _rare_specifier(p: Cursor, result: Specifiers, words: list[str]) -> None:
    text = p.text
    if text == "__attribute__":
        attributes(p, result.attributes)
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
        result.is_atomic = True
    elif text == "_Alignas":
        result.attributes.append(Attribute("aligned", token, _alignment(p)))
    elif result.type is not None:
        raise CompileError("two or more types in one declaration", token)
    else:
        p.nest()
        result.is_atomic |= text == "_Atomic"
        result.type = _typeof(p) if text in ("__typeof__", "_Atomic") else _tagged(p, token, result)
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


def _alignment(p: Cursor) -> int:
    """alignment = "(" (type-name | constant-expression) ")" """
    token = p.expect("(")
    p.nest()
    if p.at_specifier():
        align = operands.align_of_type(token, declarators.type_name(p))
    else:
        align = expressions.integer_constant(p, "the alignment")
    p.depth -= 1
    p.expect(")")
    if align & (align - 1) or align > _LARGEST_ALIGNMENT:
        raise CompileError(f"the alignment must be a power of 2, up to {_LARGEST_ALIGNMENT}", token)
    return align


def _tagged(p: Cursor, keyword: Token, result: Specifiers) -> CType:
    """tagged = ("struct" | "union" | "enum") attributes (identifier | identifier? body)
    body = members | enumerators
    """
    found: list[Attribute] = []
    attributes(p, found)
    name = p.advance() if p.at_identifier() else None
    if p.text != "{":
        if name is None:
            raise p.error("'{'")
        return tags.tag(p.checker, keyword, name, p.text == ";").type
    p.advance()
    type = tags.begin_definition(p.checker, keyword, name)
    if isinstance(type, RecordType):
        result.is_untagged_record = name is None
        _members(p, type, found)
    else:
        _enumerators(p, type, found)
    return type


def _members(p: Cursor, type: RecordType, found: list[Attribute]) -> None:
    """members = "{" (member-declaration | static-assertion | ";")* "}" attributes"""
    members: list[layout.Request] = []
    while p.text != "}":
        if p.text == "_Static_assert":
            declarations.static_assertion(p)
        elif not p.accept(";") and not p.accept("__extension__"):
            _member_declaration(p, type, members)
    pack = p.pragmas.packing_at(p.position)
    brace = p.advance()
    attributes(p, found)
    tags.complete_record(brace, type, members, found, pack)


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
            attributes(p, declarator.attributes)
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
        attributes(p, [])
        if p.accept("="):
            value = expressions.integer_constant(p, f"the value of '{name.text}'")
        enumerators.append(tags.add_enumerator(p.checker, name, value))
        value += 1
        if not p.accept(",") or p.text == "}":
            break
    p.expect("}")
    attributes(p, found)
    tags.complete_enum(type, enumerators, found)


def attributes(p: Cursor, found: list[Attribute]) -> None:
    """attributes = ("__attribute__" "(" "(" attribute? ("," attribute?)* ")" ")")*

    Adds those that matter to `found`.
    """
    while p.text == "__attribute__":
        p.advance()
        p.expect("(")
        p.expect("(")
        while True:
            if p.token.kind == IDENTIFIER:
                _attribute(p, found)
            if p.text != ",":
                break
            p.advance()
        p.expect(")")
        p.expect(")")


def _attribute(p: Cursor, found: list[Attribute]) -> None:
    """attribute = word ("(" argument-tokens ")")?"""
    token = p.advance()
    name = known_attributes.canonical_name(token.text)
    if name not in known_attributes.HONOURED and name != "vector_size":
        if name not in known_attributes.IGNORED:
            if name in known_attributes.UNSUPPORTED:
                raise CompileError(f"the attribute '{name}' is not supported", token)
            p.checker.warn(f"ignoring the unknown attribute '{name}'", token)
        if p.text == "(" and name == "optimize":
            words = [p.peek(distance) for distance in range(p.past_parentheses(0))]
            check_optimize_options(" ".join(words), token)
        if p.text == "(":
            p.skip_parentheses()
        return
    attribute = Attribute(name, token)
    has_arguments = p.text == "(" and p.peek() != ")"
    if name == "vector_size" or (name == "aligned" and has_arguments):
        attribute.number = _alignment(p)
    elif name in ("mode", "section", "visibility"):
        p.expect("(")
        is_word = name == "mode"
        attribute.text = (
            known_attributes.canonical_name(p.identifier().text) if is_word else quoted(p)
        )
        p.expect(")")
    else:
        if has_arguments and name in ("constructor", "destructor"):
            raise CompileError(f"the priority of a {name} is not supported", token)
        if p.text == "(":
            p.skip_parentheses()
        if has_arguments and name == "malloc":
            return  # This form only names the deallocator, and promises nothing.
        attribute.number = _DEFAULT_ALIGNMENT if name == "aligned" else 0
    found.append(attribute)


def quoted(p: Cursor) -> str:
    """Parse a string that is addressed to the compiler."""
    return expressions.string(p).data.decode("utf-8", "surrogateescape")
