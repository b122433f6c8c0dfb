"""The function that each thread runs. The machine moves into it, and is watched there."""

from __future__ import annotations

import sys
from types import FunctionType

from saphir.frontend.python import arrays, operations
from saphir.frontend.python.bytecode import Instruction
from saphir.frontend.python.instructions import HANDLERS
from saphir.frontend.python.joins import Guess, LoopHead, Path
from saphir.frontend.python.machine import NULL_SLOT, DeadEnd, Frame, Machine
from saphir.frontend.python.parallel.carried import Variable, holders
from saphir.frontend.python.parallel.races import Access
from saphir.frontend.python.translation import ALLOCATE, Compiled
from saphir.frontend.python.types import INT, Array, Container, Object, Record, Union
from saphir.frontend.python.unions import payload
from saphir.frontend.python.unit import is_library
from saphir.frontend.python.values import Val, integer, known
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, User, Value, const
from saphir.ir.module import Function, direct_callee
from saphir.ir.types import I1, I8
from saphir.support.diagnostics import CompileError
from saphir.support.location import Location

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import TracebackType

_MOVES = ("store", "store_cell", "pop", "swap", "copy", "return")
_EXTREMES = ("minimum", "maximum", "fmin", "fmax")
_OF_THE_SHAPE = ("shape", "size", "ndim", "dtype")


