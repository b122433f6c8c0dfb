import re

import pytest

from tests.api.support import output_of, python, start_python
from tests.helpers import ROOT

# Fails if Python starts a program, or opens a header that is not saphir's.
WATCHED = """
import os, sys

def watch(event, args):
    assert not event.startswith(("subprocess", "os.exec", "os.posix_spawn", "os.system")), args
    assert event != "open" or not str(args[0]).endswith(".h") or os.sep + "saphir" in args[0], args

sys.addaudithook(watch)
"""


@pytest.mark.parametrize("name", ["README.md", "docs/python.md"])
def test_the_first_example_needs_no_toolchain(cache, tmp_path, name):
    page = (ROOT / name).read_text("utf-8")
    code, printed = re.search(r"```python\n(.*?)```\s+```\n(.*?)```", page, re.DOTALL).groups()
    assert python(WATCHED + code, cwd=tmp_path, PATH="") == printed


def test_the_builder_example():
    code = re.findall(
        r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text("utf-8"), re.DOTALL
    )[1]
    assert python(f"import saphir\n{code}print(saphir.compile_ir(b).factorial(6))") == "720\n"


def run(name):
    return output_of(start_python(ROOT / "examples" / name))


def test_sympy():
    assert float(run("sympy_expression.py").split()[-1]) < 1e-10


def test_scipy():
    assert run("scipy_quad.py") == "1.7724538509 is the square root of 3.1415926536\n"


def test_dask():
    assert run("dask_cluster.py") == "9592 primes below 100000\n"
