"""Gives each value a register, in one walk over the blocks in reverse postorder.

The spiller has made sure that one is always free, so all that is at stake is the number of copies.
A value takes the register that its preferences point to. Where a constraint cannot be met in
place, a parallel copy goes before the instruction. A block starts with the assignment of its most
frequent predecessor, and the other edges get the copies that make them agree.
"""

from __future__ import annotations

from saphir.analysis.loops import Loop
from saphir.codegen.machine import (
    FREE,
    NO_VALUE,
    RELOAD,
    SPILL,
    Address,
    Constraint,
    Instruction,
    MachineBlock,
    MachineEdge,
    MachineFunction,
    RegisterFile,
)
from saphir.codegen.regalloc.moves import Copy, Place, Sequencer, transfer
from saphir.codegen.regalloc.preferences import ESCAPES, LOCAL, UNUSED, Preferences
from saphir.codegen.regalloc.slots import SpillSlots
from saphir.codegen.regalloc.spill import Residence, claimed_registers

# How far to follow a value through parameters and tied results, in search of a register.
_LONGEST_FLOW = 12


def assign_registers(
    function: MachineFunction,
    registers: RegisterFile,
    residence: Residence,
    preferences: Preferences,
    slots: SpillSlots,
) -> None:
    _Assigner(function, registers, residence, preferences, slots).run()


