"""Attributes, in GNU's syntax and in C23's."""

from __future__ import annotations

from saphir.frontend.c import attributes as known
from saphir.frontend.c.checker import operands
from saphir.frontend.c.parser import declarators, expressions
from saphir.frontend.c.parser.cursor import Cursor
from saphir.frontend.c.parser.pragmas import check_optimize_options
from saphir.frontend.c.syntax import Attribute
from saphir.frontend.c.tokens import IDENTIFIER, Token
from saphir.support.diagnostics import CompileError

_DEFAULT_ALIGNMENT = 16  # What a bare `aligned` means: enough for any scalar.
_LARGEST_ALIGNMENT = 1 << 28
_LAST_PRIORITY = 65535


def attributes(p: Cursor, found: list[Attribute]) -> None:
    """attributes = ("__attribute__" "(" "(" list ")" ")" | "[" "[" list "]" "]")*
    list = attribute? ("," attribute?)*

    Adds those that matter to `found`.
    """
    while p.text == "__attribute__":
        is_standard = p.at_standard_attribute()
        p.advance()
        if not is_standard:
            p.expect("(")
        p.expect("[" if is_standard else "(")
        while True:
            if p.token.kind == IDENTIFIER:
                token = p.token
                name = _standard_name(p) if is_standard else known.canonical_name(p.advance().text)
                _attribute(p, token, name, found)
            if p.text != ",":
                break
            p.advance()
        p.expect("]" if is_standard else ")")
        p.expect("]" if is_standard else ")")


def _standard_name(p: Cursor) -> str:
    """standard-name = (word "::")? word

    Returns the name of GNU's attribute with that meaning, or one that is unknown.
    """
    name = known.canonical_name(p.advance().text)
    if p.accept("::") or (p.accept(":") and p.expect(":")):
        if p.token.kind != IDENTIFIER:
            raise p.error("the name of an attribute")
        word = known.canonical_name(p.advance().text)
        return word if name == "gnu" else f"{name}::{word}"
    return "noreturn" if name == "_Noreturn" else name if name in known.STANDARD else f"[[{name}]]"


def _attribute(p: Cursor, token: Token, name: str, found: list[Attribute]) -> None:
    """attribute = name ("(" arguments ")")?"""
    if name in known.FOR_WARNINGS:
        _note(p, Attribute(known.FOR_WARNINGS[name], token), found)
        return
    if name not in known.HONOURED:
        _ignore(p, token, name)
        return
    attribute = Attribute(name, token)
    has_arguments = p.text == "(" and p.peek() != ")"
    if name == "vector_size" or (name == "aligned" and has_arguments):
        attribute.number = alignment(p)
    elif name in ("alias", "cleanup", "mode", "section", "target", "visibility") or (
        has_arguments and name in ("constructor", "destructor", "no_sanitize", "weakref")
    ):
        p.expect("(")
        _argument(p, attribute)
        p.expect(")")
    else:
        if p.text == "(":
            p.skip_parentheses()
        if has_arguments and name == "malloc":
            return  # This form only names the deallocator, and promises nothing.
        attribute.number = _DEFAULT_ALIGNMENT if name == "aligned" else -1
    found.append(attribute)


def _argument(p: Cursor, attribute: Attribute) -> None:
    name = attribute.name
    if name == "mode":
        attribute.text = known.canonical_name(p.identifier().text) or "_"
    elif name == "cleanup":
        attribute.token = p.identifier()
    elif name in ("constructor", "destructor"):
        attribute.number = expressions.integer_constant(p, "the priority")
        if not 0 <= attribute.number <= _LAST_PRIORITY:
            raise CompileError(f"a priority must be from 0 to {_LAST_PRIORITY}", attribute.token)
    else:
        attribute.text = quoted(p)
        while name in ("no_sanitize", "target") and p.accept(","):
            attribute.text += "," + quoted(p)


def _note(p: Cursor, attribute: Attribute, found: list[Attribute]) -> None:
    """format = "format" "(" style "," constant-expression "," constant-expression ")" """
    if attribute.name == "format" and p.checker.wants_warnings():
        p.expect("(")
        attribute.text = known.canonical_name(p.identifier().text).removeprefix("gnu_")
        p.expect(",")
        attribute.number = expressions.integer_constant(p, "the format's position")
        p.expect(",")
        attribute.second_number = expressions.integer_constant(p, "the first argument's position")
        p.expect(")")
    elif p.text == "(":
        p.skip_parentheses()
    found.append(attribute)


def _ignore(p: Cursor, token: Token, name: str) -> None:
    if name in known.UNSUPPORTED:
        raise CompileError(f"the attribute '{name}' is not supported", token)
    if name not in known.IGNORED:
        p.checker.warn(f"ignoring the unknown attribute '{name}'", token, "attributes")
    if p.text == "(":
        if name == "optimize":
            words = [p.peek(distance) for distance in range(p.past_parentheses(0))]
            check_optimize_options(" ".join(words), token)
        p.skip_parentheses()


def alignment(p: Cursor) -> int:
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


def quoted(p: Cursor) -> str:
    """Parse a string that is addressed to the compiler."""
    return expressions.string(p).data.decode("utf-8", "surrogateescape")
