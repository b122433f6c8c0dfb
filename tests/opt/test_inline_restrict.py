"""A large loop keeps its `restrict` parameters by staying out of line."""

import pytest

from saphir.ir.parser import parse_module
from saphir.opt.pipeline import run_passes
from saphir.support.location import Source
from saphir.targets.x86_64.target import X86_64
from tests.opt.comparison import checking

TEMPLATE = """sir 1
func @kernel(ptr {qualifier} %p, i1 %c) internal {{
  jump loop
loop:
  %v0 = load i32 %p
  {products}
  store i32 %p, %v{size}
  branch %c, loop, done
done:
  return
}}
func @caller(ptr %p, i1 %c) {{
  call @kernel(ptr %p, i1 %c)
  return
}}
"""


@pytest.mark.parametrize(
    ("qualifier", "size", "stays"),
    [("restrict", 60, True), ("", 60, False), ("restrict", 1, False)],
)
def test_the_only_call_of_a_loop(qualifier, size, stays):
    products = "\n".join(f"%v{n + 1} = mul i32 %v{n}, %v0" for n in range(size))
    text = TEMPLATE.format(qualifier=qualifier, products=products, size=size)
    module = parse_module(Source("test.sir", text))
    run_passes(module, ["inline", "dead-symbols"], X86_64("x86-64"), checking())
    assert ("kernel" in module.symbols) == stays
