"""Lists the ways to give scalar types to a pattern, by asking the verifier."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from itertools import product

from saphir.ir.builder import Builder
from saphir.ir.module import Function
from saphir.ir.ops import Op
from saphir.ir.shapes import expected_types
from saphir.ir.typecheck import type_problem
from saphir.ir.types import SCALARS, Signature, Type
from saphir.rules.reader import Node, Rule
from saphir.rules.scope import Scope, is_literal

# The type of each node, of each named value, and of each `T`.
Typing = dict[Node | str, Type]


@cache
def signatures(op: Op, flags: int = 0) -> list[tuple[Type, ...]]:
    """List the types that a scalar instruction may have: the result's, then the operands'."""
    function = Function("f", Signature(()))
    block = function.new_block()
    values = {type: block.add_param(type) for type in SCALARS.values()}
    found = []
    for governing in values:
        result, operands = expected_types(op, governing)
        for types in product(*[list(values) if type is None else [type] for type in operands]):
            value = Builder(block).emit(op, result, [values[t] for t in types], None, flags)
            if type_problem(value, function) is None:
                found.append((result, *types))
    return found


def typings(rule: Rule) -> list[Typing]:
    """List every typing of a rule's pattern. Narrow integers come first."""
    return [t for type in SCALARS.values() for t in _extend(rule, [(rule.pattern, type)], {})]


def name_of(node: Node) -> str:
    """Return the name that a node of a pattern binds, if it binds one."""
    name = node.head if node.is_leaf and not is_literal(node) else node.name
    return "" if name == "_" else name


def _extend(rule: Rule, pending: list[tuple[Node, Type]], typing: Typing) -> Iterator[Typing]:
    if not pending:
        yield typing
        return
    (node, type), rest = pending[0], pending[1:]
    typing = {**typing, node: type}
    for name in [name_of(node), *[f":{name}" for name in node.types if name.isupper()]]:
        if name and typing.setdefault(name, type) is not type:
            return
    if not all(name.isupper() or _is_of(type, name) for name in node.types):
        return
    if node.is_leaf:
        yield from _extend(rule, rest, typing)
        return
    scope = Scope(rule)
    op = scope.opcode(node)
    if not op.is_pure:
        raise scope.error(f"the prover knows only pure opcodes, and '{op}' is not one")
    for result, *operands in signatures(op):
        if result is type:
            yield from _extend(rule, [*zip(node.args, operands, strict=True), *rest], typing)


def _is_of(type: Type, annotation: str) -> bool:
    if annotation in ("int", "float", "pointer"):
        return bool(getattr(type, f"is_{annotation}"))
    return annotation == "scalar" or type.name in annotation.split("/")
