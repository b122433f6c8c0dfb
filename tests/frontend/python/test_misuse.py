"""Whatever is given to a built-in, a method or an operator, the translator does not crash."""

import itertools
import random

import pytest

from saphir.frontend.python import library
from saphir.frontend.python.translate import translate
from saphir.frontend.python.translation import Settings
from saphir.frontend.python.types import FLOAT64, INT, Array
from saphir.ir.verifier import verify_module
from saphir.support.diagnostics import CompileError

VALUES = (
    *("n", "2.5", "1j", "None", "'ab'", "f'{n}'", "a", "(a + 1)", "a[0]", "(a[0] > 0)", "()"),
    *("(n, 2.5)", "[]", "[n]", "[a]", "{n: n}", "{n}", "range(n)", "slice(n)", "len", "math"),
    *("(lambda x: x)", "(x for x in a)", "(n or None)", "(n or 2.5)", "(2**63 * 4)", "ValueError"),
    *("ValueError(n)", "a.sum", "(a if n else [n])", "((n,) if n else (n, n))", "b'a'", "..."),
    *("np.array(n)", "a.dtype", "True", "([n] if n else None)", "a.flat"),
)
RECEIVERS = {"list": "[n]", "dict": "{n: n}", "set": "{n}", "tuple": "(n, n)", "number": "n"}
MODULES = {"builtins": "", "math": "math.", "cmath": "cmath.", "_heapq": "heapq."}
CALLEES = [
    prefix + name
    for family, prefix in (MODULES | {k: f"({v})." for k, v in RECEIVERS.items()}).items()
    for name in library.table(family)
    if name[0] != "_" and name != "from_display"
]
OPERATORS = "+ - * / // % ** << & | @ < == != in is and".split()  # noqa: SIM905
STATEMENTS = (
    *[f"return @0 {operator.replace('@', '@ ')} @1" for operator in OPERATORS],
    *("return @0", "return -@0", "return not @0", "return @0[@1]", "return @0[@1:@2]"),
    *("@0[@1] = @2", "del @0[@1]", "x = @0; x += @1", "x, y = @0", "x, *y = @0", "return @0(@1)"),
    *("for x in @0: n += x", "raise @0", "raise ValueError(@0)", "return f'{@0:{@1}}'"),
    *("return [@0, @1]", "return {@0: @1}", "return {@0}", "return max(*@0)", "return [*@0]"),
    *("return @0.real", "return @0 if n else @1", "assert @0, @1", "return @0[@1, @2]"),
    *("return @0.shape", "return @0.count(@1)", "return {**@0}", "x = @0; x[@1] += @2"),
    *("return sorted(@0, key=@1)", "return min(@0, key=@1, default=@2)", "print(@0, end=@1)"),
    "try: n //= n\n except @0: pass",
)
COUNT = 1500


def statement(rng):
    arguments = ", ".join(f"@{n}" for n in range(rng.choice((0, 1, 1, 1, 1, 2, 2, 2, 3))))
    text = rng.choice((rng.choice(STATEMENTS), f"return {rng.choice(CALLEES)}({arguments})"))
    for n in range(3):
        text = text.replace(f"@{n}", f"({rng.choice(VALUES)})")
    return text


def crash(text):
    names = {}
    try:
        exec(f"import cmath, heapq, math, numpy as np\ndef f(n, a):\n {text}", names)
    except SyntaxError:
        return None
    try:
        verify_module(translate(names["f"], (INT, Array(FLOAT64, 1)), Settings()).module)
    except CompileError:
        pass
    except Exception as error:
        return error
    return None


@pytest.mark.filterwarnings("ignore::SyntaxWarning")
def test_no_misuse_is_an_internal_error():
    texts = map(statement, itertools.repeat(random.Random(1), COUNT))
    assert {text: error for text in texts if (error := crash(text))} == {}
