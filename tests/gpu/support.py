"""Compiles kernels for each GPU language, and runs them everywhere that they can run.

In C, a function whose name starts with `k_` is a kernel, and a variable whose name starts with
`group_` is in group memory.
"""

import ctypes
import shutil
import struct
import subprocess

import numpy
import pytest

from saphir.driver import stages
from saphir.driver.device import compile_device
from saphir.driver.stages import HSAIL, PTX
from saphir.ir.module import Function, Variable
from saphir.support.options import Context, Options
from tests.gpu.brig import GCCBRIG, BrigProgram
from tests.gpu.hsail_interpreter import HsailProgram
from tests.gpu.ptx_interpreter import PtxProgram
from tests.helpers import needs

PRELUDE = """
int __saphir_thread_index(int), __saphir_group_index(int);
int __saphir_group_size(int), __saphir_group_count(int);
void __saphir_barrier(void);
#define thread __saphir_thread_index
#define barrier __saphir_barrier
#define grid(axis) (__saphir_group_index(axis) * __saphir_group_size(axis) + thread(axis))
#define NOINLINE static __attribute__((noinline))
#line 1
"""

needs_gccbrig = [needs("HSAILasm"), needs(GCCBRIG)]
DEVICES = ["ptx", "hsail", pytest.param("gccbrig", marks=needs_gccbrig)]
_compiled = {}


def compile_kernels(source, language, folder, level=2):
    if (source, language, level) not in _compiled:
        is_ir = source.startswith("sir 1")
        path = folder / ("kernels.sir" if is_ir else "kernels.c")
        path.write_text(source if is_ir else PRELUDE + source)
        options = Options(level, verify=True)
        options.promise_alignment, options.math_errno = True, False
        context = Context(options)
        module = stages.read_module(str(path), stages.make_target(options), context)
        for name, symbol in module.symbols.items():
            if isinstance(symbol, Function) and name.startswith("k_"):
                symbol.attributes.add("kernel")
            elif isinstance(symbol, Variable) and name.startswith("group_"):
                symbol.group = True
        _compiled[source, language, level] = compile_device(module, language, context)
    return _compiled[source, language, level]


def assemble(code, language, folder):
    """Have the language's own assembler accept the text, and return its output."""
    path, output = folder / f"kernels.{language}", folder / f"kernels.{language}.brig"
    path.write_text(code.text)
    command = ["ptxas", "-arch=sm_90", "-O1"] if language == PTX else ["HSAILasm"]
    done = subprocess.run(
        [*command, path, "-o", output], capture_output=True, text=True, timeout=300
    )
    assert (done.returncode, done.stderr) == (0, ""), done.stdout + done.stderr
    return output


def load(source, device, folder, level=2):
    """Return a program for one of the `DEVICES`. It has passed its assembler, if that is here."""
    language = PTX if device == "ptx" else HSAIL
    code = compile_kernels(source, language, folder, level)
    if device == "gccbrig":
        return BrigProgram(assemble(code, language, folder), code.kernels)
    if shutil.which("ptxas" if language == PTX else "HSAILasm"):
        assemble(code, language, folder)
    return (PtxProgram if language == PTX else HsailProgram)(code.text)


def run(program, kernel, groups, size, *arguments):
    """Arrays are passed by address, NumPy's scalars and bytes by value, and an int as an i32."""
    packed = []
    for argument in arguments:
        if isinstance(argument, numpy.ndarray):
            program.allow(argument.ctypes.data, argument.nbytes)
            argument = struct.pack("<Q", argument.ctypes.data)
        elif isinstance(argument, numpy.generic):
            argument = argument.tobytes()
        packed.append(struct.pack("<i", argument) if isinstance(argument, int) else argument)
    axes = [
        (*shape, 1, 1)[:3] if isinstance(shape, tuple) else (shape, 1, 1)
        for shape in (groups, size)
    ]
    program.launch(kernel, *axes, packed)


def on_host(source, folder):
    """Build C with gcc, as the reference."""
    path, library = folder / "host.c", folder / "host.so"
    path.write_text("#define NOINLINE static\n" + source)
    flags = ["-w", "-Wno-packed-bitfield-compat", "-ffp-contract=off", "-fPIC", "-shared"]
    subprocess.run(["gcc", *flags, path, "-o", library, "-lm"], check=True, timeout=120)
    return ctypes.CDLL(str(library))


def aligned(data, align=16):
    """Copy an array to an address that is a multiple of `align`."""
    raw = numpy.zeros(data.nbytes + align, numpy.uint8)
    start = -raw.ctypes.data % align
    copy = raw[start : start + data.nbytes].view(data.dtype).reshape(data.shape)
    copy[...] = data
    return copy