class Body:
    """A context in which the machine emits into `function`, and may use its caller's values.

    It can be entered several times, and goes on where it stopped. An exception jumps to `exit`,
    or else returns its status.
    """

    def __init__(self, m: Machine, function: Function, exit: Block | None = None) -> None:
        self.m = m
        self.function = function
        self.accesses: list[Access] = []
        self.searched: dict[Value, Val] = {}  # The caller's dicts and sets that it looks in.
        self._containers: set[Value] = set()
        self._changes: list[tuple[Value, Location | None]] = []
        self._is_replacing_item = False
        self._other: tuple[Path, Value, Block | None] = Path(m, []), m.state, exit
        self._other[0].block = function.entry
        self._other[0].held, self._other[0].computed = {}, {}
        for val in m.passed.values():
            self._notice(val)

    def __enter__(self) -> Body:
        self._other = self.m.move_to(*self._other)
        self.m.team = self
        return self

    def __exit__(
        self, cls: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self._other = self.m.move_to(*self._other)
        self.m.team = None
        if error is not None:  # It may be translated again, with wider types.
            self.discard()

    def discard(self) -> None:
        for block in reversed(self.function.blocks):
            self.function.remove_block(block)
        del self.m.unit.translation.module.symbols[self.function.name]

    def loop(
        self,
        first: Value,
        end: Value,
        step: Value,
        iterate: Callable[[Value, Val], Val],
        carried: Val,
        flags: int = 0,
    ) -> Val:
        """Like `Machine.repeat`, for a thread's share of a range that starts at 0."""
        m = self.m
        guesses: dict[object, Guess] = {0: Guess(INT, [0])}
        head = LoopHead(m, [integer(first), carried], guesses, set(m.held))
        while True:
            counter, current = head.open()
            inside, done = m.fork(m.pure(ops.SLT, I1, counter.value, end))
            inside.resume(m)
            try:
                following = iterate(counter.value, current)
                advanced = m.binary(ops.ADD, counter.value, step, ops.NSW | flags)
                back_edges = [Path(m, [integer(advanced), following])]
            except DeadEnd:
                back_edges = []
            if head.close(back_edges):
                done.resume(m)
                return current

    def placeholder(self, model: Val) -> Val:
        """Stand in for a first partial result, which depends on operators yet to be seen."""
        parts = [self.m.block.add_param(part) for part in model.type.parts]
        return arrays.received(self.m, Val(model.type, parts))

    def captures(self) -> dict[Value, list[User]]:
        """Find the caller's values that it uses. Call it from outside, once it is complete."""
        found: dict[Value, list[User]] = {}
        for block in self.function.blocks:
            users: list[User] = [*block.instructions(), *block.succs]
            for user in users:
                for arg in user.args:
                    if arg.block is not None and arg.block.function is not self.function:
                        found.setdefault(arg, []).append(user)
        entry = self.function.entry
        for truth in [value for value in found if value.type is I1]:  # Memory has no `i1`.
            byte = self.m.resized(truth, I8, False)
            again = Builder(entry, entry.first).compare(ops.NE, byte, const(I8, 0))
            for user in dict.fromkeys(found.pop(truth)):
                user.replace_arg(truth, again)
            found.setdefault(byte, []).append(again)
        return found

    # What the user's code does.

    def execute(self, frame: Frame, instruction: Instruction) -> None:
        name, stack = instruction.name, frame.stack
        if stack:
            self._notice(stack[-1])
        if frame.in_library:
            HANDLERS[name](self.m, frame, instruction.arg)
            return
        if stack and isinstance(stack[-1].type, Object):
            raise self.m.error(
                f"the iterations of a prange loop cannot share a {stack[-1].type}; "
                "use it ahead of the loop"
            )
        if name in ("get_item", "set_item") and isinstance(stack[-2].type, Array):
            self.accesses.append(Access(self.m, stack[-2], stack[-1], name == "set_item"))
        self._is_replacing_item = name == "set_item" and _is_plain_item(stack[-2], stack[-1])
        wrapped = [(n, val) for n, val in enumerate(stack) if holders(val.type)]
        if not wrapped or name in _MOVES:
            HANDLERS[name](self.m, frame, instruction.arg)
        elif not self._accumulate(frame, instruction, wrapped[-1][0]):
            try:
                HANDLERS[name](self.m, frame, instruction.arg)
            except (CompileError, DeadEnd):
                self._refuse_use(frame, wrapped)
                raise
            self._refuse_use(frame, wrapped)

    def _refuse_use(self, frame: Frame, wrapped: list[tuple[int, Val]]) -> None:
        for n, val in wrapped:
            if n >= len(frame.stack) or frame.stack[n] is not val:
                raise holders(val.type)[0].refusal(self.m) from None

    def _accumulate(self, frame: Frame, instruction: Instruction, place: int) -> bool:
        """Carry out what may be done to the accumulator at this place on the stack."""
        m, name, stack = self.m, instruction.name, frame.stack
        variable: Variable = holders(stack[place].type)[0]
        depth = len(stack) - place
        if name in ("binary", "in_place") and depth <= 2:
            operands = [stack.pop(-2), stack.pop()]
            stack.append(variable.update(m, instruction.arg, operands, name == "in_place"))
            return True
        asks_shape = name == "attribute" and depth == 1 and instruction.arg in _OF_THE_SHAPE
        if asks_shape and isinstance(variable.before.type, Array):
            stack[-1] = operations.attribute(m, variable.before, instruction.arg)
            return True
        if name != "call":
            return False
        count, keywords = instruction.arg
        size = count + 2 + (keywords is None)
        if depth > size:
            return False
        callee, *args = [val for val in stack[-size:] if val.type is not NULL_SLOT.type]
        function = known(callee)
        if callee.type.family == "function" and (
            isinstance(callee.type, Record) or _is_the_users(function)
        ):
            HANDLERS[name](m, frame, instruction.arg)
            return True
        if isinstance(function, Compiled) and not function.declared:
            HANDLERS[name](m, frame, instruction.arg)
            return True
        extremes = [min, max, *[getattr(sys.modules["numpy"], own) for own in _EXTREMES]]
        if keywords != () or not any(function is own for own in extremes):
            raise variable.refusal(m)
        stack[-size:] = [variable.compare(m, function, args)]
        return True

    # Lists, dicts and sets.

    def _notice(self, val: Val) -> None:
        type = val.type
        if isinstance(type, Container):
            self._containers.add(val.value)
        elif type.owners and isinstance(type, Record | Union):
            union = type.alternatives()
            for item in [payload(val, own) for own in union] if union[1:] else val.items():
                self._notice(item)

    def will_search(self, table: Val) -> bool:
        """If a dict or set is the caller's, ask for its hash table to be ready, and say so."""
        block = table.value.block
        if block is None or block.function is self.function:
            return False
        self.searched[table.value] = table
        return True

    def note_write(self, owner: Value) -> None:
        if owner in self._containers and not self._is_replacing_item:
            self._changes.append((owner, self.m.location))

    def check_containers(self) -> None:
        """Only a thread's own may grow, shrink, or come to hold memory that the thread frees."""
        for owner, location in self._changes:
            if owner.block is not None and not self._is_own(owner):
                raise CompileError(
                    "the iterations of a prange loop would race to change this list, dict or set; "
                    "store into an array, or make it inside the loop",
                    location,
                )

    def _is_own(self, owner: Value) -> bool:
        sources = [owner]
        for value in sources:
            if value.op is ops.CONST:
                continue
            if value.block is None or value.block.function is not self.function:
                return False
            if value.op is ops.PARAM:
                args = [edge.args[value.aux] for edge in value.block.preds]
                sources += [arg for arg in args if arg not in sources]
            elif value.op is not ops.CALL or getattr(direct_callee(value), "name", "") != ALLOCATE:
                return False
        return True


def _is_the_users(function: object) -> bool:
    if not isinstance(function, FunctionType) or is_library(function):
        return False
    return not function.__module__.startswith(("numpy", "saphir"))


def _is_plain_item(container: Val, index: Val) -> bool:
    """Does `container[index] = x` only replace the numbers of one item of a list?"""
    type = container.type
    if not isinstance(type, Container) or type.family != "list":
        return False
    return index.type.family == "number" and not (type.item and type.item.owners)
