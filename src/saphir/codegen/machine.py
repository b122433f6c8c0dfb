"""Machine IR: a target's instructions over virtual registers, still in SSA form.

A virtual register is a number, defined once. Selection fills in `defs` and `uses`. Assignment
leaves those alone and adds `def_regs` and `use_regs`, so the checker can compare the two.

The flags are not modelled. An instruction that reads them directly follows the one that sets them,
and whatever the allocator puts in between preserves them.
"""

from __future__ import annotations

from saphir.analysis.loops import Loop
from saphir.ir.graph import Value
from saphir.ir.module import Function, Label, Symbol
from saphir.support.location import Location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Register classes.
INTEGER = 0
FLOAT = 1  # Vectors too.
MASK = 2  # On a target that has mask registers.

FREE = -1  # In a constraint: any register of the operand's class.
NO_VALUE = -1


class Form:
    """A kind of instruction, as the allocator sees it. A target's table rows extend it."""

    __slots__ = ("commutative", "name", "tied")

    def __init__(self, name: str, tied: bool = False, commutative: bool = False) -> None:
        self.name = name
        # The first definition overwrites the register of the first use.
        self.tied = tied
        # The first two uses may swap.
        self.commutative = commutative

    def swapped(self) -> Form:
        """Return the form that a commutative one takes when its first two uses change places."""
        return self

    def reading_memory(self, index: int) -> Form | None:
        """Return the form that takes this use from a spill slot instead, if there is one."""
        return None

    def __repr__(self) -> str:
        return self.name


# Only the allocator makes these three. `immediate` is the size in bytes.
MOVE = Form("move")  # def_regs[0] <- use_regs[0]
SPILL = Form("spill")  # address.slot <- use_regs[0]
RELOAD = Form("reload")  # def_regs[0] <- address.slot

# The terminators that every target has.
JUMP = Form("jump")
INDIRECT_JUMP = Form("indirect_jump")  # Jumps to its use.
RETURN = Form("return")  # Its uses are the results, all fixed.
# Follows the edge numbered `immediate[n]`, where its use n is in range as a 64-bit number. Its
# definitions are early ones, for scratch.
JUMP_TABLE = Form("jump_table")
# Like CALL, but every use is fixed in a caller-saved register, the callee's address too.
TAIL_CALL = Form("tail_call")
TRAP = Form("trap")
UNREACHABLE = Form("unreachable")

# The first instruction. Its definitions are the incoming registers, all fixed.
ENTRY = Form("entry")

# `immediate` is the callee's Symbol, or None if the last use holds its address.
CALL = Form("call")

# Sets its definition to the stack pointer, and back.
STACK_SAVE = Form("stack_save")
STACK_RESTORE = Form("stack_restore")
# Takes a multiple of 16 bytes from the stack. It defines their address, aligned to 16.
ALLOCA = Form("alloca")

# Inline assembly, whose `immediate` is a Template. The second form has one tied operand.
ASSEMBLY = Form("assembly")
TIED_ASSEMBLY = Form("tied_assembly", tied=True)

# Sets up the stack frame. Frame layout places it.
PROLOGUE = Form("prologue")


class Constraint:
    """Demands on physical registers, which are numbered across classes and so fit in one mask.

    `uses` and `defs` give a register or FREE for the leading operands; the rest are free. A
    virtual register may appear several times among the uses. `clobbers` are the registers whose
    contents do not survive: uses may sit in them, unless `early` is set. With `early`, definitions
    and clobbers are written before the last use is read, so free uses stay clear of both, and
    free definitions stay clear of the clobbers and all uses.
    """

    __slots__ = ("clobbers", "defs", "early", "uses")

    def __init__(
        self,
        uses: tuple[int, ...] = (),
        defs: tuple[int, ...] = (),
        clobbers: int = 0,
        early: bool = False,
    ) -> None:
        self.uses = uses
        self.defs = defs
        self.clobbers = clobbers
        self.early = early


class Slot:
    """A piece of the stack frame. Frame layout gives it its offset."""

    __slots__ = ("align", "offset", "size")

    def __init__(self, size: int, align: int) -> None:
        self.size = size
        self.align = align
        self.offset = 0


class Address:
    """A memory operand: (slot, symbol or base register) + index register × scale + offset.

    Its registers are the last of the instruction's uses, base before index. A `scale` of 0 means
    no index. `relocation` is the target's name for how to reach the symbol, if not directly.
    """

    __slots__ = ("has_base", "offset", "relocation", "scale", "slot", "symbol")

    def __init__(
        self,
        has_base: bool = False,
        scale: int = 0,
        offset: int = 0,
        slot: Slot | None = None,
        symbol: Symbol | None = None,
        relocation: str = "",
    ) -> None:
        self.has_base = has_base
        self.scale = scale
        self.offset = offset
        self.slot = slot
        self.symbol = symbol
        self.relocation = relocation


