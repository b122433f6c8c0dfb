"""What `jit` returns. It picks the code for each call, and compiles what is missing."""

from __future__ import annotations

from functools import update_wrapper
from sys import intern
from time import perf_counter
from types import MethodType

import numpy

from saphir.api import errors
from saphir.api.jit.binder import bind
from saphir.api.jit.variants import Request, Variant
from saphir.driver.lock import compiler_lock
from saphir.frontend.python.translation import Compiled, Read, Settings
from saphir.frontend.python.typeof import type_of
from saphir.runtime.jit import guards
from saphir.runtime.jit.overlap import is_disjoint
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any, TextIO

    from saphir.api.exploration import Exploration
    from saphir.api.jit.signatures import Declared
    from saphir.frontend.python.types import Type
    from saphir.runtime.jit.fast import Stub

    # A way to call: the variant, the types as given, the number of arguments, and the keywords.
    Form = tuple[Variant, tuple[Type, ...], int, tuple[str, ...]]

_MOST_SIGNATURES = 256
_MOST_VARIANTS = 8  # For one signature: they differ in the globals that they were made for.
_MOST_STUBS = 16

# A stub saves some 20 µs a call and takes 10 ms to compile, so only repeated quick calls get one.
_QUICK_SECONDS = 1e-3
_QUICK_CALLS = 2


