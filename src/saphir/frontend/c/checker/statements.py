"""Labels, jumps, `switch` and `return` (C17 6.8)."""

from __future__ import annotations

from saphir.frontend.c import constants, tree, types
from saphir.frontend.c.checker.conversions import (
    as_if_by_assignment,
    convert,
    integer_constant,
    rvalue,
)
from saphir.frontend.c.checker.state import Body, Checker
from saphir.frontend.c.entities import Label, Object, Region
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Expr, Statement
from saphir.frontend.c.types import VOID, PointerType
from saphir.support.diagnostics import CompileError


def unnamed_label(body: Body, token: Token) -> Label:
    """Make a label in the current region."""
    label = Label("", token, body.function)
    label.is_placed, label.region = True, body.region
    return label


def _named_label(body: Body, name: Token) -> Label:
    for labels in reversed(body.local_labels):
        if name.text in labels:
            return labels[name.text]
    if name.text not in body.labels:
        body.labels[name.text] = Label(name.text, name, body.function)
    return body.labels[name.text]


def place_label(body: Body, name: Token) -> tree.Target:
    label = _named_label(body, name)
    if label.is_placed:
        raise CompileError(
            f"duplicate label '{name.text}'", name, [("the first is here", label.token)]
        )
    label.is_placed, label.region, label.token = True, body.region, name
    return tree.Target(name, label)


def label_address(checker: Checker, name: Token) -> Expr:
    body = checker.inside_function("the address of a label", name)
    label = _named_label(body, name)
    body.addressed.setdefault(label, name)
    return tree.LabelAddress(types.VOID_POINTER, name, label)


def goto(body: Body, name: Token) -> tree.Goto:
    jump = tree.Goto(name, _named_label(body, name), body.region)
    body.gotos.append(jump)
    return jump


def computed_goto(body: Body, token: Token, address: Expr) -> Statement:
    address = rvalue(address)
    if not isinstance(address.type, PointerType):
        raise CompileError("a computed 'goto' needs a pointer", address.token)
    _require_free_to_leave(body.region, None, token)
    return tree.ComputedGoto(token, address, body.region)


def break_or_continue(body: Body, token: Token) -> Statement:
    label = body.break_to if token.text == "break" else body.continue_to
    if label is None:
        where = "a loop or a switch" if token.text == "break" else "a loop"
        raise CompileError(f"'{token.text}' is not inside {where}", token)
    _require_free_to_leave(body.region, label.region, token)
    return tree.Goto(token, label, body.region)


def return_statement(checker: Checker, body: Body, token: Token, value: Expr | None) -> Statement:
    _require_free_to_leave(body.region, None, token)
    result = body.type.result
    if value is None:
        if result is not VOID:
            checker.warn(
                f"'return' has no value, but the function returns '{result}'",
                token,
                "return-mismatch",
            )
    elif result is VOID:
        if value.type.plain is not VOID:
            checker.warn(
                "'return' has a value, but the function returns 'void'", token, "return-mismatch"
            )
        value = convert(rvalue(value), VOID)
    else:
        value = as_if_by_assignment(checker, value, result, "return")
        local = _local_behind(value) if isinstance(result, PointerType) else None
        if local is not None:
            what = f"the local variable '{local.name}'" if local.name else "a compound literal"
            checker.warn(f"this returns the address of {what}", value.token, "return-local-addr")
    return tree.Return(token, value, body.region)


def _local_behind(pointer: Expr) -> Object | None:
    """Return the automatic object that a pointer comes from, with nothing read on the way."""
    while isinstance(pointer, (tree.Cast, tree.PointerOffset)):
        pointer = pointer.operand if isinstance(pointer, tree.Cast) else pointer.pointer
    place = pointer.operand if isinstance(pointer, tree.AddressOf) else None
    while isinstance(place, tree.Member):
        place = place.base
    if isinstance(place, tree.Dereference):
        return _local_behind(place.pointer)
    entity = place.entity if isinstance(place, tree.Name) else None
    entity = place.object if isinstance(place, tree.CompoundLiteral) else entity
    return entity if isinstance(entity, Object) and entity.is_automatic else None


