"""What is noted of each function's code while it is emitted."""

from __future__ import annotations

import os

from saphir.ir.debug import Scope, SourceFunction, SourceUnit
from saphir.ir.graph import Value
from saphir.ir.inlined import CallSite, InlinedLocation
from saphir.ir.module import Function, Label, Module
from saphir.ir.types import Aggregate
from saphir.support.location import Location
from saphir.support.options import Options, remapped

_LANGUAGE_C99 = 0x0C  # For a module that names none: every debugger knows it.


class Row:
    """A row of the line table. The code from there on belongs to this place in the source."""

    __slots__ = ("column", "ends_prologue", "file", "line")

    def __init__(self, file: int, line: int, column: int, ends_prologue: bool) -> None:
        self.file = file
        self.line = line
        self.column = column
        self.ends_prologue = ends_prologue


class FunctionRecord:
    """`stretches` says where the code passes into another scope."""

    __slots__ = ("end", "function", "source", "start", "stretches")

    def __init__(self, function: Function, source: SourceFunction | None) -> None:
        self.function = function
        self.source = source
        self.start = Label("", function)
        self.end = Label("", function)
        self.stretches: list[tuple[Label, Scope]] = []


class Record:
    __slots__ = (
        "_calls",
        "_in_prologue",
        "_large",
        "_line",
        "_options",
        "_scope",
        "files",
        "functions",
        "module",
        "places",
        "unit",
    )

    def __init__(self, module: Module, options: Options) -> None:
        self.module = module
        self.unit = module.source or SourceUnit(_LANGUAGE_C99)
        self.functions: list[FunctionRecord] = []
        self.files: dict[str, int] = {}  # Numbered from 1.
        self.places: dict[Value, int] = {}  # Each slot's offset from the CFA.
        # A front end may leave such an argument where it is, and the ABI may replace its value.
        self._large = {function: _large_parameters(function) for function in module.functions()}
        self._options = options
        self._calls: dict[CallSite, Scope] = {}
        self._line = ("", 0)
        self._scope: Scope | None = None
        self._in_prologue = True

    def place_arguments(self, offsets: list[int]) -> None:
        """Take the offsets from the CFA of the current function's large aggregates, in order."""
        self.places.update(
            zip(self._large.get(self.functions[-1].function, ()), offsets, strict=False)
        )

    def begin(self, function: Function) -> FunctionRecord:
        source = self.unit.functions.get(function)
        self._calls.clear()
        self.functions.append(FunctionRecord(function, source))
        self._line, self._in_prologue = ("", 0), True
        self._scope = None if source is None else source.body
        return self.functions[-1]

    def row_at(self, location: Location) -> Row | None:
        """Return the row that starts with an instruction, unless the last one goes on."""
        name, line, column = location.resolve()
        # Parameters are put in their places at the function's own location.
        ends_prologue = self._in_prologue and location is not self.functions[-1].function.location
        if (name, line) == self._line and not ends_prologue:
            return None
        self._line = (name, line)
        self._in_prologue &= not ends_prologue
        return Row(self.file_number(name), line, column, ends_prologue)

    def scope_label_at(self, location: Location) -> Label | None:
        """Return a label to bind if an instruction starts a stretch."""
        current = self.functions[-1]
        scope = None if current.source is None else self._scope_at(location, current.source)
        if scope is None or scope is self._scope:
            return None
        self._scope = scope
        current.stretches.append((Label("", current.function), scope))
        return current.stretches[-1][0]

    def _scope_at(self, location: Location, source: SourceFunction) -> Scope | None:
        if not isinstance(location, InlinedLocation):
            return source.scopes.get(location)
        site = location.site
        if site not in self._calls:
            scope = Scope(self._scope_at(site.location, source) or source.body)
            scope.site, self._calls[site] = site, scope
        return self._calls[site]

    def file_number(self, name: str) -> int:
        return self.files.setdefault(name, len(self.files) + 1)

    def paths(self) -> list[str]:
        return [self.path(name) for name in self.files]

    def path(self, name: str) -> str:
        # An empty name would end the table of files.
        return remapped(name, self._options.debug_prefixes) or "."

    def folder(self) -> str:
        try:
            return self.path(os.getcwd())
        except OSError:  # It has been deleted.
            return "."


def _large_parameters(function: Function) -> list[Value]:
    shapes = function.signature.params
    values = function.entry.params[len(function.entry.params) - len(shapes) :]
    return [value for value, shape in zip(values, shapes, strict=True) if is_large(shape)]


def is_large(shape: object) -> bool:
    return isinstance(shape, Aggregate) and shape.size > Aggregate.LARGEST_DESCRIBED
