"""Recognizes the statements that may follow `#pragma omp atomic`."""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.frontend.c.checker.state import hidden_local
from saphir.frontend.c.openmp.constructs import AtomicConstruct
from saphir.frontend.c.tree import Expr, Statement
from saphir.frontend.c.types import ComplexType
from saphir.support.diagnostics import CompileError

_FORMS = {
    "read": "v = x",
    "write": "x = e",
    "update": "x++, x += e or x = x + e",
    "capture": "v = x++, v = x += e, or an update in braces with v = x",
}


def recognize(construct: AtomicConstruct, statement: Statement) -> None:
    kinds = [kind for kind in _FORMS if kind in construct.clauses.names] or ["update"]
    if len(kinds) > 1:
        raise CompileError(f"'{kinds[0]}' and '{kinds[1]}' exclude each other", construct.token)
    kind = kinds[0]
    parts = _parts(construct, kind, statement)
    if parts is None:
        message = f"'#pragma omp atomic {kind}' needs a statement like {_FORMS[kind]}"
        raise CompileError(message, statement.token)
    target, update, capture = parts
    type = target.type
    if not type.is_scalar and not isinstance(type, ComplexType):
        raise CompileError(f"a value of type '{type}' cannot be atomic", statement.token)
    fits = type.is_scalar and type.size <= 8 and not tree.is_bit_field(target)
    if not fits or isinstance(update, tree.Rewrite):
        construct.locked = statement
        return
    construct.target, construct.copy = target, hidden_local(type.plain, target.token)
    copy = tree.Name(type.plain, target.token, construct.copy)
    if isinstance(update, tree.Update):
        operand = _prepared(construct, update.operand)
        construct.update = tree.Update(update.token, update.operator, copy, operand, False)
    elif isinstance(update, tree.Assign):
        construct.update = _assignment(construct, update, copy, kind == "write")
    if capture is not None:
        value = _with_casts_of(capture.value, copy)
        construct.capture = tree.Assign(capture.type, capture.token, capture.target, value)


def _parts(
    construct: AtomicConstruct, kind: str, statement: Statement
) -> tuple[Expr, Expr | None, tree.Assign | None] | None:
    """Return `x`, the expression that changes it, and the assignment to `v`."""
    items = statement.items if isinstance(statement, tree.Compound) else [statement]
    exprs = [item.expr for item in items if isinstance(item, tree.Evaluate)]
    if not exprs or len(exprs) != len(items) or len(exprs) > 1 + (kind == "capture"):
        return None
    first, last = exprs[0], exprs[-1]
    if kind == "update":
        target = _updated(first)
        return None if target is None else (target, first, None)
    if isinstance(first, tree.Assign):
        source = tree.without_casts(first.value)
        if kind == "write":
            return first.target, first, None
        if kind == "read":
            return (source, None, first) if source.is_lvalue() else None
        if first is last and (target := _updated(source)) is not None:
            is_postfix = isinstance(source, (tree.Update, tree.Rewrite)) and source.is_postfix
            construct.captures_old = is_postfix
            return target, source, first
        changed = last.target if isinstance(last, tree.Assign) else _updated(last)
        if first is not last and changed is not None and _is_same(source, changed):
            return source, last, first
    target = _updated(first)
    if kind != "capture" or target is None or first is last or not isinstance(last, tree.Assign):
        return None
    construct.captures_old = False
    return (target, first, last) if _is_same(tree.without_casts(last.value), target) else None


def _updated(expr: Expr) -> Expr | None:
    if isinstance(expr, (tree.Update, tree.Rewrite)):
        return expr.target
    if isinstance(expr, tree.Assign) and _reads(expr.value, expr.target):
        return expr.target
    return None


def _reads(value: Expr, target: Expr) -> bool:
    """Is the target an operand of this arithmetic?"""
    value = tree.without_casts(value)
    if isinstance(value, tree.Binary):
        return _reads(value.left, target) or _reads(value.right, target)
    if isinstance(value, tree.PointerOffset):
        return _reads(value.pointer, target)
    return _is_same(value, target)


def _assignment(
    construct: AtomicConstruct, update: tree.Assign, copy: Expr, is_write: bool
) -> Expr:
    """Restate `x = ...` for the copy, as a compound assignment if it is one."""
    if is_write:
        return tree.Assign(copy.type, update.token, copy, _prepared(construct, update.value))
    value = _in_terms_of(construct, update.value, copy)
    inner = value.operand if isinstance(value, tree.Cast) else value
    if isinstance(inner, tree.Binary):
        orders = [(inner.left, inner.right), (inner.right, inner.left)]
        for own, other in orders[: 1 + (inner.operator in "+&|^")]:
            is_copy = own is copy or (isinstance(own, tree.Cast) and own.operand is copy)
            if is_copy and isinstance(other, tree.Name) and other is not copy:
                return tree.Update(update.token, inner.operator, copy, other, False)
    return tree.Assign(copy.type, update.token, copy, value)


def _in_terms_of(construct: AtomicConstruct, value: Expr, copy: Expr) -> Expr:
    """Put the copy for the target. All other operands are evaluated once, beforehand."""
    if not _reads(value, construct.target):
        return _prepared(construct, value)
    if isinstance(value, tree.Cast):
        value.operand = _in_terms_of(construct, value.operand, copy)
    elif isinstance(value, tree.Binary):
        value.left = _in_terms_of(construct, value.left, copy)
        value.right = _in_terms_of(construct, value.right, copy)
    elif isinstance(value, tree.PointerOffset):
        value.pointer = _in_terms_of(construct, value.pointer, copy)
        value.index = _prepared(construct, value.index)
    else:
        return copy
    return value


def _prepared(construct: AtomicConstruct, value: Expr) -> Expr:
    type = value.type.plain
    name = tree.Name(type, value.token, hidden_local(type, value.token))
    construct.preparations.append(tree.Assign(type, value.token, name, value))
    return name


def _with_casts_of(model: Expr, value: Expr) -> Expr:
    if isinstance(model, tree.Cast):
        return tree.Cast(model.type, model.token, _with_casts_of(model.operand, value))
    return value


def _is_same(a: Expr, b: Expr) -> bool:
    these, those = _anatomy(a), _anatomy(b)
    if type(a) is not type(b) or these is None or those is None or these[0] != those[0]:
        return False
    return all(_is_same(x, y) for x, y in zip(these[1], those[1], strict=True))


def _anatomy(expr: Expr) -> tuple[object, list[Expr]] | None:
    """Return what tells an expression from others of its class, and its operands."""
    if isinstance(expr, tree.Name):
        return expr.entity, []
    if isinstance(expr, tree.Constant):
        return expr.value, []
    if isinstance(expr, tree.Member):
        return expr.field, [expr.base]
    if isinstance(expr, tree.Dereference):
        return str(expr.type), [expr.pointer]
    if isinstance(expr, (tree.Cast, tree.AddressOf, tree.Not)):
        return str(expr.type), [expr.operand]
    if isinstance(expr, tree.Unary):
        return expr.operator, [expr.operand]
    if isinstance(expr, (tree.Binary, tree.Comparison)):
        return expr.operator, [expr.left, expr.right]
    if isinstance(expr, tree.PointerOffset):
        return expr.operator, [expr.pointer, expr.index]
    if isinstance(expr, tree.Conditional) and expr.if_true is not None:
        return None, [expr.condition, expr.if_true, expr.if_false]
    if isinstance(expr, tree.Call):
        return len(expr.args), [expr.callee, *expr.args]
    return None
