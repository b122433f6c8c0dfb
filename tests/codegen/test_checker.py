"""The allocation checker, on allocations that are written out in full."""

import pytest

from saphir.codegen.checker import check_allocation
from saphir.codegen.machine import (
    FLOAT,
    FREE,
    INTEGER,
    MOVE,
    RELOAD,
    SPILL,
    Address,
    Constraint,
    Form,
    Instruction,
    MachineBlock,
    MachineEdge,
    MachineFunction,
    RegisterFile,
    Slot,
)
from saphir.ir.module import Function, Label
from saphir.ir.types import Signature
from saphir.support.diagnostics import InternalError

# r0 to r3 are for integers, and r8 and r9 for floats. v0 to v7 are integers, and v8 is a vector.
REGISTERS = RegisterFile(((0, 1, 2, 3), (8, 9)), 0)
PLAIN, TIED = Form("op"), Form("tied", tied=True)
SLOT, OTHER_SLOT = Slot(8, 8), Slot(8, 8)
RECIPE = 7


def op(defs=None, uses=None, form=PLAIN, immediate=None, **constraint):
    """Operands map virtual registers to physical ones."""
    defs, uses = defs or {}, uses or {}
    fixed = {key.removeprefix("fixed_"): value for key, value in constraint.items()}
    result = Instruction(form, [*defs], [*uses], immediate, None, Constraint(**fixed))
    result.def_regs, result.use_regs = [*defs.values()], [*uses.values()]
    return result


def use(uses, **options):
    return op(None, uses, **options)


def copy(to, source, size=8):
    form = SPILL if isinstance(to, Slot) else RELOAD if isinstance(source, Slot) else MOVE
    address = None if form is MOVE else Address(slot=to if form is SPILL else source)
    result = Instruction(form, [], [], size, address)
    result.def_regs = [] if form is SPILL else [to]
    result.use_regs = [] if form is RELOAD else [source]
    return result


def in_place(value, slot):
    result = op()
    result.spilled, result.address = value, Address(slot=slot)
    return result


def build(blocks, edges=(), params=None):
    """An edge is (source, target, arguments, moves)."""
    function = MachineFunction(Function("f", Signature(())))
    function.classes, function.sizes = [INTEGER] * 8 + [FLOAT], [8] * 8 + [16]
    function.slots = [SLOT, OTHER_SLOT]
    function.recipes[RECIPE] = op({RECIPE: 0})
    for number, code in enumerate(blocks):
        block = MachineBlock(number, 1.0, None)
        block.instructions, block.params = [*code, op()], (params or {}).get(number, [])
        function.blocks.append(block)
    for source, target, args, moves in edges:
        MachineEdge(function.blocks[source], function.blocks[target], args, 0.5).moves = moves
    return function


def verdict(function):
    try:
        check_allocation(function, REGISTERS)
    except InternalError as error:
        return str(error)
    return "good"


START = op({0: 0, 1: 1})
CALL = op(clobbers=0b0011)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ([use({0: 0, 1: 1})], "good"),
        ([use({0: 1})], "in f, b0, `op v0:r1`: r1 should hold v0, but holds v1; v0 is in r0"),
        ([op({2: 0}), use({0: 0})], "v0 is nowhere"),
        ([copy(2, 0), CALL, use({0: 2})], "good"),
        ([CALL, use({0: 0})], "holds nothing certain"),
        ([op({2: 0}, {0: 0}, clobbers=0b11), use({2: 0})], "good"),
        ([copy(8, 0), CALL, copy(1, 8), use({0: 1})], "good"),
        ([copy(SLOT, 0), CALL, copy(1, SLOT), use({0: 1})], "good"),
        ([copy(SLOT, 0), copy(SLOT, 1), copy(2, SLOT), use({0: 2})], "holds v1"),
        ([copy(SLOT, 0), copy(2, OTHER_SLOT), use({0: 2})], "v0 is in r0, a slot"),
        ([copy(SLOT, 0), CALL, in_place(0, SLOT)], "good"),
        ([copy(SLOT, 0), copy(SLOT, 1), in_place(0, SLOT)], "v0 is not in its slot"),
        ([copy(2, 0, size=4), use({0: 2})], "r2 should hold v0"),
        ([copy(SLOT, 0, size=4), copy(2, SLOT), use({0: 2})], "r2 should hold v0"),
        ([op({8: 8}), copy(SLOT, 8, size=16)], "outside its slot"),
        ([op({8: 8}), copy(2, 8, size=16)], "cannot hold 16 bytes"),
        ([copy(Slot(8, 8), 0)], "no slot in the frame"),
        ([copy(4, 0)], "r4 is not allocatable"),
        ([op({2: 4})], "not an allocatable register"),
        ([op({2: 8})], "of the class of v2"),
        ([op({2: 2, 3: 2})], "share a register"),
        ([Instruction(PLAIN, [2], [])], "no registers"),
        ([copy(2, 0), op({0: 3}), use({0: 2})], "v0 is in r3"),
        ([op({2: 0}, {0: 0, 1: 1}, TIED)], "good"),
        ([op({2: 1}, {0: 0, 1: 1}, TIED)], "tied"),
        ([use({0: 0, 1: 1}, fixed_uses=(FREE, 1))], "good"),
        ([use({0: 0, 1: 1}, fixed_uses=(FREE, 2))], "v1 must be in r2"),
        ([op({2: 2}, fixed_defs=(3,))], "v2 must be in r3"),
        ([op({2: 0}, {0: 0, 1: 1}, fixed_uses=(0,), fixed_defs=(0,), early=True)], "good"),
        ([op({2: 0}, {0: 0, 1: 1}, TIED, early=True)], "good"),
        ([op({2: 1}, {1: 1}, fixed_defs=(1,), early=True)], "written early"),
        ([use({1: 1}, clobbers=0b10, early=True)], "written early"),
        ([op({2: 0}, {0: 0}, fixed_uses=(0,), early=True)], "early definition"),
        ([op({2: 2}, clobbers=0b100, early=True)], "early definition"),
        ([op({RECIPE: 2}), op({RECIPE: 3}), use({RECIPE: 2})], "good"),
        ([use({RECIPE: 0})], "v7 is nowhere"),
        ([op({RECIPE: 2}, immediate=5)], "differs from the recipe"),
    ],
)
def test_straight_code(code, expected):
    assert expected in verdict(build([[START, *code]]))


