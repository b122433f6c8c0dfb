"""Stand-ins for `libc_nonshared.a`: the functions that libc.so leaves to each module.

Each one adds an argument and jumps to a function that libc.so does export.
"""

from __future__ import annotations

from saphir.ir.module import EXTERNAL, WEAK, Function, Module, Symbol, Variable
from saphir.ir.types import Signature
from saphir.objects.model import ObjectFile
from saphir.targets.x86_64.assembler import Assembler
from saphir.targets.x86_64.instructions import FORMS
from saphir.targets.x86_64.output import Memory
from saphir.targets.x86_64.registers import R8, RCX, RDI, RDX, RSI

# Its address tells libc which module registered a handler.
HANDLE = "__dso_handle"

_ARGUMENTS = (RDI, RSI, RDX, RCX, R8)

# The callee, how many arguments are passed on, and how many it has. The handle is the last.
_REGISTRARS = {
    "atexit": ("__cxa_atexit", 1, 3),
    "at_quick_exit": ("__cxa_at_quick_exit", 1, 2),
    "pthread_atfork": ("__register_atfork", 3, 4),
}
# Before glibc 2.33, these took the version of `struct stat` as a first argument.
_VERSIONED = {
    "stat": "__xstat",
    "fstat": "__fxstat",
    "lstat": "__lxstat",
    "fstatat": "__fxstatat",
}
_STAT_VERSION = 1


def is_provided(name: str) -> bool:
    return name in _REGISTRARS or name.removesuffix("64") in _VERSIONED


def nonshared_object(names: list[str]) -> ObjectFile:
    """Define the handle, and the functions that `names` lists."""
    module, out = Module("libc_nonshared"), Assembler()
    handle = Variable(HANDLE, WEAK, 8, 8)
    handle.data = b""
    handle.relocations.append((0, handle, 0))
    module.add(handle)
    for name in names:
        out.begin_function(Function(name, Signature(()), WEAK))
        if name in _REGISTRARS:
            callee, passed, count = _REGISTRARS[name]
            for register in _ARGUMENTS[passed : count - 1]:
                out.emit(FORMS["mov32_ri"], register, 0)
            out.emit(FORMS["lea64_rm"], _ARGUMENTS[count - 1], Memory(symbol=handle))
        else:
            callee = _VERSIONED[name.removesuffix("64")]
            for n in range(len(_ARGUMENTS) - 1, 0, -1):
                out.emit(FORMS["mov64_rr"], _ARGUMENTS[n], _ARGUMENTS[n - 1])
            out.emit(FORMS["mov32_ri"], RDI, _STAT_VERSION)
        out.emit(FORMS["jmp_l"], Symbol(callee, EXTERNAL))
        out.end_function()
    return out.finish(module)
