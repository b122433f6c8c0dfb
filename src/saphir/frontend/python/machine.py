"""The state of the abstract interpreter as it emits one IR function, and its control flow."""

from __future__ import annotations

from inspect import CO_GENERATOR

from saphir.frontend.python import translation
from saphir.frontend.python.bytecode import Instruction
from saphir.frontend.python.emitter import ONE, ZERO, Emitter
from saphir.frontend.python.flow import Flow, Span
from saphir.frontend.python.joins import Guess, LoopHead, Path, merge, owners_in
from saphir.frontend.python.limits import Limit, Refused, Stopped
from saphir.frontend.python.translation import SITE_MASK, WORD, Read, Settings, Site
from saphir.frontend.python.types import INT, Number, Record, Type
from saphir.frontend.python.unions import by_type, is_one_of, narrow
from saphir.frontend.python.unit import Unit, can_change, is_library
from saphir.frontend.python.values import (
    NOTHING,
    UNSET,
    Val,
    constant,
    integer,
    make_tuple,
    record,
    static,
    text,
    word,
)
from saphir.ir import ops
from saphir.ir import types as ir
from saphir.ir.graph import FALSE, TRUE, Block, Value, access, const
from saphir.ir.module import Function
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Hashable, Iterable
    from types import CodeType
    from typing import Any, NoReturn

    from saphir.frontend.python.parallel.body import Body

PRIVATE = access("private")  # Memory that no array overlaps.
FRESH = -1  # In `Machine.origins`.
_ANYWHERE = -2  # In `Machine.written`.
NULL_SLOT = Val(Type("null"))  # CPython's filler on the stack.


class DeadEnd(Exception):
    """The path that was being translated cannot go on: it has raised, or loops for ever."""


class Cell:
    """A variable that inner functions share. One of CPython's own has a `holder` and an index."""

    __slots__ = ("holder", "index", "name")

    def __init__(self, name: str, holder: Any = None, index: int = 0) -> None:
        self.name = name
        self.holder = holder
        self.index = index


class Frame:
    """One call that is being translated in line. `function` gives it its globals."""

    def __init__(self, m: Machine, function: Any, code: CodeType, settings: Settings) -> None:
        self.function = function
        self.in_library = is_library(function)
        self.flow: Flow = m.unit.flow(code, self.in_library)
        self.settings = settings
        # The last slot holds the exception that is being handled.
        self.locals = [UNSET] * (len(self.flow.names) + 1)
        self.stack: list[Val] = []
        self.span = self.flow.entry
        self.instruction: Instruction = self.span.instructions[0]
        self.pinned = set(m.held)
        self.waiting: dict[Span, list[Path]] = {}
        self.guesses: dict[Span, dict[object, Guess]] = {}
        self.returns: list[Path] = []
        self.yields: list[Path] = []
        self.own_cells: list[Cell] = []
        # For the header of each parallel loop, the block ahead of it and its range.
        self.pranges: dict[Span, tuple[Span, Val]] = {}

    def slots(self, span: Span, stack: list[Val]) -> list[Val]:
        """Return what matters on arrival at a block."""
        live = span.live | 1 << len(self.flow.names)
        return [val if live >> n & 1 else UNSET for n, val in enumerate(self.locals)] + stack


