"""Stand-ins for the functions that a C library leaves to each module, or to its headers.

Those of glibc's `libc_nonshared.a` add an argument and call a function that libc.so does export.
The other systems have theirs in C, in `lib/stand_ins/`.
"""

from __future__ import annotations

import os

from saphir.driver.cache import Cache, make_key
from saphir.driver.fingerprint import PACKAGE
from saphir.objects import model
from saphir.objects.flat import flatten, inflate
from saphir.objects.model import ObjectFile
from saphir.systems import host
from saphir.targets import compile_to_object, host_loading, make_target

# Its address tells libc which module registered a handler. On Windows it is their table.
HANDLE = "__dso_handle"
_HANDLE_SIZE = 24
_PUBLIC = "PUBLIC "  # It starts the line that names a stand-in in C.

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


def provided(names: set[str]) -> set[str]:
    """Return those of the names that there is a stand-in for."""
    if not host().stand_ins:
        return {n for n in names if n in _REGISTRARS or n.removesuffix("64") in _VERSIONED}
    with open(_source(), encoding="utf-8") as file:
        heads = [line.partition("(")[0] for line in file if line.startswith(_PUBLIC)]
    return names & {head.split()[-1].lstrip("*") for head in heads}


def _source() -> str:
    return os.path.join(PACKAGE, "lib", "stand_ins", host().stand_ins)


def handle_object() -> ObjectFile:
    architecture = host_loading().ARCHITECTURE
    obj = ObjectFile("libc_nonshared", architecture.machine)
    handle = obj.symbol(HANDLE)
    handle.binding = model.WEAK
    handle.section = obj.section(".data", model.PROGBITS, model.ALLOC | model.WRITE)
    handle.section.reserve(_HANDLE_SIZE, 8)
    if not host().stand_ins:  # Code from other compilers passes on what the handle holds.
        handle.section.relocations.append((0, architecture.absolute64, handle, 0))
    return obj


def nonshared_object(names: list[str], use_cache: bool = False) -> ObjectFile:
    """Define the functions that `names` lists."""
    if not host().stand_ins:
        return _for_glibc(names)
    key = make_key("stand-ins", names) if use_cache else ""
    flat = Cache().get(key) if use_cache else None
    if flat is None:
        flat = flatten(_from_c(names))
        if use_cache:
            Cache().put(key, flat)
    return inflate(flat)


def _from_c(names: list[str]) -> ObjectFile:
    from saphir.driver.headers import STANDARD_HEADERS
    from saphir.driver.limits import compiling
    from saphir.driver.lock import compiler_lock
    from saphir.frontend.c.preprocessor import preprocess
    from saphir.frontend.c.translate import translate
    from saphir.ir.module import INTERNAL, WEAK
    from saphir.opt.pipeline import optimize
    from saphir.support.files import read_source
    from saphir.support.options import Context, Options

    context = Context(Options(level=1))
    target = make_target(context.options)
    target.system_include_paths = [STANDARD_HEADERS]
    with compiler_lock, compiling:
        tokens = preprocess(read_source(_source()), target, context)
        module = translate(tokens, "the C library", target, context)
        for function in module.functions():
            function.linkage = WEAK if function.name in names else INTERNAL
        optimize(module, target, context)
        return compile_to_object(module, target, context)


def _for_glibc(names: list[str]) -> ObjectFile:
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
