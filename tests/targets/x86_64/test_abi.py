"""The calling convention: classes by the supplement's rules, and calls to and from gcc's code."""

import pytest

from saphir.ir.types import F32, F64, F80, I8, I32, I64, PTR, Aggregate
from saphir.support.diagnostics import CompileError
from saphir.targets.x86_64.classify import classify
from saphir.targets.x86_64.target import X86_64
from tests.helpers import needs, needs_x86_64
from tools import abi_fuzz


@pytest.mark.parametrize(
    ("size", "fields", "expected"),
    [
        (0, [], []),
        (3, [(0, I8), (1, I8), (2, I8)], [(0, 3, I32)]),
        (8, [(0, F32), (4, I32)], [(0, 8, I64)]),
        (12, [(0, F32), (4, F32), (8, F32)], [(0, 8, F64), (8, 4, F32)]),
        (16, [(0, PTR), (8, F64)], [(0, 8, PTR), (8, 8, F64)]),
        (16, [(0, I32)], [(0, 8, I64)]),
        (16, [(0, F80)], [(0, 10, F80)]),
        (16, [(0, F80), (0, I64), (8, I64)], [(0, 8, I64), (8, 8, I64)]),
        (16, [(0, F80), (0, I32)], None),
        (16, [(0, F80), (0, F64)], None),
        (5, [(0, I8), (1, I32)], None),
        (24, [(0, F64), (8, F64), (16, F64)], None),
    ],
)
def test_classes(size, fields, expected):
    parts = classify(Aggregate(size, 1, tuple(fields)))
    assert (parts and [(part.offset, part.size, part.type) for part in parts]) == expected


def test_processors():
    assert X86_64().vector_bytes == 16
    assert X86_64("znver4").features > X86_64("znver3").features > X86_64("x86-64-v2").features
    changed = X86_64(changes=("avx2", "bmi", "no-sse4.2"))
    assert changed.features == {"sse2", "sse3", "ssse3", "sse4.1", "popcnt", "bmi1"}
    assert {"__SSE4_1__", "__BMI__"} < changed.macros.keys()
    assert changed.with_features(frozenset({"avx2"})).vector_bytes == 32
    assert X86_64("haswell").has_fma(F64) and not X86_64("haswell").has_fma(F80)
    with pytest.raises(CompileError, match="unknown processor 'z80'"):
        X86_64("z80")


@needs_x86_64
@needs("gcc")
@pytest.mark.parametrize(("seed", "level"), [(1, "0"), (2, "2")])
def test_generated_signatures_pass_both_ways(seed, level):
    assert abi_fuzz.check(abi_fuzz.generate(seed, 30), level) == []


@needs_x86_64
@needs("gcc")
def test_the_fuzzer_notices_a_wrong_value():
    sources = abi_fuzz.generate(1, 3)
    sources["callees.c"] = sources["callees.c"].replace("!=", "==", 1)
    assert len(abi_fuzz.check(sources, "0")) == 2
