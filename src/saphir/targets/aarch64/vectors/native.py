"""Instructions of the processor as values of the IR, and the builder that makes them."""

from __future__ import annotations

from saphir.codegen.legalize.vectors.builder import VectorBuilder
from saphir.ir.graph import Block, Value
from saphir.ir.ops import Op
from saphir.ir.types import Type
from saphir.targets.aarch64.vectors.instructions import vector_row

# aux: a stem of `instructions.py`, and then the row's numbers.
NEON = Op("neon", "native", "unlisted")
BLEND = Op("blend", "native", "unlisted")  # mask, if set, if clear.

REGISTER_BYTES = 16


class NativeBuilder(VectorBuilder):
    def __init__(self, block: Block) -> None:
        super().__init__(block, REGISTER_BYTES)

    def native(self, stem: str, type: Type, args: list[Value], *numbers: int) -> Value:
        vector_row(stem)  # A missing row shows here, where it was asked for.
        return self.place(NEON, type, args, (stem, *numbers))


def stem_of(value: Value) -> str:
    return value.aux[0] if value.op is NEON else ""
