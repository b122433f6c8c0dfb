import random
import re
import runpy

import pytest

from tests.api.support import output_of, python, start_python
from tests.helpers import IS_WINDOWS, ROOT, needs_dask_clock

# Fails if Python starts a program, or opens a header that is not saphir's.
WATCHED = """
import os, sys

def watch(event, args):
    assert not event.startswith(("subprocess", "os.exec", "os.posix_spawn", "os.system")), args
    assert event != "open" or not str(args[0]).endswith(".h") or os.sep + "saphir" in args[0], args

sys.addaudithook(watch)
"""


@pytest.mark.parametrize("name", ["README.md", "docs/python.md"])
def test_the_example_of_c_needs_no_toolchain(cache, tmp_path, name):
    examples = re.findall(
        r"```python\n([^`]*)```\s+```\n([^`]*)```", (ROOT / name).read_text("utf-8")
    )
    code, printed = next(example for example in examples if "compile_c" in example[0])
    path = {} if IS_WINDOWS else {"PATH": ""}  # There conda's NumPy finds its libraries by it.
    assert python(WATCHED + code, cwd=tmp_path, **path) == printed


def run(name):
    return output_of(start_python(ROOT / "examples" / name))


def test_sympy():
    assert float(run("sympy_expression.py").split()[-1]) < 1e-10


def test_scipy():
    assert run("scipy_quad.py") == "1.7724538509 is the square root of 3.1415926536\n"


@needs_dask_clock
def test_dask():
    assert run("dask_cluster.py") == "9592 primes below 100000\n"


def test_patterns_count_the_lines_that_re_finds():
    compile_pattern = runpy.run_path(str(ROOT / "examples/count_lines.py"))["compile_pattern"]
    choose = random.Random(1)
    lines = ["".join(choose.choices("abc", k=choose.randrange(7))) for _ in range(200)]
    text = bytearray("".join(line + "\n" for line in lines).encode())
    for length in [0, 1, 2, 3, 4] * 3:
        steps = [choose.choice("ab.") + choose.choice(["", "", *"?*+"]) for _ in range(length)]
        pattern = "".join(steps)
        expected = sum(re.search(pattern, line) is not None for line in lines)
        assert compile_pattern(pattern.encode())(text, len(text)) == expected, pattern
