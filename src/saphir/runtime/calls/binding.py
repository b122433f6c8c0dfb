"""Makes the functions and variables of loaded code usable from Python.

Nothing here forms a cycle, so that code is unmapped as soon as its last user is gone.
"""

from __future__ import annotations

import ctypes
from _thread import get_ident
from _weakref import ref

from saphir.objects.model import ObjectFile
from saphir.runtime.calls import callbacks, cpython, pointers, shapes, values
from saphir.runtime.calls.callbacks import CELL, Handler, Trampoline
from saphir.runtime.calls.cpython import Address
from saphir.runtime.calls.pointers import mismatch
from saphir.runtime.calls.shapes import Shape
from saphir.runtime.loader import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    _Forwarder = staticmethod[..., Any]
else:
    _Forwarder = staticmethod

_OBJECTS = {"None": None, "Address": Address, "dispatch": callbacks.dispatch}


def _provide(symbol: str) -> int:
    name = symbol.removeprefix(cpython.PREFIX)
    if name == symbol:
        return 0
    return id(_OBJECTS[name]) if name in _OBJECTS else cpython.api_address(name)


class Code:
    """Loaded objects with their stubs, and the Python objects that they may have pointers to."""

    __slots__ = ("_callbacks", "_library", "_prune_at", "_retained")

    def __init__(self, objects: list[ObjectFile], libraries: list[str]) -> None:
        cpython.check_python()
        self._library = load(objects, libraries, _provide)
        self._retained: dict[str, object] = {}  # The last that each place was given.
        self._callbacks: dict[tuple[str, int], tuple[Callable[[], Any], Trampoline]] = {}
        self._prune_at = 0

    def __del__(self) -> None:
        # Its destructors may still use what is retained.
        if hasattr(self, "_library"):
            del self._library

    def address(self, symbol: str) -> int:
        return self._library.address(symbol)

    def read(self, symbol: str, shape: Shape) -> Any:
        return values.load(shape, self.address(symbol), self)

    def write(self, symbol: str, shape: Shape, value: object, where: str) -> None:
        held: list[object] = []
        memory, start = values.new_memory(shape)  # So that an error changes nothing.
        if shape.kind == shapes.POINTER and shape.inner.kind == shapes.FUNCTION:
            address = self.function_address(shape.inner, value, where, [])
            ctypes.c_void_p.from_address(start).value = address
        else:
            values.store(shape, value, start, where, held)
        ctypes.memmove(self.address(symbol), start, shape.size)
        self._retained[symbol] = held
        del memory

    def function_address(self, shape: Shape, value: Any, where: str, used: list[Handler]) -> int:
        """Return a function pointer for `value`. If it runs Python, add its handler to `used`."""
        if value is None:
            return 0
        is_native = isinstance(value, NativeFunction)
        pointer = (value.address, value._shape) if is_native else pointers.foreign_pointer(value)
        if pointer is not None:
            address, given = pointer
            if not shapes.can_point_to(shape, given):
                raise mismatch(where, f"a function of the type {shape.name}", given.name)
        elif not callable(value):
            raise mismatch(where, "a callable, a function pointer or None", type(value).__name__)
        elif not shape.stub:
            raise mismatch(where, "a compiled function", "a Python callable")
        else:
            trampoline = self._trampoline(shape, value, where)
            used.append(trampoline.handler)
            address = trampoline.address
        # Code may keep the pointer, as in `set_handler(lambda: ...)`.
        if not is_native or value._code is not self:
            self._retained[where] = value
        return address

    def _trampoline(self, shape: Shape, function: Any, where: str) -> Trampoline:
        key = (where, id(function))
        known = self._callbacks.get(key)
        if known is not None and known[0]() is function:
            return known[1]
        if len(self._callbacks) >= self._prune_at:
            for other, (reference, _) in list(self._callbacks.items()):
                if reference() is None:
                    self._callbacks.pop(other, None)
            self._prune_at = 2 * len(self._callbacks) + 16
        reference = _reference(function)
        handler = Handler(_Callback(shape, reference, where))
        made = reference, Trampoline(self.address(shape.stub), handler)
        # Another thread may have made one for the same callable, and be using it.
        if known is not None:
            self._callbacks[key] = made
        return self._callbacks.setdefault(key, made)[1]


def _reference(function: object) -> Callable[[], Any]:
    try:
        return ref(function)
    except TypeError:
        return lambda: function


class _Callback:
    """Calls a Python function with the arguments in a frame, and leaves its result there."""

    __slots__ = ("_function", "_held", "_params", "_result", "_where")

    def __init__(self, shape: Shape, function: Callable[[], Any], where: str) -> None:
        self._function = function
        self._params = [(CELL * n, param) for n, param in enumerate(shape.params(), 2)]
        self._result = shape.inner
        self._where = f"the result of {where}"
        self._held: list[object] = []  # What the last result points to.

    def __call__(self, frame: int) -> None:
        function = self._function()
        if function is None:
            raise callbacks.expired()
        arguments = [
            values.load_copy(param, _pointer_at(frame + at))
            if param.kind == shapes.STRUCT
            else values.load(param, frame + at, None)
            for at, param in self._params
        ]
        value, result = function(*arguments), self._result
        if result.kind in shapes.INTEGERS:
            # A narrow result travels extended.
            number = values.to_number(result, value, self._where)
            ctypes.c_int64.from_address(frame).value = int(number)
        elif result.kind != shapes.VOID:
            held: list[object] = []
            address = _pointer_at(frame) if result.kind == shapes.STRUCT else frame
            values.store(result, value, address, self._where, held)
            self._held = held


