"""Recipes for what neither touches memory nor passes from one iteration to the next."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.types import I1, I64
from saphir.opt.vectorize.carried import Variable
from saphir.opt.vectorize.nodes import Node
from saphir.opt.vectorize.workshop import Workshop


class Recipe:
    """It keeps no state, since one plan has several loops. It may raise `Refusal` as it emits."""

    __slots__ = ("node",)

    def __init__(self, node: Node) -> None:
        self.node = node

    def emit(self, shop: Workshop) -> Value | None:
        """Emit one part of one iteration, and return the node's vector if it has one."""
        raise NotImplementedError

    def finish(
        self, shop: Workshop, builder: Builder, carried: dict[object, Value]
    ) -> dict[Variable, Value]:
        """Behind the loop, turn what it has carried into the new values of variables."""
        return {}

    def weaves_in_memory(self, shop: Workshop) -> bool:
        """Will the target's accesses to whole structures do this recipe's shuffles?"""
        return False

    def goes_by_lanes(self) -> bool:
        """Does each lane make an access of its own?"""
        return False

    def operands(self, shop: Workshop) -> list[Value]:
        return [shop.vectors[arg] for arg in self.node.args]


class Invariant(Recipe):
    __slots__ = ()

    def emit(self, shop: Workshop) -> Value:
        return shop.splat(shop.outer(self.node.aux), self.node.type)


class Induction(Recipe):
    """A counter, or a linear function of one, that is used as a value."""

    __slots__ = ()

    def emit(self, shop: Workshop) -> Value:
        recurrence, lane = self.node.aux, self.node.type
        if recurrence.step.is_zero():
            return shop.splat(shop.expand(recurrence.base), lane)
        return shop.count(self.node, recurrence.base, recurrence.step, lane)


class Compute(Recipe):
    """An operation in every lane. It promises no absence of overflow, as sums may be regrouped."""

    __slots__ = ()

    def emit(self, shop: Workshop) -> Value:
        node, args = self.node, self.operands(shop)
        flags = node.flags
        if flags & ops.IN_RANGE and shop.active is not None:
            if node.op.shape == "convert":
                args[0] = shop.where_active(args[0], 0)
            else:
                flags = 0
        # A mask is cheaper to make again than to keep, and a promise holds only where it was made.
        stays = node.type is I1 or flags & ops.IN_RANGE or node.op.can_trap
        builder = shop.body if stays else shop.builder_for(args)
        return builder.emit(node.op, shop.type_of(node.type), args, None, flags)


class MathCall(Recipe):
    __slots__ = ()

    def emit(self, shop: Workshop) -> Value:
        return shop.call(self.node.origin, self.operands(shop))


class Exit(Recipe):
    """Gives up on a vector in which some lane would leave. The scalar loop then does leave."""

    __slots__ = ()

    def emit(self, shop: Workshop) -> None:
        body = shop.body
        bits = shop.mask_bits(shop.mask(self.node.args[0]) or shop.vectors[self.node.args[0]])
        leaving, staying = body.function.new_block(), body.function.new_block()
        body.branch(body.compare(ops.NE, bits, const(I64, 0)), leaving, staying)
        shop.exits.append((leaving, bits))
        body.move_to_end(staying)
