"""Building the blocks that a plan calls for.

    checks ───────────────────────────┐  too few iterations, or an overlap
    the interleaved loop ─────────────┤  some lane would leave early
    loops for the remainder           │
    anything left? ───────────────────┤
      │                         the scalar loop
    exit <────────────────────────────┘

Each stage starts from scalars and ends in scalars, so any of them can be skipped.
"""

from __future__ import annotations

from saphir.analysis.counters import entry_edge
from saphir.analysis.manager import Analyses
from saphir.analysis.sums import Sum, number, opaque
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import TRUE, Block, Value, const
from saphir.ir.types import I64, INTEGERS, Type
from saphir.opt.vectorize import nodes
from saphir.opt.vectorize.carried import Variable
from saphir.opt.vectorize.plan import HEAD, TAIL, WHOLE, Plan, Stage
from saphir.opt.vectorize.streams import Stream
from saphir.opt.vectorize.workshop import Workshop, convert
from saphir.transform.expander import Expander
from saphir.transform.loop_forms import close_loop

_FEWEST_MASKED_TRIPS = 3


def emit_plan(plan: Plan, analyses: Analyses) -> None:
    _Emitter(plan, analyses).run()


class _Emitter:
    """The builder moves down one chain of blocks, each of which dominates the next.

    There, `_done` of the `_count` iterations have run, and left the variables in `_state`.
    """

    __slots__ = ("_analyses", "_builder", "_count", "_done", "_plan", "_scalar", "_state")

    def __init__(self, plan: Plan, analyses: Analyses) -> None:
        self._plan = plan
        self._analyses = analyses
        candidate = plan.candidate
        loop = candidate.shape.loop
        entry = entry_edge(loop)
        assert entry is not None
        self._state = {v: const(v.type, 0) for v in candidate.variables if v.cell is None}
        self._state.update({v: entry.args[param.aux] for param, v in candidate.resumed.items()})
        self._builder = Builder(loop.header.function.new_block())
        self._builder.location = loop.back_edges[0].source.terminator.location
        self._scalar = self._new_block([param.type for param in loop.header.params])
        self._builder_in(self._scalar).jump(loop.header, self._scalar.params.copy())
        self._done = const(I64, 0)
        self._count: Value | None = None
        starts = entry.args.copy()
        entry.redirect(self._builder.block, [])
        self._check(starts)

    def _check(self, starts: list[Value]) -> None:
        plan = self._plan
        expand = Expander(self._builder).expand
        trips, checks = plan.candidate.vector_trips(), plan.checks
        if trips is not None:
            last = plan.stages[-1]
            checks = [
                (number(I64, _FEWEST_MASKED_TRIPS if last.kind == TAIL else last.lanes), trips),
                *checks,
            ]
        for small, large in checks:
            if small.terms or large.terms:
                fails = self._builder.compare(ops.ULT, expand(large), expand(small))
                self._branch_off(fails, self._scalar, starts)
        self._count = None if trips is None else expand(trips)

    def run(self) -> None:
        for stage in self._plan.stages:
            self._emit_stage(stage)
        candidate, builder = self._plan.candidate, self._builder
        shape, finals = candidate.shape, candidate.finals
        if finals is not None:
            assert (
                shape.last is not None and shape.final_exit is not None and self._count is not None
            )
            expander = Expander(builder)
            last = expander.expand(shape.last)
            values = [
                self._state[finals[value]]
                if value in finals
                else self._value_in(expander, value, last)
                for value in candidate.escaping
            ]
            exit = close_loop(shape.loop, shape.final_exit, candidate.escaping)
            is_done = builder.compare(ops.EQ, self._done, self._count)
            self._branch_off(is_done, exit, values)
        self._resume(builder, self._done, self._state)

    def _new_block(self, types: list[Type]) -> Block:
        block = self._builder.function.new_block()
        for type in types:
            block.add_param(type)
        return block

    def _builder_in(self, block: Block) -> Builder:
        builder = Builder(block)
        builder.location = self._builder.location
        return builder

    def _branch_off(self, condition: Value, target: Block, args: list[Value]) -> None:
        following = self._new_block([])
        self._builder.branch(condition, target, following)[0].set_args(args.copy())
        self._builder.move_to_end(following)

    def _resume(self, builder: Builder, iteration: Value, state: dict[Variable, Value]) -> None:
        resumed, expander = self._plan.candidate.resumed, Expander(builder)
        args = [
            state[resumed[param]]
            if param in resumed
            else self._value_in(expander, param, iteration)
            for param in self._plan.candidate.shape.loop.header.params
        ]
        builder.jump(self._scalar, args)

    def _value_in(self, expander: Expander, value: Value, iteration: Value) -> Value:
        recurrence = self._plan.candidate.shape.induction(value)
        assert recurrence is not None
        return expander.expand(recurrence.at(iteration))

    def _emit_stage(self, stage: Stage) -> None:
        builder, span = self._builder, stage.lanes * stage.parts
        join = self._new_block([I64, *[variable.type for variable in self._state]])
        first = self._aligned_start(stage) if stage.kind == HEAD else self._done
        end = None
        if self._count is not None and stage.kind != HEAD:
            left = builder.binary(ops.SUB, self._count, first)
            too_few = builder.compare(ops.ULT, left, const(I64, 1 if stage.kind == TAIL else span))
            self._branch_off(too_few, join, [first, *self._state.values()])
            if stage.kind == TAIL:
                left = builder.binary_const(ops.ADD, left, span - 1)
            end = builder.binary(ops.ADD, first, builder.binary_const(ops.AND, left, -span))

        direction = self._plan.direction
        shop = Workshop(
            self._builder_in(builder.block), first, stage.lanes, direction, self._analyses
        )
        shop.starts, shop.parts = self._state.copy(), stage.parts
        self._emit_body(shop, stage)

        body = shop.body
        next = body.binary_const(ops.ADD, shop.index, span * direction, ops.NSW)
        latest = {key: values[2] for key, values in shop.carried.items()}
        behind = self._builder_in(self._new_block([]))
        if stage.kind == HEAD:
            body.jump(behind.block)
        else:
            more = TRUE
            if end is not None:
                more = body.compare(ops.NE, next, shop.expand(opaque(end).scaled(direction)))
            body.branch(more, shop.header, behind.block)[0].set_args([next, *latest.values()])
        done = self._count if stage.kind == TAIL else end
        behind.jump(join, [done or next, *self._finish(shop, stage, behind, latest).values()])
        if shop.exits:
            self._emit_exits(shop, stage)

        start = shop.expand(opaque(first).scaled(direction))
        builder.jump(shop.header, [start, *[values[0] for values in shop.carried.values()]])
        builder.move_to_end(join)
        self._done = join.params[0]
        self._state = dict(zip(self._state, join.params[1:], strict=True))

    def _aligned_start(self, stage: Stage) -> Value:
        """Return the iteration, not above 0, whose address is a multiple of the vector's size."""
        builder, stream = self._builder, self._plan.paged[0]
        address = Expander(builder).expand(Sum(I64, stream.base.terms, stream.base.constant))
        element = builder.binary_const(ops.LSHR, address, stream.size.bit_length() - 1)
        return builder.binary(
            ops.SUB, const(I64, 0), builder.binary_const(ops.AND, element, stage.lanes - 1)
        )

    def _emit_body(self, shop: Workshop, stage: Stage) -> None:
        body, lane = shop.body, INTEGERS[self._plan.narrowest.bits]
        body.location = self._builder.location
        if stage.kind == HEAD:
            skipped = shop.fill(body, body.binary(ops.SUB, const(I64, 0), shop.index), lane)
            shop.active, shop.is_head = body.compare(ops.SLE, skipped, shop.ramp(lane)), True
        elif stage.kind == TAIL:
            assert self._count is not None
            left = body.binary(ops.SUB if shop.direction > 0 else ops.ADD, self._count, shop.index)
            running = shop.fill(body, body.binary_const(ops.UMIN, left, stage.lanes), lane)
            shop.active = body.compare(ops.SLT, shop.ramp(lane), running)
        for part in range(stage.parts):
            shop.part = part
            for recipe in stage.recipes:
                body.location = recipe.node.origin.location or self._builder.location
                result = recipe.emit(shop)
                if result is not None:
                    shop.vectors[recipe.node] = result
        body.location = self._builder.location

    def _finish(
        self, shop: Workshop, stage: Stage, builder: Builder, carried: dict[object, Value]
    ) -> dict[Variable, Value]:
        """Return the variables that live in registers, and store the others."""
        state = self._state.copy()
        for recipe in stage.recipes:
            for variable, lane in recipe.finish(shop, builder, carried).items():
                value, cell = convert(builder, lane, variable.type), variable.cell
                if cell is None:
                    state[variable] = value
                elif cell.is_store():
                    _store_cell(shop, builder, variable, cell, value)
        return state

    def _emit_exits(self, shop: Workshop, stage: Stage) -> None:
        """Resume the scalar loop where the vector began or, if no variable minds, at the lane."""
        roots = self._plan.candidate.roots
        only_searches = all(root.kind == nodes.EXIT for root in roots)
        resume = self._builder_in(self._new_block([I64]))
        for block, bits in shop.exits:
            builder, iteration = self._builder_in(block), shop.index
            if only_searches and block is shop.exits[-1][0]:
                iteration = builder.binary(ops.ADD, iteration, builder.unary(ops.CTZ, bits))
            elif stage.kind != WHOLE:
                iteration = const(I64, 0)
            builder.jump(resume.block, [iteration])
        earlier = {key: values[1] for key, values in shop.carried.items()}
        state = self._finish(shop, stage, resume, earlier) if stage.kind == WHOLE else self._state
        self._resume(resume, resume.block.params[0], state)


def _store_cell(
    shop: Workshop, builder: Builder, variable: Variable, cell: Stream, value: Value
) -> None:
    address = shop.expand(cell.base)
    if not variable.is_always_stored:
        new, old = value, shop.start(variable)
        if value.type.is_float:
            bits = INTEGERS[value.type.bits]
            new, old = [builder.convert(ops.BITCAST, bits, real) for real in (new, old)]
        address = builder.select(builder.compare(ops.EQ, new, old), builder.slot(8, 8), address)
    builder.store(address, value, cell.access.aux)
