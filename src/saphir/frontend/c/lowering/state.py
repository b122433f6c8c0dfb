"""The state of lowering one function, and the handling of its blocks."""

from __future__ import annotations

from saphir.frontend.c.entities import Addressable, CallSite, Label, Object, Region
from saphir.frontend.c.lowering.symbols import Symbols
from saphir.frontend.c.types import UNKNOWN
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value
from saphir.ir.module import Function
from saphir.ir.target import Target
from saphir.ir.types import PTR
from saphir.support.options import Options


class Lowering:
    """After a jump, the builder rests in a block that nothing reaches, until the next one starts.

    So there is always somewhere to emit, and statements can tell that they would never run.
    """

    __slots__ = (
        "_dead",
        "blocks",
        "builder",
        "checks",
        "dispatchers",
        "function",
        "options",
        "site",
        "slots",
        "symbols",
        "target",
    )

    def __init__(
        self, function: Function, symbols: Symbols, target: Target, options: Options
    ) -> None:
        self.function = function
        self.symbols = symbols
        self.target = target
        self.options = options
        self.builder = Builder(function.new_entry())
        self.checks: frozenset[str] = frozenset()  # Those of `-fsanitize=`: see `checks/`.
        self.site: CallSite | None = None
        self.slots: dict[Addressable, Value] = {}
        self.blocks: dict[Label, Block] = {}
        # Where computed gotos meet. A statement expression has its own, as none may enter it.
        self.dispatchers: dict[Region | None, Block] = {}
        self._dead = function.new_block()

    def address_of(self, entity: Addressable) -> Value:
        slot = self.slots.get(entity)  # Even a static variable may have a private copy.
        if slot is None:
            if not (isinstance(entity, Object) and entity.is_automatic):
                return self.symbols.of_entity(entity).address
            slot = self.slot_of(entity)
        return self.builder.load(PTR, slot) if entity.type.size == UNKNOWN else slot

    def slot_of(self, object: Object) -> Value:
        """Return a local's slot. That of a variable-length array holds its address."""
        if object not in self.slots:
            size, align = object.type.size, max(object.type.align, object.align)
            if size == UNKNOWN:
                size = align = PTR.size
            self.slots[object] = self.builder.slot(max(size, 1), align)
            self.slots[object].location = object.token
        return self.slots[object]

    def block_of(self, label: Label) -> Block:
        if label not in self.blocks:
            self.blocks[label] = self.function.new_block()
        return self.blocks[label]

    def is_dead(self) -> bool:
        return self.builder.block is self._dead

    def stop(self) -> None:
        """Leave a block that has its terminator."""
        if self._dead.first is not None:
            self._dead = self.function.new_block()
        self.builder.block = self._dead

    def jump(self, target: Block, args: list[Value] | None = None) -> None:
        if not self.is_dead():
            self.builder.jump(target, args)
        elif self._dead.first is not None:
            self.builder.unreachable()
        self.stop()

    def start(self, block: Block) -> None:
        self.builder.block = block

    def fall_into(self, block: Block) -> None:
        self.jump(block)
        self.start(block)

    def resume(self, block: Block) -> None:
        """Start a block that will get no more predecessors, or drop it if it has none."""
        if block.preds:
            self.start(block)
        else:
            self.function.remove_block(block)
            self.stop()

    def finish(self) -> None:
        self.function.remove_block(self._dead)
        for block in self.blocks.values():
            # The label is in an expression that is never evaluated.
            if not block.removed and block.first is None:
                Builder(block).unreachable()
