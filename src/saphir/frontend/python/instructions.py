"""What each instruction does to a frame.

Array expressions and list displays are lazy while they are on the stack. They are forced before
anything could tell: when they are stored, copied or passed on, or when memory is about to change.
"""

from __future__ import annotations

from saphir.frontend.python import calls, iterators, operations, texts
from saphir.frontend.python.bytecode import ITERATOR_SLOTS
from saphir.frontend.python.flow import Span
from saphir.frontend.python.joins import Path
from saphir.frontend.python.machine import NULL_SLOT, Cell, DeadEnd, Frame, Machine
from saphir.frontend.python.operations import force, truth
from saphir.frontend.python.translation import SITE_MASK
from saphir.frontend.python.types import NONE, UNBOUND, Static, Type, join
from saphir.frontend.python.unions import is_one_of, narrow
from saphir.frontend.python.values import (
    NOTHING,
    UNKNOWN,
    UNSET,
    Val,
    boolean,
    constant,
    known,
    make_tuple,
    record,
    text,
    word,
)
from saphir.ir import ops
from saphir.ir.graph import FALSE, TRUE, Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_USED_UP = Val(Type("used iterator"))


def go_to(m: Machine, frame: Frame, span: Span | None) -> None:
    assert span is not None
    _force_stack(m, frame)
    frame.waiting.setdefault(span, []).append(Path(m, frame.slots(span, frame.stack)))


def _force_stack(m: Machine, frame: Frame) -> None:
    for index, val in enumerate(frame.stack):
        frame.stack[index] = force(m, val)


def _take(frame: Frame, count: int) -> list[Val]:
    start = len(frame.stack) - count
    taken = frame.stack[start:]
    del frame.stack[start:]
    return taken


def _pop(m: Machine, frame: Frame) -> Val:
    return force(m, frame.stack.pop())


def _end_statement(m: Machine, frame: Frame) -> None:
    if m.held:
        m.sweep(frame.locals + frame.stack, frame.pinned)


# The stack.


def _do_constant(m: Machine, frame: Frame, value: Any) -> None:
    frame.stack.append(constant(value))


def _do_null(m: Machine, frame: Frame, _: Any) -> None:
    frame.stack.append(NULL_SLOT)


def _do_pop(m: Machine, frame: Frame, _: Any) -> None:
    frame.stack.pop()
    _end_statement(m, frame)


def _do_copy(m: Machine, frame: Frame, depth: int) -> None:
    val = frame.stack[-depth] = force(m, frame.stack[-depth])
    if val.type.single_use:
        raise m.error("an iterator can have only one name; make a list of it")
    frame.stack.append(val)


def _do_swap(m: Machine, frame: Frame, depth: int) -> None:
    stack = frame.stack
    stack[-1], stack[-depth] = stack[-depth], stack[-1]


def _do_refuse(m: Machine, frame: Frame, message: str) -> None:
    raise m.error(message)


# Variables.


def _bound(m: Machine, val: Val, name: str, is_free: bool = False) -> Val:
    """Check that a variable has a value."""
    members = val.type.alternatives()
    if _USED_UP.type in members:
        raise m.error(f"the iterator '{name}' can be used only once; make it again, or use a list")
    if UNBOUND not in members:
        return val
    sort, exception = ("free", NameError) if is_free else ("local", UnboundLocalError)
    message = f"cannot access {sort} variable '{name}' where it is not associated with a value"
    m.check(is_one_of(m, val, UNBOUND.__ne__), exception, message + " in enclosing scope" * is_free)
    return narrow(m, val, [member for member in members if member is not UNBOUND])


def _do_load(m: Machine, frame: Frame, index: int) -> None:
    val = frame.locals[index] = _bound(m, frame.locals[index], frame.flow.names[index])
    if val.type.family == "iterator" and _begins_isinstance(frame):
        frame.stack.append(_USED_UP)  # To ask for its class is no use of an iterator.
        return
    if val.type.single_use:
        frame.locals[index] = _USED_UP
    _push_variable(m, frame, val)


def _begins_isinstance(frame: Frame) -> bool:
    callee = [val for val in frame.stack[-2:] if val.type is not NULL_SLOT.type]
    return len(callee) == 1 and known(callee[0]) is isinstance


