"""Insertion: making anticipated values available, so that their computations become redundant.

At a join, a value that some edges have is computed on the others, and arrives as a new parameter.
At a fork, a value that every successor computes is hoisted. Either makes a new leader, which may
make the value partly available at another join, so the rounds repeat until nothing changes.

The paper inserts wherever it can, operands first. Here each insertion must pay. A cheap value that
does not pay alone may still go together with a user that does, as an index goes with its load.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.ops import LOAD
from saphir.opt.pre.anticipated import SWEEPS, Anticipated
from saphir.opt.pre.available import Available
from saphir.opt.pre.costs import (
    COPY,
    FORWARDING,
    JUMP,
    RECURRENCE,
    SPILL,
    UNFOLD,
    Registers,
    cost,
    is_folded_load,
    is_free,
)
from saphir.opt.pre.numbers import Number, Numbers
from saphir.transform.edges import split_edge

_ROUNDS = 3
_LARGEST_GROUP = 12
_LEAST_GAIN = 0.05  # In instructions, each time that the join runs.


class Inserter:
    __slots__ = (
        "_analyses",
        "_anticipated",
        "_available",
        "_known_registers",
        "_numbers",
        "_on_credit",
        "_waiting",
    )

    def __init__(
        self,
        analyses: Analyses,
        numbers: Numbers,
        available: Available,
        anticipated: dict[Block, Anticipated],
    ) -> None:
        self._analyses = analyses
        self._numbers = numbers
        self._available = available
        self._anticipated = anticipated
        self._known_registers: Registers | None = None
        # The code for each critical edge. Splitting waits, so that the trees stay true.
        self._waiting: dict[Edge, dict[Number, Value]] = {}
        # Parameters that were made for a computation further on. The joins on the way there must
        # pass them along whatever the price, or some path would compute the value twice.
        self._on_credit: set[Value] = set()

    def insert(self) -> bool:
        order = self._analyses.order()
        changed = False
        for block in reversed(order):  # Upwards, so that a value can leave a nest of forks.
            if len(block.succs) > 1:
                changed |= self._hoist_into(block)
        joins = [block for block in order if len(block.preds) > 1 and self._anticipated[block]]
        for round in range(_ROUNDS + SWEEPS):
            progress = False
            for join in joins:
                for number in _operands_first(self._anticipated[join]):
                    progress |= self._consider(number, join, may_start=round < _ROUNDS)
            if not progress:
                break
            changed = True
        return changed

    def split_edges(self) -> None:
        """Place the code that waits on critical edges, unless a later round has supplied it."""
        for edge, instructions in self._waiting.items():
            block = None
            for number, instruction in instructions.items():
                leader = self._available.at_exit(number, edge.source)
                if leader is not None:
                    instruction.replace_uses(leader)
                    instruction.set_args([])
                else:
                    block = block or split_edge(edge)
                    block.insert(instruction, block.terminator)
            if block is not None:
                self._analyses.invalidate()
                self._analyses.context.diagnostics.count("pre", "edges split")

    def _consider(self, number: Number, join: Block, may_start: bool) -> bool:
        """Give a join a parameter for a value, if that value is partly available and pays."""
        if self._available.at_entry(number, join) is not None:
            return False
        leaders = [self._leader_on(edge, number) for edge in join.preds]
        if not any(leaders):
            return False
        group = self._with_operands(number, join)
        if group is None:
            return False
        if self._on_credit.isdisjoint(leaders) and not (may_start and self._pays(group, join)):
            return False
        if not self._analyses.allows(number.model):
            return False
        for member in group:
            self._add_param(member, join)
        message = f"removed a partially redundant {number.model.op}"
        self._analyses.context.diagnostics.optimized("pre", message, number.model.location)
        return True

    def _leader_on(self, edge: Edge, number: Number) -> Value | None:
        """Return what holds a value of the edge's target as control passes along the edge."""
        translation = self._numbers.translate(number, edge)
        leader = self._available.at_exit(translation, edge.source)
        if leader is None and edge in self._waiting:
            return self._waiting[edge].get(translation)
        return leader

    def _with_operands(self, number: Number, block: Block) -> list[Number] | None:
        """List what must be moved above a block for a value to be, operands first."""
        needed = [number]
        for user in needed:
            for operand in user.operands:
                if operand not in needed and self._available.at_entry(operand, block) is None:
                    if not is_free(operand.model) and operand not in self._anticipated[block]:
                        return None
                    needed.append(operand)
            if len(needed) > _LARGEST_GROUP:
                return None
        return _operands_first({n: 0 for n in needed if not is_free(n.model)})

    def _pays(self, group: list[Number], join: Block) -> bool:
        registers = self._registers()
        # An operand that only the group uses needs no register of its own, and if it is a load,
        # perhaps no instruction either.
        kept = [n for n in group if n is group[-1] or len(self._first_use(n, join).uses) > 1]
        folded = [n for n in group if is_folded_load(self._first_use(n, join))]
        work = sum([cost(n.model) for n in group if n in kept or n not in folded])
        unfolding = UNFOLD * len([n for n in kept if n in folded])
        gain = total = 0.0
        for edge in join.preds:
            last = self._leader_on(edge, group[-1])
            saved = (0.0 if last is None else work) - unfolding
            if (last is None or last.id < 0) and self._needs_splitting(edge):
                saved -= JUMP
            price = 0.0
            for number in group if last is None else kept:
                leader = self._leader_on(edge, number)
                if leader is not None:
                    price += registers.price(leader, edge)
                    saved -= 0.0 if last is None else self._cost_of_passing(leader, number, edge)
            frequency = registers.frequency(edge)
            # Frequencies are guesses, so a spill must pay on its own edge.
            if price > max(saved * frequency, 0):
                return False
            gain += saved * frequency - price
            total += frequency
        return gain > _LEAST_GAIN * total

    def _needs_splitting(self, edge: Edge) -> bool:
        return len(edge.source.succs) > 1 and edge not in self._waiting

    def _first_use(self, number: Number, join: Block) -> Value:
        """Return the instruction that a parameter would replace, or one like it."""
        return self._available.at_exit(number, join) or number.model

    def _cost_of_passing(self, leader: Value, number: Number, edge: Edge) -> float:
        if leader.id < 0:
            return COPY
        if number.model.op is LOAD and self._numbers.translate(number, edge).model.op is not LOAD:
            return -RECURRENCE if self._is_rotated(number, edge) else -FORWARDING
        return COPY * self._is_rotated(number, edge) + UNFOLD * is_folded_load(leader)

    def _is_rotated(self, number: Number, edge: Edge) -> bool:
        """Would the value come from the last iteration, and so overlap the next one's?"""
        is_back_edge = self._analyses.dominators().dominates(edge.target, edge.source)
        return is_back_edge and self._numbers.translate(number, edge) is not number

    def _add_param(self, number: Number, join: Block) -> None:
        flags = self._anticipated[join][number]
        args = []
        for edge in join.preds:
            leader = self._leader_on(edge, number)
            if leader is not None:
                self._registers().buy(leader, edge)
            args.append(leader or self._compute_on(edge, number, flags))
        param = join.add_param(number.model.type)
        for edge, arg in zip(join.preds, args, strict=True):
            edge.add_arg(arg)
        if self._available.at_exit(number, join) is None:
            self._on_credit.add(param)
        self._available.add(number, param, join)
        self._analyses.context.diagnostics.count("pre", "parameters added")

    def _compute_on(self, edge: Edge, number: Number, flags: int) -> Value:
        """Emit a value of the edge's target on the edge. Only free operands can be missing."""
        args = [self._leader_on(edge, n) or self._compute_on(edge, n, 0) for n in number.operands]
        instruction = self._copy(number, args, flags)
        translation = self._numbers.translate(number, edge)
        if len(edge.source.succs) == 1:
            self._append(edge.source, translation, instruction)
        else:
            self._waiting.setdefault(edge, {})[translation] = instruction
        return instruction

    def _hoist_into(self, fork: Block) -> bool:
        """Compute once, ahead of a fork, what each of its arms computes first thing."""
        arms = [edge.target for edge in fork.succs]
        if any(len(arm.preds) > 1 or arm.params for arm in arms):
            return False
        changed = False
        for number in _operands_first(self._anticipated[arms[0]]):
            flags = -1
            for arm in arms:
                leader = self._available.at_exit(number, arm)
                if number not in self._anticipated[arm] or not leader or leader.block is not arm:
                    break
                flags &= self._anticipated[arm][number]
            else:
                changed |= self._hoist(number, fork, flags)
        return changed

    def _hoist(self, number: Number, fork: Block, flags: int) -> bool:
        if self._with_operands(number, fork.succs[0].target) != [number]:
            return False
        instruction = number.model
        if cost(instruction) <= SPILL:
            # Hoisting saves space and no time, so it must not cost a spill or a copy. An argument,
            # such as a counter's next value, can take its parameter's register only if made late.
            is_argument = any(isinstance(user, Edge) for user in instruction.uses)
            if is_argument or not self._registers().has_room(instruction, fork):
                return False
        self._registers().hold(self._compute_in(fork, number, flags), fork)
        diagnostics = self._analyses.context.diagnostics
        message = f"hoisted the {instruction.op} that every arm computes"
        diagnostics.optimized("pre", message, instruction.location)
        diagnostics.count("pre", "instructions hoisted")
        return True

    def _compute_in(self, block: Block, number: Number, flags: int) -> Value:
        available = self._available
        args = [
            available.at_exit(n, block) or self._compute_in(block, n, 0) for n in number.operands
        ]
        instruction = self._copy(number, args, flags)
        self._append(block, number, instruction)
        return instruction

    def _copy(self, number: Number, args: list[Value], flags: int) -> Value:
        model = number.model
        self._analyses.context.diagnostics.count("pre", "instructions inserted")
        function = self._analyses.function
        return function.new_value(model.op, model.type, args, model.aux, flags, model.location)

    def _append(self, block: Block, number: Number, instruction: Value) -> None:
        block.insert(instruction, block.terminator)
        self._numbers.adopt(instruction, number, block)
        self._available.add(number, instruction, block)

    def _registers(self) -> Registers:
        """Most functions have no candidate, and never need liveness or frequencies."""
        if self._known_registers is None:
            self._known_registers = Registers(self._analyses)
        return self._known_registers


def _operands_first(values: Anticipated) -> list[Number]:
    return sorted(values, key=lambda number: number.id)
