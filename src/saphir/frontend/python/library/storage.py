"""The primitives that lists, dicts and sets are written with. They check nothing."""

from __future__ import annotations

from saphir.frontend.python import containers, indexing
from saphir.frontend.python.conversions import as_index
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.operations import force
from saphir.frontend.python.translation import LENGTH
from saphir.frontend.python.values import NOTHING, Val, integer, known, make_tuple, word


@intrinsic()
def new(m: Machine, family: Val) -> Val:
    return containers.new(m, known(family), m.place())


@intrinsic()
def field(m: Machine, container: Val, offset: Val) -> Val:
    return integer(containers.field(m, container, known(offset)))


@intrinsic()
def set_field(m: Machine, container: Val, offset: Val, value: Val) -> None:
    m.note_write(container.value)
    containers.set_field(m, container, known(offset), value.value)


@intrinsic()
def length(m: Machine, container: Val) -> Val:
    return integer(containers.field(m, container, LENGTH))


@intrinsic()
def at(m: Machine, container: Val, index: Val) -> Val:
    return containers.load(m, container, index.value)


@intrinsic("unions")
def put(m: Machine, container: Val, index: Val, item: Val) -> Val:
    def store(own: Val) -> Val:
        m.note_write(own.value)
        containers.store(m, own, index.value, item)
        return NOTHING

    return m.dispatch(container, store)


@intrinsic()
def reallocate(m: Machine, container: Val, capacity: Val, extra: Val) -> None:
    containers.reallocate(m, container, capacity.value, extra.value)


@intrinsic("unions")
def position(m: Machine, index: Val, count: Val, message: Val) -> Val:
    """Check an index, which may count from the end."""
    return integer(indexing.position(m, as_index(m, index), count.value, [known(message)]))


@intrinsic()
def slice_indices(m: Machine, bounds: Val, count: Val) -> Val:
    """Return the start, the length and the step."""
    return make_tuple(map(integer, indexing.slice_of(m, bounds, count.value)))


@intrinsic("fuses")
def list_from_display(m: Machine, display: Val) -> Val:
    items = [force(m, item) for item in display.items()]
    result = containers.new(m, "list", display.info)
    if items:
        containers.reallocate(m, result, word(len(items)), word(0))
        containers.set_field(m, result, LENGTH, word(len(items)))
    for index, item in enumerate(items):
        containers.store(m, result, word(index), item)
    return result


@intrinsic("fuses")
def dict_from_display(m: Machine, display: Val) -> Val:
    items = [force(m, item) for item in display.items()]
    result = containers.new(m, "dict", display.info)
    for key, value in zip(items[::2], items[1::2], strict=True):
        m.invoke("dict.__setitem__", result, key, value)
    return result
