"""Parses the directives that saphir has, and refuses all others."""

from __future__ import annotations

from saphir.frontend.c.checker import statements as check
from saphir.frontend.c.checker.attributes import switch_on
from saphir.frontend.c.checker.state import Body
from saphir.frontend.c.entities import Function, Object, Region
from saphir.frontend.c.openmp import atomic_forms, nests
from saphir.frontend.c.openmp.clauses import check_lists, clauses
from saphir.frontend.c.openmp.constructs import (
    RESIDENT,
    AtomicConstruct,
    Clauses,
    DataConstruct,
    LoopConstruct,
)
from saphir.frontend.c.openmp.pragmas import END, START
from saphir.frontend.c.parser import declarations
from saphir.frontend.c.parser.cursor import Cursor
from saphir.frontend.c.tokens import END as END_OF_INPUT
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Statement
from saphir.frontend.c.words import words
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Parser = Callable[[Cursor, Body], Statement]

_LOOP = words("collapse if lastprivate linear private reduction")
_SIMD = _LOOP | words("aligned safelen simdlen")
_PARALLEL = _LOOP | words("default firstprivate num_threads schedule shared")
_TARGET = _PARALLEL | words("defaultmap device is_device_ptr map num_teams thread_limit")
_DATA = words("device if map")

# The clauses that each directive takes.
_CLAUSES = {
    "parallel for": _PARALLEL,
    "parallel for simd": _PARALLEL | _SIMD,
    "simd": _SIMD,
    "atomic": words("acq_rel acquire capture read relaxed release seq_cst update write"),
    "target teams distribute parallel for": _TARGET,
    "target teams distribute parallel for simd": _TARGET | _SIMD,
    "target data": _DATA | words("use_device_ptr"),
    "target enter data": _DATA,
    "target exit data": _DATA,
    "target update": words("device from if to"),
}
_AT_FILE_SCOPE = ("declare target", "begin declare target")
_ENDING = "end declare target"
# All that can be part of a directive's name, in any version of OpenMP.
_NAME_WORDS = words(
    "begin data declare distribute end enter exit for loop masked master parallel sections simd "
    "target taskloop teams update"
)


def directive(p: Cursor, body: Body, statement: Parser) -> Statement:
    """directive = "#pragma omp" name clauses statement?"""
    start, token = p.position, p.token
    name = _name(p)
    if name not in _CLAUSES:
        raise CompileError(f"'#pragma omp {name}' is allowed only outside functions", token)
    _check_nesting(name, body.region, token)
    found = clauses(p, name, _CLAUSES[name])
    check_lists(found, token)
    if name == "atomic":
        atomic = AtomicConstruct(token, found)
        atomic_forms.recognize(atomic, statement(p, body))
        return atomic
    if name.endswith(("for", "simd")):
        loop = _loop(p, body, LoopConstruct(token, name, found), statement)
        loop.outer = nests.variables_since(p, start)
        return loop
    if not found.maps and not found.lists:
        raise CompileError(f"'#pragma omp {name}' names no data", token)
    if name != "target data":
        return DataConstruct(token, name, found, None)
    return DataConstruct(token, name, found, _block(p, body, name, statement, None))


def _name(p: Cursor) -> str:
    token = p.advance()
    parts = [p.advance().text] if p.text != END else []
    while p.text in _NAME_WORDS and parts != ["atomic"] and parts[-1] != "update":
        if p.text == "enter" and parts[0] != "target":
            break  # There it is a clause.
        parts.append(p.advance().text)
    name = " ".join(parts)
    if name not in _CLAUSES and name not in (*_AT_FILE_SCOPE, _ENDING):
        raise CompileError(f"'#pragma omp {name}' is not supported".replace(" ' ", "' "), token)
    return name


def _check_nesting(name: str, region: Region | None, token: Token) -> None:
    while region is not None and name not in ("atomic", "simd"):
        outer = region.construct
        if outer.endswith("simd") or outer.startswith("target teams"):
            message = f"'#pragma omp {name}' is not supported inside '#pragma omp {outer}'"
            raise CompileError(message, token)
        region = region.parent


