"""Where recipes emit one vector loop, for real or as a rehearsal that is only priced."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.analysis.sums import Sum, opaque
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Edge, Value, const, vector_const
from saphir.ir.types import I1, I64, Type, vector
from saphir.opt import vector_math
from saphir.opt.vectorize.carried import Variable
from saphir.opt.vectorize.nodes import ALWAYS, Node
from saphir.opt.vectorize.streams import Stream
from saphir.transform.expander import Expander, scale


class Workshop:
    """`setup` runs once ahead of the loop, and `body` is in it.

    The loop starts with iteration `first`, when the variables have their `starts`. `index` is the
    current iteration times `direction`. If that is -1, the loop goes down through memory and its
    first iteration is in the last lane, so that nothing needs reversing. `iterations` numbers the
    lanes accordingly.

    An interleaved body is emitted `part` by part, and `vectors` holds the nodes' forms in this one.
    If only some lanes are to run, `active` is their mask. Those are the last lanes if `is_head`.
    """

    __slots__ = (
        "_addresses",
        "_expander",
        "_fixed",
        "active",
        "ahead_of_inner",
        "analyses",
        "body",
        "carried",
        "direction",
        "exits",
        "first",
        "header",
        "index",
        "inner_entry",
        "is_head",
        "iterations",
        "lanes",
        "loaded",
        "part",
        "parts",
        "setup",
        "starts",
        "vectors",
    )

    def __init__(
        self, setup: Builder, first: Value, lanes: int, direction: int, analyses: Analyses
    ) -> None:
        self.analyses = analyses
        self.setup = setup
        self.header: Block = setup.function.new_block()
        self.body = Builder(self.header)
        self.index = self.header.add_param(I64)
        self.first = first
        self.lanes = lanes
        self.direction = direction
        self.iterations = tuple(range(lanes))[::direction]
        self.part = 0
        self.parts = 1
        self.active: Value | None = None
        self.is_head = False
        self.starts: dict[Variable, Value] = {}
        self.vectors: dict[Node, Value] = {}
        # What goes round the loop: its first value, its parameter, and its latest value.
        self.carried: dict[object, tuple[Value, Value, Value]] = {}
        # For each early exit: the block that it leads to, and the bits of the lanes that take it.
        self.exits: list[tuple[Block, Value]] = []
        # The vectors of interleaved members that have been loaded since the last store.
        self.loaded: dict[object, Value] = {}
        # While `body` is in an inner loop: the way into that, and a builder on that way.
        self.inner_entry: Edge | None = None
        self.ahead_of_inner = self.body
        self._expander = Expander(setup)
        self._addresses: dict[tuple[Value, Value, Sum], Value] = {}
        self._fixed: dict[tuple[Value, Type], Value] = {}

    def expand(self, sum: Sum) -> Value:
        return self._expander.expand(sum)

    def outer(self, value: Value) -> Value:
        """Return a value from ahead of the loop, for use as an operand."""
        return value

    def call(self, call: Value, args: list[Value]) -> Value:
        return vector_math.emit_call(self.body, call, args, self.analyses)

    def type_of(self, lane: Type) -> Type:
        return vector(lane, self.lanes)

    def builder_for(self, args: list[Value]) -> Builder:
        """Return `setup` if an operation on these values need be done only once."""
        is_fixed = all(arg.block is None or arg.block is self.setup.block for arg in args)
        return self.setup if is_fixed else self.body

    def splat(self, scalar: Value, lane: Type) -> Value:
        """Fill a vector with an invariant, converted to the type of the lanes."""
        if scalar.op is ops.CONST:
            return const(self.type_of(lane), scalar.aux)
        if (scalar, lane) not in self._fixed:
            self._fixed[scalar, lane] = self.fill(self.setup, scalar, lane)
        return self._fixed[scalar, lane]

    def fill(self, builder: Builder, scalar: Value, lane: Type) -> Value:
        return builder.emit(ops.SPLAT, self.type_of(lane), [convert(builder, scalar, lane)])

    def ramp(self, lane: Type, step: int = 1) -> Value:
        return vector_const(self.type_of(lane), tuple([k * step for k in self.iterations]))

    def mask(self, node: Node) -> Value | None:
        """Return the lanes that run an access, or None if all do."""
        if node is ALWAYS:
            return self.active
        mask = self.vectors[node]
        return mask if self.active is None else self.body.binary(ops.AND, mask, self.active)

    def where_active(self, value: Value, otherwise: int) -> Value:
        if self.active is None:
            return value
        return self.body.select(self.active, value, const(value.type, otherwise))

    def mask_bits(self, mask: Value) -> Value:
        return self.body.emit(ops.MASK_BITS, I64, [mask])

    def start(self, variable: Variable) -> Value:
        """Return the scalar that a variable holds as the loop starts."""
        cell = variable.cell
        if variable not in self.starts and cell is not None:
            address = self.expand(cell.base.plus(cell.step.times(opaque(self.first))))
            self.starts[variable] = self.setup.load(variable.type, address, cell.access.aux)
        return self.starts[variable]

    def carry(self, key: object, initial: Value) -> Value:
        """Return the latest value of what goes round the loop, and starts as `initial`."""
        if key not in self.carried:
            param = self.header.add_param(initial.type)
            self.carried[key] = (initial, param, param)
        return self.carried[key][2]

    def update(self, key: object, value: Value) -> None:
        initial, param, _ = self.carried[key]
        self.carried[key] = (initial, param, value)

    def count(self, key: object, base: Sum, step: Sum, lane: Type) -> Value:
        """Return base + k × step for the iteration k of each lane. Call it once in each part."""
        setup = self.setup
        if key in self.carried:
            current = self.carried[key][2]
        else:
            offsets = self.ramp(lane, step.constant)
            if step.terms:
                offsets = setup.binary(
                    ops.MUL, self.splat(self.expand(step), lane), self.ramp(lane)
                )
            start = base.plus(step.times(opaque(self.first).converted(step.type, False)))
            current = self.carry(
                key, setup.binary(ops.ADD, self.splat(self.expand(start), lane), offsets)
            )
        stride = self.splat(self.expand(step.scaled(self.lanes)), lane)
        self.update(key, self.body.binary(ops.ADD, current, stride))
        return current

    def address(self, stream: Stream, iteration: int, offset: int = 0) -> Value:
        """Locate an iteration of this part, as (base + index × step) + constant: one operand."""
        start, index = self.expand(stream.base.symbolic_part()), self.index
        address = self._advance(
            self.ahead_of_inner, start, index, stream.step.scaled(self.direction)
        )
        if self.inner_entry is not None:
            counter = self.inner_entry.target.params[0]
            address = self._advance(self.body, address, counter, stream.inner_step)
        rest = stream.step.scaled(self.part * self.lanes + iteration)
        rest = rest.offset(stream.base.constant + offset)
        if rest.is_zero():
            return address
        return self.body.binary(ops.PTRADD, address, self.expand(rest))

    def _advance(self, builder: Builder, address: Value, index: Value, step: Sum) -> Value:
        if step.is_zero():
            return address
        key = (address, index, step)
        if key not in self._addresses:
            if step.terms or step.constant < 0:
                distance = builder.binary(ops.MUL, index, self.expand(step))
            else:
                distance = scale(builder, index, step.constant)
            self._addresses[key] = builder.binary(ops.PTRADD, address, distance)
        return self._addresses[key]


def convert(builder: Builder, scalar: Value, type: Type) -> Value:
    """Turn a scalar into what a lane holds for it, or back."""
    if scalar.type is type:
        return scalar
    if scalar.type.is_pointer:
        scalar = builder.convert(ops.PTRTOINT, I64, scalar)
    if type.is_pointer:
        return builder.convert(ops.INTTOPTR, type, scalar)
    if type is I1:
        return builder.convert(ops.TRUNC, I1, scalar)
    return builder.resize(scalar, type, False)
