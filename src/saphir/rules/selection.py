"""The dialect whose right-hand side is machine code, emitted through a selector `s`.

    (add x (load! p)) => (ADDn x (mem p))

A head in capitals is an instruction, whose result is a register. The selector fills in its
lowercase letters from a type: that of the root, of what the root compares or stores, or the one
written as `ADDn:T`. Among its operands a value means its register, and a constant an immediate.

Any other head that is not an opcode is a method of the selector, in a guard too. It is handed
values as they are, constant expressions as numbers, and names that nothing binds as strings.

An instruction marked `!` is folded into the root, so the selector must agree to move it there.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.rules.matcher import Dialect
from saphir.rules.reader import Node
from saphir.rules.scope import Scope, is_literal


class Selection(Dialect):
    """`selector` names the class of `s`, in a module that also has `Immediate`."""

    def __init__(self, selector: str, returns: str = "int") -> None:
        super().__init__()
        module, _, name = selector.rpartition(".")
        self.parameters = [("s", name)]
        self.returns = returns
        self.names = {module: [name, "Immediate"]}
        self.scalars_only = True

    def result(self, node: Node, scope: Scope) -> list[str]:
        if node.head[0].isupper():
            return [f"return {_instruction(node, scope, ', s.result')}"]
        return [f"return {_call(node, scope)}"]

    def guard(self, node: Node, scope: Scope) -> str:
        return scope.guard(node) if node.head in ops.BY_NAME else _call(node, scope)

    def may_look_into(self, variable: str, node: Node) -> str | None:
        if not node.once:
            return None
        return f"s.can_fold({variable})" if node.head == "load" else f"{variable}.block is s.block"


def _instruction(node: Node, scope: Scope, into: str = "") -> str:
    shape = scope.opcode(scope.rule.pattern).shape
    type = "v0.type" if shape.endswith("compare") else "v1.type" if shape == "store" else "v.type"
    if node.types:
        type = scope.type_of(node) or type
    operands = ", ".join([_operand(arg, scope) for arg in node.args])
    return f's.emit("{node.head}", {type}, [{operands}]{into})'


def _operand(node: Node, scope: Scope) -> str:
    if is_literal(node) or node.head in ops.BY_NAME:
        return f"Immediate({_argument(node, scope)})"
    if node.is_leaf:
        return f"s.{'immediate' if node.head[0] == '#' else 'use'}({scope.value(node)})"
    return _argument(node, scope)


def _argument(node: Node, scope: Scope) -> str:
    if is_literal(node):
        return _number(node, scope) if node.head.isupper() else node.head
    if node.is_leaf:
        return scope.values.get(node.head, f'"{node.head}"')
    if node.head[0].isupper():
        return _instruction(node, scope)
    if node.head in ops.BY_NAME:
        return _number(node, scope)
    return _call(node, scope)


def _number(node: Node, scope: Scope) -> str:
    """An expression that has an operator comes in parentheses, which an argument does not need."""
    code = scope.number(node, "v.type")
    return code[1:-1] if code[0] == "(" else code


def _call(node: Node, scope: Scope) -> str:
    return f"s.{node.head}({', '.join([_argument(arg, scope) for arg in node.args])})"
