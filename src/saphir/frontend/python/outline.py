"""Whole IR functions: the entry, those that are called out of line, and calls into CPython."""

from __future__ import annotations

from saphir.frontend.python import arrays, calls, texts
from saphir.frontend.python.emitter import ONE, ZERO
from saphir.frontend.python.joins import owners_in, settle
from saphir.frontend.python.machine import DeadEnd, Machine
from saphir.frontend.python.operations import force
from saphir.frontend.python.translation import CHECK_DEPTH, WORD, HostCall, Settings
from saphir.frontend.python.types import NONE, Record, Type, join
from saphir.frontend.python.unions import widen
from saphir.frontend.python.unit import Unit
from saphir.frontend.python.values import NOTHING, Val, make_tuple, word
from saphir.ir import ops
from saphir.ir import types as ir
from saphir.ir.graph import Value, const
from saphir.ir.module import INTERNAL, Function

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_DEPTH_MASK = word(15)  # Asking the run time at every level would slow recursion down.
_MOST_ROUNDS = 8


def new_function(unit: Unit, name: str, parts: Sequence[ir.Type], linkage: str) -> Function:
    """Add a function that takes the state, a place for its result, and these parts."""
    signature = ir.Signature((ir.PTR, ir.PTR, *parts), (ir.I32,))
    function = Function(unit.fresh_name(name), signature, linkage)
    unit.translation.module.add(function)
    return function


def take_arguments(m: Machine, params: Sequence[Value], types: Sequence[Type]) -> list[Val]:
    """Group parameters into values. The hidden ones come last, and are also set aside."""
    hidden = m.unit.hidden()
    vals = [arrays.received(m, val) for val in Val(Record("tuple", tuple(types)), params).items()]
    m.passed = dict(zip(hidden, vals[len(vals) - len(hidden) :], strict=True))
    return vals


def give_result(m: Machine, result: Val) -> None:
    if calls.holds_code(result.type):
        raise m.error(
            "a function or an iterator cannot be returned here; return a list or an array"
        )
    if not m.is_outlined and not texts.is_printable(result.type):
        raise m.error(f"'{result.type}' cannot be returned; return numbers, arrays or containers")
    settle(m, owners_in([result]), ())
    m.store_words(m.function.entry.params[1], result.parts)
    m.ret([const(ir.I32, 0)])


def _call(m: Machine, function: Function, parts: list[Value], result: Type, catchable: bool) -> Val:
    place = m.slot(max(len(result.parts), 1) * WORD, WORD)
    m.check_status(
        m.call(function.address, function.signature, [m.state, place, *parts]), catchable
    )
    val = m.load_words(place, result)
    m.held.update(dict.fromkeys(owners_in([val])))
    return arrays.received(m, val)


class _Outlined:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.result: Type | None = None  # None until a way to return has been found.
        self.is_done = False
        self.recurses = False
        self.writes = False


def call_outlined(m: Machine, function: Any, settings: Settings, args: list[Val]) -> Val:
    unit, types = m.unit, tuple([val.type for val in args])
    key = (function, types, settings.fastmath, settings.numpy_errors)
    row = [*args, *m.passed.values()]
    if key not in unit.outlined:
        if sum(other[0] is function for other in unit.outlined) > 4 * _MOST_ROUNDS:
            raise m.error("the types of the arguments change with each recursive call")
        parts = [ir.I64, *[part for val in row for part in val.type.parts]]
        unit.outlined[key] = _Outlined(new_function(unit, function.__name__, parts, INTERNAL))
        _define(m, key, settings)
    callee = unit.outlined[key]
    callee.recurses |= not callee.is_done
    if callee.writes or not callee.is_done:
        for owner in owners_in(row):
            m.note_write(owner)
    operands = [m.add(m.depth, ONE), *make_tuple(row).parts]
    result = _call(m, callee.function, operands, callee.result or NONE, True)
    if callee.result is None:
        m.dead_end()
    return result


def _define(caller: Machine, key: tuple[Any, ...], settings: Settings) -> None:
    """Translate a function until its result covers what its own recursive calls were told."""
    unit, (function, types, *_) = caller.unit, key
    callee, earlier = unit.outlined[key], set(unit.outlined)
    try:
        for _ in range(_MOST_ROUNDS):
            before = callee.result, len(unit.exception_classes)
            _translate_body(unit, callee, function, types, settings)
            if not callee.recurses or before == (callee.result, len(unit.exception_classes)):
                callee.is_done = True
                return
            callee.function.delete_body()
            _forget(unit, earlier)
        raise caller.error("the type of the result changes with each recursive call")
    except BaseException:
        _forget(unit, earlier - {key})
        raise


def _forget(unit: Unit, kept: set[tuple[Any, ...]]) -> None:
    for key in [key for key in unit.outlined if key not in kept]:
        del unit.translation.module.symbols[unit.outlined.pop(key).function.name]


def _translate_body(
    unit: Unit, callee: _Outlined, function: Any, types: tuple[Type, ...], settings: Settings
) -> None:
    m = Machine(unit, callee.function, settings)
    m.is_outlined = True
    code = function.__code__
    m.location = callee.function.location = unit.location(code, code.co_firstlineno, 0)
    all_types = [
        *types,
        *unit.translation.types[len(unit.translation.types) - len(unit.hidden()) :],
    ]
    m.depth, *params = m.block.params[2:]
    args = take_arguments(m, params, all_types)[: len(types)]

    def check_depth() -> Val:
        too_deep = m.call_c(CHECK_DEPTH, [m.state, m.depth], ir.I32)
        m.check_status(m.op(ops.SMIN, too_deep, const(ir.I32, 0)), False)  # An interrupt.
        is_fine = m.test(ops.EQ, too_deep, const(ir.I32, 0))
        m.check(is_fine, RecursionError, "maximum recursion depth exceeded")
        return NOTHING

    m.choose(m.test(ops.EQ, m.op(ops.AND, m.depth, _DEPTH_MASK), ZERO), check_depth, unlikely=True)
    try:
        result = calls.inline(m, function, code, settings, args, calls.outer_cells(function))
        result = force(m, result)
        callee.result = join(callee.result or result.type, result.type)
        give_result(m, widen(m, result, callee.result))
    except DeadEnd:
        pass
    callee.writes = bool(m.written)


def call_host(
    m: Machine,
    name: str,
    args: Sequence[Val],
    result: Type = NONE,
    keywords: tuple[str, ...] = (),
    may_fail: bool = True,
    title: str = "",
) -> Val:
    """Call a function in CPython, such as "numpy.linalg.solve". The last `args` go by `keywords`.

    No handler here sees what it raises, so one that `may_fail` is refused inside `try`.
    Errors call it by its `title`, if that is not its name.
    """
    title = title or name
    if may_fail and m.handling_frame() is not None:
        raise m.error(f"the exceptions of {title} cannot be caught here; call it outside 'try'")
    row = make_tuple([force(m, val) for val in args])
    assert isinstance(row.type, Record)
    if calls.holds_code(row.type):
        raise m.error(f"a function or an iterator cannot be passed to {title}; make a list of it")
    for item in row.type.items:
        texts.require_printable(m, item)
    function = new_function(m.unit, f"host.{name}", row.type.parts, INTERNAL)
    module, _, own_name = name.rpartition(".")
    host = HostCall(function, module, own_name, row.type, keywords, result, m.user_frames())
    m.unit.translation.hosts.append(host)
    return _call(m, function, list(row.parts), result, False)
