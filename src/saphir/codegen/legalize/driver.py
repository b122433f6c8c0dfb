"""The worklist that applies expansions until every instruction is one that selection knows.

An expansion builds its replacement ahead of the instruction and returns it. It returns None if it
has edited or removed the instruction itself. What it builds is legalized in its turn, so each
expansion need only take one step.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value
from saphir.ir.module import Function
from saphir.ir.ops import Op
from saphir.ir.types import Signature, Type
from saphir.transform.edges import split_block

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    Expansion = Callable[["Legalizer", Value], Value | None]


class Legalizer(Builder):
    """A target subclasses this and overrides `choose`."""

    __slots__ = ("_work", "analyses", "reshaped")

    def __init__(self, function: Function, analyses: Analyses) -> None:
        super().__init__(function.entry)
        self.analyses = analyses
        self.reshaped = False  # Blocks or edges have changed.
        self._work: list[Value] = []

    def choose(self, value: Value) -> Expansion | None:
        """Return what expands this instruction, or None if it is legal."""
        raise NotImplementedError

    def run(self) -> bool:
        work = self._work
        for block in self.analyses.order():
            work += block.instructions()
        changed = False
        # Last first, so that splitting a block moves each instruction once.
        while work:
            value = work.pop()
            expansion = self.choose(value)
            if expansion is not None:
                changed = True
                self.move_ahead_of(value)
                replacement = expansion(self, value)
                if replacement is not None:
                    value.replace_with(replacement)
        if self.reshaped:
            self.analyses.invalidate()
        return changed

    def emit(
        self, op: Op, type: Type, args: list[Value], aux: object = None, flags: int = 0
    ) -> Value:
        value = super().emit(op, type, args, aux, flags)
        self._work.append(value)
        return value

    def move_ahead_of(self, instruction: Value) -> None:
        assert instruction.block is not None
        self.block = instruction.block
        self.before = instruction
        self.location = instruction.location

    def call_library(self, name: str, args: list[Value], results: tuple[Type, ...]) -> Value:
        """Call a function of the C library, declaring it if the module has not."""
        signature = Signature(tuple([arg.type for arg in args]), results)
        module = self.analyses.module
        if name not in module.symbols:
            module.add(Function(name, signature))
        return self.call(module.symbols[name].address, signature, args)

    def split(self) -> Block:
        """End the block at the cursor, which stays there, and return the rest."""
        assert self.before is not None
        head = self.block
        tail = split_block(self.before)
        if head is self.function.entry:
            for value in tail.instructions():
                if value.op is ops.SLOT:
                    value.unlink()
                    head.insert(value, head.first)
        self.move_to_end(head)
        self.reshaped = True
        return tail

    def conditional(
        self, condition: Value, usually: Callable[[], Value], rarely: Callable[[], Value]
    ) -> Value:
        """Build `usually() if condition else rarely()` with a branch, and return its value."""
        resume = self.before
        assert resume is not None
        join = self.split()
        arms = self.function.new_block(), self.function.new_block()
        self.branch(condition, *arms)[1].unlikely = True
        for arm, build in zip(arms, (usually, rarely), strict=True):
            self.move_to_end(arm)
            edge = self.jump(join)
            self.before = arm.terminator
            edge.add_arg(build())
        self.move_ahead_of(resume)
        return join.add_param(edge.args[0].type)
