import random
import re
from pathlib import Path

import pytest

from saphir.ir import ops
from saphir.ir.parser import parse_module
from saphir.ir.printer import print_function, print_module
from saphir.ir.spelling import read_scalar, spell_scalar
from saphir.ir.types import F32, F64, F80, I128
from saphir.support.diagnostics import CompileError
from saphir.support.location import Source

EVERYTHING = (Path(__file__).parent / "everything.sir").read_text()


def parse(text):
    return parse_module(Source("test.sir", text))


def test_every_feature_round_trips():
    assert print_module(parse(EVERYTHING)) == EVERYTHING


def test_the_sample_has_every_shape():
    blocks = [block for function in parse(EVERYTHING).functions() for block in function.blocks]
    shapes = {value.op.shape for block in blocks for value in block.instructions()}
    assert shapes == {op.shape for op in ops.ALL} - {"leaf"}


def test_locations_round_trip_and_may_be_absent():
    text = 'sir 1\nmodule "m"\n\nfunc @f() loc "a b.c":1:6 {\nb0:\n  call @f()\n'
    text += '  return loc "a b.c":2:3\n}\n'
    assert print_module(parse(text), locations=True) == text
    assert "loc" not in print_module(parse(text))


def test_the_documented_example_parses_and_is_renumbered():
    page = (Path(__file__).parents[2] / "docs" / "ir.md").read_text()
    text = print_function(parse(page.split("```sir\n")[1].split("```")[0]).symbols["sum"])
    assert "b1(i64 %2, i32 %3):\n  %4 = slt i64 %2, %1\n  branch %4, b2, b3\n" in text


def test_typed_data_sets_the_size():
    variable = parse('sir 1\nvar @v = i16 -2, f32 1, i8x2 <3, 4>, "a", @v at 16').symbols["v"]
    assert variable.data == b"\xfe\xff\0\0\x80\x3f\3\4a"
    assert (variable.size, variable.relocations) == (24, [(16, variable, 0)])


@pytest.mark.parametrize("type", [F32, F64, F80, I128], ids=str)
def test_any_pattern_round_trips(type):
    rng = random.Random(0)
    for _ in range(300):
        pattern = rng.getrandbits(type.bits)
        assert read_scalar(type, spell_scalar(type, pattern)) == pattern


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("%x = ^frobnicate i32 %a", "expected an opcode"),
        ("%x = add ^%a, 1", "expected a type"),
        ("%x = add i8 1, ^256", "expected a value of type i8"),
        ("%x = add i32 %a, ^%missing", "%missing is not defined"),
        ("%x = slt i64 ^%a, 0", "%a has type i32, not i64"),
        ("%x = sext i64 ^5", "a type and a constant"),
        ("^%a = add i32 1, 2", "%a is defined twice"),
        ("^%x = call @f(i32 1)", "has 0 results, not 1"),
        ("call ^@g()", "@g is not declared"),
        ("jump ^nowhere", "the block nowhere is not defined"),
        ("%x = add i32 %a, 1 ^#", "stray '#'"),
        ('call @f(i32 1) loc ^"open', "malformed string"),
        ("^%x = fadd i32 %a, %a", "fadd needs floats"),
        ("^%x = add i32 %x, 1", "does not dominate"),
    ],
)
def test_errors_point_at_the_fault(line, message):
    with pytest.raises(CompileError, match=re.escape(message)) as caught:
        parse(f"sir 1\nfunc @f(i32 %a) {{\n{line.replace('^', '')}\nreturn\n}}")
    assert caught.value.location.resolve() == ("test.sir", 3, line.index("^") + 1)


@pytest.mark.parametrize("text", ["", "func @f()", "sir 2", "sir 1\nfunc @f() {\nreturn"])
def test_a_malformed_file_is_refused(text):
    with pytest.raises(CompileError):
        parse(text)


def test_damaged_text_parses_or_gives_a_located_error():
    rng = random.Random(0)
    pieces = re.findall(r"\s+|[,:()]|[^\s,:()]+", EVERYTHING)
    refused = 0
    for _ in range(400):
        damaged = pieces.copy()
        damaged[rng.randrange(len(pieces))] = rng.choice(["", *pieces])
        try:
            text = print_module(parse("".join(damaged)))
        except CompileError as error:
            assert error.location is not None
            refused += 1
        else:
            assert print_module(parse(text)) == text
    assert refused > 200


def test_broken_ir_still_prints():
    function = parse(EVERYTHING).symbols["scalars"]
    body = function.entry.instructions()
    body[1].unlink()
    body[0].aux = None
    body[-1].next = body[0]
    function.remove_block(function.blocks[1])
    text = print_function(function)
    assert "slt i32 %?" in text
    assert "; malformed" in text
    assert "b?1 unlikely" in text
