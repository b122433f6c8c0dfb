"""Doing in 8 or 16 bits what C has promoted to `int`, which fits more lanes in a register.

    c[i] = (a[i] + 2 * b[i]) >> 2;      on bytes: the sum is below 1024, so 16 bits are enough

A narrow lane holds the low bits of the true value. That is enough if the users want no more bits,
or if the range fits, so that an extension gives the rest. Each operation gets a width of its own,
but none narrower than its operands have anyway, since conversions are not free.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.types import I1, INTEGERS
from saphir.opt.vectorize import nodes
from saphir.opt.vectorize.nodes import ORDERED, RESIZING, Node

_WRAPPING = frozenset([ops.ADD, ops.SUB, ops.MUL, ops.AND, ops.OR, ops.XOR, ops.SELECT, ops.SHL])
_WIDTHS = (8, 16, 32, 64)
_ANY_WIDTH = 0  # Invariants and inductions come in every width at no cost.


def narrow(roots: list[Node]) -> None:
    # An idiom may have a smaller range than what it replaced. The operands' ranges choose a width
    # and the result's chooses its extension, so they must agree.
    order = [nodes.tightened(node) for node in nodes.walk(roots)]
    widths = _choose_widths(order)
    # For each integer that has changed: a node with its low bits, and how to extend that.
    forms: dict[Node, tuple[Node, bool]] = {}
    sized: dict[tuple[Node, int], Node] = {}

    def at_width(node: Node, bits: int) -> Node:
        form, signed = forms.get(node, (node, False))
        if not node.type.is_int or node.type is I1:
            return form
        if (node, bits) not in sized:
            sized[node, bits] = nodes.resize(form, INTEGERS[bits], signed)
        return sized[node, bits]

    for node in order:
        bits = widths.get(node)
        if bits is None:
            node.args = [at_width(arg, arg.type.bits) for arg in node.args]
        elif node.op is ops.TRUNC:
            forms[node] = forms.get(node.args[0], (node.args[0], False))
        elif node.op in RESIZING:
            forms[node] = (at_width(node.args[0], bits), node.op is ops.SEXT)
        else:
            forms[node] = (_rebuild(node, [at_width(arg, bits) for arg in node.args]), node.low < 0)


def _choose_widths(order: list[Node]) -> dict[Node, int]:
    """Return the width in which each integer operation takes its operands."""
    natural: dict[Node, int] = {}
    for node in order:
        widest = max([natural[arg] for arg in _operands(node)], default=_ANY_WIDTH)
        if node.kind in (nodes.INVARIANT, nodes.INDUCTION):
            natural[node] = _ANY_WIDTH
        elif _is_conversion(node):
            natural[node] = min(widest, node.type.bits)
        elif _is_narrowable(node):
            usual = widest or (natural[node.args[0]] if node.op is ops.SELECT else 0) or 32
            natural[node] = min(max(_exact_width(node), usual), node.args[-1].type.bits)
        elif node.type is I1:
            natural[node] = max(
                [widest, *[arg.type.bits for arg in node.args if arg.type.is_float]]
            )
        else:
            natural[node] = node.type.bits

    wanted: dict[Node, int] = {}
    widths: dict[Node, int] = {}
    for node in reversed(order):
        if _is_conversion(node):
            widths[node] = min(wanted[node], node.args[0].type.bits)
        elif _is_narrowable(node):
            fixed = [natural[arg] for arg in _operands(node) if natural[arg]]
            given = min(fixed or [node.args[-1].type.bits if node.type is I1 else wanted[node]])
            widths[node] = min(natural[node], max(_width_for(node, wanted[node]), given))
            if node.op is ops.SELECT and widths[node] == 32:
                widths[node] = max(wanted[node], 32)  # Extending it would cost more than it saves.
        for arg in node.args:
            wanted[arg] = max(wanted.get(arg, 0), widths.get(node, arg.type.bits))
    return widths


def _operands(node: Node) -> list[Node]:
    return node.args[1:] if node.does(ops.SELECT) else node.args


def _is_conversion(node: Node) -> bool:
    return node.does(*RESIZING) and node.type is not I1


def _is_narrowable(node: Node) -> bool:
    if node.kind != nodes.COMPUTE or not node.args[-1].type.is_int or node.args[-1].type is I1:
        return False
    op = node.op
    if op is ops.SHL or op is ops.LSHR or op is ops.ASHR:
        count = node.args[1].number()
        return count is not None and 0 <= count < node.type.bits
    return op in _WRAPPING or op in ORDERED or op is ops.ABS or op.shape == "int_compare"


def _round_up(bits: int) -> int:
    return next((width for width in _WIDTHS if width >= bits), _WIDTHS[-1])


def _fit(values: list[Node], signs: tuple[bool, ...] = (True, False)) -> int:
    """Return the narrowest width that holds all these values, all with a sign or all without."""
    for bits in _WIDTHS:
        if any(all(value.fits(bits, signed) for value in values) for signed in signs):
            return bits
    return _WIDTHS[-1]


def _least_width(node: Node) -> int:
    if node.op in (ops.SHL, ops.LSHR, ops.ASHR):
        return _round_up(node.args[1].low + 1)
    return 16 if node.op is ops.MUL else 8  # Few targets multiply bytes.


def _exact_width(node: Node) -> int:
    """Return the narrowest width in which an operation gives the whole of its result."""
    op = node.op
    if op in _WRAPPING:
        bits = _fit([node])
    elif op is ops.LSHR or op is ops.ASHR:
        bits = _fit(node.args[:1], (False,) if op is ops.LSHR else (True, False))
    else:
        bits = _fit(node.args, (True,) if op is ops.ABS else (True, False))
    return max(bits, _least_width(node))


def _width_for(node: Node, wanted: int) -> int:
    """Return a width in which an operation gives as many low bits as are wanted."""
    if node.op is ops.LSHR or node.op is ops.ASHR:
        wanted = _round_up(wanted + node.args[1].low)
    elif node.op not in _WRAPPING:
        return _exact_width(node)
    return min(max(wanted, _least_width(node)), _exact_width(node))


def _rebuild(node: Node, args: list[Node]) -> Node:
    op, type = node.op, args[-1].type
    if type is not node.args[-1].type:
        if op is ops.ASHR and node.args[0].low >= 0:
            op = ops.LSHR
        elif not all(arg.fits(type.bits, True) for arg in node.args):
            op = nodes.UNSIGNED.get(op, op)
    return nodes.compute(op, I1 if node.type is I1 else type, args, node.origin, node.flags)
