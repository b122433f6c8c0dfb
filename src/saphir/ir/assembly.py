"""Inline assembly: what an `asm` instruction holds beside its operands."""

from __future__ import annotations


class Assembly:
    """A template in GNU's syntax, in which `%0` names the operand of the first constraint.

    Outputs come first, and start with `=`, or with `+` if they are read too. A constraint that is
    just `m` after its modifiers puts the operand in memory, and `{rax}` names one register.

    - The instruction's arguments are, in the order of the constraints, the address of each operand
      in memory and the value of each other operand that is read.
    - Its results are the outputs that are not in memory.
    - With `labels`, the template may jump to `%lN`, numbered on from the constraints. One more
      result, an i32, is then 0 if it ran to its end, 1 if it took the first label, and so on.
    """

    __slots__ = ("clobbers", "constraints", "labels", "template", "touches_memory", "volatile")

    def __init__(
        self,
        template: str,
        constraints: tuple[str, ...] = (),
        clobbers: tuple[str, ...] = (),
        volatile: bool = True,
        labels: int = 0,
    ) -> None:
        self.template = template
        self.constraints = constraints
        self.clobbers = clobbers  # Registers, "cc" and "memory".
        self.volatile = volatile  # It must stay even if nothing uses its results.
        self.labels = labels
        self.touches_memory = "memory" in clobbers or any(is_memory(c) for c in constraints)

    def arguments(self) -> list[str]:
        """Return the constraint of each argument."""
        return [c for c in self.constraints if is_argument(c)]

    def result_count(self) -> int:
        return len([c for c in self.constraints if is_result(c)]) + int(self.labels > 0)

    def is_removable(self) -> bool:
        """Are its results all that it is there for?"""
        return not (self.volatile or self.touches_memory or self.labels)


def letters(constraint: str) -> str:
    return constraint.lstrip("=+&%")


def is_memory(constraint: str) -> bool:
    return letters(constraint) == "m"


def is_argument(constraint: str) -> bool:
    return not constraint.startswith("=") or is_memory(constraint)


def is_result(constraint: str) -> bool:
    return constraint.startswith(("=", "+")) and not is_memory(constraint)
