"""`(i + 1) % n` loses its division only while `i` stays below `n`."""

import pytest

from saphir.ir.interpreter import Interpreter
from saphir.ir.printer import print_module
from saphir.opt.pipeline import optimize
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64
from tests.frontend.c.support import lower

SOURCE = """
unsigned long f({type} n, {type} m) {{
    unsigned long t = 0;
    int left = 20;
    {loop}
    return t;
}}"""
STEP = "t = t * 31 + (i + 1) % n;"
TYPES = ["int", "unsigned", "long", "unsigned long"]

SPARED = [
    f"for (T i = 0; i < n; i++) {STEP}",
    f"for (T i = 0; i < n; i++) for (T j = 0; j < m; j++) {{ t ^= j; {STEP} }}",
]
NEAR_MISSES = [
    f"for (T i = 0; i <= n; i++) {STEP}",
    f"for (T i = 0; i < m; i++) {STEP}",
    f"for (T i = 0; i < n; i++) {STEP.replace('+ 1', '+ 2')}",
    f"for (T i = 0; i < n; i += 2) {STEP}",
    f"T i = m; do {STEP} while (++i < n);",
    f"T i = 5; do {STEP} while (++i < n);",
    f"T i = 0; do {{ {STEP} n = n > 3 ? n - 3 : 1; }} while (++i < n + 3);",
    f"T i = 0; do {{ {STEP} i++; }} while (i < n || left-- > 0);",
    f"T i = 0; do {STEP} while (++i > n && i < 9);",
    "T i = 0; n = -n; do t = t * 31 + (i + 1) % n; while (++i < n && left--);",
]


def check(loop, type):
    source = SOURCE.format(type=type, loop=loop.replace("T ", f"{type} "))
    plain, module = lower(source), lower(source)
    optimize(module, X86_64(), Context(Options(2, verify=True)))
    for args in [(1, 1), (1, 4), (2, 7), (9, 3), (9, 30)]:
        assert Interpreter(module).call("f", *args) == Interpreter(plain).call("f", *args)
    return print_module(module)


@pytest.mark.parametrize("type", TYPES)
@pytest.mark.parametrize("loop", SPARED)
def test_spared(loop, type):
    assert "rem " not in check(loop, type)


@pytest.mark.parametrize("type", TYPES)
@pytest.mark.parametrize("loop", NEAR_MISSES)
def test_near_miss(loop, type):
    check(loop, type)
