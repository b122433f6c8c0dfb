"""Control-flow clean-up, to a fixed point by worklist.

    branch %c, left, right                  branch %c, join(1), join(2)
    left:  jump join(1)             =>
    right: jump join(2)

It folds terminators whose outcome is known, removes parameters that always get the same value or
only feed themselves, merges straight chains, and bypasses empty blocks. This extends Clean, from
Cooper and Torczon's "Engineering a Compiler", to block parameters. Parallel edges are legal, so
both arms of a diamond can go. An endless loop stays.
"""

from __future__ import annotations

from collections import deque

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Edge, Value, const
from saphir.ir.module import Function
from saphir.transform.unreachable import remove_unreachable_blocks

# Finding that a whole loop has been cut off takes a sweep, so their number is limited.
_MOST_SWEEPS = 4
_ARGUMENTS_SEARCHED = 12


def clean_cfg(function: Function, analyses: Analyses) -> bool:
    """Keep the empty blocks that gather a loop's entries or back edges: loop passes want them."""
    return _clean(function, analyses, keep_loop_shapes=True)


def flatten_cfg(function: Function, analyses: Analyses) -> bool:
    """Bypass those blocks too, once the loop passes are done."""
    return _clean(function, analyses, keep_loop_shapes=False)


def _clean(function: Function, analyses: Analyses, keep_loop_shapes: bool) -> bool:
    changed = False
    for _ in range(_MOST_SWEEPS):
        cleaner = _Cleaner(analyses, keep_loop_shapes)
        cleaner.run()
        changed |= cleaner.changed
        if cleaner.changed:
            analyses.invalidate()
        if not cleaner.cut_edges or not remove_unreachable_blocks(function, analyses):
            break
    return changed


