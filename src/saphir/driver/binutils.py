"""Linking with the system's `ld`, and assembling `.s` files with its `as`."""

from __future__ import annotations

import glob
import os
import re
import subprocess
import tempfile

from saphir.support.diagnostics import CompileError, Diagnostics

_DYNAMIC_LINKER = "/lib64/ld-linux-x86-64.so.2"
# Where Debian, Fedora and Arch keep the C library, and the run-time support that comes with gcc.
LIBC_FOLDERS = ["/usr/lib/x86_64-linux-gnu", "/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"]
LIBGCC_FOLDERS = "/usr/lib*/gcc/x86_64-*linux*/*"

# For each kind of output: its flags, the C library's start file, and libgcc's first and last.
_KINDS = {
    "pie": (["-pie", "-dynamic-linker", _DYNAMIC_LINKER], "Scrt1.o", "crtbeginS.o", "crtendS.o"),
    "no-pie": (["-dynamic-linker", _DYNAMIC_LINKER], "crt1.o", "crtbegin.o", "crtend.o"),
    "static": (["-static"], "crt1.o", "crtbeginT.o", "crtend.o"),
    "shared": (["-shared"], "", "crtbeginS.o", "crtendS.o"),
}
_STATIC_LIBRARIES = ["--start-group", "-lgcc", "-lgcc_eh", "-lc", "--end-group"]
_DYNAMIC_LIBRARIES = ["-lgcc", "--as-needed", "-lgcc_s", "-lc", "-lgcc"]


def link(
    kind: str, arguments: list[str], objects: dict[int, bytes], diagnostics: Diagnostics
) -> bytes:
    """Link files, libraries and flags in the order given, and return the output's contents.

    Where `objects` has an entry for an argument's index, that argument is its source's name.
    """
    flags, start, first, last = _KINDS[kind]
    libc, libgcc = _libc_folder(), _libgcc_folder()
    with tempfile.TemporaryDirectory(prefix="saphir-") as folder:
        names = {}
        arguments = arguments.copy()
        for index, data in objects.items():
            path = os.path.join(folder, f"{index}.o")
            with open(path, "wb") as file:
                file.write(data)
            names[path], arguments[index] = arguments[index], path
        command = ["ld", "-m", "elf_x86_64", "--eh-frame-hdr", "--build-id", "--as-needed", *flags]
        command += [f"{libc}/{start}"] if start else []
        command += [f"{libc}/crti.o", f"{libgcc}/{first}", *arguments, f"-L{libgcc}", f"-L{libc}"]
        command += _STATIC_LIBRARIES if kind == "static" else _DYNAMIC_LIBRARIES
        command += [f"{libgcc}/{last}", f"{libc}/crtn.o"]
        return _run(command, folder, names, diagnostics)


def assemble(path: str, diagnostics: Diagnostics) -> bytes:
    with tempfile.TemporaryDirectory(prefix="saphir-") as folder:
        return _run(["as", "--64", path], folder, {}, diagnostics)


def _run(command: list[str], folder: str, names: dict[str, str], diagnostics: Diagnostics) -> bytes:
    """Run a tool, and pass on what it says with our temporary files called by their `names`."""
    tool = command[0]
    output = os.path.join(folder, "output")
    try:
        finished = subprocess.run([*command, "-o", output], stderr=subprocess.PIPE, check=False)
    except FileNotFoundError:
        raise CompileError(f"cannot find `{tool}`; install the Debian package binutils") from None
    messages = os.fsdecode(finished.stderr).rstrip()
    for path, name in names.items():
        messages = messages.replace(path, name)
    if messages:
        diagnostics.warnings.append(messages)
    if finished.returncode != 0 or not os.path.exists(output):
        raise CompileError(f"{'linking' if tool == 'ld' else 'assembling'} failed")
    with open(output, "rb") as file:
        return file.read()


def _libc_folder() -> str:
    for folder in LIBC_FOLDERS:
        if os.path.exists(f"{folder}/crti.o"):
            return folder
    raise CompileError("cannot find the start file crti.o; install the Debian package libc6-dev")


def _libgcc_folder() -> str:
    folders = [os.path.dirname(path) for path in glob.glob(f"{LIBGCC_FOLDERS}/crtbeginS.o")]
    if not folders:
        raise CompileError(
            "cannot find the start file crtbeginS.o; install the Debian package gcc, "
            "or only its libgcc-*-dev"
        )
    return max(sorted(folders), key=_version)


def _version(folder: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", os.path.basename(folder))]
