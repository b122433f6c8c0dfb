"""Parallel loops, as front ends write them: a body of its own, and a call that launches it.

    %status = call @saphir.parallel(@body, count, threads, schedule, chunk, device, groups,
                                    captured values...)

    func @body(ptr %thread, captured values...) -> i32 {     Each thread of the team runs it once.
        set up private variables
        a `Sweep` over this thread's share of the iterations
        `reduce` the partial results, and return 0 or a status
    }

These are ordinary calls of unknown functions, so every pass keeps them sound. `opt/parallel/` gives
them their meaning, for threads or for a device, once the scalar optimizations are over.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import NULL, Block, User, Value, const
from saphir.ir.module import INTERNAL, Function, Module, direct_callee
from saphir.ir.types import I1, I32, I64, PTR, Signature, Type

LAUNCH = "saphir.parallel"
# (thread, count) -> (i1, i64, i64): are there more iterations, and where do they start and end?
# A device has no run time to know the schedule, so there a chunk, if any, is a third operand.
RANGE = "saphir.parallel.range"
ON_HOST = "saphir.parallel.on_host"  # () -> i1. On a device, each range is one iteration.
TURN = "saphir.parallel.turn"
REDUCE = "saphir.parallel.reduce."  # The name of an opcode follows.

# The operands of a launch. The first is the callee.
BODY, COUNT, THREADS, SCHEDULE, CHUNK, DEVICE, GROUPS, CAPTURES = range(1, 9)

# How the iterations are shared out. The numbers are OpenMP's.
RUNTIME = 0  # As the environment says.
STATIC = 1  # Chunks in rotation, or with a chunk of 0, one block for each thread.
DYNAMIC = 2  # Chunks, to whichever thread is free.
GUIDED = 3  # Likewise, with chunks that start large.

_ZERO = const(I64, 0)
_LARGEST = (1 << 63) - 1


class Team:
    """Who runs a loop. Zero leaves a number to the run time.

    `device` is the run time's handle, or null for the host. The captured pointers are that
    device's, and so are `groups`.
    """

    __slots__ = ("chunk", "device", "groups", "schedule", "threads")

    def __init__(self) -> None:
        self.threads = const(I32, 0)
        self.schedule = const(I32, STATIC)
        self.chunk = _ZERO
        self.device = NULL
        self.groups = const(I32, 0)


def call_known(
    builder: Builder, module: Module, name: str, args: list[Value], *results: Type
) -> Value:
    """Call a function by its name, and declare it if the module has not."""
    signature = Signature(tuple([arg.type for arg in args]), results)
    if name not in module.symbols:
        module.add(Function(name, signature))
    return builder.call(module.symbols[name].address, signature, args)


def new_body(module: Module, caller: Function) -> Function:
    """Declare a body. Until it is launched, its code may use the caller's values as its own."""
    number = 1
    while f"{caller.name}.parallel.{number}" in module.symbols:
        number += 1
    body = Function(f"{caller.name}.parallel.{number}", Signature((PTR,), (I32,)), INTERNAL)
    body.features, body.location = caller.features, caller.location
    module.add(body)
    return body


def launch(builder: Builder, module: Module, body: Function, count: Value, team: Team) -> Value:
    """Run a finished body. `count` is what its sweep will come to, or more if that is not known.

    Return the first status that is not 0, in the order of the threads.
    """
    if team.device is not NULL:
        _prepare_for_device(body, team)
    captured: dict[Value, Value] = {}
    for block in body.blocks:
        users: list[User] = [*block.instructions(), *block.succs]
        for user in users:
            for index, arg in enumerate(user.args):
                if arg.block is not None and arg.block.function is not body:
                    if arg not in captured:
                        captured[arg] = body.entry.add_param(arg.type)
                    user.set_arg(index, captured[arg])
    body.signature = Signature(tuple([param.type for param in body.entry.params]), (I32,))
    args = [body.address, count, team.threads, team.schedule, team.chunk]
    args += [team.device, team.groups, *captured]
    return call_known(builder, module, LAUNCH, args, I32)


def _prepare_for_device(body: Function, team: Team) -> None:
    for block in body.blocks:
        for value in block.instructions():
            callee = direct_callee(value) if value.op is ops.CALL else None
            if callee is not None and callee.name.startswith(REDUCE):
                callee.attributes.add("convergent")
            elif callee is not None and callee.name == RANGE and team.chunk is not _ZERO:
                value.add_arg(team.chunk)
                value.aux = Signature((*value.aux.params, I64), value.aux.results)


def reduce(builder: Builder, module: Module, op: ops.Op, total: Value, part: Value) -> None:
    """Replace what `total` points to by `op(part, total)`.

    On the host the threads take turns, so a sum of floats is the same in each run of a static
    schedule. On a device, all threads must come here together.
    """
    call_known(builder, module, REDUCE + op.name, [_thread(builder), total, part])


def take_turn(builder: Builder, module: Module) -> Value:
    """Wait until all threads with lower numbers have returned, and give their first status.

    No later thread gets its turn before this one returns. Only the host can do this.
    """
    return call_known(builder, module, TURN, [_thread(builder)], I32)