@pytest.mark.parametrize(
    ("left", "right", "expected"),
    [
        ([copy(2, 0)], [copy(2, 0)], "good"),
        ([copy(2, 0)], [], "b3"),
        ([copy(2, 1)], [copy(2, 0)], "b3"),
        ([copy(2, 0)], [op({3: 2})], "b2 -> b3: op is neither a move nor a recipe"),
    ],
)
def test_a_value_must_arrive_on_every_path(left, right, expected):
    edges = [(0, 1, [], []), (0, 2, [], []), (1, 3, [], left), (2, 3, [], right)]
    assert expected in verdict(build([[START], [], [], [use({0: 2})]], edges))


def loop(body, args, moves, entering=()):
    """v2 and v3 start as v0 and v1, and `args` go round."""
    edges = [(0, 1, [0, 1], list(entering)), (1, 1, args, moves)]
    return build([[START], body], edges, {1: [2, 3]})


def test_parameters_are_renamed_in_parallel():
    body = [use({2: 0, 3: 1})]
    assert verdict(loop(body, [2, 3], [])) == "good"
    assert verdict(loop(body, [3, 2], [copy(2, 0), copy(0, 1), copy(1, 2)])) == "good"
    assert "should hold" in verdict(loop(body, [3, 2], [copy(0, 1), copy(1, 0)]))
    assert "should hold" in verdict(loop(body, [3, 2], []))


def test_an_old_copy_of_a_parameter_goes_stale():
    body = [copy(0, SLOT), op({4: 0}, {2: 0})]
    assert verdict(loop(body, [4, 3], [copy(SLOT, 0)], [copy(SLOT, 0)])) == "good"
    assert "should hold v2" in verdict(loop(body, [4, 3], [], [copy(SLOT, 0)]))


def test_a_recipe_can_be_an_argument():
    assert verdict(loop([use({2: 0})], [RECIPE, 3], [op({RECIPE: 0})])) == "good"
    assert "should hold v2" in verdict(loop([use({2: 0})], [RECIPE, 3], []))


def test_an_argument_must_be_as_wide_as_its_parameter():
    function = loop([], [2, 3], [])
    function.sizes[0] = 4
    assert "v0 has fewer bytes" in verdict(function)


def test_a_loss_late_in_a_loop_reaches_its_start():
    edges = [(0, 1, [], []), (1, 2, [], []), (2, 3, [], []), (3, 1, [], [])]
    assert "b2" in verdict(build([[START], [], [use({0: 0})], [CALL]], edges))


def test_no_moves_lead_into_a_labelled_block():
    function = build([[START], []], [(0, 1, [], [copy(2, 0)])])
    assert verdict(function) == "good"
    function.blocks[1].labels = (Label("landing", function.source),)
    assert "labelled" in verdict(function)


def long_function(count):
    """A loop of `count` blocks, each of which defines ten values and leaves one in a new slot."""
    slots = [Slot(8, 8) for _ in range(count)]
    blocks = [[START]]
    for n, slot in enumerate(slots):
        values = range(9 + 10 * n, 19 + 10 * n)
        blocks.append([*[op({v: 2}, {0: 0}) for v in values], copy(slot, 2)])
    blocks.append([i for n, s in enumerate(slots) for i in (copy(2, s), use({18 + 10 * n: 2}))])
    edges = [(n, n + 1, [], []) for n in range(count + 1)] + [(count, 1, [], [])]
    function = build(blocks, edges)
    function.slots = slots
    function.classes += [INTEGER] * 10 * count
    function.sizes += [8] * 10 * count
    return function


def test_a_long_function():
    function = long_function(1000)
    assert verdict(function) == "good"
    function.blocks[500].instructions[-2].address.slot = function.slots[0]
    assert "should hold v18," in verdict(function)
