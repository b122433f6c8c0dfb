"""Only flags and `#pragma omp simd reduction` license float operations."""

import pytest

from tests.helpers import saphir

SOURCE = """
#include <math.h>
float sum(float *a, float *b, int n) {
    float s = 0;
    PRAGMA
    for (int i = 0; i < n; i++) {
        s += a[i] * 3;
        b[i] = b[i] - fmaxf(a[i], sqrtf(expf(a[i])));
    }
    return s / 7;
}
"""


def optimized(*flags, pragma=""):
    source = SOURCE.replace("PRAGMA", pragma).encode()
    result = saphir("cc", "-O1", "--emit=ir", *flags, "-", input=source)
    assert result.returncode == 0, result.stderr
    return result.stdout.decode()


@pytest.mark.parametrize("flags", ["", "-ffast-math -fno-fast-math"])
@pytest.mark.parametrize("pragma", ["", "#pragma omp simd"])
def test_floats_are_exact_by_default(flags, pragma):
    text = optimized(*flags.split(), pragma=pragma)
    assert "reassoc" not in text and "finite" not in text
    assert "func @expf(f32) -> f32\n" in text
    assert "fdiv f32" in text and "call @fmaxf" in text and "call @sqrtf" in text


def test_a_reduction_clause_licenses_its_variable_alone():
    text = optimized(pragma="#pragma omp simd aligned(a) reduction(+ : s)")
    licensed = [line.split()[2] for line in text.splitlines() if "reassoc" in line]
    assert licensed == ["fadd"]


def test_associative_math_says_nothing_about_nans():
    text = optimized("-fassociative-math")
    assert "fadd reassoc f32" in text and "fdiv" not in text
    assert "finite" not in text and "call @fmaxf" in text


def test_fast_math_leaves_errno_and_nans_aside():
    text = optimized("-ffast-math")
    assert "fmax reassoc finite" in text and "call @sqrtf" not in text
    assert "func @expf(f32) -> f32 const" in text


def test_fast_math_fuses_unless_told_not_to():
    assert "fma " in optimized("-march=x86-64-v3", "-ffast-math")
    assert "fma " not in optimized("-march=x86-64-v3", "-ffp-contract=off", "-ffast-math")
