"""Matches objects against the patterns of fast.py, and takes them apart."""

from __future__ import annotations

from saphir.frontend.python.translation import HEADER, WORD
from saphir.frontend.python.types import NUMBERS, Number
from saphir.ir import ops
from saphir.ir.graph import FALSE, Block, Value, const
from saphir.ir.types import I1, I8, I32, I64
from saphir.runtime.calls import cpython
from saphir.runtime.jit import layout
from saphir.runtime.jit.native.routine import Routine, word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.runtime.jit.fast import Plan

_CLASSES = {"b": "PyBool_Type", "i": "PyLong_Type", "f": "PyFloat_Type", "c": "PyComplex_Type"}
_BOTH_ORDERS = cpython.ARRAY_C_CONTIGUOUS | layout.ARRAY_F_CONTIGUOUS
# The flags to look at, and what they must be.
_ORDERS = {
    "C": (cpython.ARRAY_C_CONTIGUOUS, cpython.ARRAY_C_CONTIGUOUS),
    "F": (_BOTH_ORDERS, layout.ARRAY_F_CONTIGUOUS),
    "A": (_BOTH_ORDERS, 0),
}


class _Array:
    __slots__ = ("axes", "data", "is_strided", "is_written", "itemsize")

    def __init__(
        self, data: Value, axes: list[tuple[Value, Value]], pattern: Plan, is_written: bool
    ) -> None:
        self.data = data
        self.axes = axes  # The length and the stride of each.
        self.itemsize = NUMBERS[pattern[1]].size
        self.is_strided = pattern[3] == "A"
        self.is_written = is_written


