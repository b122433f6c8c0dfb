"""Loads object files into this process, with no help from the system's linker."""

from __future__ import annotations

import ctypes
import os
from ctypes import c_char_p, c_int, c_size_t, c_void_p

from saphir.objects.model import LOCAL, ObjectFile
from saphir.runtime import nonshared, perf
from saphir.runtime.linker import CODE, CONSTANTS, Image
from saphir.runtime.process import Libraries, PlainC, check_host
from saphir.support.diagnostics import CompileError
from saphir.systems import host
from saphir.systems.base import Mapping

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

__all__ = ["Library", "load", "with_support"]

# After a call of one of these, the process may use our code or data for as long as it lives.
_KEEPS_POINTERS = frozenset(
    """
    __sysv_signal fopencookie initstate on_exit openlog pthread_create pthread_key_create putenv
    setbuf setbuffer setstate setvbuf sigaction sigaltstack signal sigset thrd_create timer_create
    tss_create at_quick_exit pthread_atfork _beginthread _beginthreadex CreateThread FlsAlloc
    SetConsoleCtrlHandler
    """.split()  # noqa: SIM905
)

_MOST_NAMES_IN_A_MESSAGE = 10

_Main = ctypes.CFUNCTYPE(c_int, c_int, c_void_p, c_void_p, use_errno=True)
_NO_ARGUMENTS = c_void_p()


def load(
    objects: list[ObjectFile], libraries: list[str], provide: Callable[[str], int] | None = None
) -> Library:
    """Link the objects with each other, the `libraries` (paths or `-l` names), libc and libm.

    `provide` is asked first for the address of each undefined symbol, and may answer 0.
    """
    check_host()
    opened = Libraries(libraries)
    objects = with_support(objects, opened, use_cache=True)
    image = Image([*objects, nonshared.handle_object()])

    missing = []
    for name, needer in image.needed.items():
        image.imports[name] = (provide and provide(name)) or _find(name, opened, image)
        if needer is not None and not image.imports[name]:
            missing.append(f"'{name}' (in {needer.name})")
    if missing:
        more = len(missing) - _MOST_NAMES_IN_A_MESSAGE
        names = ", ".join(missing[:_MOST_NAMES_IN_A_MESSAGE])
        raise CompileError(f"undefined reference to {names}" + (f" and {more} more" * (more > 0)))
    mapping = _map(image)
    # A profile can give an address only one name, so code that has been named keeps its address.
    is_named = perf.name_functions(objects, image, mapping.base)
    return Library(image, mapping, is_named or not _KEEPS_POINTERS.isdisjoint(image.imports))


def _find(name: str, libraries: Libraries, image: Image) -> int:
    """Code with our parallel loops gets our `omp_` functions, even if a library has others."""
    if not name.startswith(("omp_", "__saphir_")):
        return libraries.address(name)
    from saphir.runtime import threads

    if any(needed.startswith("__saphir_") for needed in image.needed):
        return threads.address(name) or libraries.address(name)
    return libraries.address(name) or threads.address(name)


def with_support(
    objects: list[ObjectFile], libraries: Libraries, use_cache: bool = False
) -> list[ObjectFile]:
    """Add what a static library would supply. With that added, loading compiles nothing."""
    symbols = [s for obj in objects for s in obj.symbols if s.binding != LOCAL]
    wanted = {s.name for s in symbols} - {s.name for s in symbols if s.section is not None}
    names = sorted([n for n in nonshared.provided(wanted) if not libraries.address(n)])
    return [*objects, nonshared.nonshared_object(names, use_cache)] if names else objects


def _map(image: Image) -> Mapping:
    code = bytearray(image.segments[CODE][1])
    mapping = host().map(image.size, image.align, len(code))
    try:
        memory = (ctypes.c_char * image.size).from_address(mapping.base)
        image.write(memoryview(code), memoryview(memory).cast("B"), mapping.base)
        mapping.install(bytes(code))
        mapping.describe_frames(*image.span(".pdata"))
        mapping.freeze(*image.segments[CONSTANTS])
    except BaseException:
        mapping.unmap()
        raise
    return mapping


class Library:
    """Loaded code and data, whose addresses are good for as long as this object lives.

    The constructors run on first use. When the object dies, its exit handlers and destructors run
    and its memory is unmapped, unless the code can have left pointers to itself with the process:
    signal handlers, threads or the buffer of `stdout`, for example.
    """

    __slots__ = (
        "_addresses",
        "_constructors",
        "_destructors",
        "_finalize",
        "_handle",
        "_mapping",
        "_permanent",
        "_started",
    )

    def __init__(self, image: Image, mapping: Mapping, is_permanent: bool) -> None:
        self._mapping = mapping
        self._addresses = {n: mapping.base + image.offset(s) for n, s in image.exports.items()}
        self._handle = self._addresses[nonshared.HANDLE]
        self._finalize = host().finalizer(self._handle)
        self._permanent = is_permanent
        self._started = False
        self._constructors = self._pointers(image, ".preinit_array")
        self._constructors += self._pointers(image, ".init_array")
        self._destructors = self._pointers(image, ".fini_array")

    def _pointers(self, image: Image, section: str) -> list[int]:
        start, end = image.span(section)
        array = (c_void_p * ((end - start) // 8)).from_address(self._mapping.base + start)
        return [pointer for pointer in array if pointer]

    def defines(self, name: str) -> bool:
        return name in self._addresses

    def address(self, name: str) -> int:
        """Return the address of a function or variable that is not `static`."""
        address = self._find(name)
        if not self._started:
            self._start(0, ctypes.addressof(_NO_ARGUMENTS))
        return address

    def run_main(self, argv: list[str]) -> int:
        """Run the code as a program, and return its status. A call of `exit` ends the process."""
        main = _Main(self._find("main"))
        arguments = _argument_vector(argv)
        with PlainC():
            if not self._started:
                self._start(len(argv), arguments)
            ctypes.set_errno(0)
            status: int = main(len(argv), arguments, host().environment())
            self._started = False
            self._finalize(self._handle)
            host().c_function("fflush", c_int, c_void_p)(None)
        return status

    def _find(self, name: str) -> int:
        address = self._addresses.get(name)
        if address is None:
            raise CompileError(f"undefined reference to '{name}'")
        return address

    def _start(self, count: int, arguments: int) -> None:
        self._started = True
        # As the first exit handlers, the destructors run last and in reverse, even after `exit`.
        for destructor in self._destructors:
            host().at_exit(destructor, self._handle)
        for constructor in self._constructors:
            _Main(constructor)(count, arguments, host().environment())

    def __del__(self) -> None:
        self._finalize(self._handle)
        if not self._permanent:
            self._mapping.unmap()


def _argument_vector(argv: list[str]) -> int:
    """A program may change its arguments and keep pointers to them, so they are never freed."""
    strdup = host().c_function("strdup", c_void_p, c_char_p)
    address: int = host().c_function("calloc", c_void_p, c_size_t, c_size_t)(len(argv) + 1, 8)
    vector = (c_void_p * len(argv)).from_address(address)
    for n, argument in enumerate(argv):
        vector[n] = strdup(os.fsencode(argument))
    return address
