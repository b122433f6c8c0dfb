"""Modules and their symbols: functions, variables and labels."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import Block, Value
from saphir.ir.ops import Op
from saphir.ir.types import PTR, Signature, Type
from saphir.support.location import Location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.ir.debug import SourceUnit
    from saphir.ir.offload import Offload

# Linkage.
EXTERNAL = "external"
INTERNAL = "internal"
WEAK = "weak"  # The linker may pick another definition, or none: then the address is null.
INLINE_ONLY = "inline_only"  # The body may be inlined. It is never emitted: another module has it.

# Visibility, outside the executable or shared library.
DEFAULT = "default"
HIDDEN = "hidden"
PROTECTED = "protected"  # Others see the symbol, but cannot replace it.

# Constructors run in rising order of priority, and destructors in falling order.
DEFAULT_PRIORITY = 65535

# What `Function.attributes` may hold.
ATTRIBUTES = (
    "always_inline",
    "cold",
    "const",  # Touches no memory that the caller can see, and returns.
    "constructor",
    "convergent",  # May wait for the other threads of its group.
    "destructor",
    "inline",  # A hint.
    "kernel",  # Runs on a device, once in each thread of a grid: see `kernels.py`.
    "malloc",  # Returns null, or memory that nothing else points to.
    "no_stack_protector",
    "noinline",
    "noreturn",
    "pure",  # Writes no memory that the caller can see, and returns.
    "returns_twice",
    "stack_protector",  # Gets one whatever its frame holds, if the options ask for any.
)


class Symbol:
    __slots__ = (
        "address",
        "aliasee",
        "keep",
        "linkage",
        "location",
        "name",
        "section",
        "visibility",
    )

    def __init__(self, name: str, linkage: str) -> None:
        self.name = name
        self.linkage = linkage
        self.visibility = DEFAULT
        # Makes this a second name for a definition of the module, which is no alias itself. An
        # alias has no body or data, so passes take it for a declaration.
        self.aliasee: Symbol | None = None
        self.keep = False  # Emitted even if nothing refers to it.
        self.section: str | None = None
        self.location: Location | None = None
        self.address = Value(-1, ops.SYMBOL, PTR, [], self)

    def is_defined(self) -> bool:
        return True

    def is_replaceable(self, pic: bool) -> bool:
        """Might the program end up using a definition other than the one that we see?"""
        if self.linkage == EXTERNAL:
            return not self.is_defined() or (pic and self.visibility == DEFAULT)
        return self.linkage == WEAK

    def is_near(self, pic: bool) -> bool:
        """Is the symbol at a distance from the code that the linker knows?"""
        if self.linkage == INLINE_ONLY or self.is_replaceable(pic):
            return False
        # An executable may give a protected symbol its own address, which must compare equal.
        return not (pic and self.visibility == PROTECTED and self.linkage == EXTERNAL)

    def resolve(self) -> Symbol:
        """Return the symbol that owns the storage. Two that resolve alike may be one object."""
        return self.aliasee or self

    def __repr__(self) -> str:
        return f"@{self.name}"


class Label(Symbol):
    """The address of a landing block. It outlives the block, since data may still refer to it."""

    __slots__ = ("function",)

    def __init__(self, name: str, function: Function) -> None:
        super().__init__(name, INTERNAL)
        self.function = function


class Variable(Symbol):
    """Static storage. It starts as `data`, then zeros up to `size`, then the `relocations`."""

    __slots__ = (
        "align",
        "common",
        "data",
        "group",
        "readonly",
        "relocations",
        "size",
        "thread_local",
    )

    def __init__(self, name: str, linkage: str, size: int = 0, align: int = 1) -> None:
        super().__init__(name, linkage)
        self.size = size
        self.align = align
        self.data: bytes | None = None  # None if another module defines it.
        # (offset, symbol, addend): a pointer to `addend` bytes past the symbol.
        self.relocations: list[tuple[int, Symbol, int]] = []
        self.readonly = False
        self.thread_local = False
        # All zeros, and the linker merges it with other modules' variables of this name.
        self.common = False
        self.group = False  # Each group of a kernel has its own, which starts out unspecified.

    def is_defined(self) -> bool:
        return self.data is not None

    def is_replaceable(self, pic: bool) -> bool:
        return self.common or super().is_replaceable(pic)


class Function(Symbol):
    """A definition if it has blocks, and otherwise a declaration.

    The entry block has no predecessors, and its parameters are the function's.
    """

    __slots__ = (
        "_blocks",
        "align",
        "attributes",
        "block_count",
        "constructor_priority",
        "destructor_priority",
        "features",
        "labels",
        "restricted",
        "signature",
        "value_count",
    )

    def __init__(self, name: str, signature: Signature, linkage: str = EXTERNAL) -> None:
        super().__init__(name, linkage)
        self.signature = signature
        self.attributes: set[str] = set()
        self.align = 1  # The least alignment of the code.
        self.constructor_priority = DEFAULT_PRIORITY
        self.destructor_priority = DEFAULT_PRIORITY
        # Features of the target that it may use beyond the module's, such as "avx2".
        self.features: frozenset[str] = frozenset()
        # The indices of the entry block's parameters that are `restrict` pointers.
        self.restricted: set[int] = set()
        self.labels: list[Label] = []
        # One more than the highest id so far: the sizes of side tables.
        self.value_count = 0
        self.block_count = 0
        self._blocks: list[Block] = []

    def is_defined(self) -> bool:
        return bool(self._blocks)

    @property
    def entry(self) -> Block:
        return self._blocks[0]

    @property
    def blocks(self) -> list[Block]:
        """A snapshot of the blocks, entry first. Their order has no other meaning."""
        self._blocks = [block for block in self._blocks if not block.removed]
        return self._blocks.copy()

    def new_block(self) -> Block:
        block = Block(self, self.block_count)
        self.block_count += 1
        self._blocks.append(block)
        return block

    def new_entry(self) -> Block:
        """Start the body, with a parameter for each argument of the signature."""
        entry = self.new_block()
        for type in self.signature.argument_types():
            entry.add_param(type)
        return entry

    def new_value(
        self,
        op: Op,
        type: Type,
        args: list[Value],
        aux: object = None,
        flags: int = 0,
        location: Location | None = None,
    ) -> Value:
        """Make a value that is in no block yet. `args` is kept, not copied."""
        id = self.value_count
        self.value_count = id + 1
        return Value(id, op, type, args, aux, flags, location)

    def remove_block(self, block: Block) -> None:
        """Delete a block with its instructions and outgoing edges.

        What still jumps to it, or uses its values, must be removed too.
        """
        for edge in block.succs:
            edge.detach()
        block.succs = []
        for value in block.instructions():
            value.remove()
        for param in block.params:
            param.block = None
        block.removed = True

    def delete_body(self) -> None:
        """Make this a declaration again."""
        self.discard_body()
        self._blocks = []

    def discard_body(self) -> None:
        """Break the body's cycles, so that it is freed although the collector is off."""
        for block in self._blocks:
            value = block.first
            while value is not None:
                value.uses.clear()
                value.block = value.prev = None
                value.args.clear()
                following, value.next = value.next, None
                value = following
            block.first = block.last = None
            block.params, block.preds, block.succs = [], [], []
        # One empty block stays, because the symbol is still a definition.
        del self._blocks[1:]


