"""Recipes for what passes from one iteration to the next. `carried.py` describes the kinds."""

from __future__ import annotations

from saphir.analysis.sums import number
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.ops import Op
from saphir.ir.types import I32, I64, INTEGERS, Type, vector
from saphir.opt.vectorize.carried import Selection, Variable, identity, improves
from saphir.opt.vectorize.nodes import Refusal
from saphir.opt.vectorize.recipes.values import Recipe
from saphir.opt.vectorize.workshop import Workshop, convert


def _delay(shop: Workshop, builder: Builder, earlier: Value, later: Value, count: int) -> Value:
    """Give each lane the value of `count` iterations before."""
    lanes = shop.lanes
    if shop.direction > 0:
        return builder.shuffle(earlier, later, tuple(range(lanes - count, 2 * lanes - count)))
    return builder.shuffle(later, earlier, tuple(range(count, lanes + count)))


def _fold(builder: Builder, op: Op, vectors: list[Value]) -> Value:
    """Combine all lanes of all parts."""
    work = vectors.copy()
    while len(work) > 1:
        work.append(builder.binary(op, work.pop(0), work.pop(0)))
    return builder.emit(ops.REDUCE, work[0].type.element, work, op)


class Previous(Recipe):
    __slots__ = ()

    def emit(self, shop: Workshop) -> Value:
        node, (current,) = self.node, self.operands(shop)
        start = shop.splat(shop.start(node.aux), node.type)
        earlier = shop.carry(node, start)
        shop.update(node, current)
        if shop.is_head and shop.active is not None:
            current = shop.body.select(shop.active, current, start)
        return _delay(shop, shop.body, earlier, current, 1)


class Last(Recipe):
    __slots__ = ()

    def emit(self, shop: Workshop) -> None:
        node, (current,) = self.node, self.operands(shop)
        if shop.active is not None and not shop.is_head:
            raise Refusal("its last lane may be off")
        # Only an early exit looks at the first value, and then there are no cells.
        has_start = node.aux in shop.starts
        shop.carry(
            node,
            shop.splat(shop.start(node.aux), node.type) if has_start else const(current.type, 0),
        )
        shop.update(node, current)

    def finish(
        self, shop: Workshop, builder: Builder, carried: dict[object, Value]
    ) -> dict[Variable, Value]:
        node, last = self.node, shop.iterations.index(shop.lanes - 1)
        return {node.aux: builder.emit(ops.EXTRACT, node.type, [carried[node]], last)}


class Reduction(Recipe):
    """Each lane of each part has a partial result of its own."""

    __slots__ = ()

    def emit(self, shop: Workshop) -> None:
        node, (value,) = self.node, self.operands(shop)
        self.accumulate(shop, node.op, shop.where_active(value, identity(node.op, node.type)))

    def accumulate(self, shop: Workshop, op: Op, value: Value) -> None:
        key, body = (self.node, shop.part), shop.body
        partial = shop.carry(key, const(value.type, identity(op, value.type.element)))
        may_fuse = shop.analyses.context.options.contract_floats
        if (
            op is ops.FADD
            and value.op is ops.FMUL
            and may_fuse
            and shop.analyses.target.has_fma(value.type)
        ):
            shop.update(key, body.emit(ops.FMA, value.type, [*value.args, partial]))
        else:
            shop.update(key, body.binary(op, partial, value))

    def finish(
        self, shop: Workshop, builder: Builder, carried: dict[object, Value]
    ) -> dict[Variable, Value]:
        node = self.node
        op = ops.ADD if node.op in ops.GROUPS else node.op
        total = _fold(builder, op, [carried[node, part] for part in range(shop.parts)])
        start = convert(builder, shop.start(node.aux), node.type)
        return {node.aux: builder.binary(op, convert(builder, total, node.type), start)}


