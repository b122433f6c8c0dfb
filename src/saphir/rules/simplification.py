"""The dialect whose right-hand side is IR again: the value that replaces the matched one."""

from __future__ import annotations

from saphir.rules.matcher import Dialect
from saphir.rules.reader import Node
from saphir.rules.scope import Scope, is_constant, is_literal


class Simplification(Dialect):
    def __init__(self) -> None:
        super().__init__()
        self.parameters = [("b", "Builder")]
        self.names = {"saphir.ir.builder": ["Builder"]}
        self.scalars_only = True

    def result(self, node: Node, scope: Scope) -> list[str]:
        return [f"return {_build(node, 'v.type', scope)}"]


def _build(node: Node, type: str, scope: Scope) -> str:
    if node.is_leaf and not is_literal(node):
        return scope.value(node)
    type = scope.type_of(node) or type
    if is_constant(node):
        return f"const({type}, {scope.number(node, type)})"
    types = scope.operand_types(node, type)
    args = ", ".join([_build(arg, t, scope) for arg, t in zip(node.args, types, strict=True)])
    flags = f", None, {scope.flags(node)}" if node.flags else ""
    return f"b.emit({node.head.upper()}, {type}, [{args}]{flags})"