def _push_variable(m: Machine, frame: Frame, val: Val) -> None:
    if val.type.single_use:  # Whatever advances it may run code that writes to arrays.
        _force_stack(m, frame)
    frame.stack.append(val)


def _do_take(m: Machine, frame: Frame, index: int) -> None:
    frame.stack.append(frame.locals[index])
    frame.locals[index] = UNSET


def _do_store(m: Machine, frame: Frame, index: int) -> None:
    frame.locals[index] = _stored(m, frame, index)
    _end_statement(m, frame)


def _stored(m: Machine, frame: Frame, index: int) -> Val:
    val = _pop(m, frame)
    if len(m.frames) == 1 and not m.is_outlined and val.type is not UNBOUND:
        variables, name = m.unit.translation.variables, frame.flow.names[index]
        variables[name] = join(variables.get(name, val.type), val.type)
    return val


def _do_delete(m: Machine, frame: Frame, index: int) -> None:
    _bound(m, frame.locals[index], frame.flow.names[index])
    frame.locals[index] = UNSET
    _end_statement(m, frame)


def _do_load_global(m: Machine, frame: Frame, name: str) -> None:
    function = frame.function
    value = function.__globals__.get(name, function.__builtins__.get(name, UNKNOWN))
    if value is UNKNOWN:
        raise m.error(f"name '{name}' is not defined")
    val = constant(value) if frame.in_library else m.read(function, "global", name, value, name)
    frame.stack.append(val)


def _do_make_cell(m: Machine, frame: Frame, index: int) -> None:
    calls.make_cell(m, frame, index)


def _cell(m: Machine, frame: Frame, index: int, to_change: bool) -> Cell:
    cell, name = known(frame.locals[index]), frame.flow.names[index]
    if not isinstance(cell, Cell) or (cell.holder is None and cell not in m.cells):
        raise m.error(
            f"this closure outlives the block that made '{name}'; pass that as an argument"
        )
    if to_change and cell.holder is not None:
        raise m.error(
            f"'{name}' belongs to a function that is not compiled; return the value instead"
        )
    return cell


def _do_load_cell(m: Machine, frame: Frame, index: int) -> None:
    cell = _cell(m, frame, index, False)
    if cell.holder is None:
        val = _bound(m, m.cells[cell], cell.name, cell.name in frame.flow.code.co_freevars)
        if val.type.single_use:
            m.cells[cell] = _USED_UP
    else:
        try:
            value = cell.holder.__closure__[cell.index].cell_contents
        except ValueError:
            raise m.error(f"the variable '{cell.name}' has no value yet") from None
        val = m.read(cell.holder, "cell", cell.index, value, cell.name)
    _push_variable(m, frame, val)


def _do_store_cell(m: Machine, frame: Frame, index: int) -> None:
    val = _stored(m, frame, index)
    m.cells[_cell(m, frame, index, True)] = val
    _end_statement(m, frame)


def _do_delete_cell(m: Machine, frame: Frame, index: int) -> None:
    cell = _cell(m, frame, index, True)
    _bound(m, m.cells[cell], cell.name)
    m.cells[cell] = UNSET


# Operators.


def _do_unary(m: Machine, frame: Frame, name: str) -> None:
    frame.stack.append(operations.unary(m, name, frame.stack.pop()))


def _do_binary(m: Machine, frame: Frame, name: str) -> None:
    left, right = _take(frame, 2)
    frame.stack.append(operations.binary(m, name, left, right))


def _do_in_place(m: Machine, frame: Frame, name: str) -> None:
    left, right = _take(frame, 2)
    _force_stack(m, frame)
    frame.stack.append(operations.binary(m, name, left, right, in_place=True))


def _do_to_bool(m: Machine, frame: Frame, _: Any) -> None:
    frame.stack.append(boolean(truth(m, frame.stack.pop())))


def _do_not(m: Machine, frame: Frame, _: Any) -> None:
    frame.stack.append(boolean(m.opposite(truth(m, frame.stack.pop()))))


def _do_identical(m: Machine, frame: Frame, negated: int) -> None:
    left, right = _take(frame, 2)
    same = operations.identical(m, left, right)
    frame.stack.append(boolean(m.opposite(same) if negated else same))


