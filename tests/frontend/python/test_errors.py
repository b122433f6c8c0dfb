"""What cannot be compiled gets its line, a caret, the cause, and what to write instead."""

import runpy

import numpy as np
import pytest

import saphir

PROGRAM = """\
import collections, functools, itertools, numpy as np
class Point: pass
@functools.cache
def cached(n): return n
def f(n, a):
    {}
"""

# The body, the text at the caret, the cause and the advice.
CASES = [
    ("q = collections.deque()", "collections.deque", "'collections.deque' is not", "use a list"),
    ("c = collections.Counter(a)", "collections.Counter", "is not supported", "counts.get(x, 0)"),
    ("return itertools.product(a, a)", "itertools", "'itertools.product'", "write the loops"),
    ("return cached(n)", "cached", "cached' is not supported", "drop the decorator"),
    ("return Point()", "Point", "Point' is not supported", "named tuple"),
    ("return np.random.rand(n)", "np.random", "global random function", "numpy.random.Generator"),
    ("g = np.random.default_rng(n)", "np.random", "generator cannot be made", "pass it in"),
    ("return np.resize(a, n)", "np.resize", "'numpy.resize' is not", "call it outside"),
    ("return list(np.nditer(a))", "np.nditer", "'numpy.nditer' is not", "'flat'"),
    ("return dict.fromkeys(a)", "dict", "'dict.fromkeys' is not", "call it outside"),
    ("return np.r_[0, a]", "np.r_", "does not support indexing", "in place of numpy.r_"),
    ("return np.mgrid[:n, :n]", "np.mgrid", "does not support indexing", "use numpy.meshgrid"),
    ("return np.zeros(n / 2)", "np.zeros", "'float'", "int()"),
    ("return a[n / 2]", "a[n", "an index must be an integer", "use int() or //"),
    ("return 'abc'[n]", "'abc'", "'str' does not support indexing", "numpy.frombuffer"),
    ("print('%d items' % n)", "'%d", "'str' and 'int'", "f-string"),
    ("print('{}'.format(n))", "'{}'", "'format' of 'str'", "f-string"),
    ("return tuple(x for x in a)", "tuple", "length of a tuple", "use a list"),
    ("return [x for x in {n}]", "", "order of a set", "sorted()"),
    ("return a is a", "a is", "'is' works only", "'=='"),
    ("return isinstance(n, int | float)", "int |", "union of classes", "a tuple of them"),
    ("return isinstance(zip(a), zip)", "isinstance", "cannot tell the class", "pass a flag"),
    ("global g; g = n", "g = n", "a global cannot be assigned", "return the value"),
    ("import math", "import", "'import' is not supported", "top of the module"),
    ("a.shape = n", "a.shape", "an attribute cannot be assigned", "variables or arrays"),
    ("g = lambda k: g(k); g(n)", "g(k)", "cannot call itself", "define it outside"),
    ("it = iter(a); next(it); return next(it)", "it)", "only once", "use a list"),
    ("return (x for x in a)", "", "cannot be returned", "a list or an array"),
    ("raise ValueError(f'{a}')", "raise", "only text and a few numbers", "leave arrays"),
    ("return zip(a, a, strict=n)", "zip", "a constant as 'strict'", ""),
    ("s = [n]; s.apend(n)", "s.apend", "'apend'", "did you mean 'append'"),
    ("try: n //= n\n    except Exception as e: print(e)", "print", "raised again", "'except'"),
]


@pytest.mark.parametrize(("body", "marked", "cause", "advice"), CASES)
def test_refusal(tmp_path, body, marked, cause, advice):
    path = tmp_path / "user.py"
    path.write_text(PROGRAM.format(body))
    with pytest.raises(saphir.CompileError) as caught:
        saphir.jit(runpy.run_path(str(path))["f"], cache=False)(3, np.ones(3))
    message, line, caret = str(caught.value).splitlines()
    assert message.startswith(f"{path}:")
    assert cause in message
    assert advice in message
    assert len(message) - len(str(path)) < 200
    assert body.splitlines()[-1].strip() in line
    assert line[caret.index("^") :].startswith(marked)