def _pointer_at(address: int) -> int:
    return ctypes.c_void_p.from_address(address).value or 0


class NativeFunction(_Forwarder):
    """A callable for a loaded function.

    A built-in function cannot have attributes, and a `__call__` in Python would cost more than all
    the rest of a call. `staticmethod` forwards calls in C.
    """

    def __init__(self, code: Code, name: str, symbol: str, shape: Shape) -> None:
        address = code.address(symbol)
        function: Any = _GeneralCall(code, name, address, shape)
        if shape.stub and shape.inner.kind in (*shapes.NUMBERS, shapes.VOID):
            stub = code.address(shape.stub)
            function = cpython.make_builtin(name, stub, address, function, code, function.expected)
        super().__init__(function)
        self.address = address
        self._code = code
        self._shape = shape

    def __get__(self, instance: object, owner: type | None = None) -> NativeFunction:
        return self


class _GeneralCall:
    """Takes any call: reduces its arguments to what the stub cannot decline, or says why not."""

    __slots__ = ("_code", "_name", "_names", "_params", "_shape", "_stub", "expected")

    def __init__(self, code: Code, name: str, address: int, shape: Shape) -> None:
        self._code = code
        self._name = name
        self._shape = shape
        self._names = [param for param, _, _ in shape.parts[1:]]
        self.expected: list[cpython.Expectation] = [[None] * 4 for _ in self._names]
        self._params = [
            (param, f"{name}() argument '{label}' ({param.name})", expectation)
            for (label, _, param), expectation in zip(shape.parts[1:], self.expected, strict=True)
        ]
        self._stub: Any = None
        if shape.stub:
            stub = code.address(shape.stub)
            self._stub = cpython.make_builtin(name, stub, address, None, code, self.expected)

    def __call__(self, /, *args: Any, **keywords: Any) -> Any:
        if self._stub is None:
            raise TypeError(f"Python cannot call {self._name}(), of the type {self._shape.name}")
        if keywords or len(args) != len(self._names):
            args = self._bind(args, keywords)
        held: list[object] = []
        handlers: list[Handler] = []
        reduced: list[object] = []
        for value, (shape, where, expectation) in zip(args, self._params, strict=True):
            if shape.kind in shapes.NUMBERS:
                reduced.append(values.to_number(shape, value, where))
                continue
            if shape.kind == shapes.STRUCT:
                memory, address = values.new_memory(shape)
                held.append(memory)
                values.store(shape, value, address, where, held)
            elif value is None or shape.inner.kind == shapes.FUNCTION:
                address = self._code.function_address(shape.inner, value, where, handlers)
            else:
                address = pointers.data_address(shape.inner, value, where, held, expectation)
            reduced.append(Address(address))
        try:
            return self._with_callbacks(reduced, handlers) if handlers else self._run(reduced)
        finally:
            held.clear()  # A traceback must not keep the buffers locked.

    def _bind(self, args: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
        names, call = self._names, f"{self._name}()"
        if len(args) > len(names):
            noun = "argument" if len(names) == 1 else "arguments"
            raise TypeError(f"{call} takes {len(names)} {noun}, got {len(args)}")
        rest = names[len(args) :]
        for name in keywords:
            if name not in rest:
                problem = "multiple values for" if name in names else "an unexpected keyword"
                raise TypeError(f"{call} got {problem} argument '{name}'")
        for name in rest:
            if name not in keywords:
                raise TypeError(f"{call} is missing the argument '{name}'")
        return (*args, *[keywords[name] for name in rest])

    def _with_callbacks(self, reduced: list[object], handlers: list[Handler]) -> Any:
        """Raise what the callbacks raised on threads that the code started."""
        errors: list[BaseException] = []
        for handler in handlers:
            handler.waiting.append(get_ident())
        try:
            result = self._run(reduced)
        finally:
            for handler in handlers:
                handler.waiting.remove(get_ident())
                errors += handler.errors
                handler.errors.clear()
        if errors:
            raise errors[0]
        return result

    def _run(self, reduced: list[object]) -> Any:
        shape = self._shape.inner
        if shape.kind in (shapes.STRUCT, shapes.RESULTS):
            memory, address = values.new_memory(shape)
            self._stub(Address(address), *reduced)
            return values.load(shape, address, (memory, self._code))
        result = self._stub(*reduced)
        if shape.kind != shapes.POINTER:
            return result
        if result and shape.inner.kind == shapes.CHAR and shape.inner.is_const:
            return ctypes.string_at(result)
        return values.from_pointer(shape, result, self._code)
