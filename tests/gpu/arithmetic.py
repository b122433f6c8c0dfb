"""What GPU instructions compute, on unsigned bit patterns. It shares no code with the compiler.

A type is a letter and a width, such as "s32". `operation` and `conversion` return functions.
"""

import ctypes
import functools
import math
import operator
import struct

import numpy

_LIBM = ctypes.CDLL("libm.so.6")
for _routine, _type in ((_LIBM.fma, ctypes.c_double), (_LIBM.fmaf, ctypes.c_float)):
    _routine.argtypes, _routine.restype = [_type] * 3, _type


class Fault(Exception):
    """The program did what a device would refuse, or leave undefined."""


def reader(type):
    bits = int(type[1:])
    mask, half = (1 << bits) - 1, 1 << bits - 1
    if type[0] == "f":
        unpack = struct.Struct("<f" if bits == 32 else "<d").unpack
        return lambda pattern: unpack(pattern.to_bytes(bits // 8, "little"))[0]
    if type[0] == "s":
        return lambda pattern: (pattern + half & mask) - half
    return lambda pattern: pattern & mask


def writer(type):
    if type == "f32":
        return lambda x: int.from_bytes(bytes(ctypes.c_float(x)), "little")
    if type == "f64":
        return lambda x: int.from_bytes(struct.pack("<d", x), "little")
    mask = (1 << int(type[1:])) - 1
    return lambda number: number & mask


def _quotient(a, b):
    if b == 0:
        raise Fault("division by zero")
    return abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)


def _divide(a, b):
    return a / b if b else a * math.copysign(math.inf, b)


def _whole(how):
    return lambda x: math.copysign(how(x), x) if math.isfinite(x) else x


def _ignoring_nan(choose):
    return lambda a, b: b if a != a else a if b != b else choose(a, b)


_COMMON = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "neg": operator.neg,
    "abs": abs,
}
_FLOAT = _COMMON | {
    "div": _divide,
    "rcp": lambda x: _divide(1.0, x),
    "sqrt": lambda x: math.sqrt(x) if x >= 0 else math.nan,
    "min": _ignoring_nan(min),
    "max": _ignoring_nan(max),
    "floor": _whole(math.floor),
    "ceil": _whole(math.ceil),
    "trunc": _whole(math.trunc),
    "rint": _whole(round),
}
_INTEGER = _COMMON | {
    "div": _quotient,
    "rem": lambda a, b: a - _quotient(a, b) * b,
    "mad": lambda a, b, c: a * b + c,
    "min": min,
    "max": max,
    "and": operator.and_,
    "or": operator.or_,
    "xor": operator.xor,
    "not": operator.invert,
    "mov": lambda a: a,
    "exch": lambda old, new: new,
    "cas": lambda old, expected, new: new if old == expected else old,
    "popcount": int.bit_count,
}


@functools.cache
def operation(name, type):
    read, write, bits = reader(type), writer(type), int(type[1:])
    if type[0] == "f":
        compute = (_LIBM.fma if bits == 64 else _LIBM.fmaf) if name == "fma" else _FLOAT[name]
    elif name == "mulhi":
        return lambda a, b: write(read(a) * read(b) >> bits)
    elif name in ("shl", "shr"):  # The caller wraps the count, if its language does.
        shift = operator.lshift if name == "shl" else operator.rshift
        return lambda a, count: write(shift(read(a), min(count & 0xFFFFFFFF, bits)))
    else:
        compute = _INTEGER[name]
    return lambda *patterns: write(compute(*map(read, patterns)))


@functools.cache
def comparison(name, type):
    """A name that ends in `u` is also true if either float is a NaN."""
    read = reader(type)
    if name in ("nan", "num"):
        return lambda a, b: int(math.isnan(read(a)) or math.isnan(read(b))) ^ (name == "num")
    test, if_unordered = getattr(operator, name[:2]), int(name.endswith("u"))

    def compare(a, b):
        a, b = read(a), read(b)
        return if_unordered if a != a or b != b else int(test(a, b))

    return compare


@functools.cache
def conversion(to, source, rounding, register_bits):
    """An integer result is extended to the register. `rounding` names a float operation."""
    read, write = reader(source), writer(to)
    to_whole = _FLOAT[rounding] if rounding else float
    if to == "f32" and source[0] != "f":  # By way of a double, it would be rounded twice.
        exact = numpy.int64 if source[0] == "s" else numpy.uint64
        return lambda pattern: write(float(exact(read(pattern)).astype(numpy.float32)))
    if to[0] == "f":
        return lambda pattern: write(to_whole(read(pattern)))
    narrow, extend, bits = reader(to), writer(f"u{register_bits}"), int(to[1:])
    if source[0] != "f":
        return lambda pattern: extend(narrow(read(pattern)))
    lowest = -(1 << bits - 1) if to[0] == "s" else 0

    def to_integer(pattern):
        whole = to_whole(read(pattern))
        if not lowest <= whole < lowest + (1 << bits):
            raise Fault(f"{whole} does not fit {to}, and devices differ in what that gives")
        return extend(int(whole))

    return to_integer
