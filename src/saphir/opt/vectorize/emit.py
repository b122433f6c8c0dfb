"""Building the blocks that a plan calls for.

checks ───────────────────────────┐  too few iterations, or an overlap
the interleaved loop, if any      │
the loop of single vectors        │
reductions, and where to resume ──┤  some iterations are left
  │                         the scalar loop
exit <────────────────────────────┘
"""

from __future__ import annotations

from saphir.analysis.counters import entry_edge
from saphir.analysis.sums import Sum, number, opaque
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value, const
from saphir.ir.types import I64, Type
from saphir.opt.vectorize.plan import Plan
from saphir.opt.vectorize.recipes import Accumulator, Carried, Workshop
from saphir.transform.expander import Expander
from saphir.transform.loop_forms import close_loop


def emit_plan(plan: Plan) -> None:
    _Emitter(plan).run()


class _Emitter:
    """The builder moves down one chain of blocks, each of which dominates the next."""

    __slots__ = ("_builder", "_carried", "_plan", "_scalar", "_shop", "_starts")

    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        header = plan.candidate.loop.header
        entry = entry_edge(plan.candidate.loop)
        assert entry is not None
        self._starts = entry.args.copy()
        self._builder = Builder(header.function.new_block())
        self._builder.location = header.terminator.location
        entry.redirect(self._builder.block, [])
        self._scalar = self._new_block([param.type for param in header.params])
        self._builder_in(self._scalar).jump(header, self._scalar.params.copy())
        self._shop = Workshop(header, Expander(self._builder), plan.lanes, plan.candidate.direction)
        self._carried = [recipe for recipe in plan.recipes if isinstance(recipe, Carried)]

    def run(self) -> None:
        plan, builder, shop = self._plan, self._builder, self._shop
        trips = plan.candidate.vector_trips()
        for small, large in [(number(I64, plan.lanes), trips), *plan.checks]:
            self._require(small, large)
        count = shop.setup.expand(trips)
        done = builder.binary_const(ops.AND, count, -plan.lanes)
        end = self._index_after(done)
        for recipe in plan.recipes:
            recipe.prepare(shop)
        carried = [recipe.initial(shop) for recipe in self._carried]

        finish = self._new_block([value.type for value in carried])
        start = const(I64, 0)
        if plan.parts > 1:
            start = self._index_after(
                builder.binary_const(ops.AND, count, -plan.lanes * plan.parts)
            )
            middle = self._new_block([value.type for value in carried])
            self._skip_if_equal(start, const(I64, 0), middle, carried)
            self._emit_loop(const(I64, 0), start, plan.parts, carried, middle)
            carried = middle.params
            self._skip_if_equal(start, end, finish, carried)
        self._emit_loop(start, end, 1, carried, finish)
        self._finish(count, done)

    def _new_block(self, types: list[Type]) -> Block:
        block = self._builder.function.new_block()
        for type in types:
            block.add_param(type)
        return block

    def _builder_in(self, block: Block) -> Builder:
        builder = Builder(block)
        builder.location = self._builder.location
        return builder

    def _index_after(self, iterations: Value) -> Value:
        return self._shop.setup.expand(opaque(iterations).scaled(self._shop.direction))

    def _branch_off(self, condition: Value, target: Block, args: list[Value]) -> None:
        following = self._new_block([])
        self._builder.branch(condition, target, following)[0].set_args(args.copy())
        self._builder.move_to_end(following)

    def _require(self, small: Sum, large: Sum) -> None:
        """Go to the scalar loop unless small ≤ large."""
        if small.terms or large.terms:
            expand = self._shop.setup.expand
            fails = self._builder.compare(ops.ULT, expand(large), expand(small))
            self._branch_off(fails, self._scalar, self._starts)

    def _skip_if_equal(self, a: Value, b: Value, target: Block, args: list[Value]) -> None:
        self._branch_off(self._builder.compare(ops.EQ, a, b), target, args)

    def _emit_loop(
        self, start: Value, end: Value, parts: int, carried: list[Value], after: Block
    ) -> None:
        """Emit a loop that runs at least once, and continue in `after`."""
        plan, shop = self._plan, self._shop
        block = self._new_block([I64])
        starts = [start]
        for recipe, first in zip(self._carried, carried, strict=True):
            values = recipe.spread(first, parts)
            recipe.current = [block.add_param(value.type) for value in values]
            starts += values
        self._builder.jump(block, starts)

        body = self._builder_in(block)
        shop.begin_loop(body, block.params[0])
        for part in range(parts):
            shop.part = part
            for step in plan.recipes:
                body.location = step.value.location or self._builder.location
                step.emit(shop)
            for recipe in self._carried:
                recipe.advance(shop)

        body.location = self._builder.location
        next = body.binary_const(ops.ADD, shop.index, plan.lanes * parts * shop.direction, ops.NSW)
        gathering = self._new_block([])
        back, _ = body.branch(body.compare(ops.NE, next, end), block, gathering)
        back.set_args([next, *[value for recipe in self._carried for value in recipe.current]])
        body.move_to_end(gathering)
        body.jump(after, [recipe.gather(body) for recipe in self._carried])
        self._builder.move_to_end(after)

    def _finish(self, count: Value, done: Value) -> None:
        """Leave if the vector loops did everything, and otherwise resume the scalar loop."""
        candidate, builder = self._plan.candidate, self._builder
        totals = {}
        for recipe, partial in zip(self._carried, builder.block.params, strict=True):
            if isinstance(recipe, Accumulator):
                total = recipe.finish(builder, partial, self._starts[recipe.value.aux])
                totals[recipe.value] = totals[recipe.reduction.result] = total

        if not candidate.needs_scalar_end():
            last = self._shop.setup.expand(candidate.last)
            finals = [totals.get(v) or self._value_in(v, last) for v in candidate.escaping]
            exit = close_loop(candidate.loop, candidate.exit, candidate.escaping)
            self._skip_if_equal(done, count, exit, finals)
        params = candidate.loop.header.params
        builder.jump(self._scalar, [totals.get(p) or self._value_in(p, done) for p in params])

    def _value_in(self, value: Value, iteration: Value) -> Value:
        recurrence = self._plan.candidate.induction(value)
        assert recurrence is not None
        return self._shop.setup.expand(recurrence.at(iteration))
