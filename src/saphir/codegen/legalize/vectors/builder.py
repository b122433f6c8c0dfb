"""A builder that turns each operation on registers into the target's instructions at once.

Asked for an operation, it calls `lower`, which may ask for simpler ones in its turn. No optimizer
comes after it, so it also folds constants, shares equal instructions and lifts invariants.

What it is asked for bends the IR's types in three ways:

- A vector may be narrower than a register, whose other lanes then hold garbage. A `bitcast` may
  change the size, and takes no code between vectors.
- A shuffle may leave a lane unspecified.
- Unless the target has mask registers, a mask is a vector of integers that are 0 or -1, as wide as
  the lanes that were compared or are selected.
"""

from __future__ import annotations

from saphir.analysis.loops import Loop
from saphir.ir import ops, semantics
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value, const, vector_const
from saphir.ir.ops import Op
from saphir.ir.types import I1, INTEGERS, Type, vector
from saphir.support.diagnostics import CompileError

UNSPECIFIED = -1  # In a shuffle: any value will do.
OF_MASK = "mask"  # The aux of a sign extension whose lanes are all 0 or -1.

# How `narrow` treats a signed number that does not fit.
WRAP = 0
CLAMP_SIGNED = 1
CLAMP_UNSIGNED = 2


def integers(type: Type) -> Type:
    return type.with_element(INTEGERS[type.bits])


