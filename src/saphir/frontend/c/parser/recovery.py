"""Going on after an error, without a cascade.

The statement, member or declaration that failed is skipped whole. The names that it would have
declared become suspects, and an error in anything that mentions a suspect is not reported.
"""

from __future__ import annotations

from saphir.frontend.c.checker.state import Body
from saphir.frontend.c.entities import Entity, Typedef
from saphir.frontend.c.errors import Abandoned, Consequence, UnknownName
from saphir.frontend.c.parser.cursor import KEYWORDS, SPECIFIER_KEYWORDS, Cursor
from saphir.frontend.c.tokens import END, IDENTIFIER
from saphir.frontend.c.warnings.hints import did_you_mean, header_notes
from saphir.frontend.c.words import words
from saphir.support.diagnostics import CompileError, FatalError

_OPENING = words("( [ {")
_CLOSING = words(") ] }")
_TAGS = words("enum struct union")


class Recovery:
    """Each method takes the position where the failed construct starts, and the depth of scopes."""

    __slots__ = ("_is_balanced", "_p", "_suspects")

    def __init__(self, p: Cursor) -> None:
        self._p = p
        # What each name denoted after the error, and the function to which the doubt is confined.
        self._suspects: dict[str, tuple[Entity | None, Body | None]] = {}
        self._is_balanced = False  # No brace in the rest of the unit closes nothing.

    def statement(self, error: CompileError, start: int, scopes: int) -> None:
        failed = self._report(error, start, scopes)
        is_declaration = self._at_declaration()
        self._skip_statement(failed)
        if is_declaration:
            self._suspect_declared(start, "")
        self._stop_at_end()

    def member(self, error: CompileError, start: int, scopes: int) -> None:
        self._skip_statement(self._report(error, start, scopes))
        self._suspect_declared(start, ".")
        self._stop_at_end()

    def external_declaration(self, error: CompileError, start: int) -> None:
        p = self._p
        failed = self._report(error, start, 1)
        p.checker.body, p.depth = None, 0
        p.checker.bounds.clear()
        if self._at_declaration() or not self._skip_rest_of_body():
            self._skip_statement(failed)
            self._suspect_declared(start, "")
        if p.position == start:
            p.advance()

    def header(self, error: CompileError, start: int, scopes: int) -> None:
        """Skip the parentheses after `if`, `for` and the like, so that the body is still read."""
        p = self._p
        failed = self._report(error, start, scopes)
        is_for = p.peek(-1) == "for"
        depth = 0
        while p.token.kind != END:
            is_past = p.position >= failed and p.peek(-1) != "("
            if is_past and depth <= 1 and (p.text in ("{", "}") or (p.text == ";" and not is_for)):
                break
            depth += (p.text in _OPENING) - (p.text in _CLOSING)
            p.advance()
            if depth == 0 and p.position >= failed and p.peek(-1) == ")":
                break
        if is_for:
            self._suspect_declared(start + 1, "")
        self._stop_at_end()
        if p.text == "}":
            raise error  # There is no body, so the enclosing block takes over.

    def supplies_semicolon(self, error: CompileError) -> bool:
        """Report a `;` that is missing at the end of a line, if it is safe to read on."""
        p = self._p
        is_start = p.token.kind == IDENTIFIER or p.text == "}"
        if not is_start or p.tokens[p.position - 1].resolve()[:2] == p.token.resolve()[:2]:
            return False
        if self.is_suspect(p.peek(-1)):
            return False
        p.checker.failures += 1
        p.checker.context.diagnostics.error(error)
        return True

    def _stop_at_end(self) -> None:
        """What was skipped may have held the braces that are still open."""
        if self._p.token.kind == END:
            raise Abandoned

    def is_suspect(self, name: str) -> bool:
        if name not in self._suspects:
            return False
        entity, body = self._suspects[name]
        checker = self._p.checker
        return checker.scopes.visible.get(name) is entity and body in (None, checker.body)

    def _report(self, error: CompileError, start: int, scopes: int) -> int:
        """Go back to `start`, and return the position that the parser had reached."""
        p = self._p
        checker, failed = p.checker, max(p.position, start)
        if isinstance(error, FatalError):
            raise error
        checker.failures += 1
        p.seek(start)
        names = map(self._name, range(failed - start + 1))
        if not isinstance(error, Consequence) and not any(map(self.is_suspect, names)):
            if isinstance(error, UnknownName):
                self._add_hints(error)
            checker.context.diagnostics.error(error)
        while checker.scopes.depth() > scopes:
            checker.scopes.leave()
        if isinstance(error, UnknownName):
            self._suspects[error.name] = None, None if error.is_type else checker.body
        return failed

    def _name(self, distance: int) -> str:
        text, previous = self._p.peek(distance), self._p.peek(distance - 1)
        if previous in (".", "->"):
            return "." + text
        return "tag " + text if previous in _TAGS else text

    def _add_hints(self, error: UnknownName) -> None:
        visible = self._p.checker.scopes.visible
        names = [name for name in visible if isinstance(visible[name], Typedef) == error.is_type]
        keywords = KEYWORDS if error.is_type else KEYWORDS - SPECIFIER_KEYWORDS
        tag = visible.get("tag " + error.name)
        if tag is not None and error.is_type:
            error.message += f"; did you mean '{tag.type}'?"
        else:
            error.message += did_you_mean(error.name, [*sorted(keywords), *names])
        error.notes += header_notes(error.name)

    def _at_declaration(self) -> bool:
        p = self._p
        return p.at_specifier() or (
            p.at_identifier()
            and p.text not in p.checker.scopes.visible
            and (p.peek() == "*" or p.at_identifier(1))
        )

    def _skip_statement(self, failed: int) -> None:
        """Go past the `;` or the block that ends it, or up to the `}` of the enclosing block."""
        p = self._p
        depth, is_block = 0, False
        owed, in_loop = 0, False  # Two semicolons belong to the header of a `for`.
        is_expression = False  # Then braces are those of an initializer or a literal.
        while p.token.kind != END:
            text = p.text
            if text == "for" and depth == 0:
                owed, in_loop = 2, True
            elif text == ";" and depth == 0 and owed:
                owed, text = owed - 1, ""
            elif text == "{":
                if depth == 0:
                    owed = 0
                    is_tagged = p.peek(-1) in _TAGS or p.peek(-2) in _TAGS
                    is_block = not (is_expression or is_tagged or p.peek(-1) == "(")
                depth += 1
            elif text == "}":
                if depth == 0 and p.position >= failed:
                    return
                depth = max(depth - 1, 0)
            elif depth == 0 and text in ("=", "return", ";", "typedef"):
                is_expression = text != ";" and not in_loop
            p.advance()
            is_end = text == ";" or (text == "}" and is_block)
            if is_end and depth == 0 and p.position >= failed and p.text != "else":
                return

    def _skip_rest_of_body(self) -> bool:
        """Statements at file scope mean that a brace too many has ended their function early."""
        p = self._p
        depth = 0
        for distance in range(0 if self._is_balanced else len(p.tokens) - p.position):
            depth += (p.peek(distance) == "{") - (p.peek(distance) == "}")
            if depth < 0:
                p.skip(distance + 1)
                return True
        self._is_balanced = True
        return False

    def _suspect_declared(self, start: int, prefix: str) -> None:
        """Doubt the names that the tokens from `start` to here may have been meant to declare."""
        p = self._p
        visible, body = p.checker.scopes.visible, None if prefix else p.checker.body
        depth, is_initializer, is_enum = 0, False, False
        for at in range(start - p.position, 0):
            text = p.peek(at)
            depth += (text in _OPENING) - (text in _CLOSING)
            is_enum = text == "enum" or (is_enum and text != "}")
            if depth == 0 and text in ("=", ",", ";"):
                is_initializer = text == "="
            is_nested = p.peek(at - 1) == "(" and p.peek(at + 1) == ")"
            is_nested |= p.peek(at - 2) == "(" and p.peek(at - 1) == "*"
            if is_initializer or not p.at_identifier(at) or (depth and not (is_enum or is_nested)):
                continue
            name = self._name(at)
            if prefix and name == text and not is_enum:
                self._suspects[prefix + name] = None, None
                continue
            entity = visible.get(name)
            if entity is None or (entity.type.size < 0 and not isinstance(entity, Typedef)):
                self._suspects[name] = entity, body