class _Cleaner:
    __slots__ = (
        "_diagnostics",
        "_function",
        "_keep_loop_shapes",
        "_name",
        "_queue",
        "_queued",
        "_rank",
        "changed",
        "cut_edges",
    )

    def __init__(self, analyses: Analyses, keep_loop_shapes: bool) -> None:
        order = analyses.order()
        self._function = analyses.function
        self._diagnostics = analyses.context.diagnostics
        self._name = "clean-cfg" if keep_loop_shapes else "flatten-cfg"
        self._keep_loop_shapes = keep_loop_shapes
        # First in, first out: a huge switch is then revisited once for all its edges' changes.
        self._queue = deque(order)
        self._queued = set(order)
        self._rank = {block: rank for rank, block in enumerate(order)}
        self.changed = False
        self.cut_edges = False

    def run(self) -> None:
        entry = self._function.entry
        self._collapse_webs()
        while self._queue:
            block = self._queue.popleft()
            self._queued.remove(block)
            if block.removed:
                continue
            if block is not entry:
                if not block.preds:
                    self._delete(block)
                    continue
                self._remove_trivial_params(block)
            self._fold_terminator(block)
            while self._absorb_successor(block):
                self._fold_terminator(block)
            self._bypass_chain(block)

    def _collapse_webs(self) -> None:
        """Look once at each block that closes a cycle. The rest of a web then becomes trivial."""
        for block, rank in self._rank.items():
            if block.params and any(self._rank.get(e.source, -1) >= rank for e in block.preds):
                for param in block.params.copy():
                    only = _only_value_of_web(param)
                    if only is not None:
                        self._replace_param(block, param, only)

    def _revisit(self, block: Block) -> None:
        self.changed = True
        if block not in self._queued:
            self._queued.add(block)
            self._queue.append(block)

    def _revisit_after_losing_edge(self, target: Block) -> None:
        self.cut_edges = True
        self._revisit(target)
        if len(target.preds) == 1:
            self._revisit(target.preds[0].source)

    def _delete(self, block: Block) -> None:
        targets = [edge.target for edge in block.succs]
        self._function.remove_block(block)
        self._diagnostics.count(self._name, "unreachable blocks removed")
        for target in targets:
            self._revisit_after_losing_edge(target)

    def _remove_trivial_params(self, block: Block) -> None:
        for param in block.params.copy():
            only = _only_value(param, block)
            if only is not None:
                self._replace_param(block, param, only)
            elif _only_feeds_itself(param, block):
                self._remove_unused_param(block, param)

    def _remove_unused_param(self, block: Block, param: Value) -> None:
        for edge in block.preds:
            self._revisit(edge.source)  # Its edges may now agree.
            arg = edge.args[param.aux]
            if arg.op is ops.PARAM and arg.block is not None:
                self._revisit(arg.block)
        self._replace_param(block, param, param)

    def _replace_param(self, block: Block, param: Value, value: Value) -> None:
        block.remove_param(param)
        self._diagnostics.count(self._name, "parameters removed")
        for user in param.uses:
            if isinstance(user, Edge):
                self._revisit(user.target)
                self._revisit(user.source)
            elif isinstance(user, Value) and user.op.is_terminator and user.block is not None:
                self._revisit(user.block)
        param.replace_uses(value)
        self.changed = True

    def _fold_terminator(self, block: Block) -> None:
        if block.terminator.op is ops.SWITCH:
            self._fold_switch(block)
        if block.terminator.op is ops.BRANCH:
            condition = block.terminator.args[0]
            if_true, if_false = block.succs
            if condition.op is ops.CONST:
                self._keep_only(block, if_true if condition.aux else if_false)
            elif _agree(if_true, if_false) or _is_impossible(if_false):
                self._keep_only(block, if_true)
            elif _is_impossible(if_true):
                self._keep_only(block, if_false)

    def _keep_only(self, block: Block, kept: Edge) -> None:
        lost = [edge.target for edge in block.succs if edge is not kept]
        test = block.terminator
        if test.args[0].op is ops.CONST:
            message = "removed a test whose outcome is known"
            self._diagnostics.optimized(self._name, message, test.location)
        self._diagnostics.count(self._name, "tests removed")
        block.keep_only(kept)
        self.changed = True
        for target in lost:
            self._revisit_after_losing_edge(target)

    def _fold_switch(self, block: Block) -> None:
        switch = block.terminator
        value, default = switch.args[0], block.succs[0]
        cases: dict[int, Edge] = dict(zip(switch.aux, block.succs[1:], strict=True))
        if value.op is ops.CONST:
            self._keep_only(block, cases.get(value.aux, default))
            return
        cases = {
            case: edge
            for case, edge in cases.items()
            if not _agree(edge, default) and not _is_impossible(edge)
        }
        if not cases:
            self._keep_only(block, default)
            return
        low, high = min(cases), max(cases)
        if high - low < len(cases) and all(_agree(edge, cases[low]) for edge in cases.values()):
            builder = Builder.ahead_of(switch)
            if low == high:
                test = builder.compare(ops.EQ, value, const(value.type, low))
            else:
                distance = builder.binary_const(ops.SUB, value, low)
                test = builder.compare(ops.ULE, distance, const(value.type, high - low))
            switch.op, switch.aux = ops.BRANCH, None
            switch.set_arg(0, test)
            self._keep_edges(block, [cases[low], default])
        elif len(cases) < len(switch.aux):
            switch.aux = tuple(cases)
            self._keep_edges(block, [default, *cases.values()])

    def _keep_edges(self, block: Block, edges: list[Edge]) -> None:
        kept = set(edges)
        for edge in block.succs:
            if edge not in kept:
                edge.detach()
                self._revisit_after_losing_edge(edge.target)
        block.succs = edges
        self.changed = True

    def _absorb_successor(self, block: Block) -> bool:
        if block.terminator.op is not ops.JUMP:
            return False
        edge = block.succs[0]
        successor = edge.target
        if len(successor.preds) != 1 or successor is block:
            return False
        while successor.params:
            self._replace_param(successor, successor.params[-1], edge.args[-1])
        block.remove_terminator()
        for value in successor.instructions():
            value.unlink()
            block.insert(value)
        block.succs, successor.succs = successor.succs, []
        for edge in block.succs:
            edge.source = block
        self._function.remove_block(successor)
        self._diagnostics.count(self._name, "blocks merged")
        self.changed = True
        if block.first is not None and block.first.op is ops.UNREACHABLE:
            for edge in block.preds:
                self._revisit(edge.source)
        return True

    def _bypass_chain(self, block: Block) -> None:
        """Bypass a run of empty blocks from its far end, so that each edge moves only once."""
        chain: dict[Block, None] = {}
        while block not in chain and self._can_bypass(block):
            chain[block] = None
            block = block.succs[0].target
        for empty in reversed(chain):
            if self._can_bypass(empty):
                self._bypass(empty)

    def _can_bypass(self, block: Block) -> bool:
        jump = block.first
        if jump is None or jump.op is not ops.JUMP or block.label is not None or not block.preds:
            return False
        onward = block.succs[0]
        rank = self._rank[block]
        # Bypassing a loop's header would fuse it with the loop inside.
        if onward.target is block or any(self._rank[e.source] >= rank for e in block.preds):
            return False
        if len(block.preds) == 1:
            return True
        if any(_is_used_beyond(param, onward) for param in block.params):
            # A use says nothing about dominance if it may have become unreachable.
            return not self._keep_loop_shapes and not self.cut_edges
        return not self._keep_loop_shapes or self._rank[onward.target] > rank

    def _bypass(self, block: Block) -> None:
        self._remove_trivial_params(block)
        onward = block.succs[0]
        target = onward.target
        for param in block.params:
            if _is_used_beyond(param, onward):
                _move_param(param, onward)
        for edge in block.preds.copy():
            passed = edge.args
            edge.redirect(
                target,
                [
                    passed[arg.aux] if arg.op is ops.PARAM and arg.block is block else arg
                    for arg in onward.args
                ],
            )
            self._revisit(edge.source)
        self._function.remove_block(block)
        self._diagnostics.count(self._name, "empty blocks bypassed")
        self._revisit(target)


