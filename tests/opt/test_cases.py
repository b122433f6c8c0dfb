"""Runs each `cases/PASS/*.sir` file through its passes, and matches the result with FileCheck.

; passes: build-ssa,dead-code       What to run. Required.
; march: x86-64-v3                  The target. The default is x86-64.
; options: level=3 pic=1            Numeric fields of `Options`. The level defaults to 2.
; CHECK: return %0                  Matched against the printed module, then the remarks, then
                                    the counters if the options say `statistics=1`.
"""

import re
from pathlib import Path

import pytest
from filecheck.matcher import Matcher
from filecheck.options import Options as CheckOptions

from saphir.ir.parser import parse_module
from saphir.ir.printer import print_module
from saphir.ir.verifier import verify_module
from saphir.opt.pipeline import run_passes
from saphir.support.location import Source
from saphir.support.options import Context, Options
from saphir.targets.x86_64.target import X86_64

CASES = sorted((Path(__file__).parent / "cases").glob("*/*.sir"))


def setting(text, name, default=None):
    found = re.search(rf"^; {name}: *(.*\S)", text, re.MULTILINE)
    assert found or default is not None, f"the case has no '; {name}:' line"
    return found[1] if found else default


@pytest.mark.parametrize("case", CASES, ids=lambda path: f"{path.parent.name}/{path.stem}")
def test_case(case, tmp_path):
    text = case.read_text(encoding="utf-8")
    options = Options(level=2, march=setting(text, "march", "x86-64"), verify=True)
    for assignment in setting(text, "options", "").split():
        name, number = assignment.split("=")
        setattr(options, name, type(getattr(options, name))(int(number)))
    context = Context(options)
    module = parse_module(Source(case.name, text))

    passes = [name.strip() for name in setting(text, "passes").split(",")]
    run_passes(module, passes, X86_64(options.march), context)
    verify_module(module)

    remarks = "".join(f"; {remark}\n" for remark in context.diagnostics.remarks)
    remarks += "".join(f"; {line.strip()}\n" for line in context.diagnostics.statistics())
    output = tmp_path / "output.sir"
    output.write_text(print_module(module) + remarks, encoding="utf-8")
    status = Matcher.from_opts(CheckOptions(str(case), str(output))).run()
    assert status == 0, output.read_text(encoding="utf-8")