class GroupedSum(Reduction):
    __slots__ = ()

    def emit(self, shop: Workshop) -> None:
        node = self.node
        _, bits, group = ops.GROUPS[node.op]
        if shop.lanes < 2 * group:
            raise Refusal("it has too few iterations")
        args = [shop.where_active(operand, 0) for operand in self.operands(shop)]
        sums = shop.body.emit(node.op, vector(INTEGERS[bits], shop.lanes // group), args)
        if node.type.bits > bits:
            sums = shop.body.convert(ops.SEXT, sums.type.with_element(node.type), sums)
        self.accumulate(shop, ops.ADD, sums)


class Scan(Recipe):
    """A running result, in log(lanes) steps (Hillis and Steele, "Data Parallel Algorithms", 1986).

    What goes round the loop is the result so far, in every lane. If each iteration contributes the
    same, as in an induction of floats, the steps are done ahead of the loop.
    """

    __slots__ = ()

    def emit(self, shop: Workshop) -> Value:
        node, op = self.node, self.node.op
        neutral = const(shop.type_of(node.type), identity(op, node.type))
        sums = shop.where_active(self.operands(shop)[0], neutral.aux[0])
        builder = shop.builder_for([sums])
        for power in range(shop.lanes.bit_length() - 1):
            sums = builder.binary(op, sums, _delay(shop, builder, neutral, sums, 1 << power))
        total = builder.shuffle(sums, sums, (shop.iterations.index(shop.lanes - 1),) * shop.lanes)
        so_far = shop.carry(node, shop.splat(shop.start(node.aux), node.type))
        shop.update(node, shop.body.binary(op, so_far, total))
        return shop.body.binary(op, so_far, _delay(shop, builder, neutral, sums, 1))

    def finish(
        self, shop: Workshop, builder: Builder, carried: dict[object, Value]
    ) -> dict[Variable, Value]:
        return {self.node.aux: builder.emit(ops.EXTRACT, self.node.type, [carried[self.node]], 0)}


class Select(Recipe):
    """Each lane keeps its own winner, and when that came: the iteration plus one, or else zero.

    That decides among the lanes exactly as the scalar loop would, even between -0.0 and 0.0.
    """

    __slots__ = ()

    def emit(self, shop: Workshop) -> None:
        node, body, part = self.node, shop.body, shop.part
        selection: Selection = node.aux
        mask, *values = self.operands(shop)
        kept = [
            shop.carry((variable, part), shop.splat(shop.start(variable), value.type.element))
            for variable, value in zip(selection.kept, values, strict=True)
        ]
        if selection.better is not None:
            mask = _beats(body, selection.better, selection.is_strict, mask, kept[0])
        if shop.active is not None:
            mask = body.binary(ops.AND, mask, shop.active)
        now = shop.count(node, number(I64, 1), number(I64, 1), self._clock())
        when = shop.carry((node, part), const(now.type, 0))
        shop.update((node, part), body.select(mask, now, when))
        for index, variable in enumerate(selection.kept):
            new, old = values[index], kept[index]
            if index == 0 and selection.better and selection.is_strict and shop.active is None:
                shop.update((variable, part), body.binary(selection.better, new, old))
            else:
                shop.update((variable, part), body.select(mask, new, old))

    def _clock(self) -> Type:
        """Numbers as wide as the key spare the mask a conversion."""
        return I64 if self.node.type.bits == 64 else I32

    def finish(
        self, shop: Workshop, builder: Builder, carried: dict[object, Value]
    ) -> dict[Variable, Value]:
        selection: Selection = self.node.aux
        parts, clock = range(shop.parts), self._clock()
        times = [carried[self.node, part] for part in parts]
        finalists = times
        if selection.better is not None:
            keys = [carried[selection.kept[0], part] for part in parts]
            best = shop.fill(builder, _fold(builder, selection.better, keys), self.node.type)
            out = const(times[0].type, clock.mask >> 1 if selection.is_strict else 0)
            losers = [_beats(builder, selection.better, True, best, key) for key in keys]
            finalists = [
                builder.select(lost, out, t) for lost, t in zip(losers, times, strict=True)
            ]
        when = _fold(builder, ops.SMIN if selection.is_strict else ops.SMAX, finalists)

        results = {}
        winners = [builder.compare(ops.EQ, time, shop.fill(builder, when, clock)) for time in times]
        for variable in selection.kept:
            results[variable] = _pick_lane(builder, winners, [carried[variable, n] for n in parts])
        never = builder.compare(ops.EQ, when, const(clock, 0))
        iteration = builder.binary_const(ops.ADD, builder.resize(when, I64, False), -1)
        for variable, recurrence in selection.counted:
            step = shop.expand(recurrence.step)
            distance = builder.binary(ops.MUL, builder.resize(iteration, step.type, False), step)
            base = shop.expand(recurrence.base)
            value = builder.binary(ops.PTRADD if base.type.is_pointer else ops.ADD, base, distance)
            results[variable] = builder.select(
                never, shop.start(variable), convert(builder, value, variable.type)
            )
        return results


def _beats(builder: Builder, better: Op, is_strict: bool, value: Value, key: Value) -> Value:
    test, key_is_first = improves(better, is_strict)
    return builder.compare(test, key, value) if key_is_first else builder.compare(test, value, key)


def _pick_lane(builder: Builder, masks: list[Value], vectors: list[Value]) -> Value:
    """Return the value of the lanes that are on, which all hold the same."""
    lane = vectors[0].type.element
    bits = vectors[0].type.with_element(INTEGERS[lane.bits])
    chosen = []
    for mask, value in zip(masks, vectors, strict=True):
        pattern = builder.convert(ops.BITCAST, bits, value) if lane.is_float else value
        chosen.append(builder.select(mask, pattern, const(bits, 0)))
    result = _fold(builder, ops.OR, chosen)
    return builder.convert(ops.BITCAST, lane, result) if lane.is_float else result
