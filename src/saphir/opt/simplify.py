"""Simplification: constant folding and the rules of `simplify.rules`, until none applies.

    %a = add i32 %x, 1
    %b = add i32 %a, 2              %b = add i32 %x, 3
    %c = flt f64 %y, %z       =>    %c = flt f64 %y, %z
    %d = xor i1 %c, true            branch %c, no, yes
    branch %d, yes, no

One sweep in reverse postorder sees every operand before its users, so it does nearly all the work,
and deletes what falls dead on the way. A worklist follows up the news that travels backwards: a
loop's parameter proves trivial, or a value is left with a single use.
"""

from __future__ import annotations

from saphir.analysis.dominators import Dominators
from saphir.analysis.manager import Analyses
from saphir.ir.builder import Builder
from saphir.ir.graph import TRUE, Block, Edge, Value
from saphir.ir.module import Function
from saphir.ir.ops import BRANCH, CONST, PARAM, RESULT, SWITCH, XOR
from saphir.opt.folding import Folder
from saphir.transform.unreachable import remove_unreachable_blocks

# A further sweep is needed only when news from a back edge decides a branch.
_MOST_SWEEPS = 4


def simplify(function: Function, analyses: Analyses) -> bool:
    return Simplifier(function, analyses).run(analyses.order())


