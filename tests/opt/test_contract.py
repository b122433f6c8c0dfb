import pytest

from saphir.ir import floats, ops
from saphir.ir.interpreter import Interpreter
from saphir.ir.parser import parse_module
from saphir.ir.types import F64
from saphir.ir.verifier import verify_module
from saphir.opt.pipeline import run_passes
from saphir.support.location import Source
from saphir.targets.x86_64.target import X86_64
from tests.opt.comparison import checking

PRODUCT = "%p = fmul reassoc f64 %a, %b"


@pytest.mark.parametrize(
    ("product", "total", "march", "is_fused", "expected"),
    [
        (PRODUCT, "fadd reassoc f64 %c, %p", "x86-64-v3", True, 13),
        (PRODUCT, "fsub reassoc f64 %c, %p", "x86-64-v3", True, 1),
        (PRODUCT, "fsub reassoc f64 %p, %c", "x86-64-v3", True, -1),
        (PRODUCT, "fadd reassoc f64 %p, %p", "x86-64-v3", False, 12),
        (PRODUCT, "fadd f64 %c, %p", "x86-64-v3", False, 13),
        (PRODUCT, "fadd reassoc f64 %c, %p", "x86-64", False, 13),
        ("%p = fmul f64 %a, %b", "fadd reassoc f64 %c, %p", "x86-64-v3", False, 13),
        (PRODUCT + "\n%q = fneg f64 %p", "fadd reassoc f64 %c, %p", "x86-64-v3", False, 13),
    ],
)
def test_a_product_is_fused_with_its_only_user(product, total, march, is_fused, expected):
    body = f"{product}\n%s = {total}\nreturn %s"
    text = f"sir 1\nfunc @f(f64 %a, f64 %b, f64 %c) -> f64 {{\n{body}\n}}"
    module = parse_module(Source("f.sir", text))
    function = module.symbols["f"]
    context = checking()
    run_passes(module, ["contract"], X86_64(march), context)
    assert all(value.op is not ops.FMA for value in function.entry.instructions())
    context.options.contract_floats = True
    run_passes(module, ["contract"], X86_64(march), context)
    verify_module(module)
    assert any(value.op is ops.FMA for value in function.entry.instructions()) == is_fused
    result = Interpreter(module).call("f", *[floats.from_int(F64, n) for n in (2, 3, 7)])
    assert result == floats.from_int(F64, expected)
