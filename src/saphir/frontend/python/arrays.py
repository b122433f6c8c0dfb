"""Arrays: their parts, new ones, views, and single elements."""

from __future__ import annotations

from saphir.frontend.python.emitter import LONGEST, ONE, ZERO
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.types import BOOL_, Array, Number, Record, Type
from saphir.frontend.python.values import Val, integer, make_tuple, word
from saphir.ir import ops
from saphir.ir.graph import TRUE, Value, access, const
from saphir.ir.types import I8

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

# One kind for all dtypes, since views of the same memory may differ in theirs.
ELEMENT = access("element")
_TOO_BIG = "array is too big"


class View:
    """An array's value, taken apart."""

    __slots__ = ("data", "dtype", "order", "owner", "shape", "strides", "writable")

    def __init__(self, val: Val) -> None:
        type = val.type
        assert isinstance(type, Array), type
        self.dtype, self.order, self.writable = type.dtype, type.order, type.writable
        self.owner, self.data = val.parts[:2]
        self.shape = list(val.parts[2 : 2 + type.ndim])
        self.strides = list(val.parts[2 + type.ndim :])

    def val(self) -> Val:
        type = Array(self.dtype, len(self.shape), self.order, self.writable)
        return Val(type, (self.owner, self.data, *self.shape, *self.strides))

    def address(self, m: Machine, indices: Sequence[Value]) -> Value:
        """The indices must be in bounds."""
        offset = ZERO
        for index, stride in zip(indices, self.strides, strict=True):
            offset = m.add(offset, m.mul(index, stride))
        return m.at(self.data, offset)

    def load(self, m: Machine, indices: Sequence[Value]) -> Val:
        address, dtype = self.address(m, indices), self.dtype
        if dtype is BOOL_:
            return Val(dtype, [m.test(ops.NE, m.load(I8, address, ELEMENT), const(I8, 0))])
        places = enumerate(dtype.parts)
        return Val(
            dtype, [m.load(part, m.at(address, n * part.size), ELEMENT) for n, part in places]
        )

    def store(self, m: Machine, indices: Sequence[Value], element: Val) -> None:
        """The element must have the array's dtype, and `will_write` must have been called."""
        address = self.address(m, indices)
        for n, part in enumerate(element.parts):
            stored = m.resized(part, I8, False) if self.dtype is BOOL_ else part
            m.store(m.at(address, n * part.type.size), stored, ELEMENT)

    def will_write(self, m: Machine) -> None:
        if not self.writable:
            m.fail(ValueError, "assignment destination is read-only")
        m.note_write(self.owner)

    def is_contiguous(self, m: Machine, order: str = "C") -> Value:
        if self.order == order or (self.order == "C" and len(self.shape) < 2):
            return TRUE
        dense = dense_strides(m, self.shape, self.dtype, order)
        axes = zip(self.shape, self.strides, dense, strict=True)
        fits = [m.any_of([m.test(ops.EQ, n, ONE), m.test(ops.EQ, a, b)]) for n, a, b in axes]
        return m.any_of([m.all_of(fits), m.test(ops.EQ, size_of(m, self.shape), ZERO)])

    def extent(self, m: Machine) -> tuple[Value, Value]:
        """Return where its bytes start and end, as integers. For an empty one they mean nothing."""
        low = high = m.pure(ops.PTRTOINT, ZERO.type, self.data)
        for length, stride in zip(self.shape, self.strides, strict=True):
            span = m.op(ops.MUL, m.sub(length, ONE), stride)
            falls = m.test(ops.SLT, stride, ZERO)
            low = m.op(ops.ADD, low, m.pick(falls, span, ZERO))
            high = m.op(ops.ADD, high, m.pick(falls, ZERO, span))
        return low, m.op(ops.ADD, high, word(self.dtype.size))


def size_of(m: Machine, shape: Iterable[Value]) -> Value:
    """Count the elements of an array that exists."""
    size = ONE
    for length in shape:
        size = m.mul(size, length)
    return m.bounded(size, 0, m.bounds(size)[1]) if size is not ONE else size


def shape_tuple(shape: Iterable[Value]) -> Val:
    return make_tuple(map(integer, shape))


def dense_strides(m: Machine, shape: Sequence[Value], dtype: Number, order: str) -> list[Value]:
    strides = [word(dtype.size)]
    for length in shape[:0:-1] if order == "C" else shape[:-1]:
        strides.append(m.mul(length, strides[-1]))
    return (strides[::-1] if order == "C" else strides)[: len(shape)]


def checked_shape(m: Machine, dtype: Number, shape: Sequence[Value]) -> tuple[list[Value], Value]:
    """Refuse a shape that no array can have. Return it with its bounds, and the size in bytes."""
    lengths = []
    for length in shape:
        m.check(m.test(ops.SLE, ZERO, length), ValueError, "negative dimensions are not allowed")
        m.check(m.test(ops.SLE, length, word(LONGEST)), ValueError, _TOO_BIG)
        lengths.append(m.bounded(length, 0, LONGEST))
    size = word(dtype.size)
    for length in lengths[::-1]:
        if m.exact_bounds(ops.MUL, length, size)[1] >> 63:
            m.check(m.opposite(m.test(ops.SMUL_OVERFLOW, length, size)), ValueError, _TOO_BIG)
        size = m.mul(length, size)
    return lengths, size


def new(
    m: Machine, dtype: Number, shape: Sequence[Value], zeroed: bool = False, order: str = "C"
) -> Val:
    lengths, size = checked_shape(m, dtype, shape)
    owner, data = m.allocate_elements(size, zeroed)
    parts = (owner, data, *lengths, *dense_strides(m, lengths, dtype, order))
    return Val(Array(dtype, len(lengths), order), parts)


def received(m: Machine, val: Val) -> Val:
    """Apply what the type says about a value that has just come from elsewhere."""
    if isinstance(val.type, Record):
        return Val(val.type, [part for item in val.items() for part in received(m, item).parts])
    if not isinstance(val.type, Array):
        return val
    view = View(val)
    for length in view.shape:
        m.declare_bounds(length, 0, LONGEST)
    if view.order != "A":
        view.strides = dense_strides(m, view.shape, view.dtype, view.order)
    return view.val()


def _within(val: Val) -> list[View]:
    if isinstance(val.type, Record):
        return [view for item in val.items() for view in _within(item)]
    return [View(val)] if isinstance(val.type, Array) else []


def addresses(val: Val) -> list[Value]:
    return [view.data for view in _within(val)]


def check_lengths(m: Machine, params: Sequence[Value], types: Sequence[Type]) -> None:
    """Refuse an axis beyond `LONGEST`, which only an array with no memory of its own can have."""
    together = ZERO
    for view in _within(Val(Record("tuple", tuple(types)), params)):
        for length in view.shape:
            together = m.op(ops.OR, together, length)
    if together is not ZERO:
        m.check(m.compare(ops.ULT, together, word(LONGEST)), ValueError, _TOO_BIG)
