"""Finds stores of a parallel loop that are sure to race. The rest is the user's promise.

Two kinds are found: a store whose address is the same in all iterations, and a subscript that is
another's from a few iterations away, as in `a[i] = a[i - 1]`.
"""

from __future__ import annotations

from saphir.frontend.python.arrays import ELEMENT
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.types import INT
from saphir.frontend.python.values import Val
from saphir.ir import ops
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import direct_callee
from saphir.ir.types import I64
from saphir.support.diagnostics import CompileError

_NEAR = 16  # A loop of unknown length is taken to have more iterations than this.
_DEEPEST = 12

_Form = dict[Value | None, int]  # A sum of multiples of values. None stands for 1.


class Access:
    """A subscript of an array in the user's code."""

    __slots__ = ("array", "block", "index", "is_store", "location")

    def __init__(self, m: Machine, array: Val, index: Val, is_store: bool) -> None:
        self.array = array.parts[1:]
        self.index = index.items() if index.type.family == "tuple" else [index]
        self.is_store = is_store
        self.block = m.block
        self.location = m.location


class Iteration:
    """The blocks from `first` to `last`, without those that lead only to an exception.

    `varying` has the values that depend on `sources`, and `guarded` the blocks that run or not
    depending on them.
    """

    def __init__(self, first: Block, last: Block, sources: list[Value]) -> None:
        self.blocks, seen = [last], {first, last}
        for block in self.blocks:
            earlier = [] if block is first else [edge.source for edge in block.preds]
            for source in earlier:
                if source not in seen:
                    seen.add(source)
                    self.blocks.append(source)
        self.blocks += [first] * (first is not last)
        self._bits = {block: 1 << n for n, block in enumerate(self.blocks)}
        self._after = self._postdominators()
        self.varying: set[Value] = set()
        self.guarded: set[Block] = set()
        self._spread([*sources, *[value for value in self.values() if _is_private(value)]])

    def values(self) -> list[Value]:
        return [value for block in reversed(self.blocks) for value in block.instructions()]

    def runs_always(self, block: Block) -> bool:
        return block in self._bits and block not in self.guarded

    def _succs(self, block: Block) -> list[Block]:
        edges = [] if block is self.blocks[0] else block.succs
        return [edge.target for edge in edges if edge.target in self._bits]

    def _postdominators(self) -> dict[Block, int]:
        after = dict.fromkeys(self.blocks, -1)
        after[self.blocks[0]], changed = 1, True
        while changed:
            changed = False
            for block in self.blocks[1:]:
                common = -1
                for succ in self._succs(block):
                    common &= after[succ]
                changed |= after[block] != common | self._bits[block]
                after[block] = common | self._bits[block]
        return after

    def _spread(self, work: list[Value]) -> None:
        while work:
            value = work.pop()
            if value in self.varying:
                continue
            self.varying.add(value)
            work += value.results
            if value.op is ops.BRANCH and value.block in self._bits:
                work += self._guard(value.block)
            for user in value.uses:
                if isinstance(user, Value):
                    work.append(user)
                elif isinstance(user, Edge):
                    pairs = zip(user.args, user.target.params, strict=False)
                    work += [param for arg, param in pairs if arg is value]

    def _guard(self, fork: Block) -> list[Value]:
        """Note the blocks that a varying branch decides on, and return what it selects."""
        reached, selected = self._succs(fork), []
        for block in reached if len(reached) > 1 else ():
            selected += block.params
            if block is fork or not self._after[fork] & self._bits[block]:
                self.guarded.add(block)
                reached += [succ for succ in self._succs(block) if succ not in reached]
        return selected


def _is_private(value: Value) -> bool:
    """Could each iteration get another result, such as memory of its own?"""
    if value.op is not ops.CALL:
        return value.op in (ops.ATOMIC_RMW, ops.ATOMIC_CAS)
    callee = direct_callee(value)
    return callee is None or "const" not in callee.attributes


def check(
    iteration: Iteration, counter: Value, counts: tuple[int, int], accesses: list[Access]
) -> None:
    """`counter` numbers the iterations, and `counts` are the fewest and the most there can be."""
    if counts[1] < 2:
        return
    for value in iteration.values():
        is_shared = value.op is ops.STORE and value.args[0] not in iteration.varying
        if (
            is_shared
            and value.aux.kind == ELEMENT.kind
            and _is_contested(iteration, value, counter)
        ):
            raise CompileError(
                "the iterations of a prange loop would race to store to this element, which does "
                "not depend on the loop's index; accumulate in a variable, as in 's += x'",
                value.location,
            )
    sure = [access for access in accesses if iteration.runs_always(access.block)]
    for store in sure:
        for other in sure if store.is_store else ():
            distance = _distance(iteration, store, other, counter)
            if 0 < distance < min(counts[1], max(counts[0], _NEAR + 1)):
                raise CompileError(
                    "the iterations of a prange loop would race: one stores to an element that "
                    f"another {'stores to' if other.is_store else 'reads'}; "
                    "write to a second array, or use range",
                    store.location,
                )


def _is_contested(iteration: Iteration, store: Value, counter: Value) -> bool:
    """Under a condition, only an update like `count[0] += 1` is taken to be meant for several."""
    assert store.block is not None
    if iteration.runs_always(store.block):
        return True
    address, value = store.args
    if not any(own.op is ops.LOAD and own.args[0] is address for own in _operands(value)):
        return False
    tests = [v.args[0] for v in iteration.values() if v.op is ops.BRANCH]
    return not any(
        own.op in (ops.EQ, ops.NE) and any(counter in _form(arg) for arg in own.args)
        for test in tests
        for own in _operands(test)
    )


def _operands(value: Value) -> list[Value]:
    found = [value]
    for own in found:
        if own.op is not ops.LOAD and len(found) < 4 * _DEEPEST:
            found += [arg for arg in own.args if arg not in found]
    return found


def _distance(iteration: Iteration, store: Access, other: Access, counter: Value) -> int:
    """Return how many iterations apart two subscripts name one element, or 0 if none is known."""
    if store.array != other.array:
        return 0
    distances = set()
    for own, theirs in zip(store.index, other.index, strict=False):
        if own.type is not INT or theirs.type is not INT:
            if own.parts != theirs.parts or not iteration.varying.isdisjoint(own.parts):
                return 0
            continue
        first, second = _form(own.value), _form(theirs.value)
        gap, step = first.pop(None, 0) - second.pop(None, 0), first.get(counter, 0)
        if first != second or any(v in iteration.varying for v in first if v is not counter):
            return 0
        if gap % step if step else gap:
            return 0
        if step:
            distances.add(gap // step)
    return abs(distances.pop()) if len(distances) == 1 else 0


def _form(value: Value, depth: int = _DEEPEST) -> _Form:
    op, args = value.op, value.args
    if value.type is not I64:
        return {value: 1}
    if op is ops.CONST:
        return {None: I64.signed(value.aux)}
    if depth and op is ops.MUL and args[1].op is ops.CONST:
        factor = I64.signed(args[1].aux)
        return {term: factor * n for term, n in _form(args[0], depth - 1).items()}
    if not depth or (op is not ops.ADD and op is not ops.SUB):
        return {value: 1}
    form = _form(args[0], depth - 1)
    for term, n in _form(args[1], depth - 1).items():
        form[term] = form.get(term, 0) + (n if op is ops.ADD else -n)
    return {term: n for term, n in form.items() if n}