def _do_contains(m: Machine, frame: Frame, negated: int) -> None:
    item, container = _take(frame, 2)
    found = truth(m, operations.call_method(m, container, "__contains__", item))
    frame.stack.append(boolean(m.opposite(found) if negated else found))


def _do_attribute(m: Machine, frame: Frame, name: str) -> None:
    if operations.may_be_property(frame.stack[-1], name):
        _force_stack(m, frame)
    frame.stack.append(operations.attribute(m, frame.stack.pop(), name))


def _do_get_item(m: Machine, frame: Frame, _: Any) -> None:
    container, index = _take(frame, 2)
    frame.stack.append(operations.get_item(m, container, index))


def _do_set_item(m: Machine, frame: Frame, _: Any) -> None:
    value, container, index = _take(frame, 3)
    _force_stack(m, frame)
    operations.set_item(m, force(m, container), index, value)
    _end_statement(m, frame)


def _do_delete_item(m: Machine, frame: Frame, _: Any) -> None:
    container, index = _take(frame, 2)
    _force_stack(m, frame)
    operations.call_method(m, container, "__delitem__", index)


def _do_get_len(m: Machine, frame: Frame, _: Any) -> None:
    frame.stack.append(operations.call_method(m, frame.stack[-1], "__len__"))


def _do_is_sequence(m: Machine, frame: Frame, _: Any) -> None:
    subject = frame.stack[-1] = force(m, frame.stack[-1])
    is_sequence = is_one_of(m, subject, lambda type: type.family in ("tuple", "list", "range"))
    frame.stack.append(boolean(is_sequence))


# Displays.


def _do_build_tuple(m: Machine, frame: Frame, count: int) -> None:
    frame.stack.append(make_tuple([force(m, item) for item in _take(frame, count)]))


def _do_build_slice(m: Machine, frame: Frame, count: int) -> None:
    bounds = [force(m, bound) for bound in _take(frame, count)]
    frame.stack.append(record("slice", [*bounds, NOTHING][:3]))


def _do_build_list(m: Machine, frame: Frame, count: int) -> None:
    frame.stack.append(record("list display", _take(frame, count), m.place()))


def _do_build_set(m: Machine, frame: Frame, count: int) -> None:
    frame.stack.append(
        m.invoke("set.from_display", make_tuple([force(m, v) for v in _take(frame, count)]))
    )


def _do_build_dict(m: Machine, frame: Frame, count: int) -> None:
    frame.stack.append(record("dict display", _take(frame, 2 * count), m.place()))


def _do_build_keyed_dict(m: Machine, frame: Frame, count: int) -> None:
    keys = frame.stack.pop().items()
    pairs = zip(keys, _take(frame, count), strict=True)
    frame.stack.append(record("dict display", [half for pair in pairs for half in pair], m.place()))


def _do_append(m: Machine, frame: Frame, depth: int) -> None:
    item = _pop(m, frame)
    target = frame.stack[-depth]
    if target.type.family == "list display":
        frame.stack[-depth] = record("list display", [*target.items(), item], target.info)
    else:
        operations.call_method(m, target, "append", item)


def _do_extend(m: Machine, frame: Frame, depth: int) -> None:
    more = _pop(m, frame)
    target = frame.stack[-depth]
    if target.type.family == "list display" and more.type.family == "tuple":
        frame.stack[-depth] = record("list display", target.items() + more.items(), target.info)
    else:
        target = frame.stack[-depth] = force(m, target)
        operations.call_method(m, target, "extend", more)


def _do_to_tuple(m: Machine, frame: Frame, _: Any) -> None:
    display = frame.stack.pop()
    if display.type.family != "list display":
        raise m.error("the length of a tuple must be known while compiling; use a list")
    frame.stack.append(make_tuple([force(m, item) for item in display.items()]))


def _do_add_entry(m: Machine, frame: Frame, depth: int) -> None:
    key, value = _take(frame, 2)
    target = frame.stack[-depth] = force(m, frame.stack[-depth])
    operations.set_item(m, target, key, value)


def _do_add_entries(m: Machine, frame: Frame, depth: int) -> None:
    more = _pop(m, frame)
    target = frame.stack[-depth] = force(m, frame.stack[-depth])
    operations.call_method(m, target, "update", more)


