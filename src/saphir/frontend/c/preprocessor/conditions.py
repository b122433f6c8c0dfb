"""The arithmetic of `#if` (C17 6.10.1), in which every integer has 64 bits."""

from __future__ import annotations

from saphir.frontend.c.literals import character_value, integer_value, is_floating
from saphir.frontend.c.preprocessor.lexer import PPToken
from saphir.frontend.c.preprocessor.limits import DEEPEST_NESTING
from saphir.frontend.c.tokens import CHARACTER, END, IDENTIFIER, NUMBER
from saphir.support.diagnostics import CompileError
from saphir.support.location import Location

# A value, and whether its type is unsigned.
_Integer = tuple[int, bool]

_LEVELS = (",", "?", "||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ -", "* / %")
_PRECEDENCE = {operator: level for level, row in enumerate(_LEVELS) for operator in row.split()}
_UNARY = len(_LEVELS)
# The signs of `left - right` for which each comparison holds.
_COMPARISONS = {"==": (0,), "!=": (-1, 1), "<": (-1,), ">": (1,), "<=": (-1, 0), ">=": (0, 1)}


def evaluate(tokens: list[PPToken], end: Location, char_is_signed: bool) -> int:
    """Evaluate tokens in which macros and `defined` have been replaced."""
    stack = [PPToken(END, "", end.source, end.offset, 0), *reversed(tokens)]
    value = _Evaluator(stack, char_is_signed).expression(0, True)[0]
    if stack[-1].kind != END:
        raise CompileError(f"expected an operator before '{stack[-1].text}' in #if", stack[-1])
    return value


class _Evaluator:
    """Precedence climbing. An operand that is not `live` is read, but may divide by zero."""

    __slots__ = ("_char_is_signed", "_depth", "_stack")

    def __init__(self, stack: list[PPToken], char_is_signed: bool) -> None:
        self._stack = stack
        self._depth = 0
        self._char_is_signed = char_is_signed

    def expression(self, lowest: int, live: bool) -> _Integer:
        self._depth += 1
        if self._depth > DEEPEST_NESTING:
            raise CompileError(f"#if nests more than {DEEPEST_NESTING} deep", self._stack[-1])
        left = self._operand(live)
        while (level := _PRECEDENCE.get(self._stack[-1].text, -1)) >= lowest:
            operator = self._stack.pop()
            is_true = left[0] != 0
            if operator.text == "?":
                chosen = self.expression(0, live and is_true)
                self._expect(":")
                other = self.expression(level, live and not is_true)
                left = _wrap((chosen if is_true else other)[0], chosen[1] or other[1])
            elif operator.text in ("&&", "||"):
                is_decided = is_true == (operator.text == "||")
                right = self.expression(level + 1, live and not is_decided)
                left = (int(is_true if is_decided else right[0] != 0), False)
            else:
                right = self.expression(level + 1, live)
                if live and right[0] == 0 and operator.text in ("/", "%"):
                    raise CompileError("division by zero in #if", operator)
                left = _apply(operator.text, left, right)
        self._depth -= 1
        return left

    def _operand(self, live: bool) -> _Integer:
        token = self._stack.pop()
        text = token.text
        if token.kind == IDENTIFIER:
            return 0, False
        if token.kind == NUMBER:
            if len(text) == 1:
                return int(text), False
            if is_floating(text):
                raise CompileError("floating constant in #if", token)
            value, is_unsigned, _ = integer_value(token)
            return value, is_unsigned or value >> 63 != 0
        if token.kind == CHARACTER:
            value, prefix = character_value(token, self._char_is_signed)
            return value, prefix in ("u", "U")
        if text == "(":
            result = self.expression(0, live)
            self._expect(")")
            return result
        if text in ("!", "+", "-", "~"):
            value, is_unsigned = self.expression(_UNARY, live)
            if text == "!":
                return int(value == 0), False
            return _wrap(value if text == "+" else -value if text == "-" else ~value, is_unsigned)
        found = f" before '{text}'" if text else ""
        raise CompileError(f"expected a value{found} in #if", token)

    def _expect(self, text: str) -> None:
        token = self._stack.pop()
        if token.text != text:
            raise CompileError(f"expected '{text}' in #if", token)


def _wrap(value: int, is_unsigned: bool) -> _Integer:
    lowest = 0 if is_unsigned else -(1 << 63)
    return (value - lowest) % (1 << 64) + lowest, is_unsigned


def _apply(operator: str, left: _Integer, right: _Integer) -> _Integer:
    if operator == ",":
        return right
    if operator in ("<<", ">>"):
        # As in gcc, a negative count shifts the other way.
        count = max(-64, min(right[0] if operator == "<<" else -right[0], 64))
        return _wrap(left[0] << count if count >= 0 else left[0] >> -count, left[1])
    is_unsigned = left[1] or right[1]
    a, b = _wrap(left[0], is_unsigned)[0], _wrap(right[0], is_unsigned)[0]
    if operator in _COMPARISONS:
        return int((a > b) - (a < b) in _COMPARISONS[operator]), False
    if operator in ("/", "%"):
        quotient = abs(a) // abs(b or 1) * (1 if (a < 0) == (b < 0) else -1)
        return _wrap(quotient if operator == "/" else a - quotient * b, is_unsigned)
    results = {"+": a + b, "-": a - b, "*": a * b, "&": a & b, "|": a | b, "^": a ^ b}
    return _wrap(results[operator], is_unsigned)
