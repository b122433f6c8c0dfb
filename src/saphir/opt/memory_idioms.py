"""A loop's store that fills or copies a run of memory becomes `memset`, `memcpy` or `memmove`.

    do a[i] = 0; while (++i < n);           =>    memset(a, 0, 4 * n);
    do a[i] = a[i + 1]; while (++i < n);    =>    memmove(a, a + 1, 4 * n);

The call goes ahead of the loop, so nothing else in the loop may touch that memory. What remains of
the loop is usually empty, and `final_values.py` deletes it. A run that is known to be short stays,
since the call would cost more, and so do the loops of a function that implements one of the three.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.counters import entry_edge
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.scev import Evolution
from saphir.analysis.sums import Sum
from saphir.analysis.trip_count import latch_count
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.module import Function, Module
from saphir.ir.types import I8, I64, PTR, VOID, Signature
from saphir.transform.edges import split_edge
from saphir.transform.expander import Expander
from saphir.transform.loop_forms import ensure_single_entries

_NAMES = ("memset", "memcpy", "memmove")
_MEMMOVE = Signature((PTR, PTR, I64), (PTR,))
_FEWEST_TRIPS = 16
_MOST_ACCESSES = 16


class _Idiom:
    """`store` writes `size` bytes from `target` up. It copies from `source`, or else it fills."""

    __slots__ = ("name", "size", "source", "store", "target")

    def __init__(self, name: str, store: Value, size: Sum, target: Sum, source: Sum | None) -> None:
        self.name = name
        self.store = store
        self.size = size
        self.target = target
        self.source = source


def recognize_idioms(function: Function, analyses: Analyses) -> bool:
    # The module's own definition may be this function, or call it.
    symbols = analyses.module.symbols
    if any(name in symbols and symbols[name].resolve().is_defined() for name in _NAMES):
        return False
    changed = ensure_single_entries(analyses)
    alias = None
    found = []
    for loop in analyses.loops().all:
        if not loop.children and len(loop.own_blocks) == 1 and _may_have_idioms(loop):
            alias = alias or AliasAnalysis(function)
            found.append((loop, _find(loop, alias, analyses)))
    diagnostics = analyses.context.diagnostics
    for loop, idioms in found:
        entry = entry_edge(loop)
        if entry is not None and idioms and analyses.allows(loop):
            expander = Expander(Builder.ahead_of(split_edge(entry).terminator))
            for idiom in idioms:
                diagnostics.count("memory-idioms", f"calls of {idiom.name}")
                message = f"store in a loop replaced by {idiom.name}"
                diagnostics.optimized("memory-idioms", message, idiom.store.location)
                _replace(idiom, expander, analyses.module)
            changed = True
    if changed:
        analyses.invalidate()
    return changed


def _accesses(loop: Loop) -> list[Value]:
    return [value for value in loop.header.instructions() if value.op.reads or value.op.writes]


def _may_have_idioms(loop: Loop) -> bool:
    accesses = _accesses(loop)
    if len(accesses) > _MOST_ACCESSES:
        return False
    if any(value.op is not ops.LOAD and value.op is not ops.STORE for value in accesses):
        return False
    stored = [value.args[1] for value in accesses if value.op is ops.STORE]
    return any(value.op is ops.LOAD or loop.is_invariant(value) for value in stored)


def _find(loop: Loop, alias: AliasAnalysis, analyses: Analyses) -> list[_Idiom]:
    """Return an idiom for every access of the loop, or else none: one pass beats several."""
    evolution = Evolution(loop, analyses)
    count = latch_count(evolution)
    if count is None or count.provisos or count.most() <= _FEWEST_TRIPS:
        return []
    accesses = _accesses(loop)
    stores = [value for value in accesses if value.op is ops.STORE]
    idioms = []
    for store in stores:
        idiom = _idiom(store, count.last, evolution, alias)
        if idiom is None:
            return []
        for other in accesses:
            if (
                other is not store
                and other is not store.args[1]
                and alias.may_ever_reuse(store, other)
            ):
                return []
        idioms.append(idiom)
    copied = {store.args[1] for store in stores}
    return idioms if all(value in copied or value in stores for value in accesses) else []


def _idiom(store: Value, last: Sum, evolution: Evolution, alias: AliasAnalysis) -> _Idiom | None:
    value = store.args[1]
    width = value.type.size
    target = _run(store.args[0], width, last, evolution)
    if target is None or value.type.bits % 8:
        return None
    start, step = target
    size = last.offset(1).scaled(width)
    if evolution.loop.is_invariant(value):
        return None if _byte(value) is None else _Idiom("memset", store, size, start, None)
    if value.op is not ops.LOAD or not value.has_one_use():
        return None
    source = _run(value.args[0], width, last, evolution)
    if source is None or source[1] != step:
        return None
    if not alias.may_ever_reuse(store, value):
        return _Idiom("memcpy", store, size, start, source[0])
    # Where they overlap, each byte must be read before it is overwritten.
    lead = source[0].minus(start)
    if lead.terms or lead.constant * step < 0:
        return None
    return _Idiom("memmove", store, size, start, source[0])


def _run(address: Value, width: int, last: Sum, evolution: Evolution) -> tuple[Sum, int] | None:
    """Return the lowest address and the step of an access that leaves no gaps."""
    recurrence = evolution.recurrence(address) if address.type is PTR else None
    if recurrence is None or recurrence.horizons or recurrence.step.terms:
        return None
    step = recurrence.step.constant
    if abs(step) != width:
        return None
    return recurrence.base if step > 0 else recurrence.at(last), step


def _byte(value: Value) -> Value | None:
    """Return the byte that a value repeats, if it does."""
    if value.type is I8:
        return value
    if value.op is not ops.CONST or value.type.is_vector:
        return None
    bytes = set(value.aux.to_bytes(value.type.size, "little"))
    return const(I8, bytes.pop()) if len(bytes) == 1 else None


def _replace(idiom: _Idiom, expander: Expander, module: Module) -> None:
    builder, store = expander.builder, idiom.store
    builder.location = store.location
    stored = store.args[1]
    second = _byte(stored) if idiom.source is None else expander.expand(idiom.source)
    assert second is not None
    args = [expander.expand(idiom.target), second, expander.expand(idiom.size)]
    if idiom.name == "memmove":
        if "memmove" not in module.symbols:
            module.add(Function("memmove", _MEMMOVE))
        builder.call(module.symbols["memmove"].address, _MEMMOVE, args)
    else:
        builder.emit(ops.MEMSET if idiom.source is None else ops.MEMCPY, VOID, args)
    store.remove()
    if idiom.source is not None:
        stored.remove()
