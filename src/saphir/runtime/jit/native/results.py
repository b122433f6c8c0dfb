"""Boxes a value that lies in memory, by one of the patterns of fast.py."""

from __future__ import annotations

from saphir.frontend.python.translation import WORD
from saphir.frontend.python.types import NUMBERS, Number
from saphir.ir import ops
from saphir.ir.graph import NULL, Value, const
from saphir.ir.module import Module
from saphir.ir.types import I1, I8, I32, I64, PTR, VOID
from saphir.runtime.calls import cpython
from saphir.runtime.jit import layout
from saphir.runtime.jit.native.routine import Routine, word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.runtime.jit.fast import Plan


def write(module: Module, pattern: Plan) -> None:
    """Write a Python function that takes the address."""
    out = Routine(module, layout.STUB, PTR, PTR, PTR, I64, PTR)
    address = out.api("PyLong_AsVoidPtr", PTR, out.load(PTR, out.params[1]))
    out.ret([box(out, pattern, address, 0)[0]])


def box(out: Routine, pattern: Plan, memory: Value, start: int) -> tuple[Value, int]:
    """Return a new reference or null, and the index of the part that follows the value's."""
    kind, address = pattern[0], out.offset(memory, WORD * start)
    if kind == "number":
        number = NUMBERS[pattern[1]]
        return _number(out, number, address), start + len(number.parts)
    if kind == "array":
        _, dtype, ndim, _, writable = pattern
        sort = const(I32, ndim), const(I32, cpython.ARRAY_WRITEABLE * writable)
        descriptor = out.python_object(f"dtype.{dtype}")
        return out.external(layout.BOX_ARRAY, PTR, address, descriptor, *sort), start + 2 + 2 * ndim
    if kind == "static":
        return out.api("Py_NewRef", PTR, out.constant(pattern[1])), start
    if kind == "object":
        return out.api("Py_NewRef", PTR, out.load(PTR, address)), start + 1
    return (_tuple if kind == "tuple" else _union)(out, pattern, memory, start)


def _number(out: Routine, number: Number, address: Value) -> Value:
    parts = [out.field(address, WORD * n, type) for n, type in enumerate(number.parts)]
    if number.weak and number.kind == "b":
        return out.api("PyBool_FromLong", PTR, out.resize(parts[0], I64, False))
    if number.weak:
        makers = {"i": "Long_FromLongLong", "f": "Float_FromDouble", "c": "Complex_FromDoubles"}
        return out.api(f"Py{makers[number.kind]}", PTR, *parts)
    packed = out.slot(2 * WORD, 2 * WORD)
    for n, part in enumerate(parts):
        stored = out.resize(part, I8, False) if part.type is I1 else part
        out.store(out.offset(packed, n * part.type.size), stored)
    return out.api("PyArray_Scalar", PTR, packed, out.python_object(f"dtype.{number.name}"), NULL)


def _tuple(out: Routine, pattern: Plan, memory: Value, start: int) -> tuple[Value, int]:
    _, _, maker, items = pattern
    done, failed = out.block_with(PTR), out.block_with()
    made = out.api("PyTuple_New", PTR, word(len(items)))
    out.need(made, failed)
    for index, item in enumerate(items):
        boxed, start = box(out, item, memory, start)
        out.api("PyTuple_SetItem", I32, made, word(index), out.need(boxed, failed))
    result = made
    if maker is not None:
        result = out.api("PyObject_CallOneArg", PTR, out.constant(maker), made)
        out.api("Py_DecRef", VOID, made)
    out.jump(done, [result])
    out.move_to_end(failed)
    out.api("Py_DecRef", VOID, made)
    out.join(done, NULL)
    return done.params[0], start


def _union(out: Routine, pattern: Plan, memory: Value, start: int) -> tuple[Value, int]:
    _, members, starts = pattern
    tag, done, end = out.field(memory, WORD * start, I32), out.block_with(PTR), start + 1
    for index, (member, first) in enumerate(zip(members, starts, strict=True)):
        is_last = index == len(members) - 1
        rest = done if is_last else out.when(out.compare(ops.EQ, tag, const(I32, index)))
        boxed, own_end = box(out, member, memory, start + first)
        end = max(end, own_end)
        out.jump(done, [boxed])
        out.move_to_end(rest)
    return done.params[0], end
