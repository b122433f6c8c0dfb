"""Stand-ins for `libc_nonshared.a`: the functions that libc.so leaves to each module.

Each one adds an argument and jumps to a function that libc.so does export.
"""

from __future__ import annotations

from saphir.objects import model
from saphir.objects.model import ObjectFile
from saphir.targets.x86_64 import relocations

# Its address tells libc which module registered a handler.
HANDLE = "__dso_handle"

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


def handle_object() -> ObjectFile:
    """Define the handle, which points to itself."""
    obj = ObjectFile("libc_nonshared", relocations.MACHINE)
    handle = obj.symbol(HANDLE)
    handle.binding = model.WEAK
    handle.section = obj.section(".data", model.PROGBITS, model.ALLOC | model.WRITE)
    handle.section.relocations.append(
        (handle.section.reserve(8, 8), relocations.ABSOLUTE, handle, 0)
    )
    return obj


def nonshared_object(names: list[str]) -> ObjectFile:
    """Define the functions that `names` lists."""
    # Loading code from the cache must not pay for importing the compiler.
    from saphir.ir.module import EXTERNAL, WEAK, Function, Module, Symbol, Variable
    from saphir.ir.types import Signature
    from saphir.targets.x86_64.assembler import Assembler
    from saphir.targets.x86_64.instructions import FORMS
    from saphir.targets.x86_64.output import Memory
    from saphir.targets.x86_64.registers import R8, RCX, RDI, RDX, RSI

    arguments = (RDI, RSI, RDX, RCX, R8)
    module, out = Module("libc_nonshared"), Assembler()
    handle = Variable(HANDLE, EXTERNAL, 8, 8)
    for name in names:
        out.begin_function(Function(name, Signature(()), WEAK))
        if name in _REGISTRARS:
            callee, passed, count = _REGISTRARS[name]
            for register in arguments[passed : count - 1]:
                out.emit(FORMS["mov32_ri"], register, 0)
            out.emit(FORMS["lea64_rm"], arguments[count - 1], Memory(symbol=handle))
        else:
            callee = _VERSIONED[name.removesuffix("64")]
            for n in range(len(arguments) - 1, 0, -1):
                out.emit(FORMS["mov64_rr"], arguments[n], arguments[n - 1])
            out.emit(FORMS["mov32_ri"], RDI, _STAT_VERSION)
        out.emit(FORMS["jmp_l"], Symbol(callee, EXTERNAL))
        out.end_function()
    return out.finish(module)