class Instruction:
    """Operands that the form spells out come first in `defs` and `uses`, then implicit ones."""

    __slots__ = (
        "address",
        "constraint",
        "def_regs",
        "defs",
        "form",
        "immediate",
        "location",
        "spilled",
        "use_regs",
        "uses",
    )

    def __init__(
        self,
        form: Form,
        defs: list[int],
        uses: list[int],
        immediate: Any = None,
        address: Address | None = None,
        constraint: Constraint | None = None,
        location: Location | None = None,
    ) -> None:
        self.form = form
        self.defs = defs
        self.uses = uses
        self.immediate = immediate
        self.address = address
        self.constraint = constraint
        self.location = location
        self.def_regs = defs
        self.use_regs = uses
        self.spilled = NO_VALUE  # The virtual register that `address` reads from its spill slot.

    def __repr__(self) -> str:
        return f"{self.defs} = {self.form} {self.uses} {self.immediate or ''}"


class MachineEdge:
    """`probability` is the share of the source's executions that leave by this edge."""

    __slots__ = ("args", "moves", "probability", "source", "target")

    def __init__(
        self, source: MachineBlock, target: MachineBlock, args: list[int], probability: float
    ) -> None:
        self.source = source
        self.target = target
        self.args = args
        self.probability = probability
        # What the allocator needs done on the way. Block layout finds it a place.
        self.moves: list[Instruction] = []
        source.succs.append(self)
        target.preds.append(self)

    @property
    def frequency(self) -> float:
        return self.source.frequency * self.probability


class MachineBlock:
    """The last instruction is the terminator, and `succs` are in the order that it expects."""

    __slots__ = ("frequency", "id", "instructions", "labels", "loop", "params", "preds", "succs")

    def __init__(self, id: int, frequency: float, loop: Loop | None) -> None:
        self.id = id
        self.frequency = frequency  # Estimated executions per call of the function.
        self.loop = loop  # The innermost loop around the IR block that this one came from.
        self.labels: tuple[Label, ...] = ()  # Edges into a labelled block can carry no moves.
        self.params: list[int] = []
        self.instructions: list[Instruction] = []
        self.preds: list[MachineEdge] = []
        self.succs: list[MachineEdge] = []

    def __repr__(self) -> str:
        return f"b{self.id}"


class MachineFunction:
    """`blocks` are all reachable, in reverse postorder, and numbered by their place in it.

    The entry block has no parameters: its first instruction defines the incoming registers.
    """

    __slots__ = (
        "blocks",
        "calls_setjmp",
        "classes",
        "has_dynamic_stack",
        "incoming",
        "outgoing",
        "recipes",
        "sizes",
        "slot_of",
        "slots",
        "source",
    )

    def __init__(self, source: Function) -> None:
        self.source = source
        self.blocks: list[MachineBlock] = []
        # By virtual register: its class, and the bytes that a move or a spill must preserve.
        self.classes: list[int] = []
        self.sizes: list[int] = []
        # Constants that are cheaper to make again than to spill. A recipe is the register's own
        # definition: one instruction with no uses and no constraint, which preserves the flags.
        self.recipes: dict[int, Instruction] = {}
        self.slots: list[Slot] = []
        self.slot_of: dict[Value, Slot] = {}  # Those that stand for slots of the IR.
        # The arguments that are passed on the stack, to this function and by it.
        self.incoming = Slot(0, 16)
        self.outgoing = Slot(0, 16)
        self.has_dynamic_stack = False
        self.calls_setjmp = False

    def new_register(self, register_class: int, size: int) -> int:
        self.classes.append(register_class)
        self.sizes.append(size)
        return len(self.classes) - 1

    def new_slot(self, size: int, align: int) -> Slot:
        """Reserve frame space, aligned to at most 16 bytes."""
        slot = Slot(size, align)
        self.slots.append(slot)
        return slot

    def discard(self) -> None:
        """Break the graph's cycles, so that it is freed although the collector is off."""
        for block in self.blocks:
            block.preds, block.succs = [], []


class RegisterFile:
    """The registers that the allocator may hand out, by class, cheapest first."""

    __slots__ = ("callee_saved", "masks", "order")

    def __init__(self, order: tuple[tuple[int, ...], ...], callee_saved: int) -> None:
        self.order = order
        self.masks = tuple([sum([1 << register for register in regs]) for regs in order])
        self.callee_saved = callee_saved
