"""Where the linker, the assembler and the libraries for a target are."""

from __future__ import annotations

import glob
import os
import re

from saphir.support.diagnostics import CompileError
from saphir.support.options import Options
from saphir.systems import host_triple
from saphir.targets import AARCH64_LINUX, X86_64_LINUX, chosen_triple

# By triple: ld's emulation, the dynamic linker, flags for `as`, and Debian's name for the CPU.
_MACHINES = {
    X86_64_LINUX: ("elf_x86_64", "/lib64/ld-linux-x86-64.so.2", ["--64"], "amd64"),
    AARCH64_LINUX: ("aarch64linux", "/lib/ld-linux-aarch64.so.1", [], "arm64"),
}


class Toolchain:
    """`linker` and `assembler` start a command, and `package` is the Debian package of both."""

    def __init__(self, options: Options) -> None:
        triple = chosen_triple(options)
        emulation, self.dynamic_linker, assembler_flags, cpu = _MACHINES[triple]
        is_foreign = triple != host_triple()
        prefix = f"{triple}-" if is_foreign else ""
        self.linker = [prefix + "ld", "-m", emulation]
        if triple == AARCH64_LINUX:  # That processor can get an `adrp` wrong at the end of a page.
            self.linker.append("--fix-cortex-a53-843419")
        self.assembler = [prefix + "as", *assembler_flags]
        self.package = "binutils-" + triple.replace("_", "-") if is_foreign else "binutils"
        self.modes: set[str] = set()  # gcc's flags, such as `-nostdlib` and `-v`.
        self._first_folders: list[str] = []
        self._cross = f"-{cpu}-cross" if is_foreign else ""

        # Where Debian, Fedora and Arch keep the C library, and the support that comes with gcc.
        self.libc_folders = [f"/usr/lib/{triple}", f"/lib/{triple}"]
        self.libgcc_folders = [f"/usr/lib*/gcc*/{triple.partition('-')[0]}-*linux*/*"]
        if options.sysroot:
            if not os.path.isdir(options.sysroot):
                raise CompileError(f"the sysroot '{options.sysroot}' is no folder")
            self.linker.append(f"--sysroot={options.sysroot}")
            folders = [*self.libc_folders, "/usr/lib64", "/usr/lib", "/lib"]
            self.libc_folders = [options.sysroot + folder for folder in folders]
            self.libgcc_folders.insert(0, glob.escape(options.sysroot) + self.libgcc_folders[0])
        elif is_foreign:
            self.libc_folders.insert(0, f"/usr/{triple}/lib")
        else:
            self.libc_folders += ["/usr/lib64", "/usr/lib"]

    def prefer(self, folders: list[str], flavour: str) -> None:
        """Look in `folders` first for tools and libraries, and link with `ld.FLAVOUR` if named."""
        self._first_folders = folders
        if flavour:
            self.linker[0] += f".{flavour}"
            self.package = flavour if flavour in ("lld", "mold") else self.package
        for command in (self.linker, self.assembler):
            paths = [os.path.join(folder, command[0]) for folder in folders]
            command[0] = next(filter(os.path.isfile, paths), command[0])

    def library_folders(self) -> list[str]:
        """Where `-l` looks after the folders of `-L`, and before the linker's own."""
        listed = os.environ.get("LIBRARY_PATH", "") if not self._cross else ""
        folders = self._first_folders + [folder for folder in listed.split(os.pathsep) if folder]
        libc = self.libc_folder()
        folders += [self.libgcc_folder(), libc, *filter(os.path.isdir, self.libc_folders)]
        return list(dict.fromkeys(folders))

    def libc_folder(self) -> str:
        for folder in self.libc_folders:
            if os.path.exists(f"{folder}/crti.o"):
                return folder
        raise CompileError(
            f"cannot find the start file crti.o; install the Debian package libc6-dev{self._cross}"
        )

    def libgcc_folder(self) -> str:
        for pattern in self.libgcc_folders:
            folders = [os.path.dirname(path) for path in glob.glob(f"{pattern}/crtbeginS.o")]
            if folders:
                return max(sorted(folders), key=_version)
        raise CompileError(
            "cannot find the start file crtbeginS.o; install the Debian package "
            + (f"libgcc-*-dev{self._cross}" if self._cross else "gcc, or only its libgcc-*-dev")
        )


def _version(folder: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", os.path.basename(folder))]
