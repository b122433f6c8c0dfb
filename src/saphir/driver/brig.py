"""For `-foffload=hsa`: has HSAILasm and gccbrig turn HSAIL into code for this processor."""

from __future__ import annotations

import os
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

from saphir.codegen.gpu.model import DeviceCode
from saphir.support.diagnostics import CompileError

# A device's variable may share its name with the host's, and must not be bound to that.
_FLAGS = ["-ffp-contract=off", "-fPIC", "-shared", "-Wl,-Bsymbolic"]


def finalize(code: DeviceCode) -> bytes:
    """Return a shared library, and give each kernel the sizes of memory that gccbrig chose."""
    assembler = _find(("HSAILasm",), "hsail-tools")
    compiler = _find(("gccbrig", "gccbrig-11"), "gccbrig-11")
    with tempfile.TemporaryDirectory(prefix="saphir-") as folder:
        Path(folder, "kernels.hsail").write_text(code.text, encoding="utf-8")
        _run([assembler, "kernels.hsail", "-o", "kernels.brig"], folder)
        # gccbrig's optimizer can lose the operand of an atomic update that follows a barrier, and
        # it changes the result of one random layout in 200.
        _run([compiler, "-O0", *_FLAGS, "kernels.brig", "-o", "kernels.so"], folder)
        dumps = [f"--dump-section=phsa.desc.{k.symbol}={k.symbol}" for k in code.kernels.values()]
        _run([_find(("objcopy",), "binutils"), *dumps, "kernels.so", "unused.so"], folder)
        for kernel in code.kernels.values():
            descriptor = Path(folder, kernel.symbol).read_bytes()
            kernel.group_bytes, kernel.private_bytes = struct.unpack_from("<x2I", descriptor)
        return Path(folder, "kernels.so").read_bytes()


def _find(names: tuple[str, ...], package: str) -> str:
    for name in names:
        if path := shutil.which(name):
            return os.path.abspath(path)
    raise CompileError(f"-foffload=hsa needs `{names[0]}`; install the Debian package {package}")


def _run(command: list[str], folder: str) -> None:
    finished = subprocess.run(command, cwd=folder, capture_output=True, check=False)
    if finished.returncode != 0:
        messages = os.fsdecode(finished.stdout + finished.stderr).rstrip()
        raise CompileError(f"{os.path.basename(command[0])} failed on the kernels:\n{messages}")
