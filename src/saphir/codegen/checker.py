"""Checks a register allocation by running it on symbols, after the checker of regalloc2.

The state says which virtual registers each physical register and spill slot is certain to hold. A
definition or a move replaces what its destination holds, and where paths meet, only what is true
on all of them remains. Every use must then find its virtual register in its physical one.

    v1 = add ...    in r0      r0: {v1}
    spill r0 to s              r0: {v1}  s: {v1}
    call, clobbers r0          s: {v1}
    use v1          in r0      error: v1 is in s

This shares no code with the allocator, not even liveness, so that one mistake cannot fool both.
"""

from __future__ import annotations

from saphir.codegen.machine import (
    FREE,
    INTEGER,
    MOVE,
    NO_VALUE,
    RELOAD,
    SPILL,
    Constraint,
    Instruction,
    MachineBlock,
    MachineEdge,
    MachineFunction,
    RegisterFile,
    Slot,
)
from saphir.support.diagnostics import InternalError

_State = dict[int | Slot, frozenset[int]]

_COPIES = (MOVE, SPILL, RELOAD)
_NOTHING: frozenset[int] = frozenset()
_UNCONSTRAINED = Constraint()
_INTEGER_REGISTER_SIZE = 8


def check_allocation(function: MachineFunction, registers: RegisterFile) -> None:
    """Raise InternalError unless the allocated code does what the virtual registers say."""
    _Rules(function, registers).check()
    _Flow(function).check()


class _Rules:
    """What each instruction must satisfy by itself."""

    __slots__ = ("_allocatable", "_function", "_masks", "_slots")

    def __init__(self, function: MachineFunction, registers: RegisterFile) -> None:
        self._function = function
        self._masks = registers.masks
        self._allocatable = sum(registers.masks)
        self._slots = set(function.slots)

    def check(self) -> None:
        for block in self._function.blocks:
            for instruction in block.instructions:
                self._check_instruction(instruction, block)
            if not block.instructions or block.instructions[-1].form in _COPIES:
                raise _error(self._function, block, None, "the terminator is not last")
            for edge in block.succs:
                for move in edge.moves:
                    self._check_instruction(move, edge)
                fault = self._edge_fault(edge)
                if fault:
                    raise _error(self._function, edge, None, fault)

    def _check_instruction(self, instruction: Instruction, at: MachineBlock | MachineEdge) -> None:
        if instruction.form in _COPIES:
            fault = self._copy_fault(instruction)
        else:
            fault = (
                self._operand_fault(instruction)
                or _overlap_fault(instruction)
                or self._recipe_fault(instruction)
            )
        if fault:
            raise _error(self._function, at, instruction, fault)

    def _edge_fault(self, edge: MachineEdge) -> str:
        recipes, sizes = self._function.recipes, self._function.sizes
        if edge.moves and edge.target.labels:
            return "an edge into a labelled block carries moves"
        for move in edge.moves:
            if move.form not in _COPIES and not (move.defs and move.defs[0] in recipes):
                return f"{move.form} is neither a move nor a recipe"
        if len(edge.args) != len(edge.target.params):
            return f"{len(edge.args)} arguments for {len(edge.target.params)} parameters"
        for arg, param in zip(edge.args, edge.target.params, strict=True):
            if sizes[arg] < sizes[param] and arg not in recipes:
                return f"v{arg} has fewer bytes than its parameter v{param}"
        return ""

    def _copy_fault(self, copy: Instruction) -> str:
        shape = (int(copy.form is not SPILL), int(copy.form is not RELOAD))
        if copy.defs or copy.uses or (len(copy.def_regs), len(copy.use_regs)) != shape:
            return "it has the wrong operands"
        for register in copy.def_regs + copy.use_regs:
            if register < 0 or not self._allocatable >> register & 1:
                return f"r{register} is not allocatable"
            if self._masks[INTEGER] >> register & 1 and copy.immediate > _INTEGER_REGISTER_SIZE:
                return f"r{register} cannot hold {copy.immediate} bytes"
        if copy.form is not MOVE:
            address = copy.address
            if address is None or address.slot is None or address.slot not in self._slots:
                return "it has no slot in the frame"
            if address.offset or copy.immediate > address.slot.size:
                return "it reaches outside its slot"
        return ""

    def _operand_fault(self, instruction: Instruction) -> str:
        constraint = instruction.constraint or _UNCONSTRAINED
        for values, registers, demands in (
            (instruction.defs, instruction.def_regs, constraint.defs),
            (instruction.uses, instruction.use_regs, constraint.uses),
        ):
            if len(values) != len(registers) or (values and values is registers):
                return "its operands have no registers"
            for index, register in enumerate(registers):
                value = values[index]
                if not _is_free(demands, index):
                    if register != demands[index]:
                        return f"v{value} must be in r{demands[index]}"
                elif register < 0 or not self._masks[self._function.classes[value]] >> register & 1:
                    return f"r{register} is not an allocatable register of the class of v{value}"
        return ""

    def _recipe_fault(self, instruction: Instruction) -> str:
        for value in instruction.defs:
            recipe = self._function.recipes.get(value)
            if recipe is not None and _meaning(recipe) != _meaning(instruction):
                return f"it differs from the recipe for v{value}"
        return ""


def _is_free(demands: tuple[int, ...], index: int) -> bool:
    return index >= len(demands) or demands[index] == FREE


def _meaning(instruction: Instruction) -> tuple[object, ...]:
    meaning = (instruction.form, instruction.defs, instruction.uses, instruction.immediate)
    address = instruction.address
    if address is None:
        return meaning
    return (*meaning, address.slot, address.symbol, address.offset, address.relocation)


def _overlap_fault(instruction: Instruction) -> str:
    """Check which operands must share a register, and which must not."""
    defs, uses, tied = instruction.def_regs, instruction.use_regs, instruction.form.tied
    if len(set(defs)) < len(defs):
        return "two definitions share a register"
    if tied and defs and uses and defs[0] != uses[0]:
        return "the tied definition is not in the register of the first use"
    constraint = instruction.constraint
    if constraint is None or not constraint.early:
        return ""
    for index, register in enumerate(uses):
        is_clobbered = constraint.clobbers >> register & 1
        is_defined = register in defs and not (tied and index == 0)
        if _is_free(constraint.uses, index) and (is_clobbered or is_defined):
            return (
                f"r{register} is written early, before v{instruction.uses[index]} is read from it"
            )
    for index, register in enumerate(defs):
        is_clobbered = constraint.clobbers >> register & 1
        is_used = register in (uses[1:] if tied and index == 0 else uses)
        if _is_free(constraint.defs, index) and (is_clobbered or is_used):
            return f"the early definition v{instruction.defs[index]} overlaps a use or a clobber"
    return ""


class _Flow:
    """Follows the values. States only shrink, so a use that fails on the way fails in the end."""

    __slots__ = ("_entering", "_function", "_live", "_redefined")

    def __init__(self, function: MachineFunction) -> None:
        self._function = function
        self._live = _live_on_entry(function)
        self._redefined = _defined_repeatedly(function)
        self._entering: dict[MachineBlock, _State] = {function.blocks[0]: {}}

    def check(self) -> None:
        pending = {self._function.blocks[0]}
        while pending:
            for block in self._function.blocks:
                if block in pending:
                    pending.remove(block)
                    state = self._entering[block].copy()
                    self._run(block.instructions, state, block)
                    for edge in block.succs:
                        if self._meet(edge.target, self._cross(edge, state)):
                            pending.add(edge.target)

    def _run(self, code: list[Instruction], state: _State, at: MachineBlock | MachineEdge) -> None:
        for instruction in code:
            if instruction.form in _COPIES:
                self._copy(instruction, state)
                continue
            for value, register in zip(instruction.uses, instruction.use_regs, strict=True):
                if value not in state.get(register, _NOTHING):
                    raise _error(
                        self._function, at, instruction, _misplaced(value, register, state)
                    )
            spilled = instruction.spilled
            if spilled != NO_VALUE and spilled not in state.get(_slot(instruction), _NOTHING):
                raise _error(self._function, at, instruction, f"v{spilled} is not in its slot")
            clobbers = instruction.constraint.clobbers if instruction.constraint else 0
            while clobbers:
                register = clobbers.bit_length() - 1
                clobbers ^= 1 << register
                state.pop(register, None)
            for value, register in zip(instruction.defs, instruction.def_regs, strict=True):
                # A value with one definition has no older copies: they would have to be present
                # on every path to here, including the first.
                if value in self._redefined:
                    state.update({place: held - {value} for place, held in state.items()})
                state[register] = frozenset((value,))

    def _copy(self, copy: Instruction, state: _State) -> None:
        sizes = self._function.sizes
        held = state.get(_slot(copy) if copy.form is RELOAD else copy.use_regs[0], _NOTHING)
        whole = frozenset([value for value in held if sizes[value] <= copy.immediate])
        state[_slot(copy) if copy.form is SPILL else copy.def_regs[0]] = whole

    def _cross(self, edge: MachineEdge, state: _State) -> _State:
        """Make the edge's moves, rename arguments to parameters, and forget what is dead."""
        if edge.moves:
            state = state.copy()
            self._run(edge.moves, state, edge)
        live, recipes = self._live[edge.target], self._function.recipes
        params = set(edge.target.params)
        heirs: dict[int, list[int]] = {}
        for arg, param in zip(edge.args, edge.target.params, strict=True):
            if param in live:
                heirs.setdefault(arg, []).append(param)
        renamed = params.union(heirs)

        result: _State = {}
        for place, held in state.items():
            if not (held <= live and renamed.isdisjoint(held)):
                values = [v for v in held if v not in params and (v in live or v in recipes)]
                for value in held:
                    values += heirs.get(value, ())
                held = frozenset(values)
            if held:
                result[place] = held
        return result

    def _meet(self, block: MachineBlock, arriving: _State) -> bool:
        """Keep only what is also true of the `arriving` state, and say whether that changed it."""
        state = self._entering.setdefault(block, arriving)
        changed = state is arriving
        for place, held in list(state.items()):
            other = arriving.get(place, _NOTHING)
            if not held <= other:
                state[place] = held & other
                changed = True
        return changed


def _slot(copy: Instruction) -> Slot:
    assert copy.address is not None and copy.address.slot is not None
    return copy.address.slot


def _defined_repeatedly(function: MachineFunction) -> set[int]:
    """Return the values with several definitions, apart from recipes, whose copies stay good."""
    seen: set[int] = set()
    repeated: set[int] = set()
    for block in function.blocks:
        for value in block.params + [v for i in block.instructions for v in i.defs]:
            (repeated if value in seen else seen).add(value)
    return repeated.difference(function.recipes)


def _live_on_entry(function: MachineFunction) -> dict[MachineBlock, set[int]]:
    """Return the values, recipes aside, that are live before each block's first instruction."""
    live: dict[MachineBlock, set[int]] = {}
    defined: dict[MachineBlock, set[int]] = {}
    for block in function.blocks:
        used = {arg for edge in block.succs for arg in edge.args}
        defined[block] = set()
        for instruction in reversed(block.instructions):
            defined[block].update(instruction.defs)
            used.difference_update(instruction.defs)
            used.update(instruction.uses)
            if instruction.spilled != NO_VALUE:
                used.add(instruction.spilled)
        live[block] = {value for value in used if value not in function.recipes}

    pending = set(function.blocks)
    while pending:
        for block in reversed(function.blocks):
            if block in pending:
                pending.remove(block)
                passing = live[block].difference(block.params)
                for edge in block.preds:
                    new = passing - defined[edge.source] - live[edge.source]
                    if new:
                        live[edge.source] |= new
                        pending.add(edge.source)
    return live


def _misplaced(value: int, register: int, state: _State) -> str:
    held = " and ".join([f"v{other}" for other in sorted(state.get(register, _NOTHING))])
    places = [p for p, values in state.items() if value in values]
    homes = ", ".join(["a slot" if isinstance(p, Slot) else f"r{p}" for p in places])
    return (
        f"r{register} should hold v{value}, but holds {held or 'nothing certain'}; "
        f"v{value} is {'in ' + homes if homes else 'nowhere in full on every path'}"
    )


def _error(
    function: MachineFunction,
    at: MachineBlock | MachineEdge,
    instruction: Instruction | None,
    fault: str,
) -> InternalError:
    place = f"{at.source} -> {at.target}" if isinstance(at, MachineEdge) else str(at)
    if instruction is not None:
        defs = _operands(instruction.defs, instruction.def_regs)
        uses = _operands(instruction.uses, instruction.use_regs)
        place += f", `{f'{defs} = ' if defs else ''}{f'{instruction.form} {uses}'.strip()}`"
    return InternalError(f"bad register allocation in {function.source.name}, {place}: {fault}")


def _operands(values: list[int], registers: list[int]) -> str:
    names = [f"v{value}:" for value in values] + [""] * len(registers)
    return ", ".join([f"{name}r{r}" for name, r in zip(names, registers, strict=False)])
