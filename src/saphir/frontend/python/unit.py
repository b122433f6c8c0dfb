"""What the functions of one translation share: the module, and the world outside it."""

from __future__ import annotations

import linecache

from saphir.frontend.python.flow import Flow
from saphir.frontend.python.limits import Limit
from saphir.frontend.python.translation import SITE_MASK, Read, Site, Translation
from saphir.frontend.python.typeof import is_tuple, type_of
from saphir.ir import types as ir
from saphir.ir.module import Function, Module
from saphir.support.diagnostics import CompileError
from saphir.support.location import Location, Source

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Hashable
    from types import CodeType
    from typing import Any

_COLUMNS = 1 << 16
_library_flows: dict[CodeType, Flow] = {}


class Retranslate(Exception):
    """Something was learned that code already emitted depends on.

    The argument, if there is one, gives the containers of some sites more types of item.
    """


class _PythonSource(Source):
    """Its offsets count lines and columns. The text is read only for a message."""

    __slots__ = ()

    def resolve(self, offset: int) -> tuple[str, int, int]:
        line, column = divmod(offset, _COLUMNS)
        # CPython counts bytes.
        before = (self.line_at(offset) or " " * column).encode("utf-8", "replace")[:column]
        return self.name, line, len(before.decode("utf-8", "replace")) + 1

    def line_at(self, offset: int) -> str | None:
        return linecache.getline(self.name, offset // _COLUMNS).rstrip("\n") or None


def is_library(function: Any) -> bool:
    """Is this our own code, which needs no guards and has no place in a traceback?"""
    return str(function.__globals__.get("__name__")).startswith("saphir.frontend.python.")


class Unit:
    """`learned` outlives it: see `Retranslate`."""

    def __init__(self, name: str, learned: dict[Any, Any], varying: frozenset[str]) -> None:
        self.translation = Translation(Module(name))
        self.learned = learned
        self.varying = varying
        self.exception_classes: list[type] = [Limit]
        self.outlined: dict[tuple[Any, ...], Any] = {}
        # For each function of the user's, the places where it was inlined and its size there.
        self.inlined: dict[CodeType, dict[Any, int]] = {}
        self.translation.reads += learned.get("reads", [])
        self._reads = {(id(r.holder), r.kind, r.key): r for r in self.translation.reads}
        self._flows: dict[CodeType, Flow] = {}
        self._sources: dict[str, Source] = {}

    def flow(self, code: CodeType, in_library: bool) -> Flow:
        flows = _library_flows if in_library else self._flows
        if code not in flows or flows[code].code is not code:
            flows[code] = Flow(code)
        return flows[code]

    def location(self, code: CodeType, line: int, column: int) -> Location:
        name = code.co_filename
        source = self._sources.get(name) or self._sources.setdefault(name, _PythonSource(name, ""))
        return Location(source, line * _COLUMNS + min(column, _COLUMNS - 1))

    def declare(
        self, name: str, params: tuple[ir.Type, ...], result: ir.Type | None, *attributes: str
    ) -> Function:
        """Return a function of the run time's or of the C library."""
        module = self.translation.module
        function = module.symbols.get(name)
        if function is None:
            function = Function(name, ir.Signature(params, () if result is None else (result,)))
            function.attributes.update(attributes)
            module.add(function)
        assert isinstance(function, Function)
        return function

    def fresh_name(self, stem: str) -> str:
        name, count = stem, 1
        while name in self.translation.module.symbols:
            count += 1
            name = f"{stem}.{count}"
        return name

    def site(self, family: str, place: Hashable) -> int:
        """Number a place that makes containers. `learned` has the type of their items under it."""
        sites: dict[Hashable, int] = self.learned.setdefault("sites", {})
        return sites.setdefault((family, place), len(sites))

    def status(self, site: Site) -> int:
        """Number a site. The upper bits tell handlers its class, and are zero for a `Limit`."""
        sites, classes = self.translation.sites, self.exception_classes
        sites.append(site)
        if len(sites) > SITE_MASK:
            raise CompileError("the function is too large")
        if issubclass(site.exception, Limit):
            site.exception = site.exception.__bases__[0]
            return len(sites)
        if site.exception not in classes:
            classes.append(site.exception)
        return classes.index(site.exception) * (SITE_MASK + 1) + len(sites)

    def read(self, holder: Any, kind: str, key: Any, value: Any, passed: bool) -> Read:
        """Note that the code depends on something. One that is passed changes each signature."""
        read = self._reads.get((id(holder), kind, key))
        if read is None:
            type = type_of(value) if passed else None
            read = self._reads[id(holder), kind, key] = Read(holder, kind, key, value, type)
            self.translation.reads.append(read)
            if passed:
                self.learned["reads"] = self.translation.reads
                raise Retranslate
        return read

    def hidden(self) -> list[Read]:
        return [read for read in self.translation.reads if read.passed is not None]


def can_change(value: Any) -> bool:
    if is_tuple(value):
        return any(can_change(item) for item in value)
    cls = type(value)
    is_numpys = any(base.__module__.partition(".")[0] == "numpy" for base in cls.__mro__)
    names = {base.__name__ for base in cls.__mro__}
    return cls in (list, dict, set) or (
        is_numpys and not names.isdisjoint(("ndarray", "Generator"))
    )