def _do_add_member(m: Machine, frame: Frame, depth: int) -> None:
    member = _pop(m, frame)
    operations.call_method(m, frame.stack[-depth], "add", member)


def _do_add_members(m: Machine, frame: Frame, depth: int) -> None:
    if frame.stack[-1].type.family == "frozenset":
        frame.stack[-1] = constant(tuple(sorted(known(frame.stack[-1]), key=repr)))
    _do_add_entries(m, frame, depth)


def _do_unpack(m: Machine, frame: Frame, count: int) -> None:
    frame.stack += reversed(operations.unpack(m, _pop(m, frame), count).items())


def _do_unpack_starred(m: Machine, frame: Frame, counts: int) -> None:
    val, before, after = frame.stack.pop(), counts & 255, counts >> 8
    if val.type.family not in ("tuple", "list display") or len(val.items()) < before + after:
        parts = m.invoke("builtins._around_rest", val, constant(before), constant(after))
        others, middle = parts.items()
        items = operations.unpack(m, others, before + after).items()
    else:
        items = [force(m, item) for item in val.items()]
        middle = record("list display", items[before : len(items) - after], m.place())
    frame.stack += reversed([*items[:before], middle, *items[len(items) - after :]])


def _do_convert_text(m: Machine, frame: Frame, letter: str) -> None:
    frame.stack.append(texts.formatted(m, _pop(m, frame), f"{{!{letter}}}"))


def _do_format(m: Machine, frame: Frame, has_spec: bool) -> None:
    spec = frame.stack.pop() if has_spec else None
    frame.stack.append(texts.formatted(m, _pop(m, frame), "{:{}}" if spec else "{}", spec))


def _do_build_string(m: Machine, frame: Frame, count: int) -> None:
    frame.stack.append(text(*_take(frame, count)))


# Calls.


def _do_make_function(m: Machine, frame: Frame, _: Any) -> None:
    info = (frame.function, known(frame.stack.pop()), frame.settings)
    nothing = make_tuple([])
    frame.stack.append(record("function", [nothing, nothing, nothing], info))


def _do_complete_function(m: Machine, frame: Frame, which: int) -> None:
    addition, function = _take(frame, 2)
    items = function.items()
    if which == 2:
        addition = make_tuple([force(m, item) for item in addition.items()])
    if which in (8, 1, 2):  # Its closure, defaults, and defaults by keyword. Not its annotations.
        items[(8, 1, 2).index(which)] = addition
    frame.stack.append(record("function", items, function.info))


def _do_call(m: Machine, frame: Frame, arg: tuple[int, tuple[str, ...] | None]) -> None:
    count, names = arg
    if names is None:
        names = known(frame.stack.pop())
    _call(m, frame, _take(frame, count), names or ())


def _do_call_starred(m: Machine, frame: Frame, has_keywords: bool) -> None:
    keywords = frame.stack.pop() if has_keywords else NULL_SLOT
    args = frame.stack.pop()
    if args.type.family not in ("tuple", "list display") or (
        has_keywords and keywords.type.family != "dict display"
    ):
        raise m.error("only a tuple can follow '*' in a call; pass the items one by one")
    pairs = keywords.items() if has_keywords else []
    _call(m, frame, args.items() + pairs[1::2], tuple([known(name) for name in pairs[::2]]))


def _call(m: Machine, frame: Frame, args: list[Val], names: tuple[str, ...]) -> None:
    callee, *args = [val for val in _take(frame, 2) if val.type is not NULL_SLOT.type] + args
    if calls.may_write(callee, args, names):
        _force_stack(m, frame)
    count = len(args) - len(names)
    keywords = dict(zip(names, args[count:], strict=True))
    frame.stack.append(calls.call(m, callee, args[:count], keywords))


def _do_return(m: Machine, frame: Frame, _: Any) -> None:
    result = frame.stack.pop()
    if len(m.frames) == 1 and calls.holds_code(result.type):
        raise m.error("a function or an iterator cannot be returned; return a list or an array")
    frame.returns.append(Path(m, [result if frame.flow.returns == 1 else force(m, result)]))


def _do_yield(m: Machine, frame: Frame, _: Any) -> None:
    if frame.instruction.handler is not None:  # Closing the generator would have to run it.
        raise m.error("'yield' cannot be inside 'try'; work the item out there, and yield it after")
    item = _pop(m, frame)
    frame.stack.append(NOTHING)
    frame.yields.append(Path(m, [iterators.suspended(frame), item]))


