import ctypes
import math
import platform
import random
import shutil
import subprocess
from fractions import Fraction

import pytest

from saphir.ir import floats
from saphir.ir.types import F32, F64, F80

TYPES = {F32: "float", F64: "double", F80: "long double"}
SUFFIXES = {F32: "f", F64: "", F80: "l"}


def samples(type, count, seed):
    """Edge cases, then numbers of every size, then numbers near one with sparse bits."""
    rng = random.Random(seed)
    infinity = floats.infinity(type)
    one = floats.from_int(type, 1)
    largest = infinity - 1 if type is not F80 else infinity - (1 << 63) - 1
    patterns = [0, 1, 2, one, one + 1, largest, infinity, floats.nan(type)]
    while len(patterns) < count:
        dense = rng.getrandbits(type.bits - 1)
        sparse = floats.from_ratio(type, (1 << rng.randrange(70)) + rng.randrange(4), 1 << 40)
        patterns += [dense | (1 << 63 if type is F80 else 0), sparse]
    return patterns + [pattern | floats.sign_bit(type) for pattern in patterns]


@pytest.fixture(scope="module")
def hardware(tmp_path_factory):
    """Run an operation on the processor, with operands and result as bit patterns."""
    if shutil.which("gcc") is None or platform.machine() != "x86_64":
        pytest.skip("needs gcc on x86-64")
    source = "#include <math.h>\n"
    for type, name in TYPES.items():
        bodies = {
            "add": "*a + *b",
            "subtract": "*a - *b",
            "multiply": "*a * *b",
            "divide": "*a / *b",
            "square_root": f"sqrt{SUFFIXES[type]}(*a)",
            "fma": f"fma{SUFFIXES[type]}(*a, *b, *c)",
            "compare": "*a < *b ? -1 : *a > *b ? 1 : *a == *b ? 0 : NAN",
        }
        bodies |= {f"from_{other}": f"*({TYPES[other]} *)a" for other in TYPES}
        for operation, body in bodies.items():
            parameters = ", ".join(f"{name} *{p}" for p in "rabc")
            source += f"void {operation}_{type}({parameters}) {{ *r = {body}; }}\n"
    path = tmp_path_factory.mktemp("floats") / "hardware.so"
    command = ["gcc", "-shared", "-fPIC", "-xc", "-", "-o", path, "-lm"]
    subprocess.run(command, input=source, text=True, check=True)
    library = ctypes.CDLL(str(path))

    def run(operation, type, *patterns):
        result = ctypes.create_string_buffer(16)
        library[f"{operation}_{type}"](result, *[p.to_bytes(16, "little") for p in patterns])
        return int.from_bytes(result.raw[: type.size], "little")

    return run


def same(type, a, b):
    return a == b or (floats.is_nan(type, a) and floats.is_nan(type, b))


@pytest.mark.parametrize("type", TYPES, ids=str)
@pytest.mark.parametrize(
    ("operation", "arity"),
    [("add", 2), ("subtract", 2), ("multiply", 2), ("divide", 2), ("square_root", 1), ("fma", 3)],
)
def test_arithmetic_agrees_with_the_processor(hardware, type, operation, arity):
    rng = random.Random(1)
    edges, everything = samples(type, 0, 0), samples(type, 100, 2)
    cases = [[a, b, rng.choice(edges)] for a in edges for b in edges]
    cases += [rng.choices(everything, k=3) for _ in range(300)]
    for case in cases:
        args = case[:arity]
        ours = getattr(floats, operation)(type, *args)
        assert same(type, ours, hardware(operation, type, *args)), [hex(a) for a in args]


@pytest.mark.parametrize("type", TYPES, ids=str)
def test_conversion_and_order_agree_with_the_processor(hardware, type):
    for source in TYPES:
        for pattern in samples(source, 100, 3):
            ours = floats.convert(type, source, pattern)
            assert same(type, ours, hardware(f"from_{source}", type, pattern)), hex(pattern)
    for a in samples(type, 14, 4):
        for b in samples(type, 14, 4):
            order = floats.to_float(type, hardware("compare", type, a, b))
            assert floats.compare(type, a, b) == (None if math.isnan(order) else order)


@pytest.mark.parametrize("type", TYPES, ids=str)
def test_exact_values_round_trip(type):
    for pattern in samples(type, 100, 5):
        if floats.is_finite(type, pattern) and not floats.is_zero(type, pattern):
            assert floats.from_ratio(type, *floats.to_ratio(type, pattern)) == pattern


def test_rounding_happens_once_with_ties_to_even():
    def rounded(number):
        return floats.from_ratio(F32, *number.as_integer_ratio())

    tie = 1 + Fraction(1, 2**24)
    assert rounded(tie) == 0x3F800000
    assert rounded(tie + Fraction(1, 2**80)) == 0x3F800001
    assert rounded(tie + Fraction(1, 2**23)) == 0x3F800002
    assert rounded(Fraction(-1, 2**150)) == 0x80000000
    assert rounded(Fraction(2**128 - 2**103)) == floats.infinity(F32)
    assert floats.from_float(F32, -1e300) == floats.infinity(F32, negative=True)
