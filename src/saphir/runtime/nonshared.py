"""Stand-ins for `libc_nonshared.a`: the functions that libc.so leaves to each module.

Each one adds an argument and calls a function that libc.so does export.
"""

from __future__ import annotations

from saphir.objects import model
from saphir.objects.model import ObjectFile
from saphir.targets import compile_to_object, host_loading, make_target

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


def is_provided(name: str) -> bool:
    return name in _REGISTRARS or name.removesuffix("64") in _VERSIONED


def handle_object() -> ObjectFile:
    """Define the handle, which points to itself."""
    architecture = host_loading().ARCHITECTURE
    obj = ObjectFile("libc_nonshared", architecture.machine)
    handle = obj.symbol(HANDLE)
    handle.binding = model.WEAK
    handle.section = obj.section(".data", model.PROGBITS, model.ALLOC | model.WRITE)
    handle.section.relocations.append(
        (handle.section.reserve(8, 8), architecture.absolute64, handle, 0)
    )
    return obj


def nonshared_object(names: list[str]) -> ObjectFile:
    """Define the functions that `names` lists."""
    # Loading code from the cache must not pay for importing the compiler.
    from saphir.ir.builder import Builder
    from saphir.ir.graph import NULL, const
    from saphir.ir.module import EXTERNAL, WEAK, Function, Module, Variable
    from saphir.ir.types import I32, PTR, Signature
    from saphir.support.options import Context

    module, context = Module("libc_nonshared"), Context()
    handle = Variable(HANDLE, EXTERNAL, 8, 8)
    module.add(handle)
    for name in names:
        callee, passed, count = _REGISTRARS.get(name) or (_VERSIONED[name.removesuffix("64")], 4, 0)
        function = Function(name, Signature((PTR,) * passed, (I32,)), WEAK)
        at = Builder(function.new_entry())
        if count:
            args = [*at.block.params, *[NULL] * (count - 1 - passed), handle.address]
        else:
            args = [const(I32, host_loading().STAT_VERSION), *at.block.params]
        signature = Signature(tuple([arg.type for arg in args]), (I32,))
        target = module.symbols.setdefault(callee, Function(callee, signature))
        at.ret([at.call(target.address, signature, args)])
        module.add(function)
    return compile_to_object(module, make_target(context.options), context)
