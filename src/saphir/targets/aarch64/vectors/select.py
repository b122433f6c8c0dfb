"""Selection for vectors. Lowering has chosen their rows, of which two may fuse into one."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.machine import Constraint, MachineEdge
from saphir.ir import ops, semantics
from saphir.ir.graph import Edge, Value
from saphir.ir.module import Function
from saphir.ir.types import I32, I64
from saphir.targets.aarch64 import pseudo
from saphir.targets.aarch64.abi import is_simd
from saphir.targets.aarch64.immediates import encode_float
from saphir.targets.aarch64.instructions import row
from saphir.targets.aarch64.registers import V
from saphir.targets.aarch64.select.dispatch import Dispatch
from saphir.targets.aarch64.select.operands import Immediate
from saphir.targets.aarch64.vectors.instructions import vector_row
from saphir.targets.aarch64.vectors.native import BLEND, NEON, stem_of
from saphir.targets.aarch64.vectors.structures import Transfer

# What replaces a part of an operand's stem, to have it added to or subtracted from the other.
_ACCUMULATING = {
    "add": (
        ("mull", "mlal"),
        ("mul", "mla"),
        ("addlp", "adalp"),
        ("sshr", "ssra"),
        ("ushr", "usra"),
    ),
    "sub": (("mull", "mlsl"), ("mul", "mls")),
}
# Structures need neighbouring registers, which the allocator cannot choose. They take turns here.
_GROUPS = (V[28:32], V[24:28], V[20:24], V[16:20])


class VectorSelector(Dispatch):
    def __init__(self, function: Function, analyses: Analyses) -> None:
        super().__init__(function, analyses)
        self._transfers = 0

    def select(self, value: Value) -> None:
        op = value.op
        if op is NEON:
            stem, args, numbers = self._fused(value)
            self.append(vector_row(stem), [self.result], [*map(self.use, args)], None, numbers)
        elif op is BLEND:
            self.append(pseudo.BLEND, [self.result], [*map(self.use, value.args)])
        elif op is ops.BITCAST and value.type.is_vector:
            stem = "FMOV64_IN" if value.args[0].type.bits == 64 else "FMOV32_IN"
            self.emit(stem, value.type, [self.use(value.args[0])], self.result)
        elif op is ops.ASM and isinstance(value.aux, Transfer):
            self._transfer(value)
        else:
            super().select(value)

    def _fused(self, value: Value) -> tuple[str, list[Value], tuple[int, ...]]:
        op, bits = stem_of(value).rstrip("0123456789"), value.type.bits
        orders = [value.args, value.args[::-1]][: 1 + (op == "add")] if op in _ACCUMULATING else []
        for other, inner in orders:
            stem = stem_of(inner) if self.dies(inner) and inner.type.bits == bits else ""
            for old, new in _ACCUMULATING[op]:
                if stem.startswith((old, "s" + old, "u" + old)):
                    return stem.replace(old, new), [other, *inner.args], inner.aux[1:]
        if op == "fabs" and stem_of(value.args[0]) == f"fsub{bits}" and self.dies(value.args[0]):
            return f"fabd{bits}", value.args[0].args, ()
        return stem_of(value), value.args, value.aux[1:]

    def _transfer(self, value: Value) -> None:
        group = _GROUPS[self._transfers % len(_GROUPS)]
        self._transfers += 1
        defs = [self.use(result) for result in value.results]
        uses = [*map(self.own, value.args[1:]), self.use(value.args[0])]
        demands = Constraint(group[: len(uses) - 1], group[: len(defs)])
        self.append(value.aux.row, defs, uses, demands, ())

    # Registers and constants.

    def is_zero_extended(self, value: Value, depth: int = 2) -> bool:
        return value.op is NEON or super().is_zero_extended(value, depth)

    def link(self, edge: Edge) -> MachineEdge:
        """An argument may be part of a larger register, which its parameter's slot cannot hold."""
        link, sizes = super().link(edge), self.machine.sizes
        for index, (arg, param) in enumerate(zip(link.args, link.target.params, strict=True)):
            if sizes[arg] != sizes[param]:
                assert is_simd(edge.args[index].type)
                link.args[index] = self.emit("MOV128", edge.args[index].type, [arg])
        return link

    def float_constant(self, value: Value) -> None:
        """Many patterns that repeat fit into an instruction."""
        type = value.type
        data = semantics.to_bytes(type, value.aux) * (16 // type.size) if type.is_vector else b""
        if not data or data[:8] != data[8:]:
            super().float_constant(value)
        elif set(data) <= {0, 0xFF}:
            self.emit("MOVI", type, [Immediate(int.from_bytes(data[:8], "little"))])
        elif (found := _repeating(data)) is not None:
            self.append(row(f"v{found[0]}_i"), [self.new_register(type)], [], None, found[1:])
        else:
            super().float_constant(value)


def _repeating(data: bytes) -> tuple[str, int] | None:
    for size in (1, 2, 4, 8):
        lane, bits = int.from_bytes(data[:size], "little"), 8 * size
        if data != data[:size] * (16 // size):
            continue
        if size == 1:
            return "movi8", lane
        for shift in range(0, bits, 8) if size < 8 else ():
            for op, pattern in (("movi", lane), ("mvni", ~lane & (1 << bits) - 1)):
                if not pattern & ~(0xFF << shift):
                    return f"{op}{bits}_{shift}", pattern >> shift
        if bits in (I32.bits, I64.bits) and encode_float(lane, bits) >= 0:
            return f"fmov{bits}", lane
    return None
