"""Dicts and sets: entries in the order of their insertion, and a hash table of their indices.

An entry is `(is_live, key, value)`. The table has two slots for each entry that there is room for,
follows them in memory, and holds an index plus one, or zero. A removed entry keeps its slot until
the next rebuild. A set is a dict whose values are None.
"""

from __future__ import annotations

from saphir.frontend.python import containers
from saphir.frontend.python.emitter import LONGEST
from saphir.frontend.python.library import intrinsic, traits
from saphir.frontend.python.library.primitives import forever, refuse
from saphir.frontend.python.library.storage import at, field, length, new, put, set_field
from saphir.frontend.python.machine import PRIVATE, Machine
from saphir.frontend.python.translation import CAPACITY, LENGTH, LIVE, SLOTS, WORD
from saphir.frontend.python.types import INT, Static
from saphir.frontend.python.unions import cast
from saphir.frontend.python.values import Val, integer, known, word
from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.types import F64, I8, I64, VOID

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_GOLDEN = 0x9E3779B97F4A7C15


def _hash_of(m: Machine, key: Val) -> Value:
    """Equal numbers hash alike, whatever their types."""
    if key.type.family == "tuple":
        total = word(1)
        for item in key.items():
            total = m.op(
                ops.MUL,
                m.op(ops.XOR, m.op(ops.ROTL, total, word(23)), _hash(m, item).value),
                word(_GOLDEN),
            )
        return total
    if isinstance(key.type, Static) and key.type.family in ("str", "NoneType"):
        return word(int.from_bytes(repr(known(key)).encode(), "little") % _GOLDEN)
    if key.type.family != "number":
        raise m.error(f"a key must be a number, a constant string or a tuple, not '{key.type}'")
    whole = cast(m, key, INT).value
    if key.number.kind in "biu":
        return whole
    real = key.parts[0] if key.parts[0].type is F64 else m.pure(ops.FPEXT, F64, key.parts[0])
    is_whole = m.test(ops.FEQ, m.pure(ops.SITOFP, F64, whole), real)
    is_unsigned = m.test(ops.FLE, m.pure(ops.UITOFP, F64, word(1 << 63)), real)
    other = m.pick(is_whole, whole, m.pure(ops.BITCAST, I64, real))
    return m.pick(is_unsigned, m.pure(ops.FPTOUI, I64, real), other)


@intrinsic("unions")
def _hash(m: Machine, key: Val) -> Val:
    def mixed(own: Val) -> Val:
        product = m.op(ops.MUL, _hash_of(m, own), word(_GOLDEN))
        return integer(m.op(ops.XOR, product, m.op(ops.LSHR, product, word(32))))

    return m.dispatch(key, mixed)


def _slot_address(m: Machine, table: Val, slot: Value) -> Value:
    start = containers.address_of(m, table, containers.field(m, table, CAPACITY))
    return m.at(start, m.mul(slot, word(WORD)))


@intrinsic()
def _slot(m: Machine, table: Val, slot: Val) -> Val:
    found = m.load(I64, _slot_address(m, table, slot.value), PRIVATE)
    return integer(m.declare_bounds(found, 0, LONGEST))


@intrinsic()
def _set_slot(m: Machine, table: Val, slot: Val, value: Val) -> None:
    m.store(_slot_address(m, table, slot.value), value.value, PRIVATE)


@intrinsic()
def _make_room(m: Machine, table: Val, capacity: Val) -> None:
    """Leave the hash table empty."""
    slots = m.mul(capacity.value, word(2))
    size = m.mul(slots, word(WORD))
    containers.reallocate(m, table, capacity.value, size)
    containers.set_field(m, table, SLOTS, slots)
    m.emit(ops.MEMSET, VOID, [_slot_address(m, table, word(0)), const(I8, 0), size])


@traits("outlined")
def _rebuild(table: Any) -> None:
    count = 0
    for index in range(length(table)):
        entry = at(table, index)
        if entry[0]:
            put(table, count, entry)
            count += 1
    set_field(table, LENGTH, count)
    capacity = 8
    while capacity < 2 * count:
        capacity *= 2
    _make_room(table, capacity)
    for index in range(count):
        _index(table, _hash(at(table, index)[1]), index)


def _slot_with(table: Any, code: int, content: int) -> Any:
    mask = field(table, SLOTS) - 1
    slot = code & mask
    while _slot(table, slot) != content:
        slot = (slot + 1) & mask
    return slot


def _index(table: Any, code: int, index: int) -> None:
    _set_slot(table, _slot_with(table, code, 0), index + 1)


def prepare(table: Any) -> None:
    if field(table, SLOTS) == 0:  # It is new, or has just come from CPython.
        _rebuild(table)


@intrinsic()
def _is_prepared_ahead(m: Machine, table: Val) -> bool:
    """Threads would race to build the hash table of what they share."""
    return m.team is not None and not m.outer_settings.device and m.team.will_search(table)