class Dispatcher(Compiled):
    """A compiled function. `py_func` is the original."""

    # With a slot of this name each instance has its own, which a call reaches with no Python code.
    __slots__ = ("__call__",)

    __call__: Any

    def __init__(self, function: Any, options: dict[str, Any], declared: list[Declared]) -> None:
        update_wrapper(self, function)
        self.py_func = function
        self.declared = declared
        self._options = options
        self.settings = self._settings(False, frozenset())
        self._variants: dict[Declared, list[Variant]] = {}
        self._alias: Any = None
        self._latest: Variant | None = None
        self._varying: frozenset[str] = frozenset()
        self._quick_calls: dict[Form, int] = {}
        self._stubs: dict[Form, tuple[list[Read], Stub | None]] = {}
        self.__call__ = self._call

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def __reduce__(self) -> Any:
        from saphir.api.jit.pickling import reduce

        return reduce(self, self._options, self.declared)

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        from saphir.api.jit.pickling import restore

        function, twin = restore(state[0])
        Dispatcher.__init__(self, function, *state[1:])
        if twin is not None and (twin._options, twin.declared) == state[1:]:
            self._variants = twin._variants

    @property
    def _pickled_function(self) -> Any:
        from saphir.api.jit.pickling import alias_of

        self._alias = alias_of(self.py_func, self._alias)
        return self._alias

    def __repr__(self) -> str:
        return f"<saphir.jit function {self.py_func.__qualname__}>"

    # Calling.

    def _call(self, /, *args: Any, **named: Any) -> Any:
        __tracebackhide__ = True
        try:
            given, variant, values = self._prepare(args, named)
        except errors.CompileError as error:
            raise error.with_traceback(None) from error.__cause__
        start = perf_counter()
        try:
            return variant.kernel.run(values)
        finally:
            if perf_counter() - start < _QUICK_SECONDS:
                self._note_quick_call((variant, given, len(args) + len(named), tuple(named)))

    def _prepare(
        self, args: tuple[Any, ...], named: dict[str, Any]
    ) -> tuple[tuple[Type, ...], Variant, Sequence[Any]]:
        values = bind(self.py_func, args, named)
        given = self._types_of(values)
        signature = self._signature_for(given)
        if signature[0] != given:
            from saphir.api.jit.signatures import convert

            values = tuple(map(convert, values, given, signature[0]))
        variant, hidden = self._variant(signature, True)
        manifest = variant.kernel.manifest
        if not is_disjoint(manifest.types, [*values, *hidden], manifest.written):
            variant, hidden = self._variant(signature, False)
        self._latest = variant
        return given, variant, [*values, *hidden]

    def _types_of(self, values: Sequence[Any]) -> tuple[Type, ...]:
        types = []
        for name, value in zip(self.py_func.__code__.co_varnames, values, strict=False):
            try:
                types.append(type_of(value))
            except CompileError as error:
                problem = error.message
                if isinstance(value, numpy.ndarray) and type(value) is not numpy.ndarray:
                    problem = (
                        f"'{type(value).__name__}' is a subclass of ndarray whose meaning "
                        "compiled code would ignore; pass np.asarray() of it"
                    )
                raise TypeError(f"{self.py_func.__name__}() argument '{name}': {problem}") from None
        return tuple(types)

    def _signature_for(self, given: tuple[Type, ...]) -> Declared:
        if not self.declared:
            return given, None
        from saphir.api.jit.signatures import choose

        return choose(self.py_func.__name__, self.declared, given)

    def _variant(self, signature: Declared, disjoint: bool) -> tuple[Variant, list[Any]]:
        """Return code that is up to date, and its hidden arguments."""
        found = self._find(signature, disjoint)
        if found is not None:
            return found
        with compiler_lock:
            for _ in range(_MOST_VARIANTS):  # Another thread may change a global meanwhile.
                found = self._find(signature, disjoint)
                if found is not None:
                    return found
                self._compile(signature, disjoint)
        raise errors.CompileError(
            f"{self.py_func.__name__}() uses a global or an attribute that is another object "
            "each time it is read; pass its value as an argument"
        )

    def _find(self, signature: Declared, disjoint: bool) -> tuple[Variant, list[Any]] | None:
        for variant in self._variants.get(signature, ()):
            if variant.request.settings.disjoint == disjoint:
                hidden = guards.hidden_arguments(variant.reads)
                if hidden is not None:
                    return variant, hidden
        return None

    def _compile(self, signature: Declared, disjoint: bool) -> None:
        known = self._variants.get(signature, [])
        if len(known) > 1:
            self._varying |= guards.changed_numbers(known[0].reads, known[1].reads)
        settings = self._settings(disjoint, self._varying)
        request = Request(self.py_func, *signature, settings)
        variant = Variant(request, self._options["cache"], self._options["nogil"])
        self._variants[signature] = [variant, *known][:_MOST_VARIANTS]
        if len(self._variants) > _MOST_SIGNATURES:
            del self._variants[next(iter(self._variants))]

    def _settings(self, disjoint: bool, varying: frozenset[str]) -> Settings:
        settings = Settings()
        settings.disjoint, settings.varying = disjoint, varying
        for name in ("fastmath", "numpy_errors", "parallel"):
            setattr(settings, name, self._options[name])
        settings.device = self._options.get("device", "")
        return settings

    # The way round Python.

    def _note_quick_call(self, form: Form) -> None:
        known = self._stubs.get(form)
        if known is not None:
            # Its stub declined. A new one helps if a global or default is an equal new object.
            if all(guards.fetch(r.holder, r.kind, r.key) is r.value for r in known[0]):
                return
        else:
            if len(self._quick_calls) > _MOST_SIGNATURES:
                self._quick_calls.clear()
            count = self._quick_calls[form] = self._quick_calls.get(form, 0) + 1
            if count < _QUICK_CALLS:
                return
        with compiler_lock:
            self._add_stub(form)

    def _add_stub(self, form: Form) -> None:
        from saphir.runtime.jit.fast import Argument, make_stub

        variant, given, count, keywords = form
        function, keywords = self.py_func, tuple(map(intern, keywords))
        if guards.hidden_arguments(variant.reads) is None:
            return
        places = [Argument(position) for position in range(count)]
        positional = count - len(keywords)
        named = dict(zip(keywords, places[positional:], strict=True))
        bound = bind(function, tuple(places[:positional]), named)
        reads = variant.reads
        if not all(isinstance(value, Argument) for value in bound):
            reads = [*reads, *guards.reads_of_defaults(function)]
        disjoint, use_cache = variant.request.settings.disjoint, self._options["cache"]
        stub = make_stub(variant.kernel, count, keywords, bound, given, reads, disjoint, use_cache)
        fixed = [Read(r.holder, r.kind, r.key, r.value, None) for r in reads if r.passed is None]
        self._stubs.pop(form, None)
        self._stubs[form] = fixed, stub
        if len(self._stubs) > _MOST_STUBS:
            del self._stubs[next(iter(self._stubs))]
        call = self._call
        for _, stub in self._stubs.values():  # Each hands what it declines to an older one.
            call = call if stub is None else stub.function(function.__name__, call)
        self.__call__ = call

    # Looking inside.

    @property
    def signatures(self) -> list[tuple[Type, ...]]:
        """The tuples of argument types that are declared, or else that it was compiled for."""
        return [types for types, _ in self.declared or self._variants]

    def types(self, /, *args: Any, **named: Any) -> dict[str, str]:
        """Return the type of each variable, and of "return".

        This and the next four describe a call with these arguments, or else the latest new call.
        """
        types: dict[str, str] = self._show("types", self._request(args, named))
        return types

    def ir(self, /, *args: Any, **named: Any) -> str:
        """Return the optimized IR, as `.sir` text."""
        return str(self._show("ir", self._request(args, named)))

    def assembly(self, /, *args: Any, **named: Any) -> str:
        """Return the code, as text for the GNU assembler."""
        return str(self._show("assembly", self._request(args, named)))

    def remarks(self, /, *args: Any, **named: Any) -> list[errors.Diagnostic]:
        """Return which loops were vectorized, which checks remain in loops, and why."""
        return list(self._show("remarks", self._request(args, named)))

    def explore(self, /, *args: Any, **named: Any) -> Exploration:
        """Return a page that shows what the compiler did, to save or to display in a notebook."""
        page: Exploration = self._show("page", self._request(args, named))
        return page

    def inspect_types(self, file: TextIO | None = None) -> None:
        """Print the types for each signature."""
        for (types, _), variants in list(self._variants.items()):
            print(f"{self.py_func.__name__}({', '.join(map(repr, types))})", file=file)
            for name, type in self._show("types", variants[0].request).items():
                print(f"    {name}: {type}", file=file)

    def inspect_asm(self, signature: tuple[Type, ...] | None = None) -> Any:
        """Return the assembly for one of `signatures`, or a dictionary of all."""
        if signature is not None:
            settings = self._settings(True, self._varying)
            request = Request(self.py_func, *self._signature_for(tuple(signature)), settings)
            return self._show("assembly", request)
        return {types: self.inspect_asm(types) for types in self.signatures}

    def _request(self, args: tuple[Any, ...], named: dict[str, Any]) -> Request:
        if not args and not named:
            if self._latest is not None:
                return self._latest.request
            if self.declared:
                return Request(self.py_func, *self.declared[0], self._settings(True, self._varying))
            if self.py_func.__code__.co_argcount > len(self.py_func.__defaults__ or ()):
                raise TypeError(
                    f"{self.py_func.__name__}() has not been called yet; call it first, "
                    "or give example arguments"
                )
        return self._prepare(args, named)[1].request

    def _show(self, what: str, request: Request) -> Any:
        with compiler_lock:
            from saphir.api.jit import build

            return getattr(build, f"show_{what}")(request)
