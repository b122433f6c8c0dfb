"""Atomic accesses. The IR's are on integers, so other types travel as their bits.

An object of a size that no instruction covers goes to libatomic, whose locks all units share.
"""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.frontend.c.lowering import memory
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.types import CType, PointerType
from saphir.ir import ops
from saphir.ir.assembly import Assembly
from saphir.ir.graph import Value, const
from saphir.ir.types import I8, I32, I64, INTEGERS, PTR, VOID, Signature, Type

STRONGEST = "seq_cst"
UPDATES = {"+": "add", "-": "sub", "&": "and", "|": "or", "^": "xor"}
_LIBRARY_ORDER = 5  # __ATOMIC_SEQ_CST


def intrinsic(f: Lowering, expr: tree.Intrinsic, args: list[Value]) -> Value | None:
    builder, order = f.builder, ops.ORDERS[args[0].aux]
    _, name, *rest = expr.name.split()
    if name == "fence" or name == "barrier":
        if name == "barrier":
            builder.asm(Assembly("", (), ("memory",)), [], ())
        elif order != "relaxed":
            builder.emit(ops.FENCE, VOID, [], order)
        return None
    pointer, address = expr.args[1].type, args[1]
    assert isinstance(pointer, PointerType)
    type = pointer.target
    if name == "load":
        return load(f, address, type, order)
    if name == "store":
        store(f, address, type, args[2], order)
        return None
    if name == "compare":
        is_stored = compare_exchange(f, address, type, args[2], args[3], order)
        return builder.convert(ops.ZEXT, I8, is_stored)
    return update(f, address, type, rest[0], args[2], order, name == "update")


def load(f: Lowering, address: Value, type: CType, order: str = STRONGEST) -> Value:
    unit = INTEGERS.get(8 * type.size)
    if unit is None:
        result = memory.temporary(f, type)
        _library(f, "load", type, [address, result])
        return _at(f, result, type)
    if type.ir is PTR:  # So that alias analysis sees a pointer.
        return f.builder.emit(ops.ATOMIC_LOAD, PTR, [address], order)
    return _from_bits(f, f.builder.emit(ops.ATOMIC_LOAD, unit, [address], order), type)


def store(f: Lowering, address: Value, type: CType, value: Value, order: str = STRONGEST) -> None:
    unit = INTEGERS.get(8 * type.size)
    if unit is None:
        _library(f, "store", type, [address, _in_memory(f, value, type)])
    else:
        f.builder.emit(ops.ATOMIC_STORE, VOID, [address, _to_bits(f, value, type, unit)], order)


def update(
    f: Lowering, address: Value, type: CType, how: str, value: Value, order: str, gives_new: bool
) -> Value:
    """Combine the object with `value`, by one of `ops.UPDATES`. Return its old or new value."""
    builder, unit = f.builder, INTEGERS.get(8 * type.size)
    if unit is None:
        result = memory.temporary(f, type)
        _library(f, "exchange", type, [address, _in_memory(f, value, type), result])
        return _at(f, result, type)
    bits = _to_bits(f, value, type, unit)
    result = builder.emit(ops.ATOMIC_RMW, unit, [address, bits], (how, order))
    if gives_new:
        result = builder.binary(ops.BY_NAME[how.replace("nand", "and")], result, bits)
        result = builder.binary_const(ops.XOR, result, -1) if how == "nand" else result
    return _from_bits(f, result, type)


def compare_exchange(
    f: Lowering, address: Value, type: CType, expected: Value, value: Value, order: str = STRONGEST
) -> Value:
    """Store `value` if the object has the bytes at `expected`, which otherwise get its own."""
    builder, unit = f.builder, INTEGERS.get(8 * type.size)
    if unit is None:
        result = _library(
            f, "compare_exchange", type, [address, expected, _in_memory(f, value, type)]
        )
        return builder.compare(ops.NE, builder.resize(result, I8, False), const(I8, 0))
    wanted = builder.load(unit, expected)
    seen = builder.emit(
        ops.ATOMIC_CAS, unit, [address, wanted, _to_bits(f, value, type, unit)], order
    )
    is_stored = builder.compare(ops.EQ, seen, wanted)
    # After a success `expected` may belong to another thread, so it must not be written.
    failed, done = f.function.new_block(), f.function.new_block()
    builder.branch(is_stored, done, failed)
    f.start(failed)
    builder.store(expected, seen)
    builder.jump(done)
    f.start(done)
    return is_stored


def _to_bits(f: Lowering, value: Value, type: CType, unit: Type) -> Value:
    if type.ir is unit:
        return value
    if type.ir.size != unit.size:
        return f.builder.load(unit, _in_memory(f, value, type))
    return f.builder.convert(ops.PTRTOINT if type.ir is PTR else ops.BITCAST, unit, value)


def _from_bits(f: Lowering, bits: Value, type: CType) -> Value:
    if type.ir is bits.type:
        return bits
    if type.ir.size == bits.type.size:
        return f.builder.convert(ops.INTTOPTR if type.ir is PTR else ops.BITCAST, type.ir, bits)
    copy = memory.temporary(f, type)
    f.builder.store(copy, bits)
    return _at(f, copy, type)


def _in_memory(f: Lowering, value: Value, type: CType) -> Value:
    if not type.is_value:
        return value
    copy = memory.temporary(f, type)
    memory.clear(f, copy, type.size)  # Comparisons see the padding of a `long double`.
    f.builder.store(copy, value)
    return copy


def _at(f: Lowering, address: Value, type: CType) -> Value:
    return f.builder.load(type.ir, address) if type.is_value else address


def _library(f: Lowering, name: str, type: CType, addresses: list[Value]) -> Value:
    is_comparison = name == "compare_exchange"
    orders = [const(I32, _LIBRARY_ORDER)] * (1 + is_comparison)
    args = [const(I64, type.size), *addresses, *orders]
    signature = Signature(tuple([arg.type for arg in args]), (I32,) if is_comparison else ())
    return f.builder.call(f.symbols.library(f"__atomic_{name}", signature).address, signature, args)
