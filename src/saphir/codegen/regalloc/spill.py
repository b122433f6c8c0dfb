"""Decides which values are in registers at each point, so that they always fit.

Within a block this is Belady's rule: when a register is needed, evict the value whose next use is
furthest away. Each block starts with what its predecessors mostly have in registers, and a loop
starts with what the loop needs and has room for, so that reloads move out of it. Edges make up the
difference (Braun and Hack, "Register Spilling and Live-Range Splitting for SSA-Form Programs",
2009).

A value is stored where it is evicted, or once at its definition if that runs less often. A reload
defines the same virtual register again, so there is no SSA form to repair. Constants are never
stored: their recipes run in place of a reload. An instruction that can read memory needs no reload
either.
"""

from __future__ import annotations

from saphir.analysis.loops import Loop
from saphir.codegen.machine import (
    FREE,
    INTEGER,
    NO_VALUE,
    RELOAD,
    SPILL,
    Constraint,
    Instruction,
    MachineBlock,
    MachineEdge,
    MachineFunction,
    RegisterFile,
)
from saphir.codegen.regalloc.next_use import NextUses, distance

_NEVER = float("inf")
# A value this urgent at a loop header is used before anything could evict it.
_IMMINENT = 0.9
# The share of a loop's iterations that may run short of registers.
_TOLERATED = 0.3
# A callee-saved register costs a push and a pop per call of the function. Where calls are rarer
# than this, it is cheaper to spill around them.
_RARE_CALLS = 0.6
# A value is worth reloading, rather than reading in place, if its next use is this near.
_SOON = 32
_SOON_IF_FULL = 8


class Residence:
    """The spiller's answer at the borders of blocks. Live values not listed are in memory."""

    __slots__ = ("at_entry", "at_exit", "memory_params", "register_params", "stores")

    def __init__(self, count: int) -> None:
        self.at_entry: list[list[int]] = [[] for _ in range(count)]  # Without the parameters.
        self.at_exit: list[set[int]] = [set() for _ in range(count)]
        # A parameter that is in neither set is dead.
        self.register_params: set[int] = set()
        self.memory_params: set[int] = set()
        # The values that must be written to their slots on an edge.
        self.stores: dict[MachineEdge, list[int]] = {}


def spill(function: MachineFunction, registers: RegisterFile, next_uses: NextUses) -> Residence:
    """Insert SPILL and RELOAD instructions, which for now name virtual registers."""
    return _Spiller(function, registers, next_uses).run()


def is_call(constraint: Constraint | None, registers: RegisterFile) -> bool:
    """Does an instruction clobber every register that a callee may?"""
    if constraint is None:
        return False
    return not registers.masks[INTEGER] & ~registers.callee_saved & ~constraint.clobbers


def claimed_registers(constraint: Constraint) -> int:
    """Return the registers in which no bystander can outlast an instruction."""
    mask = constraint.clobbers
    for register in constraint.uses + constraint.defs:
        if register != FREE:
            mask |= 1 << register
    return mask