def product(builder: Builder, counts: list[Value]) -> Value:
    total = counts[0]
    for count in counts[1:]:
        total = builder.binary(ops.MUL, total, count)
    return total


def _thread(builder: Builder) -> Value:
    return builder.function.entry.params[0]


def _digits(builder: Builder, position: Value, counts: list[Value], type: Type) -> list[Value]:
    """Split a position in a nest into its indices, by divisions of this type."""
    rest, digits = builder.resize(position, type, False), []
    for count in reversed(counts[1:]):
        count = builder.resize(count, type, False)
        digits.append(builder.binary(ops.UREM, rest, count))
        rest = builder.binary(ops.UDIV, rest, count)
    return [builder.resize(digit, I64, False) for digit in (rest, *reversed(digits))]


class Sweep:
    """The loops over a nest with these `counts`, outermost first, and under 2^63 in all.

    Indices are i64, from 0. A row is a run of iterations in which only the last index changes. The
    constructor leaves the builder where a row starts, with its first indices in `starts`. Then call
    `begin_iteration`, emit one iteration, and call `end`. It may also jump away for good.

    With `is_shared`, the builder is in a body, and sweeps its thread's share. Otherwise it sweeps
    the whole nest.
    """

    __slots__ = (
        "_ask",
        "_builder",
        "_done",
        "_end",
        "_iteration",
        "_on_host",
        "_reached",
        "_row",
        "_stop",
        "_total",
        "starts",
    )

    def __init__(
        self, builder: Builder, module: Module, counts: list[Value], is_shared: bool = True
    ) -> None:
        function = builder.function
        self._builder = builder
        self._row, self._iteration = function.new_block(), function.new_block()
        self._done = function.new_block()
        self._total = product(builder, counts)
        self._reached = builder.slot(8, 8)
        builder.store(self._reached, const(I64, -1))
        self._on_host: Value | None = None
        self._ask: Block = self._done
        if is_shared:
            self._on_host = call_known(builder, module, ON_HOST, [], I1)
            self._ask = function.new_block()
            builder.jump(self._ask)
            builder.move_to_end(self._ask)
            asked = call_known(
                builder, module, RANGE, [_thread(builder), self._total], I1, I64, I64
            )
            more, first, self._end = asked.results
        else:
            more, first, self._end = (
                builder.compare(ops.SLT, _ZERO, self._total),
                _ZERO,
                self._total,
            )
        builder.branch(more, self._row, self._done)[0].add_arg(first)

        builder.move_to_end(self._row)
        builder.store(self._reached, self._end)
        first = self._row.add_param(I64)
        # The mask changes nothing, and shows the optimizer that no index is negative.
        self.starts = self._indices(builder.binary_const(ops.AND, first, _LARGEST), counts)
        self._stop = self._end
        if len(counts) > 1:
            left = builder.binary(ops.SUB, self._end, first)
            stop = builder.binary(ops.ADD, self.starts[-1], left)
            self._stop = builder.binary(ops.SMIN, stop, counts[-1])

    def begin_iteration(self) -> Value:
        """Return the last index."""
        self._builder.jump(self._iteration, [self.starts[-1]])
        self._builder.move_to_end(self._iteration)
        return self._iteration.add_param(I64)

    def end(self, is_independent: bool = False) -> None:
        """Close the loops. docs/ir.md says what the flag `independent` promises."""
        builder = self._builder
        flags = ops.NSW | ops.INDEPENDENT * is_independent
        index = builder.binary_const(ops.ADD, self._iteration.params[0], 1, flags)
        self._repeat(self._iteration, index, self._stop)
        if len(self.starts) > 1:
            length = builder.binary(ops.SUB, self._stop, self.starts[-1])
            self._repeat(self._row, builder.binary(ops.ADD, self._row.params[0], length), self._end)
        builder.jump(self._ask)
        builder.move_to_end(self._done)

    def ran_last(self) -> Value:
        """After the end: was the last iteration of the whole nest this thread's?"""
        return self._builder.compare(ops.EQ, self._builder.load(I64, self._reached), self._total)

    def _indices(self, position: Value, counts: list[Value]) -> list[Value]:
        builder = self._builder
        if self._on_host is None or len(counts) == 1:
            return _digits(builder, position, counts, I64)
        # A device divides in every iteration, and takes several times as long with 64 bits.
        wide, narrow, done = [builder.function.new_block() for _ in range(3)]
        is_large = builder.compare(ops.ULT, const(I64, I32.mask), self._total)
        builder.branch(builder.binary(ops.OR, self._on_host, is_large), wide, narrow)
        for block, type in ((wide, I64), (narrow, I32)):
            builder.move_to_end(block)
            builder.jump(done, _digits(builder, position, counts, type))
        builder.move_to_end(done)
        return [done.add_param(I64) for _ in counts]

    def _repeat(self, header: Block, index: Value, limit: Value) -> None:
        builder = self._builder
        again = builder.compare(ops.SLT, index, limit)
        if self._on_host is not None:
            again = builder.binary(ops.AND, again, self._on_host)
        after = builder.function.new_block()
        builder.branch(again, header, after)[0].add_arg(index)
        builder.move_to_end(after)
