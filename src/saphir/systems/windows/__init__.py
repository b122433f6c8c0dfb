"""Windows on x86-64, with the Universal C Runtime (UCRT)."""

from __future__ import annotations

import ctypes
import os
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint32, c_void_p

from saphir.systems import host_triple
from saphir.systems.base import Folder, Mapping, System
from saphir.systems.windows import folders
from saphir.systems.windows.memory import Allocation
from saphir.systems.windows.processor import identify

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_INFINITE = 0xFFFF_FFFF

# What the UCRT exports under another name. Its headers would hide that.
_UNDERSCORED = (
    "close dup dup2 fdopen fileno finite finitef getpid hypotf isatty j0 j1 jn memccpy pclose "
    "popen strdup unlink y0 y1 yn"
)
_FOR_DOUBLES = "acos asin atan atan2 ceil cos cosh exp fabs floor fmod frexp hypot ldexp log log10"
_FOR_DOUBLES += " modf pow sin sinh sqrt tan tanh"
_TIMES = "ctime difftime gmtime localtime mktime time"
_OTHER_NAMES = {
    **{name: "_" + name for name in _UNDERSCORED.split()},
    **{name + "l": name for name in _FOR_DOUBLES.split()},
    **{name: f"_{name}64" for name in _TIMES.split()},
    **dict.fromkeys(("setjmp", "_setjmp"), "__intrinsic_setjmp"),
    "_longjmp": "longjmp",
    "at_quick_exit": "_crt_at_quick_exit",
    "bcmp": "memcmp",
    "fseeko": "_fseeki64",
    "ftello": "_ftelli64",
    "isascii": "__isascii",
    "lseek": "_lseeki64",
    "strcasecmp": "_stricmp",
    "strncasecmp": "_strnicmp",
    "strtok_r": "strtok_s",
    "timegm": "_mkgmtime64",
    "timespec_get": "_timespec64_get",
    "toascii": "__toascii",
    "__ucrt_exit": "exit",
}


class Windows(System):
    replaced = ("exit",)  # It knows nothing of a library's own exit handlers.
    stand_ins = "windows.c"
    nap = ("Sleep", 1)
    give_way = "SwitchToThread"

    def __init__(self) -> None:
        super().__init__()
        names = "ucrtbase", "kernel32", "api-ms-win-core-synch-l1-2-0"
        self._standard = [ctypes.CDLL(name + ".dll") for name in names]
        prototype = ctypes.CFUNCTYPE(c_void_p, c_void_p, c_char_p)
        self._get_address = prototype(("GetProcAddress", self._standard[1]))
        self._processor: list[str] = []

    def c_library_version(self) -> str:
        return str(sys.getwindowsversion()[:3])  # type: ignore[attr-defined, unused-ignore]

    def processor(self) -> list[str]:
        if not self._processor and host_triple().startswith("x86_64"):
            self._processor = identify(self)
        return self._processor

    def open_folder(self, path: str) -> Folder:
        if sys.platform == "win32":  # For type checkers, which see that module only there.
            return folders.WindowsFolder(path)
        raise NotImplementedError

    def library_files(self, name: str) -> list[str]:
        if name in ("c", "m"):
            return ["ucrtbase.dll"]
        if os.path.dirname(name) or name.lower().endswith((".dll", ".pyd")):
            return [os.path.abspath(name) if os.path.exists(name) else name]
        files = [f"{name}.dll", f"lib{name}.dll"]
        # ctypes looks only in the system's folders, Python's and those of `os.add_dll_directory`.
        folders = filter(os.path.isabs, os.environ.get("PATH", "").split(os.pathsep))
        paths = [os.path.join(folder, file) for folder in folders for file in files]
        return files + [path for path in paths if os.path.exists(path)]

    def find(self, library: ctypes.CDLL, name: str) -> int:
        return self._get_address(library._handle, name.encode("utf-8", "surrogateescape")) or 0

    def find_standard(self, name: str) -> int:
        name = _OTHER_NAMES.get(name, name)
        return next(filter(None, (self.find(library, name) for library in self._standard)), 0)

    def at_exit(self, function: int, handle: int) -> None:
        self.c_function("_register_onexit_function", c_int, c_void_p, c_void_p)(handle, function)

    def finalizer(self, handle: int) -> Any:
        self.c_function("_initialize_onexit_table", c_int, c_void_p)(handle)
        return self.c_function("_execute_onexit_table", c_int, c_void_p)

    def environment(self) -> int:
        return c_void_p.from_address(self.c_function("__p__environ", c_void_p)()).value or 0

    def map(self, size: int, align: int, code_size: int) -> Mapping:
        return Allocation(self, size, align)

    def start_thread(self, thread: c_void_p, function: int, argument: int) -> None:
        parameters = c_void_p, c_size_t, c_void_p, c_void_p, c_uint32, c_void_p
        create = self.c_function("CreateThread", c_void_p, *parameters)
        thread.value = create(None, 0, function, argument, 0, None)

    def join_thread(self, thread: c_void_p) -> None:
        self.c_function("WaitForSingleObject", c_uint32, c_void_p, c_uint32)(thread, _INFINITE)
        self.c_function("CloseHandle", c_int, c_void_p)(thread)

    def stack(self) -> tuple[int, int]:
        low, high = c_size_t(), c_size_t()
        get_limits = self.c_function("GetCurrentThreadStackLimits", None, c_void_p, c_void_p)
        get_limits(byref(low), byref(high))
        return low.value, high.value - low.value