def expression_statement(body: Body, expr: Expr) -> Statement:
    callee = tree.callee_of(expr) if isinstance(expr, tree.Call) else None
    if callee is not None and "warn_unused_result" in callee.attributes:
        body.ignores_result = True
    return tree.Evaluate(rvalue(expr))


def begin_switch(body: Body, token: Token, value: Expr) -> tree.Switch:
    value = rvalue(value)
    if not value.type.is_integer:
        raise CompileError(f"'switch' needs an integer, not '{value.type}'", value.token)
    return tree.Switch(token, convert(value, value.type.promoted), unnamed_label(body, token))


def case_label(body: Body, token: Token, first: Expr | None, last: Expr | None) -> Statement:
    """Check `case first ... last:`, or with no values, `default:`."""
    switch = body.switch
    if switch is None:
        raise CompileError(f"'{token.text}' is not inside a switch", token)
    _require_reachable(switch.exit.region, body.region, token)
    label = unnamed_label(body, token)
    if first is None or last is None:
        if switch.default is not None:
            raise CompileError("the switch already has a 'default'", token)
        switch.default = label
    else:
        lowest = constants.wrap(switch.value.type, integer_constant(first, "the case label"))
        highest = constants.wrap(switch.value.type, integer_constant(last, "the case label"))
        if lowest <= highest:
            switch.cases.append((lowest, highest, label))
    return tree.Target(token, label)


def end_switch(switch: tree.Switch) -> None:
    cases = switch.cases
    order = sorted([(case[0], index) for index, case in enumerate(cases)])
    for position in range(1, len(order)):
        (_, below), (lowest, above) = order[position - 1], order[position]
        if lowest <= cases[below][1]:
            first, second = [cases[index][2].token for index in sorted((below, above))]
            raise CompileError(
                f"duplicate case value {lowest}", second, [("the first is here", first)]
            )


def statement_expression(token: Token, block: tree.Compound) -> Expr:
    """The value of GNU's `({ ... })` is that of its last statement, if that is an expression."""
    items = block.items
    if items and isinstance(items[-1], tree.Evaluate):
        result = items[-1].expr
        items.pop()
        return tree.StatementExpr(result.type.plain, token, block, result)
    return tree.StatementExpr(VOID, token, block, None)


def end_function(checker: Checker, body: Body) -> None:
    uses = [(jump.label, jump.token) for jump in body.gotos] + list(body.addressed.items())
    for label, token in uses:
        if not label.is_placed:
            raise CompileError(f"label '{label.name}' is used but not defined", token)
    for jump in body.gotos:
        _require_reachable(jump.region, jump.label.region, jump.token)
        _require_free_to_leave(jump.region, jump.label.region, jump.token)
    assert body.function.definition is not None
    body.function.definition.labels = list(body.addressed)
    is_wanted = body.doubts or body.ignores_result or checker.wants_warnings()
    if is_wanted and not body.function.token.source.is_system:
        from saphir.frontend.c.warnings.functions import inspect_function

        inspect_function(checker, body)


def _require_reachable(source: Region | None, target: Region | None, token: Token) -> None:
    while target is not None and target.cleanup is not None:
        target = target.parent
    if target is not None and not target.encloses(source):
        what = "a statement expression"
        if target.construct:
            what = f"'#pragma omp {target.construct}'"
        elif not target.is_expression:
            what = "the scope of a name whose type varies in size"
        raise CompileError(f"jump into {what}", token)


def _require_free_to_leave(source: Region | None, target: Region | None, token: Token) -> None:
    while source is not None:
        if source.construct and not source.encloses(target):
            raise CompileError(f"jump out of '#pragma omp {source.construct}'", token)
        source = source.parent
