"""Reading the loops of a nest, and the order of its loads and stores, from the graph.

Each loop must test a counter at its bottom, and the only other branches allowed are the guards of
inner loops. A guard is assumed to let its loop run, unless the loop is triangular.
"""

from __future__ import annotations

from saphir.analysis.counters import comparison_on, stride_of
from saphir.analysis.dependence.assumptions import Range
from saphir.analysis.dependence.polynomials import ZERO, Polynomial, constant, unknown
from saphir.analysis.loops import Loop, Loops
from saphir.ir import ops
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.ops import Op
from saphir.opt.nests.indices import Indices
from saphir.opt.nests.tree import Affine, For, Nest, Refusal

_UNCOUNTED = "the number of iterations of a loop is not an affine function"
_BRANCHES = "it has branches other than those of its loops"


class Level:
    """One loop. Its body lies between the positions `tree.position` and `end`.

    `carried` has the first and the next value of each parameter that is not a counter.
    """

    __slots__ = ("carried", "counters", "end", "parent", "tree")

    def __init__(self, tree: For, parent: Level | None) -> None:
        self.tree = tree
        self.parent = parent
        self.counters: tuple[int, ...] = (*(parent.counters if parent else ()), tree.counter)
        self.carried: dict[Value, tuple[Value, Value]] = {}
        self.end = 0


