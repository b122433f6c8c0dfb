"""Writes allocated machine code to an assembler, and expands its pseudo-instructions."""

from __future__ import annotations

from saphir.codegen import machine
from saphir.codegen.frame import Frame
from saphir.codegen.layout import deserves_alignment
from saphir.codegen.machine import Instruction, MachineBlock, MachineFunction
from saphir.codegen.output import Output
from saphir.ir.module import Symbol
from saphir.support.diagnostics import InternalError
from saphir.support.options import Options
from saphir.targets.aarch64 import pseudo
from saphir.targets.aarch64.fields import NEGATED, Memory, Pair
from saphir.targets.aarch64.instructions import Row, row
from saphir.targets.aarch64.pseudo import Mode
from saphir.targets.aarch64.registers import SCRATCH, SP, V, X
from saphir.targets.aarch64.stack import Stack
from saphir.targets.aarch64.writer import Writer

_OPPOSITES = {f"b{name}_l": f"b{other}_l" for name, other in NEGATED.items()}
for _stem in ("cb{}z32_rl", "cb{}z64_rl", "tb{}z_ril"):
    _OPPOSITES[_stem.format("")], _OPPOSITES[_stem.format("n")] = (
        _stem.format("n"),
        _stem.format(""),
    )

# The most instructions that these become, which bounds the distances between blocks.
_LONGEST = {machine.MOVE: 1, machine.JUMP: 1, pseudo.BRANCH: 3, pseudo.CONSTANT: 5, machine.CALL: 3}
_LONGEST[pseudo.BLEND] = 2
_LONGEST_FRAME_CODE = 48
_LONGEST_ACCESS = 6
_LONGEST_PADDING = 3


