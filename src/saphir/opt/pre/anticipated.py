"""The anticipated sets: which values every path from a point is going to compute.

    at the end of B  =  the intersection, over the edges B → S, of translate(at the top of S)
    at the top of B  =  (what B computes ∪ at the end of B) − what depends on a definition in B

Around a loop, translation invents i + 1, i + 2, … for ever. So the sets grow from empty, and not
down from everything as in the paper. Every intermediate set is then true, and we may stop after a
few sweeps and keep only the nearest values. Nothing is anticipated across a loop that may not end.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import Block, Value
from saphir.opt.pre.costs import is_free
from saphir.opt.pre.numbers import Number, Numbers, is_pure_call

# Values, each with the flags that all of its coming computations have.
Anticipated = dict[Number, int]

SWEEPS = 2  # Each lets anticipation cross one more back edge.
_LARGEST_SET = 32
_MOST_EDGES = 128  # Into a block at which values are translated.


def anticipate(numbers: Numbers, order: list[Block]) -> dict[Block, Anticipated]:
    """Return the set at the top of each block. `order` is the reverse postorder."""
    sets: dict[Block, Anticipated] = {block: {} for block in order}
    stale = {block for block in order[1:] if _takes_insertions(block)}
    for _ in range(SWEEPS):
        for block in reversed(order):
            if block in stale:
                stale.remove(block)
                found = _at_top(block, numbers, sets)
                if found != sets[block]:
                    sets[block] = found
                    stale.update([e.source for e in block.preds if _takes_insertions(e.source)])
    return sets


def _takes_insertions(block: Block) -> bool:
    """Could a value be handed to this block? If not, computing it earlier would be in vain."""
    return block.label is None and 0 < len(block.preds) <= _MOST_EDGES


def _at_top(block: Block, numbers: Numbers, sets: dict[Block, Anticipated]) -> Anticipated:
    found: Anticipated = {}
    value = block.first
    while value is not None and len(found) < _LARGEST_SET:
        if value.op.writes and _may_not_finish(value):
            return found
        if value.uses:
            number = numbers.of(value)
            if _is_candidate(number) and number.exists_at_entry(block):
                found.setdefault(number, value.flags)
        value = value.next
    if value is None:
        for number, flags in _at_end(block, numbers, sets).items():
            if len(found) < _LARGEST_SET and number.exists_at_entry(block):
                found.setdefault(number, flags)
    return found


def _at_end(block: Block, numbers: Numbers, sets: dict[Block, Anticipated]) -> Anticipated:
    common: Anticipated = {}
    for edge in block.succs:
        translated = {numbers.translate(n, edge): flags for n, flags in sets[edge.target].items()}
        if edge is block.succs[0]:
            common = {n: flags for n, flags in translated.items() if _is_candidate(n)}
        else:
            common = {n: flags & translated[n] for n, flags in common.items() if n in translated}
        if not common:
            break
    return common


def _is_candidate(number: Number) -> bool:
    return bool(number.operands) and not is_free(number.model)


def _may_not_finish(instruction: Value) -> bool:
    """A call may not return, and a volatile access may wait for ever or raise a signal."""
    op = instruction.op
    if op is ops.CALL:
        return not is_pure_call(instruction)
    return op is not ops.STORE and op is not ops.MEMCPY and op is not ops.MEMSET
