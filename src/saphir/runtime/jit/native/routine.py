"""A writer that knows the run time's structures."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import NULL, Block, Value, const
from saphir.ir.module import Module
from saphir.ir.types import I64, PTR, VOID, Signature, Type
from saphir.runtime.calls import cpython
from saphir.runtime.calls.writer import Writer
from saphir.runtime.jit import layout

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def word(number: int) -> Value:
    return const(I64, number)


class Routine(Writer):
    """A `member` is a field of one of the structures in layout.py."""

    __slots__ = ("params",)

    def __init__(self, module: Module, name: str, result: Type, *params: Type) -> None:
        super().__init__(module, name, Signature(params, () if result is VOID else (result,)))
        self.params = self.function.entry.params

    def get(self, base: Value, member: Any, type: Type = PTR) -> Value:
        return self.field(base, member.offset, type)

    def put(self, base: Value, member: Any, value: Value) -> None:
        self.store(self.offset(base, member.offset), value)

    def add_to(self, base: Value, member: Any, amount: Value, op: ops.Op = ops.ADD) -> Value:
        total = self.binary(op, self.get(base, member, I64), amount)
        self.put(base, member, total)
        return total

    def constant(self, index: int) -> Value:
        """Return an item of a stub's `self`."""
        return self.field(self.params[0], cpython.TUPLE_ITEMS + 8 * index)

    def block_with(self, *types: Type) -> Block:
        block = self.function.new_block()
        for type in types:
            block.add_param(type)
        return block

    def join(self, block: Block, *args: Value) -> None:
        """Jump to `block`, and go on there."""
        self.jump(block, list(args))
        self.move_to_end(block)

    def exit(self, *results: Value) -> Block:
        """Return a block that only returns."""
        here, block = self.block, self.block_with()
        self.move_to_end(block)
        self.ret(list(results))
        self.move_to_end(here)
        return block

    def when(self, condition: Value) -> Block:
        """Go on under a condition. Return the block for when it is false, to `join` later."""
        then, rest = self.block_with(), self.block_with()
        self.branch(condition, then, rest)
        self.move_to_end(then)
        return rest

    def is_set(self, value: Value) -> Value:
        return self.compare(ops.NE, value, const(value.type, 0))

    def need(self, pointer: Value, otherwise: Block) -> Value:
        self.require(ops.NE, pointer, NULL, otherwise)
        return pointer

    def last_idle_state(self, otherwise: Block) -> tuple[Value, Value]:
        """Return how many other idle states there are, and the `int` that names the last."""
        idle = self.python_object("idle_states")
        count = self.field(idle, layout.LIST_SIZE, I64)
        self.require(ops.NE, count, word(0), otherwise)
        others = self.binary_const(ops.SUB, count, 1)
        items = self.field(idle, cpython.LIST_ITEMS)
        place = self.binary(ops.PTRADD, items, self.binary_const(ops.SHL, others, 3))
        return others, self.load(PTR, place)
