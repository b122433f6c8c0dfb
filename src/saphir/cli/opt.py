"""`saphir opt`: run chosen passes on IR, for tests and for learners."""

from __future__ import annotations

from saphir.cli.compilation import compilation
from saphir.cli.flags import parse
from saphir.cli.own_flags import take_passes
from saphir.cli.request import Request
from saphir.driver import stages
from saphir.driver.limits import compiling
from saphir.driver.output import STANDARD_OUTPUT, check_outputs, write_output
from saphir.ir.module import Module
from saphir.ir.printer import print_module
from saphir.ir.verifier import verify_module
from saphir.opt.pipeline import PASS_NAMES, optimize, run_passes
from saphir.support.diagnostics import CompileError
from saphir.support.observer import Observer

_HELP = """\
usage: saphir opt FILE [--passes=NAME,...] [OPTION]...

Run passes on IR (.sir), or on the unoptimized IR of a C file, and print the result. The IR is
verified before and after each pass.

  --passes=a,b   the passes to run, in order
  -O0 ... -O3    without --passes, run the whole pipeline of that level
  -march=CPU     the CPU to optimize for; x86-64-v3 has AVX2, and x86-64-v4 AVX-512
  -fopt-info[-PASS][-missed|-all]  say what was optimized, or why not
  -fstats        count what each pass did
  -fdump-ir=a,b  show the IR after each change by these passes, or by all
  -o PATH        write to PATH instead of standard output

Passes:"""


def opt(arguments: list[str]) -> int:
    if "--help" in arguments:
        print(_HELP, *PASS_NAMES, sep="\n  ")
        return 0
    request, names = parse_with_passes(
        arguments, "`saphir opt` takes one .sir or .c file, and writes IR"
    )
    output = request.output or STANDARD_OUTPUT
    check_outputs([output], request.files)
    with compiling:
        text = print_module(transform(request, names if request.has_level else names or []))
    write_output(output, text.encode("utf-8", "surrogateescape"))
    return 0


def parse_with_passes(arguments: list[str], usage: str) -> tuple[Request, list[str] | None]:
    """Read the flags for one file, and the names in `--passes` if that is given."""
    flags = arguments.copy()
    names = take_passes(flags)
    request = parse(flags, level=2)
    request.check_files()
    if request.product or len(request.link_arguments) > 1 or not request.languages:
        raise CompileError(usage)
    request.options.verify = True
    return request, names


def transform(
    request: Request, names: list[str] | None, observer: Observer | None = None
) -> Module:
    """Run these passes on the file, or else the whole pipeline."""
    target = stages.make_target(request.options)
    with compilation(request) as (path, context):
        context.observer = observer
        module = stages.read_module(path, target, context)
        if names is None:
            optimize(module, target, context)
        else:
            run_passes(module, names, target, context)
    verify_module(module)
    return module
