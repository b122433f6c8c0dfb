"""Random nests compute the same when they are rearranged as at -O0, to the last bit."""

import ctypes
import math
import struct

from saphir.driver.stages import compile_object, optimized_module
from saphir.ir.interpreter import Interpreter
from saphir.runtime.loader import load
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64
from tests.helpers import needs_avx2
from tests.opt.random_blocks import TYPES
from tests.opt.random_nests import RandomNest

TARGET = X86_64("x86-64-v3")
SIGNATURE = ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_void_p] * 3, *[ctypes.c_int] * 3)


def checking(level, wrap_signed=False):
    options = Options(level=level, march="x86-64-v3", verify=True)
    options.statistics = True
    options.wrap_signed = wrap_signed
    return Context(options)


def write(folder, nests):
    path = folder / "nests.c"
    path.write_text("".join(nest.source for nest in nests))
    return str(path)


def is_same(nest, expected, actual):
    """Which NaN an operation gives is not specified."""
    if expected == actual:
        return True
    numbers = [
        [result, *[item for (item,) in struct.iter_unpack(TYPES[nest.type], memory)]]
        for result, memory in (expected, actual)
    ]
    return all(a == b or (math.isnan(a) and math.isnan(b)) for a, b in zip(*numbers, strict=True))


def execute(library, nest, contents, call):
    offsets, *sizes = call
    buffer = ctypes.create_string_buffer(contents, len(contents))
    pointers = [ctypes.addressof(buffer) + offset for offset in offsets]
    return SIGNATURE(library.address(nest.name))(*pointers, *sizes), buffer.raw


def interpret(interpreter, nest, contents, call):
    offsets, *sizes = call
    buffer = interpreter.allocate(contents)
    pattern = interpreter.call(nest.name, *[buffer + offset for offset in offsets], *sizes)
    (result,) = struct.unpack("d", struct.pack("Q", pattern))
    return result, interpreter.read(buffer, len(contents))


def compare(run, plain, optimized, nest, calls):
    contents = nest.memory()
    for call in calls:
        outcomes = [run(code, nest, contents, call) for code in (plain, optimized)]
        assert is_same(nest, *outcomes), f"offsets, n, m, w = {call} in\n{nest.source}"


def changes(context):
    counters = context.diagnostics.counters
    steps = ("interchange", "distribute", "unroll-and-jam")
    return {event: count for (origin, event), count in counters.items() if origin in steps}


def check_native(seeds, folder, wrap_signed=False):
    nests = [RandomNest(seed) for seed in seeds]
    path, context = write(folder, nests), checking(2, wrap_signed)
    plain, optimized = (load([compile_object(path, TARGET, c)], []) for c in (checking(0), context))
    for nest in nests:
        compare(execute, plain, optimized, nest, nest.calls())
    return changes(context)


@needs_avx2
def test_natively(tmp_path):
    counts = check_native(range(45), tmp_path)
    assert counts["loops interchanged"] >= 3
    assert counts["loops unrolled and jammed"] >= 2
    assert counts["loops distributed"] >= 1


@needs_avx2
def test_natively_when_signed_arithmetic_wraps(tmp_path):
    assert check_native(range(1000, 1016), tmp_path, wrap_signed=True)


def test_no_undefined_behaviour_is_added(tmp_path):
    nests = [RandomNest(seed) for seed in range(2000, 2060)]
    nests = [nest for nest in nests if " k = " not in nest.source][:16]
    path, context = write(tmp_path, nests), checking(2)
    plain, optimized = (
        Interpreter(optimized_module(path, TARGET, c)) for c in (checking(0), context)
    )
    for nest in nests:
        compare(interpret, plain, optimized, nest, [nest.calls()[index] for index in (0, 3, 6)])
    assert changes(context)
