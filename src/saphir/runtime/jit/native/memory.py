"""Counted blocks of memory.

A state keeps the blocks that its call has allocated on a ring, so that an exception frees them all,
and keeps freed blocks in bins, so that temporaries cost neither `malloc` nor page faults. A block
that Python gets to see is exported: a capsule takes over its memory, which may outlive the call.
"""

from __future__ import annotations

from saphir.driver.lock import is_verifying
from saphir.frontend.python.translation import ALLOCATE, HEADER, RELEASE, RETAIN, WORD
from saphir.ir import ops
from saphir.ir.graph import NULL, Value, const
from saphir.ir.module import Module
from saphir.ir.types import I8, I32, I64, PTR, VOID
from saphir.runtime.jit import layout
from saphir.runtime.jit.layout import Block
from saphir.runtime.jit.layout import StateFields as State
from saphir.runtime.jit.native.routine import Routine, word
from saphir.systems import host

_DISPOSE = "saphir.dispose"
_RECYCLE = "saphir.recycle"
_DESTRUCTOR = "saphir.destructor"

_LARGEST = 1 << 56
_HUGE = 4 << 20  # From here on NumPy too asks Linux for huge pages.
_ANY_PAGE = 1 << 16
_POISON = 0xA5


def write(module: Module) -> None:
    _allocate(module)
    _retain(module)
    _recycle(module)
    _dispose(module)
    _release(module)
    _sweep(module)
    _destructor(module)
    _export(module)


def _bin(out: Routine, state: Value, size: Value) -> tuple[Value, Value]:
    """Return where the bin for a size is, and the largest size that it is for."""
    shift = out.binary(ops.SUB, word(61), out.unary(ops.CLZ, size))
    quarters = out.binary(ops.LSHR, size, shift)  # From 4 to 7.
    index = out.binary(ops.ADD, out.binary_const(ops.SHL, shift, 2), quarters)
    place = out.binary(ops.PTRADD, state, out.binary_const(ops.SHL, index, 3))
    bound = out.binary(ops.SHL, out.binary_const(ops.ADD, quarters, 1), shift)
    return out.offset(place, State.bins.offset), out.binary_const(ops.SUB, bound, 1)


def _round_up(out: Routine, address: Value, align: int) -> Value:
    number = out.binary_const(ops.ADD, out.convert(ops.PTRTOINT, I64, address), align - 1)
    return out.convert(ops.INTTOPTR, PTR, out.binary_const(ops.AND, number, -align))


def _allocate(module: Module) -> None:
    out = Routine(module, ALLOCATE, PTR, PTR, I64, I32)
    state, wanted, zeroed = out.params
    failed, fresh, link = out.exit(NULL), out.block_with(), out.block_with(PTR)
    out.require(ops.ULT, wanted, word(_LARGEST), failed)
    bin, size = _bin(out, state, out.binary_const(ops.ADD, wanted, 2 * HEADER))
    block = out.need(out.load(PTR, bin), fresh)
    out.store(bin, out.get(block, Block.next))
    out.add_to(state, State.pooled, size, ops.SUB)
    rest = out.when(out.is_set(zeroed))
    out.emit(ops.MEMSET, VOID, [out.offset(block, HEADER), const(I8, 0), wanted])
    out.join(rest)
    out.jump(link, [block])

    out.move_to_end(fresh)
    obtained = out.block_with(PTR)
    rest = out.when(out.is_set(zeroed))
    out.jump(obtained, [out.external("calloc", PTR, size, word(1))])
    out.move_to_end(rest)
    out.join(obtained, out.external("malloc", PTR, size))
    start = out.need(obtained.params[0], failed)
    if host().huge_page_advice:
        rest = out.when(out.compare(ops.ULE, word(_HUGE), size))
        pages = _round_up(out, start, _ANY_PAGE), out.binary_const(ops.SUB, size, 2 * _ANY_PAGE)
        out.external("madvise", I32, *pages, const(I32, host().huge_page_advice))
        out.join(rest)
    block = _round_up(out, start, HEADER)
    out.put(block, Block.start, start)
    out.put(block, Block.size, size)

    out.join(link, block)
    block = link.params[0]
    for member in (Block.child, Block.object, Block.is_exported):
        out.put(block, member, word(0))
    out.put(block, Block.count, word(1))
    ring = out.offset(state, State.live.offset)
    first = out.get(ring, Block.next)
    out.put(block, Block.next, first)
    out.put(block, Block.previous, ring)
    out.put(first, Block.previous, block)
    out.put(ring, Block.next, block)
    out.ret([block])


def _retain(module: Module) -> None:
    out = Routine(module, RETAIN, VOID, PTR)
    out.add_to(out.need(out.params[0], out.exit()), Block.count, word(1))
    out.ret([])


