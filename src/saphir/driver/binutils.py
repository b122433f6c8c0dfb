"""Linking with the system's `ld`, and assembling `.s` files with its `as`."""

from __future__ import annotations

import os
import re
import shlex
import subprocess
import tempfile

from saphir.driver.toolchain import Toolchain
from saphir.support.diagnostics import CompileError, Diagnostics

_STATIC_PIE = ["-static", "-pie", "--no-dynamic-linker", "-z", "text"]
# For each kind of output: its flags, the C library's start file, and libgcc's first and last.
_KINDS = {
    "pie": (["-pie"], "Scrt1.o", "crtbeginS.o", "crtendS.o"),
    "no-pie": ([], "crt1.o", "crtbegin.o", "crtend.o"),
    "static": (["-static"], "crt1.o", "crtbeginT.o", "crtend.o"),
    "static-pie": (_STATIC_PIE, "rcrt1.o", "crtbeginS.o", "crtendS.o"),
    "shared": (["-shared"], "", "crtbeginS.o", "crtendS.o"),
}
_LONGEST_COMMAND = 100_000  # In characters. A longer one goes into a response file.


def link(
    kind: str,
    arguments: list[str],
    objects: dict[int, bytes],
    diagnostics: Diagnostics,
    tools: Toolchain,
) -> bytes | None:
    """Link files, libraries and flags in the order given, and return the output's contents.

    Where `objects` has an entry for an argument's index, that argument is its source's name.
    There is no output if the linker only answered a question, such as `--version`.
    """
    before, after = _surroundings(kind, tools)
    with tempfile.TemporaryDirectory(prefix="saphir-") as folder:
        names = {}
        arguments = arguments.copy()
        for index, data in objects.items():
            path = _write(folder, f"{index}.o", data)
            names[path], arguments[index] = arguments[index], path
        if sum(map(len, arguments)) > _LONGEST_COMMAND:
            escaped = [re.sub(r"""[\s\\"']""", r"\\\g<0>", word) for word in arguments]
            arguments = ["@" + _write(folder, "arguments", os.fsencode("\n".join(escaped)))]
        command = [*tools.linker, *before, *arguments, *after]
        return _run(command, folder, names, diagnostics, tools, "linking")


def _surroundings(kind: str, tools: Toolchain) -> tuple[list[str], list[str]]:
    """Return what the linker gets before and after the user's own arguments."""
    after = [f"-L{folder}" for folder in tools.library_folders()]
    if kind == "r":
        return ["-r"], after
    flags, start, first, last = _KINDS[kind]
    # Labels in the symbol table would take a function's place in profiles and backtraces.
    before = ["--discard-locals", "--eh-frame-hdr", "--build-id", "--as-needed", *flags]
    if kind in ("pie", "no-pie"):
        before += ["-dynamic-linker", tools.dynamic_linker]
    if not tools.modes & {"-nostdlib", "-nodefaultlibs"}:
        libc = [] if "-nolibc" in tools.modes else ["-lc"]
        if kind.startswith("static") or "-static-libgcc" in tools.modes:
            after += ["--start-group", "-lgcc", "-lgcc_eh", *libc, "--end-group"]
        else:
            after += ["-lgcc", "--as-needed", "-lgcc_s", *libc, "-lgcc"]
    if not tools.modes & {"-nostdlib", "-nostartfiles"}:
        libc_folder, libgcc_folder = tools.libc_folder(), tools.libgcc_folder()
        before += [f"{libc_folder}/{start}"] if start else []
        before += [f"{libc_folder}/crti.o", f"{libgcc_folder}/{first}"]
        after += [f"{libgcc_folder}/{last}", f"{libc_folder}/crtn.o"]
    return before, after


def assemble(
    path: str, diagnostics: Diagnostics, tools: Toolchain, text: bytes | None = None
) -> bytes:
    """Assemble the file, or `text` in its name."""
    with tempfile.TemporaryDirectory(prefix="saphir-") as folder:
        given = path if text is None else _write(folder, "input.s", text)
        data = _run(
            [*tools.assembler, given], folder, {given: path}, diagnostics, tools, "assembling"
        )
    if data is None:
        raise CompileError(f"the assembler made no object of {path}")
    return data


def _write(folder: str, name: str, data: bytes) -> str:
    path = os.path.join(folder, name)
    try:
        with open(path, "wb") as file:
            file.write(data)
    except OSError as error:
        raise CompileError(f"cannot write to {os.path.dirname(folder)}: {error.strerror}") from None
    return path


def _run(
    command: list[str],
    folder: str,
    names: dict[str, str],
    diagnostics: Diagnostics,
    tools: Toolchain,
    activity: str,
) -> bytes | None:
    """Run a tool, and pass on what it says with our temporary files called by their `names`."""
    output = os.path.join(folder, "output")
    command = [*command, "-o", output]
    if "-v" in tools.modes:
        diagnostics.warnings.append(" " + shlex.join(command))
    try:
        finished = subprocess.run(command, stderr=subprocess.PIPE, check=False)
    except FileNotFoundError:
        message = f"cannot find `{command[0]}`; install the Debian package {tools.package}"
        raise CompileError(message) from None
    messages = os.fsdecode(finished.stderr).rstrip()
    for path, name in names.items():
        messages = messages.replace(path, name)
    if messages:
        diagnostics.warnings.append(messages)
    if finished.returncode != 0:
        raise CompileError(f"{activity} failed")
    if not os.path.exists(output):
        return None
    with open(output, "rb") as file:
        return file.read()