class Emitter(Writer):
    def __init__(
        self, function: MachineFunction, frame: Frame, output: Output, options: Options
    ) -> None:
        super().__init__(output)
        self.function = function
        self.options = options
        self.stack = Stack(function, frame, output)
        self.labels: dict[MachineBlock, int] = {}
        self._spans = _measure(function.blocks)

    def run(self) -> None:
        output, blocks = self.output, self.function.blocks
        output.begin_function(self.function.source)
        output.place_slots(self.function, self.stack.bottom - self.stack.top)
        self.labels = {block: output.new_label() for block in blocks}
        # Data may still point at labels whose blocks turned out to be unreachable.
        placed = {label for block in blocks for label in block.labels}
        for label in self.function.source.labels:
            if label not in placed:
                output.bind_symbol(label)
        for index, block in enumerate(blocks):
            if index and deserves_alignment(block, blocks[index - 1]):
                output.align(16, 4 * _LONGEST_PADDING)
            output.bind(self.labels[block])
            for label in block.labels:
                output.bind_symbol(label)
            self.stack.begin_block(block)
            self._block(block, blocks[index + 1] if index + 1 < len(blocks) else None)
        self.stack.finish()
        output.end_function()

    def _block(self, block: MachineBlock, following: MachineBlock | None) -> None:
        output, last = self.output, len(block.instructions) - 1
        for index, instruction in enumerate(block.instructions):
            if output.is_debugging:
                output.locate(instruction.location)
            form = instruction.form
            if isinstance(form, Row):
                output.emit(form, *self._operands(instruction, form))
            elif index < last:
                self._pseudo(instruction)
            else:
                self._terminator(instruction, block, following)

    def _operands(self, instruction: Instruction, form: Row) -> list[object]:
        operands: list[object] = []
        defs = uses = int(form.tied)
        numbers = 0
        for role in form.roles:
            if role == "r":
                operands.append(instruction.use_regs[uses])
                uses += 1
            elif role == "w":
                operands.append(instruction.def_regs[defs])
                defs += 1
            elif role == "i":
                operands.append(instruction.immediate[numbers])
                numbers += 1
            elif role == "x":
                operands.append(instruction.def_regs[0])
            elif role == "m":
                place = form.fields[-1]
                operands.append(self._memory(instruction, place.size, isinstance(place, Pair)))
            else:
                address = instruction.address
                assert address is not None
                operands.append(Memory(-1, address.offset, address.symbol, address.relocation))
        return operands

    def _memory(self, instruction: Instruction, size: int, is_pair: bool = False) -> Memory:
        address, regs = instruction.address, instruction.use_regs
        assert address is not None
        if address.slot is not None:
            base, offset = self.stack.place(address.slot)
            return self.reach(base, offset + address.offset, size, is_pair)
        if address.symbol is not None:
            if not address.has_base:
                self.op("adrp_s", SCRATCH, Memory(-1, 0, address.symbol))
            return Memory(regs[-1] if address.has_base else SCRATCH, 0, address.symbol, "lo12")
        if not address.scale:
            return self.reach(regs[-1], address.offset, size, is_pair)
        assert isinstance(address, Mode)
        shift = address.scale.bit_length() - 1
        return Memory(regs[-2], index=regs[-1], extension=address.extension, shift=shift)

    def _pseudo(self, instruction: Instruction) -> None:
        form, defs, uses = instruction.form, instruction.def_regs, instruction.use_regs
        if form is machine.MOVE:
            self.op("mov64_r" if defs[0] < V[0] else "mov128_r", defs[0], uses[0])
        elif form is pseudo.CONSTANT:
            self.constant(defs[0] if defs[0] < V[0] else SCRATCH, instruction.immediate)
            if defs[0] >= V[0]:
                self.op("fmov64_in_r", defs[0], SCRATCH)
        elif form is machine.RELOAD:
            self._spill_access("ldr{}_m", defs[0], instruction)
        elif form is machine.SPILL:
            self._spill_access("str{}_rm", uses[0], instruction)
        elif form is pseudo.ADDRESS:
            self._address(instruction)
        elif form is machine.CALL and instruction.address is not None:
            self._call_descriptor(instruction.address.symbol)
        elif form is machine.CALL:
            self._transfer("bl", instruction)
        elif form is machine.PROLOGUE:
            self.stack.prologue()
        elif form is pseudo.BLEND:
            self._blend(defs[0], *uses)
        elif form is pseudo.FRAME_RECORD:
            self.move(defs[0], self.stack.base)
        elif form is machine.STACK_SAVE:
            self.move(defs[0], SP)
        elif form is machine.STACK_RESTORE:
            self.move(SP, uses[0])
        elif form is machine.ALLOCA:
            self.stack.allocate(defs[0], uses[0])
        elif form is not machine.ENTRY:
            self._rare_pseudo(instruction)

    def _rare_pseudo(self, instruction: Instruction) -> None:
        from saphir.targets.aarch64 import atomics, templates

        write = {
            pseudo.UPDATE: atomics.write_update,
            pseudo.COMPARE_AND_SWAP: atomics.write_swap,
            pseudo.SWAP_PAIR: atomics.write_pair_swap,
            machine.ASSEMBLY: templates.write_template,
            machine.TIED_ASSEMBLY: templates.write_template,
        }.get(instruction.form)
        if write is None:
            raise InternalError(f"{instruction.form} cannot stand in the middle of a block")
        write(self, instruction)

    def _call_descriptor(self, variable: Symbol | None) -> None:
        """The linker knows this sequence, and shortens it in an executable."""
        low = Memory(X[0], 0, variable, "tlsdesc_lo12")
        self.op("adrp_s", X[0], Memory(-1, 0, variable, "tlsdesc"))
        self.op("ldr64_m", SCRATCH, low)
        self.op("add_rs", X[0], X[0], low)
        self.op("descriptor_call_s", Memory(-1, 0, variable, "tlsdesccall"))

    def _spill_access(self, name: str, register: int, instruction: Instruction) -> None:
        size = instruction.immediate
        stem = "64" if register < V[0] else f"f{8 * size}"
        self.op(name.format(stem), register, self._memory(instruction, size))

    def _address(self, instruction: Instruction) -> None:
        address, target = instruction.address, instruction.def_regs[0]
        assert address is not None
        if address.symbol is not None:
            self.address(target, address.symbol, address.offset, address.relocation)
        else:
            assert address.slot is not None
            base, offset = self.stack.place(address.slot)
            self.add(target, base, offset + address.offset)

    def _blend(self, result: int, mask: int, if_set: int, if_clear: int) -> None:
        """There is an instruction for each operand that the result may overwrite."""
        if result == if_clear:
            self.op("vbit_rrr", result, if_set, mask)
        elif result == if_set:
            self.op("vbif_rrr", result, if_clear, mask)
        else:
            if result != mask:
                self.op("mov128_r", result, mask)
            self.op("vbsl_rrr", result, if_set, if_clear)

    def _transfer(self, mnemonic: str, instruction: Instruction) -> None:
        callee = instruction.immediate
        if callee is None:
            self.op(mnemonic + "r_r", instruction.use_regs[-1])
        elif self.options.plt or callee.is_near(self.options.pic):
            self.op(mnemonic + "_l", callee)
        else:
            self.address(SCRATCH, callee, 0, "got")
            self.op(mnemonic + "r_r", SCRATCH)

    def _terminator(
        self, instruction: Instruction, block: MachineBlock, following: MachineBlock | None
    ) -> None:
        form = instruction.form
        if form is pseudo.BRANCH:
            self._branch(instruction, block, following)
        elif form is machine.JUMP:
            self._jump(block.succs[0].target, following)
        elif form is machine.RETURN:
            self.stack.epilogue(block)
            self.op("ret_")
        elif form is machine.TAIL_CALL:
            self.stack.epilogue(block)
            self._transfer("b", instruction)
        elif form is machine.INDIRECT_JUMP:
            self.op("br_r", instruction.use_regs[0])
        elif form is machine.JUMP_TABLE:
            targets = [self.labels[block.succs[edge].target] for edge in instruction.immediate]
            table, entry = instruction.def_regs
            self.address(table, self.output.jump_table(targets))
            self.op("ldrs64_32_m", entry, Memory(table, index=instruction.use_regs[0], shift=2))
            self.op("add64_rr", entry, entry, table)
            self.op("br_r", entry)
        else:
            # Even what is unreachable traps: running on into the next function helps nobody.
            self.op("brk_i", 1000)

    def _branch(
        self, instruction: Instruction, block: MachineBlock, following: MachineBlock | None
    ) -> None:
        (name, *numbers), (taken, other) = instruction.immediate, block.succs
        if taken.target is following or (
            other.target is not following and other.probability > taken.probability
        ):
            taken, other, name = other, taken, _OPPOSITES[name]
        operands = [*instruction.use_regs, *numbers]
        distance = abs(self._spans[block][1] - self._spans[taken.target][0])
        if distance + _LONGEST[pseudo.BRANCH] < 1 << row(name).fields[-1].size - 1:
            self.op(name, *operands, self.labels[taken.target])
        else:
            past = self.output.new_label()
            self.op(_OPPOSITES[name], *operands, past)
            self.op("b_l", self.labels[taken.target])
            self.output.bind(past)
        self._jump(other.target, following)

    def _jump(self, target: MachineBlock, following: MachineBlock | None) -> None:
        if target is not following:
            self.op("b_l", self.labels[target])


def _measure(blocks: list[MachineBlock]) -> dict[MachineBlock, tuple[int, int]]:
    """Return where each block would start and end if all code were as long as it can be."""
    spans, end = {}, 0
    for block in blocks:
        start = end = end + _LONGEST_PADDING
        for instruction in block.instructions:
            address, form = instruction.address, instruction.form
            if address is not None:
                end += _LONGEST_ACCESS
            elif form is machine.ASSEMBLY or form is machine.TIED_ASSEMBLY:
                from saphir.targets.aarch64.templates import longest

                end += longest(instruction.immediate)
            else:
                end += 1 if isinstance(form, Row) else _LONGEST.get(form, _LONGEST_FRAME_CODE)
        spans[block] = (start, end)
    return spans
