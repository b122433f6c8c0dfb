"""Builds programs for AArch64, and runs them under qemu-user."""

import struct
import subprocess
import tempfile
from pathlib import Path

import pytest

from saphir.ir.verifier import verify_module
from saphir.objects.elf import write_elf
from saphir.support.options import Context, Options
from saphir.targets import AARCH64_LINUX, compile_to_object
from saphir.targets.aarch64.target import AArch64
from tests.helpers import saphir
from tools.machines import Machine

ARM = Machine(AARCH64_LINUX)
needs_arm = pytest.mark.skipif(
    bool(ARM.missing_tools()), reason="qemu-user or gcc-aarch64-linux-gnu is not installed"
)

_DRIVER = """
#include <stdio.h>
void {declarations};
static void (*functions[])(char *) = {{{names}}};
int main(void) {{
    static char memory[{size}];
    for (int number; fread(&number, 4, 1, stdin) && fread(memory, sizeof memory, 1, stdin);) {{
        functions[number](memory);
        fwrite(memory, sizeof memory, 1, stdout);
    }}
}}
"""


def tool(name):
    return ARM.gcc.replace("gcc", name)


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, timeout=120, **options)
    assert done.returncode == 0, (done.returncode, done.stdout[-500:], done.stderr[:2000])
    return done.stdout


def compile_c(folder, text, *flags, output="program"):
    (folder / "main.c").write_text(text)
    built = saphir("cc", *ARM.flags, "main.c", *flags, "-o", output, cwd=folder)
    assert built.returncode == 0, built.stderr.decode(errors="replace")
    return folder / output


def output_of(folder, text, *flags):
    return run(*ARM.runner, compile_c(folder, text, *flags), cwd=folder).decode()


def run_each(module, march, level, cases):
    """Call function number n of the module on a copy of each (n, bytes), and return the copies."""
    verify_module(module)
    names, size = list(module.symbols), len(cases[0][1])
    obj = compile_to_object(module, AArch64(march), Context(Options(level, march, verify=True)))
    declarations = ", ".join(f"{name}(char *)" for name in names)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "trees.o").write_bytes(write_elf(obj))
        driver = _DRIVER.format(declarations=declarations, names=", ".join(names), size=size)
        (folder / "main.c").write_text(driver)
        run(ARM.gcc, "main.c", "trees.o", "-lm", "-o", "program", cwd=folder)
        given = b"".join(struct.pack("<i", number) + data for number, data in cases)
        output = run(*ARM.runner, folder / "program", input=given)
    return [output[start : start + size] for start in range(0, len(output), size)]
