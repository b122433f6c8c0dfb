"""The typing rules that the text form and the verifier share.

One type, the governing type, is written after an opcode. The types of the result and of most
operands follow from it and from the opcode's shape. Calls and returns follow a signature instead,
and `asm` and `native` take what they are given.
"""

from __future__ import annotations

from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.ir.types import I1, I8, I64, PTR, VOID, Type

# For each shape: the result, then the operands. "T" is the governing type, "lane" one of its lanes,
# and "mask" and "offsets" have as many lanes of i1 and of i64. "?" does not follow from "T".
_RULES = {
    "int_unary": ("T", ["T"]),
    "int_binary": ("T", ["T", "T"]),
    "int_compare": ("mask", ["T", "T"]),
    "overflow": ("mask", ["T", "T"]),
    "float_unary": ("T", ["T"]),
    "float_binary": ("T", ["T", "T"]),
    "float_ternary": ("T", ["T", "T", "T"]),
    "float_compare": ("mask", ["T", "T"]),
    "convert": ("T", ["?"]),
    "select": ("T", ["?", "T", "T"]),
    "ptradd": ("T", ["T", "offsets"]),
    "splat": ("T", ["lane"]),
    "extract": ("T", ["?"]),
    "insert": ("T", ["T", "lane"]),
    "shuffle": ("T", ["?", "?"]),
    "reduce": ("T", ["?"]),
    "mask_bits": ("T", ["?"]),
    "grouped": ("T", ["?", "?"]),
    "slot": ("T", []),
    "load": ("T", ["?"]),
    "store": ("void", ["?", "T"]),
    "masked_load": ("T", ["?", "mask"]),
    "masked_store": ("void", ["?", "mask", "T"]),
    "gather": ("T", ["?", "mask", "?", "i64"]),
    "scatter": ("void", ["?", "mask", "?", "i64", "T"]),
    "memcpy": ("void", ["?", "?", "i64"]),
    "memset": ("void", ["?", "i8", "i64"]),
    "alloca": ("T", ["i64"]),
    "stack_save": ("T", []),
    "takes_pointer": ("void", ["ptr"]),
    "atomic_read": ("T", ["?"]),
    "atomic_write": ("void", ["?", "T"]),
    "atomic_update": ("T", ["?", "T"]),
    "atomic_swap": ("T", ["?", "T", "T"]),
    "prefetch": ("void", ["ptr"]),
    "fence": ("void", []),
    "jump": ("void", []),
    "branch": ("void", ["i1"]),
    "switch": ("void", ["T"]),
    "indirect_jump": ("void", ["ptr"]),
    "stop": ("void", []),
}
_FIXED = {"?": None, "void": VOID, "i1": I1, "i8": I8, "i64": I64, "ptr": PTR}
_USUALLY_POINTERS = ("ptradd", "slot", "alloca", "stack_save")

_known: dict[tuple[str, Type], tuple[Type, list[Type | None]]] = {}


def implied_type(op: Op) -> Type | None:
    """Return the governing type that the text leaves out, or None if it must be written."""
    if op.shape in _USUALLY_POINTERS:
        return PTR
    result, operands = _RULES[op.shape]
    return None if result == "T" or "T" in operands else VOID


def governing_type(instruction: Value) -> Type:
    result, operands = _RULES[instruction.op.shape]
    if result != "T" and "T" in operands and len(instruction.args) == len(operands):
        return instruction.args[operands.index("T")].type
    return instruction.type


def expected_types(op: Op, governing: Type) -> tuple[Type, list[Type | None]]:
    """Return the type of the result, and of each operand where it follows."""
    key = (op.shape, governing)
    if key not in _known:
        result, operands = _RULES[op.shape]
        _known[key] = _derive(result, governing) or VOID, [_derive(o, governing) for o in operands]
    return _known[key]


def _derive(rule: str, governing: Type) -> Type | None:
    if rule == "T":
        return governing
    if rule == "lane":
        return governing.element
    if rule == "mask":
        return governing.with_element(I1)
    if rule == "offsets":
        return governing.with_element(I64)
    return _FIXED[rule]
