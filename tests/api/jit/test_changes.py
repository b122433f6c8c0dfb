"""A changed global or callee is noticed, in memory and in the cache."""

import numpy as np

from saphir import jit
from tests.api.support import output_of, start_python


def module(source):
    names = {"np": np, "jit": jit}
    exec(source, names)
    return names


def test_globals_callees_and_builtins(call):
    m = module("K = 2\ndef g(x): return x + K\n@jit\ndef f(x): return g(abs(x))")
    assert call(m["f"], -1) == 3
    m["K"] = 2.0
    assert repr(call(m["f"], -1)) == "3.0"
    m["abs"] = lambda x: x
    assert call(m["f"], -1) == 1
    m["g"].__code__ = (lambda x: 7).__code__
    assert call(m["f"], -1) == 7
    m["g"] = jit(lambda x: 8)
    assert call(m["f"], -1) == 8
    m["f"].py_func.__code__ = (lambda x: 9).__code__
    assert call(m["f"], -1) == 9


def test_cells_and_global_arrays(call):
    k, table = 0.0, np.arange(3.0)
    f = jit(lambda i: table[i] * k)
    assert repr(call(f, 1)) == "np.float64(0.0)"
    k = -0.0
    assert repr(call(f, 1)) == "np.float64(-0.0)"
    k, table[1] = 1, 5
    assert call(f, 1) == 5
    table = np.array([7, 8])
    assert repr(call(f, 1)) == "np.int64(8)"


def test_an_equal_value_needs_no_new_code(call, translations):
    m = module("K = 1e300\n@jit(cache=False)\ndef f(): return K")
    for _ in range(3):
        m["K"] = float("1e300")
        assert call(m["f"]) == 1e300
    assert len(translations) == 1


def test_a_number_that_keeps_changing_becomes_an_argument(translations):
    m = module("@jit(cache=False)\ndef f(x): return x * K")
    for k in range(50):
        m["K"] = k
        assert m["f"](3) == 3 * k
    assert len(translations) == 3


SCRIPT = """
import collections, sys, numpy as np, saphir

class Failure(Exception): pass
Pair = collections.namedtuple("Pair", "a b")
K = float(sys.argv[1])
TABLE = np.arange(4) * K
def double(x): return 2 * x
def triple(x): return 3 * x
helper = globals()[sys.argv[2]]

@saphir.jit
def f(pair, n):
    if n < 0:
        raise Failure(n)
    return pair, helper(TABLE[n]) + K + np.zeros(1)[0]

for _ in range(4):
    pair, number = f(Pair(1, 2), 1)
try:
    f(pair, -1)
except Failure as error:
    print(type(pair) is Pair, number, error, "saphir.opt.pipeline" in sys.modules)
"""


def test_the_disk_cache(cache):
    def run(*arguments):
        return output_of(start_python("-c", SCRIPT, *arguments)).split()

    assert run(1, "double") == ["True", "3.0", "-1", "True"]
    assert run(2, "double") == ["True", "6.0", "-1", "True"]
    assert run(1, "triple") == ["True", "4.0", "-1", "True"]
    assert run(1, "double") == ["True", "3.0", "-1", "False"]


def test_closures_of_one_code_have_an_entry_each(cache, translations):
    def multiplier(k, **options):
        return jit(lambda x: k * x, **options)

    assert [multiplier(k)(2) for k in (1, 1.0, True, 3, 1, 1.0, 3)] == [2, 2, 2, 6, 2, 2, 6]
    assert len(translations) == 4
    assert multiplier(3, fastmath=True)(2) == 6 and len(translations) == 5


def test_without_the_cache_nothing_of_the_function_is_stored(cache, translations):
    assert [jit(lambda: 1, cache=False)() for _ in range(2)] == [1, 1]
    assert len(translations) == 2 and not cache.exists()
