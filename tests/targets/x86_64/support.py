"""Drives the assembler and the listing alike, and reads what GNU binutils make of them."""

import platform
import shutil
import struct
import subprocess

import pytest

from saphir.ir.module import EXTERNAL, Function, Variable
from saphir.ir.types import Signature
from saphir.targets.x86_64.instructions import FORMS

needs_binutils = pytest.mark.skipif(
    platform.machine() != "x86_64" or not all(map(shutil.which, ("as", "objdump", "readelf"))),
    reason="GNU binutils for x86-64 are not installed",
)


def run(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr[:2000]) == (0, "")
    return done.stdout


def gnu_assemble(text, path):
    source = path.with_suffix(".s")
    source.write_text(text, encoding="utf-8")
    run("as", source, "-o", path)
    return path


def section_bytes(path, name):
    image = path.read_bytes()
    (table,) = struct.unpack_from("<Q", image, 40)
    count, names = struct.unpack_from("<HH", image, 60)
    headers = [struct.unpack_from("<IIQQQQ", image, table + 64 * n) for n in range(count)]
    for name_offset, _, _, _, offset, size in headers:
        if image.startswith(name.encode() + b"\0", headers[names][4] + name_offset):
            return image[offset : offset + size]
    raise KeyError(name)


def function(module, name, linkage=EXTERNAL, *attributes):
    """Add a function that counts as defined. Its code is up to the caller."""
    result = Function(name, Signature(()), linkage)
    result.attributes.update(attributes)
    result.new_entry()
    module.add(result)
    return result


def variable(module, name, data, linkage=EXTERNAL, size=None, align=8, **fields):
    result = Variable(name, linkage, len(data or b"") if size is None else size, align)
    result.data = data
    for field, value in fields.items():
        setattr(result, field, value)
    module.add(result)
    return result


def emit(out, *instructions):
    for name, *operands in instructions:
        out.emit(FORMS[name], *operands)


def define(out, symbol, *instructions):
    out.begin_function(symbol)
    emit(out, *instructions)
    out.end_function()
    return symbol
