"""The driver of instruction selection: from legal IR to machine IR, block for block.

Blocks are visited in postorder and instructions from the bottom up, so every use of a value comes
before its definition. An instruction is selected only if it has an effect or some use has asked
for its register. What users have folded into themselves, and what is dead, is never looked at.

Constants have no place in the IR. Each is defined just ahead of its first use in a block, or ahead
of the loops around that block, by a recipe that the allocator may repeat instead of spilling.
"""

from __future__ import annotations

from saphir.analysis.frequency import Frequencies
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.origins import Origins
from saphir.codegen import machine
from saphir.codegen.machine import (
    FLOAT,
    INTEGER,
    Constraint,
    Form,
    Instruction,
    MachineBlock,
    MachineEdge,
    MachineFunction,
    Slot,
)
from saphir.ir import ops, semantics
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import INTERNAL, Function, Symbol, Variable, returns_twice
from saphir.ir.types import I1, I64, Type
from saphir.support.location import Location

NONE = -1  # No register.

_FARTHEST_FOLD = 24  # How many instructions a load may sink past.
_RESIZES = (ops.ZEXT, ops.SEXT, ops.TRUNC)
_WITH_SCRATCH = Constraint(early=True)
_FRAME_OPS = (
    ops.SLOT,
    ops.ALLOCA,
    ops.STACK_SAVE,
    ops.STACK_RESTORE,
    ops.VA_START,
    ops.FRAME_ADDRESS,
)


class Immediate:
    __slots__ = ("number",)

    def __init__(self, number: int) -> None:
        self.number = number


class Selector:
    """A target subclasses this, and overrides the methods that raise NotImplementedError.

    While `root` is selected, instructions are appended to `code`, and must define `result`.
    """

    def __init__(self, function: Function, analyses: Analyses) -> None:
        self.analyses = analyses
        self.machine = MachineFunction(function)
        self.block = function.entry
        self.root = function.entry.terminator
        self.location: Location | None = None
        self.result = NONE
        self.code: list[Instruction] = []
        # By value: its virtual register, once a use has asked for it.
        self.registers = [NONE] * function.value_count
        # An instruction that was selected along with one of its users.
        self.covered: Value | None = None
        # Pointers into the stack frame exist, so the frame must outlive every call.
        self.exposes_frame = False
        # Where the current block's constants are defined, if not in the block itself.
        self.hoist_to: Block | None = None

        self.pic = analyses.context.options.pic
        self.loops = analyses.loops()
        self._frequencies = Frequencies(analyses)
        self._blocks: dict[Block, MachineBlock] = {}
        self._is_argument: dict[Value, bool] = {}
        self._preheaders: dict[Loop, Block] = {}
        # The constants at hand, each with the code of its earliest user so far.
        self._constants: dict[Value, tuple[Instruction, list[Instruction]]] = {}
        self._hoisted: dict[Block, dict[Value, Instruction]] = {}

    def select(self, value: Value) -> None:
        """Emit the code for an instruction or a terminator."""
        raise NotImplementedError

    def enter(self) -> None:
        """Emit the code that defines the function's parameters."""
        raise NotImplementedError

    def same_register(self, value: Value) -> Value | None:
        """Return the operand whose register already holds this value, if there is one."""
        raise NotImplementedError

    def recipe(self, value: Value) -> Instruction | None:
        """Return an instruction without uses that puts a constant in a new register."""
        raise NotImplementedError

    def run(self) -> MachineFunction:
        order = self.analyses.order()
        for number, block in enumerate(order):
            target = MachineBlock(number, self._frequencies.of(block), self.loops.loop_of(block))
            target.labels = () if block.label is None else (block.label,)
            if number:
                target.params = [self.use(param) for param in block.params]
            self._blocks[block] = target
            self.machine.blocks.append(target)
        self._survey(order)
        for block in reversed(order):
            self._select_block(block)
        self.code = []
        self.location = self.machine.source.location
        self.enter()
        self.machine.blocks[0].instructions[:0] = self.code
        if self.analyses.context.observer is not None:
            self.analyses.context.observer.found("homes", self.registers)
        return self.machine

    def _survey(self, order: list[Block]) -> None:
        """Find the loops without calls, and for each a block ahead of the outermost such loop."""
        calling: set[Loop | None] = set()
        origins = Origins(self.machine.source)
        for block in order:
            value = block.first
            while value is not None:
                op = value.op
                if op is ops.CALL:
                    calling.add(self.loops.loop_of(block))
                    self.machine.calls_setjmp |= returns_twice(value)
                elif op in _FRAME_OPS and not self.exposes_frame:
                    self.exposes_frame = op is not ops.SLOT or origins.escapes(value)
                value = value.next
        for loop in reversed(self.loops.all):
            if loop in calling:
                calling.add(loop.parent)
        for loop in self.loops.all:
            if loop.parent is not None and loop.parent in self._preheaders:
                self._preheaders[loop] = self._preheaders[loop.parent]
            elif loop not in calling:
                ahead = self.analyses.dominators().idom[loop.header.id]
                assert ahead is not None
                # If the dominator is the way out of an earlier loop, it runs too often.
                if self.loops.loop_of(ahead) is loop.parent:
                    self._preheaders[loop] = ahead

    def _select_block(self, block: Block) -> None:
        self.block = block
        target = self._blocks[block]
        ahead = None if target.loop is None else self._preheaders.get(target.loop)
        pays = ahead is not None and self._blocks[ahead].frequency < target.frequency
        self.hoist_to = ahead if pays else None

        registers = self.registers
        pieces: list[list[Instruction]] = []
        value = block.last
        while value is not None:
            result = registers[value.id]
            if (result != NONE or value.op.has_effect) and value is not self.covered:
                self.root, self.result, self.location = value, result, value.location
                self.code = []
                pieces.append(self.code)
                self.select(value)
            value = value.prev
        self.forget_constants()
        if block in self._hoisted:
            pieces[0][:0] = self._hoisted.pop(block).values()
        for piece in reversed(pieces):
            target.instructions += piece

    def append(
        self,
        form: Form,
        defs: list[int],
        uses: list[int],
        constraint: Constraint | None = None,
        immediate: object = None,
    ) -> None:
        """Append an instruction that has implicit operands, or is not in the table."""
        self.code.append(Instruction(form, defs, uses, immediate, None, constraint, self.location))

    # Registers.

    def new_register(self, type: Type) -> int:
        if type.is_vector:
            return self.machine.new_register(FLOAT, max(type.size, 16))
        if type.is_float:
            return self.machine.new_register(FLOAT, type.size)
        return self.machine.new_register(INTEGER, 8)

    def use(self, value: Value) -> int:
        """Return the register that holds a value, and so see to it that the value is computed."""
        if value.id >= 0 and self.registers[value.id] != NONE:
            return self.registers[value.id]
        value = self._source(value)
        if self.is_constant(value):
            return self._constant(value)
        if self.registers[value.id] == NONE:
            self.registers[value.id] = self.new_register(value.type)
        return self.registers[value.id]

    def own(self, value: Value) -> int:
        """Like `use`, but a constant gets a register that nothing else shares."""
        value = self._source(value)
        recipe = self.recipe(value) if self.is_constant(value) else None
        if recipe is None:
            return self.use(value)
        self.code.append(recipe)
        self.machine.recipes[recipe.defs[0]] = recipe
        return recipe.defs[0]

    def count(self, value: Value) -> int:
        """Return a register that holds a shift count, in the bits that the processor looks at."""
        needed = value.type.bits - 1
        while True:
            if value.op is ops.AND and value.args[1].op is ops.CONST:
                if value.args[1].aux & needed != needed:
                    break
            elif value.op not in _RESIZES or I1 in (value.type, value.args[0].type):
                break
            value = value.args[0]
        return self.use(value)

    def _source(self, value: Value) -> Value:
        while value.op.shape == "convert":
            operand = self.same_register(value)
            if operand is None:
                break
            value = operand
        return value

    def dies(self, value: Value) -> bool:
        """Is it likely that nothing needs this value's register afterwards?"""
        return value.block is self.block and value.has_one_use()

    def is_edge_argument(self, value: Value) -> bool:
        """Such a value is in a register anyway, often the one that its operand had."""
        if len(value.uses) == 1:
            return False
        known = self._is_argument.get(value)
        if known is None:
            known = self._is_argument[value] = Edge in map(type, value.uses)
        return known

    # Constants.

    def is_constant(self, value: Value) -> bool:
        """Does `recipe` make this value? Addresses of slots and symbols count."""
        return value.id < 0 or value.op is ops.SLOT

    def _constant(self, value: Value) -> int:
        hoisted = None if self.hoist_to is None else self._hoisted.setdefault(self.hoist_to, {})
        if hoisted is not None:
            recipe = hoisted.get(value)
        else:
            recipe = self._constants[value][0] if value in self._constants else None
        if recipe is None:
            recipe = self.recipe(value)
            if recipe is None:
                return self.compute_constant(value)
            self.machine.recipes[recipe.defs[0]] = recipe
        if hoisted is not None:
            hoisted[value] = recipe
        else:
            self._constants[value] = (recipe, self.code)
        return recipe.defs[0]

    def compute_constant(self, value: Value) -> int:
        """Emit code that leaves the flags alone, for a constant that has no recipe."""
        raise NotImplementedError

    def forget_constants(self) -> None:
        """Define the constants at hand. Earlier code makes its own, as it should before a call."""
        for recipe, code in self._constants.values():
            code.insert(0, recipe)
        self._constants.clear()

    def is_near(self, symbol: Symbol) -> bool:
        """Is the symbol at a distance from the code that the linker knows?"""
        if isinstance(symbol, Variable) and symbol.thread_local:
            return False
        return symbol.is_near(self.pic)

    def pool(self, value: Value) -> Symbol:
        """Return a constant's place in read-only data. A vector fills at least 16 bytes."""
        data = semantics.to_bytes(value.type, value.aux)
        if len(data) > 8 or value.type.is_vector:
            data = data.ljust(16, b"\0")
        name = f".Lconst.{data.hex()}"
        module = self.analyses.module
        if name not in module.symbols:
            variable = Variable(name, INTERNAL, len(data), len(data))
            variable.data = data
            variable.readonly = True
            module.add(variable)
        return module.symbols[name]

    def slot(self, value: Value) -> Slot:
        slot = self.machine.slot_of.get(value)
        if slot is None:
            slot = self.machine.slot_of[value] = self.machine.new_slot(value.aux[0], value.aux[1])
        return slot

    # Folding.

    def can_fold(self, load: Value) -> bool:
        """Would this load read the same if it were done by the instruction being selected?"""
        if load.block is not self.block or not load.has_one_use():
            return False
        between = self.root.prev
        for _ in range(_FARTHEST_FOLD):
            if between is load:
                return True
            if between is None or between.op.writes:
                break
            between = between.prev
        return False

    # Edges. Link them before emitting a comparison, since their constants are defined here.

    def link(self, edge: Edge) -> MachineEdge:
        args = [self.own(arg) for arg in edge.args]
        source, target = self._blocks[edge.source], self._blocks[edge.target]
        return MachineEdge(source, target, args, self._frequencies.probability(edge))

    def link_distinct(self, edges: list[Edge]) -> list[int]:
        """Link the edges, merging those that are alike. Return the successor number of each."""
        succs = self._blocks[self.block].succs
        known: dict[tuple[object, ...], int] = {}
        numbers = []
        for edge in edges:
            number = known.setdefault((edge.target, *edge.args), len(succs))
            if number == len(succs):
                self.link(edge)
            else:
                succs[number].probability += self._frequencies.probability(edge)
            numbers.append(number)
        return numbers

    # Instructions that every target selects alike.

    def alloca(self, value: Value) -> None:
        self.machine.has_dynamic_stack = True
        self.append(machine.ALLOCA, [self.use(value)], [self.use(value.args[0])])

    def stack_save(self, value: Value) -> None:
        self.machine.has_dynamic_stack = True
        self.append(machine.STACK_SAVE, [self.use(value)], [])

    def stack_restore(self, value: Value) -> None:
        self.machine.has_dynamic_stack = True
        self.append(machine.STACK_RESTORE, [], [self.use(value.args[0])])

    def jump(self, value: Value) -> None:
        self.link(self.block.succs[0])
        self.append(machine.JUMP, [], [])

    def jump_table(self, value: Value) -> None:
        default, *numbers = self.link_distinct(self.block.succs)
        table = [default] * (max(value.aux) + 1)
        for case, number in zip(value.aux, numbers, strict=True):
            table[case] = number
        scratch = [self.new_register(I64), self.new_register(I64)]
        self.append(machine.JUMP_TABLE, scratch, [self.use(value.args[0])], _WITH_SCRATCH, table)

    def indirect_jump(self, value: Value) -> None:
        self.link_distinct(self.block.succs)
        self.append(machine.INDIRECT_JUMP, [], [self.use(value.args[0])])

    def stop(self, value: Value) -> None:
        self.append(machine.TRAP if value.op is ops.TRAP else machine.UNREACHABLE, [], [])