class Machine(Emitter):
    __slots__ = (
        "_exit",
        "cells",
        "depth",
        "frames",
        "held",
        "is_outlined",
        "origins",
        "outer_settings",
        "passed",
        "state",
        "team",
        "unit",
        "written",
    )

    def __init__(self, unit: Unit, function: Function, settings: Settings) -> None:
        super().__init__(function.new_entry())
        self.unit = unit
        self.outer_settings = settings
        self.state = self.block.params[0]
        self.is_outlined = False
        self.depth = ZERO  # Of recursion.
        self.frames: list[Frame] = []
        self.cells: dict[Cell, Val] = {}
        self.held: dict[Value, None] = {}  # The owners to which this path has a reference.
        # For owners whose memory is known: the index of their argument, or `FRESH`.
        self.origins: dict[Value, int] = {}
        self.written: set[int] = set()
        self.passed: dict[Read, Val] = {}  # The hidden arguments.
        self.team: Body | None = None  # Set within a parallel loop.
        self._exit: Block | None = None

    @property
    def settings(self) -> Settings:
        return self.frames[-1].settings if self.frames else self.outer_settings

    @property
    def launches_kernels(self) -> bool:
        """Is this the host's code, with its arrays on a device?"""
        return bool(self.outer_settings.device) and self.team is None

    def error(self, message: str) -> CompileError:
        return CompileError(message, self.location)

    def move_to(
        self, path: Path, state: Value, exit: Block | None
    ) -> tuple[Path, Value, Block | None]:
        """Go on in another IR function. Return the arguments that lead back."""
        back = Path(self, []), self.state, self._exit
        path.resume(self)
        self.function, self.state, self._exit = self.block.function, state, exit
        return back

    def place(self) -> Hashable:
        """Identify the instruction at hand and the calls that lead to it, in every round."""
        steps = [
            (f.flow.code, f.span.start, f.span.instructions, f.instruction) for f in self.frames
        ]
        return tuple([(code, start + own.index(step)) for code, start, own, step in steps])

    def user_frames(self) -> tuple[tuple[CodeType, int], ...]:
        return tuple([(f.flow.code, f.instruction.line) for f in self.frames if not f.in_library])

    def read(self, holder: Any, kind: str, key: Any, value: Any, name: str = "") -> Val:
        """Return something from outside the function: see `Read`."""
        varies = name in self.unit.varying and isinstance(constant(value).type, Number)
        read = self.unit.read(holder, kind, key, value, varies or can_change(value))
        return constant(read.value) if read.passed is None else self.passed[read]

    # Memory.

    def call_c(
        self, name: str, args: list[Value], result: ir.Type | None, *attributes: str
    ) -> Value:
        """Call a function of the run time's or of the C library."""
        function = self.unit.declare(name, tuple([a.type for a in args]), result, *attributes)
        return self.call(function.address, function.signature, args)

    def allocate(self, size: Value, zeroed: bool = False) -> Value:
        """Return the owner of new memory, whose contents start `HEADER` bytes on."""
        args = [self.state, size, const(ir.I32, zeroed)]
        owner = self.call_c(translation.ALLOCATE, args, ir.PTR, "malloc")
        is_there = self.test(ops.NE, owner, const(ir.PTR, 0))
        self.check(is_there, MemoryError, "unable to allocate ", size, " bytes")
        self.held[owner] = None
        self.origins[owner] = FRESH
        return owner

    def allocate_elements(self, size: Value, zeroed: bool) -> tuple[Value, Value]:
        """Return the owner and the address of a new array's memory."""
        owner = self.allocate(size, zeroed)
        return owner, self.at(owner, translation.HEADER)

    def retain(self, owner: Value) -> None:
        self.call_c(translation.RETAIN, [owner], None)

    def release(self, owner: Value) -> None:
        self.call_c(translation.RELEASE, [self.state, owner], None)

    def sweep(self, vals: Iterable[Val], pinned: Container[Value]) -> None:
        """Release what neither these values nor a cell can reach."""
        loose = [owner for owner in self.held if owner not in pinned]
        if loose:
            named = {*owners_in(vals), *owners_in(self.cells.values())}
            for owner in loose:
                if owner not in named:
                    self.release(owner)
                    del self.held[owner]

    def note_write(self, owner: Value) -> None:
        if self.team is not None:
            self.team.note_write(owner)
        origin = self.origins.get(owner)
        self.written.update([_ANYWHERE, *self.origins.values()] if origin is None else [origin])

    def may_overlap(self, written: Value, other: Value) -> bool:
        """Could the memory of two owners overlap?"""
        origins = self.origins.get(written), self.origins.get(other)
        if written is other or None in origins:
            return True
        return FRESH not in origins and (
            origins[0] == origins[1] or not self.outer_settings.disjoint
        )

    def store_words(self, address: Value, parts: Iterable[Value]) -> None:
        for index, part in enumerate(parts):
            wide = self.resized(part, ir.I8, False) if part.type is ir.I1 else part
            self.store(self.at(address, WORD * index), wide, PRIVATE)

    def load_words(self, address: Value, type: Type) -> Val:
        parts = []
        for index, part in enumerate(type.parts):
            wide = self.load(
                ir.I8 if part is ir.I1 else part, self.at(address, WORD * index), PRIVATE
            )
            parts.append(self.resized(wide, part, False))
        return Val(type, parts)

    # Exceptions.

    def check(self, holds: Value, exception: type, *message: str | Val | Value) -> None:
        """Raise unless a condition holds. The message is made only if it is needed."""
        if holds is TRUE or ("holds", holds) in self.computed:
            return
        arguments = make_tuple([text(*message)])
        if holds is FALSE:
            self.throw_new(exception, arguments)
        self.unless(holds, lambda: self.throw_new(exception, arguments))
        self.assume(holds)

    def assume(self, holds: Value) -> None:
        """Spare the rest of this path the check of something that is known to hold."""
        self.computed["holds", holds] = TRUE

    def fail(self, exception: type, *message: str | Val | Value) -> NoReturn:
        self.throw_new(exception, make_tuple([text(*message)]))

    def throw_new(self, cls: type, arguments: Val) -> NoReturn:
        if issubclass(cls, StopIteration):
            for frame in reversed(self.frames):
                if frame.instruction.handler is not None:
                    break
                if frame.flow.code.co_flags & CO_GENERATOR:
                    self.fail(Stopped, "generator raised StopIteration")
        self.throw(self._new_exception(cls, arguments), not issubclass(cls, Limit))

    def unless(self, holds: Value, leave: Callable[[], object]) -> None:
        """Branch off to cold code that ends in an exception."""
        onward, cold = self.function.new_block(), self.function.new_block()
        self.branch(holds, onward, cold)[1].unlikely = True
        saved = self.computed, self.held, self.cells
        self.block, self.computed, self.held, self.cells = (
            cold,
            {},
            self.held.copy(),
            self.cells.copy(),
        )
        try:
            leave()
        except DeadEnd:
            pass
        self.block = onward
        self.computed, self.held, self.cells = saved

    def _new_exception(self, cls: type, arguments: Val) -> Val:
        """Return its status and the first two words of its details. The others go to the state."""
        assert isinstance(arguments.type, Record)
        parts = arguments.parts
        if len(parts) > translation.DETAIL_WORDS or any(p.type is ir.PTR for p in parts):
            raise self.error(
                "an exception can carry only text and a few numbers; leave arrays and lists out"
            )
        status = self.unit.status(Site(cls, arguments.type, self.user_frames()))
        self.store_words(self.at(self.state, 2 * WORD) if parts[2:] else self.state, parts[2:])
        words = [word(status), ZERO, ZERO]
        for index, part in enumerate(parts[:2]):
            if part.type.is_float:
                part = self.pure(ops.BITCAST, ir.INTEGERS[part.type.bits], part)
            words[1 + index] = self.resized(part, ir.I64, False)
        return record("exception", map(integer, words))

    def handling_frame(self) -> Frame | None:
        return next((f for f in reversed(self.frames) if f.instruction.handler is not None), None)

    def throw(self, exception: Val, catchable: bool = True) -> NoReturn:
        frame = self.handling_frame() if catchable else None
        if frame is None:
            self.jump(self._exit_block(), list(exception.parts))
            raise DeadEnd
        assert frame.instruction.handler is not None and frame.span.handler is not None
        _, depth, has_extra = frame.instruction.handler
        stack = [*(frame.stack + [NULL_SLOT] * depth)[:depth], *[NULL_SLOT] * has_extra, exception]
        path = Path(self, frame.slots(frame.span.handler, stack))
        frame.waiting.setdefault(frame.span.handler, []).append(path)
        raise DeadEnd

    def check_status(self, status: Value, catchable: bool = True) -> None:
        """Pass on the exception of a function that was called out of line."""

        def rethrow() -> None:
            details = self.load_words(self.state, Record("tuple", (INT, INT)))
            words = [self.resized(status, ir.I64, True), *details.parts]
            exception = record("exception", map(integer, words))
            if catchable and self.handling_frame() is not None:  # Not a limit, nor an interrupt.
                is_ordinary = self.test(ops.SLT, word(SITE_MASK), words[0])
                self.unless(is_ordinary, lambda: self.throw(exception, False))
            self.throw(exception, catchable)

        self.unless(self.test(ops.EQ, status, const(ir.I32, 0)), rethrow)

    def _exit_block(self) -> Block:
        if self._exit is None or self._exit.removed:
            saved = self.block, self.computed
            self.block = self._exit = self.function.new_block()
            self.computed = {}
            status, *details = [self.block.add_param(ir.I64) for _ in range(3)]
            self.store_words(self.state, details)
            self.ret([self.resized(status, ir.I32, True)])
            self.block, self.computed = saved
        return self._exit

    # Control flow, for what is translated by our own code and not from bytecode.

    def fork(self, condition: Value, unlikely: bool = False) -> tuple[Path, Path]:
        """Branch, and return where it is true and where it is false. `unlikely` is for true."""
        blocks = self.function.new_block(), self.function.new_block()
        self.branch(condition, *blocks)[0].unlikely = unlikely
        if_true, if_false = Path(self, []), Path(self, [])
        if_true.block, if_false.block = blocks
        return if_true, if_false

    def choose(
        self,
        condition: Value,
        if_true: Callable[[], Val],
        if_false: Callable[[], Val] = lambda: NOTHING,
        unlikely: bool = False,
    ) -> Val:
        """Translate `if_true() if condition else if_false()`."""
        if condition.op is ops.CONST:
            return if_true() if condition is TRUE else if_false()
        pinned, paths = set(self.held), []
        for path, arm in zip(self.fork(condition, unlikely), (if_true, if_false), strict=True):
            path.resume(self)
            try:
                paths.append(Path(self, [arm()]))
            except DeadEnd:
                pass
        return self.rejoin(paths, pinned)[0]

    def dead_end(self) -> NoReturn:
        """End a path that cannot be taken."""
        self.unreachable()
        raise DeadEnd

    def rejoin(self, paths: list[Path], pinned: Container[Value]) -> list[Val]:
        paths = [path for path in paths if not path.block.removed]
        if not paths:
            raise DeadEnd
        return merge(self, paths, pinned)

    def dispatch(
        self,
        val: Val,
        act: Callable[[Val], Val],
        sort: Callable[[Type], Hashable] = by_type,
    ) -> Val:
        """Translate `act` for each sort of type that a value may have.

        Often some never occur here, such as a None that an earlier test ruled out. So where only
        some are refused, they raise `TypeError` when the code runs.
        """
        groups: dict[Hashable, list[Type]] = {}
        for member in val.type.alternatives():
            groups.setdefault(sort(member), []).append(member)
        if len(groups) == 1:
            return act(val)
        pinned, paths, errors = set(self.held), [], []
        depth, location = len(self.frames), self.location
        for index, members in enumerate(groups.values()):
            rest = None
            if index + 1 < len(groups):
                own, rest = self.fork(is_one_of(self, val, members.__contains__))
                own.resume(self)
            start, mark = Path(self, []), self.function.block_count
            self.block = self.function.new_block()
            body = self.block
            try:
                try:
                    paths.append(Path(self, [act(narrow(self, val, members))]))
                except CompileError as error:
                    errors.append(error)
                    self.discard_since(mark)
                    del self.frames[depth:]
                    start.resume(self)
                    self.block = body = self.function.new_block()
                    self.location = location
                    self.fail(Refused, error.message)
            except DeadEnd:
                pass
            Emitter(start.block).jump(body)
            if rest is not None:
                rest.resume(self)
        if len(errors) == len(groups):
            raise errors[0]
        return self.rejoin(paths, pinned)[0]

    def dispatch_nth(
        self,
        row: list[Val],
        index: int,
        act: Callable[[list[Val]], Val],
        sort: Callable[[Type], Hashable] = by_type,
    ) -> Val:
        """Like `dispatch`, for one of several operands."""
        before, after = row[:index], row[index + 1 :]
        return self.dispatch(row[index], lambda own: act([*before, own, *after]), sort)

    def discard_since(self, mark: int) -> None:
        """Delete the blocks that were made after `function.block_count` was `mark`."""
        for block in reversed(self.function.blocks):
            if block.id < mark:
                break
            self.function.remove_block(block)

    def repeat(
        self, count: Value, body: Callable[[Value, Val], Val], carried: Val = NOTHING
    ) -> Val:
        """Translate `for i in range(count): carried = body(i, carried)`, and return `carried`."""
        if count is ONE:
            return body(ZERO, carried)
        pinned = set(self.held)
        guesses: dict[object, Guess] = {0: Guess(INT, [0])}
        guesses[1] = Guess(
            carried.type, range(len(carried.parts)) if not carried.type.owners else ()
        )
        head = LoopHead(self, [integer(ZERO), carried], guesses, pinned)
        while True:
            counter, current = head.open()
            inside, done = self.fork(self.pure(ops.SLT, ir.I1, counter.value, count))
            inside.resume(self)
            index = self.bounded(counter.value, 0, max(self.bounds(count)[1] - 1, 0))
            try:
                following = body(index, current)
                back_edges = [Path(self, [integer(self.add(index, ONE)), following])]
            except DeadEnd:
                back_edges = []
            if head.close(back_edges):
                done.resume(self)
                return current

    # Calls.

    def enter(self, function: Any, settings: Settings, args: list[Val]) -> Val:
        """Translate the call of the decorated function."""
        from saphir.frontend.python.calls import call_function

        return call_function(self, function, settings, args)

    def invoke(self, callee: Val | str, *args: Val, **keywords: Val) -> Val:
        """Call a value, or the library's function of a name such as "numpy.sum"."""
        from saphir.frontend.python.calls import call
        from saphir.frontend.python.library import find

        if isinstance(callee, str):
            family, _, name = callee.rpartition(".")
            found = find(family, name)
            if found is None:
                raise self.error(f"'{callee}' is not supported")
            callee = static(found)
        return call(self, callee, list(args), keywords)