class _Assigner:
    def __init__(
        self,
        function: MachineFunction,
        registers: RegisterFile,
        residence: Residence,
        preferences: Preferences,
        slots: SpillSlots,
    ) -> None:
        self.function = function
        self.registers = registers
        self.residence = residence
        self.preferences = preferences
        self.slots = slots
        self.sequencer = Sequencer(function, registers)
        self.at_entry: list[dict[int, int]] = []
        self.at_exit: list[dict[int, int]] = []
        # The register that a value had first, or has at the header of the current loop.
        self.home = [FREE] * len(function.classes)
        # The registers that a loop's back edges must fill, which others had better leave alone.
        self.loop_registers: dict[Loop | None, int] = {None: 0}
        self.loops_with_calls: set[Loop] = set()
        self.unentered: set[int] = set()  # The parameters of loops that the walk has yet to reach.
        for block in function.blocks:
            if any(edge.source.id >= block.id for edge in block.preds):
                self.unentered.update(block.params)
            loop = block.loop if preferences.has_call[block.id] else None
            while loop is not None and loop not in self.loops_with_calls:
                self.loops_with_calls.add(loop)
                loop = loop.parent

        # The state within a block.
        self.where: dict[int, int] = {}
        self.occupied = 0
        self.reserved = 0
        self.output: list[Instruction] = []

    def run(self) -> None:
        for block in self.function.blocks:
            self._enter(block)
            self.at_entry.append(self.where.copy())
            self._walk(block)
            self.at_exit.append(self.where)
        for block in self.function.blocks:
            for edge in block.succs:
                self._connect(edge)

    # Choosing.

    def _wanted(self, value: int, fate: int, free: int) -> int:
        """Return the register among `free` that would save `value` a copy, or FREE."""
        if fate != ESCAPES:
            return fate if fate >= 0 and free >> fate & 1 else FREE
        preferences = self.preferences
        crosses_calls = preferences.calls[value] > 0
        for _ in range(_LONGEST_FLOW):
            register = self.home[value]
            if register == FREE and not crosses_calls:
                register = preferences.demanded[value]
            if register != FREE and free >> register & 1:
                return register
            value = preferences.flows_into[value]
            if value < 0:
                break
        return FREE

    def _choose(self, value: int, fate: int, taken: int) -> int:
        register_class = self.function.classes[value]
        free = self.registers.masks[register_class] & ~taken
        if fate != LOCAL:
            register = self._wanted(value, fate, free)
            if register != FREE:
                return register
        saved = self.registers.callee_saved
        if fate == ESCAPES and self.preferences.calls[value] > 0:
            free = free & saved or free
            free = free & ~self.reserved or free
        else:
            free = free & ~self.reserved or free
            free = free & ~saved or free
            free = free & ~self.preferences.avoid[value] or free
        for register in self.registers.order[register_class]:
            if free >> register & 1:
                return register
        raise AssertionError("the spiller left no register free")

    def _put(self, value: int, register: int) -> None:
        self.where[value] = register
        self.occupied |= 1 << register

    def _define(self, value: int, register: int, fate: int) -> None:
        self.where[value] = register
        self.occupied |= 1 << register
        if fate == ESCAPES:
            # What this value flows into follows it, and draws the other arguments along, unless
            # the flow ends in a register that is settled already.
            home, flows_into = self.home, self.preferences.flows_into
            followers: list[int] = []
            while value >= 0 and home[value] == FREE and len(followers) < _LONGEST_FLOW:
                followers.append(value)
                # A loop chooses its own registers, so a flow from outside ends at its header.
                value = -1 if value in self.unentered else flows_into[value]
            if value >= 0 and home[value] != FREE:
                del followers[1:]
            for follower in followers:
                home[follower] = register

    # The start of a block.

    def _enter(self, block: MachineBlock) -> None:
        self.where = {}
        self.occupied = 0
        self.reserved = self.loop_registers.get(block.loop, 0)
        preds = [edge for edge in block.preds if edge.source.id < block.id]
        if len(preds) > 1:
            preds.sort(key=lambda edge: -edge.frequency)
        in_registers = self.residence.register_params
        values = self.residence.at_entry[block.id]
        params = [param for param in block.params if param in in_registers]
        is_header = block.loop not in self.loop_registers

        if is_header:
            self._enter_loop(block, values + params, self._arrivals(preds[0]))
        elif preds:
            before = self.at_exit[preds[0].source.id]
            for value in values:
                if value in before:
                    self._put(value, before[value])
            if len(self.where) < len(values) + len(params):
                self._enter_join(values + params, preds)

        for value in values + params:
            if value not in self.where:
                self._put(value, self._choose(value, ESCAPES, self.occupied))
        self.unentered.difference_update(block.params)
        for value in params:  # All are settled first, since one may flow into another.
            self.home[value] = self.where[value]
        for value in params:
            self.home[value] = FREE
            self._define(value, self.where[value], ESCAPES)
        if is_header:
            self.reserved = self.loop_registers[block.loop] = self.occupied
            for value, register in self.where.items():
                self.home[value] = register

    def _arrivals(self, edge: MachineEdge) -> dict[int, int]:
        """Return the registers in which an edge brings its values and its target's parameters."""
        before = self.at_exit[edge.source.id]
        arrivals = before.copy()
        for param, arg in zip(edge.target.params, edge.args, strict=True):
            if arg in before:
                arrivals[param] = before[arg]
        return arrivals

    def _enter_join(self, values: list[int], preds: list[MachineEdge]) -> None:
        for value in values:
            # A value on its way round a loop goes straight to the register that awaits it.
            register = self.home[value]
            if register == FREE and self.preferences.flows_into[value] >= 0:
                register = self._wanted(value, ESCAPES, self.reserved)
            awaited = register != FREE and (self.reserved & ~self.occupied) >> register & 1
            if awaited and value not in self.where:
                self._put(value, register)
        for edge in preds[:4]:
            arrivals = self._arrivals(edge)
            for value in values:
                if value in arrivals and value not in self.where:
                    self._keep(value, arrivals[value], self.occupied)

    def _enter_loop(self, header: MachineBlock, values: list[int], before: dict[int, int]) -> None:
        """Suit the registers to the loop, since copies on the way in are cheap."""
        calls, saved = self.preferences.calls, self.registers.callee_saved
        if header.loop in self.loops_with_calls:
            classes, masks = self.function.classes, self.registers.masks
            crossing = [v for v in values if calls[v] > 0 and masks[classes[v]] & saved]
            crossing.sort(key=lambda value: -calls[value])
            room = [(mask & saved).bit_count() for mask in masks]
            for value in crossing.copy():
                room[classes[value]] -= 1
                if room[classes[value]] < 0:
                    crossing.remove(value)
            for value in crossing:
                if value in before:
                    self._keep(value, before[value], self.occupied | ~saved)
            for value in crossing:
                if value not in self.where:
                    self._put(value, self._choose(value, ESCAPES, self.occupied | ~saved))
        for value in header.params:
            demanded = self.preferences.demanded[value]
            if demanded != FREE and not calls[value] and value in values:
                self._keep(value, demanded, self.occupied | self.preferences.avoid[value])
        for value in values:
            if value in before and value not in self.where:
                self._keep(value, before[value], self.occupied | self.preferences.avoid[value])
        for value in values:
            if value not in self.where:
                mask = self.registers.masks[self.function.classes[value]] & ~self.occupied
                mask = mask & ~self.preferences.avoid[value] or mask
                self._put(value, self._choose(value, ESCAPES, ~mask))

    def _keep(self, value: int, register: int, taken: int) -> None:
        if not taken >> register & 1:
            self._put(value, register)

    # Within a block.

    def _walk(self, block: MachineBlock) -> None:
        where = self.where
        output = self.output = []
        steps = self.preferences.steps[block.id]
        for instruction, (dying, fates) in zip(block.instructions, steps, strict=True):
            form, defs, constraint = instruction.form, instruction.defs, instruction.constraint
            taken = 0
            if constraint is not None:
                taken = self._satisfy(instruction, constraint, dying)
            else:
                instruction.use_regs = [where[value] for value in instruction.uses]
            tied = self._tie(instruction, dying, fates[0], taken) if form.tied else FREE

            if constraint is not None and constraint.early:
                taken |= self.occupied
            for value in dying:
                self.occupied &= ~(1 << where.pop(value))
            if defs:
                fixed = () if constraint is None else constraint.defs
                def_regs = instruction.def_regs = []
                for index, value in enumerate(defs):
                    if index == 0 and tied != FREE:
                        register = tied
                    elif index < len(fixed) and fixed[index] != FREE:
                        register = fixed[index]
                    else:
                        register = self._choose(value, fates[index], self.occupied | taken)
                    def_regs.append(register)
                    self._define(value, register, fates[index])
                if UNUSED in fates:
                    for value, fate in zip(defs, fates, strict=True):
                        if fate == UNUSED:
                            self.occupied &= ~(1 << where.pop(value))

            if form is SPILL:
                value = instruction.uses[0]
                size = self.function.sizes[value]
                output.append(transfer(self.slots.of(value), instruction.use_regs[0], size))
            elif form is RELOAD:
                size = self.function.sizes[defs[0]]
                output.append(transfer(instruction.def_regs[0], self.slots.of(defs[0]), size))
            else:
                if instruction.spilled != NO_VALUE:
                    instruction.address = Address(slot=self.slots.of(instruction.spilled))
                output.append(instruction)
        block.instructions = output

    def _tie(self, instruction: Instruction, dying: list[int], fate: int, taken: int) -> int:
        """Return the register of a two-address result, having copied the first use there."""
        uses, regs, result = instruction.uses, instruction.use_regs, instruction.defs[0]
        if instruction.form.commutative and uses[1] in dying:
            both = 1 << regs[0] | 1 << regs[1]
            if uses[0] not in dying or self._wanted(result, fate, both) == regs[1]:
                uses[0], uses[1] = uses[1], uses[0]
                regs[0], regs[1] = regs[1], regs[0]
                instruction.form = instruction.form.swapped()
        if uses[0] not in dying:
            # If a loop awaits the result in the operand's register, it is the operand that moves.
            may_stay = instruction.constraint is None and self.reserved >> regs[0] & 1
            is_awaited = may_stay and self._wanted(result, fate, 1 << regs[0]) == regs[0]
            mover, mover_fate = (uses[0], LOCAL) if is_awaited else (result, fate)
            register = self._choose(mover, mover_fate, self.occupied | taken)
            self.output.append(transfer(register, regs[0], self.function.sizes[uses[0]]))
            if is_awaited:
                self._put(mover, register)
            else:
                regs[0] = register
        return regs[0]

    def _satisfy(self, instruction: Instruction, constraint: Constraint, dying: list[int]) -> int:
        """Move the uses into place and the bystanders away. Return the claimed registers."""
        where, uses = self.where, instruction.uses
        claimed = claimed_registers(constraint)
        overwritten = constraint.clobbers
        for register in constraint.defs:
            if register != FREE:
                overwritten |= 1 << register
        fixed = constraint.uses + (FREE,) * (len(uses) - len(constraint.uses))
        demands = {r: value for value, r in zip(uses, fixed, strict=True) if r != FREE}
        free_uses = [value for value, r in zip(uses, fixed, strict=True) if r == FREE]
        copies: list[Copy] = [(register, where[v], v) for register, v in demands.items()]
        demanded = sum([1 << register for register in demands])

        # Values that live on have first pick. A dying use may sit where the results will go.
        survivors = [value for value in where if value not in dying]
        last_uses = [value for value in dying if value in free_uses]
        strict = constraint.early or instruction.form.tied
        settled = 0
        for values, unsafe in ((survivors, overwritten), (last_uses, overwritten * strict)):
            displaced = []
            for value in values:
                register = where[value]
                if (unsafe | settled) >> register & 1 or demands.get(register, value) != value:
                    displaced.append(value)
                else:
                    settled |= 1 << register
            for value in displaced:
                taken = settled | unsafe | demanded
                free = self.registers.masks[self.function.classes[value]] & ~taken
                free = free & ~self.occupied or free  # An empty register makes no cycle.
                register = self._choose(value, LOCAL if value in dying else ESCAPES, ~free)
                copies.append((register, where[value], value))
                where[value] = register
                settled |= 1 << register
        for register, value in demands.items():
            if value in dying and value not in last_uses:
                where[value] = register

        self.sequencer.sequence(copies, settled | self.registers.callee_saved, self.output)
        instruction.use_regs = [
            where[value] if r == FREE else r for value, r in zip(uses, fixed, strict=True)
        ]
        self.occupied = settled
        return claimed

    # Edges.

    def _connect(self, edge: MachineEdge) -> None:
        target = edge.target
        before, after = self.at_exit[edge.source.id], self.at_entry[target.id]
        copies: list[Copy] = []
        occupied = 0
        for value in self.residence.at_entry[target.id]:
            register = after[value]
            occupied |= 1 << register
            if before.get(value) != register:
                copies.append((register, self._find(value, before), value))
        for value in self.residence.stores.get(edge, ()):
            copies.append((self.slots.of(value), before[value], value))
        for param, arg in zip(target.params, edge.args, strict=True):
            if param in after:
                copies.append((after[param], self._find(arg, before), arg))
            elif param in self.residence.memory_params:
                copies.append((self.slots.of(param), self._find(arg, before), arg))
        if copies:
            # To save a callee-saved register just as a spare pays only if the edge runs often.
            if edge.frequency <= 1:
                occupied |= self.registers.callee_saved
            self.sequencer.sequence(copies, occupied, edge.moves)

    def _find(self, value: int, held: dict[int, int]) -> Place | None:
        if value in held:
            return held[value]
        return None if value in self.function.recipes else self.slots.of(value)
