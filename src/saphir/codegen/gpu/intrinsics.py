"""Readies the operations of `ir/kernels.py` for the optimizer.

An index gets a mask that tells passes its range, and the emitter drops the mask again. A reduction
gets a body: shuffles within warps where the target has them, and else a tree in group memory.
"""

from __future__ import annotations

from saphir.codegen.gpu.model import SHUFFLE_DOWN, DeviceTarget, callee_name, instructions
from saphir.ir import kernels, ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.module import INTERNAL, Function, Module, Variable
from saphir.ir.ops import Op
from saphir.ir.types import I32, I64, INTEGERS, Signature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

# The bits that each index can have.
MASKS = {
    kernels.THREAD_INDEX: kernels.LARGEST_GROUP - 1,
    kernels.GROUP_SIZE: 2 * kernels.LARGEST_GROUP - 1,
    kernels.GROUP_INDEX: (1 << 31) - 1,
    kernels.GROUP_COUNT: (1 << 31) - 1,
}


def prepare_intrinsics(module: Module, target: DeviceTarget) -> None:
    for name in kernels.REDUCTIONS:
        function = module.symbols.get(name)
        if isinstance(function, Function) and not function.is_defined():
            _Reduction(function, module, target.warp_size).define()
    for function in module.functions():
        for value in instructions(function):
            name = callee_name(value)
            if name in MASKS and value.aux == kernels.SIGNATURES[name]:
                value.args[0].aux.attributes.add("const")
                value.replace_with(
                    _bounded_index(Builder.ahead_of(value), module, name, value.args[1])
                )


def _bounded_index(at: Builder, module: Module, name: str, axis: Value) -> Value:
    """An instruction names its axis, so a variable one chooses among all three."""

    def read(number: int) -> Value:
        return at.binary_const(ops.AND, kernels.index(at, module, name, number), MASKS[name])

    if axis.op is ops.CONST:
        return read(min(axis.aux, 2))
    result = read(2)
    for number in (1, 0):
        result = at.select(at.compare(ops.EQ, axis, const(I32, number)), read(number), result)
    return result


class _Reduction(Builder):
    """Writes the body of one reduction. It works for any size of group, and needs no identity."""

    __slots__ = ("_cells", "_combiner", "_module", "_type", "_warp")

    def __init__(self, function: Function, module: Module, warp_size: int) -> None:
        function.signature, function.linkage = kernels.SIGNATURES[function.name], INTERNAL
        super().__init__(function.new_entry())
        self.location = function.location
        self._module = module
        self._warp = warp_size
        self._combiner, self._type = kernels.REDUCTIONS[function.name]
        # Each reduction ends with a barrier, so all can use the same cells.
        name = "__saphir_group.cells"
        if name not in module.symbols:
            cells = Variable(name, INTERNAL, 8 * kernels.LARGEST_GROUP // (warp_size or 1), 8)
            cells.data, cells.group = b"", True
            module.add(cells)
        self._cells = module.symbols[name].address

    def define(self) -> None:
        rank, count = const(I32, 0), const(I32, 1)
        for axis in (2, 1, 0):
            size = kernels.index(self, self._module, kernels.GROUP_SIZE, axis)
            own = kernels.index(self, self._module, kernels.THREAD_INDEX, axis)
            rank = self.binary(ops.ADD, self.binary(ops.MUL, rank, size), own)
            count = self.binary(ops.MUL, count, size)
        (self._by_warps if self._warp else self._by_tree)(self.block.params[0], rank, count)
        total = self.load(self._type, self._cells)
        self._barrier()
        self.ret([total])

    def _by_tree(self, value: Value, rank: Value, count: Value) -> None:
        """Fold the upper half of the cells into the lower, until one is left."""
        self.store(self._cell(rank), value)
        loop, body, done = [self.function.new_block() for _ in range(3)]
        left = loop.add_param(I32)
        self.jump(loop, [count])
        self.move_to_end(loop)
        self._barrier()
        self.branch(self.compare(ops.ULT, const(I32, 1), left), body, done)
        self.move_to_end(body)
        half = self.binary_const(ops.LSHR, self.binary_const(ops.ADD, left, 1), 1)
        partner = self.binary(ops.ADD, rank, half)

        def fold() -> None:
            pair = [self.load(self._type, self._cell(index)) for index in (rank, partner)]
            self.store(self._cell(rank), self.binary(self._combiner, pair[0], pair[1]))

        self._if(ops.ULT, partner, left, fold)
        self.jump(loop, [half])
        self.move_to_end(done)

    def _by_warps(self, value: Value, rank: Value, count: Value) -> None:
        """Each warp leaves its total in a cell, and the first warp then reduces those."""
        shift = self._warp.bit_length() - 1
        lane = self.binary_const(ops.AND, rank, self._warp - 1)
        warp = self.binary_const(ops.LSHR, rank, shift)
        rest = self.binary(ops.SUB, count, self.binary(ops.SUB, rank, lane))
        self._reduce_warp(value, lane, self.binary_const(ops.UMIN, rest, self._warp), warp)
        self._barrier()
        warps = self.binary_const(
            ops.LSHR, self.binary_const(ops.ADD, count, self._warp - 1), shift
        )

        def finish() -> None:
            self._reduce_warp(self.load(self._type, self._cell(rank)), rank, warps, const(I32, 0))

        self._if(ops.ULT, rank, warps, finish)
        self._barrier()

    def _reduce_warp(self, value: Value, lane: Value, lanes: Value, cell: Value) -> None:
        absent = self.binary(ops.SUB, const(I32, 32), lanes)
        mask = self.binary(ops.LSHR, const(I32, -1), absent)
        distance = self._warp
        while distance := distance // 2:
            both = self.binary(self._combiner, value, self._shuffle(value, distance, mask))
            has_partner = self.compare(ops.ULT, self.binary_const(ops.ADD, lane, distance), lanes)
            value = self.select(has_partner, both, value)
        self._if(ops.EQ, lane, const(I32, 0), lambda: self.store(self._cell(cell), value))

    def _shuffle(self, value: Value, distance: int, mask: Value) -> Value:
        type = value.type
        if type.is_float:
            bits = self.convert(ops.BITCAST, INTEGERS[type.bits], value)
            return self.convert(ops.BITCAST, type, self._shuffle(bits, distance, mask))
        if type is I64:
            low, high = [
                self.resize(
                    self._shuffle(self.resize(half, I32, False), distance, mask), I64, False
                )
                for half in (value, self.binary_const(ops.LSHR, value, 32))
            ]
            return self.binary(ops.OR, low, self.binary_const(ops.SHL, high, 32))
        signature = Signature((I32, I32, I32), (I32,))
        if SHUFFLE_DOWN not in self._module.symbols:
            declared = Function(SHUFFLE_DOWN, signature)
            declared.attributes.add("convergent")
            self._module.add(declared)
        callee = self._module.symbols[SHUFFLE_DOWN].address
        return self.call(callee, signature, [value, const(I32, distance), mask])

    def _if(self, test: Op, left: Value, right: Value, build: Callable[[], object]) -> None:
        then, after = self.function.new_block(), self.function.new_block()
        self.branch(self.compare(test, left, right), then, after)
        self.move_to_end(then)
        build()
        self.jump(after)
        self.move_to_end(after)

    def _cell(self, index: Value) -> Value:
        offset = self.binary_const(ops.MUL, self.resize(index, I64, False), self._type.size)
        return self.binary(ops.PTRADD, self._cells, offset)

    def _barrier(self) -> None:
        kernels.barrier(self, self._module)
