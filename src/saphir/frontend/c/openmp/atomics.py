"""Lowers `#pragma omp atomic`: to one instruction, to a loop of compare-and-swap, or to a lock."""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.frontend.c.lowering import expressions, statements
from saphir.frontend.c.lowering.atomics import UPDATES
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.openmp.constructs import AtomicConstruct
from saphir.frontend.c.types import BOOL
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.parallel import call_known
from saphir.ir.types import INTEGERS, VOID, Type


def atomic(f: Lowering, construct: AtomicConstruct) -> None:
    builder = f.builder
    if construct.locked is not None:
        call_known(builder, f.symbols.module, "__saphir_begin_atomic", [])
        statements.statement(f, construct.locked)
        call_known(builder, f.symbols.module, "__saphir_end_atomic", [])
        return
    for preparation in construct.preparations:
        expressions.discard(f, preparation)
    address = expressions.place(f, construct.target).address
    builder.location = construct.token
    order = next((order for order in ops.ORDERS if order in construct.clauses.names), "relaxed")
    update, type = construct.update, construct.copy.type.ir
    if update is None:
        order = order if order in ("relaxed", "seq_cst") else "acquire"
        old = builder.emit(ops.ATOMIC_LOAD, type, [address], order)
    elif "write" in construct.clauses.names:
        order = order if order in ("relaxed", "seq_cst") else "release"
        builder.emit(ops.ATOMIC_STORE, VOID, [address, expressions.value(f, update)], order)
        return
    else:
        old = _exchange(f, construct, update, address, order)
    if construct.capture is not None:
        builder.store(f.slot_of(construct.copy), old)
        if update is not None and not construct.captures_old:
            expressions.discard(f, update)
        expressions.discard(f, construct.capture)


def _exchange(
    f: Lowering, construct: AtomicConstruct, update: tree.Expr, address: Value, order: str
) -> Value:
    """Update the target, and return its old value."""
    builder, type = f.builder, construct.copy.type
    direct = _as_instruction(f, update)
    if direct is not None:
        return builder.emit(ops.ATOMIC_RMW, type.ir, [address, direct[1]], (direct[0], order))
    bits = INTEGERS[type.ir.bits] if type.is_floating else type.ir
    retry, done = f.function.new_block(), f.function.new_block()
    builder.jump(retry, [builder.emit(ops.ATOMIC_LOAD, bits, [address], "relaxed")])
    f.start(retry)
    expected = retry.add_param(bits)
    old = _cast(builder, expected, type.ir)
    builder.store(f.slot_of(construct.copy), old)
    new = _cast(builder, expressions.value(f, update), bits)
    found = builder.emit(ops.ATOMIC_CAS, bits, [address, expected, new], order)
    builder.branch(builder.compare(ops.EQ, found, expected), done, retry)[1].add_arg(found)
    f.start(done)
    return old


def _as_instruction(f: Lowering, update: tree.Expr) -> tuple[str, Value] | None:
    if not isinstance(update, tree.Update):
        return None
    type, operand = update.type, update.operand
    if type.is_integer and type.underlying is not BOOL and operand.type.is_integer:
        if update.operator in UPDATES:
            value = f.builder.resize(expressions.value(f, operand), type.ir, False)
            return UPDATES[update.operator], value
    elif type.is_floating and operand.type.ir is type.ir and update.operator in ("+", "-"):
        value = expressions.value(f, operand)
        return "fadd", value if update.operator == "+" else f.builder.unary(ops.FNEG, value)
    return None


def _cast(builder: Builder, value: Value, type: Type) -> Value:
    return value if value.type is type else builder.convert(ops.BITCAST, type, value)
