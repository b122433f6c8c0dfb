"""Expansions of atomic accesses that a target has no instruction for."""

from __future__ import annotations

from saphir.codegen.legalize.driver import Legalizer
from saphir.ir import ops
from saphir.ir.graph import ANY, Value, const
from saphir.ir.types import INTEGERS, VOID, Type


def as_integer(at: Legalizer, value: Value) -> Value:
    """Load, store or exchange the bits of a float."""
    type = value.type if value.op is ops.ATOMIC_LOAD else value.args[1].type
    bits = INTEGERS[type.bits]
    args = [value.args[0], *[at.convert(ops.BITCAST, bits, arg) for arg in value.args[1:]]]
    if value.type is VOID:
        return at.emit(value.op, VOID, args, value.aux)
    return at.convert(ops.BITCAST, type, at.emit(value.op, bits, args, value.aux))


def update_by_swap(at: Legalizer, value: Value) -> Value:
    """Compute the new value from the last one seen, until a swap finds that still there."""
    (address, operand), (update, order), type = value.args, value.aux, value.type
    bits = INTEGERS[type.bits] if type.is_float else type
    # The first read is only a guess, so it may be torn.
    guess = at.emit(ops.VOLATILE_LOAD, bits, [address], ANY)
    done, loop = at.split(), at.function.new_block()
    at.jump(loop, [guess])
    at.move_to_end(loop)
    expected = loop.add_param(bits)
    old = _as(at, expected, type)
    if update == "xchg":
        new = operand
    elif update == "nand":
        new = at.binary_const(ops.XOR, at.binary(ops.AND, old, operand), -1)
    else:
        new = at.binary(ops.BY_NAME[update], old, operand)
    found = at.emit(ops.ATOMIC_CAS, bits, [address, expected, _as(at, new, bits)], order)
    retry = at.branch(at.compare(ops.EQ, found, expected), done, loop)[1]
    retry.add_arg(found)
    retry.unlikely = True
    return old


def load_by_swap(at: Legalizer, value: Value) -> Value:
    """Replace zero by zero. The memory must be writable."""
    zero = const(value.type, 0)
    return at.emit(ops.ATOMIC_CAS, value.type, [value.args[0], zero, zero], value.aux)


def store_by_exchange(at: Legalizer, value: Value) -> Value:
    return at.emit(ops.ATOMIC_RMW, value.args[1].type, value.args.copy(), ("xchg", value.aux))


def _as(at: Legalizer, value: Value, type: Type) -> Value:
    return value if value.type is type else at.convert(ops.BITCAST, type, value)
