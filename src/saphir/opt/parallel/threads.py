"""A parallel body as a kernel for the thread pool in `lib/openmp/`.

The launcher stores the captured values in a record. An entry function loads them, and calls the
body, which thereby keeps its `restrict` parameters.
"""

from __future__ import annotations

from saphir.ir import ops, parallel
from saphir.ir.builder import Builder
from saphir.ir.graph import TRUE, Value, const
from saphir.ir.module import EXTERNAL, INTERNAL, Function, Module, Variable
from saphir.ir.offload import IMAGE
from saphir.ir.parallel import call_known
from saphir.ir.types import I32, I64, PTR, Signature
from saphir.opt.parallel.launches import callee_name, captures, record_layout, team_calls

_END_OF_RANGE = 8  # A thread's record starts with the two ends of its range.


def run_on_threads(
    module: Module, body: Function, launches: list[Value], kernel: int | None
) -> None:
    """If the body is also the device's `kernel`, the run time chooses between the two."""
    offsets, size = record_layout(body)
    # A device's driver may read whole groups of 16 bytes, and a status's address comes last.
    size = max(size, 1) if kernel is None else (size + 2 * PTR.size + 15) & -16
    for call in team_calls(body):
        if callee_name(call) != parallel.LAUNCH:
            _lower_team_call(module, call)
    entry = _entry(module, body, offsets)
    for launch in launches:
        builder, operands = Builder.ahead_of(launch), launch.args
        record = builder.slot(size, 16)
        for index, param in captures(launch):
            if param in offsets:
                builder.store(builder.offset(record, offsets[param]), operands[index])
        name = "__saphir_run_parallel"
        args = [entry.address, record, *operands[parallel.THREADS : parallel.DEVICE]]
        if kernel is not None:
            name = "__saphir_run_target"
            image = module.symbols.setdefault(IMAGE, Variable(IMAGE, EXTERNAL)).address
            grid = [operands[parallel.COUNT], operands[parallel.GROUPS]]
            args = [operands[parallel.DEVICE], image, const(I32, kernel), *grid, *args]
        launch.replace_with(call_known(builder, module, name, args, I32))


def _entry(module: Module, body: Function, offsets: dict[Value, int]) -> Function:
    entry = Function(f"{body.name}.entry", Signature((PTR, PTR), (I32,)), INTERNAL)
    entry.features, entry.location = body.features, body.location
    module.add(entry)
    builder = Builder(entry.new_entry())
    builder.location = body.location
    thread, record = entry.entry.params
    args = [
        builder.load(param.type, builder.offset(record, offsets[param]))
        if param in offsets
        else const(param.type, 0)
        for param in body.entry.params[1:]
    ]
    builder.ret([builder.call(body.address, body.signature, [thread, *args])])
    return entry


def _lower_team_call(module: Module, call: Value) -> None:
    builder, name = Builder.ahead_of(call), callee_name(call)
    if name == parallel.ON_HOST:
        call.replace_uses(TRUE)
    elif name == parallel.RANGE:
        thread = call.args[1]
        call_known(builder, module, "__saphir_next_range", call.args[1:3])
        first = builder.load(I64, thread)
        end = builder.load(I64, builder.offset(thread, _END_OF_RANGE))
        results = (builder.compare(ops.SLT, first, end), first, end)
        for old, new in zip(call.results, results, strict=True):
            old.replace_uses(new)
    else:
        call.replace_uses(call_known(builder, module, "__saphir_take_turn", [call.args[1]], I32))
        if name != parallel.TURN:
            op, (total, part) = ops.BY_NAME[name.removeprefix(parallel.REDUCE)], call.args[2:]
            builder.store(total, builder.binary(op, part, builder.load(part.type, total)))
    call.remove()