class VectorBuilder(Builder):
    """A target overrides the methods that raise NotImplementedError, and may improve on others."""

    def __init__(self, block: Block, register_bytes: int) -> None:
        super().__init__(block)
        self.register_bytes = register_bytes
        self.largest_passed = register_bytes  # At most twice as much.
        self.has_mask_registers = False
        # An extension reads its narrow lanes best from memory, and not out of a full register.
        self.extends_from_memory = False
        self.placed: list[Value] = []
        # Some arithmetic has had to be done one lane at a time.
        self.has_scalarized = False
        self._meanings: dict[Value, Value] = {}
        self._known: dict[tuple[object, ...], Value] = {}
        self._loop: Loop | None = None
        self._preheader = block

    def lower(self, request: Value) -> Value:
        """Build an instruction that is in no block. The result may be of any type that holds it."""
        raise NotImplementedError

    def narrow(self, pieces: list[Value], element: Type, overflow: int) -> Value:
        """Truncate the lanes of several vectors into one."""
        raise NotImplementedError

    def can_clamp(self, source: Type, element: Type, overflow: int) -> bool:
        """Can `narrow` treat overflow in this way?"""
        raise NotImplementedError

    def named(self, name: str, type: Type, args: list[Value], is_piece: bool) -> Value:
        """Build a `native` instruction, or one of several that it has been cut into."""
        raise CompileError(f"this processor has no instruction '{name}'", self.location)

    def cut_in_halves(self, whole: Value) -> list[Value]:
        """For a vector that is passed in a register too wide to compute in."""
        raise NotImplementedError

    def join_halves(self, low: Value, high: Value) -> Value:
        raise NotImplementedError

    def enter(self, block: Block, loop: Loop | None, preheader: Block) -> None:
        """Start on a block. What is invariant in `loop` will go to the end of `preheader`."""
        self.move_to_end(block)
        self._known = {}
        self._loop = loop
        self._preheader = preheader

    def emit(
        self, op: Op, type: Type, args: list[Value], aux: object = None, flags: int = 0
    ) -> Value:
        if not (type.is_vector or any(arg.type.is_vector for arg in args)):
            return _fold(op, type, args, aux) or self.place(op, type, args, aux, flags)
        if op is ops.BITCAST:
            return self.view(args[0], type)
        folded = _fold(op, type, args, aux)
        if folded is not None:
            return folded
        request = Value(-1, op, type, [], aux, flags)
        request.args = args  # It does not count as a user.
        first_new = self.function.value_count
        result = self.view(self.lower(request), type)
        if result.id >= first_new:
            self._meanings[result] = request
        return result

    def place(
        self, op: Op, type: Type, args: list[Value], aux: object = None, flags: int = 0
    ) -> Value:
        """Add an instruction as it is."""
        # Addresses and conditions are folded into their users, and so belong next to them.
        moves = op.is_pure and not op.can_trap and op is not ops.PTRADD and type is not I1
        key = (op, type, aux, flags, *args)
        if moves and key in self._known:
            return self._known[key]
        value = self.function.new_value(op, type, args.copy(), aux, flags, self.location)
        loop = self._loop
        if moves and loop is not None and all(loop.is_invariant(arg) for arg in args):
            self._preheader.insert(value, self._preheader.terminator)
        else:
            self.block.insert(value, self.before)
        self._known[key] = value
        self.placed.append(value)
        return value

    def meaning(self, value: Value) -> Value:
        """Return the operation that a value was built for, whatever instructions that took."""
        return self._meanings.get(value, value)

    def uniform(self, value: Value) -> Value | None:
        """Return the scalar that is in every lane, if that is plain to see."""
        if value.op is ops.CONST and len(set(value.aux)) == 1:
            return const(value.type.element, value.aux[0])
        meaning = self.meaning(value)
        return meaning.args[0] if meaning.op is ops.SPLAT else None

    # Moving lanes.

    def view(self, value: Value, type: Type) -> Value:
        """Take the low bytes of a register as another type."""
        is_view = value.op is ops.BITCAST and value.type.is_vector and value.args[0].type.is_vector
        if is_view and type.is_vector and value.type is not type:
            value = value.args[0]
        if value.type is type:
            return value
        if value.op is not ops.CONST:
            return self.place(ops.BITCAST, type, [value])
        data = semantics.to_bytes(value.type, value.aux).ljust(type.size, b"\0")
        return _constant(type, semantics.from_bytes(type, data))

    def splat(self, type: Type, scalar: Value) -> Value:
        return self.emit(ops.SPLAT, type, [self.resize(scalar, type.element, False)])

    def part(self, whole: Value, start: int, lanes: int) -> Value:
        scalar = self.uniform(whole)
        if scalar is None:
            return self.shuffle(whole, whole, tuple(range(start, start + lanes)))
        part = self.view(whole, vector(whole.type.element, lanes))
        if part.id >= 0:
            self._meanings[part] = self.meaning(whole)
        return part

    def concatenate(self, low: Value, high: Value) -> Value:
        return self.shuffle(low, high, tuple(range(2 * low.type.lanes)))

    def assemble(self, scalars: list[Value]) -> Value:
        """Make a vector of its lanes."""
        half = len(scalars) // 2
        if half == 0:
            return self.view(scalars[0], vector(scalars[0].type, 1))
        return self.concatenate(self.assemble(scalars[:half]), self.assemble(scalars[half:]))

    def extract(self, whole: Value, lane: int) -> Value:
        """A lane of what was loaded nearby is quicker to load again than to take out."""
        element = whole.type.element
        if not self.is_loaded(whole):
            return self.emit(ops.EXTRACT, element, [whole], lane)
        if whole.op is not ops.LOAD:
            extension = self.meaning(whole)
            return self.convert(extension.op, element, self.extract(extension.args[0], lane))
        cursor, self.before = self.before, whole
        scalar = self.load(element, self.offset(whole.args[0], lane * element.size), whole.aux)
        self.before = cursor
        return scalar

    def is_loaded(self, value: Value) -> bool:
        """Is this a load in the current block, or an extension of one?"""
        meaning = self.meaning(value)
        if meaning.op is ops.ZEXT or meaning.op is ops.SEXT:
            value = meaning.args[0]
        return value.op is ops.LOAD and value.block is self.block

    # Masks.

    def mask_type(self, type: Type) -> Type:
        return type.with_element(I1) if self.has_mask_registers else integers(type)

    def compare(self, op: Op, left: Value, right: Value) -> Value:
        type = left.type
        return self.emit(op, self.mask_type(type) if type.is_vector else I1, [left, right])

    def spread(self, mask: Value, type: Type) -> Value:
        """Return a mask as integers of any width, each 0 or -1."""
        if mask.type.bits > type.bits:
            return self.narrow([mask], type.element, CLAMP_SIGNED)
        return mask if mask.type is type else self.emit(ops.SEXT, type, [mask], OF_MASK)

    def as_mask(self, spread: Value) -> Value:
        """Undo `spread`."""
        if self.has_mask_registers:
            return self.compare(ops.SLT, spread, const(spread.type, 0))
        return spread


def _constant(type: Type, pattern: int | tuple[int, ...]) -> Value:
    return vector_const(type, pattern) if isinstance(pattern, tuple) else const(type, pattern)


def _fold(op: Op, type: Type, args: list[Value], aux: object) -> Value | None:
    if not op.is_pure or op is ops.MASK_BITS or any(arg.op is not ops.CONST for arg in args):
        return None
    try:
        pattern = semantics.evaluate(op, type, args[-1].type, [arg.aux for arg in args], 0, aux)
    except semantics.Undefined:
        return None
    if type.is_vector and op.shape.endswith("compare"):
        pattern = tuple([-lane for lane in pattern])
    return _constant(type, pattern)
