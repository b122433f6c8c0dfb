"""Operands: registers, immediates, addressing modes and constants, and emitting with them.

The upper bits of a narrow integer's register are garbage, unless `is_zero_extended` knows better.
An i1 is a byte that is 0 or 1.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.machine import Address, Instruction
from saphir.codegen.select import NONE, Selector
from saphir.codegen.select import Immediate as Immediate
from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.module import Function, Variable
from saphir.ir.types import I1, I32, I64, PTR, Type
from saphir.targets.x86_64 import pseudo
from saphir.targets.x86_64.instructions import FORMS, Row
from saphir.targets.x86_64.select.forms import find_row

# Offsets leave room for the frame's own, and for the distance to a symbol.
_FARTHEST_OFFSET = 1 << 24

# By size. Vectors of under 4 bytes come here only as arguments, whose slots have room to spare.
_SHORT_MOVES = {1: "MOVD", 2: "MOVD", 4: "MOVD", 8: "MOVQ"}

# At 32 bits, these become instructions that clear the upper half of their result.
_CLEARING = frozenset(
    [op for op in ops.ALL if op.shape in ("int_binary", "int_unary")]
    + [ops.SEXT, ops.FPTOSI, ops.SELECT]
)
_LOADS = (ops.LOAD, ops.VOLATILE_LOAD)
_TESTS = ("compare", "overflow")  # Shapes.
_LOGIC = (ops.AND, ops.OR, ops.XOR)

# By whether there is AVX, then by stem, type and kinds of operands.
_rows: tuple[dict[tuple[str, Type, str], Row], ...] = ({}, {})


class Memory:
    """An address with its registers, base before index."""

    __slots__ = ("address", "registers")

    def __init__(self, address: Address, registers: list[int]) -> None:
        self.address = address
        self.registers = registers

    def plus(self, offset: int) -> Memory:
        old = self.address
        new = Address(old.has_base, old.scale, old.offset + offset, old.slot, old.symbol)
        new.relocation = old.relocation
        return Memory(new, self.registers)


class Operands(Selector):
    def __init__(self, function: Function, analyses: Analyses) -> None:
        super().__init__(function, analyses)
        self.features = analyses.target.features
        self.avx = "avx" in self.features
        self._rows = _rows[self.avx]

    # Emitting.

    def emit(
        self, stem: str, type: Type, operands: list[int | Immediate | Memory], into: int = NONE
    ) -> int:
        """Append the instruction that reads `operands`, and return the register that it writes."""
        uses: list[int] = []
        kinds = ""
        immediate = memory = None
        for operand in operands:
            if isinstance(operand, int):
                uses.append(operand)
                kinds += "r"
            elif isinstance(operand, Memory):
                memory = operand
                kinds += "m"
            else:
                immediate = operand.number
                kinds += "i"
        row = self._rows.get((stem, type, kinds))
        if row is None:
            row = self._rows[stem, type, kinds] = find_row(stem, type, kinds, self.avx)
        defs = []
        if row.roles[0] in "wx":
            if into == NONE:
                into = self.new_register(type)
            defs.append(into)
        address = None
        if memory is not None:
            address = memory.address
            uses += memory.registers
        self.code.append(Instruction(row, defs, uses, immediate, address, None, self.location))
        return into

    def load(self, type: Type, memory: Memory, into: int = NONE) -> int:
        """Read exactly the bytes of a value. An integer is zero-extended."""
        if type.is_vector:
            return self.emit(_SHORT_MOVES.get(type.size, "MOVUPSv"), type, [memory], into)
        if type is I1:
            byte = self.emit("MOVZX32_8", I32, [memory])
            return self.emit("AND32", I32, [byte, Immediate(1)], into)
        stem = "MOVf" if type.is_float else "MOVn" if type.bits >= 32 else "MOVZX32_b"
        return self.emit(stem, type, [memory], into)

    def store(self, memory: Memory, value: Value) -> int:
        type = value.type
        if type.is_vector:
            return self.emit(
                _SHORT_MOVES.get(type.size, "MOVUPSv"), type, [memory, self.use(value)]
            )
        if self.is_immediate(value):
            return self.emit("MOVb", type, [memory, self.immediate(value)])
        return self.emit("MOVf" if type.is_float else "MOVb", type, [memory, self.use(value)])

    # Registers.

    def same_register(self, value: Value) -> Value | None:
        op, operand = value.op, value.args[0]
        if op is ops.BITCAST:
            same = value.type is operand.type
        elif op is ops.ZEXT:
            same = self.is_zero_extended(operand)
        elif op is ops.TRUNC:
            same = value.type is not I1
        else:
            same = op is ops.PTRTOINT or op is ops.INTTOPTR
        return operand if same else None

    def is_zero_extended(self, value: Value, depth: int = 2) -> bool:
        """Will the register hold nothing but zeros above this integer's bits?"""
        op = value.op
        if op in _LOADS or op is ops.ZEXT or op is ops.CONST or op.shape.endswith(_TESTS):
            return True
        if op is ops.PARAM:
            assert value.block is not None
            args = [edge.args[value.aux] for edge in value.block.preds[:5]]
            return (
                depth > 0
                and 0 < len(args) < 5
                and all(arg is value or self.is_zero_extended(arg, depth - 1) for arg in args)
            )
        if value.type is I32:
            return op in _CLEARING or (op is ops.BITCAST and value.args[0].type is not I32)
        if value.type is I1 and op in _LOGIC and depth > 0:
            return all(self.is_zero_extended(arg, depth - 1) for arg in value.args)
        return False

    def has(self, feature: str) -> bool:
        return feature in self.features

    # Immediates.

    def is_immediate(self, value: Value) -> bool:
        return value.op is ops.CONST and (
            value.type.bits <= 32 or not 0x7FFF_FFFF < value.aux < 0xFFFF_FFFF_8000_0000
        )

    def immediate(self, value: Value) -> Immediate:
        return Immediate(value.aux if value.type is I1 else value.type.signed(value.aux))

    def ri(self, value: Value) -> int | Immediate:
        return self.immediate(value) if self.is_immediate(value) else self.use(value)

    # Memory operands.

    def in_memory(self, value: Value) -> bool:
        """Is this a load to fold, or a constant from the pool that no loop keeps in a register?"""
        if value.op is ops.LOAD:
            return value.type is not I1 and self.can_fold(value)
        pooled = value.op is ops.CONST and (value.type.is_float or value.type.is_vector)
        return pooled and self.hoist_to is None and not self.is_all_alike(value)

    def is_all_alike(self, constant: Value) -> bool:
        """Are the bits of a float or a vector all clear or all set? That takes no load."""
        return constant is const(constant.type, 0) or constant is const(constant.type, -1)

    def exact(self, value: Value) -> int | Memory:
        """Return the operand for an instruction that reads no more bytes than the value has."""
        if not self.in_memory(value):
            return self.use(value)
        return self.pooled(value) if value.op is ops.CONST else self.mem(value.args[0])

    def rm(self, value: Value) -> int | Memory:
        """Return the operand for an instruction that reads at least 4 bytes."""
        return self.exact(value) if value.type.size >= 4 else self.use(value)

    def rmi(self, value: Value) -> int | Immediate | Memory:
        return self.immediate(value) if self.is_immediate(value) else self.rm(value)

    def mem(self, pointer: Value) -> Memory:
        """Choose the addressing mode that folds most of a pointer's arithmetic."""
        if pointer.op is ops.PTRADD and not self._is_worth_folding(pointer):
            return Memory(Address(True), [self.use(pointer)])
        return self.sum(pointer)

    def sum(self, pointer: Value) -> Memory:
        """Like `mem`, but fold the first addition whatever else uses it."""
        base, index, scale, offset = pointer, None, 0, 0
        while base.op is ops.PTRADD and (base is pointer or self._is_worth_folding(base)):
            step = base.args[1]
            if step.op is ops.CONST and abs(offset + I64.signed(step.aux)) < _FARTHEST_OFFSET:
                offset += I64.signed(step.aux)
            elif index is None:
                index, scale, offset = self._scaled(step, offset)
            else:
                break
            base = base.args[0]
        address = Address(False, scale, offset)
        registers = []
        if base.op is ops.SLOT:
            address.slot = self.slot(base)
        elif base.op is ops.SYMBOL and index is None and self.is_near(base.aux):
            address.symbol = base.aux
        else:
            address.has_base = True
            registers.append(self.use(base))
        if index is not None:
            registers.append(self.use(index))
        return Memory(address, registers)

    def _scaled(self, index: Value, offset: int) -> tuple[Value, int, int]:
        """Peel a scale and constant terms off an index."""
        scale = 1
        while len(index.args) == 2 and index.args[1].op is ops.CONST and index.type is I64:
            op, number = index.op, I64.signed(index.args[1].aux)
            factor = 1 << (number & 63) if op is ops.SHL else number if op is ops.MUL else 0
            if scale * factor in (2, 4, 8):
                scale *= factor
            elif (
                op is ops.ADD
                and abs(offset + number * scale) < _FARTHEST_OFFSET
                and not self.is_edge_argument(index)
            ):
                offset += number * scale
            else:
                break
            index = index.args[0]
        return index, scale, offset

    def _is_worth_folding(self, addition: Value) -> bool:
        """Folding keeps the operands alive in place of the sum, so it can cost a register."""
        if self.is_edge_argument(addition):
            return False
        if addition.args[1].op is ops.CONST or addition.block is self.block:
            return True
        assert addition.block is not None
        same_loop = self.loops.loop_of(addition.block) is self.loops.loop_of(self.block)
        return same_loop and len(addition.uses) <= 3

    def indexed(self, base: Value, index: Value, shift: int, offset: int) -> Memory:
        """For `lea`: `offset` is a pattern of the type of `index`."""
        address = Address(True, 1 << shift, index.type.signed(offset))
        return Memory(address, [self.use(base), self.use(index)])

    def scaled(self, index: Value, shift: int, offset: int) -> Memory:
        if shift == 1:
            return self.indexed(index, index, 0, offset)
        return Memory(Address(False, 1 << shift, index.type.signed(offset)), [self.use(index)])

    def displaced(self, base: Value, offset: Value) -> Memory:
        return Memory(Address(True, 0, offset.type.signed(offset.aux)), [self.use(base)])

    # Constants.

    def is_constant(self, value: Value) -> bool:
        if value.op is ops.PTRADD and value.args[1].op is ops.CONST:
            base = value.args[0]
            fixed = base.op is ops.SLOT or (base.op is ops.SYMBOL and self.is_near(base.aux))
            return fixed and abs(I64.signed(value.args[1].aux)) < _FARTHEST_OFFSET
        return value.id < 0 or value.op is ops.SLOT

    def recipe(self, value: Value) -> Instruction | None:
        type, op = value.type, value.op
        if op is ops.CONST and (type.is_float or type.is_vector):
            if self.is_all_alike(value):
                form = pseudo.ZERO if value is const(type, 0) else pseudo.ONES
                self.append(form, [self.new_register(type)], [], None, type.size)
            else:
                self.emit("MOVUPSv" if type.is_vector else "MOVf", type, [self.pooled(value)])
        elif op is ops.CONST:
            stem = "MOV64" if value.aux >> 32 else "MOV32"
            self.emit(stem, type, [Immediate(I64.signed(value.aux))])
        elif op is not ops.SYMBOL or self.is_near(value.aux):
            self.emit("LEA64", PTR, [self.sum(value)])
        elif isinstance(value.aux, Variable) and value.aux.thread_local:
            return None
        else:
            self.emit("MOV64", PTR, [Memory(Address(symbol=value.aux, relocation="got"), [])])
        return self.code.pop()

    def compute_constant(self, value: Value) -> int:
        """Find a thread-local variable, by the local-exec or the initial-exec model."""
        symbol, thread = value.aux, self.emit("MOVFS64", PTR, [Memory(Address(), [])])
        if symbol.is_replaceable(False):
            entry = Memory(Address(symbol=symbol, relocation="gottpoff"), [])
            place = Memory(Address(True, 1), [thread, self.emit("MOV64", PTR, [entry])])
        else:
            place = Memory(Address(True, symbol=symbol, relocation="tpoff"), [thread])
        return self.emit("LEA64", PTR, [place])

    def pooled(self, value: Value) -> Memory:
        return Memory(Address(symbol=self.pool(value)), [])

    def temporary(self, size: int) -> Memory:
        return Memory(Address(slot=self.machine.new_slot(size, size)), [])

    # Conditions.

    def holds(self, condition: str, comparison: int) -> str:
        """Name the condition under which the instruction that has just set the flags says yes."""
        return condition

    def just_computed(self, value: Value) -> bool:
        """Can the instruction that computes this value be the one that sets the flags?"""
        compare = value.next
        if compare is None or compare.next is not self.root or compare is not self.root.args[0]:
            return False
        return value in compare.args and value.type.bits >= 32 and compare.has_one_use()

    def compute_flags(self, value: Value) -> int:
        self.covered = value
        operands = [self.use(value.args[0]), self.rmi(value.args[1])]
        return self.emit(f"{value.op.name.upper()}n", value.type, operands, self.use(value))

    def test_bit(self, word: Value, position: Value) -> int:
        return self.emit("BTn", word.type, [self.use(word), self.count(position)])

    def bare(self, name: str) -> None:
        self.append(FORMS[name], [], [])
