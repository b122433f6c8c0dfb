"""Linking with the system's `ld`, and assembling `.s` files with its `as`."""

from __future__ import annotations

import os
import subprocess
import tempfile

from saphir.driver.toolchain import Toolchain
from saphir.support.diagnostics import CompileError, Diagnostics

# For each kind of output: its flags, the C library's start file, and libgcc's first and last.
_KINDS = {
    "pie": (["-pie"], "Scrt1.o", "crtbeginS.o", "crtendS.o"),
    "no-pie": ([], "crt1.o", "crtbegin.o", "crtend.o"),
    "static": (["-static"], "crt1.o", "crtbeginT.o", "crtend.o"),
    "shared": (["-shared"], "", "crtbeginS.o", "crtendS.o"),
}
_STATIC_LIBRARIES = ["--start-group", "-lgcc", "-lgcc_eh", "-lc", "--end-group"]
_DYNAMIC_LIBRARIES = ["-lgcc", "--as-needed", "-lgcc_s", "-lc", "-lgcc"]


def link(
    kind: str,
    arguments: list[str],
    objects: dict[int, bytes],
    diagnostics: Diagnostics,
    tools: Toolchain,
) -> bytes:
    """Link files, libraries and flags in the order given, and return the output's contents.

    Where `objects` has an entry for an argument's index, that argument is its source's name.
    """
    flags, start, first, last = _KINDS[kind]
    if kind.endswith("pie"):
        flags = [*flags, "-dynamic-linker", tools.dynamic_linker]
    libc, libgcc = tools.libc_folder(), tools.libgcc_folder()
    with tempfile.TemporaryDirectory(prefix="saphir-") as folder:
        names = {}
        arguments = arguments.copy()
        for index, data in objects.items():
            path = os.path.join(folder, f"{index}.o")
            with open(path, "wb") as file:
                file.write(data)
            names[path], arguments[index] = arguments[index], path
        command = [*tools.linker, "--eh-frame-hdr", "--build-id", "--as-needed", *flags]
        command += [f"{libc}/{start}"] if start else []
        command += [f"{libc}/crti.o", f"{libgcc}/{first}", *arguments, f"-L{libgcc}", f"-L{libc}"]
        command += _STATIC_LIBRARIES if kind == "static" else _DYNAMIC_LIBRARIES
        command += [f"{libgcc}/{last}", f"{libc}/crtn.o"]
        return _run(command, folder, names, diagnostics, tools)


def assemble(path: str, diagnostics: Diagnostics, tools: Toolchain) -> bytes:
    with tempfile.TemporaryDirectory(prefix="saphir-") as folder:
        return _run([*tools.assembler, path], folder, {}, diagnostics, tools)


def _run(
    command: list[str],
    folder: str,
    names: dict[str, str],
    diagnostics: Diagnostics,
    tools: Toolchain,
) -> bytes:
    """Run a tool, and pass on what it says with our temporary files called by their `names`."""
    tool = command[0]
    output = os.path.join(folder, "output")
    try:
        finished = subprocess.run([*command, "-o", output], stderr=subprocess.PIPE, check=False)
    except FileNotFoundError:
        message = f"cannot find `{tool}`; install the Debian package {tools.package}"
        raise CompileError(message) from None
    messages = os.fsdecode(finished.stderr).rstrip()
    for path, name in names.items():
        messages = messages.replace(path, name)
    if messages:
        diagnostics.warnings.append(messages)
    if finished.returncode != 0 or not os.path.exists(output):
        raise CompileError(f"{'linking' if tool.endswith('ld') else 'assembling'} failed")
    with open(output, "rb") as file:
        return file.read()
