"""Sparse conditional constant propagation.

    loop(i32 %mode):                            loop:
      %odd = ne i32 %mode, 1                      jump next
      branch %odd, change, next(%mode)    =>    next:
    change: jump next(2)                          branch %more, loop, done
    next(i32 %m):
      branch %more, loop(%m), done              ; entered by `jump loop(1)`

Folding alone cannot start here: `%mode` is 1 only if `change` never runs, and that never runs only
if `%mode` is 1. So assume that no edge is taken and no value varies, and give way only to evidence
(Wegman and Zadeck, "Constant Propagation with Conditional Branches", 1991).
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.graph import TRUE, Block, Edge, Value, const
from saphir.ir.module import Function
from saphir.ir.ops import CONST
from saphir.ir.semantics import Undefined, evaluate
from saphir.opt.simplify import edge_for
from saphir.transform.unreachable import remove_unreachable_blocks

# The operands that decide a result alone.
_ABSORBING = {ops.AND: 0, ops.MUL: 0, ops.OR: -1}


def propagate_constants(function: Function, analyses: Analyses) -> bool:
    order = analyses.order()
    if not _carries_values_around_cycle(order):
        return False
    solver = _Solver(function)
    diagnostics = analyses.context.diagnostics
    constants = [(value, state) for value, state in solver.states.items() if state is not value]
    constants = [(value, state) for value, state in constants if analyses.allows(value)]
    for value, constant in constants:
        value.replace_uses(constant)
        if value.op is ops.PARAM:
            assert value.block is not None
            value.block.remove_param(value)
        else:
            value.remove()
    folded = 0
    for block in order:
        taken = [edge for edge in block.succs if edge in solver.taken]
        if len(taken) == 1 and len(block.succs) > 1 and analyses.allows(block.terminator):
            diagnostics.optimized(
                "sccp", "the branch always goes one way", block.terminator.location
            )
            block.keep_only(taken[0])
            folded += 1
    if folded:
        analyses.invalidate()
        remove_unreachable_blocks(function, analyses)
    diagnostics.count("sccp", "constants found", len(constants))
    diagnostics.count("sccp", "branches folded", folded)
    return bool(constants or folded)


def _carries_values_around_cycle(order: list[Block]) -> bool:
    """Without a cycle there is nothing to assume, and `simplify` finds the same constants."""
    seen = set()
    for block in order:
        if block.params and any(edge.source not in seen for edge in block.preds):
            return True
        seen.add(block)
    return False


class _Solver:
    """A value's state only moves down: from absent, to a constant or a symbol, to itself."""

    __slots__ = ("_changed", "_decided", "_reached", "_ready", "states", "taken")

    def __init__(self, function: Function) -> None:
        self.states = {param: param for param in function.entry.params}
        self.taken: set[Edge] = set()
        self._reached = {function.entry}
        self._ready = [function.entry]
        self._changed: list[Value] = []
        self._decided: set[Value] = set()  # The branches and switches that go one way so far.
        while self._ready or self._changed:
            if self._changed:
                self._tell_users(self._changed.pop())
            else:
                self._visit_block(self._ready.pop())

    def _visit_block(self, block: Block) -> None:
        for instruction in block.instructions():
            self._visit(instruction, block)

    def _tell_users(self, value: Value) -> None:
        for user, count in value.uses.items():
            if isinstance(user, Edge):
                index = -1
                for _ in range(count if user in self.taken else 0):
                    index = user.args.index(value, index + 1)
                    self._meet(user.target.params[index], self.states[value])
            elif isinstance(user, Value) and self._is_assumed(user):
                assert user.block is not None
                self._visit(user, user.block)

    def _is_assumed(self, instruction: Value) -> bool:
        """Has the instruction been visited, and found to have only one outcome?"""
        state = self.states.get(instruction, instruction)
        return state is not instruction or instruction in self._decided

    def _visit(self, instruction: Value, block: Block) -> None:
        if instruction.op.is_terminator:
            self._follow(instruction, block)
        elif instruction.op.is_pure and not instruction.type.is_vector:
            self._meet(instruction, self._evaluate(instruction))
        else:
            for result in (instruction, *instruction.results):
                self.states[result] = result

    def _state(self, value: Value) -> Value:
        """Definitions dominate their uses, so an operand has been visited before its user."""
        return value if value.id < 0 else self.states[value]

    def _meet(self, value: Value, state: Value) -> None:
        old = self.states.get(value)
        new = state if state.id < 0 and (old is None or old is state) else value
        if new is not old:
            self.states[value] = new
            if old is not None:
                self._changed.append(value)

    def _evaluate(self, instruction: Value) -> Value:
        op, type = instruction.op, instruction.type
        args = [self._state(arg) for arg in instruction.args]
        if op is ops.SELECT and (args[0].op is CONST or args[1] is args[2]):
            return args[1] if args[0] is TRUE else args[2]
        if op in _ABSORBING and const(type, _ABSORBING[op]) in args:
            return const(type, _ABSORBING[op])
        for arg in args:
            if arg.op is not CONST:
                return instruction
        patterns = [arg.aux for arg in args]
        try:
            return const(type, evaluate(op, type, args[-1].type, patterns, 0, instruction.aux))
        except Undefined:
            return instruction

    def _follow(self, terminator: Value, block: Block) -> None:
        edges = block.succs
        if terminator.op is ops.BRANCH or terminator.op is ops.SWITCH:
            tested = self._state(terminator.args[0])
            if tested.op is CONST:
                edges = [edge_for(block, tested.aux)]
                self._decided.add(terminator)
            else:
                self._decided.discard(terminator)
        for edge in edges:
            if edge not in self.taken:
                self.taken.add(edge)
                for param, arg in zip(edge.target.params, edge.args, strict=True):
                    self._meet(param, self._state(arg))
                if edge.target not in self._reached:
                    self._reached.add(edge.target)
                    self._ready.append(edge.target)
