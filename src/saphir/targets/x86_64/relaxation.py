"""Branch relaxation: gives each jump of a function its short form if the target is within reach.

Jumps start short and only ever grow (Szymanski, "Assembling code for machines with span-dependent
instructions", 1978). One that grows can push the next out of reach, so a chain of them could take
a round each. After a few rounds we therefore assume the worst of everything that is still open.
"""

from __future__ import annotations

_ROUNDS = 8

SHORT_JUMP_SIZE = 2


class Gap:
    """A jump or a padding: code whose size depends on addresses.

    It comes after `position` bytes of the code whose size is certain.
    """

    __slots__ = ("alignment", "label", "longest", "position", "size")

    def __init__(self, position: int, longest: int, label: int = -1, alignment: int = 0) -> None:
        self.position = position
        self.longest = longest
        self.label = label
        self.alignment = alignment
        self.size = 0 if alignment else SHORT_JUMP_SIZE


def relax(gaps: list[Gap], labels: list[tuple[int, int]], start: int) -> list[int]:
    """Settle the sizes of the gaps, for code that begins at the address `start`.

    A place, such as a label's, is a position and the number n of gaps before it. Its address is
    the position plus item n of the result.
    """
    for _ in range(_ROUNDS):
        shifts = _lay_out(gaps, start)
        if not _lengthen_jumps(gaps, labels, shifts):
            return shifts
    worst = [start]
    for gap in gaps:
        worst.append(worst[-1] + gap.longest)
    _lengthen_jumps(gaps, labels, worst)
    return _lay_out(gaps, start)


def _lay_out(gaps: list[Gap], shift: int) -> list[int]:
    shifts = [shift]
    for gap in gaps:
        if gap.alignment:
            padding = -(gap.position + shift) % gap.alignment
            gap.size = padding if padding <= gap.longest else 0
        shift += gap.size
        shifts.append(shift)
    return shifts


def _lengthen_jumps(gaps: list[Gap], labels: list[tuple[int, int]], shifts: list[int]) -> bool:
    changed = False
    for number, gap in enumerate(gaps):
        if gap.size == SHORT_JUMP_SIZE and not gap.alignment:
            position, count = labels[gap.label]
            if not -128 <= position + shifts[count] - gap.position - shifts[number + 1] < 128:
                gap.size = gap.longest
                changed = True
    return changed
