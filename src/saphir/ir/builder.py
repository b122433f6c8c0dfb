"""Appends instructions at a cursor. It folds nothing: that is the optimizer's job."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.assembly import Assembly
from saphir.ir.graph import ANY, Access, Block, Edge, Value, const
from saphir.ir.module import Function
from saphir.ir.ops import Op
from saphir.ir.types import I1, I64, PTR, VOID, Signature, Type, vector
from saphir.support.location import Location


class Builder:
    """Inserts into `block`, ahead of `before` or else at the end, and stamps `location`."""

    __slots__ = ("before", "block", "function", "location")

    def __init__(self, block: Block, before: Value | None = None) -> None:
        self.function: Function = block.function
        self.block = block
        self.before = before
        self.location: Location | None = None if before is None else before.location

    @staticmethod
    def ahead_of(instruction: Value) -> Builder:
        assert instruction.block is not None
        return Builder(instruction.block, instruction)

    def move_to_end(self, block: Block) -> None:
        self.block = block
        self.before = None

    def emit(
        self, op: Op, type: Type, args: list[Value], aux: object = None, flags: int = 0
    ) -> Value:
        function = self.function
        value = Value(function.value_count, op, type, args, aux, flags, self.location)
        function.value_count += 1
        self.block.insert(value, self.before)
        return value

    def unary(self, op: Op, operand: Value) -> Value:
        return self.emit(op, operand.type, [operand])

    def binary(self, op: Op, left: Value, right: Value, flags: int = 0) -> Value:
        return self.emit(op, left.type, [left, right], None, flags)

    def binary_const(self, op: Op, left: Value, number: int, flags: int = 0) -> Value:
        return self.emit(op, left.type, [left, const(left.type, number)], None, flags)

    def compare(self, op: Op, left: Value, right: Value) -> Value:
        return self.emit(op, left.type.with_element(I1), [left, right])

    def convert(self, op: Op, type: Type, operand: Value, flags: int = 0) -> Value:
        return self.emit(op, type, [operand], None, flags)

    def resize(self, operand: Value, type: Type, signed: bool) -> Value:
        """Extend or truncate an integer, unless it has that type already."""
        if operand.type is type:
            return operand
        widen = ops.SEXT if signed else ops.ZEXT
        return self.emit(widen if type.bits > operand.type.bits else ops.TRUNC, type, [operand])

    def select(self, condition: Value, if_true: Value, if_false: Value) -> Value:
        return self.emit(ops.SELECT, if_true.type, [condition, if_true, if_false])

    def shuffle(self, first: Value, second: Value, lanes: tuple[int, ...]) -> Value:
        """Pick lanes from the concatenation of two vectors, which may be the same one."""
        type = vector(first.type.element, len(lanes))
        return self.emit(ops.SHUFFLE, type, [first, second], lanes)

    def offset(self, address: Value, count: int) -> Value:
        """Return the address `count` bytes further on."""
        return self.binary(ops.PTRADD, address, const(I64, count)) if count else address

    def slot(self, size: int, align: int) -> Value:
        """Reserve stack memory for the whole call. It goes in the entry block."""
        slot = self.function.new_value(ops.SLOT, PTR, [], (size, align), 0, self.location)
        entry = self.function.entry
        entry.insert(slot, entry.first)
        return slot

    def load(self, type: Type, address: Value, access: Access = ANY) -> Value:
        return self.emit(ops.LOAD, type, [address], access)

    def store(self, address: Value, value: Value, access: Access = ANY) -> Value:
        return self.emit(ops.STORE, VOID, [address, value], access)

    def memcpy(self, target: Value, source: Value, size: int) -> Value:
        return self.emit(ops.MEMCPY, VOID, [target, source, const(I64, size)])

    def call(self, callee: Value, signature: Signature, args: list[Value]) -> Value:
        """Emit a call. It is its own result, unless there are several: then see `results`."""
        return self.emit_several(ops.CALL, signature.results, [callee, *args], signature)

    def asm(self, assembly: Assembly, args: list[Value], types: tuple[Type, ...]) -> list[Value]:
        """Emit inline assembly, and return its results."""
        value = self.emit_several(ops.ASM, types, args, assembly)
        return [value] if len(types) == 1 else list(value.results)

    def emit_several(
        self, op: Op, types: tuple[Type, ...], args: list[Value], aux: object = None
    ) -> Value:
        """Emit an instruction that has any number of results."""
        value = self.emit(op, types[0] if len(types) == 1 else VOID, args, aux)
        if len(types) > 1:
            value.results = tuple(
                [self.function.new_value(ops.RESULT, t, [], value) for t in types]
            )
            for result in value.results:
                result.block = self.block
        return value

    def jump(self, target: Block, args: list[Value] | None = None) -> Edge:
        self.emit(ops.JUMP, VOID, [])
        return self.block.add_edge(target, args or [])

    def branch(self, condition: Value, if_true: Block, if_false: Block) -> tuple[Edge, Edge]:
        """Emit a branch, and return its edges so that the caller can add arguments."""
        self.emit(ops.BRANCH, VOID, [condition])
        return self.block.add_edge(if_true, []), self.block.add_edge(if_false, [])

    def switch(self, value: Value, default: Block, cases: list[tuple[int, Block]]) -> None:
        self.emit(ops.SWITCH, VOID, [value], tuple([case & value.type.mask for case, _ in cases]))
        self.block.add_edge(default, [])
        for _, target in cases:
            self.block.add_edge(target, [])

    def indirect_jump(self, address: Value, landings: list[Block]) -> None:
        self.emit(ops.INDIRECT_JUMP, VOID, [address])
        for landing in landings:
            self.block.add_edge(landing, [])

    def ret(self, results: list[Value]) -> None:
        self.emit(ops.RETURN, VOID, results)

    def unreachable(self) -> None:
        self.emit(ops.UNREACHABLE, VOID, [])
