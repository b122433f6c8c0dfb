"""Generates the native code between CPython and compiled functions, as IR.

Functions that convert their arguments alike share one stub, which finds its target in `self`.
The IR is written in its final form, since optimizing it would only slow every compile.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import NULL, Block, Value, const
from saphir.ir.module import INTERNAL, Module
from saphir.ir.types import F64, I1, I8, I32, I64, PTR, VOID, Aggregate, Signature, Type
from saphir.runtime.calls import callbacks, cpython, shapes
from saphir.runtime.calls.shapes import Shape
from saphir.runtime.calls.writer import FASTCALL, Writer
from saphir.targets import host_loading

_DECLINED = const(PTR, PTR.mask)  # In place of an address.

# The object, its `Expectation`, a `Py_buffer`, the flags that an array needs, those of a request
# for a buffer, and the bits that must be clear in the address.
_TO_POINTER = Signature((PTR, PTR, PTR, I32, I32, I64), (PTR,))


class Stubs:
    """Collects the stubs of one library in `module`."""

    __slots__ = ("_names", "_release_gil", "module")

    def __init__(self, release_gil: bool) -> None:
        self.module = Module("<call stubs>")
        self._release_gil = release_gil
        self._names: dict[object, str] = {}

    def entry(self, shape: Shape, signature: Signature) -> str:
        """Name a `METH_FASTCALL` function that calls this kind of function, or return ""."""
        if not _can_cross(shape, signature):
            return ""
        key = (signature, shape.inner.kind, *map(_conversion, shape.params()))
        if key not in self._names:
            name = self._names[key] = f"saphir.from_python.{len(self._names)}"
            _Entry(self.module, name, shape, signature).write(self._release_gil)
        return self._names[key]

    def callback(self, shape: Shape, signature: Signature) -> str:
        """Name a function that a trampoline can call to get into Python, or return ""."""
        if signature.fixed is not None or not _can_cross(shape, signature):
            return ""
        if signature not in self._names:
            name = self._names[signature] = f"saphir.to_python.{len(self._names)}"
            _write_callback(self.module, name, signature)
        return self._names[signature]


def _can_cross(shape: Shape, signature: Signature) -> bool:
    params, result = shape.params(), shape.inner
    if len(params) != len(signature.params):
        return False
    results = [part for _, _, part in result.parts] if result.kind == shapes.RESULTS else [result]
    returned: tuple[Type | Aggregate, ...]
    returned = (signature.returned,) if signature.returned else signature.results
    if not returned and result.kind != shapes.VOID:
        return False
    return all(map(_carries, params, signature.params)) and all(map(_carries, results, returned))


def _carries(shape: Shape, type: Type | Aggregate) -> bool:
    if isinstance(type, Aggregate):
        return shape.kind == shapes.STRUCT
    if shape.kind == shapes.POINTER:
        return type is PTR
    if shape.kind == shapes.FLOAT:
        return type.name in ("f32", "f64", host_loading().LONG_DOUBLE)
    return shape.kind in shapes.INTEGERS and type.is_int and not type.is_vector and type.bits <= 64


def _conversion(shape: Shape) -> tuple[object, ...]:
    """Return all that a stub uses of a parameter's shape."""
    if shape.kind == shapes.POINTER:
        return shape.kind, shape.inner.is_const, shape.inner.align
    return shape.kind, shape.size


