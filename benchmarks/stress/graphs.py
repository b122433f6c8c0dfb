"""Huge functions built directly in IR, with graphs that the C front end never makes.

Like the shapes, each starts from a volatile and prints one checksum. Scale 10 is the full size.
"""

from collections.abc import Callable
from math import ceil, isqrt

from benchmarks.stress.dice import Dice
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value, const
from saphir.ir.module import INTERNAL, Function, Label, Module, Variable
from saphir.ir.parser import parse_module
from saphir.ir.types import I32, I64, PTR
from saphir.support.location import Source

# Fills in `run(i32) -> i32`, whose entry block the builder is at.
Graph = Callable[[Dice, float, Module, Builder], None]

_SKELETON = """\
sir 1
var @seed align 4 = i32 12345
var @format align 1 internal readonly = "%08x\\0a\\00"
func @printf(ptr, ...) -> i32
func @run(i32) -> i32 noinline
func @main() -> i32 {
  %seed = volatile_load i32 @seed
  %sum = call @run(i32 %seed) -> i32
  %written = call @printf(ptr @format, ..., i32 %sum) -> i32
  return 0
}
"""

# A state machine carries this many variables, and the number of steps that it has left.
_VARIABLES = 7
_STEPS_PER_STATE = 8


def switch_mesh(dice: Dice, scale: float, module: Module, builder: Builder) -> None:
    """800 blocks and 50,000 edges: each state switches to every state, and has 8 parameters."""
    count = _count_states(scale)
    states = [_new_block(builder, _VARIABLES + 1) for _ in range(count)]
    done = _new_block(builder, _VARIABLES + 1)
    builder.jump(states[0], _first_values(dice, builder, count))
    for index, state in enumerate(states):
        builder.move_to_end(state)
        choice, (steps, *values) = _step(dice, builder, state.params, index, count)
        builder.switch(choice, done, list(enumerate(states)))
        for edge in builder.block.succs:
            turn = dice.below(_VARIABLES)
            edge.set_args([steps, *values[turn:], *values[:turn]])
    builder.move_to_end(done)
    builder.ret([_digest(builder, done.params)])


def indirect_mesh(dice: Dice, scale: float, module: Module, builder: Builder) -> None:
    """The same with indirect jumps. Landing blocks have no parameters, so variables are slots."""
    count = _count_states(scale)
    function = builder.function
    landings = [function.new_block() for _ in range(count + 1)]
    table = Variable("states", INTERNAL, PTR.size * len(landings), PTR.size)
    table.data = b""
    module.add(table)
    for index, landing in enumerate(landings):
        label = landing.label = Label(f"state{index}", function)
        function.labels.append(label)
        module.add(label)
        table.relocations.append((PTR.size * index, label, 0))
    slots = [builder.slot(4, 4) for _ in range(_VARIABLES + 1)]

    def go_to(choice: Value, values: list[Value]) -> None:
        for slot, value in zip(slots, values, strict=True):
            builder.store(slot, value)
        offset = builder.binary_const(ops.MUL, builder.resize(choice, I64, False), PTR.size)
        address = builder.load(PTR, builder.binary(ops.PTRADD, table.address, offset))
        builder.indirect_jump(address, landings)

    first = builder.binary_const(ops.UREM, function.entry.params[0], count)
    go_to(first, _first_values(dice, builder, count))
    for index, landing in enumerate(landings[:-1]):
        builder.move_to_end(landing)
        go_to(*_step(dice, builder, [builder.load(I32, slot) for slot in slots], index, count))
    builder.move_to_end(landings[-1])
    builder.ret([_digest(builder, [builder.load(I32, slot) for slot in slots])])


