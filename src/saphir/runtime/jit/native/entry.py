"""The call stub: it checks the reads, matches and unboxes the arguments, calls, and boxes."""

from __future__ import annotations

from saphir.frontend.python.translation import WORD
from saphir.ir import ops
from saphir.ir.graph import NULL, Block, Value
from saphir.ir.module import Module
from saphir.ir.types import I32, I64, PTR, VOID, Signature
from saphir.runtime.calls import cpython
from saphir.runtime.jit import layout
from saphir.runtime.jit.layout import StateFields as State
from saphir.runtime.jit.native.arguments import Arguments
from saphir.runtime.jit.native.results import box
from saphir.runtime.jit.native.routine import Routine, word

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.runtime.jit.fast import Plan


def write(
    module: Module,
    count: int,
    keywords: tuple[int, ...],
    guards: Plan,
    inputs: Plan,
    result: Plan | None,
    result_parts: int,
    make_error: int,
    disjoint: bool,
    nogil: bool,
    allocates: bool,
) -> None:
    out = Routine(module, layout.STUB, PTR, PTR, PTR, I64, PTR)
    _, passed, positional, names = out.params
    declined = out.block_with()
    arguments = Arguments(out, declined)
    arguments.expect(positional, word(count - len(keywords)))
    if keywords:
        out.need(names, declined)
        arguments.expect(out.field(names, layout.LIST_SIZE, I64), word(len(keywords)))
        for index, name in enumerate(keywords):
            given = out.field(names, cpython.TUPLE_ITEMS + WORD * index)
            arguments.expect(given, out.constant(name))
    else:
        arguments.expect(names, NULL)

    for source, expected in guards:
        arguments.expect(_fetch(out, source), NULL if expected is None else out.constant(expected))
    held = []  # Python code may run during the call, and rebind a global.
    for source, pattern, is_written in inputs:
        value = _fetch(out, source)
        if source[0] in ("item", "cell", "function"):
            held.append(out.need(value, declined))
        arguments.add(value, pattern, is_written)
    arguments.expect_overlap(not disjoint)

    number, state = _take_state(out, declined)
    for value in held:
        out.api("Py_IncRef", VOID, value)
    memory = out.slot(WORD * (result_parts + 1), WORD)
    values = [state, memory, *arguments.parts]
    target = out.field(out.constant(cpython.STATE_TARGET), cpython.BYTES_DATA)
    thread = out.api("PyEval_SaveThread", PTR) if nogil else None
    status = out.call(target, Signature(tuple([v.type for v in values]), (I32,)), values)
    if thread is not None:
        out.api("PyEval_RestoreThread", VOID, thread)

    done = out.block_with(PTR)
    succeeded = out.when(out.is_set(status))
    _raise(out, state, status, make_error)
    out.jump(done, [NULL])
    out.move_to_end(succeeded)
    out.join(done, NULL if result is None else box(out, result, memory, 0)[0])
    if allocates:
        out.external(layout.SWEEP, VOID, state)
    _put_back(out, number, state)
    for value in (number, *held):
        out.api("Py_DecRef", VOID, value)
    out.ret([done.params[0]])

    out.move_to_end(declined)
    out.api("PyErr_Clear", VOID)
    fallback = out.constant(cpython.STATE_FALLBACK)
    out.ret([out.api("PyObject_Vectorcall", PTR, fallback, passed, positional, names)])


def _fetch(out: Routine, source: Plan) -> Value:
    """Return a borrowed reference, or null. That of an attribute is only fit for comparing."""
    kind = source[0]
    if kind == "argument":
        return out.field(out.params[1], WORD * source[1])
    holder = out.constant(source[1])
    if kind == "constant":
        return holder
    if kind == "cell":
        return out.field(holder, layout.CELL_CONTENTS)
    if kind == "item":
        return out.api("PyDict_GetItemWithError", PTR, holder, out.constant(source[2]))
    if kind == "function":
        value = out.api(source[2], PTR, holder)
        return out.select(out.is_set(value), value, out.python_object("None"))
    value = out.api("PyObject_GetAttr", PTR, holder, out.constant(source[2]))
    out.api("Py_DecRef", VOID, value)
    return value


def _take_state(out: Routine, declined: Block) -> tuple[Value, Value]:
    others, number = out.last_idle_state(declined)
    out.store(out.offset(out.python_object("idle_states"), layout.LIST_SIZE), others)
    state = out.api("PyLong_AsVoidPtr", PTR, number)
    out.put(state, State.deepest, word(layout.SHALLOW))
    out.put(state, State.stack_floor, word(0))
    return number, state


def _put_back(out: Routine, number: Value, state: Value) -> None:
    idle, done = out.python_object("idle_states"), out.block_with()
    other = out.when(out.is_set(out.get(state, State.is_first)))
    out.api("PyList_Append", I32, idle, number)
    out.jump(done)
    out.move_to_end(other)
    out.api("PyList_Insert", I32, idle, word(0), number)
    out.join(done)


def _raise(out: Routine, state: Value, status: Value, make_error: int) -> None:
    out.put(state, State.result, out.resize(status, I64, True))
    maker = out.constant(make_error)
    error = out.api("PyObject_CallOneArg", PTR, maker, out.get(state, State.self))
    rest = out.when(out.compare(ops.NE, error, NULL))
    out.api("PyErr_SetObject", VOID, out.field(error, cpython.OBJECT_TYPE), error)
    out.api("Py_DecRef", VOID, error)
    out.join(rest)