class _Entry:
    """A structure or several results come back through an `Address`, ahead of the arguments."""

    __slots__ = ("_declined", "_first", "_out", "_shape", "_signature", "_views")

    def __init__(self, module: Module, name: str, shape: Shape, signature: Signature) -> None:
        self._out = Writer(module, name, FASTCALL)
        self._shape = shape
        self._signature = signature
        self._first = int(shape.inner.kind in (shapes.STRUCT, shapes.RESULTS))
        self._declined = self._out.function.new_block()
        self._views: dict[int, Value] = {}

    def write(self, release_gil: bool) -> None:
        out = self._out
        _, arguments, count, keywords = out.function.entry.params
        values = self._convert_arguments()
        target = out.field(self._state(cpython.STATE_TARGET), cpython.BYTES_DATA)
        passed = values[1:] if self._shape.inner.kind == shapes.RESULTS else values
        thread = out.api("PyEval_SaveThread", PTR) if release_gil else None
        result = out.call(target, self._signature, passed)
        if thread is not None:
            out.api("PyEval_RestoreThread", VOID, thread)
        if result.results:
            for value, (_, offset, _) in zip(result.results, self._shape.inner.parts, strict=True):
                stored = out.resize(value, I8, False) if value.type is I1 else value
                out.store(out.offset(values[0], offset), stored)
        self._release_buffers()
        raised = out.function.new_block()
        out.require_no_exception(raised)  # A callback leaves its exception there.
        out.ret([self._box(result)])
        Builder(raised).ret([NULL])

        out.move_to_end(self._declined)
        out.api("PyErr_Clear", VOID)
        self._release_buffers()
        fallback = self._state(cpython.STATE_FALLBACK)
        out.ret([out.api("PyObject_Vectorcall", PTR, fallback, arguments, count, keywords)])

    def _state(self, index: int) -> Value:
        return self._out.field(self._out.function.entry.params[0], cpython.TUPLE_ITEMS + 8 * index)

    def _convert_arguments(self) -> list[Value]:
        out = self._out
        _, arguments, count, keywords = out.function.entry.params
        params = [self._shape.inner] * self._first + self._shape.params()
        for index, param in enumerate(params):
            if param.kind == shapes.POINTER:
                view = self._views[index] = out.slot(cpython.BUFFER_SIZE, 8)
                out.store(out.offset(view, cpython.BUFFER_OWNER), NULL)
        out.require(ops.EQ, count, const(I64, len(params)), self._declined)
        out.require(ops.EQ, keywords, NULL, self._declined)

        types = [PTR] * self._first + [
            t if isinstance(t, Type) else PTR for t in self._signature.params
        ]
        values = [NULL] * len(params)
        # Pointers go last, because converting a number can run code that changes an array.
        for index in sorted(range(len(params)), key=lambda index: index in self._views):
            param, argument = params[index], out.field(arguments, 8 * index)
            if param.kind == shapes.POINTER:
                values[index] = self._pointer(argument, param.inner, index)
            elif param.kind == shapes.FLOAT:
                number = out.api("PyFloat_AsDouble", F64, argument)
                out.require_no_exception(self._declined)
                values[index] = out.resize_float(number, types[index])
            elif param.kind in shapes.INTEGERS:
                values[index] = out.resize(self._integer(argument, param), types[index], False)
            else:
                values[index] = _checked_address(out, argument, self._declined)
        return values

    def _integer(self, argument: Value, shape: Shape) -> Value:
        out = self._out
        low, high = shape.bounds()
        convert = "AsUnsignedLongLong" if (low, shape.size) == (0, 8) else "AsLongLong"
        number = out.api("PyLong_" + convert, I64, argument)
        out.require_no_exception(self._declined)
        if shape.size < 8:
            above_low = out.binary_const(ops.ADD, number, -low) if low else number
            out.require(ops.ULE, above_low, const(I64, high - low), self._declined)
        return number

    def _pointer(self, argument: Value, target: Shape, index: int) -> Value:
        out = self._out
        writes = not target.is_const
        args = [
            argument,
            self._state(cpython.STATE_EXPECTATIONS + index - self._first),
            self._views[index],
            const(I32, cpython.ARRAY_C_CONTIGUOUS | writes * cpython.ARRAY_WRITEABLE),
            const(I32, cpython.BUFFER_TYPED_AND_CONTIGUOUS | writes * cpython.BUFFER_WRITABLE),
            const(I64, target.align - 1),
        ]
        address = out.call(_to_pointer(out.module), _TO_POINTER, args)
        out.require(ops.NE, address, _DECLINED, self._declined)
        return address

    def _release_buffers(self) -> None:
        for view in self._views.values():
            self._out.api("PyBuffer_Release", VOID, view)  # It ignores a view with no owner.

    def _box(self, result: Value) -> Value:
        out, kind = self._out, self._shape.inner.signedness()
        if kind == shapes.FLOAT:
            return out.api("PyFloat_FromDouble", PTR, out.resize_float(result, F64))
        if kind == shapes.POINTER:
            return out.api("PyLong_FromVoidPtr", PTR, result)
        if kind == shapes.BOOL:
            return out.api("PyBool_FromLong", PTR, out.resize(result, I64, False))
        if kind == shapes.UNSIGNED:
            return out.api("PyLong_FromUnsignedLongLong", PTR, out.resize(result, I64, False))
        if kind in shapes.INTEGERS:
            return out.api("PyLong_FromLongLong", PTR, out.resize(result, I64, True))
        return out.api("Py_NewRef", PTR, out.python_object("None"))


def _checked_address(out: Writer, argument: Value, otherwise: Block) -> Value:
    type = out.field(argument, cpython.OBJECT_TYPE)
    out.require(ops.EQ, type, out.python_object("Address"), otherwise)
    return out.api("PyLong_AsVoidPtr", PTR, argument)