def _only_value(param: Value, block: Block) -> Value | None:
    """Return the one value that a parameter can have, if there is only one."""
    only = None
    for edge in block.preds:
        arg = edge.args[param.aux]
        if arg is not only and arg is not param:
            if only is not None:
                return None
            only = arg
    return only or const(param.type, 0)


def _only_value_of_web(param: Value) -> Value | None:
    """In a cycle with several entries, parameters can pass one value round with none trivial.

    See Braun et al., "Simple and Efficient Construction of Static Single Assignment Form", 2013.
    """
    only = None
    budget = _ARGUMENTS_SEARCHED
    web = [param]
    for member in web:
        assert member.block is not None
        for edge in member.block.preds:
            arg = edge.args[member.aux]
            budget -= 1
            if budget < 0:
                return None
            if arg.op is ops.PARAM and arg.block is not None and arg.block.preds:
                if arg not in web:
                    web.append(arg)
            elif only is not None and arg is not only:
                return None
            else:
                only = arg
    return only


def _only_feeds_itself(param: Value, block: Block) -> bool:
    """Longer cycles, and those through instructions, are left to dead code elimination."""
    for user, count in param.uses.items():
        is_onward = isinstance(user, Edge) and user.target is block
        if not is_onward or count > 1 or user.args[param.aux] is not param:
            return False
    return True


def _agree(a: Edge, b: Edge) -> bool:
    return a.target is b.target and a.args == b.args


def _is_impossible(edge: Edge) -> bool:
    first = edge.target.first
    return first is not None and first.op is ops.UNREACHABLE


def _is_used_beyond(param: Value, onward: Edge) -> bool:
    return len(param.uses) > (onward in param.uses)


def _move_param(param: Value, onward: Edge) -> None:
    """Hand a parameter on to the only successor.

    The parameter dominates its uses, so its block dominates the successor, whose other edges can
    only be back edges: they pass the new parameter on unchanged.
    """
    args = onward.args.copy()
    moved = onward.target.add_param(param.type)
    param.replace_uses(moved)
    for edge in onward.target.preds:
        edge.add_arg(moved)
    onward.set_args([*args, param])
