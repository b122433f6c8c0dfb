"""Recipes for the inner loop of an outer one. Its counter stays a scalar."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.types import I64
from saphir.opt.vectorize.recipes.values import Recipe
from saphir.opt.vectorize.workshop import Workshop


class Enter(Recipe):
    __slots__ = ()

    def emit(self, shop: Workshop) -> Value:
        body = shop.body
        header = body.function.new_block()
        counter = header.add_param(I64)
        shop.inner_entry = body.jump(header, [const(I64, 0)])
        shop.ahead_of_inner = Builder.ahead_of(body.block.terminator)
        shop.loaded.clear()
        body.move_to_end(header)
        return counter


class Phi(Recipe):
    __slots__ = ()

    def emit(self, shop: Workshop) -> Value:
        entry, start = shop.inner_entry, self.operands(shop)[1]
        assert entry is not None
        entry.add_arg(start)
        return entry.target.add_param(start.type)


class Repeat(Recipe):
    __slots__ = ()

    def emit(self, shop: Workshop) -> None:
        body, entry, operands = shop.body, shop.inner_entry, self.operands(shop)
        assert entry is not None
        counter, *params = entry.target.params
        nexts = dict(zip(operands[::2], operands[1::2], strict=True))
        next = body.binary_const(ops.ADD, counter, 1, ops.NSW)
        more = body.compare(ops.NE, next, shop.expand(self.node.aux.offset(1)))
        behind = body.function.new_block()
        body.branch(more, entry.target, behind)[0].set_args([next, *[nexts[p] for p in params]])
        shop.inner_entry, shop.ahead_of_inner = None, body
        shop.loaded.clear()
        body.move_to_end(behind)
