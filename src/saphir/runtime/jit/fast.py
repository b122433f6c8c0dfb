"""Plans call stubs, and makes them into Python functions.

A plan is plain data, so that the cache can find its code, and functions with like arguments share
it. It names Python objects by their index in the stub's `self`. A pattern describes a type:

    ("number", name, name it is converted to)     ("static", the value)
    ("array", dtype, ndim, order, writable)       ("object", its class)
    ("tuple", its class, a maker or None, items)  ("union", members, their first parts)

A source says where an object is found:

    ("argument", position)    ("item", a dict, a key)    ("attribute", an object, a name)
    ("constant", it)          ("cell", the cell)         ("function", it, the C API's getter)
"""

from __future__ import annotations

from functools import partial
from types import FunctionType, ModuleType

from saphir.frontend.python.types import Array, Number, Object, Record, Static, Type, Union
from saphir.runtime.calls import cpython
from saphir.runtime.jit import layout, symbols

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from saphir.frontend.python.translation import Read
    from saphir.runtime.jit.kernel import Kernel

    Plan = tuple[Any, ...]

_GETTERS = {
    "__code__": "PyFunction_GetCode",
    "__defaults__": "PyFunction_GetDefaults",
    "__kwdefaults__": "PyFunction_GetKwDefaults",
}


class Argument:
    """Stands for what is passed at a position. Values with keywords come last."""

    __slots__ = ("position",)

    def __init__(self, position: int) -> None:
        self.position = position


class _NotInMachineCode(Exception):
    """Such calls go on through Python."""


class Stub:
    """The code for one way to call a kernel: so many arguments, the last ones with `keywords`."""

    __slots__ = ("_address", "_constants", "_kernel")

    def __init__(self, kernel: Kernel, address: int, constants: list[Any]) -> None:
        self._kernel = kernel
        self._address = address
        self._constants = constants

    def function(self, name: str, fallback: object) -> Any:
        kernel = self._kernel
        return cpython.make_builtin(
            name, self._address, kernel.address, fallback, kernel, self._constants
        )


def make_stub(
    kernel: Kernel,
    count: int,
    keywords: tuple[str, ...],
    bound: Sequence[Any],
    given: Sequence[Type],
    reads: Sequence[Read],
    disjoint: bool,
    use_cache: bool,
) -> Stub | None:
    """`bound` has an `Argument`, a tuple of them, or a default for each type in `given`."""
    planner, manifest = _Planner(), kernel.manifest
    try:
        error = planner.constant(kernel.error)
        names = tuple(map(planner.constant, keywords))
        inputs: list[Plan] = []
        guards: list[Plan] = []
        for n, (value, type) in enumerate(zip(bound, given, strict=True)):
            inputs += planner.inputs(value, type, manifest.types[n], n in manifest.written)
        n = len(given)
        for read in reads:
            source, *absent = planner.sources(read)
            guards += [(place, None) for place in absent]
            if read.passed is None:
                guards.append((source, planner.constant(read.value)))
            elif source[0] == "attribute":
                return None
            else:
                inputs.append((source, planner.pattern(read.passed), n in manifest.written))
                n += 1
        result = None if manifest.result is None else planner.pattern(manifest.result)
    except _NotInMachineCode:
        return None
    size = 0 if manifest.result is None else len(manifest.result.parts)
    traits = disjoint, kernel.nogil, kernel.allocates
    plan = count, names, tuple(guards), tuple(inputs), result, size, error, *traits
    library = symbols.generated("entry", *plan, use_cache=use_cache)
    return Stub(kernel, library.address(layout.STUB), planner.constants)


def make_loader(type: Type) -> Any:
    """Return a function that boxes the value at an address, or None."""
    planner = _Planner()
    try:
        pattern = planner.pattern(type)
    except _NotInMachineCode:
        return None
    address = symbols.generated("results", pattern).address(layout.STUB)
    return cpython.make_builtin("load", address, 0, None, None, planner.constants)


class _Planner:
    __slots__ = ("constants",)

    def __init__(self) -> None:
        self.constants: list[Any] = []

    def constant(self, value: object) -> int:
        self.constants.append(value)
        return cpython.STATE_EXPECTATIONS + len(self.constants) - 1

    def inputs(self, value: Any, given: Type, wanted: Type, is_written: bool) -> list[Plan]:
        if isinstance(value, Argument):
            return [(("argument", value.position), self.pattern(given, wanted), is_written)]
        if type(value) is tuple and value and isinstance(value[0], Argument):
            assert isinstance(given, Record) and isinstance(wanted, Record)
            items = zip(value, given.items, wanted.items, strict=True)
            return [input for item in items for input in self.inputs(*item, is_written)]
        return [(("constant", self.constant(value)), self.pattern(given, wanted), is_written)]

    def pattern(self, given: Type, wanted: Any = None) -> Plan:
        wanted = wanted or given
        if isinstance(given, Number):
            if not _converts_simply(given, wanted):
                raise _NotInMachineCode
            return "number", given.name, wanted.name
        if isinstance(given, Array):
            return "array", given.dtype.name, given.ndim, given.order, given.writable
        if isinstance(given, Static):
            return "static", self.constant(given.value)
        if isinstance(given, Object):
            return "object", self.constant(given.cls)
        if isinstance(given, Record) and given.kind == "tuple":
            maker = given.info and self.constant(partial(tuple.__new__, given.info))
            items = tuple(map(self.pattern, given.items, wanted.items))
            return "tuple", self.constant(given.info or tuple), maker, items
        if isinstance(given, Union):
            return "union", tuple(map(self.pattern, given.members)), tuple(given.starts)
        raise _NotInMachineCode

    def sources(self, read: Read) -> list[Plan]:
        """Return where a read finds its value, and then where there must be none."""
        holder, key = read.holder, read.key
        if read.kind == "cell":
            return [("cell", self.constant(holder.__closure__[key]))]
        if read.kind == "global":
            own = self._item(holder.__globals__, key)
            return (
                [own] if key in holder.__globals__ else [self._item(holder.__builtins__, key), own]
            )
        if read.kind == "item":
            return [self._item(holder, key)]
        if type(holder) is ModuleType and key in vars(holder):
            return [self._item(vars(holder), key)]
        if type(holder) is FunctionType and key in _GETTERS:
            return [("function", self.constant(holder), _GETTERS[key])]
        return [("attribute", self.constant(holder), self.constant(key))]

    def _item(self, dictionary: object, key: str) -> Plan:
        return "item", self.constant(dictionary), self.constant(key)


def _converts_simply(given: Number, wanted: Number) -> bool:
    if given.dtype is wanted.dtype:
        return True
    if wanted.kind == "f":
        return given.kind == "f" or (given.kind == "i" and wanted.size == 8)
    return given.kind == wanted.kind == "i"
