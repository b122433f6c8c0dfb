"""What is seen of an instruction. Symbolic execution and the replay must agree on that."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.module import direct_callee
from saphir.ir.types import I64, PTR, VOID, Type
from saphir.validate.trace import answer_name

_ARITHMETIC = frozenset(
    [
        *(ops.FADD, ops.FSUB, ops.FMUL, ops.FDIV, ops.FMA, ops.FSQRT, ops.FPEXT, ops.FPTRUNC),
        *(ops.FFLOOR, ops.FCEIL, ops.FTRUNC, ops.FNEAREST),
    ]
)


def may_be_any_nan(op: object, type: Type) -> bool:
    return type.is_float and op in _ARITHMETIC


def function_name(value: Value, index: int, type: Type, lane: int) -> str:
    """Name what a pure call, a pure `asm` or a native instruction computes."""
    if value.op is ops.CALL:
        what = f"@{value.args[0].aux.name}{[arg.type for arg in value.args[1:]]}"
    else:
        what = repr(value.aux if value.op is ops.NATIVE else shape_of(value))
    return f"{what} {answer_name(index, type, lane)}"


def results_of(value: Value) -> list[Value]:
    return [result for result in value.results or [value] if result.type is not VOID]


def is_pure_call(call: Value) -> bool:
    callee = direct_callee(call)
    if callee is None or call.aux.returned is not None:
        return False
    promises = callee.attributes
    return bool(promises & {"const", "pure"}) and "noreturn" not in promises


def is_memmove(call: Value) -> bool:
    """Passes introduce calls of it."""
    callee = direct_callee(call)
    return (
        callee is not None
        and callee.name == "memmove"
        and (call.block is None or call.block.function.name != "memmove")
        and call.aux.params == (PTR, PTR, I64)
        and call.aux.results in ((), (PTR,))
    )


def sees_memory(event: Value) -> bool:
    if event.op is ops.ASM:
        return bool(event.aux.touches_memory)
    return event.op not in (ops.VOLATILE_LOAD, ops.VOLATILE_STORE, ops.TRAP)


def shape_of(event: Value) -> tuple[object, ...]:
    op, aux = event.op, event.aux
    if op is ops.ASM:
        aux = (aux.template, aux.constraints, aux.clobbers, aux.labels)
    return op, None if op in ops.ACCESSES else aux, *[arg.type for arg in event.args], event.type


def allocates(event: Value) -> bool:
    callee = direct_callee(event) if event.op is ops.CALL else None
    return callee is not None and "malloc" in callee.attributes and event.type is PTR


def is_event(value: Value) -> bool:
    """For what is neither a call nor an access."""
    if value.op is ops.ASM:
        return not value.aux.is_removable()
    return value.op.reads and value.op.writes