class _Spiller:
    def __init__(
        self, function: MachineFunction, registers: RegisterFile, next_uses: NextUses
    ) -> None:
        self.function = function
        self.registers = registers
        self.next_uses = next_uses
        self.classes = function.classes
        self.recipes = function.recipes
        self.capacity = [len(order) for order in registers.order]
        self.residence = Residence(len(function.blocks))
        # "Dirty" values are in a register and nowhere else.
        self.dirty_at_entry: list[set[int]] = []
        self.dirty_at_exit: list[set[int]] = []
        self.store_cost: dict[int, float] = {}
        self.store_at_definition = next_uses.banished - self.recipes.keys()
        self.held_at_header: dict[Loop | None, set[int]] = {None: set()}

        # The state within a block: by class, the values in registers and their next uses.
        self.held: list[dict[int, float]] = []
        self.dirty: set[int] = set()
        self.output: list[Instruction] = []
        self.frequency = 0.0

        calls = 0.0
        for block in function.blocks:
            if block.succs or len(block.instructions) > 1:
                for instruction in block.instructions:
                    if instruction.constraint and is_call(instruction.constraint, registers):
                        calls += block.frequency
        self.calls_are_rare = calls < _RARE_CALLS
        self.shortage = self._measure_loops()

    def run(self) -> Residence:
        blocks = self.function.blocks
        for block in blocks:
            self._walk(block, self._enter(block))
        for block in blocks:
            self._find_edge_stores(block)
        if self.store_cost or self.store_at_definition:
            self._place_stores()
        return self.residence

    def _survivors(self, constraint: Constraint, register_class: int) -> int:
        """Count the registers of a class that can carry values past an instruction."""
        if self.calls_are_rare and is_call(constraint, self.registers):
            return 0
        return (self.registers.masks[register_class] & ~claimed_registers(constraint)).bit_count()

    # What a block starts with.

    def _measure_loops(self) -> dict[Loop, list[int]]:
        """Find by how many registers of each class a typical iteration of each loop is short."""
        histograms: dict[Loop, list[dict[int, float]]] = {}
        headers: list[MachineBlock] = []
        for block in self.function.blocks:
            if block.loop is not None:
                if block.loop not in histograms:
                    histograms[block.loop] = [{} for _ in self.capacity]
                    headers.append(block)
                for counts, short in zip(histograms[block.loop], self._short(block), strict=True):
                    counts[short] = counts.get(short, 0.0) + block.frequency

        shortage: dict[Loop, list[int]] = {}
        for header in reversed(headers):
            loop = header.loop
            assert loop is not None
            shortage[loop] = []
            for register_class, counts in enumerate(histograms[loop]):
                total = 0.0
                for short in sorted(counts, reverse=True):
                    total += counts[short]
                    if total >= _TOLERATED * header.frequency:
                        break
                shortage[loop].append(short)
                if loop.parent is not None:
                    # An inner loop evicts once, on entry, however often it then runs.
                    entering = sum(
                        [edge.frequency for edge in header.preds if edge.source.id < header.id]
                    )
                    outer = histograms[loop.parent][register_class]
                    outer[short] = outer.get(short, 0.0) + entering
        return shortage

    def _short(self, block: MachineBlock) -> list[int]:
        """Return by how much, at worst, the live values of a block outnumber their registers."""
        classes = self.classes
        live = set(self.next_uses.at_exit[block.id])
        excess = [-capacity for capacity in self.capacity]
        for value in live:
            excess[classes[value]] += 1
        worst = [max(0, count) for count in excess]
        for instruction in reversed(block.instructions):
            for value in instruction.defs:
                if value in live:
                    live.remove(value)
                    excess[classes[value]] -= 1
            if instruction.constraint is not None:
                for index, capacity in enumerate(self.capacity):
                    lost = capacity - self._survivors(instruction.constraint, index)
                    worst[index] = max(worst[index], excess[index] + lost)
            for value in instruction.uses:
                if value not in live:
                    live.add(value)
                    index = classes[value]
                    excess[index] += 1
                    if excess[index] > worst[index]:
                        worst[index] = excess[index]
        return worst

    def _enter(self, block: MachineBlock) -> list[int]:
        """Choose the values that are in registers when a block starts."""
        residence = self.residence
        live = self.next_uses.at_entry[block.id]
        preds = [edge for edge in block.preds if edge.source.id < block.id]
        if len(block.preds) == 1 and not block.params:
            source = preds[0].source.id
            before = residence.at_exit[source]
            chosen = residence.at_entry[block.id] = [value for value in live if value in before]
            self.dirty_at_entry.append(self.dirty_at_exit[source].intersection(chosen))
            return chosen

        banished = self.next_uses.banished
        urgency = live.copy()
        for param in block.params:
            if param in self.next_uses.params and param not in banished:
                urgency[param] = self.next_uses.params[param]
        if block.labels:
            # Indirect edges carry no moves, so memory is the only place that all can agree on.
            self.store_at_definition.update([v for v in live if v not in self.recipes])
            chosen = []
        elif block.loop is not None and block.loop not in self.held_at_header:
            chosen = self._choose_for_loop(block.loop, urgency, self._presence(block, preds))
        else:
            chosen = self._choose_for_join(block, urgency, self._presence(block, preds))
        if block.loop not in self.held_at_header:
            self.held_at_header[block.loop] = set(chosen)

        entering = residence.at_entry[block.id] = [value for value in chosen if value in live]
        dirty = {value for value in chosen if value not in live}
        residence.register_params |= dirty
        for param in block.params:
            if param not in dirty and (param in urgency or param in banished):
                residence.memory_params.add(param)
        for edge in preds:
            dirty |= self.dirty_at_exit[edge.source.id].intersection(entering)
        self.dirty_at_entry.append(dirty)
        return chosen

    def _presence(self, block: MachineBlock, preds: list[MachineEdge]) -> dict[int, float]:
        """Return the share of the arrivals at a block that bring each value in a register."""
        presence: dict[int, float] = {}
        weights = [edge.frequency + 1e-12 for edge in preds]
        total = sum(weights)
        live = self.next_uses.at_entry[block.id]
        for edge, weight in zip(preds, weights, strict=True):
            share = weight / total
            before = self.residence.at_exit[edge.source.id]
            for value in before:
                if value in live:
                    presence[value] = presence.get(value, 0.0) + share
            for param, arg in zip(block.params, edge.args, strict=True):
                if arg in before or arg in self.recipes:
                    presence[param] = presence.get(param, 0.0) + share
        return presence

    def _choose_for_join(
        self, block: MachineBlock, urgency: dict[int, float], presence: dict[int, float]
    ) -> list[int]:
        """Take a value if reloading it on the edges that lack it beats reloading it later."""
        wanted_by_loop = self.held_at_header.get(block.loop, ())
        live = self.next_uses.at_entry[block.id]
        gain = {}
        for value, soon in urgency.items():
            present = presence.get(value, 0.0)
            if value in wanted_by_loop:
                soon = max(soon, 0.5)
            elif value not in live:  # A parameter in memory costs a store as well.
                soon = max(2 * soon, 0.5)
            if 1 - present <= max(soon, 0.1) and (present or value not in live):
                gain[value] = soon + present
        return self._fill(sorted(gain, key=gain.__getitem__, reverse=True))

    def _choose_for_loop(
        self, loop: Loop, urgency: dict[int, float], presence: dict[int, float]
    ) -> list[int]:
        """Take the most urgent values, leaving out as many as the loop would have to evict."""
        to_drop = self.shortage[loop].copy()
        rank = {v: u / 4 if v in self.recipes else u for v, u in urgency.items()}
        kept = []
        for value in sorted(rank, key=rank.__getitem__):
            register_class = self.classes[value]
            unused = urgency[value] < 1e-3 and value not in presence
            if unused or (to_drop[register_class] > 0 and rank[value] < _IMMINENT):
                to_drop[register_class] -= 1
            else:
                kept.append(value)
        kept.reverse()
        return self._fill(kept)

    def _fill(self, candidates: list[int]) -> list[int]:
        room = self.capacity.copy()
        chosen = []
        for value in candidates:
            if room[self.classes[value]]:
                room[self.classes[value]] -= 1
                chosen.append(value)
        return chosen

    # Within a block.

    def _walk(self, block: MachineBlock, entering: list[int]) -> None:
        classes, recipes, capacity = self.classes, self.recipes, self.capacity
        instructions = block.instructions

        # Going backwards, stack up the position of the next use after each operand.
        position = len(instructions)
        next_use = {v: position + distance(u) for v, u in self.next_uses.at_exit[block.id].items()}
        later: list[float] = []
        for instruction in reversed(instructions):
            position -= 1
            for value in reversed(instruction.defs):
                later.append(next_use.pop(value, _NEVER))
            uses = instruction.uses
            for value in reversed(uses):
                later.append(next_use.get(value, _NEVER))
            for value in uses:
                next_use[value] = position

        held = self.held = [{} for _ in capacity]
        for value in entering:
            held[classes[value]][value] = next_use[value]
        dirty = self.dirty = self.dirty_at_entry[block.id].copy()
        output = self.output = []
        self.frequency = block.frequency
        for position, instruction in enumerate(instructions):
            uses, defs = instruction.uses, instruction.defs
            if defs and defs[0] in recipes:
                later.pop()  # A constant is made where it is first needed.
                continue
            reloads = None
            for value in uses:
                values = held[classes[value]]
                needed_at = later.pop()
                if value not in values:
                    is_full = len(values) >= capacity[classes[value]]
                    is_soon = needed_at - position < (_SOON_IF_FULL if is_full else _SOON)
                    if not is_soon and value not in recipes and _fold(instruction, value):
                        continue
                    self._limit(values, capacity[classes[value]] - 1, position, uses)
                    reloads = [value] if reloads is None else [*reloads, value]
                values[value] = needed_at
            uses = instruction.uses

            if instruction.constraint is not None:
                self._make_room_for_constraint(instruction, instruction.constraint, position)
            elif instruction.form.tied and held[classes[uses[0]]][uses[0]] != _NEVER:
                # The first use lives on, so it is copied while the others are still needed.
                self._limit(held[classes[uses[0]]], capacity[classes[uses[0]]] - 1, position, uses)
            for value in uses:
                values = held[classes[value]]
                if values.get(value) == _NEVER:
                    del values[value]
            for value in defs:
                values = held[classes[value]]
                if len(values) >= capacity[classes[value]]:
                    self._limit(values, capacity[classes[value]] - 1, position, defs)
                values[value] = later.pop()
                dirty.add(value)
            for value in defs:
                if held[classes[value]][value] == _NEVER:
                    del held[classes[value]][value]

            # The stores come first, so that the reloads can have their registers.
            if reloads is not None:
                output.extend([self._reload(value, instruction) for value in reloads])
            output.append(instruction)

        block.instructions = output
        at_exit = self.residence.at_exit[block.id]
        for values in held:
            at_exit.update(values)
        self.dirty_at_exit.append(dirty & at_exit)

    def _make_room_for_constraint(
        self, instruction: Instruction, constraint: Constraint, position: int
    ) -> None:
        uses = instruction.uses
        call = is_call(constraint, self.registers)
        for register_class, values in enumerate(self.held):
            if not values:
                continue
            room = self._survivors(constraint, register_class)
            free_uses = _free_operands(uses, constraint.uses)
            for value in dict.fromkeys(uses):
                # Its last use is served by a register that the instruction claims anyway.
                if values.get(value) == _NEVER and (call or value not in free_uses):
                    del values[value]
            if call:
                for value in [value for value in values if value in self.recipes]:
                    del values[value]
                self._limit(values, room, position, [])
                continue
            for value in _free_operands(instruction.defs, constraint.defs):
                room -= self.classes[value] == register_class
            self._limit(values, room, position, uses)

    def _limit(self, values: dict[int, float], room: int, now: int, needed: list[int]) -> None:
        """Evict values that are not `needed` until at most `room` remain."""
        while len(values) > room:
            victim, furthest = -1, -1.0
            for value, next_use in values.items():
                # The cheaper a value is to drop, the further away it counts.
                away = next_use - now + 1
                if value not in self.dirty:
                    away *= 4 if value in self.recipes else 2
                if away > furthest and value not in needed:
                    victim, furthest = value, away
            del values[victim]
            if victim in self.dirty:
                self.dirty.remove(victim)
                self.store_cost[victim] = self.store_cost.get(victim, 0.0) + self.frequency
                self.output.append(Instruction(SPILL, [], [victim]))

    def _reload(self, value: int, user: Instruction) -> Instruction:
        recipe = self.recipes.get(value)
        if recipe is None:
            return Instruction(RELOAD, [value], [], location=user.location)
        return Instruction(
            recipe.form, [value], [], recipe.immediate, recipe.address, None, user.location
        )

    # Where the stores go.

    def _find_edge_stores(self, block: MachineBlock) -> None:
        dirty = self.dirty_at_exit[block.id]
        if not dirty:
            return
        for edge in block.succs:
            live = self.next_uses.at_entry[edge.target.id]
            still_dirty = self.dirty_at_entry[edge.target.id]
            stores = sorted([v for v in dirty if v in live and v not in still_dirty])
            if stores:
                self.residence.stores[edge] = stores
                for value in stores:
                    cost = edge.frequency
                    self.store_cost[value] = self.store_cost.get(value, 0.0) + cost

    def _place_stores(self) -> None:
        """Replace a value's stores by one at its definition, where that is no dearer."""
        early, cost = self.store_at_definition, self.store_cost
        in_registers = self.residence.register_params
        for block in self.function.blocks:
            bar = block.frequency * 0.99
            output = []
            for value in block.params:
                if value in in_registers and (value in early or cost.get(value, -1.0) >= bar):
                    early.add(value)
                    output.append(Instruction(SPILL, [], [value]))
            for instruction in block.instructions:
                if instruction.form is SPILL and instruction.uses[0] in early:
                    continue
                output.append(instruction)
                if instruction.form is not RELOAD:
                    for value in instruction.defs:
                        if value in early or cost.get(value, -1.0) >= bar:
                            early.add(value)
                            output.append(Instruction(SPILL, [], [value]))
            block.instructions = output
        for stores in self.residence.stores.values():
            stores[:] = [value for value in stores if value not in early]


def _fold(instruction: Instruction, value: int) -> bool:
    """Let an instruction read a value from its slot, if it has a form for that."""
    form, uses = instruction.form, instruction.uses
    if instruction.address or instruction.constraint or instruction.spilled != NO_VALUE:
        return False
    index = uses.index(value)
    folded = form.reading_memory(index)
    if folded is None and form.commutative and index < 2:
        folded = form.swapped().reading_memory(1 - index)
    if folded is None or uses.count(value) > 1:
        return False
    instruction.form, instruction.uses = folded, uses[:index] + uses[index + 1 :]
    instruction.spilled = value
    return True


def _free_operands(operands: list[int], fixed: tuple[int, ...]) -> list[int]:
    return [v for index, v in enumerate(operands) if index >= len(fixed) or fixed[index] == FREE]
