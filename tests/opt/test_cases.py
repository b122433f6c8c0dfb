"""Runs each `cases/PASS/*.sir` file through its passes, and matches the result with FileCheck.

; passes: build-ssa,dead-code       What to run. Required.
; march: x86-64-v3                  The target. The default is x86-64.
; options: level=3 pic=1            Numeric fields of `Options`. The level defaults to 2.
; CHECK: return %0                  Matched against the printed module, then the remarks, then
                                    the counters if the options say `statistics=1`.
"""

import pytest
from filecheck.matcher import Matcher
from filecheck.options import Options as CheckOptions

from saphir.ir.printer import print_module
from saphir.ir.verifier import verify_module
from tools.cases import CASES, Case


@pytest.mark.parametrize("case", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_case(case, tmp_path):
    test = Case(case)
    module, context = test.run(), test.context
    verify_module(module)

    remarks = "".join(f"; {remark}\n" for remark in context.diagnostics.remarks)
    remarks += "".join(f"; {line.strip()}\n" for line in context.diagnostics.statistics())
    output = tmp_path / "output.sir"
    output.write_text(print_module(module) + remarks, encoding="utf-8")
    status = Matcher.from_opts(CheckOptions(str(case), str(output))).run()
    assert status == 0, output.read_text(encoding="utf-8")