class Control:
    """`homes` has the level of each value, and `positions` its place in the text.

    Positions are far enough apart for the assignments of variables to go between them. `guarded`
    holds the instructions beside a triangular loop that run only if it does.
    """

    __slots__ = ("_clock", "_loops", "_nest", "guarded", "homes", "indices", "levels", "positions")

    SPACING = 64

    def __init__(self, nest: Nest, loops: Loops) -> None:
        self._nest = nest
        self._loops = loops
        self._clock = 0
        self.indices = Indices(nest, loops)
        self.levels: list[Level] = []
        self.homes: dict[Value, Level] = {}
        self.positions: dict[Value, int] = {}
        self.guarded: set[Value] = set()
        self._read_loop(nest.entry, None)
        nest.assumptions.require(self._span(self.levels[0]))

    def is_within(self, value: Value, level: Level) -> bool:
        """Is a value computed in this loop, or in one inside it?"""
        return value in self.homes and level.tree.counter in self.homes[value].counters

    def _tick(self) -> int:
        self._clock += self.SPACING
        return self._clock

    def _read_loop(self, entry: Edge, parent: Level | None) -> Edge:
        """Read the loop that an edge enters, and return its exit."""
        loop = self._loops.loop_of(entry.target)
        assert loop is not None
        back = loop.back_edges[0]
        latch = back.source
        test = comparison_on(back)
        if len(loop.back_edges) > 1 or test is None or len(entry.args) >= self.SPACING // 2:
            raise Refusal(_UNCOUNTED)
        exit = latch.succs[1] if latch.succs[0] is back else latch.succs[0]
        if loop.contains(exit.target) or self._loops.loop_of(latch) is not loop:
            raise Refusal(_BRANCHES)

        tree = For(len(self.levels), self._tick(), latch.terminator.location)
        level = Level(tree, parent)
        self.levels.append(level)
        for param in loop.header.params:
            self.homes[param] = level
        lower = self._read_counters(level, entry, back, test[1:])
        block = loop.header
        while True:
            self._read_block(block, level)
            if block is latch:
                break
            block = self._advance(block, loop, level)
        level.end = self._tick()

        resolve = self.indices.resolve
        for param, first, following in zip(entry.target.params, entry.args, back.args, strict=True):
            if self.indices.known[param] is None:
                level.carried[param] = (resolve(first), resolve(following))
        upper = lower.plus(self._last_iteration(test, tree.counter, lower))
        if any(c not in level.counters[:-1] for c in (*lower.counters(), *upper.counters())):
            raise Refusal("a loop's bound is the last value of another loop's counter")
        self._nest.assumptions.ranges[tree.counter] = Range(lower, upper)
        tree.bounds = [unknown(tree.counter).minus(lower), upper.minus(unknown(tree.counter))]
        return exit

    def _read_counters(
        self, level: Level, entry: Edge, back: Edge, tested: tuple[Value, Value]
    ) -> Polynomial:
        """Describe the parameters that are counters, and return where the tree's counter starts.

        It follows the parameter that is tested, so that `for (j = i; ...)` stays a triangle.
        """
        indices = self.indices
        indices.known.update(dict.fromkeys(entry.target.params))
        found = []
        lower = ZERO
        for param, first, following in zip(entry.target.params, entry.args, back.args, strict=True):
            amount = stride_of(param, following)
            if amount is None or not self._nest.loop.is_invariant(amount):
                continue
            start, stride = indices.of(first), indices.of(amount)
            if start is not None and stride is not None:
                step = stride.offset.scaled(-1 if following.op is ops.SUB else 1)
                found.append((param, start, step))
                if (param in tested or following in tested) and step.times(step) == constant(1):
                    lower = start.offset.times(step)
        iteration = unknown(level.tree.counter).minus(lower)
        for param, start, step in found:
            indices.known[param] = Affine(start.base, start.offset.plus(step.times(iteration)))
        return lower

    def _last_iteration(
        self, test: tuple[Op, Value, Value], counter: int, lower: Polynomial
    ) -> Polynomial:
        """Return the first iteration, counted from 0, in which a test fails."""
        slack = self._slack(test, counter)
        stride = slack.stride(counter)
        step = -stride.constant
        first = slack.substitute(counter, lower)
        if not stride.is_constant() or step <= 0 or any(c > counter for c in slack.counters()):
            raise Refusal(_UNCOUNTED)
        symbolic = first.offset(-first.constant)
        misses = test[0] is ops.NE and (first.constant + 1) % step
        if misses or any(n % step for n in symbolic.terms.values()):
            raise Refusal(_UNCOUNTED)
        last = Polynomial({monomial: n // step for monomial, n in symbolic.terms.items()})
        return last.offset(first.constant // step + 1)

    def _slack(self, test: tuple[Op, Value, Value], counter: int | None) -> Polynomial:
        """Return a polynomial that is negative where a comparison is false.

        "Differs" is read as "is less" or "is greater", whichever `counter` would put an end to.
        """
        op, signed = test[0], test[0] is not ops.ULT and test[0] is not ops.ULE
        low, high = self.indices.exact(test[1], signed), self.indices.exact(test[2], signed)
        if op is ops.EQ or low is None or high is None or low.base is not high.base:
            raise Refusal(_BRANCHES if counter is None else _UNCOUNTED)
        gap = high.offset.minus(low.offset)
        if op is ops.NE:
            gap = gap.scaled(gap.sign() if counter is None else -gap.stride(counter).sign())
        return gap if op is ops.SLE or op is ops.ULE else gap.offset(-1)

    def _span(self, level: Level) -> Polynomial:
        range = self._nest.assumptions.ranges[level.tree.counter]
        return range.upper.minus(range.lower)

    def _read_block(self, block: Block, level: Level) -> None:
        for value in block.instructions():
            self.homes[value] = level
            self.positions[value] = self._tick()

    def _advance(self, block: Block, loop: Loop, level: Level) -> Block:
        """Return the next of the loop's own blocks, after reading any inner loop on the way."""
        is_jump = block.terminator.op is ops.JUMP
        edge = block.succs[0] if is_jump else self._read_guarded_loop(block, loop, level)
        while self._enters_child(edge, loop):
            inner = len(self.levels)
            edge = self._read_loop(edge, level)
            self._nest.assumptions.require(self._span(self.levels[inner]))
        return self._follow(edge, loop)

    def _follow(self, edge: Edge, loop: Loop) -> Block:
        target = edge.target
        if self._loops.loop_of(target) is not loop or target.terminator in self.homes:
            raise Refusal(_BRANCHES)
        for param, arg in zip(target.params, edge.args, strict=True):
            self.indices.same[param] = self.indices.resolve(arg)
        return target

    def _enters_child(self, edge: Edge, loop: Loop) -> bool:
        return any(edge.target is child.header for child in loop.children)

    def _leads_to_child(self, edge: Edge, loop: Loop) -> bool:
        """Does an edge enter an inner loop, itself or through a block that only it reaches?"""
        if self._enters_child(edge, loop):
            return len(edge.target.preds) == 2
        block = edge.target
        is_preheader = len(block.preds) == 1 and block.terminator.op is ops.JUMP
        return is_preheader and self._enters_child(block.succs[0], loop)

    def _read_guarded_loop(self, block: Block, loop: Loop, level: Level) -> Edge:
        """Read the loop that a block branches around, and return the edge that goes on."""
        ways = [edge for edge in block.succs if self._leads_to_child(edge, loop)]
        test = comparison_on(ways[0]) if len(ways) == 1 else None
        if test is None:
            raise Refusal(_BRANCHES)
        entry = ways[0]
        skip = block.succs[1] if entry is block.succs[0] else block.succs[0]
        slack = self._slack(test, None)
        beside = []
        if not self._enters_child(entry, loop):
            self._read_block(self._follow(entry, loop), level)
            beside = entry.target.instructions()
            entry = entry.target.succs[0]
        index = len(self.levels)
        exit = self._read_loop(entry, level)
        inner = self.levels[index]
        if slack != self._span(inner):
            raise Refusal(_BRANCHES)
        if slack.counters() and self._may_be_empty(inner, beside, skip, exit):
            self.guarded.update(beside)
            if test[0] is ops.NE:  # A counter that starts past its limit wraps around to it.
                self._nest.assumptions.require(slack.offset(1))
        else:
            self._nest.assumptions.require(slack)
        return exit

    def _may_be_empty(self, inner: Level, beside: list[Value], skip: Edge, exit: Edge) -> bool:
        """Is skipping a loop the same as running it no times?"""
        if skip.target is not exit.target or any(value.op is ops.STORE for value in beside):
            return False
        pairs = list(inner.carried.values())
        if any(first in beside for first, _ in pairs):
            return False
        resolve = self.indices.resolve
        for before, after in zip(skip.args, exit.args, strict=True):
            skipped, left = resolve(before), resolve(after)
            firsts = [first for first, following in pairs if following is left]
            # Only what is read from the loop's variable can be that variable's first value too.
            is_read = bool(firsts) and self.is_within(left, inner) and not self.indices.of(left)
            if any(first is not skipped for first in (firsts if is_read else [left])):
                return False
        return True
