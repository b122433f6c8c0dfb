"""Masked and indexed accesses agree with the interpreter, and stay off a guard page."""

import ctypes
import itertools
import mmap
import random

import pytest

from saphir.ir.interpreter import Interpreter, UndefinedBehaviour
from saphir.ir.parser import parse_module
from saphir.ir.types import F32, F64, I8, I16, I32, I64
from saphir.support.location import Source
from tests.targets.x86_64.expressions import run_natively
from tests.targets.x86_64.test_vectors import counts_for, every_level

# %data is an array that ends at the guard page. At %work lie a byte for each lane of the mask,
# then the indices, and then the vector that is stored or was loaded.
INDICES, VECTOR, WORK = 64, 64 + 512, 64 + 1024
KERNEL = """
func @f{number}(ptr %data, ptr %work) {{
  %bytes = load i8x{lanes} %work
  %mask = ne i8x{lanes} %bytes, 0
  %p = ptradd %work, 64
  %indices = load {index}x{lanes} %p
  %q = ptradd %work, 576
  %x = load {lane}x{lanes} %q
  {access}
  store {lane}x{lanes} %q, {result}
  return
}}
"""
ACCESSES = [
    "%y = masked_load {type} %data, {mask}",
    "masked_store {type} %data, {mask}, %x",
    "%y = gather {type} %data, {mask}, %indices, {scale}",
    "scatter {type} %data, {mask}, %indices, {scale}, %x",
]


def parse(text):
    return parse_module(Source("test.sir", "sir 1\n" + text))


@pytest.fixture(scope="module")
def guard():
    """The address of a page that cannot be touched, after one that can."""
    pages = mmap.mmap(-1, 2 * mmap.PAGESIZE)
    address = ctypes.addressof(ctypes.c_char.from_buffer(pages)) + mmap.PAGESIZE
    assert ctypes.CDLL(None).mprotect(ctypes.c_void_p(address), mmap.PAGESIZE, 0) == 0
    yield address


def cases(rng, march):
    """Yield the text, the lane, the index, and a mask and the indices that stay within `length`."""
    for lane, access in itertools.product([I8, I16, I32, I64, F32, F64], ACCESSES):
        for lanes in {*counts_for(rng, march, max(lane.bits, 16)), 2}:
            index, scale = rng.choice([I32, I64]), rng.choice([1, lane.size, lane.size])
            kind = rng.choice(["variable", "variable", "constant", "full"])
            length = lanes if kind == "full" else rng.randrange(1, lanes + 1)
            on = [n < length and (kind == "full" or rng.random() < 0.7) for n in range(lanes)]
            mask = f"<{', '.join(str(bit).lower() for bit in on)}>" * (kind != "variable")
            line = access.format(type=f"{lane}x{lanes}", mask=mask or "%mask", scale=scale)
            fields = {"lanes": lanes, "lane": lane, "index": index, "access": line}
            fields["result"] = "%y" if "%y" in line else "%x"
            last = (length - 1) * lane.size // scale
            indices = [rng.randint(-8, last) if bit else last + 64 for bit in on]
            yield fields, length * lane.size, on, indices


@every_level
def test_lanes_that_are_off_touch_nothing(march, guard):
    rng = random.Random(march)
    chosen = list(cases(rng, march))
    text = "".join(KERNEL.format(number=n, **case[0]) for n, case in enumerate(chosen))
    interpreter, library = Interpreter(parse(text)), run_natively(parse(text), march)
    for number, (fields, size, on, indices) in enumerate(chosen):
        work, data = bytearray(rng.randbytes(WORK)), rng.randbytes(64 + size)
        packed = b"".join(n.to_bytes(fields["index"].size, "little", signed=True) for n in indices)
        work[: len(on)], work[INDICES : INDICES + len(packed)] = bytes(on), packed
        their_data, their_work = interpreter.allocate(data), interpreter.allocate(bytes(work))
        interpreter.call(f"f{number}", their_data + 64, their_work)

        our_work = ctypes.create_string_buffer(bytes(work), WORK)
        ctypes.memmove(guard - len(data), data, len(data))
        signature = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)
        signature(library.address(f"f{number}"))(guard - size, our_work)
        assert our_work.raw == interpreter.read(their_work, WORK), fields
        expected = interpreter.read(their_data, len(data))
        assert ctypes.string_at(guard - len(data), len(data)) == expected, fields


FIND_ZERO = """
func @find(ptr %p) -> i64 {
  %bytes = page_load i8x64 %p
  %zeros = eq i8x64 %bytes, 0
  %bits = mask_bits i64 %zeros
  %first = ctz i64 %bits
  return %first
}
"""


@every_level
def test_a_page_load_reaches_the_end_of_the_page(march, guard):
    library = run_natively(parse(FIND_ZERO), march)
    find = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(library.address("find"))
    for place in (0, 17, 63):
        ctypes.memmove(guard - 64, b"x" * place + b"\0" * (64 - place), 64)
        assert find(guard - 64) == place


def test_a_page_load_may_leave_its_object_but_not_miss_it():
    interpreter = Interpreter(parse(FIND_ZERO + 'var @text align 64 = "abc\\00"'))
    text = interpreter.address_of("text")
    assert interpreter.call("find", text) == 3
    with pytest.raises(UndefinedBehaviour, match="not aligned"):
        interpreter.call("find", text + 1)
    with pytest.raises(UndefinedBehaviour, match="out of the bounds"):
        interpreter.call("find", text + 64)


@every_level
def test_vectors_and_masks_survive_pressure_and_calls(march):
    """More of each are live around a loop with a call than there are registers for."""
    count = 10
    each = range(count)
    params = ", ".join(f"i1x16 %m{n}, i32x16 %v{n}" for n in each)
    lines = ["func @nothing() noinline {", "return", "}", "func @f(ptr %p) {"]
    lines += ["%x = load i32x16 %p", "%low = shuffle i32x4 %x, %x, <0, 1, 2, 3>"]
    lines += [f"%c{n} = slt i32x16 %x, {n * 20 - 100}" for n in each]
    lines += [f"jump loop(0, %low, {', '.join(f'%c{n}, {n}' for n in each)})"]
    lines += [f"loop(i32 %i, i32x4 %part, {params}):", "call @nothing()"]
    for n in each:
        lines += [f"%s{n} = select i32x16 %m{n}, %x, %v{n - 1 if n else count - 1}"]
        lines += [f"%w{n} = add i32x16 %s{n}, %v{n}", f"%k{n} = xor i1x16 %m{n}, %c{n // 2}"]
    rotated = ", ".join(f"%k{(n + 1) % count}, %w{n}" for n in each)
    lines += ["%half = shuffle i32x4 %w0, %w0, <0, 1, 2, 3>", "%j = add i32 %i, 1"]
    lines += ["%more = slt i32 %j, 12", f"branch %more, loop(%j, %half, {rotated}), done", "done:"]
    lines += [f"store i32x16 %p, %w{count - 1}", "store i32x4 %p, %part", "return", "}"]
    text = "\n".join(lines)

    rng = random.Random(1)
    data = b"".join(rng.randint(-110, 110).to_bytes(4, "little", signed=True) for _ in range(16))
    interpreter, library = Interpreter(parse(text)), run_natively(parse(text), march)
    theirs, ours = interpreter.allocate(data), ctypes.create_string_buffer(data, len(data))
    interpreter.call("f", theirs)
    ctypes.CFUNCTYPE(None, ctypes.c_void_p)(library.address("f"))(ours)
    assert ours.raw == interpreter.read(theirs, len(data))