def _find(table: Any, key: Any) -> int:
    """Return the index of a key's entry, or -1."""
    code = _hash(key)
    if not _is_prepared_ahead(table):
        prepare(table)
    mask = field(table, SLOTS) - 1
    slot = code & mask
    while _slot(table, slot):
        index = _slot(table, slot) - 1
        is_live, own, _ = at(table, index)
        # The hash goes first, since NumPy's scalars compare with a tuple item by item.
        if is_live and _hash(own) == code and own == key:
            return index  # type: ignore[no-any-return]
        slot = (slot + 1) & mask
    return -1


def _add(table: Any, key: Any, value: Any) -> None:
    if length(table) == field(table, CAPACITY):
        _rebuild(table)
    index = length(table)
    put(table, index, (True, key, value))
    set_field(table, LENGTH, index + 1)
    set_field(table, LIVE, field(table, LIVE) + 1)
    _index(table, _hash(key), index)


def _take(table: Any, index: int) -> Any:
    _, key, value = at(table, index)
    put(table, index, (False, key, value))
    set_field(table, LIVE, field(table, LIVE) - 1)
    return value


def count(table: Any) -> Any:
    return field(table, LIVE)


def contains(table: Any, key: Any) -> bool:
    return _find(table, key) >= 0


def get_item(table: Any, key: Any) -> Any:
    index = _find(table, key)
    if index < 0:
        raise KeyError(key)
    return at(table, index)[2]


def set_item(table: Any, key: Any, value: Any) -> None:
    index = _find(table, key)
    if index < 0:
        _add(table, key, value)
    else:
        put(table, index, (True, at(table, index)[1], value))


def get(table: Any, key: Any, default: Any = None, /) -> Any:
    index = _find(table, key)
    return default if index < 0 else at(table, index)[2]


def set_default(table: Any, key: Any, default: Any = None, /) -> Any:
    index = _find(table, key)
    if index >= 0:
        return at(table, index)[2]
    _add(table, key, default)
    return default


def pop(table: Any, key: Any, /, *default: Any) -> Any:
    index = _find(table, key)
    if index >= 0:
        return _take(table, index)
    if not default:
        raise KeyError(key)
    (value,) = default
    return value


def remove(table: Any, key: Any, /) -> None:
    pop(table, key)


def discard(table: Any, key: Any, /) -> None:
    pop(table, key, None)


def pop_last(table: Any, /) -> Any:
    """The entries at the end go for good, or emptying a dict would pass them again and again."""
    if field(table, LIVE) == 0:
        raise KeyError("popitem(): dictionary is empty")
    while True:
        index = length(table) - 1
        is_live, key, value = at(table, index)
        if field(table, SLOTS):  # No search for an older entry leads through this one's slot.
            _set_slot(table, _slot_with(table, _hash(key), index + 1), 0)
        set_field(table, LENGTH, index)
        if is_live:
            set_field(table, LIVE, field(table, LIVE) - 1)
            return key, value


def clear(table: Any, /) -> None:
    set_field(table, LENGTH, 0)
    set_field(table, LIVE, 0)
    set_field(table, SLOTS, 0)


def _is_visited(table: Any, index: int, used: int, live: int) -> bool:
    if field(table, LIVE) != live:
        raise RuntimeError("dictionary changed size during iteration")
    if length(table) != used:
        raise RuntimeError("dictionary keys changed during iteration")
    return index < used and bool(at(table, index)[0])


def items(table: Any, /) -> Any:
    used, live = length(table), field(table, LIVE)
    steps = zip(range(used + 1), forever((table, used, live)), strict=False)
    return (at(own, n)[1:] for n, (own, used, live) in steps if _is_visited(own, n, used, live))


def keys(table: Any, /) -> Any:
    return (key for key, _ in items(table))


def values(table: Any, /) -> Any:
    return (value for _, value in items(table))


def update(table: Any, more: Any, /) -> None:
    for key, value in items(more) if isinstance(more, dict) else more:
        set_item(table, key, value)


def make_dict(source: Any = (), /) -> Any:
    table = new("dict")
    update(table, source)
    return table


def merged(table: Any, more: Any) -> Any:
    if not isinstance(more, dict):
        refuse("'|' of a dict needs another dict, not '", more, "'; convert it with dict()")
    return merge(make_dict(table), more)


def merge(table: Any, more: Any) -> Any:
    update(table, more)
    return table


def add(table: Any, key: Any, /) -> None:
    set_default(table, key)


def add_all(table: Any, more: Any, /) -> None:
    for key in keys(more) if isinstance(more, set) else more:
        set_default(table, key)


def make_set(source: Any = (), /) -> Any:
    table = new("set")
    add_all(table, source)
    return table


def no_order(table: Any) -> None:
    refuse("the order of a set is CPython's own; use sorted(), or a dict, which keeps its order")
