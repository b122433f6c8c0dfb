"""The back ends, one folder each, and the one place that picks among them."""

from __future__ import annotations

import os
import sys

from saphir.support.diagnostics import CompileError
from saphir.support.options import Context, Options

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from saphir.ir.module import Module
    from saphir.ir.target import Target
    from saphir.objects.model import ObjectFile

X86_64_LINUX = "x86_64-linux-gnu"
AARCH64_LINUX = "aarch64-linux-gnu"

_CPUS = {"x86_64": "x86_64", "amd64": "x86_64", "aarch64": "aarch64", "arm64": "aarch64"}
_TRIPLES = (X86_64_LINUX, AARCH64_LINUX)


def host_triple() -> str:
    """Name the machine that we run on, which may be one that we cannot compile for."""
    machine = os.uname().machine.lower()
    cpu = _CPUS.get(machine, machine) if sys.maxsize > 1 << 32 else f"32-bit {machine}"
    return f"{cpu}-{'linux-gnu' if sys.platform == 'linux' else sys.platform}"


def chosen_triple(options: Options) -> str:
    """Return the triple to compile for. As in Debian's names, a vendor is left out."""
    triple = options.triple or host_triple()
    words = [word for word in triple.split("-") if word not in ("unknown", "pc", "none")]
    name = "-".join([_CPUS.get(word, word) for word in words])
    if name + "-gnu" in _TRIPLES:
        name += "-gnu"
    if name not in _TRIPLES:
        raise CompileError(f"cannot compile for {triple}; --target= takes {' or '.join(_TRIPLES)}")
    return name


def make_target(options: Options) -> Target:
    triple = chosen_triple(options)
    is_foreign = triple != host_triple()
    if is_foreign and options.march == "native":
        raise CompileError(f"-march=native has no meaning when compiling for {triple}")
    target = _describe(triple, options)
    if options.char_is_signed is not None:
        target.char_is_signed = options.char_is_signed
    folders = ["/usr/local/include", f"/usr/include/{triple}", "/usr/include"]
    if options.sysroot:
        folders = [options.sysroot + folder for folder in [*folders, "/include"]]
    elif is_foreign:  # The host's own /usr/local is not for it.
        folders[0] = f"/usr/{triple}/include"
    target.system_include_paths = folders
    return target


def _describe(triple: str, options: Options) -> Target:
    if triple == X86_64_LINUX:
        from saphir.targets.x86_64.target import X86_64

        return X86_64(options.march or "x86-64", options.widest_vector, tuple(options.features))
    from saphir.targets.aarch64.target import AArch64

    return AArch64(options.march or "armv8-a", tuple(options.features))


def compile_to_object(module: Module, target: Target, context: Context) -> ObjectFile:
    """Generate code. This uses up the bodies of the module's functions."""
    obj: ObjectFile = _module(target.name, "backend").compile_to_object(module, target, context)
    return obj


def compile_to_assembly(module: Module, target: Target, context: Context) -> str:
    """Like `compile_to_object`, but return text for the GNU assembler."""
    text: str = _module(target.name, "backend").compile_to_assembly(module, target, context)
    return text


def host_loading() -> ModuleType:
    """Return what the in-process linker must know of this machine."""
    triple = host_triple()
    if triple not in _TRIPLES:
        raise CompileError(
            f"running code in this process needs x86-64 or AArch64 Linux, not {triple}"
        )
    return _module(triple.partition("-")[0], "loading")


def _module(cpu: str, part: str) -> ModuleType:
    name = f"saphir.targets.{cpu}.{part}"
    __import__(name)
    return sys.modules[name]