class Module:
    __slots__ = ("assembly", "name", "offload", "source", "symbols")

    def __init__(self, name: str) -> None:
        self.name = name
        self.symbols: dict[str, Symbol] = {}
        self.source: SourceUnit | None = None  # What a debugger needs to know.
        self.offload: Offload | None = None  # Only if its parallel loops may go to a device.
        self.assembly: list[str] = []  # Text for the assembler, outside any function.

    def add(self, symbol: Symbol) -> None:
        assert symbol.name not in self.symbols, symbol.name
        self.symbols[symbol.name] = symbol

    def functions(self) -> list[Function]:
        """Return the functions that have bodies."""
        return [s for s in self.symbols.values() if isinstance(s, Function) and s.is_defined()]

    def variables(self) -> list[Variable]:
        """Return the variables that this module defines."""
        return [s for s in self.symbols.values() if isinstance(s, Variable) and s.is_defined()]

    def aliases(self) -> list[Symbol]:
        return [s for s in self.symbols.values() if s.aliasee is not None]


def is_object(pointer: Value) -> bool:
    """Is this the address of a slot or a symbol, and so never null? A weak one may be missing."""
    return pointer.op is ops.SLOT or (pointer.op is ops.SYMBOL and pointer.aux.linkage != WEAK)


def direct_callee(call: Value) -> Function | None:
    callee = call.args[0].aux
    return callee if isinstance(callee, Function) else None


def returns_twice(call: Value) -> bool:
    """Is this a call of `setjmp` or one of its family?"""
    callee = direct_callee(call)
    return callee is not None and "returns_twice" in callee.attributes


def is_convergent(call: Value) -> bool:
    """Might this call wait at a barrier? `analysis/convergence.py` marks the functions."""
    known = direct_callee(call) or (None if call.block is None else call.block.function)
    return known is not None and "convergent" in known.attributes


def is_unique_call(call: Value) -> bool:
    """Must this call not be copied? `setjmp` has one place to return to, and the threads of a
    group must all meet at the same barrier."""
    return returns_twice(call) or is_convergent(call)
