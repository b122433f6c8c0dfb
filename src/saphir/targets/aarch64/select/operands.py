"""Operands: registers, immediates, addressing modes and constants, and emitting with them.

The upper bits of a narrow integer's register are garbage, unless `is_zero_extended` knows better.
So are all but the lowest of an i1.

A stem such as `ADDn` names a row. Its capitals stand for themselves, `n` for 32 or 64, the register
that the type is computed in, and `b` for the type's exact bits.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.machine import Address, Instruction
from saphir.codegen.select import NONE, Selector
from saphir.codegen.select import Immediate as Immediate
from saphir.ir import ops
from saphir.ir.graph import Value, const
from saphir.ir.module import Function, Symbol, Variable
from saphir.ir.ops import Op
from saphir.ir.types import I1, I8, I32, I64, INTEGERS, PTR, Type
from saphir.targets.aarch64 import pseudo
from saphir.targets.aarch64.abi import is_simd
from saphir.targets.aarch64.fields import fits_access
from saphir.targets.aarch64.immediates import (
    constant_steps,
    encode_bitmask,
    encode_float,
    is_arithmetic,
    is_run,
)
from saphir.targets.aarch64.instructions import Row, row
from saphir.targets.aarch64.pseudo import Mode

ZERO = -2  # In place of a register: the one that reads as zero.

# Offsets leave room for the frame's own, and for the distance to a symbol.
_FARTHEST_OFFSET = 1 << 20

# A constant: the page that a variable lies in. aux: the variable.
_PAGE = Op("page", "leaf", "unlisted")

# At 32 bits, these become instructions that clear the upper half of their result.
_CLEARING = frozenset(
    [op for op in ops.ALL if op.shape in ("int_binary", "int_unary")]
    + [ops.SEXT, ops.FPTOSI, ops.FPTOUI, ops.SELECT]
)
_EXTENDED = (ops.LOAD, ops.VOLATILE_LOAD, ops.ZEXT, ops.CONST)
_LOGIC = (ops.AND, ops.OR, ops.XOR)

_rows: dict[tuple[str, int, str], Row] = {}


class Memory:
    """An address with its registers, base before index."""

    __slots__ = ("address", "registers")

    def __init__(self, address: Address, registers: list[int]) -> None:
        self.address = address
        self.registers = registers

    def plus(self, offset: int) -> Memory:
        """Only for an address that has neither an index nor a symbol."""
        old = self.address
        return Memory(Address(old.has_base, 0, old.offset + offset, old.slot), self.registers)


Operand = int | Immediate | Memory | str  # A string is a condition.


class Operands(Selector):
    def __init__(self, function: Function, analyses: Analyses) -> None:
        super().__init__(function, analyses)
        self._pages: dict[Symbol, Value] = {}

    # Emitting.

    def emit(self, stem: str, type: Type, operands: list[Operand], into: int = NONE) -> int:
        """Append the instruction that reads `operands`, and return the register that it writes."""
        uses: list[int] = []
        immediates: list[object] = []
        kinds = ""
        address = None
        for operand in operands:
            if isinstance(operand, int):
                if operand == ZERO:
                    kinds += "z"
                else:
                    uses.append(operand)
                    kinds += "r"
            elif isinstance(operand, Memory):
                address = operand.address
                uses += operand.registers
                kinds += "m"
            else:
                immediates.append(operand if isinstance(operand, str) else operand.number)
                kinds += "i"
        form = _rows.get((stem, type.bits, kinds))
        if form is None:
            letters = {"n": str(max(type.bits, 32)), "b": str(max(type.bits, 8))}
            name = "".join([letters.get(letter, letter.lower()) for letter in stem])
            form = _rows[stem, type.bits, kinds] = row(f"{name}_{kinds}")
        defs = []
        if "w" in form.roles or form.tied:
            if into == NONE:
                into = self.new_register(type)
            defs.append(into)
        self.code.append(
            Instruction(form, defs, uses, tuple(immediates), address, None, self.location)
        )
        return into

    def load(self, type: Type, memory: Memory, into: int = NONE) -> int:
        """Read exactly the bytes of a value. An integer is zero-extended."""
        if is_simd(type):
            return self.emit(f"LDRF{8 * type.size}", type, [memory], into)
        if type is I1:
            return self.emit("AND32", I32, [self.emit("LDR8", I8, [memory]), Immediate(1)], into)
        return self.emit("LDRb", type, [memory], into)

    def store(self, memory: Memory, value: Value) -> int:
        type = value.type
        if value.op is ops.CONST and type.is_float and not type.is_vector and type.bits <= 64:
            type = INTEGERS[type.bits]
            value = const(type, value.aux)
        if is_simd(type):
            return self.emit(f"STRF{8 * type.size}", type, [self.use(value), memory])
        stored = self.boolean(value) if type is I1 else self.rz(value)
        return self.emit("STRb", type, [stored, memory])

    # Registers.

    def rz(self, value: Value) -> int:
        """Return the register of an operand for which the zero register may stand."""
        return ZERO if value.op is ops.CONST and value.aux == 0 else self.use(value)

    def boolean(self, value: Value) -> int:
        """Return an i1 as 0 or 1."""
        if self.is_zero_extended(value):
            return self.use(value)
        return self.emit("AND32", I32, [self.use(value), Immediate(1)])

    def same_register(self, value: Value) -> Value | None:
        op, operand = value.op, value.args[0]
        if op is ops.BITCAST:
            same = is_simd(value.type) == is_simd(operand.type)
        elif op is ops.ZEXT:
            same = self.is_zero_extended(operand)
        else:
            same = op is ops.TRUNC or op is ops.PTRTOINT or op is ops.INTTOPTR
        return operand if same else None

    def is_zero_extended(self, value: Value, depth: int = 2) -> bool:
        """Will the register hold nothing but zeros above this integer's bits?"""
        op = value.op
        if op in _EXTENDED or op.shape.endswith(("compare", "overflow")):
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
            if op is ops.ASHR:  # The upper half of a product is shifted as a whole.
                return value.args[0].op is not ops.TRUNC
            return op in _CLEARING or (op is ops.BITCAST and value.args[0].type is not I32)
        if op is ops.AND and value.args[1].op is ops.CONST:
            return True
        if value.type is I1 and op in _LOGIC and depth > 0:
            return all(self.is_zero_extended(arg, depth - 1) for arg in value.args)
        return False

    def is_local(self, value: Value) -> bool:
        """A shift or an extension is free to fold, but not worth keeping its operand alive for."""
        return value.block is self.block

    # Immediates. A narrow constant is its pattern, as the bits above it do not matter.

    def immediate(self, value: Value) -> Immediate:
        return Immediate(value.aux)

    def is_small(self, value: Value) -> bool:
        return is_arithmetic(value.aux)

    def fits_add(self, number: int) -> bool:
        return is_arithmetic(number)

    def is_mask(self, value: Value) -> bool:
        return encode_bitmask(value.aux, max(value.type.bits, 32)) >= 0

    def is_run(self, value: Value) -> bool:
        return is_run(value.aux)

    def is_low_mask(self, value: Value) -> bool:
        return bool(value.aux & 1) and is_run(value.aux)

    # Memory operands.

    def mem(self, pointer: Value, size: int) -> Memory:
        """Choose the addressing mode that folds most of a pointer's arithmetic."""
        base, offset = self._displaced(pointer)
        if base.op is ops.SLOT:
            return Memory(Address(offset=offset, slot=self.slot(base)), [])
        if not fits_access(offset, size):
            base, offset = pointer, 0
        if base.op is ops.SYMBOL and not offset and self._is_scalar(base.aux, size):
            page = self._pages.setdefault(base.aux, Value(-1, _PAGE, PTR, [], base.aux))
            return Memory(Address(True, symbol=base.aux, relocation="lo12"), [self.use(page)])
        if offset or base.op is not ops.PTRADD or not self._is_worth_indexing(base):
            return Memory(Address(True, 0, offset), [self.use(base)])
        index, scale, extension = base.args[1], 1, ""
        shift = index.args[1] if index.op is ops.SHL else index
        if index.op is ops.SHL and shift.op is ops.CONST and 1 << (shift.aux & 63) == size:
            index, scale = index.args[0], size
        is_extension = index.op is ops.SEXT or index.op is ops.ZEXT
        if is_extension and index.args[0].type is I32 and index.block is base.block:
            index, extension = index.args[0], "sxtw" if index.op is ops.SEXT else "uxtw"
        registers = [self.use(base.args[0]), self.use(index)]
        return Memory(Mode(Address(True, scale), extension), registers)

    def near(self, pointer: Value) -> Memory:
        """Return an address to which any small offset can be added."""
        base, offset = self._displaced(pointer)
        if base.op is ops.SLOT:
            return Memory(Address(offset=offset, slot=self.slot(base)), [])
        return Memory(Address(True, 0, offset), [self.use(base)])

    def _displaced(self, pointer: Value) -> tuple[Value, int]:
        offset = 0
        while pointer.op is ops.PTRADD and pointer.args[1].op is ops.CONST:
            further = offset + I64.signed(pointer.args[1].aux)
            if abs(further) >= _FARTHEST_OFFSET or self.is_edge_argument(pointer):
                break
            pointer, offset = pointer.args[0], further
        return pointer, offset

    def _is_scalar(self, symbol: Symbol, size: int) -> bool:
        """Is this all of a variable? The members of a larger one share its whole address."""
        is_whole = isinstance(symbol, Variable) and symbol.size == size <= symbol.align
        return is_whole and self.is_near(symbol)

    def _is_worth_indexing(self, addition: Value) -> bool:
        """Folding keeps the operands alive in place of the sum, so it can cost a register."""
        if self.is_constant(addition) or len(addition.uses) > 4:
            return False
        for user in addition.uses:  # Any other user needs the sum anyway.
            if not isinstance(user, Value) or user.op not in ops.ACCESSES:
                return False
        if addition.args[1].op is ops.MUL and self.dies(addition.args[1]):
            return False
        assert addition.block is not None
        return self.loops.loop_of(addition.block) is self.loops.loop_of(self.block)

    # Constants.

    def is_constant(self, value: Value) -> bool:
        if value.op is ops.PTRADD and value.args[1].op is ops.CONST:
            base = value.args[0]
            fixed = base.op is ops.SLOT or (base.op is ops.SYMBOL and self.is_near(base.aux))
            return fixed and abs(I64.signed(value.args[1].aux)) < _FARTHEST_OFFSET
        return value.id < 0 or value.op is ops.SLOT

    def recipe(self, value: Value) -> Instruction | None:
        type, op = value.type, value.op
        if op is ops.CONST:
            if is_simd(type):
                self.float_constant(value)
            else:
                self.append(pseudo.CONSTANT, [self.new_register(type)], [], None, value.aux)
            return self.code.pop()
        offset = 0
        if op is ops.PTRADD:
            value, offset = value.args[0], I64.signed(value.args[1].aux)
        if value.op is ops.SLOT:
            address = Address(offset=offset, slot=self.slot(value))
        elif isinstance(value.aux, Variable) and value.aux.thread_local:
            return None
        else:
            relocation = "" if self.is_near(value.aux) else "got"
            address = Address(offset=offset, symbol=value.aux, relocation=relocation)
        form = row("adrp_s") if op is _PAGE else pseudo.ADDRESS
        return Instruction(form, [self.new_register(PTR)], [], (), address, None, self.location)

    def float_constant(self, value: Value) -> None:
        type = value.type
        is_short = not type.is_vector and type.bits <= 64
        if value is const(type, 0):
            self.emit("MOVI", type, [Immediate(0)])
        elif is_short and encode_float(value.aux, type.bits) >= 0:
            self.emit("FMOVn", type, [Immediate(value.aux)])
        elif is_short and len(constant_steps(value.aux)) == 1:
            self.append(pseudo.CONSTANT, [self.new_register(type)], [], None, value.aux)
        else:
            self.load(type, Memory(Address(symbol=self.pool(value)), []))

    # Conditions.

    def holds(self, condition: str, comparison: int) -> str:
        """Name the condition under which the instruction that has just set the flags says yes."""
        return condition

    def jump_if(self, stem: str, value: Value) -> int:
        """End the block with a test of a whole register."""
        self.append(pseudo.BRANCH, [], [self.use(value)], None, (f"{stem}{value.type.bits}_rl",))
        return NONE

    def jump_on_bit(self, stem: str, value: Value, bit: int) -> int:
        self.append(pseudo.BRANCH, [], [self.use(value)], None, (f"{stem}_ril", bit))
        return NONE
