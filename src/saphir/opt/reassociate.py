"""Reassociation: regrouping a chain of one associative operation on integers.

    loop(i32 %sum):                         loop(i32 %sum):
      %1 = add i32 %sum, %a                   %1 = add i32 %a, %b       ; invariant
      %2 = add i32 %1, %item        =>        %2 = add i32 %1, %item
      %3 = add i32 %2, %b                     %3 = add i32 %2, %sum     ; one step per iteration

The operands of a chain are ranked by how late they are ready, and the earliest are combined first
(Briggs and Cooper, "Effective Partial Redundancy Elimination", 1994). A pair that has been computed
already is reused. Regrouping loses the no-wrap flags, so a chain is rebuilt only for a gain, and
never when it is an index or a bound, whose flags the loop passes need.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value
from saphir.ir.module import Function
from saphir.ir.ops import Op
from saphir.ir.types import I1

_EXTREMES = frozenset([ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX])
_AFFINE = frozenset([ops.ADD, ops.SUB, ops.MUL, ops.SHL])

_LONGEST_CHAIN = 8  # In operands.
_MOST_USERS = 16


def reassociate(function: Function, analyses: Analyses) -> bool:
    regrouper = _Regrouper(analyses)
    changed = False
    for block in analyses.dominators().preorder:
        changed |= regrouper.visit(block)
    return changed


class _Regrouper:
    __slots__ = ("_analyses", "_pairs", "_position")

    def __init__(self, analyses: Analyses) -> None:
        self._analyses = analyses
        self._pairs: dict[tuple[Op, Value, Value], Value] = {}
        self._position: dict[Value, int] = {}

    def visit(self, block: Block) -> bool:
        changed = False
        for position, value in enumerate(block.instructions()):
            for defined in (value, *value.results):
                self._position[defined] = position
            op = value.op
            if op in ops.ASSOCIATIVE and value.type is not I1 and not _is_link(value):
                links, operands = _chain(value)
                if len(links) > 1 and self._regroup(links, operands, block):
                    changed = True
                else:
                    for link in links:
                        self._note(link)
        return changed

    def _note(self, value: Value) -> None:
        left, right = value.args
        self._pairs[value.op, left, right] = self._pairs[value.op, right, left] = value

    def _regroup(self, links: list[Value], operands: list[Value], block: Block) -> bool:
        root = links[0]
        if root.type.is_vector or (root.flags and _may_be_index(root)):
            return False
        if self._reuse_pairs(root, operands, block):
            gain = "reuse a common subexpression"
        elif self._splits_invariants(links, operands, block):
            gain = "group its loop invariants"
        elif self._delays_recurrence(root, operands, block):
            gain = "shorten a dependence between iterations"
        else:
            return False
        if not self._analyses.allows(root):
            return False
        operands.sort(key=lambda operand: self._rank(operand, root, block))
        self._rebuild(links, operands, block)
        diagnostics = self._analyses.context.diagnostics
        diagnostics.optimized("reassociate", f"regrouped a chain to {gain}", root.location)
        diagnostics.count("reassociate", f"chains regrouped to {gain}")
        return True

    def _reuse_pairs(self, root: Value, operands: list[Value], block: Block) -> bool:
        """Replace pairs of operands by instructions that have combined them already."""
        count = len(operands)
        while (pair := self._computed_pair(root.op, operands, block)) is not None:
            for arg in pair.args:
                operands.remove(arg)
            operands.append(pair)
        return len(operands) < count

    def _computed_pair(self, op: Op, operands: list[Value], block: Block) -> Value | None:
        for index, left in enumerate(operands):
            for right in operands[index + 1 :]:
                pair = self._pairs.get((op, left, right))
                # A constant is as cheap to add again as its sum is to keep.
                if pair is None or pair.block is None or left.id < 0 or right.id < 0:
                    continue
                is_current = pair.args in ([left, right], [right, left])
                if is_current and self._analyses.dominators().dominates(pair.block, block):
                    return pair
        return None

    def _splits_invariants(self, links: list[Value], operands: list[Value], block: Block) -> bool:
        """Are two invariant operands each combined with something that varies?"""
        loop = self._analyses.loops().loop_of(block)
        if loop is None:
            return False
        invariants = [v for v in operands if v.id >= 0 and loop.is_invariant(v)]
        grouped = [link for link in links if all(arg in invariants for arg in link.args)]
        return len(invariants) > 1 and not grouped

    def _delays_recurrence(self, root: Value, operands: list[Value], block: Block) -> bool:
        """Does what waits for the last iteration enter the chain before its last step?"""
        carried = [v for v in operands if self._is_carried(v, root, block)]
        return len(carried) == 1 and carried[0] not in root.args

    def _is_carried(self, operand: Value, root: Value, block: Block) -> bool:
        """Is it the chain's last result, or a running minimum or maximum?"""
        loop = self._analyses.loops().loop_of(block)
        if loop is None:
            return False
        next_values = loop.back_edges[0].args
        if operand.op is ops.PARAM:
            return operand.block is loop.header and next_values[operand.aux] is root
        return operand.op in _EXTREMES and operand in next_values

    def _rank(self, operand: Value, root: Value, block: Block) -> tuple[int, int, int]:
        """Order by definition, but put constants, which fold, and the recurrence at the end."""
        depth = self._analyses.dominators().depth
        if operand.block is None or self._is_carried(operand, root, block):
            return depth[block.id] + 1, 0, operand.id
        return depth[operand.block.id], self._position.get(operand, -1), operand.id

    def _rebuild(self, links: list[Value], operands: list[Value], block: Block) -> None:
        """Put each new step at the first old one that has its operands, so that they die early."""
        root, position = links[0], self._position
        places = sorted(links, key=lambda link: position[link])
        total = operands[0]
        for operand in operands[1:]:
            ready = max([position.get(v, -1) if v.block is block else -1 for v in (total, operand)])
            while position[places[0]] < ready:
                places.pop(0)
            total = Builder.ahead_of(places[0]).binary(root.op, total, operand)
            position[total] = position[places[0]]
            self._note(total)
        root.replace_uses(total)
        for link in links:
            link.remove()


def _is_link(value: Value) -> bool:
    """Is this an inner step of a chain?"""
    if not value.has_one_use():
        return False
    user = next(iter(value.uses))
    return isinstance(user, Value) and user.op is value.op and user.block is value.block


def _chain(root: Value) -> tuple[list[Value], list[Value]]:
    """Return the steps of a chain, the last one first, and its operands."""
    links, operands = [root], []
    for link in links:
        for arg in link.args:
            if arg.op is root.op and len(links) < _LONGEST_CHAIN - 1 and _is_link(arg):
                links.append(arg)
            else:
                operands.append(arg)
    return links, operands


def _may_be_index(root: Value) -> bool:
    """Does the value flow into an extension, an address or a comparison?"""
    values = [root]
    for value in values:
        if len(values) + len(value.uses) > _MOST_USERS:
            return True
        for user in value.uses:
            if isinstance(user, Value):
                op = user.op
                if op is ops.SEXT or op is ops.PTRADD or op.shape == "int_compare":
                    return True
                if op in _AFFINE:
                    values.append(user)
    return False
