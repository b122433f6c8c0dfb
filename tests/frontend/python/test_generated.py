"""Generated functions, dtypes, strides and edge values, against CPython."""

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import saphir
from tools.fuzz import python_functions


# Left to choose each step, Hypothesis favours the smallest programs. So some come from a seed.
@pytest.mark.parametrize("is_seeded", [False, True])
@settings(
    max_examples=50,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
@given(data=st.data())
def test_generated_functions_agree_with_cpython(is_seeded, data):
    source = data.draw(st.randoms(use_true_random=is_seeded))
    python_functions.check(python_functions.generate(source))


def test_the_comparison_notices_a_wrong_type(monkeypatch):
    text = "def f(v0, v1, m0, i0, x0, l0):\n    return float(x0)\n"
    case = python_functions.Case(text, ("int8",) * 3, ("dense",) * 3, "float", False, 0)
    assert python_functions.check(case) == "agreed"
    monkeypatch.setattr(saphir, "jit", lambda f, cache: lambda *args: np.float64(f(*args)))
    with pytest.raises(python_functions.Mismatch, match="result"):
        python_functions.check(case)


def test_a_call_that_overflows_proves_nothing_even_if_finally_raises():
    body = "    try:\n        return (len(v0) + 2) << 70\n    finally:\n        l0[99]\n"
    text = f"def f(v0, v1, m0, i0, x0, l0):\n{body}"
    case = python_functions.Case(text, ("int8",) * 3, ("dense",) * 3, "float", False, 0)
    assert python_functions.check(case) == "skipped"
