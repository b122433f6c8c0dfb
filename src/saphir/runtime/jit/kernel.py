"""Loads a translation's code, calls it from Python, and serves its host calls."""

from __future__ import annotations

import ctypes
import sys
from ctypes import c_int, c_int64

from saphir.frontend.python.translation import ALLOCATE, SITE_MASK
from saphir.objects.flat import inflate
from saphir.runtime.jit import boxing, containers, layout, states, symbols
from saphir.runtime.jit.frames import add_frames, has_added_frames, places
from saphir.runtime.loader import load

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

    from saphir.frontend.python.translation import HostCall, Translation
    from saphir.runtime.jit.frames import Place

_HOT = 500  # Calls after which boxing in machine code repays its compilation.


class Host:
    """Serves one `HostCall`."""

    def __init__(self, call: HostCall) -> None:
        self.module, self.name, self.keywords = call.module, call.name, call.keywords
        self.arguments, self.result = call.arguments, call.result
        self.path = places(call.frames)
        self._calls = 0
        self._loader: Any = None

    def __call__(self, state: states.State) -> None:
        result = state.result
        try:
            values = self._load(state.arguments)
            count = len(values) - len(self.keywords)
            named = dict(zip(self.keywords, values[count:], strict=True))
            out = boxing.AnswerUnboxer(state)
            out.add(self.result, self._function()(*values[:count], **named))
        except BaseException as error:
            add_frames(error, self.path)
            raise
        data = boxing.words_of(self.result).pack(*out.parts)
        ctypes.memmove(result, data, len(data))

    def _load(self, address: int) -> Any:
        self._calls += 1
        if self._calls == _HOT:
            from saphir.runtime.jit.fast import make_loader

            self._loader = make_loader(self.arguments)
        return self._loader(address) if self._loader else boxing.load(self.arguments, address)

    def _function(self) -> Any:
        """It is looked up each time, as in Python."""
        if self.module not in sys.modules:
            __import__(self.module)
        found = sys.modules[self.module]
        for name in self.name.split("."):
            found = getattr(found, name)
        return found


class Manifest:
    """What the run time needs of a translation, besides its code. The cache pickles it.

    `types` are those of all arguments, hidden ones last.
    """

    def __init__(self, translation: Translation, home: Place) -> None:
        self.entry = translation.entry.name
        self.home = home
        self.types = translation.types
        self.result = translation.result
        self.written = frozenset(translation.written)
        self.sites = [(s.exception, s.arguments, places(s.frames)) for s in translation.sites]
        self.hosts = [Host(call) for call in translation.hosts]


class Kernel:
    """Loaded code. `allocates` tells whether a call can leave blocks to be freed."""

    __slots__ = ("_call", "_library", "_words", "address", "allocates", "manifest", "nogil")

    def __init__(self, manifest: Manifest, objects: list[Any], nogil: bool) -> None:
        self.manifest = manifest
        self.nogil = nogil
        self.allocates = bool(manifest.hosts)
        self._library = load([inflate(flat) for flat in objects], [], self._provide)
        self.address = self._library.address(manifest.entry)
        parts = [boxing.PART_FORMATS[part][0] for type in manifest.types for part in type.parts]
        prototype = ctypes.CFUNCTYPE if nogil else ctypes.PYFUNCTYPE
        self._call = prototype(c_int, c_int64, ctypes.c_void_p, *parts)(self.address)
        self._words = None if manifest.result is None else boxing.words_of(manifest.result)

    def _provide(self, symbol: str) -> int:
        if symbol.startswith(layout.HOST):
            return id(self.manifest.hosts[int(symbol.removeprefix(layout.HOST))])
        self.allocates |= symbol == ALLOCATE
        return symbols.address(symbol)

    def run(self, values: Sequence[Any]) -> Any:
        """Call it with values of its types."""
        manifest, words = self.manifest, self._words
        result = ctypes.create_string_buffer(words.size if words else 0)
        state = states.take()
        arguments = boxing.Unboxer(state)
        try:
            for type, value in zip(manifest.types, values, strict=True):
                arguments.add(type, value)
            status = self._call(state.address, result, *arguments.parts)
            if arguments.containers and manifest.written:
                containers.write_back(arguments)
            if status:
                state.result = status
                raise self.error(state)
            assert manifest.result is not None and words is not None
            return boxing.box(manifest.result, words.unpack(result), arguments.boxed)
        finally:
            if state.live.next != state.ring:
                boxing.routine(layout.SWEEP, None, c_int64)(state.address)
            state.error_type = 0
            states.put_back(state)

    def error(self, state: states.State) -> BaseException:
        """Return the exception for the status in `state.result`."""
        status, error, path = state.result, state.take_error(), ()
        if status > 0:
            exception, arguments, path = self.manifest.sites[(status & SITE_MASK) - 1]
            if error is None:
                error = exception(*boxing.load(arguments, state.address))
        assert error is not None
        add_frames(error, path)
        return error if has_added_frames(error) else add_frames(error, (self.manifest.home,))
