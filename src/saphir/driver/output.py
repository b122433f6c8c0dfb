"""Writing output files so that a failure loses nothing."""

from __future__ import annotations

import os
import sys

from saphir.support.diagnostics import CompileError

STANDARD_OUTPUT = "-"


def check_outputs(outputs: list[str], inputs: list[str]) -> None:
    """Refuse, before any work is done, outputs that would destroy an input or each other."""
    identities = {_identity(path) for path in inputs if os.path.isfile(path)}
    seen = set()
    for path in outputs:
        if path == STANDARD_OUTPUT:
            continue
        if os.path.isfile(path) and _identity(path) in identities:
            raise CompileError(f"the output {path} is also an input")
        if path in seen:
            raise CompileError(f"two inputs would both be compiled to {path}")
        seen.add(path)


def _identity(path: str) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino


def write_output(path: str, data: bytes, is_executable: bool = False) -> None:
    """Write all of `data` to `path`, or leave what was there."""
    try:
        if path in (STANDARD_OUTPUT, "/dev/stdout"):
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
        elif os.path.exists(path) and (not os.path.isfile(path) or _is_descriptor(path)):
            # Devices and pipes are written to, never replaced.
            with open(path, "ab") as file:
                file.write(data)
        else:
            _replace(os.path.realpath(path), data, 0o777 if is_executable else 0o666)
    except BrokenPipeError:
        raise
    except OSError as error:
        name = "standard output" if path == STANDARD_OUTPUT else path
        raise CompileError(f"cannot write {name}: {error.strerror}") from None


def _is_descriptor(path: str) -> bool:
    """Does the path name a file that is open already, as /dev/fd/3 does?"""
    return os.path.abspath(path).startswith(("/dev/std", "/dev/fd/", "/proc/self/fd/"))


def _replace(path: str, data: bytes, mode: int) -> None:
    temporary = os.path.join(os.path.dirname(path), f".saphir-{os.urandom(8).hex()}")
    descriptor = os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise
