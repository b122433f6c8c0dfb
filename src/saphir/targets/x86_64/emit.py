"""Writes allocated machine code to an assembler, and expands the pseudo-instructions."""

from __future__ import annotations

from saphir.codegen import machine
from saphir.codegen.layout import deserves_alignment
from saphir.codegen.machine import Instruction, MachineBlock, MachineFunction
from saphir.codegen.output import Output
from saphir.support.diagnostics import InternalError
from saphir.support.options import Options
from saphir.targets.x86_64 import pseudo
from saphir.targets.x86_64.instructions import FORMS, NEGATED, Row
from saphir.targets.x86_64.output import Memory
from saphir.targets.x86_64.registers import K0, RDI, RSP, XMM0
from saphir.targets.x86_64.stack import Stack

_USUAL_LONGEST = 6  # Bytes for each instruction of a loop.
_CLEARS = (FORMS["mov32_ri"], FORMS["mov64_ri"])
# By the size of a vector register's contents: the SSE and AVX mnemonics that move it in memory.
_VECTOR_MOVES = {
    4: ("movss", "vmovss"),
    8: ("movsd", "vmovsd"),
    16: ("movups", "vmovups128"),
    32: ("", "vmovups256"),
    64: ("", "vmovups512"),
}


def emit_function(
    function: MachineFunction, stack: Stack, output: Output, avx: bool, options: Options
) -> None:
    _Emitter(function, stack, output, avx, options).run()


class _Emitter:
    def __init__(
        self, function: MachineFunction, stack: Stack, output: Output, avx: bool, options: Options
    ) -> None:
        self.function = function
        self.output = output
        self.avx = avx
        # Code that is not AVX runs slowly while the upper halves of the registers are in use.
        self.uses_ymm = 32 in function.sizes or 64 in function.sizes
        self.labels: dict[MachineBlock, int] = {}

        self.stack = stack
        self.options = options
        # Whatever an indirect branch reaches must then begin with `endbr64`.
        self.marks_targets = options.branch_protection in ("branch", "full")

    def run(self) -> None:
        output, blocks = self.output, self.function.blocks
        output.begin_function(self.function.source)
        if output.is_debugging:
            self.stack.place_variables()
        marked = _indirect_targets(blocks) if self.marks_targets else set()
        self.labels = {block: output.new_label() for block in blocks}
        # Data may still point at labels whose blocks turned out to be unreachable.
        placed = {label for block in blocks for label in block.labels}
        for label in self.function.source.labels:
            if label not in placed:
                output.bind_symbol(label)
        for index, block in enumerate(blocks):
            if index and not self.options.for_size and deserves_alignment(block, blocks[index - 1]):
                self._align(block)
            output.bind(self.labels[block])
            for label in block.labels:
                output.bind_symbol(label)
            self.stack.begin_block(block)
            if block in marked:
                self._op("endbr64")
            self._block(block)
            self._terminator(block, blocks[index + 1] if index + 1 < len(blocks) else None)
        self.stack.finish()
        output.end_function()

    def _align(self, block: MachineBlock) -> None:
        if any(edge.target is block for edge in block.succs):
            # A short loop runs slower across two fetch lines, so pad if it might not fit in this.
            self.output.align(64, min(_USUAL_LONGEST * len(block.instructions), 31))
        else:
            self.output.align(16, 7)

    def _op(self, name: str, *operands: object) -> None:
        self.output.emit(FORMS[name], *operands)

    def _block(self, block: MachineBlock) -> None:
        code, is_debugging = block.instructions, self.output.is_debugging
        for index in range(len(code) - 1):
            instruction = code[index]
            form = instruction.form
            if is_debugging:
                self.output.locate(instruction.location)
            if not isinstance(form, Row):
                self._pseudo(instruction)
            elif form in _CLEARS and not instruction.immediate and _flags_are_dead(code, index):
                self._op("xor32_rr", instruction.def_regs[0], instruction.def_regs[0])
            else:
                self.output.emit(form, *self._operands(instruction, form))

    def _operands(self, instruction: Instruction, row: Row) -> list[object]:
        operands: list[object] = []
        defs = uses = 0
        for role in row.roles:
            if role == "r":
                operands.append(instruction.use_regs[uses])
                uses += 1
            elif role == "m":
                operands.append(self._memory(instruction))
            elif role == "w" or role == "x":
                operands.append(instruction.def_regs[defs])
                defs += 1
                uses += role == "x"
            else:
                operands.append(instruction.immediate)
        return operands

    def _memory(self, instruction: Instruction) -> Memory:
        address, regs = instruction.address, instruction.use_regs
        assert address is not None
        index = regs[-1] if address.scale else -1
        base, offset, slot = -1, address.offset, address.slot
        if address.has_base:
            base = regs[-2] if address.scale else regs[-1]
        elif slot is self.function.outgoing:
            base = RSP
        elif slot is self.function.incoming:
            base, offset = self.stack.base, offset + self.stack.top
        elif slot is not None:
            base, offset = self.stack.base, offset + self.stack.bottom + slot.offset
        return Memory(base, index, address.scale or 1, offset, address.symbol, address.relocation)

    def _pseudo(self, instruction: Instruction) -> None:
        form, defs, uses = instruction.form, instruction.def_regs, instruction.use_regs
        if form is machine.MOVE:
            self._move(defs[0], uses[0], instruction.immediate)
        elif form is machine.RELOAD:
            name = self._mover(defs[0], instruction.immediate)
            self._op(name + "_rm", defs[0], self._memory(instruction))
        elif form is machine.SPILL:
            name = self._mover(uses[0], instruction.immediate)
            self._op(name + "_mr", self._memory(instruction), uses[0])
        elif form is machine.CALL:
            self._clear_upper_halves(instruction)
            self._transfer("call", instruction)
            callee = instruction.immediate
            if self.marks_targets and callee is not None and "returns_twice" in callee.attributes:
                self._op("endbr64")
        elif form is machine.ASSEMBLY or form is machine.TIED_ASSEMBLY:
            from saphir.targets.x86_64.templates import write_template

            write_template(instruction, self.output)
        elif form is pseudo.ZERO:
            self._clear(defs[0])
        elif form is pseudo.ONES:
            self._fill(defs[0], instruction.immediate)
        elif form is pseudo.GATHER or form is pseudo.SCATTER:
            self._access_by_index(instruction)
        elif form is machine.PROLOGUE:
            self.stack.prologue()
        elif form is machine.STACK_SAVE:
            self._op("mov64_rr", defs[0], RSP)
        elif form is machine.STACK_RESTORE:
            self._op("mov64_rr", RSP, uses[0])
        elif form is machine.ALLOCA:
            self.stack.allocate(defs[0], uses[0])
        elif form is not machine.ENTRY:
            raise InternalError(f"{form} cannot stand in the middle of a block")

    def _mover(self, register: int, size: int) -> str:
        if register < XMM0:
            return "mov64"
        return "kmovq" if register >= K0 else _VECTOR_MOVES[size][self.avx]

    def _move(self, target: int, source: int, size: int) -> None:
        if not XMM0 <= target < K0:
            name = self._mover(target, size)
        else:
            name = f"vmovaps{8 * max(size, 16)}" if self.avx else "movaps"
        self._op(name + "_rr", target, source)

    def _clear(self, register: int) -> None:
        """An AVX instruction also clears what lies above its own width."""
        if self.avx:
            name = "kxorq_rrr" if register >= K0 else "vxorps128_rrr"
            self._op(name, register, register, register)
        else:
            self._op("xorps_rr", register, register)

    def _fill(self, register: int, size: int) -> None:
        if register >= K0:
            self._op("kxnorq_rrr", register, K0, K0)  # Nothing writes k0, so there is no wait.
        elif size == 64:
            self._op("vpternlogd512_rrri", register, register, register, 0xFF)
        elif self.avx:
            self._op(f"vpcmpeqd{8 * max(size, 16)}_rrr", register, register, register)
        else:
            self._op("pcmpeqd_rr", register, register)

    def _access_by_index(self, instruction: Instruction) -> None:
        mask, uses, row = instruction.def_regs[0], instruction.use_regs, instruction.immediate
        size, memory = self.function.sizes[instruction.defs[0]], self._memory(instruction)
        scatters = instruction.form is pseudo.SCATTER
        if len(uses) - scatters == 2:
            self._fill(mask, size)
        else:
            self._move(mask, uses[-3], size)
        if scatters:
            self.output.emit(row, memory, mask, uses[0])
            return
        result = instruction.def_regs[1]
        self._clear(result)
        self.output.emit(row, result, *((mask, memory) if mask >= K0 else (memory, mask)))

    def _clear_upper_halves(self, transfer: Instruction) -> None:
        """Unless they hold arguments or results."""
        if self.uses_ymm and all(self.function.sizes[use] <= 16 for use in transfer.uses):
            self._op("vzeroupper")

    def _transfer(self, mnemonic: str, instruction: Instruction) -> None:
        if instruction.address is not None:
            self._op("lea_tls_rm", RDI, self._memory(instruction))
            self._op("call_tls_l", instruction.immediate)
        elif instruction.immediate is None:
            self._op(mnemonic + "_r", instruction.use_regs[-1])
        elif not self.options.plt and instruction.immediate.is_replaceable(self.options.pic):
            self._op(mnemonic + "_m", Memory(symbol=instruction.immediate, relocation="got"))
        else:
            self._op(mnemonic + "_l", instruction.immediate)

    def _terminator(self, block: MachineBlock, following: MachineBlock | None) -> None:
        instruction = block.instructions[-1]
        form = instruction.form
        # A jump that takes no code must not start a line.
        if form is not machine.JUMP or block.succs[0].target is not following:
            self.output.locate(instruction.location)
        if form is pseudo.BRANCH:
            self._branch(instruction.immediate, block, following)
        elif form is machine.JUMP:
            self._jump(block.succs[0].target, following)
        elif form is machine.RETURN:
            self._clear_upper_halves(instruction)
            self.stack.epilogue(block)
            self._op("ret")
        elif form is machine.TAIL_CALL:
            self._clear_upper_halves(instruction)
            self.stack.epilogue(block)
            self._transfer("jmp", instruction)
        elif form is machine.INDIRECT_JUMP:
            self._op("jmp_r", instruction.use_regs[0])
        elif form is machine.JUMP_TABLE:
            targets = [self.labels[block.succs[edge].target] for edge in instruction.immediate]
            table, entry = instruction.def_regs
            self._op("lea64_rm", table, Memory(symbol=self.output.jump_table(targets)))
            self._op("movsx64_32_rm", entry, Memory(table, instruction.use_regs[0], 4))
            self._op("add64_rr", entry, table)
            self._op("jmp_r", entry)
        else:
            # Even what is unreachable traps: running on into the next function helps nobody.
            self._op("ud2")

    def _branch(self, condition: str, block: MachineBlock, following: MachineBlock | None) -> None:
        taken, other = block.succs
        if taken.target is following or (
            other.target is not following and other.probability > taken.probability
        ):
            taken, other, condition = other, taken, NEGATED[condition]
        if condition == "ne_or_p":
            self._op("jp_l", self.labels[taken.target])
            condition = "ne"
        elif condition == "e_and_np":
            self._op("jp_l", self.labels[other.target])
            condition = "e"
        self._op(f"j{condition}_l", self.labels[taken.target])
        self._jump(other.target, following)

    def _jump(self, target: MachineBlock, following: MachineBlock | None) -> None:
        if target is not following:
            self._op("jmp_l", self.labels[target])


def _indirect_targets(blocks: list[MachineBlock]) -> set[MachineBlock]:
    targets = {block for block in blocks if block.labels or block is blocks[0]}
    for block in blocks:
        last = block.instructions[-1]
        if last.form is machine.JUMP_TABLE:
            targets.update([block.succs[edge].target for edge in last.immediate])
    return targets


def _flags_are_dead(code: list[Instruction], index: int) -> bool:
    """Are the flags written before anything reads them? The search gives up soon."""
    for instruction in code[index + 1 : index + 12]:
        form = instruction.form
        if isinstance(form, Row):
            if form.reads_flags or form.writes_flags:
                return not form.reads_flags
        elif form is pseudo.BRANCH:
            return False
        elif form is machine.CALL or instruction is code[-1]:
            return True
    return False