class Arguments:
    """Collects `parts`, and leaves for `declined` if an object does not match."""

    __slots__ = ("_arrays", "_declined", "_out", "parts")

    def __init__(self, out: Routine, declined: Block) -> None:
        self._out = out
        self._declined = declined
        self._arrays: list[_Array] = []
        self.parts: list[Value] = []

    def expect(self, actual: Value, expected: Value) -> None:
        self._out.require(ops.EQ, actual, expected, self._declined)

    def add(self, value: Value, pattern: Plan, is_written: bool) -> None:
        out, kind = self._out, pattern[0]
        if kind == "number":
            self._number(value, NUMBERS[pattern[1]], NUMBERS[pattern[2]])
        elif kind == "array":
            self._array(value, pattern, is_written)
        elif kind == "static":
            self.expect(value, out.constant(pattern[1]))
        else:
            self._expect_class(value, out.constant(pattern[1]))
            if kind == "object":
                self.parts.append(value)
                return
            self.expect(out.field(value, layout.LIST_SIZE, I64), word(len(pattern[3])))
            for index, item in enumerate(pattern[3]):
                self.add(out.field(value, cpython.TUPLE_ITEMS + WORD * index), item, is_written)

    def _expect_class(self, value: Value, cls: Value) -> None:
        self.expect(self._out.field(value, cpython.OBJECT_TYPE), cls)

    def _number(self, value: Value, given: Number, wanted: Number) -> None:
        out = self._out
        name = _CLASSES[given.kind] if given.weak else f"scalar.{given.name}"
        self._expect_class(value, out.python_object(name))
        if given.weak and given.kind == "b":
            parts = [out.compare(ops.EQ, value, out.python_object("True"))]
        elif given.weak and given.kind == "i":
            overflow = out.slot(4, 4)
            parts = [out.api("PyLong_AsLongLongAndOverflow", I64, value, overflow)]
            self.expect(out.load(I32, overflow), const(I32, 0))
        elif given.parts[0] is I1:
            parts = [out.is_set(out.field(value, layout.NUMBER_VALUE, I8))]
        else:
            places = enumerate(given.parts)
            parts = [out.field(value, layout.NUMBER_VALUE + n * t.size, t) for n, t in places]
        if given.dtype is not wanted.dtype:
            parts = [self._converted(parts[0], given, wanted)]
        self.parts += parts

    def _converted(self, value: Value, given: Number, wanted: Number) -> Value:
        out, type = self._out, wanted.parts[0]
        if given.kind == "f":
            return out.resize_float(value, type)
        if wanted.kind == "f":
            return out.convert(ops.SITOFP, type, out.resize(value, I64, True))
        resized = out.resize(value, type, True)
        self.expect(out.resize(resized, value.type, True), value)
        return resized

    def _array(self, value: Value, pattern: Plan, is_written: bool) -> None:
        out = self._out
        _, dtype, ndim, order, writable = pattern
        self._expect_class(value, out.python_object("ndarray"))
        descriptor = out.field(value, cpython.ARRAY_DTYPE)
        scalar = out.field(descriptor, layout.DTYPE_SCALAR_TYPE)
        self.expect(scalar, out.python_object(f"scalar.{dtype}"))
        byte_order = out.field(descriptor, layout.DTYPE_BYTE_ORDER, I8)
        out.require(ops.NE, byte_order, const(I8, ord(">")), self._declined)
        self.expect(out.field(value, layout.ARRAY_NDIM, I32), const(I32, ndim))
        mask, expected = _ORDERS[order]
        mask |= layout.ARRAY_ALIGNED | cpython.ARRAY_WRITEABLE
        expected |= layout.ARRAY_ALIGNED | cpython.ARRAY_WRITEABLE * writable
        flags = out.binary_const(ops.AND, out.field(value, cpython.ARRAY_FLAGS, I32), mask)
        self.expect(flags, const(I32, expected))

        owner = out.slot(HEADER, WORD)
        out.put(owner, layout.Block.count, word(layout.BORROWED))
        out.put(owner, layout.Block.object, value)
        data = out.field(value, cpython.ARRAY_DATA)
        lengths, strides = [
            [out.field(row, WORD * axis, I64) for axis in range(ndim)]
            for row in (
                out.field(value, layout.ARRAY_SHAPE),
                out.field(value, layout.ARRAY_STRIDES),
            )
        ]
        self.parts += owner, data, *lengths, *strides
        axes = list(zip(lengths, strides, strict=True))
        self._arrays.append(_Array(data, axes, pattern, is_written))

    def expect_overlap(self, expected: bool) -> None:
        """As overlap.py decides it. An empty array is contiguous, so its span is empty."""
        out, arrays = self._out, self._arrays
        if not any(array.is_written for array in arrays):
            return
        found = FALSE
        spans = [self._span(array) for array in arrays] if len(arrays) > 1 else []
        for index, array in enumerate(arrays):
            if array.is_written and array.is_strided:
                found = out.binary(ops.OR, found, self._overlaps_itself(array))
            for other in range(index):
                if array.is_written or arrays[other].is_written:
                    start = out.binary(ops.UMAX, spans[index][0], spans[other][0])
                    end = out.binary(ops.UMIN, spans[index][1], spans[other][1])
                    found = out.binary(ops.OR, found, out.compare(ops.ULT, start, end))
        self.expect(out.resize(found, I32, False), const(I32, expected))

    def _span(self, array: _Array) -> tuple[Value, Value]:
        out = self._out
        start, size = out.convert(ops.PTRTOINT, I64, array.data), word(array.itemsize)
        for length, stride in array.axes:
            if array.is_strided:
                reach = out.binary(ops.MUL, out.binary_const(ops.SUB, length, 1), stride)
                start = out.binary(ops.ADD, start, out.binary_const(ops.SMIN, reach, 0))
                size = out.binary(ops.ADD, size, out.unary(ops.ABS, reach))
            else:
                size = out.binary(ops.MUL, length, size)
        return start, out.binary(ops.ADD, start, size)

    def _overlaps_itself(self, array: _Array) -> Value:
        out, found = self._out, FALSE
        steps = [out.unary(ops.ABS, stride) for _, stride in array.axes]
        reaches = [
            out.binary(ops.MUL, out.binary_const(ops.SUB, length, 1), step)
            for (length, _), step in zip(array.axes, steps, strict=True)
        ]
        for (length, _), step in zip(array.axes, steps, strict=True):
            covered = word(array.itemsize)
            for other, reach in zip(steps, reaches, strict=True):
                if other is not step:
                    inner = out.select(out.compare(ops.ULE, other, step), reach, word(0))
                    covered = out.binary(ops.ADD, inner, covered)
            moves = out.compare(ops.SLT, word(1), length)
            collides = out.binary(ops.AND, moves, out.compare(ops.ULT, step, covered))
            found = out.binary(ops.OR, collides, found)
        return found