# Jumps.


def _do_jump(m: Machine, frame: Frame, _: Any) -> None:
    go_to(m, frame, frame.span.target)


def _do_jump_if(m: Machine, frame: Frame, wanted: bool) -> None:
    _branch(m, frame, truth(m, frame.stack.pop()), wanted, lambda holds: None)


def _do_jump_if_none(m: Machine, frame: Frame, wanted: bool) -> None:
    val, before = frame.stack.pop(), frame.locals

    def learn(is_none: bool) -> None:
        members = [member for member in val.type.alternatives() if (member == NONE) == is_none]
        frame.locals = [narrow(m, val, members) if own is val else own for own in before]

    _branch(m, frame, is_one_of(m, val, NONE.__eq__), wanted, learn)


def _branch(
    m: Machine, frame: Frame, condition: Value, wanted: bool, learn: Callable[[bool], None]
) -> None:
    span = frame.span
    if condition is TRUE or condition is FALSE:
        go_to(m, frame, span.target if (condition is TRUE) == wanted else span.following)
        return
    _force_stack(m, frame)
    for path, holds in zip(m.fork(condition), (True, False), strict=True):
        path.resume(m)
        learn(holds)
        go_to(m, frame, span.target if holds == wanted else span.following)


def _do_get_iter(m: Machine, frame: Frame, _: Any) -> None:
    frame.stack.append(iterators.iterate(m, _pop(m, frame)))
    frame.stack += [NULL_SLOT] * (ITERATOR_SLOTS - 1)


def _do_for_iter(m: Machine, frame: Frame, keeps_slots: bool) -> None:
    span = frame.span
    iterator, *filler = _take(frame, ITERATOR_SLOTS)
    below = frame.stack
    items, ends = iterators.advance(m, iterator)
    for path in items:
        advanced, item = path.resume(m)
        frame.stack = [*below, advanced, *filler, item]
        go_to(m, frame, span.following)
    for path in ends:
        path.resume(m)
        frame.stack = below + [NULL_SLOT] * (ITERATOR_SLOTS + 1) * keeps_slots
        go_to(m, frame, span.target)


# Exceptions.


def _do_raise(m: Machine, frame: Frame, count: int) -> None:
    if count == 0 and frame.locals[-1].type.family != "exception":
        raise m.error("a bare 'raise' must be in an 'except' block of the same function")
    raised = _take(frame, count)[0] if count else frame.locals[-1]

    def throw(val: Val) -> Val:
        if isinstance(val.type, Static):
            val = calls.call(m, val, [], {})
        if val.type.family == "new exception":
            m.throw_new(val.info, make_tuple(val.items()))
        if val.type.family != "exception":
            raise m.error("only an exception's class, or a call of one, can be raised")
        m.throw(val)

    m.dispatch(raised, throw)
    raise DeadEnd


def _do_reraise(m: Machine, frame: Frame, _: Any) -> None:
    m.throw(frame.stack.pop())


def _do_enter_handler(m: Machine, frame: Frame, _: Any) -> None:
    frame.stack.insert(-1, frame.locals[-1])
    frame.locals[-1] = frame.stack[-1]


def _do_leave_handler(m: Machine, frame: Frame, _: Any) -> None:
    frame.locals[-1] = frame.stack.pop()


def _do_match_exception(m: Machine, frame: Frame, _: Any) -> None:
    wanted = known(frame.stack.pop())
    if not all(
        isinstance(cls, type) for cls in (wanted if isinstance(wanted, tuple) else [wanted])
    ):
        raise m.error("'except' needs classes of exception that are known while compiling")
    index = m.op(ops.ASHR, frame.stack[-1].parts[0], word(SITE_MASK.bit_length()))
    classes = enumerate(m.unit.exception_classes)
    matches = [m.test(ops.EQ, index, word(n)) for n, cls in classes if issubclass(cls, wanted)]
    frame.stack.append(boolean(m.any_of(matches)))


HANDLERS: dict[str, Callable[[Machine, Frame, Any], None]] = {
    name[4:]: handler for name, handler in list(globals().items()) if name.startswith("_do_")
}
