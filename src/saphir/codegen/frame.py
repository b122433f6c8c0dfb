"""What a stack frame holds, and which blocks need one.

A path that returns without a call, a slot or a callee-saved register does not have to pay for the
frame. So the prologue moves from the entry to the edges that lead into the blocks that need it
(shrink-wrapping: Chow, "Minimizing Register Usage Penalty at Procedure Calls", 1988).
"""

from __future__ import annotations

from saphir.codegen.jumps import can_copy, divert, divert_shared, drop_unreachable
from saphir.codegen.machine import (
    PROLOGUE,
    RETURN,
    Form,
    Instruction,
    MachineBlock,
    MachineEdge,
    MachineFunction,
    RegisterFile,
    Slot,
)

# The stack pointer never moves further than this without touching memory, so that it cannot step
# over the guard page below a stack.
PROBE_INTERVAL = 4096
# A larger frame is probed by a loop. That needs a register, so its prologue stays at the entry.
LARGEST_UNROLLED_FRAME = 4 * PROBE_INTERVAL

_MOST_PROLOGUES = 4
_LONGEST_COPIED_RETURN = 5
_WORTH_WRAPPING = 0.15  # The share of calls that must get by without the frame.


class Frame:
    """Slots have offsets from the bottom of the frame, where the outgoing arguments are.

    `size` leaves out the saved registers. `blocks` are those that end with the frame set up.
    `guard` holds the stack protector's canary. With one, the prologue is at the entry.
    """

    __slots__ = ("blocks", "guard", "makes_calls", "saved", "size")

    def __init__(
        self,
        function: MachineFunction,
        registers: RegisterFile,
        calls: tuple[Form, ...],
        buffers: list[Slot] | None = None,
        moves_prologue: bool = True,
    ) -> None:
        """`calls` are the forms that need the frame although no operand shows it.

        `buffers`, even if there are none, ask for a guard.
        """
        self.guard = None if buffers is None else function.new_slot(8, 8)
        self.makes_calls = buffers is not None  # To report a smashed guard.
        written: set[int] = set()
        heat: dict[Slot, float] = {}
        needy = []
        for block in function.blocks:
            own: set[int] = set()
            needs_frame = False
            for instruction in block.instructions:
                own.update(instruction.def_regs)
                address = instruction.address
                if address is not None and address.slot is not None:
                    heat[address.slot] = heat.get(address.slot, 0.0) + block.frequency
                    needs_frame = True
                elif instruction.form in calls:
                    self.makes_calls = needs_frame = True
            written |= own
            if needs_frame or any(registers.callee_saved >> register & 1 for register in own):
                needy.append(block)

        if function.calls_setjmp:
            # `longjmp` brings back whatever the callee-saved registers held at `setjmp`.
            written = set(range(registers.callee_saved.bit_length()))
        self.saved = sorted([r for r in written if registers.callee_saved >> r & 1])
        heat.pop(function.incoming, None)
        heat.pop(function.outgoing, None)
        function.slot_of = {value: slot for value, slot in function.slot_of.items() if slot in heat}
        # An overflow runs upwards, so it meets only other buffers before it meets the guard.
        guarded = {slot: heat.pop(slot) for slot in buffers or () if slot in heat}
        self.size = _place_slots(guarded, _place_slots(heat, function.outgoing.size))
        if self.guard is not None:
            self.size = _place_slots({self.guard: 0.0}, self.size)
        if (
            self.guard is not None
            or self.size > LARGEST_UNROLLED_FRAME
            or (needy and not moves_prologue)
        ):
            needy.append(function.blocks[0])
        self.blocks = _place_prologues(function, needy)

    def is_set_up_before(self, block: MachineBlock) -> bool:
        return block in self.blocks and block.instructions[0].form is not PROLOGUE


def _place_slots(heat: dict[Slot, float], start: int) -> int:
    """Put the small and busy slots first, where their offsets are short. Return the end."""
    end = start
    for slot in sorted(heat, key=lambda slot: -heat[slot] / (slot.size + 1)):
        slot.offset = end + -end % slot.align
        end = slot.offset + slot.size
    return end


def _place_prologues(function: MachineFunction, needy: list[MachineBlock]) -> set[MachineBlock]:
    framed = set(needy)
    work = needy.copy()
    while work:
        for edge in work.pop().succs:
            if edge.target not in framed:
                framed.add(edge.target)
                work.append(edge.target)
    if not framed:
        return framed

    entering: list[MachineEdge] = []
    returning: list[MachineEdge] = []
    needs_frame = set(needy)
    for block in function.blocks:
        if block not in framed:
            for edge in block.succs:
                if edge.target in framed:
                    is_copied = edge.target not in needs_frame and _is_short_return(edge.target)
                    (returning if is_copied else entering).append(edge)

    entry = function.blocks[0]
    if (
        entry in framed
        or function.source.labels
        or len({edge.target for edge in entering}) > _MOST_PROLOGUES
        or sum([edge.frequency for edge in entering]) > 1 - _WORTH_WRAPPING
    ):
        entry.instructions.insert(0, Instruction(PROLOGUE, [], []))
        return set(function.blocks)

    prologues: dict[object, MachineBlock] = {}
    for edge in entering:
        framed.add(divert_shared(function, edge, [Instruction(PROLOGUE, [], [])], prologues))
    for edge in returning:
        code = edge.target.instructions
        copy = divert(function, edge, [])
        copy.instructions, copy.succs = code, []
    drop_unreachable(function)
    return framed


def _is_short_return(block: MachineBlock) -> bool:
    return block.instructions[-1].form is RETURN and can_copy(block, _LONGEST_COPIED_RETURN)
