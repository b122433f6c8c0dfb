"""Lists, dicts and sets: their memory, and the types of their items.

The type of a container's items is that of everything ever put in those made at the same place.
So it is learned as the code is translated, which starts again each time that it widens.

An item's owner gets a reference that is never given back, so it lives until the call ends.
"""

from __future__ import annotations

from saphir.frontend.python.emitter import LONGEST
from saphir.frontend.python.joins import owners_in
from saphir.frontend.python.machine import PRIVATE, Machine
from saphir.frontend.python.translation import CAPACITY, CHILD, HEADER, ITEMS, LENGTH, WORD
from saphir.frontend.python.types import MOST_ALTERNATIVES, Container, Record, Type, Union, join
from saphir.frontend.python.unions import widen
from saphir.frontend.python.unit import Retranslate, Unit
from saphir.frontend.python.values import Val, word
from saphir.ir import ops
from saphir.ir.graph import NULL, Value, access
from saphir.ir.types import I64, PTR, VOID
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable

# Apart from the items, so that a loop which only assigns those keeps the fields in registers.
_FIELD = access("container")


def type_of(val: Val) -> Container:
    if not isinstance(val.type, Container):  # A test of its class has ruled this out.
        raise CompileError(f"'{val.type}' is not a list, dict or set")
    return val.type


def new(m: Machine, family: str, place: Hashable) -> Val:
    site = m.unit.site(family, place)
    owner = m.allocate(word(8 * WORD), zeroed=True)
    return Val(Container(family, m.unit.learned.get(site), frozenset([site])), [owner])


def as_learned(unit: Unit, type: Type) -> Type:
    """Return the type of an argument, with room for what the code puts in its containers."""
    if isinstance(type, Record):
        return Record(type.kind, tuple([as_learned(unit, item) for item in type.items]), type.info)
    if not isinstance(type, Container):
        return type
    # Arguments of one type share a site, since they may be one object.
    site = unit.site(type.family, type)
    item = type.item and as_learned(unit, type.item)
    more = unit.learned.get(site)
    return Container(
        type.family, join(item, more) if item and more else item or more, frozenset([site])
    )


def admit(m: Machine, container: Val, item: Type) -> Type:
    """Make sure that a container can hold items of this type, and return the type that it holds."""
    type = type_of(container)
    if item.single_use or _holds_function(item):
        raise m.error(f"a {type.family} cannot hold '{item}'")
    wider = join(type.item or item, item)
    if wider != type.item:
        if len(wider.alternatives()) > MOST_ALTERNATIVES or repr(wider).count("[") > 32:
            raise m.error(f"this {type.family} holds too many different types")
        raise Retranslate(dict.fromkeys(type.sites, wider))
    return wider


def _holds_function(type: Type) -> bool:
    if isinstance(type, Record):
        return type.kind == "function" or any(map(_holds_function, type.items))
    return isinstance(type, Union) and any(map(_holds_function, type.members))


def field(m: Machine, container: Val, offset: int) -> Value:
    address = m.at(container.value, HEADER + offset)
    if offset == ITEMS:
        return m.load(PTR, address, _FIELD)
    return m.declare_bounds(m.load(I64, address, _FIELD), 0, LONGEST)


def set_field(m: Machine, container: Val, offset: int, value: Value) -> None:
    m.store(m.at(container.value, HEADER + offset), value, _FIELD)


def item_size(container: Val) -> Value:
    item = type_of(container).item
    return word(WORD * len(item.parts) if item else 0)


def address_of(m: Machine, container: Val, index: Value) -> Value:
    return m.at(field(m, container, ITEMS), m.mul(index, item_size(container)))


def load(m: Machine, container: Val, index: Value) -> Val:
    """The index must be in bounds."""
    from saphir.frontend.python.arrays import received

    item = type_of(container).item
    if item is None:  # Nothing is ever put in it, so no index is in bounds.
        m.dead_end()
    return received(m, m.load_words(address_of(m, container, index), item))


def store(m: Machine, container: Val, index: Value, item: Val) -> None:
    wide = widen(m, item, admit(m, container, item.type))
    for owner in owners_in([wide]):
        if owner is not NULL:
            m.retain(owner)
    m.store_words(address_of(m, container, index), wide.parts)


def reallocate(m: Machine, container: Val, capacity: Value, extra: Value) -> None:
    """Move the items to new memory, which has `extra` bytes after room for `capacity` of them."""
    size = item_size(container)
    fits = m.test(ops.SLE, capacity, word(LONGEST // max(size.aux, 1)))
    m.check(fits, MemoryError, f"the {container.type.family} is too long")
    block = m.allocate(m.add(m.mul(capacity, size), extra))
    del m.held[block]  # The container takes over its reference.
    items, used = m.at(block, HEADER), m.mul(field(m, container, LENGTH), size)
    m.emit(ops.MEMCPY, VOID, [items, field(m, container, ITEMS), used])
    child = m.at(container.value, CHILD)
    m.release(m.load(PTR, child, PRIVATE))
    m.store(child, block, PRIVATE)
    set_field(m, container, ITEMS, items)
    set_field(m, container, CAPACITY, capacity)
