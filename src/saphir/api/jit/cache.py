"""Names compiled code by its function, its types, and all that the front end read to make it.

What was read is known only afterwards, so a lookup has two steps. The function and the types lead
to a few recent lists of reads. Repeating a list, and describing what it finds now, gives the key of
the code. Objects are named by the order in which descriptions met them.
"""

from __future__ import annotations

import io
import pickle
import sys
from types import CodeType, FunctionType, ModuleType

import numpy

from saphir.driver.cache import Cache, make_key
from saphir.frontend.python.translation import Compiled, Read
from saphir.frontend.python.typeof import type_of
from saphir.frontend.python.types import Record, Static, Type
from saphir.runtime.jit.guards import MISSING, content, fetch
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from saphir.api.jit.variants import Request
    from saphir.runtime.jit.kernel import Manifest

    # For each read: the number of its holder, its kind and key, and whether its value is passed.
    Steps = tuple[tuple[int, str, Any, bool], ...]

_MOST_LISTS = 4

_CODE_FIELDS = """
    co_code co_exceptiontable co_names co_varnames co_freevars co_cellvars co_flags co_argcount
    co_posonlyargcount co_kwonlyargcount co_filename co_name co_firstlineno co_linetable
    """.split()  # noqa: SIM905


class _Indescribable(Exception):
    """Another process could not tell whether it has the same object."""


# ValueError is from the `repr` of a huge integer.
_FAILURES = (_Indescribable, CompileError, ValueError, RecursionError)


def look_up(request: Request) -> tuple[list[Read], Manifest, list[Any]] | None:
    """Return the reads, the manifest and the flat objects, if they are stored."""
    cache = Cache()
    try:
        lists = cache.get(_Description(request).key()) or ()
    except _FAILURES:
        return None
    for steps in lists:
        description = _Description(request)
        try:
            reads = [description.repeat(*step) for step in steps]
            entry = cache.get(description.key(steps))
        except _FAILURES:
            continue
        if entry is not None:
            return reads, _Unpickler(entry[0], description.objects).load(), entry[1]
    return None


def store(request: Request, reads: list[Read], manifest: Manifest, objects: list[Any]) -> None:
    try:
        description = _Description(request)
        first_key = description.key()
        steps = tuple([description.note(read) for read in reads])
        key = description.key(steps)
        file = io.BytesIO()
        _Pickler(file, description.numbers).dump(manifest)
    except (*_FAILURES, pickle.PicklingError, AttributeError, TypeError):
        return
    cache = Cache()
    cache.put(key, (file.getvalue(), objects))
    known = cache.get(first_key) or []
    if steps not in known:
        cache.put(first_key, [steps, *known][:_MOST_LISTS])


class _Description:
    __slots__ = ("_parts", "numbers", "objects")

    def __init__(self, request: Request) -> None:
        self.objects: list[Any] = []
        self.numbers: dict[int, int] = {}  # By `id`.
        self._parts: list[object] = [
            numpy.__version__,
            sys.flags.optimize,
            self._value(request.function),
            [self._type(type) for type in request.types],
            repr(request.result),
            _settings(request.settings),
        ]

    def key(self, steps: Steps | None = None) -> str:
        return make_key("jit", self._parts, steps)

    def note(self, read: Read) -> tuple[int, str, Any, bool]:
        if id(read.holder) not in self.numbers:
            raise _Indescribable
        step = self.numbers[id(read.holder)], read.kind, read.key, read.passed is not None
        self._add(read)
        return step

    def repeat(self, number: int, kind: str, key: Any, is_passed: bool) -> Read:
        if number >= len(self.objects):
            raise _Indescribable
        holder = self.objects[number]
        if kind in ("global", "cell") and not isinstance(holder, FunctionType):
            raise _Indescribable
        value = fetch(holder, kind, key)
        read = Read(holder, kind, key, value, type_of(value) if is_passed else None)
        self._add(read)
        return read

    def _add(self, read: Read) -> None:
        passed = read.passed
        self._parts.append(self._value(read.value) if passed is None else self._type(passed))

    def _type(self, type: Type) -> object:
        if isinstance(type, Static):
            return "static", self._value(type.value)
        if isinstance(type, Record):
            return type.kind, self._value(type.info), [self._type(item) for item in type.items]
        return repr(type)

    def _value(self, value: Any) -> object:
        plain = content(value)
        if plain is not None:
            return plain
        if value is None or value is ... or value is MISSING:
            return "missing" if value is MISSING else repr(value)
        if isinstance(value, tuple):
            return "tuple", self._value(type(value)), [self._value(item) for item in value]
        if type(value) in (range, slice):
            return repr(type(value)), self._value((value.start, value.stop, value.step))
        if id(value) in self.numbers:
            return "again", self.numbers[id(value)]
        self.numbers[id(value)] = len(self.objects)
        self.objects.append(value)
        return self._object(value)

    def _object(self, value: Any) -> object:
        if isinstance(value, CodeType):
            return _constant(value)
        if isinstance(value, FunctionType):
            return "function", _public_name(value), self._value(value.__code__)
        if isinstance(value, Compiled):
            declared = repr(value.declared)
            return "compiled", _settings(value.settings), declared, self._value(value.py_func)
        if isinstance(value, ModuleType):
            return "module", value.__name__, sys.modules.get(value.__name__) is value
        if isinstance(value, type):
            bases = [(cls.__module__, cls.__qualname__) for cls in value.__mro__]
            fields = [getattr(value, name, None) for name in ("_fields", "_field_defaults")]
            return "class", _public_name(value), bases, repr(fields)
        if isinstance(value, numpy.dtype):
            return repr(value)
        if type(value) is dict:
            return "dict", [self._value(item) for item in value.items()]
        name = _public_name(value)
        if name is None:
            raise _Indescribable
        return name


def _public_name(value: Any) -> tuple[str, str] | None:
    """Return the module and name that lead to this very object, if any do."""
    module = "numpy" if isinstance(value, numpy.ufunc) else getattr(value, "__module__", None)
    name = getattr(value, "__name__", None)
    if not isinstance(module, str) or not isinstance(name, str):
        return None
    found = getattr(sys.modules.get(module), "__dict__", {}).get(name)
    return (module, name) if found is value else None


def _constant(value: Any) -> object:
    if isinstance(value, CodeType):
        return [getattr(value, field) for field in _CODE_FIELDS], _constant(value.co_consts)
    if isinstance(value, tuple):
        return tuple(map(_constant, value))
    if isinstance(value, frozenset):
        return "frozenset", sorted([repr(_constant(item)) for item in value])
    return content(value) or repr(value)


def _settings(settings: Any) -> object:
    return [_constant(getattr(settings, name)) for name in settings.__slots__]


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, numbers: dict[int, int]) -> None:
        super().__init__(file)
        self._numbers = numbers

    def persistent_id(self, value: object) -> int | None:
        return self._numbers.get(id(value))


class _Unpickler(pickle.Unpickler):
    def __init__(self, data: bytes, objects: list[Any]) -> None:
        super().__init__(io.BytesIO(data))
        self._objects = objects

    def persistent_load(self, number: int) -> Any:
        return self._objects[number]
