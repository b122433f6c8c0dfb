"""Recipes: each knows the price of one scalar value's vector form, and how to emit it.

A loop that goes down through memory keeps its vectors in the order of memory, so nothing is ever
reversed: its first iteration is simply in the last lane.
"""

from __future__ import annotations

from saphir.analysis.scev import Recurrence
from saphir.analysis.sums import Sum
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value, const, vector_const
from saphir.ir.ops import Op
from saphir.ir.target import Target
from saphir.ir.types import I1, I64, Type, vector
from saphir.opt.vectorize.legality import Reduction, Stream
from saphir.transform.expander import Expander, scale


class Workshop:
    """Where recipes emit: `setup` runs once ahead of the vector loops, and `body` is in one.

    The body is emitted `part` by part when it is interleaved. `index` is how far the loop has moved
    through memory, in elements, and `vectors` maps the values of the `original` loop to their
    forms in this part.
    """

    __slots__ = (
        "addresses",
        "body",
        "direction",
        "index",
        "lanes",
        "original",
        "part",
        "setup",
        "vectors",
    )

    def __init__(self, original: Block, setup: Expander, lanes: int, direction: int) -> None:
        self.original = original
        self.setup = setup
        self.lanes = lanes
        self.direction = direction
        self.vectors: dict[Value, Value] = {}
        self.body = setup.builder
        self.index = const(I64, 0)
        self.part = 0
        self.addresses: dict[tuple[Value, int], Value] = {}

    def begin_loop(self, body: Builder, index: Value) -> None:
        self.body = body
        self.index = index
        self.addresses = {}

    def splat(self, scalar: Value, lane: Type) -> Value:
        """Fill a vector with an invariant, converted to the type of the lanes."""
        builder, type = self.setup.builder, vector(lane, self.lanes)
        if scalar.op is ops.CONST:
            return const(type, scalar.aux)
        if scalar.block is self.original:
            scalar = builder.emit(scalar.op, scalar.type, scalar.args.copy(), scalar.aux)
        if scalar.type.is_pointer:
            scalar = builder.convert(ops.PTRTOINT, I64, scalar)
        return builder.emit(ops.SPLAT, type, [builder.resize(scalar, lane, False)])

    def address(self, stream: Stream) -> Value:
        """Return (base + index × size) + constant, which folds into one operand."""
        key = (self.setup.expand(stream.base.symbolic_part()), stream.size)
        if key not in self.addresses:
            offset = scale(self.body, self.index, stream.size)
            self.addresses[key] = self.body.binary(ops.PTRADD, key[0], offset)
        lowest = self.part * self.lanes + (0 if self.direction > 0 else self.lanes - 1)
        return self.body.offset(self.addresses[key], stream.base.constant + lowest * stream.step)


class Recipe:
    """Makes the vector form of `value`, whose lanes have the type `lane`."""

    __slots__ = ("lane", "value")

    def __init__(self, value: Value, lane: Type) -> None:
        self.value = value
        self.lane = lane

    def cost(self, target: Target, lanes: int) -> int | None:
        """Price one part of one iteration, or return None if the target has no code for it."""
        raise NotImplementedError

    def prepare(self, shop: Workshop) -> None:
        """Emit what is done once."""

    def emit(self, shop: Workshop) -> None:
        """Emit one part of one iteration."""

    def _price(self, target: Target, op: Op, lanes: int) -> int | None:
        type = vector(self.lane, lanes)
        return target.vector_cost(op, type, type)

    def _price_of_splat(self, target: Target, lanes: int) -> int | None:
        return target.vector_cost(ops.SPLAT, vector(self.lane, lanes), self.lane)


class Invariant(Recipe):
    __slots__ = ()

    def cost(self, target: Target, lanes: int) -> int | None:
        return None if self._price_of_splat(target, lanes) is None else 0

    def prepare(self, shop: Workshop) -> None:
        shop.vectors[self.value] = shop.splat(self.value, self.lane)


class InvariantMask(Recipe):
    """No mask may cross blocks, so an invariant condition enters as integers and is tested."""

    __slots__ = ("_integers",)

    def cost(self, target: Target, lanes: int) -> int | None:
        if self._price_of_splat(target, lanes) is None:
            return None
        return target.vector_cost(ops.NE, vector(I1, lanes), vector(self.lane, lanes))

    def prepare(self, shop: Workshop) -> None:
        self._integers = shop.splat(self.value, self.lane)

    def emit(self, shop: Workshop) -> None:
        zero = const(self._integers.type, 0)
        shop.vectors[self.value] = shop.body.compare(ops.NE, self._integers, zero)


class Access(Recipe):
    __slots__ = ("stream",)

    def __init__(self, stream: Stream, lane: Type) -> None:
        super().__init__(stream.access, lane)
        self.stream = stream

    def cost(self, target: Target, lanes: int) -> int | None:
        return self._price(target, self.value.op, lanes)

    def prepare(self, shop: Workshop) -> None:
        shop.setup.expand(self.stream.base.symbolic_part())


class Load(Access):
    __slots__ = ()

    def emit(self, shop: Workshop) -> None:
        type = vector(self.lane, shop.lanes)
        shop.vectors[self.value] = shop.body.load(type, shop.address(self.stream), self.value.aux)


class Store(Access):
    __slots__ = ()

    def emit(self, shop: Workshop) -> None:
        stored = shop.vectors[self.value.args[1]]
        shop.body.store(shop.address(self.stream), stored, self.value.aux)


