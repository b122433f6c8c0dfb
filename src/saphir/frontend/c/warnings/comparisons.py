"""Comparisons that are almost surely mistakes."""

from __future__ import annotations

from saphir.frontend.c import tree, types
from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.tree import Constant, Expr
from saphir.frontend.c.warnings.walk import as_written

_OPAQUE = (tree.Name, tree.Member, tree.Dereference, tree.Call)


def check_comparison(checker: Checker, node: tree.Comparison) -> None:
    for one, other in ((node.left, node.right), (node.right, node.left)):
        written, peer = as_written(one), as_written(other)
        if isinstance(written, tree.AddressOf) and isinstance(written.operand, tree.StringLiteral):
            if not isinstance(peer, Constant) and not checker.is_from_macro(node.token):
                message = "this compares with the address of a string literal, not with its text"
                checker.warn(message, node.token, "address")
                return
        elif one.type.is_integer and not one.type.signed and _may_be_negative(written):
            is_equality = node.operator in ("==", "!=")
            if not is_equality or (isinstance(peer, _OPAQUE) and not tree.is_bit_field(peer)):
                message = f"comparison of '{written.type.plain}' with '{one.type.plain}'"
                checker.warn(f"{message}, which differ in signedness", node.token, "sign-compare")


def _may_be_negative(expr: Expr) -> bool:
    type = expr.type.plain
    is_signed = type.is_integer and type.signed and type.underlying is type
    is_fixed = isinstance(expr, tree.Name) and expr.type.qualifiers & types.CONST
    return is_signed and isinstance(expr, _OPAQUE) and not is_fixed
