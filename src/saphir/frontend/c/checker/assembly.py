"""The operands of `asm`. What a constraint's letters mean is for the target to say."""

from __future__ import annotations

import re

from saphir.frontend.c import tree
from saphir.frontend.c.checker.conversions import rvalue
from saphir.frontend.c.checker.operators import note_change, require_modifiable
from saphir.frontend.c.entities import Object
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Expr
from saphir.frontend.c.types import VOID, RecordType
from saphir.support.diagnostics import CompileError

_MOST_OPERANDS = 30
_MODIFIERS = "=+&%"
_REFERENCE = re.compile(r"%%|%([a-zA-Z]?)(?:\[([^\]]*)\]|([0-9]+))")


def operand(
    token: Token, constraint: str, expr: Expr, is_output: bool, memory_letters: str
) -> tuple[str, Expr]:
    constraint = "".join(constraint.split())
    if is_output != ("=" in constraint or "+" in constraint):
        message = (
            "an output's constraint needs" if is_output else "an input's constraint cannot have"
        )
        raise CompileError(f"{message} '=' or '+'", token)
    modifiers = "".join([c for c in _MODIFIERS if c in constraint])
    letters = "".join([c for c in constraint if c not in _MODIFIERS])
    if not letters:
        raise CompileError("the constraint is empty", token)
    type = expr.type
    is_unwieldy = isinstance(type, RecordType) and type.size not in (1, 2, 4, 8)
    allows_memory = not letters.startswith(("@", "[")) and not set(letters).isdisjoint("mogX")
    if set(letters) <= set("moV<>," + memory_letters) or (
        allows_memory and (is_unwieldy or (is_output and type.size < 0))
    ):
        if tree.is_bit_field(expr) or (not expr.is_lvalue() and (is_output or type.size <= 0)):
            raise CompileError("an operand in memory needs an address", expr.token)
        note_change(expr)
        return modifiers[:1].strip("&%") + "m", expr
    if is_output:
        require_modifiable(token, expr)
    if is_unwieldy or type.plain is VOID:
        raise CompileError(f"no register holds a value of type '{type}'", expr.token)
    variable = expr.entity if isinstance(expr, tree.Name) else None
    if isinstance(variable, Object) and variable.register and letters[0] not in "0123456789[":
        return f"{modifiers}{{{variable.register}}}", expr
    return modifiers + letters, expr if is_output else rvalue(expr)


def first_label(statement: tree.InlineAssembly) -> int:
    """Return the number that `%l` gives the first label. An operand with `+` counts twice."""
    return sum([1 + constraint.startswith("+") for constraint, _ in statement.operands])


def finish(statement: tree.InlineAssembly, names: dict[str, int], is_basic: bool) -> tree.Statement:
    """Turn names into numbers. The template of a basic `asm` names nothing."""
    token, operands = statement.token, statement.operands
    count, first = len(operands), first_label(statement)
    if count + len(statement.jumps) > _MOST_OPERANDS:
        raise CompileError(f"an 'asm' can have at most {_MOST_OPERANDS} operands", token)

    def number_of(name: str) -> int:
        if name not in names:
            raise CompileError(f"the 'asm' has no operand named '{name}'", token)
        return names[name]

    def numbered(match: re.Match[str]) -> str:
        if match[0] == "%%":
            return "%%"
        number = number_of(match[2]) if match[3] is None else int(match[3][:9])
        if match[1] == "l" and first <= number < first + len(statement.jumps):
            return f"%l{number - first + count}"
        if number >= count:
            raise CompileError(f"the 'asm' has no operand {number}", token)
        return f"%{match[1]}{number}"

    if is_basic:
        statement.template = statement.template.replace("%", "%%")
        statement.template = re.sub(r"[{|}]", r"%\g<0>", statement.template)
    else:
        statement.template = _REFERENCE.sub(numbered, statement.template)
    for index, (constraint, expr) in enumerate(operands):
        constraint = re.sub(r"\[(\w*)\]", lambda match: str(number_of(match[1])), constraint)
        operands[index] = constraint, expr
    has_outputs = any(constraint[0] in "=+" for constraint, _ in operands)
    statement.is_volatile |= not has_outputs or bool(statement.jumps)
    return statement