class Simplifier:
    """Value numbering extends this through `enter`, `prepare` and `reuse`."""

    def __init__(self, function: Function, analyses: Analyses, name: str = "simplify") -> None:
        self.name = name
        self.function = function
        self.analyses = analyses
        self.changed = False
        self._folder = Folder(Builder(function.entry), analyses.context.options.pic)
        self._work: dict[Value, None] = {}
        self._lost_edges = False
        self._dominators: Dominators | None = None

    def run(self, order: list[Block]) -> bool:
        """`order` has each block after its dominators, and after its predecessors if it can."""
        simplifier = self
        for _ in range(_MOST_SWEEPS):
            simplifier._sweep(order)
            again = simplifier._drain()
            self.changed |= simplifier.changed
            if not again:
                break
            simplifier = Simplifier(self.function, self.analyses, self.name)
            order = self.analyses.order()
        return self.changed

    def enter(self, block: Block) -> None:
        """Called as the sweep comes to a block."""

    def prepare(self, value: Value) -> None:
        """Called before the sweep tries the rules on an instruction."""

    def reuse(self, value: Value) -> Value | None:
        """Return a replacement for an instruction to which no rule applies, or None."""
        return None

    def replace(self, value: Value, replacement: Value) -> None:
        self.analyses.context.diagnostics.count(self.name, "values replaced")
        value.replace_uses(replacement)
        self.delete(value)

    def delete(self, value: Value) -> None:
        """Remove an instruction or a parameter, and the instructions that only it needed."""
        self.changed = True
        if value.op is PARAM:
            assert value.block is not None
            operands = [edge.args[value.aux] for edge in value.block.preds]
            value.block.remove_param(value)
        else:
            operands = value.args
            value.remove()
        self._delete_unused(operands)

    def _may_replace(self, value: Value, replacement: Value) -> bool:
        if self.analyses.allows(value):
            return True
        self._delete_unused([replacement])  # A rule has already made it.
        self._work.clear()  # Or the value would come up again, and again.
        return False

    def _delete_unused(self, values: list[Value]) -> None:
        while values:
            value = values.pop()
            op, block = value.op, value.block
            if block is None or op.has_effect or op is RESULT:
                continue
            if not value.uses:
                if op is not PARAM:
                    values += value.args
                    value.remove()
                elif block.preds:
                    self._work[value] = None
            elif op.is_pure and len(value.uses) == 1:
                # The last user may now match a rule that asks for a single use.
                for user in value.uses:
                    if isinstance(user, Value) and user.op.is_pure:
                        self._work[user] = None

    def _sweep(self, order: list[Block]) -> None:
        reached = [False] * self.function.block_count
        reached[self.function.entry.id] = True
        for block in order:
            if reached[block.id]:
                self._sweep_block(block)
                for edge in block.succs:
                    reached[edge.target.id] = True
            elif self._is_cut_off(block):
                # Its edges go at once, so that the joins ahead see only their live arguments.
                self.function.remove_block(block)
        if self._lost_edges:
            self.analyses.invalidate()
            remove_unreachable_blocks(self.function, self.analyses)

    def _is_cut_off(self, block: Block) -> bool:
        """No live block has led here so far. In an irreducible loop, one still might."""
        if not block.preds:
            return True
        if self._dominators is None:
            self.analyses.invalidate()
            self._dominators = self.analyses.dominators()
        tree = self._dominators
        return not tree.is_reachable(block) or all(
            tree.dominates(block, edge.source) for edge in block.preds
        )

    def _sweep_block(self, block: Block) -> None:
        if block.preds:
            for param in block.params[::-1]:
                only = _only_argument(param, block)
                if only is not None:
                    self.replace(param, only)
        self.enter(block)
        fold = self._folder.fold
        value = block.first
        while value is not None:
            if not value.uses and not value.op.has_effect:
                following = value.next
                self.delete(value)
            else:
                self.prepare(value)
                previous = value.prev
                replacement = fold(value) or self.reuse(value)
                if replacement is None or not self._may_replace(value, replacement):
                    value = value.next
                    continue
                # Go on with the first of the new instructions, if there are any.
                following = block.first if previous is None else previous.next
                if following is value:
                    following = value.next
                self.replace(value, replacement)
            value = following
        if block.terminator.args:
            self._fold_terminator(block)

    def _straighten_branch(self, block: Block) -> None:
        """Swap the edges of a branch on a negation."""
        branch = block.terminator
        if branch.op is BRANCH:
            tested = branch.args[0]
            if tested.op is XOR and tested.args[1] is TRUE:
                branch.set_arg(0, tested.args[0])
                block.succs.reverse()
                self._delete_unused([tested])
                self.analyses.invalidate()
                self.changed = True

    def _fold_terminator(self, block: Block) -> None:
        self._straighten_branch(block)
        taken = _edge_taken(block)
        if taken is not None:
            operands = [arg for edge in block.succs for arg in edge.args]
            diagnostics, location = self.analyses.context.diagnostics, block.terminator.location
            diagnostics.optimized(self.name, "the branch always goes one way", location)
            diagnostics.count(self.name, "branches folded")
            block.keep_only(taken)
            self._delete_unused(operands)
            self.changed = self._lost_edges = True

    def _drain(self) -> bool:
        """Revisit the parameters and whatever has had news. Is a branch now decided?"""
        decided = False
        for joined in self.analyses.order()[1:]:
            for param in joined.params:
                self._work[param] = None
        while self._work:
            batch, self._work = self._work, {}
            for value in batch:
                block = value.block
                if block is None:
                    continue
                if value.op.is_terminator:
                    self._straighten_branch(block)
                    decided = decided or _edge_taken(block) is not None
                elif value.op is PARAM and not value.uses:
                    self.delete(value)
                else:
                    self._revisit(value, block)
        return decided

    def _revisit(self, value: Value, block: Block) -> None:
        work = self._work
        previous = value.prev
        is_param = value.op is PARAM
        replacement = _only_argument(value, block) if is_param else self._folder.fold(value)
        if replacement is None or not self._may_replace(value, replacement):
            return
        new = None if is_param else block.first if previous is None else previous.next
        while new is not None and new is not value:
            work[new] = None
            new = new.next
        for user in value.uses:
            if isinstance(user, Value):
                work[user] = None
            elif isinstance(user, Edge):
                index = -1
                for _ in range(value.uses[user]):
                    index = user.args.index(value, index + 1)
                    work[user.target.params[index]] = None
        self.replace(value, replacement)


def _only_argument(param: Value, block: Block) -> Value | None:
    """Return the one value, other than itself, that a parameter ever receives."""
    index = param.aux
    only = None
    for edge in block.preds:
        arg = edge.args[index]
        if arg is not only and arg is not param:
            if only is not None:
                return None
            only = arg
    return only


def _edge_taken(block: Block) -> Edge | None:
    """Return the edge that a branch or a switch on a constant takes."""
    terminator = block.terminator
    op = terminator.op
    if (op is not BRANCH and op is not SWITCH) or terminator.args[0].op is not CONST:
        return None
    return edge_for(block, terminator.args[0].aux)


def edge_for(block: Block, pattern: int) -> Edge:
    """Return the edge that a block's branch or switch takes when it tests this pattern."""
    terminator = block.terminator
    if terminator.op is BRANCH:
        return block.succs[0 if pattern else 1]
    return block.succs[terminator.aux.index(pattern) + 1 if pattern in terminator.aux else 0]
