"""All that saphir asks of an operating system."""

from __future__ import annotations

import ctypes
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PAGE = os.sysconf("SC_PAGESIZE") if hasattr(os, "sysconf") else 4096


class Mapping:
    """Zeroed pages from the aligned address `base` on. Those after the code are writable."""

    __slots__ = ("base",)

    base: int

    def install(self, code: bytes) -> None:
        """Fill the first pages, and make them executable."""
        raise NotImplementedError

    def freeze(self, start: int, end: int) -> None:
        """Make the pages between these offsets read-only."""
        raise NotImplementedError

    def describe_frames(self, start: int, end: int) -> None:
        """Hand the system the `.pdata` between these offsets, if it unwinds by that."""

    def unmap(self) -> None:
        raise NotImplementedError


class Folder:
    """A folder that is held open, so that it cannot be swapped once it has been checked."""

    __slots__ = ()

    def is_private(self, file: int | None = None) -> bool:
        """Can no other user write to the folder, or to this open file?"""
        raise NotImplementedError

    def open(self, name: str, flags: int) -> int:
        raise NotImplementedError

    def touch(self, name: str, file: int) -> None:
        raise NotImplementedError

    def replace(self, old: str, new: str) -> None:
        raise NotImplementedError

    def unlink(self, name: str) -> None:
        raise NotImplementedError

    def names(self) -> list[str]:
        raise NotImplementedError

    def status(self, name: str) -> os.stat_result:
        raise NotImplementedError

    def close(self) -> None:
        raise NotImplementedError


class System:
    # The C functions that our stand-ins replace although the system has them.
    replaced: tuple[str, ...] = ()
    stand_ins = ""  # The file in `lib/` that has what else the C library leaves to each module.
    nap = ("usleep", 1000)  # A function that sleeps, and its argument for a millisecond.
    give_way = "sched_yield"  # A function that lets another thread run.
    huge_page_advice = 0  # For `madvise`, if large blocks gain by it.

    def __init__(self) -> None:
        self._functions: dict[tuple[object, ...], Any] = {}

    # What compiled code depends on.

    def c_library_version(self) -> str:
        raise NotImplementedError

    def processor(self) -> list[str]:
        """Return words that identify the CPU. Its features are among them, as Linux names them."""
        return []

    # Files.

    def cache_folder(self) -> str:
        import platformdirs

        return platformdirs.user_cache_dir("saphir", appauthor=False)

    def open_folder(self, path: str) -> Folder:
        raise NotImplementedError

    # Libraries.

    def library_files(self, name: str) -> list[str]:
        """List what to try for a path, or for what `-l` would call `name`."""
        raise NotImplementedError

    def find(self, library: ctypes.CDLL, name: str) -> int:
        """Return the address of a symbol, or 0."""
        raise NotImplementedError

    def find_standard(self, name: str) -> int:
        """Like `find`, in the libraries that all C is linked with, but not in Python's."""
        raise NotImplementedError

    def live_copy(self, name: str, address: int) -> int:
        """Given what `find` has found in a library, return what the process uses instead."""
        return address

    def c_function(self, name: str, result: Any, *parameters: Any) -> Any:
        function = self._functions.get((name, result, parameters))
        if function is None:
            address = self.find_standard(name)
            if not address:
                raise OSError(f"the system has no function {name}")
            function = ctypes.CFUNCTYPE(result, *parameters, use_errno=True)(address)
            self._functions[name, result, parameters] = function
        return function

    def at_exit(self, function: int, handle: int) -> None:
        """Add to the exit handlers of the module that has this `__dso_handle`."""
        raise NotImplementedError

    def finalizer(self, handle: int) -> Any:
        """Make a new handle ready. Return the C function that takes it, and runs its handlers."""
        raise NotImplementedError

    def environment(self) -> int:
        """Return C's `environ`."""
        raise NotImplementedError

    # Memory and threads.

    def map(self, size: int, align: int, code_size: int) -> Mapping:
        """The first `code_size` bytes of `size` are for code. Both are whole pages."""
        raise NotImplementedError

    def start_thread(self, thread: ctypes.c_void_p, function: int, argument: int) -> None:
        """Leave the new thread in `thread`, which stays null if none starts."""
        raise NotImplementedError

    def join_thread(self, thread: ctypes.c_void_p) -> None:
        raise NotImplementedError

    def stack(self) -> tuple[int, int]:
        """Return the lowest address of this thread's stack and its size, or zeros if unknown."""
        raise NotImplementedError
