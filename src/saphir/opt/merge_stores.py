"""Merging narrow stores to adjacent bytes into one wide store.

    store i8 %p, (trunc (lshr %x, 8))
    store i8 %p + 1, (trunc %x)             =>      store i16 %p, (rotl (trunc %x), 8)

The bytes must be constants, or come from one value: in reverse, or in order and followed by zeros.
Besides the instructions, this saves a stall, as a processor cannot serve a wide load from several
stores that are still under way. The merged store stands where the last of its parts stood.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.byte_sources import WHOLE_BYTES, Byte, trace_bytes
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.module import Function
from saphir.ir.types import F32, I8, I16, I32, INTEGERS, Type
from saphir.transform.bits import swap_bytes

_NARROW = (I8, I16, I32, F32)
_LONGEST_RUN = 32


def merge_stores(function: Function, analyses: Analyses) -> bool:
    if not analyses.target.has_unaligned_access:
        return False
    alias = AliasAnalysis(function)
    changed = False
    for block in analyses.order():
        # Stores at known distances from each other, which could all wait until here.
        run: list[Value] = []
        value = block.first
        while value is not None:
            if run and not _can_pass(run, value, alias):
                changed |= len(run) > 1 and _merge_run(run, alias, analyses)
                run = []
            if value.op is ops.STORE and value.args[1].type in _NARROW:
                run.append(value)
            value = value.next
    return changed


def _can_pass(run: list[Value], value: Value, alias: AliasAnalysis) -> bool:
    if value.op is ops.STORE:
        distance = alias.address(run[0].args[0]).distance_to(alias.address(value.args[0]))
        if distance is None or len(run) >= _LONGEST_RUN:
            return False
    elif value.op is not ops.LOAD:
        return value.op.is_pure
    return not any(alias.may_alias(store, value) for store in run)


def _merge_run(run: list[Value], alias: AliasAnalysis, analyses: Analyses) -> bool:
    stores = {alias.address(store.args[0]).offset: store for store in run}
    changed = False
    for size in (8, 4, 2):
        for start in sorted(stores):
            offsets = _tiling(stores, start, size)
            parts = [stores[offset] for offset in offsets]
            if len(parts) < 2:
                continue
            last = max(parts, key=run.index)
            builder = Builder.ahead_of(last)
            word = _join(builder, [part.args[1] for part in parts], INTEGERS[8 * size])
            if word is not None and analyses.allows(last):
                builder.store(parts[0].args[0], word)
                diagnostics = analyses.context.diagnostics
                diagnostics.optimized("merge-stores", f"merged {len(parts)} stores", last.location)
                diagnostics.count("merge-stores", "stores saved", len(parts) - 1)
                for offset in offsets:
                    stores.pop(offset).remove()
                changed = True
    return changed


def _tiling(stores: dict[int, Value], start: int, size: int) -> list[int]:
    """Return the offsets of the stores that fill exactly these bytes, if some do."""
    offsets = []
    offset = start
    while offset < start + size and offset in stores:
        offsets.append(offset)
        offset += stores[offset].args[1].type.size
    return offsets if offset == start + size else []


def _join(builder: Builder, values: list[Value], type: Type) -> Value | None:
    """Return the values side by side, lowest first, if that is cheap."""
    if all(value.op is ops.CONST for value in values):
        data = b"".join([value.aux.to_bytes(value.type.size, "little") for value in values])
        return const(type, int.from_bytes(data, "little"))

    traced: list[Byte] = []
    for value in values:
        if value.op is ops.CONST and value.aux == 0:
            traced += [None] * value.type.size
        elif value.op is not ops.CONST and value.type in WHOLE_BYTES:
            traced += trace_bytes(value, []) or [(value, n) for n in range(value.type.size)]
        else:
            return None
    found = [byte for byte in traced if byte is not None]
    size = len(found)
    if size not in (1, 2, 4, 8) or None in traced[:size]:
        return None
    source, lowest = found[0][0], min([index for _, index in found])
    in_order = [(source, lowest + n) for n in range(size)]
    if found != in_order and found != in_order[::-1]:
        return None
    word = builder.binary_const(ops.LSHR, source, 8 * lowest) if lowest else source
    word = builder.resize(word, INTEGERS[8 * size], signed=False)
    word = word if found == in_order else swap_bytes(builder, word)
    return builder.resize(word, type, signed=False)
