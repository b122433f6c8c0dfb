"""The loops that a directive governs, which must be in OpenMP's canonical form."""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.frontend.c.checker.conversions import rvalue
from saphir.frontend.c.entities import Object
from saphir.frontend.c.openmp.constructs import Level, LoopConstruct
from saphir.frontend.c.parser import declarations, expressions
from saphir.frontend.c.parser.cursor import Cursor
from saphir.frontend.c.tree import Expr, Statement
from saphir.frontend.c.types import BOOL, PointerType
from saphir.support.diagnostics import CompileError

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "!=": "!="}
_NOT_NESTED = "the loops of 'collapse' must be nested with nothing between them"


def open_nest(p: Cursor, construct: LoopConstruct) -> int:
    """Parse the headers, and return how many braces they have opened."""
    braces = 0
    while len(construct.levels) < construct.clauses.collapse:
        while construct.levels and p.accept("{"):
            braces += 1
        if p.text != "for":
            missing = f"'#pragma omp {construct.name}' must be followed by a 'for' loop"
            raise CompileError(_NOT_NESTED if construct.levels else missing, p.token)
        p.checker.scopes.enter()
        start = p.position
        level = _header(p)
        named = variables_since(p, start)
        for outer in construct.levels:
            if outer.variable in named:
                message = (
                    f"a collapsed loop that depends on '{outer.variable.name}' is not supported"
                )
                raise CompileError(message, level.token)
        construct.levels.append(level)
    return braces


def close_nest(p: Cursor, construct: LoopConstruct, braces: int) -> None:
    for _ in range(braces):
        while p.accept(";"):
            pass
        if not p.accept("}"):
            raise CompileError(_NOT_NESTED, p.token)
    for _ in construct.levels:
        p.checker.scopes.leave()


def variables_since(p: Cursor, start: int) -> set[Object]:
    """Return the variables now in scope whose names have come up since a position."""
    distances = range(start - p.position, 0)
    names = {p.peek(distance) for distance in distances if p.peek(distance - 1) not in (".", "->")}
    entities = [p.checker.scopes.visible.get(name) for name in names]
    return {entity for entity in entities if isinstance(entity, Object)}


def _header(p: Cursor) -> Level:
    """header = "for" "(" (declaration | expression ";") expression ";" expression ")" """
    p.advance()
    p.expect("(")
    level = _start(p)
    _test(level, p)
    p.expect(";")
    _step(level, p)
    p.expect(")")
    if level.operator == "!=":
        amount = level.step.value if isinstance(level.step, tree.Constant) else 0
        if abs(amount) != 1:
            raise CompileError("an OpenMP loop that tests with '!=' must step by 1", level.token)
        level.operator = "<" if (amount < 0) == level.is_subtracted else ">"
    return level


def _start(p: Cursor) -> Level:
    token = p.token
    variable: object = None
    value: Expr | None = None
    if p.at_specifier():
        code: list[Statement] = []
        declarations.declaration(p, code)
        if len(code) == 1 and isinstance(code[0], tree.Initialize):
            variable, pieces = code[0].object, code[0].object.initializer
            value = pieces[0].value if pieces else None
    elif p.text != ";":
        assignment = expressions.expression(p)
        p.expect(";")
        if isinstance(assignment, tree.Assign) and isinstance(assignment.target, tree.Name):
            variable, value = assignment.target.entity, assignment.value
    if not isinstance(variable, Object) or value is None:
        raise CompileError("an OpenMP loop must start by setting one variable", token)
    type = variable.type
    is_integer = type.is_integer and type.size <= 8 and type.plain is not BOOL
    if not is_integer and not isinstance(type, PointerType):
        raise CompileError(f"the variable of an OpenMP loop cannot have the type '{type}'", token)
    return Level(token, variable, value)


def _is_variable(expr: Expr, level: Level) -> bool:
    """Conversions that lose no bits may stand between."""
    while isinstance(expr, tree.Cast) and expr.type.is_integer:
        if expr.type.size < expr.operand.type.size:
            return False
        expr = expr.operand
    return isinstance(expr, tree.Name) and expr.entity is level.variable


def _test(level: Level, p: Cursor) -> None:
    token = p.token
    test = None if p.text == ";" else expressions.expression(p)
    if (
        isinstance(test, tree.Comparison)
        and test.operator in _MIRRORED
        and test.left.type.size <= 8
    ):
        if _is_variable(test.left, level):
            level.operator, level.limit = test.operator, test.right
            return
        if _is_variable(test.right, level):
            level.operator, level.limit = _MIRRORED[test.operator], test.left
            return
    message = f"the test of an OpenMP loop must compare '{level.variable.name}' with a limit"
    raise CompileError(message, token)


def _step(level: Level, p: Cursor) -> None:
    token = p.token
    step = None if p.text == ")" else rvalue(expressions.expression(p))
    operator, amount = "", None
    if isinstance(step, tree.Update) and _is_variable(step.target, level):
        operator, amount = step.operator, step.operand
    elif isinstance(step, tree.Assign) and _is_variable(step.target, level):
        value = tree.without_casts(step.value)
        if isinstance(value, tree.PointerOffset) and _is_variable(value.pointer, level):
            operator, amount = value.operator, value.index
        elif isinstance(value, tree.Binary) and _is_variable(value.left, level):
            operator, amount = value.operator, value.right
        elif isinstance(value, tree.Binary) and _is_variable(value.right, level):
            operator, amount = value.operator.replace("-", ""), value.left
    if amount is None or operator not in ("+", "-") or not amount.type.is_integer:
        name = level.variable.name
        raise CompileError(f"an OpenMP loop must step by adding an integer to '{name}'", token)
    level.step, level.is_subtracted = amount, operator == "-"