def _to_pointer(module: Module) -> Value:
    """Return the function that finds the address in an array, a buffer, an `Address` or None."""
    name = "saphir.to_pointer"
    if name in module.symbols:
        return module.symbols[name].address
    out = Writer(module, name, _TO_POINTER)
    out.function.linkage = INTERNAL
    argument, expectation, view, needs, request, misalignment = out.function.entry.params
    buffer, checked, none, found, declined = [out.function.new_block() for _ in range(5)]
    type = out.field(argument, cpython.OBJECT_TYPE)

    def expected(index: int) -> Value:
        return out.field(out.field(expectation, cpython.LIST_ITEMS), 8 * index)

    # Reading an array's fields takes a fifth of the time of asking it for a buffer.
    out.require(ops.EQ, type, expected(cpython.EXPECTED_ARRAY_TYPE), buffer)
    dtype = out.field(argument, cpython.ARRAY_DTYPE)
    out.require(ops.EQ, dtype, expected(cpython.EXPECTED_DTYPE), buffer)
    flags = out.field(argument, cpython.ARRAY_FLAGS, I32)
    out.require(ops.EQ, out.binary(ops.AND, flags, needs), needs, declined)
    out.jump(found, [out.field(argument, cpython.ARRAY_DATA)])

    out.move_to_end(buffer)
    out.require(ops.EQ, type, expected(cpython.EXPECTED_EXPORTER), checked)
    status = out.api("PyObject_GetBuffer", I32, argument, view, request)
    out.require(ops.EQ, status, const(I32, 0), declined)
    format = out.field(view, cpython.BUFFER_FORMAT)
    out.require(ops.NE, format, NULL, declined)
    known = out.offset(expected(cpython.EXPECTED_FORMAT), cpython.BYTES_DATA)
    out.require(ops.EQ, out.api("strcmp", I32, format, known), const(I32, 0), declined)
    out.jump(found, [out.load(PTR, view)])

    out.move_to_end(found)
    address = found.add_param(PTR)
    stray_bits = out.binary(ops.AND, out.convert(ops.PTRTOINT, I64, address), misalignment)
    out.require(ops.EQ, stray_bits, const(I64, 0), declined)
    out.ret([address])

    out.move_to_end(checked)
    out.ret([_checked_address(out, argument, none)])

    out.move_to_end(none)
    out.require(ops.EQ, argument, out.python_object("None"), declined)
    out.ret([NULL])
    Builder(declined).ret([_DECLINED])
    return out.function.address


def _write_callback(module: Module, name: str, signature: Signature) -> None:
    """Put the arguments in a frame for `callbacks.dispatch`, and return what that leaves there."""
    size = host_loading().PUSHED
    pushed = [Aggregate(size, 8, tuple([(at, I64) for at in range(0, size, 8)]))] if size else []
    extended = Signature((*pushed, *signature.params), signature.results, signature.returned)
    out = Writer(module, name, extended)
    values = list(out.function.entry.params)
    frame = out.slot(callbacks.CELL * (len(signature.params) + 2), callbacks.CELL)
    result, result_size = frame, callbacks.CELL
    if signature.returned is not None:
        result, result_size = values.pop(0), signature.returned.size
        out.store(frame, result)
    out.emit(ops.MEMSET, VOID, [result, const(I8, 0), const(I64, result_size)])
    chain = (
        out.load(PTR, values.pop(0)) if pushed else out.emit(ops.NATIVE, PTR, [], "static_chain")
    )
    values.insert(0, chain)
    for index, value in enumerate(values, 1):
        out.store(out.offset(frame, callbacks.CELL * index), value)

    done = out.function.new_block()
    thread = out.api("PyGILState_GetThisThreadState", PTR)
    gil = out.api("PyGILState_Ensure", I32)
    out.require_no_exception(done)  # After one callback has raised, the others do not run.
    dispatch = out.python_object("dispatch")
    argument = out.api("PyLong_FromVoidPtr", PTR, frame)
    out.require(ops.NE, argument, NULL, done)
    answer = out.api("PyObject_CallOneArg", PTR, dispatch, argument)
    out.api("Py_DecRef", VOID, argument)
    out.api("Py_DecRef", VOID, answer)
    out.require(ops.EQ, answer, NULL, done)
    out.require(ops.EQ, thread, NULL, done)
    # This thread is not Python's, so no stub is waiting on it to raise the exception.
    out.api("PyErr_WriteUnraisable", VOID, dispatch)
    out.jump(done)

    out.move_to_end(done)
    out.api("PyGILState_Release", VOID, gil)
    out.ret([out.load(type, frame) for type in signature.results])