def _release(module: Module) -> None:
    out = Routine(module, RELEASE, VOID, PTR, PTR)
    state, first = out.params
    loop, done = out.block_with(PTR), out.exit()
    out.join(loop, first)
    block = out.need(loop.params[0], done)
    out.require(ops.EQ, out.add_to(block, Block.count, word(-1)), word(0), done)
    child = out.get(block, Block.child)
    out.external(_DISPOSE, VOID, state, block)
    out.jump(loop, [child])


def _sweep(module: Module) -> None:
    out = Routine(module, layout.SWEEP, VOID, PTR)
    (state,) = out.params
    loop = out.block_with()
    out.join(loop)
    ring = out.offset(state, State.live.offset)
    block = out.get(ring, Block.next)
    out.require(ops.NE, block, ring, out.exit())
    out.external(_DISPOSE, VOID, state, block)
    out.jump(loop)


def _dispose(module: Module) -> None:
    """Take a block off its ring, and recycle it unless Python still uses it."""
    out = Routine(module, _DISPOSE, VOID, PTR, PTR)
    state, block = out.params
    following, previous = out.get(block, Block.next), out.get(block, Block.previous)
    out.put(previous, Block.next, following)
    out.put(following, Block.previous, previous)
    held = out.get(block, Block.object)
    plain = out.when(out.is_set(held))
    gil = out.api("PyGILState_Ensure", I32)
    is_exported = out.is_set(out.get(block, Block.is_exported))
    drop, shared = out.when(is_exported), out.block_with()
    out.require(ops.EQ, out.field(held, layout.REFERENCE_COUNT, I32), const(I32, 1), shared)
    out.api("PyCapsule_SetDestructor", I32, held, NULL)
    out.join(drop)
    out.api("Py_DecRef", VOID, held)
    out.api("PyGILState_Release", VOID, gil)
    out.join(plain)
    out.external(_RECYCLE, VOID, state, block)
    out.ret([])

    out.move_to_end(shared)
    out.api("Py_DecRef", VOID, held)
    out.api("PyGILState_Release", VOID, gil)
    out.ret([])


def _recycle(module: Module) -> None:
    """Put a block in its bin. If the bins are full, what they hold is likelier to be stale."""
    out = Routine(module, _RECYCLE, VOID, PTR, PTR)
    state, block = out.params
    keep, free, full = out.block_with(), out.block_with(), out.block_with()
    size, limit = out.get(block, Block.size, I64), out.get(state, State.pool_limit, I64)
    if is_verifying():  # So that a use after this gives wrong results.
        contents = out.offset(block, HEADER), const(I8, _POISON)
        out.emit(ops.MEMSET, VOID, [*contents, out.binary_const(ops.SUB, size, 2 * HEADER)])
    out.require(ops.ULE, size, limit, free)
    out.require(ops.ULE, out.add_to(state, State.pooled, size), limit, full)
    out.join(keep)
    bin, _ = _bin(out, state, size)
    out.put(block, Block.next, out.load(PTR, bin))
    out.store(bin, block)
    out.ret([])

    out.move_to_end(free)
    out.external("free", VOID, out.get(block, Block.start))
    out.ret([])

    out.move_to_end(full)
    out.put(state, State.pooled, size)
    loop = out.block_with(PTR)
    out.join(loop, out.offset(state, State.bins.offset))
    bin = loop.params[0]
    out.require(ops.NE, bin, out.offset(state, State.bins.offset + WORD * layout.BINS), keep)
    stale = out.load(PTR, bin)
    empty = out.when(out.is_set(stale))
    out.store(bin, out.get(stale, Block.next))
    out.external("free", VOID, out.get(stale, Block.start))
    out.jump(loop, [bin])
    out.move_to_end(empty)
    out.jump(loop, [out.offset(bin, WORD)])


def _destructor(module: Module) -> None:
    """The GIL is held, so no call can take the idle state meanwhile."""
    out = Routine(module, _DESTRUCTOR, VOID, PTR)
    block = out.api("PyCapsule_GetPointer", PTR, out.params[0], NULL)
    free = out.block_with()
    _, number = out.last_idle_state(free)
    out.external(_RECYCLE, VOID, out.api("PyLong_AsVoidPtr", PTR, number), block)
    out.ret([])
    out.move_to_end(free)
    out.external("free", VOID, out.get(block, Block.start))
    out.ret([])


def _export(module: Module) -> None:
    out = Routine(module, layout.EXPORT, PTR, PTR)
    (block,) = out.params
    capsule = out.api("PyCapsule_New", PTR, block, NULL, module.symbols[_DESTRUCTOR].address)
    out.put(block, Block.object, capsule)
    out.put(block, Block.is_exported, capsule)
    out.ret([capsule])
