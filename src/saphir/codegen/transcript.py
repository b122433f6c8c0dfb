"""A record of what code generation told its `Output`, for another process to replay.

A forked worker has its parent's objects at the same addresses. So whatever existed before the
fork is named by its `id`, and only what the worker made itself is described.
"""

from __future__ import annotations

import marshal

from saphir.codegen.output import Output
from saphir.ir.graph import Value
from saphir.ir.module import Function, Label, Module, Symbol, Variable
from saphir.ir.types import Signature
from saphir.objects.model import FrameState
from saphir.support.diagnostics import InternalError
from saphir.support.location import Location, location_at

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from saphir.codegen.pipeline import Backend

# Our labels lie above any immediate, which tells them apart among an instruction's operands.
_FIRST_LABEL = 1 << 130


def shared_objects(module: Module, is_debugging: bool) -> dict[int, Any]:
    """Collect, by id, what a transcript may refer to. While it is held, no id is reused."""
    objects: list[object] = [*module.symbols.values()]
    for function in module.functions():
        objects += function.labels
        if is_debugging:
            objects.append(function.location)
            for block in function.blocks:
                for value in block.params + block.instructions():
                    objects += (value, value.location)
    return {id(item): item for item in objects}


class Transcript(Output):
    """Keeps bytes for each function in `functions`, by its name."""

    __slots__ = (
        "_backend",
        "_calls",
        "_labels",
        "_module",
        "_numbers",
        "_rows",
        "_shared",
        "functions",
    )

    def __init__(self, backend: Backend, module: Module, shared: dict[int, Any]) -> None:
        super().__init__(backend.output._architecture)
        self.is_debugging = backend.output.is_debugging
        self.functions: dict[str, bytes] = {}
        self._backend = backend
        self._module = module
        self._shared = shared
        # Of the current function. A call is a method's name, then its arguments.
        self._calls: list[tuple[Any, ...]] = []
        self._labels = 0
        self._numbers: dict[Symbol, int] = {}
        self._rows: dict[Any, tuple[Any, ...]] = {}

    def begin_function(self, function: Function) -> None:
        self.function = function
        self._calls, self._labels, self._numbers, self._rows = [], 0, {}, {}

    def end_function(self) -> None:
        # New symbols join the parent's module in the order in which they joined ours.
        ranks: dict[Symbol, int] = {}
        if any(id(symbol) not in self._shared for symbol in self._numbers):
            ranks = {symbol: rank for rank, symbol in enumerate(self._module.symbols.values())}
        symbols = [
            (ranks.get(symbol, -1), number, self._describe(symbol))
            for symbol, number in self._numbers.items()
        ]
        self.functions[self.function.name] = marshal.dumps((sorted(symbols), self._calls))

    def emit(self, row: Any, *operands: Any) -> None:
        packed = [item if type(item) is int else self._pack(item) for item in operands]
        if row not in self._rows:
            self._rows[row] = self._backend.describe(row)  # `marshal` writes each object once.
        self._calls.append(("emit", self._rows[row], packed))

    def inline(self, parts: list[str | Symbol | int], location: Location | None) -> None:
        self._calls.append(("inline", [self._pack(part) for part in parts], self._place(location)))

    def new_label(self) -> int:
        self._calls.append(("new_label",))
        self._labels += 1
        return _FIRST_LABEL + self._labels - 1

    def bind(self, label: int) -> None:
        self._calls.append(("bind", label))

    def bind_symbol(self, label: Label) -> None:
        self._calls.append(("bind_symbol", self._number(label)))

    def align(self, alignment: int, max_skip: int) -> None:
        self._calls.append(("align", alignment, max_skip))

    def jump_table(self, labels: list[int]) -> Symbol:
        table = Label("", self.function)
        self._calls.append(("jump_table", self._number(table), labels.copy()))
        return table

    def unwind(self, state: FrameState) -> None:
        self._calls.append(("unwind", state))

    def locate(self, location: Location | None) -> None:
        if self.is_debugging and location is not None:
            self._calls.append(("locate", self._place(location)))

    def place(self, places: dict[Value, int], arguments: list[int]) -> None:
        known = [(id(value), at) for value, at in places.items() if id(value) in self._shared]
        self._calls.append(("place", known, arguments))

    def _place(self, location: Location | None) -> Any:
        if location is None:
            return None
        return id(location) if id(location) in self._shared else location.resolve()

    def _pack(self, operand: Any) -> Any:
        """A symbol becomes a list of its number, and a target's own object one of its fields."""
        if operand is None or isinstance(operand, (int, str)):
            return operand
        if isinstance(operand, Symbol):
            return [self._number(operand)]
        if isinstance(operand, tuple):
            return tuple([self._pack(item) for item in operand])
        return [self._pack(self._backend.describe(operand))]

    def _number(self, symbol: Symbol) -> int:
        return self._numbers.setdefault(symbol, len(self._numbers))

    def _describe(self, symbol: Symbol) -> Any:
        if id(symbol) in self._shared:
            return id(symbol)
        if isinstance(symbol, Label) and not symbol.name:
            return None  # A jump table, which the replay makes.
        head = (symbol.name, symbol.linkage, symbol.visibility, symbol.section)
        if isinstance(symbol, Function):
            return (*head, symbol.is_defined())
        if isinstance(symbol, Variable) and not symbol.relocations:
            return (
                *head,
                symbol.size,
                symbol.align,
                symbol.data,
                symbol.readonly,
                symbol.thread_local,
            )
        raise InternalError(f"a worker cannot hand over {symbol}")