def variables(dice: Dice, scale: float, module: Module, builder: Builder) -> None:
    """32,000 slots, each live across a few of the 4,000 blocks of one loop with many exits."""
    per_stage = 24
    header, done = _new_block(builder, 2), _new_block(builder, 1)
    builder.jump(header, [const(I32, 3), builder.function.entry.params[0]])
    builder.move_to_end(header)
    rounds, total = header.params
    older: list[Value] = []
    for _ in range(ceil(3200 * scale / per_stage)):
        # A stage assigns its variables, changes some in one arm, and reads the previous stage's.
        slots = [builder.slot(4, 4) for _ in range(per_stage)]
        value = total
        for index, slot in enumerate(slots):
            op = (ops.MUL, ops.XOR, ops.ADD)[index % 3]
            value = builder.binary_const(op, value, 2 * dice.below(2**30) + 1)
            builder.store(slot, value)
        arm, join, onward = (builder.function.new_block() for _ in range(3))
        builder.branch(_test_bit(dice, builder, total), arm, join)
        builder.move_to_end(arm)
        for slot in slots[::4]:
            builder.store(slot, builder.binary(ops.SUB, builder.load(I32, slot), total))
        builder.jump(join)
        builder.move_to_end(join)
        for index, slot in enumerate(older):
            total = builder.binary((ops.ADD, ops.XOR)[index % 2], total, builder.load(I32, slot))
        total = _stir(dice, builder, total)
        is_done = builder.compare(ops.EQ, total, const(I32, dice.below(2**32)))
        builder.branch(is_done, done, onward)[0].add_arg(value)
        builder.move_to_end(onward)
        older = slots
    total = _digest(builder, [total, *[builder.load(I32, slot) for slot in older]])
    rounds = builder.binary_const(ops.SUB, rounds, 1)
    again, leave = builder.branch(builder.compare(ops.NE, rounds, const(I32, 0)), header, done)
    again.set_args([rounds, total])
    leave.add_arg(total)
    builder.move_to_end(done)
    builder.ret([done.params[0]])


def _count_states(scale: float) -> int:
    """The edges grow with the scale, so the degree of a block grows too."""
    return isqrt(int(5000 * scale)) + 1


def _first_values(dice: Dice, builder: Builder, count: int) -> list[Value]:
    seed = builder.function.entry.params[0]
    values = [_stir(dice, builder, seed) for _ in range(_VARIABLES)]
    return [const(I32, _STEPS_PER_STATE * count), *values]


def _step(
    dice: Dice, builder: Builder, inputs: list[Value], index: int, count: int
) -> tuple[Value, list[Value]]:
    """Emit a state's three or four blocks. Return the next state, or `count`, and its input."""
    steps, a, b, c, *others = inputs
    arm, join = builder.function.new_block(), _new_block(builder, 2)
    other_arm = builder.function.new_block() if index % 2 else join
    _, otherwise = builder.branch(_test_bit(dice, builder, c), arm, other_arm)
    # The division keeps the diamond from becoming a select.
    builder.move_to_end(arm)
    quotient = builder.binary(ops.UDIV, b, builder.binary_const(ops.OR, c, 1))
    builder.jump(join, [builder.binary(ops.ADD, a, quotient), _stir(dice, builder, b)])
    if other_arm is join:
        otherwise.set_args([a, b])
    else:
        builder.move_to_end(other_arm)
        builder.jump(join, [_stir(dice, builder, a), builder.binary(ops.XOR, b, c)])
    builder.move_to_end(join)
    a, b = join.params
    c = builder.binary(ops.ADD, _stir(dice, builder, c), builder.binary(ops.XOR, a, steps))
    steps = builder.binary_const(ops.SUB, steps, 1)
    state = builder.binary_const(ops.UREM, builder.binary_const(ops.LSHR, c, 8), count)
    is_last = builder.compare(ops.EQ, steps, const(I32, 0))
    return builder.select(is_last, const(I32, count), state), [steps, *others, a, b, c]


def _new_block(builder: Builder, params: int) -> Block:
    block = builder.function.new_block()
    for _ in range(params):
        block.add_param(I32)
    return block


def _stir(dice: Dice, builder: Builder, value: Value) -> Value:
    product = builder.binary_const(ops.MUL, value, 2 * dice.below(2**30) + 1)
    return builder.binary_const(ops.XOR, product, dice.below(2**31))


def _test_bit(dice: Dice, builder: Builder, value: Value) -> Value:
    bit = builder.binary_const(ops.AND, value, 1 << dice.between(8, 23))
    return builder.compare(ops.NE, bit, const(I32, 0))


def _digest(builder: Builder, values: list[Value]) -> Value:
    total = values[0]
    for value in values[1:]:
        total = builder.binary(ops.ADD, builder.binary_const(ops.MUL, total, 31), value)
    return total


# What the reference interpreter prints for each at scale 1 and at scale 10.
CHECKSUMS: dict[Graph, tuple[str, str]] = {
    switch_mesh: ("24e90c28", "3081e70e"),
    indirect_mesh: ("0d4853b7", "e08200a0"),
    variables: ("0d3e7376", "3426f4d4"),
}


def build(graph: Graph, scale: float) -> Module:
    module = parse_module(Source("skeleton.sir", _SKELETON))
    run = module.symbols["run"]
    assert isinstance(run, Function)
    graph(Dice(), scale, module, Builder(run.new_entry()))
    return module


def count_elements(module: Module) -> int:
    """Count the instructions, the edges and the edges' arguments."""
    return sum(
        len(block.instructions()) + sum(1 + len(edge.args) for edge in block.succs)
        for function in module.functions()
        for block in function.blocks
    )
