"""The back ends, one folder each, and the one place that picks among them."""

from __future__ import annotations

import sys

from saphir.support.diagnostics import CompileError
from saphir.support.options import Context, Options
from saphir.systems import CPUS, host_triple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

    from saphir.ir.module import Module
    from saphir.ir.target import Target
    from saphir.objects.model import ObjectFile

X86_64_LINUX = "x86_64-linux-gnu"
AARCH64_LINUX = "aarch64-linux-gnu"
X86_64_WINDOWS = "x86_64-windows-msvc"
AARCH64_MACOS = "aarch64-apple-darwin"

_TRIPLES = (X86_64_LINUX, AARCH64_LINUX)  # The others have no object format, and run in-process.
_FOLDERS = {
    X86_64_LINUX: "x86_64",
    X86_64_WINDOWS: "x86_64.microsoft",
    AARCH64_LINUX: "aarch64",
    AARCH64_MACOS: "aarch64",
}


def chosen_triple(options: Options) -> str:
    """Return the triple to write files for. As in Debian's names, a vendor is left out."""
    triple = options.triple or host_triple()
    words = [word for word in triple.split("-") if word not in ("unknown", "pc", "none")]
    name = "-".join([CPUS.get(word, word) for word in words])
    if name + "-gnu" in _TRIPLES:
        name += "-gnu"
    if name not in _TRIPLES:
        raise CompileError(f"cannot compile for {triple}; --target= takes {' or '.join(_TRIPLES)}")
    return name


def make_target(options: Options) -> Target:
    triple = options.triple or host_triple()
    if triple not in _FOLDERS:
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
    x86 = options.march or "x86-64", options.widest_vector, tuple(options.features)
    if triple == X86_64_LINUX:
        from saphir.targets.x86_64.target import X86_64

        return X86_64(*x86)
    if triple == X86_64_WINDOWS:
        from saphir.targets.x86_64.microsoft.target import Windows

        return Windows(*x86)
    from saphir.targets.aarch64.target import AArch64

    return AArch64(options.march or "armv8-a", tuple(options.features), triple == AARCH64_MACOS)


def compile_to_object(module: Module, target: Target, context: Context) -> ObjectFile:
    """Generate code. This uses up the bodies of the module's functions."""
    obj: ObjectFile = _module(target.triple, "backend").compile_to_object(module, target, context)
    return obj


def compile_to_assembly(module: Module, target: Target, context: Context) -> str:
    """Like `compile_to_object`, but return text for the GNU assembler."""
    text: str = _module(target.triple, "backend").compile_to_assembly(module, target, context)
    return text


def host_loading() -> ModuleType:
    """Return what the in-process linker must know of this machine."""
    triple = host_triple()
    if triple not in _FOLDERS:
        raise CompileError(
            "running code in this process needs Linux on x86-64 or AArch64, Windows on x86-64 or "
            f"macOS on Apple silicon, not {triple}"
        )
    return _module(triple, "loading")


def _module(triple: str, part: str) -> ModuleType:
    name = f"saphir.targets.{_FOLDERS[triple]}.{part}"
    __import__(name)
    return sys.modules[name]