class Replayer:
    """Makes the recorded calls on the back end's real output."""

    __slots__ = (
        "_backend",
        "_labels",
        "_made",
        "_module",
        "_rows",
        "_shared",
        "_symbols",
        "new_functions",
    )

    def __init__(self, backend: Backend, module: Module, shared: dict[int, Any]) -> None:
        self.new_functions: list[Function] = []  # Workers made them, and they too need replaying.
        self._backend = backend
        self._module = module
        self._shared = shared
        self._made: dict[str, tuple[Any, Symbol]] = {}
        self._symbols: dict[int, Any] = {}
        self._labels: dict[int, int] = {}
        self._rows: dict[tuple[Any, ...], Any] = {}

    def replay(self, function: Function, transcript: bytes) -> None:
        backend, output, shared = self._backend, self._backend.output, self._shared
        described, calls = marshal.loads(transcript)
        symbols = self._symbols = {
            number: self._symbol(description, rank >= 0) for rank, number, description in described
        }
        labels = self._labels = {}
        output.begin_function(function)
        for method, *arguments in calls:
            if method == "emit":
                row = self._rows.get(arguments[0])
                if row is None:
                    row = self._rows[arguments[0]] = backend.rebuild(arguments[0])
                output.emit(row, *map(self._unpack, arguments[1]))
            elif method == "inline":
                parts = [self._unpack(part) for part in arguments[0]]
                output.inline(parts, self._location(arguments[1]))
            elif method == "new_label":
                labels[_FIRST_LABEL + len(labels)] = output.new_label()
            elif method == "bind":
                output.bind(labels[arguments[0]])
            elif method == "bind_symbol":
                output.bind_symbol(symbols[arguments[0]])
            elif method == "jump_table":
                symbols[arguments[0]] = output.jump_table([labels[n] for n in arguments[1]])
            elif method == "locate":
                output.locate(self._location(arguments[0]))
            elif method == "place":
                output.place({shared[key]: at for key, at in arguments[0]}, arguments[1])
            else:
                getattr(output, method)(*arguments)
        output.end_function()

    def _location(self, place: Any) -> Any:
        return location_at(*place) if isinstance(place, tuple) else place and self._shared[place]

    def _unpack(self, operand: Any) -> Any:
        if isinstance(operand, int):
            return operand if operand < _FIRST_LABEL else self._labels[operand]
        if isinstance(operand, tuple):
            return tuple([self._unpack(item) for item in operand])
        if not isinstance(operand, list):
            return operand
        if isinstance(operand[0], int):
            return self._symbols[operand[0]]
        return self._backend.rebuild(self._unpack(operand[0]))

    def _symbol(self, description: Any, is_in_module: bool) -> Any:
        if not isinstance(description, tuple):
            return description and self._shared[description]
        if not is_in_module:
            return _make_symbol(description)
        name = description[0]
        if name not in self._made:
            symbol = _make_symbol(description)
            self._made[name] = (description, symbol)
            self._module.add(symbol)
            if isinstance(symbol, Function) and symbol.is_defined():
                self.new_functions.append(symbol)
        if self._made[name][0] != description:
            raise InternalError(f"two workers made different symbols called {name}")
        return self._made[name][1]


def _make_symbol(description: tuple[Any, ...]) -> Symbol:
    name, linkage, visibility, section, *rest = description
    symbol: Symbol
    if len(rest) == 1:
        symbol = function = Function(name, Signature((), ()), linkage)
        if rest[0]:
            function.new_entry()
    else:
        symbol = variable = Variable(name, linkage)
        variable.size, variable.align, variable.data, variable.readonly = rest[:4]
        variable.thread_local = rest[4]
    symbol.visibility, symbol.section = visibility, section
    return symbol
