"""A parallel body as a kernel for a device.

Thread t of the grid takes iterations t, t + size of the grid, and so on, so neighbouring threads
touch neighbouring elements. A reduction is combined within each group, and one thread of the group
then adds that to the total atomically. The parameters are those of `launches.record_layout`.
"""

from __future__ import annotations

from saphir.ir import kernels, ops, parallel
from saphir.ir.builder import Builder
from saphir.ir.graph import FALSE, NULL, Value, const
from saphir.ir.module import Function, Module
from saphir.ir.offload import Offload
from saphir.ir.types import I32, I64, INTEGERS, PTR, Signature
from saphir.opt.parallel.extract import Extractor
from saphir.opt.parallel.launches import callee_name, record_layout, team_calls
from saphir.support.diagnostics import CompileError
from saphir.transform.bits import reinterpret
from saphir.transform.edges import split_block


def add_kernel(offload: Offload, extractor: Extractor, body: Function) -> int:
    """Copy a body to the device, and return its number.

    If the body can give a status, a last parameter points to an i32 that gets one of them.
    """
    passed = list(record_layout(body)[0])
    returns = [block.terminator for block in body.blocks if block.terminator.op is ops.RETURN]
    can_fail = any(value.args[0] is not const(I32, 0) for value in returns)
    kernel = Function(body.name, Signature((*[param.type for param in passed], *[PTR] * can_fail)))
    kernel.attributes.add("kernel")
    kernel.location = body.location
    kernel.restricted = {n for n, param in enumerate(passed) if param.aux in body.restricted}
    offload.device.add(kernel)
    offload.kernels.append(kernel)
    if can_fail:
        offload.failing.add(kernel)

    received = dict(zip(passed, kernel.new_entry().params, strict=False))
    params = [received.get(param) or const(param.type, 0) for param in body.entry.params]
    extractor.copy_body(body, kernel, params)
    start = Builder.ahead_of(kernel.entry.terminator)
    calls = team_calls(kernel)
    has_chunks = any(callee_name(call) == parallel.RANGE and call.args[3:] for call in calls)
    position = start.slot(I64.size, I64.size)
    start.store(position, const(I64, 0) if has_chunks else _before_first(start, offload.device))
    for call in calls:
        _lower_team_call(offload.device, call, position)
    for block in kernel.blocks:
        if block.terminator.op is ops.RETURN:
            _return(block.terminator, kernel.entry.params[-1] if can_fail else NULL)
    return len(offload.kernels) - 1


def _before_first(builder: Builder, module: Module) -> Value:
    index, stride = kernels.grid_index(builder, module, 0), kernels.grid_size(builder, module, 0)
    return builder.binary(ops.SUB, index, stride)


def _next_in_chunks(
    builder: Builder, module: Module, position: Value, count: Value, chunk: Value
) -> Value:
    """Here the grid strides over whole chunks, and `position` counts the thread's iterations."""
    if chunk.op is not ops.CONST or not 0 < chunk.aux <= I32.mask:
        chunk = builder.binary_const(ops.SMAX, builder.binary(ops.SMIN, chunk, count), 1)
    taken = builder.load(I64, position)
    builder.store(position, builder.binary_const(ops.ADD, taken, 1))
    rounds = builder.binary(ops.UDIV, taken, chunk)
    passed = builder.binary(ops.MUL, rounds, kernels.grid_size(builder, module, 0))
    number = builder.binary(ops.ADD, passed, kernels.grid_index(builder, module, 0))
    within = builder.binary(ops.UREM, taken, chunk)
    return builder.binary(ops.ADD, builder.binary(ops.MUL, number, chunk), within)


def _lower_team_call(module: Module, call: Value, position: Value) -> None:
    builder, name = Builder.ahead_of(call), callee_name(call)
    if name == parallel.ON_HOST:
        call.replace_uses(FALSE)
    elif name == parallel.RANGE:
        if call.args[3:]:
            first = _next_in_chunks(builder, module, position, call.args[2], call.args[3])
        else:
            stride = kernels.grid_size(builder, module, 0)
            first = builder.binary(ops.ADD, builder.load(I64, position), stride, ops.NSW)
            builder.store(position, first)
        more = builder.compare(ops.SLT, first, call.args[2])
        results = (more, first, builder.binary_const(ops.ADD, first, 1))
        for old, new in zip(call.results, results, strict=True):
            old.replace_uses(new)
    elif name.startswith(parallel.REDUCE):
        _reduce(module, call, ops.BY_NAME[name.removeprefix(parallel.REDUCE)])
    else:
        raise CompileError("the threads of a device cannot combine these results", call.location)
    call.remove()


def _reduce(module: Module, call: Value, op: ops.Op) -> None:
    builder, (total, part) = Builder.ahead_of(call), call.args[2:]
    type = part.type
    if type.size > I64.size:
        raise CompileError(f"a device cannot reduce values of {type.bits} bits", call.location)
    if type.size < I32.size:
        part = builder.resize(part, I32, op is ops.SMIN or op is ops.SMAX)
    part = kernels.group_reduce(builder, module, op, part)
    part = builder.resize(part, type, False)
    rank = kernels.index(builder, module, kernels.THREAD_INDEX, 0)
    _only_if(builder, builder.compare(ops.EQ, rank, const(I32, 0)))
    if op.name in ops.UPDATES:
        builder.emit(ops.ATOMIC_RMW, type, [total, part], (op.name, "relaxed"))
        return
    done, retry = split_block(builder.block.terminator), builder.function.new_block()
    bits = INTEGERS[type.bits]
    builder.move_to_end(builder.block)
    builder.jump(retry, [builder.emit(ops.ATOMIC_LOAD, bits, [total], "relaxed")])
    builder.move_to_end(retry)
    expected = retry.add_param(bits)
    new = builder.binary(op, part, reinterpret(builder, expected, type))
    swap = [total, expected, reinterpret(builder, new, bits)]
    found = builder.emit(ops.ATOMIC_CAS, bits, swap, "relaxed")
    builder.branch(builder.compare(ops.EQ, found, expected), done, retry)[1].add_arg(found)


def _return(instruction: Value, report: Value) -> None:
    status, zero = instruction.args[0], const(I32, 0)
    instruction.set_args([])
    if status is not zero:
        builder = Builder.ahead_of(instruction)
        _only_if(builder, builder.compare(ops.NE, status, zero))
        builder.emit(ops.ATOMIC_CAS, I32, [report, zero, status], "relaxed")


def _only_if(builder: Builder, condition: Value) -> None:
    """Move the builder into a block that runs, at this point, only if the condition holds."""
    assert builder.before is not None
    rest, then = split_block(builder.before), builder.function.new_block()
    builder.move_to_end(builder.block)
    builder.branch(condition, then, rest)
    builder.move_to_end(then)
    builder.jump(rest)
    builder.before = then.terminator
