import pytest

from saphir.ir import floats, ops
from saphir.ir.ops import IN_RANGE, NSW, NUW
from saphir.ir.semantics import Undefined, evaluate
from saphir.ir.types import F32, F64, I1, I8, I16, I32, I64, vector

NAN = floats.nan(F64)


def double(number):
    return floats.from_float(F64, number)


def on_bytes(name, args, flags=0):
    op = ops.BY_NAME[name]
    type = I1 if op.shape == "int_compare" else I8
    return evaluate(op, type, I8, [arg & 0xFF for arg in args], flags)


@pytest.mark.parametrize(
    ("name", "args", "result"),
    [
        ("add", [200, 100], 44),
        ("sub", [1, 2], -1),
        ("mul", [-3, 50], 106),
        ("smulh", [-3, 100], -2),
        ("umulh", [253, 100], 98),
        ("sdiv", [-7, 2], -3),
        ("srem", [-7, 2], -1),
        ("srem", [7, -2], 1),
        ("udiv", [-7, 2], 124),
        ("urem", [-7, 10], 9),
        ("and", [12, 10], 8),
        ("or", [12, 10], 14),
        ("xor", [12, 10], 6),
        ("shl", [3, 15], 128),
        ("lshr", [-128, 9], 64),
        ("ashr", [-128, 1], -64),
        ("rotl", [0x81, 1], 3),
        ("rotl", [0x81, 8], 0x81),
        ("smin", [-1, 1], -1),
        ("smax", [-1, 1], 1),
        ("umin", [-1, 1], 1),
        ("umax", [-1, 1], -1),
        ("abs", [-5], 5),
        ("abs", [-128], -128),
        ("clz", [0], 8),
        ("clz", [5], 5),
        ("ctz", [0], 8),
        ("ctz", [12], 2),
        ("popcount", [-2], 7),
        ("eq", [1, 1], 1),
        ("ne", [1, 1], 0),
        ("slt", [-1, 0], 1),
        ("sle", [0, -1], 0),
        ("ult", [-1, 0], 0),
        ("ule", [0, -1], 1),
    ],
)
def test_integers(name, args, result):
    assert on_bytes(name, args) == result & 0xFF


@pytest.mark.parametrize(
    ("name", "flags", "fine", "undefined"),
    [
        ("udiv", 0, [1, 1], [1, 0]),
        ("urem", 0, [1, 1], [1, 0]),
        ("sdiv", 0, [-127, -1], [-128, -1]),
        ("srem", 0, [-127, -1], [-128, -1]),
        ("add", NSW, [126, 1], [127, 1]),
        ("add", NUW, [254, 1], [255, 1]),
        ("sub", NSW, [-1, -128], [0, -128]),
        ("sub", NUW, [1, 1], [1, 2]),
        ("mul", NSW, [-64, 2], [64, 2]),
        ("mul", NUW, [85, 3], [86, 3]),
        ("shl", NSW, [-1, 7], [1, 7]),
        ("shl", NUW, [1, 7], [2, 7]),
        ("lshr", IN_RANGE, [1, 7], [1, 8]),
    ],
)
def test_the_edge_of_undefined_behaviour(name, flags, fine, undefined):
    assert on_bytes(name, fine, flags) == on_bytes(name, fine)
    with pytest.raises(Undefined):
        on_bytes(name, undefined, flags)


@pytest.mark.parametrize(
    ("op", "number", "result", "fits"),
    [
        (ops.FPTOSI, -128.9, 0x80, True),
        (ops.FPTOSI, -129.0, 0x80, False),
        (ops.FPTOSI, float("inf"), 127, False),
        (ops.FPTOSI, float("nan"), 0, False),
        (ops.FPTOUI, -0.9, 0, True),
        (ops.FPTOUI, -1.0, 0, False),
        (ops.FPTOUI, 255.9, 255, True),
        (ops.FPTOUI, 256.0, 255, False),
    ],
)
def test_float_to_integer_saturates_unless_flagged(op, number, result, fits):
    assert evaluate(op, I8, F64, [double(number)]) == result
    if fits:
        assert evaluate(op, I8, F64, [double(number)], IN_RANGE) == result
    else:
        with pytest.raises(Undefined):
            evaluate(op, I8, F64, [double(number)], IN_RANGE)


def test_conversions():
    assert evaluate(ops.SEXT, I16, I1, [1]) == 0xFFFF
    assert evaluate(ops.TRUNC, I8, I16, [0x1234]) == 0x34
    assert evaluate(ops.BSWAP, I32, I32, [0x01020304]) == 0x04030201
    assert evaluate(ops.SITOFP, F64, I8, [0xFF]) == double(-1.0)
    # Going through a double would round this down.
    assert evaluate(ops.UITOFP, F32, I64, [2**63 + 2**39 + 1]) == 0x5F000001


def test_only_fne_holds_for_nan():
    results = [evaluate(op, I1, F64, [NAN, NAN]) for op in (ops.FEQ, ops.FLT, ops.FLE, ops.FNE)]
    assert results == [0, 0, 0, 1]
    assert evaluate(ops.FEQ, I1, F64, [double(0.0), double(-0.0)]) == 1


def test_vectors():
    four, mask = vector(I8, 4), vector(I1, 4)
    a, b = (1, 200, 3, 4), (4, 100, 2, 1)
    assert evaluate(ops.ADD, four, four, [a, b]) == (5, 44, 5, 5)
    assert evaluate(ops.SLT, mask, four, [a, b]) == (1, 1, 0, 0)
    assert evaluate(ops.SELECT, four, four, [(1, 0, 0, 1), a, b]) == (1, 100, 2, 4)
    assert evaluate(ops.SELECT, four, four, [0, a, b]) == b
    assert evaluate(ops.SPLAT, four, I8, [7]) == (7, 7, 7, 7)
    assert evaluate(ops.EXTRACT, I8, four, [a], aux=1) == 200
    assert evaluate(ops.REDUCE, I8, four, [a], aux=ops.SMIN) == 200
    assert evaluate(ops.BITCAST, vector(I16, 2), four, [b]) == (0x6404, 0x0102)