class UniformLoad(Access):
    """A load from one place, which only the overlap checks show that the loop leaves alone."""

    __slots__ = ()

    def cost(self, target: Target, lanes: int) -> int | None:
        return None if self._price_of_splat(target, lanes) is None else 0

    def prepare(self, shop: Workshop) -> None:
        address = shop.setup.expand(self.stream.base)
        scalar = shop.setup.builder.load(self.value.type, address, self.value.aux)
        shop.vectors[self.value] = shop.splat(scalar, self.lane)


class Compute(Recipe):
    """An operation in every lane. It promises no absence of overflow, as sums may be regrouped."""

    __slots__ = ("op", "operand_lane")

    def __init__(self, value: Value, lane: Type, op: Op, operand_lane: Type) -> None:
        super().__init__(value, lane)
        self.op = op
        self.operand_lane = operand_lane

    def cost(self, target: Target, lanes: int) -> int | None:
        result, operand = vector(self.lane, lanes), vector(self.operand_lane, lanes)
        return target.vector_cost(self.op, result, operand)

    def emit(self, shop: Workshop) -> None:
        value = self.value
        args = [shop.vectors[arg] for arg in value.args]
        type = vector(self.lane, shop.lanes)
        shop.vectors[value] = shop.body.emit(self.op, type, args, None, value.flags & ops.IN_RANGE)


class Unchanged(Recipe):
    """A conversion between types that have the same lanes."""

    __slots__ = ()

    def cost(self, target: Target, lanes: int) -> int | None:
        return 0

    def emit(self, shop: Workshop) -> None:
        shop.vectors[self.value] = shop.vectors[self.value.args[0]]


class Carried(Recipe):
    """A recipe that hands vectors from one iteration to the next. `current` lists them."""

    __slots__ = ("current",)

    def __init__(self, value: Value, lane: Type) -> None:
        super().__init__(value, lane)
        self.current: list[Value] = []

    def initial(self, shop: Workshop) -> Value:
        raise NotImplementedError

    def spread(self, first: Value, parts: int) -> list[Value]:
        """Return what an interleaved loop starts with, given what a plain one would."""
        return [first]

    def advance(self, shop: Workshop) -> None:
        """Update `current` at the end of a part."""
        raise NotImplementedError

    def gather(self, builder: Builder) -> Value:
        """Undo `spread`."""
        return self.current[0]


class Induction(Carried):
    """A counter, or a linear function of one, that is used as a value."""

    __slots__ = ("_recurrence", "_stride")

    def __init__(self, value: Value, lane: Type, recurrence: Recurrence) -> None:
        super().__init__(value, lane)
        self._recurrence = recurrence

    def cost(self, target: Target, lanes: int) -> int | None:
        if self._price_of_splat(target, lanes) is None:
            return None
        if self._recurrence.step.terms and self._price(target, ops.MUL, lanes) is None:
            return None
        return self._price(target, ops.ADD, lanes)

    def prepare(self, shop: Workshop) -> None:
        self._stride = self._splat(shop, self._recurrence.step.scaled(shop.lanes))

    def initial(self, shop: Workshop) -> Value:
        builder, step = shop.setup.builder, self._recurrence.step
        type = vector(self.lane, shop.lanes)
        iterations = tuple(range(shop.lanes))[:: shop.direction]
        if step.terms:
            offsets = builder.binary(
                ops.MUL, self._splat(shop, step), vector_const(type, iterations)
            )
        else:
            offsets = vector_const(type, tuple([k * step.constant for k in iterations]))
        return builder.binary(ops.ADD, self._splat(shop, self._recurrence.base), offsets)

    def emit(self, shop: Workshop) -> None:
        shop.vectors[self.value] = self.current[0]

    def advance(self, shop: Workshop) -> None:
        self.current[0] = shop.body.binary(ops.ADD, self.current[0], self._stride)

    def _splat(self, shop: Workshop, sum: Sum) -> Value:
        return shop.splat(shop.setup.expand(sum), self.lane)


class Accumulator(Carried):
    """The parameter of a reduction. Each lane of each part has a partial result of its own."""

    __slots__ = ("reduction",)

    def __init__(self, reduction: Reduction) -> None:
        super().__init__(reduction.param, reduction.param.type)
        self.reduction = reduction

    def cost(self, target: Target, lanes: int) -> int | None:
        op = self.reduction.op
        final = target.vector_cost(ops.REDUCE, self.lane, vector(self.lane, lanes), op)
        return None if final is None or self._price(target, op, lanes) is None else 0

    def initial(self, shop: Workshop) -> Value:
        ones = self.lane.mask
        identities = {
            ops.MUL: 1,
            ops.AND: ones,
            ops.UMIN: ones,
            ops.SMIN: ones >> 1,
            ops.SMAX: (ones >> 1) + 1,
        }
        return const(vector(self.lane, shop.lanes), identities.get(self.reduction.op, 0))

    def spread(self, first: Value, parts: int) -> list[Value]:
        return [first] * parts

    def emit(self, shop: Workshop) -> None:
        shop.vectors[self.value] = self.current[shop.part]

    def advance(self, shop: Workshop) -> None:
        self.current[shop.part] = shop.vectors[self.reduction.result]

    def gather(self, builder: Builder) -> Value:
        partial = self.current.copy()
        while len(partial) > 1:
            partial.append(builder.binary(self.reduction.op, partial.pop(0), partial.pop(0)))
        return partial[0]

    def finish(self, builder: Builder, partial: Value, start: Value) -> Value:
        """Return the scalar result, given the value with which the scalar loop would start."""
        op = self.reduction.op
        return builder.binary(op, builder.emit(ops.REDUCE, self.lane, [partial], op), start)
