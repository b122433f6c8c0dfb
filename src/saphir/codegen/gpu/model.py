"""Segments, lowered instructions, and what a GPU target must say about itself."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.module import Function, Variable, direct_callee
from saphir.ir.ops import Op
from saphir.ir.target import Target
from saphir.ir.types import I32, I64, Type

# Segments. A global address is also the flat address of the same byte, on both targets.
GLOBAL = "global"
GROUP = "group"
PRIVATE = "private"
FLAT = "flat"
ARGUMENT = "argument"  # A kernel's aggregate parameter, which is only read, and at fixed offsets.

# Opcodes that no pass sees.
ADDRESS_OF = Op("address_of", "gpu", "unlisted")  # aux: the segment, and the variable or slot.
TO_FLAT = Op("to_flat", "gpu", "unlisted")  # An i32 address. aux: its segment.
# Any access. aux: its Reference. The operands are the register, or else zero, then what it stores.
ACCESS = Op("access", "gpu", "reads writes unlisted")

# (i32 value, i32 distance, i32 mask of the lanes that take part) -> i32, on a target with warps.
SHUFFLE_DOWN = "__saphir_shuffle_down"


def address_type(segment: str) -> Type:
    return I32 if segment in (GROUP, PRIVATE) else I64


def callee_name(value: Value) -> str:
    """Name the undefined function that an instruction calls, or return the empty string."""
    callee = direct_callee(value) if value.op is ops.CALL else None
    return "" if callee is None or callee.is_defined() else callee.name


def instructions(function: Function) -> list[Value]:
    return [value for block in function.blocks for value in block.instructions()]


def named_objects(function: Function) -> list[Variable | Value]:
    """List the variables, slots and aggregate parameters that a lowered function addresses."""
    named = [
        value.aux.symbol if value.op is ACCESS else value.aux[1]
        for value in instructions(function)
        if value.op is ACCESS or value.op is ADDRESS_OF
    ]
    return [symbol for symbol in dict.fromkeys(named) if symbol is not None]


def slots_of(function: Function) -> list[Value]:
    return [s for s in named_objects(function) if isinstance(s, Value) and s.op is ops.SLOT]


class Reference:
    """The address operand `[symbol][register + offset]`, and what is done there.

    `symbol` is a variable, a slot or a kernel's aggregate parameter. `op` and `how` are the opcode
    and the aux of the access that was lowered.
    """

    __slots__ = ("align", "how", "is_invariant", "offset", "op", "segment", "symbol")

    def __init__(self, segment: str, symbol: Variable | Value | None, offset: int = 0) -> None:
        self.segment = segment
        self.symbol = symbol
        self.offset = offset
        self.op = ops.LOAD
        self.how: object = None
        self.align = 1
        self.is_invariant = False  # Nothing writes these bytes while the kernel runs.


class DeviceTarget(Target):
    """A GPU. The optimizer sees a scalar machine with many registers."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.integer_registers = self.float_registers = 64
        self.has_unaligned_access = False
        self.warp_size = 0  # The threads that can exchange registers, or 0 if none can.
        self.allows_recursion = False
        self.allows_addresses_in_data = False
        self.adds_symbol_and_register = False  # One address operand may hold both.
        self.has_atomic_fadd = False
        self.group_limit = 48 << 10  # In bytes.
        self.argument_limit = 4096

    def has_fma(self, type: Type) -> bool:
        return True

    def can_fold(self, segment: str, offset: int, may_be_negative: bool) -> bool:
        """May an operand add this offset to a register, which perhaps holds a negative number?"""
        return -(1 << 31) <= offset < 1 << 31


class Kernel:
    """What a launch must know. `parameters` holds each one's offset and size among the arguments.

    `private_bytes` is for one thread, and `group_bytes` for one group.
    """

    __slots__ = ("argument_bytes", "group_bytes", "parameters", "private_bytes", "symbol")

    def __init__(self, symbol: str) -> None:
        self.symbol = symbol
        self.parameters: list[tuple[int, int]] = []
        self.argument_bytes = 0
        self.group_bytes = 0
        self.private_bytes = 0


class DeviceCode:
    """A module's text. `kernels` and `variables` are keyed by their names in the IR, and
    `variables` gives the symbol of each one in global memory."""

    __slots__ = ("kernels", "text", "variables")

    def __init__(self, text: str, kernels: dict[str, Kernel], variables: dict[str, str]) -> None:
        self.text = text
        self.kernels = kernels
        self.variables = variables
