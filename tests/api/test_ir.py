import math
import pickle
import random

import numpy as np
import pytest

import saphir

TEXT = """sir 1
var @bytes align 4 = i32 7
func @same(i8 %a) -> i8 {
  return %a
}
func @wide(i64 %a) -> i64 {
  return %a
}
func @less(i16 %a, i1 %flip) -> i1 {
  %less = slt i16 %a, 0
  %result = xor i1 %less, %flip
  return %result
}
func @both(i32 %a, f64 %x) -> (i32, f64) {
  %b = add i32 %a, 1
  return %b, %x
}
func @sum(ptr %p, i64 %n) -> i32 {
  jump loop(0, 0)
loop(i64 %i, i32 %sum):
  %more = slt i64 %i, %n
  branch %more, body, done
body:
  %offset = shl i64 %i, 2
  %address = ptradd %p, %offset
  %item = load i32 %address
  %total = add i32 %sum, %item
  %next = add i64 %i, 1
  jump loop(%next, %total)
done:
  return %sum
}
"""


def test_text(tmp_path):
    (tmp_path / "a.sir").write_text(TEXT)
    for source in (TEXT, tmp_path / "a.sir", saphir.compile_ir(TEXT).ir()):
        lib = saphir.compile_ir(source)
        assert [lib.same(n) for n in (-128, 127, 255)] == [-128, 127, -1]
        assert (lib.wide(2**64 - 1), lib.wide(-(2**63))) == (-1, -(2**63))
        assert (lib.less(-1, False), lib.less(-1, True), lib.less(1, False)) == (True, False, False)
        assert lib.both(-3, 0.5) == (-2, 0.5)
        assert lib.sum(np.arange(100, dtype=np.int32), 100) == 4950
        assert list(lib.bytes) == [7, 0, 0, 0]
    with pytest.raises(OverflowError, match="from -128 to 255, got 256"):
        lib.same(256)


def test_invalid_ir_gets_the_verifiers_message():
    with pytest.raises(saphir.CompileError, match=r"a\.sir:\d+:3: error: .* does not dominate it"):
        saphir.compile_ir(TEXT.replace("return %sum", "return %total"), name="a.sir")


def test_damaged_ir_never_crashes():
    generator, words = random.Random(1), TEXT.replace("\n", " \n ").split(" ")
    refused = 0
    for _ in range(150):
        damaged = words.copy()
        damaged[generator.randrange(len(words))] = generator.choice(words)
        try:
            saphir.compile_ir(" ".join(damaged), cache=False)
        except saphir.CompileError as error:
            assert "internal error" not in str(error)
            refused += 1
    assert refused > 100


def test_the_builder():
    b = saphir.IRBuilder()
    b.declare("sin", ["f64"], "f64")
    calls = b.variable("calls", bytes(4))
    x, n = b.function("sum of sines", ["ptr", "i64"], "f64")
    b.op("store", calls, b.op("add", b.op("load", calls, type="i32"), 1))
    total = b.slot(8)
    b.op("store", total, b.op("sitofp", b.constant("i32", 0), type="f64"))
    loop, body, done = b.block("i64"), b.block(), b.block("f64")
    b.jump(loop, 0)
    (i,) = b.enter(loop)
    so_far = b.op("load", total, type="f64")
    b.branch(b.op("slt", i, n), body, done, false_arguments=[so_far])
    b.enter(body)
    item = b.op("load", b.op("ptradd", x, b.op("mul nsw", 8, i)), type="f64")
    b.op("store", total, b.op("fadd", so_far, b.call("sin", item)))
    b.jump(loop, b.op("add nsw", i, 1))
    b.ret(b.op("fadd", *b.enter(done), b.call("sin", b.constant("f64", 0.0))))

    lib = saphir.compile_ir(b)
    for function in (lib["sum of sines"], pickle.loads(pickle.dumps(lib["sum of sines"]))):
        assert function(np.array([1.0, 2.0]), 2) == math.sin(1) + math.sin(2)
    assert lib.calls.view(np.int32)[0] == 1


def test_misuse_of_the_builder():
    b = saphir.IRBuilder()
    with pytest.raises(ValueError, match="no function"):
        b.ret()
    (other,) = b.function("g", ["i32"])
    b.ret()
    a, x = b.function("f", ["i32", "f64"], "i32")
    for call, error, message in [
        (lambda: b.op("plus", a, a), ValueError, "not an opcode"),
        (lambda: b.op("add fast", a, a), ValueError, "the flags are"),
        (lambda: b.op("add", a, other), ValueError, "not a value of the current function"),
        (lambda: b.op("add", a, "%0"), TypeError, "not str"),
        (lambda: b.op("load", a), TypeError, "needs type="),
        (lambda: b.block("int"), ValueError, "not a type"),
        (lambda: b.jump(None), ValueError, "not a block"),
        (lambda: b.call("h"), ValueError, "not declared"),
        (lambda: b.call("g"), TypeError, "takes 1 arguments"),
        (lambda: b.declare("g", []), ValueError, "another type"),
        (lambda: saphir.compile_ir(b), saphir.CompileError, "no terminator"),
    ]:
        with pytest.raises(error, match=message):
            call()
    b.ret(b.op("add", a, x))
    with pytest.raises(saphir.CompileError, match="has type f64, not i32"):
        saphir.compile_ir(b)