def _loop(p: Cursor, body: Body, construct: LoopConstruct, statement: Parser) -> LoopConstruct:
    braces = nests.open_nest(p, construct)
    _check_counters(construct, construct.clauses)
    outer = body.break_to
    body.break_to = check.unnamed_label(body, construct.token)  # So that `break` is a jump out.
    construct.body = _block(p, body, construct.name, statement, construct)
    body.break_to = outer
    nests.close_nest(p, construct, braces)
    return construct


def _check_counters(construct: LoopConstruct, found: Clauses) -> None:
    others = found.listed("firstprivate", "shared") + [i.variable for _, i in found.reductions]
    for level in construct.levels:
        if level.variable in others:
            message = f"the loop's variable '{level.variable.name}' must be private"
            raise CompileError(message, construct.token)
    if found.linear and found.collapse > 1:
        raise CompileError("'linear' is not supported with 'collapse'", construct.token)


def _block(
    p: Cursor, body: Body, name: str, statement: Parser, loop: LoopConstruct | None
) -> Statement:
    """Parse a structured block: one that no jump enters or leaves."""
    outer, addressed = (body.region, body.continue_to), len(body.addressed)
    body.region = Region(body.region, True)
    body.region.construct = name
    if loop is not None:
        loop.next = body.continue_to = check.unnamed_label(body, loop.token)
    result = statement(p, body)
    body.region, body.continue_to = outer
    for token in list(body.addressed.values())[addressed:]:
        raise CompileError(f"'#pragma omp {name}' cannot take the address of a label", token)
    return result


def at_file_scope(p: Cursor) -> None:
    """declare-target = "declare target" (names | declaration* "end declare target")"""
    token = p.token
    name = _name(p)
    if name not in _AT_FILE_SCOPE:
        where = "has no 'declare target' before it" if name == _ENDING else "needs a function"
        raise CompileError(f"'#pragma omp {name}' {where}", token)
    if not p.accept(END):
        _declare_listed(p)
        return
    start, known = p.position, len(p.checker.linked)
    while p.text != START or p.peek() != "end":
        if p.token.kind == END_OF_INPUT:
            raise CompileError(f"'#pragma omp {name}' has no '{_ENDING}'", token)
        declarations.external_declaration(p)
    declared = [*list(p.checker.linked.values())[known:], *_named_outside_brackets(p, start)]
    for entity in declared:
        if isinstance(entity, Object):
            _make_resident(entity)
    _name(p)
    p.expect(END)


def _named_outside_brackets(p: Cursor, start: int) -> list[object]:
    """This finds the variables that were declared before, and again since `start`."""
    found: list[object] = []
    depth = 0
    for distance in range(start - p.position, 0):
        text = p.peek(distance)
        depth += (text in ("(", "[", "{")) - (text in (")", "]", "}"))
        if not depth and p.peek(distance - 1) not in ("struct", "union", "enum", "sizeof"):
            found.append(p.checker.scopes.visible.get(text))
    return found


def _declare_listed(p: Cursor) -> None:
    """names = (("to" | "enter")? "(" identifier ("," identifier)* ")")+"""
    while not p.accept(END):
        if not (p.accept("to") or p.accept("enter") or p.text == "("):
            message = f"'{p.text}' is not supported on '#pragma omp declare target'"
            raise CompileError(message, p.token)
        p.expect("(")
        while True:
            token = p.identifier()
            entity = p.checker.scopes.visible.get(token.text)
            if isinstance(entity, Object):
                _make_resident(entity)
            elif not isinstance(entity, Function):  # Any function that a kernel calls goes along.
                raise CompileError(f"'{token.text}' is not a variable or a function", token)
            if not p.accept(","):
                break
        p.expect(")")
        p.accept(",")


def _make_resident(variable: Object) -> None:
    if variable.is_thread_local:
        raise CompileError(
            f"a device cannot have the thread-local '{variable.name}'", variable.token
        )
    switch_on(variable, RESIDENT)
