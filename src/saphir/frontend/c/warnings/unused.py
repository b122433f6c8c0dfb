"""Names that nothing uses, and values that are thrown away."""

from __future__ import annotations

from collections import Counter

from saphir.frontend.c import builtins, tree, types
from saphir.frontend.c.checker.state import Body, Checker
from saphir.frontend.c.entities import INTERNAL, Addressable, Function
from saphir.frontend.c.tree import Expr
from saphir.frontend.c.warnings.walk import Node, descendants, variable_of
from saphir.frontend.c.words import words

_EXCUSES = words("cleanup constructor destructor inline unused used")
_EFFECTS = (
    *(tree.Assign, tree.Update, tree.Rewrite, tree.Call, tree.Intrinsic, tree.StatementExpr),
    tree.Query,
)


def _is_excused(entity: Addressable) -> bool:
    return not entity.name or not _EXCUSES.isdisjoint(entity.attributes)


def check_locals(checker: Checker, body: Body, nodes: list[Node]) -> None:
    assert body.function.definition is not None
    for param in body.function.definition.params:
        if not param.mentions and not _is_excused(param):
            checker.warn(f"unused parameter '{param.name}'", param.token, "unused-parameter")
    stores = Counter(
        variable_of(node.expr.target)
        for node in nodes
        if isinstance(node, tree.Evaluate) and isinstance(node.expr, tree.Assign)
    )
    for variable in body.locals:
        name, token = variable.name, variable.token
        if _is_excused(variable) or types.deep_qualifiers(variable.type) & types.VOLATILE:
            continue
        if not variable.mentions:
            checker.warn(f"unused variable '{name}'", token, "unused-variable")
        elif variable.mentions == stores[variable]:
            checker.warn(f"variable '{name}' is set but not used", token, "unused-but-set-variable")
    wanted = {jump.label for jump in body.gotos}.union(body.addressed)
    for label in body.labels.values():
        if label not in wanted and not label.may_be_unused:
            checker.warn(f"unused label '{label.name}'", label.token, "unused-label")


def check_unit(checker: Checker) -> None:
    aliased = {
        entity.alias or entity.symbol_name
        for entity in checker.linked.values()
        if (entity.alias or "weakref" in entity.attributes)
    }
    for entity in checker.linked.values():
        name, token = entity.name, entity.token
        if entity.linkage != INTERNAL or entity.mentions or not entity.is_defined:
            continue
        if _is_excused(entity) or entity.symbol_name in aliased:
            continue
        qualifiers = entity.type.qualifiers
        if isinstance(entity, Function):
            checker.warn(f"unused function '{name}'", token, "unused-function")
        elif not qualifiers & (types.CONST | types.VOLATILE):
            checker.warn(f"unused variable '{name}'", token, "unused-variable")
        elif not qualifiers & types.VOLATILE and token.resolve()[0].endswith(".c"):
            checker.warn(f"unused constant '{name}'", token, "unused-const-variable")


def check_discarded(checker: Checker, expr: Expr) -> None:
    """Check an expression whose value goes nowhere."""
    if isinstance(expr, tree.Comma):
        is_written = expr.token.text == ","  # The checker makes commas of its own too.
        for item in [*expr.effects, expr.last] if is_written else [expr.last]:
            check_discarded(checker, item)
    elif isinstance(expr, tree.Call):
        callee = tree.callee_of(expr)
        if callee and "warn_unused_result" in callee.attributes and expr.type is not types.VOID:
            checker.warn(f"the result of '{callee.name}' is ignored", expr.token, "unused-result")
    elif expr.type.plain is types.VOID or isinstance(expr, _EFFECTS):
        return
    elif _is_idle(expr) and not checker.is_from_macro(expr.token):  # Other uses may need its value.
        checker.warn("the value of this expression is not used", expr.token, "unused-value")


def _is_idle(expr: Expr) -> bool:
    if isinstance(expr, tree.Constant):
        return expr.token.text not in ("&&", "||")  # Folding may have dropped a call.
    object = expr.operand if isinstance(expr, tree.AddressOf) else expr  # As under `typeof`.
    if object.type.is_variably_modified or expr.token.text.startswith(builtins.PREFIX):
        return False
    return isinstance(expr, (tree.Binary, tree.Comparison)) or not _has_effects(expr)


def _has_effects(expr: Expr) -> bool:
    return any(
        isinstance(node, _EFFECTS)
        or (isinstance(node, Expr) and node.type.qualifiers & (types.VOLATILE | types.ATOMIC))
        for node in descendants([expr])
    )
