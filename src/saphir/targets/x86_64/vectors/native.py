"""Instructions of the processor as values of the IR, and the builder that makes them."""

from __future__ import annotations

from saphir.codegen.legalize.vectors.builder import VectorBuilder
from saphir.ir.graph import Block, Value
from saphir.ir.ops import Op
from saphir.ir.target import Target
from saphir.ir.types import Type, vector
from saphir.support.diagnostics import InternalError
from saphir.targets.x86_64.instructions import FORMS, Row
from saphir.targets.x86_64.select.forms import look_up_row
from saphir.targets.x86_64.vectors.instructions import NEEDS, SSE, fill_table

NATIVE = Op("native", "native", "unlisted")  # The operands in Intel's order. aux: a Native.

_FULL_WIDTH = -1


class Native:
    """A row whose operands are all registers, and its immediate if it takes one.

    The row `from_memory`, if there is one, reads `reads` bytes in place of the operand `foldable`.
    """

    __slots__ = ("foldable", "from_memory", "immediate", "reads", "row", "stem")

    def __init__(self, stem: str, row: Row, immediate: int | None, reads: int) -> None:
        self.stem = stem
        self.row = row
        self.immediate = immediate
        self.reads = reads
        self.foldable = -1
        self.from_memory: Row | None = None


# By the arguments of `find_native`.
_natives: dict[tuple[bool, str, Type, int, int | None, int], Native | None] = {}


class NativeBuilder(VectorBuilder):
    """Stems are spelled as `select/forms.py` describes, and without the V of AVX."""

    def __init__(self, block: Block, target: Target, register_bytes: int = 0) -> None:
        super().__init__(block, register_bytes or target.vector_bytes)
        self.features = target.features
        self.avx = "avx2" in self.features
        self.largest_passed = max(self.register_bytes, 32 if "avx" in self.features else 16)
        self.has_mask_registers = "avx512f" in self.features
        self.extends_from_memory = "sse4.1" in self.features
        fill_table(
            (128, 256, 512) if self.has_mask_registers else (128, 256) if self.avx else (SSE,)
        )

    def cut_in_halves(self, whole: Value) -> list[Value]:
        half = vector(whole.type.element, whole.type.lanes // 2)
        return [self.view(whole, half), self._between_halves("extractf128_rri", half, [whole])]

    def join_halves(self, low: Value, high: Value) -> Value:
        whole = vector(low.type.element, 2 * low.type.lanes)
        return self._between_halves("insertf128_rrri", whole, [low, high])

    def _between_halves(self, name: str, type: Type, args: list[Value]) -> Value:
        """With AVX alone we compute in 16 bytes, and yet the ABI passes 32."""
        fill_table((256,))
        return self.place(NATIVE, type, args, Native(name, FORMS["v" + name], 1, 0))

    def has(self, stem: str, type: Type, count: int = 2, immediate: int | None = None) -> bool:
        """Does the processor have this instruction, with `count` operands?"""
        native = find_native(self.avx, stem, type, count, immediate)
        if native is None:
            return False
        return NEEDS.get(native.row.name.rpartition("_")[0], "sse2") in self.features

    def native(
        self,
        stem: str,
        type: Type,
        args: list[Value],
        immediate: int | None = None,
        result: Type | None = None,
        reads: int = _FULL_WIDTH,
    ) -> Value:
        """`type` fills in the stem's letters. It is also that of the result, unless one is given.

        `reads` is the size of a memory operand that is narrower than the registers.
        """
        native = find_native(self.avx, stem, type, len(args), immediate, reads)
        if native is None:
            raise InternalError(f"x86-64 has no {stem} for {type}")
        return self.place(NATIVE, result or type, args, native)


def find_native(
    avx: bool, stem: str, type: Type, count: int, immediate: int | None, reads: int = _FULL_WIDTH
) -> Native | None:
    key = (avx, stem, type, count, immediate, reads)
    native = _natives.get(key)
    if native is not None:
        return native
    tail = "" if immediate is None else "i"
    row = look_up_row(stem, type, "r" * count + tail, avx)
    if row is None:
        return None
    native = Native(stem, row, immediate, max(type.size, 16) if reads == _FULL_WIDTH else reads)
    for index in range(count):
        kinds = "r" * index + "m" + "r" * (count - index - 1) + tail
        folding = look_up_row(stem, type, kinds, avx)
        if folding is not None and folding.roles[0] == row.roles[0]:
            native.foldable, native.from_memory = index, folding
    _natives[key] = native
    return native
