"""The parts of each kind of node in the typed tree."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from saphir.frontend.c import tree
from saphir.frontend.c.entities import Object
from saphir.frontend.c.tree import Expr, Statement

Node = Expr | Statement

# The attributes that hold a node, None, or a list of nodes, in the order of evaluation.
_PARTS: dict[type, tuple[str, ...]] = {
    **dict.fromkeys((tree.AddressOf, tree.Cast, tree.Unary, tree.Not), ("operand",)),
    **dict.fromkeys((tree.Binary, tree.Comparison, tree.PointerDifference), ("left", "right")),
    **dict.fromkeys((tree.Assign, tree.Rewrite), ("value", "target")),
    **dict.fromkeys((tree.Parts, tree.Compound), ("items",)),
    tree.Dereference: ("pointer",),
    tree.Member: ("base",),
    tree.Logical: ("operands",),
    tree.PointerOffset: ("pointer", "index"),
    tree.Conditional: ("condition", "if_true", "if_false"),
    tree.Update: ("operand", "target"),
    tree.Lane: ("vector", "index"),
    tree.Comma: ("effects", "last"),
    tree.Call: ("callee", "args"),
    tree.Intrinsic: ("args",),
    tree.StatementExpr: ("body", "result"),
    tree.Evaluate: ("expr",),
    tree.Loop: ("condition", "body", "step"),
    tree.Switch: ("value", "body"),
    tree.ComputedGoto: ("address",),
    tree.Return: ("value",),
}


def parts(node: Node) -> list[Node]:
    found: list[Node] = []
    names = _PARTS.get(type(node))
    if names is not None:
        for name in names:
            part = getattr(node, name)
            if isinstance(part, list):
                found += part
            elif part is not None:
                found.append(part)
    elif isinstance(node, (tree.Initialize, tree.CompoundLiteral)):
        found += dict.fromkeys([piece.value for piece in node.object.initializer or ()])
    elif isinstance(node, tree.If):
        for arm in node.arms:
            found += arm
        found += [node.otherwise] if node.otherwise else []
    elif isinstance(node, tree.InlineAssembly):
        found += [operand for _, operand in node.operands]
    return found


def descendants(roots: Sequence[Node]) -> Iterator[Node]:
    """Yield the roots and everything in them, in the order of the source."""
    stack = list(reversed(roots))
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(parts(node))


def as_written(expr: Expr) -> Expr:
    """Take off implicit conversions, which share the token of their operand."""
    while isinstance(expr, tree.Cast) and expr.token is expr.operand.token:
        expr = expr.operand
    return expr


def variable_of(expr: Node) -> Object | None:
    return expr.entity if isinstance(expr, tree.Name) and isinstance(expr.entity, Object) else None
