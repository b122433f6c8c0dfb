"""Turns the types, constants and guards of one rule into Python expressions."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.ops import Op
from saphir.ir.shapes import expected_types
from saphir.ir.types import I64, SCALARS
from saphir.rules.reader import Node, Rule
from saphir.support.diagnostics import CompileError

# Constants that depend on the type `{t}` that their place gives them.
_NAMED = {
    "true": "1",
    "false": "0",
    "MIN": "(({t}.mask >> 1) + 1)",
    "MAX": "({t}.mask >> 1)",
    "BITS": "{t}.bits",
    "TOP": "({t}.bits - 1)",
}

# Guards run often, so the plainest opcodes skip the call of `evaluate`.
_INLINE = {
    ops.ADD: "(({0} + {1}) & {t}.mask)",
    ops.SUB: "(({0} - {1}) & {t}.mask)",
    ops.AND: "({0} & {1})",
    ops.OR: "({0} | {1})",
    ops.XOR: "({0} ^ {1})",
    ops.EQ: "({0} == {1})",
    ops.NE: "({0} != {1})",
    ops.ULT: "({0} < {1})",
    ops.ULE: "({0} <= {1})",
    ops.ZEXT: "{0}",
    ops.TRUNC: "({0} & {t}.mask)",
}

_MEASURES = {"bits": "bits", "ones": "mask"}
_FLAGS = {name: name.upper() for name in ops.FLAG_NAMES.values()} | {"inrange": "IN_RANGE"}


def is_literal(node: Node) -> bool:
    return node.is_leaf and (node.head[0] in "-0123456789" or node.head in _NAMED)


def is_constant(node: Node) -> bool:
    """Is this expression known once the pattern has matched?"""
    if node.is_leaf:
        return is_literal(node) or node.head.startswith("#")
    return node.head in _MEASURES or all(is_constant(arg) for arg in node.args)


def concrete_type(name: str) -> str | None:
    """Return the expression for a type such as `i32` or `f32x8`, or None if that names none."""
    element, _, lanes = name.partition("x")
    if element not in SCALARS or not (name == element or lanes.isdigit()):
        return None
    return f"vector({element.upper()}, {lanes})" if lanes else element.upper()


class Scope:
    """What one way of matching a rule's pattern has bound.

    `values` maps `x` and `#c` to the Python variables that hold them, and `types` maps `T` to an
    expression. `inner` lists the variables of the matched instructions below the root, `v`.
    """

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.values: dict[str, str] = {}
        self.types: dict[str, str] = {}
        self.inner: list[str] = []

    def error(self, message: str) -> CompileError:
        return CompileError(message, self.rule.location)

    def value(self, node: Node) -> str:
        if not node.is_leaf or node.head not in self.values:
            raise self.error(f"the pattern does not bind '{node.head}'")
        return self.values[node.head]

    def opcode(self, node: Node) -> Op:
        if node.is_leaf or node.head not in ops.BY_NAME:
            raise self.error(f"'{node.head}' is not an opcode")
        op = ops.BY_NAME[node.head]
        if op.is_pure and op.shape != "leaf":
            count = len(expected_types(op, I64)[1])
            if len(node.args) != count:
                raise self.error(f"the number of operands of '{op}' is {count}")
        return op

    def flags(self, node: Node) -> str:
        for flag in node.flags:
            if flag not in _FLAGS:
                raise self.error(f"'{flag}' is not a flag")
        return " | ".join([_FLAGS[flag] for flag in node.flags]) or "0"

    def type_of(self, node: Node) -> str | None:
        """Return the type of an expression, or None if only its place can tell."""
        if node.types:
            return self._named_type(node.types[0])
        if is_literal(node) or node.head in _MEASURES:
            return None
        if node.is_leaf:
            return f"{self.value(node)}.type"
        shape = self.opcode(node).shape if node.head in ops.BY_NAME else "guard"
        if shape.endswith(("compare", "overflow", "guard")):
            return "I1"
        if shape == "convert":
            return None
        if shape == "ptradd":
            return self.type_of(node.args[0])
        return self._shared_type(node.args[1:] if shape == "select" else node.args)

    def operand_types(self, node: Node, type: str) -> list[str]:
        """Return the types of the operands of an operation whose result has `type`."""
        shape = self.opcode(node).shape
        if shape.endswith(("compare", "overflow")):
            return [self._shared_type(node.args) or "I64"] * 2
        if shape == "convert":
            source = self.type_of(node.args[0])
            if source is None:
                raise self.error(f"the operand of '{node.head}' needs a type")
            return [source]
        if shape == "select":
            return ["I1", type, type]
        return [type, "I64"] if shape == "ptradd" else [type] * len(node.args)

    def number(self, node: Node, type: str) -> str:
        """Return the bit pattern of a constant expression, whose place gives it `type`."""
        type = self.type_of(node) or type
        if is_literal(node):
            return self._literal(node.head, type)
        if node.is_leaf:
            if not is_constant(node):
                raise self.error(f"'{node.head}' is not a constant")
            return f"{self.value(node)}.aux"
        if node.head in _MEASURES:
            return f"({self.type_of(node.args[0])}.{_MEASURES[node.head]} & {type}.mask)"
        op = self.opcode(node)
        if op in _INLINE and not node.flags:
            return _INLINE[op].format(*self._numbers(node, type), t=type)
        return f"evaluate({self._evaluation(node, type)})"

    def guard(self, node: Node) -> str:
        if node.head == "defined":
            operation = node.args[0]
            return f"is_defined({self._evaluation(operation, self.type_of(operation) or 'I64')})"
        if node.head == "within":
            value = self.value(node.args[0])
            return f"not possible_ones({value}) & ~{self.number(node.args[1], f'{value}.type')}"
        return self.number(node, "I1")

    def _literal(self, text: str, type: str) -> str:
        if text in _NAMED:
            return _NAMED[text].format(t=type)
        try:
            if "." in text:
                return f"from_float({type}, {float(text)})"
            number = int(text, 0)
        except ValueError:
            raise self.error(f"'{text}' is not a number") from None
        if number == -1:
            return f"{type}.mask"
        return text if number in (0, 1) else f"({text} & {type}.mask)"

    def _numbers(self, node: Node, type: str) -> list[str]:
        types = self.operand_types(node, type)
        return [self.number(arg, t) for arg, t in zip(node.args, types, strict=True)]

    def _evaluation(self, node: Node, type: str) -> str:
        operand_type = self.operand_types(node, type)[-1]
        numbers = ", ".join(self._numbers(node, type))
        return f"{node.head.upper()}, {type}, {operand_type}, [{numbers}], {self.flags(node)}"

    def _named_type(self, name: str) -> str:
        type = self.types.get(name) or concrete_type(name)
        if type is None:
            raise self.error(f"'{name}' is not one type")
        return type

    def _shared_type(self, nodes: list[Node]) -> str | None:
        return next(filter(None, map(self.type_of, nodes)), None)
