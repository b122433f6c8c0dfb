"""Selection for vectors. Lowering has chosen their rows, which leaves the memory operands."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.machine import MASK, Address, Constraint, Instruction, MachineEdge
from saphir.ir import ops
from saphir.ir.graph import Edge, Value, const
from saphir.ir.module import Function
from saphir.ir.types import I8, I64, Type, vector
from saphir.targets.x86_64 import pseudo
from saphir.targets.x86_64.instructions import FORMS, Row
from saphir.targets.x86_64.select.dispatch import Dispatch
from saphir.targets.x86_64.select.operands import Memory
from saphir.targets.x86_64.vectors.native import NATIVE, Native

_LANES = {32: "d", 64: "q"}
_APART = Constraint(early=True)


class VectorSelector(Dispatch):
    def __init__(self, function: Function, analyses: Analyses) -> None:
        super().__init__(function, analyses)
        self._has_masks = self.has("avx512f")

    def select(self, value: Value) -> None:
        op = value.op
        if op is NATIVE:
            self._native(value)
        elif op is ops.MASKED_LOAD or op is ops.MASKED_STORE:
            self._masked_access(value)
        elif op is ops.GATHER or op is ops.SCATTER:
            self._indexed_access(value)
        elif op is ops.BITCAST and value.type.is_vector:
            self._from_integer(value.args[0])
        elif op is ops.BITCAST and value.args[0].type.is_vector:
            stem = "MOVQ_FROM_XMM" if value.type is I64 else "MOVD_FROM_XMM"
            self.emit(stem, value.type, [self.use(value.args[0])], self.result)
        else:
            super().select(value)

    # Registers and constants.

    def new_register(self, type: Type) -> int:
        if type.is_vector and type.bits == 1:
            return self.machine.new_register(MASK, 8)
        return super().new_register(type)

    def same_register(self, value: Value) -> Value | None:
        types = value.type, value.args[0].type
        if types[0].is_vector or types[1].is_vector:
            return value.args[0] if all(t.is_vector or t.is_float for t in types) else None
        return super().same_register(value)

    def is_zero_extended(self, value: Value, depth: int = 2) -> bool:
        return value.op is NATIVE or super().is_zero_extended(value, depth)

    def recipe(self, value: Value) -> Instruction | None:
        type = value.type
        if not (type.is_vector and type.bits == 1) or self.is_all_alike(value):
            return super().recipe(value)
        bits = sum([bit << lane for lane, bit in enumerate(value.aux)])
        self.emit("KMOVQ", type, [self.pooled(const(I64, bits))])
        return self.code.pop()

    def link(self, edge: Edge) -> MachineEdge:
        """An argument may be part of a larger register, which its parameter's slot cannot hold."""
        link, sizes = super().link(edge), self.machine.sizes
        for index, (arg, param) in enumerate(zip(link.args, link.target.params, strict=True)):
            if sizes[arg] != sizes[param]:
                type = vector(I8, max(sizes[param], 16))
                copy = self.new_register(edge.args[index].type)
                link.args[index] = self.emit("MOVAPSv", type, [arg], copy)
        return link

    def _from_integer(self, x: Value) -> None:
        operand = self.rm(x)
        stem = ("MOVQ" if x.type is I64 else "MOVD") + "_TO_XMM" * isinstance(operand, int)
        self.emit(stem, x.type, [operand], self.result)

    # Instructions that lowering has chosen.

    def _native(self, value: Value) -> None:
        native: Native = value.aux
        row, folding, args = native.row, native.from_memory, value.args.copy()
        index, swaps = native.foldable, row.commutative and native.foldable == 1
        if "213" in row.name and self._is_accumulator(args[2], native):
            assert folding is not None
            row, folding = _accumulating(row), _accumulating(folding)
            args, swaps = [args[2], args[0], args[1]], True
        source = None if folding is None else self._foldable(args[index], native)
        if source is None and swaps:
            source = self._foldable(args[index - 1], native)
            if source is not None:
                args[index - 1] = args[index]
        address = None
        if source is None or folding is None:
            uses = [self.use(arg) for arg in args]
        else:
            memory = self.pooled(source) if source.op is ops.CONST else self.mem(source.args[0])
            uses = [self.use(arg) for n, arg in enumerate(args) if n != index] + memory.registers
            row, address = folding, memory.address
        self.code.append(
            Instruction(row, [self.result], uses, native.immediate, address, None, self.location)
        )

    def _is_accumulator(self, addend: Value, native: Native) -> bool:
        """Should a fused multiply-add overwrite its addend, and not a factor?"""
        if addend.op is ops.CONST or self._foldable(addend, native) is not None:
            return False
        return addend.has_one_use()

    def _foldable(self, value: Value, native: Native) -> Value | None:
        """Return the load or constant whose first bytes can stand for an operand."""
        reads = native.reads
        while value.op is ops.BITCAST and value.has_one_use():
            value = value.args[0]
            # A move from an integer register clears the other bytes, and lowering counts on that.
            if not value.type.is_vector and value.type.size < reads:
                return None
        if value.op is ops.CONST:
            fits = reads <= max(value.type.size, 16) and value.type.is_vector
        else:
            # SSE's encodings, which are in use up to AVX2, demand that 16 bytes be aligned.
            fits = reads <= value.type.size and (reads < 16 or native.row.name[0] == "v")
        return value if fits and self.in_memory(value) else None

    # Memory under a mask.

    def _masked_access(self, value: Value) -> None:
        memory, mask = self.mem(value.args[0]), self.use(value.args[1])
        if value.op is ops.MASKED_LOAD:
            stem = "MOVDQUbvZ" if self._has_masks else "PMASKMOVlv"
            self.emit(stem, value.type, [mask, memory], self.result)
        else:
            stem = "MOVDQUbvK" if self._has_masks else "PMASKMOVlv"
            self.emit(stem, value.args[2].type, [memory, mask, self.use(value.args[2])])

    def _indexed_access(self, value: Value) -> None:
        base, mask, indices, scale, *stored = value.args
        data = stored[0].type if stored else value.type
        name = f"vp{value.op}{_LANES[indices.type.bits]}{_LANES[data.bits]}"
        name += str(8 * max(data.size, indices.type.size))
        name += "k_mrr" if stored else "k_rrm" if self._has_masks else "_rmr"
        memory = Memory(Address(True, scale.aux), [self.use(base), self.use(indices)])
        given = [] if mask is const(mask.type, -1) else [mask]
        uses = [self.use(arg) for arg in stored + given] + memory.registers
        defs = [self.new_register(mask.type)] + ([] if stored else [self.result])
        form = pseudo.SCATTER if stored else pseudo.GATHER
        self.code.append(
            Instruction(form, defs, uses, FORMS[name], memory.address, _APART, self.location)
        )


def _accumulating(row: Row) -> Row:
    return FORMS[row.name.replace("213", "231")]
