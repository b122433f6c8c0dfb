"""Parallel copies, in the corners that random allocations seldom reach."""

from saphir.codegen import machine
from saphir.codegen.machine import FLOAT, MachineFunction
from saphir.codegen.regalloc.moves import Sequencer
from tests.codegen.test_regalloc import REGISTERS, skeleton


def test_a_borrowed_register_is_saved_whole():
    """A copy between slots needs a register. All are taken, and one may hold a wider value."""
    function = MachineFunction(skeleton([[]]).function)
    narrow, _ = function.new_register(FLOAT, 4), function.new_register(FLOAT, 32)
    target, source = function.new_slot(4, 4), function.new_slot(4, 4)
    moves = []
    Sequencer(function, REGISTERS).sequence([(target, source, narrow)], -1, moves)
    assert [(move.form, move.immediate) for move in moves] == [
        (machine.SPILL, 32),
        (machine.RELOAD, 4),
        (machine.SPILL, 4),
        (machine.RELOAD, 32),
    ]
