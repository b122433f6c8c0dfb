"""`saphir-cc`: compile and link C, with gcc's flags."""

from __future__ import annotations

import os

from saphir import __version__
from saphir.cli.flags import Request
from saphir.cli.reporting import (
    describe_compilation,
    describe_failure,
    run_command,
    say,
    warn,
    write_dumps,
)
from saphir.driver import stages
from saphir.driver.limits import compiling
from saphir.driver.output import STANDARD_OUTPUT, check_outputs, write_output
from saphir.support.diagnostics import CompileError, Diagnostics, render
from saphir.support.options import Context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from saphir.driver.workers import Result

_HELP = """\
usage: saphir-cc [OPTION]... FILE...

Compile C (.c, .i), saphir's IR (.sir) and assembly (.s), and link the results with objects
and libraries. A FILE of - is C on standard input.

Where to stop:
  -E [-P]             preprocess, [without line markers,] to standard output
  -fsyntax-only       check the source and write nothing
  --emit=ir           write the optimized IR to standard output
  -S                  write assembly text to FILE.s
  -c                  write an object to FILE.o
  -o PATH             write to PATH instead; a linked program is otherwise a.out

The language:
  -D NAME[=BODY], -U NAME, -I FOLDER, -isystem FOLDER, -x c
  -std=c89|c99|c11|c17, or the same with gnu; the default is gnu17
  -fwrapv             signed overflow wraps
  -fno-strict-aliasing  any pointer may point to an object of any type
  -ffp-contract=fast  fuse a * b + c into one rounding; the default is off
  -ffast-math         regroup float sums, disregard NaNs, and vectorize math calls

The code:
  -O0 -O1 -O2 -O3     how hard to optimize; the default is -O0
  -march=CPU          x86-64 (the default), x86-64-v2, -v3 (AVX2), -v4 (AVX-512) or native
  --target=TRIPLE     x86_64-linux-gnu or aarch64-linux-gnu; the default is this machine
  --sysroot=FOLDER    look there for the headers and libraries of the target
  -mprefer-vector-width=BITS
                      the widest vectors to use: 128, 256 or 512
  -fPIC               code for a shared library
  -fno-tree-vectorize do not vectorize loops
  -fno-PASS           skip a pass; `saphir opt --help` lists them

Linking:
  -L FOLDER, -l NAME, -shared, -static, -no-pie, -rdynamic, -pthread, -s, -Wl,FLAG,...

Reports:
  -w                  print no warnings
  -fopt-info[-PASS][-missed|-all]  say what was optimized, or why not
  -fstats             count what each pass did
  -fdump-ir=PASS,...  show the IR after each change by these passes, or by all
  -fdump-folder=PATH  write those dumps to files there
  -ftime-report       show the CPU time of each phase
  -fverify            check the compiler's own work after every pass
  --version, --help
"""
_SUFFIXES = {stages.ASSEMBLY: ".s", stages.OBJECT: ".o"}


def main(arguments: list[str] | None = None) -> int:
    with compiling:
        return run_command(compile_and_link, arguments)


def compile_and_link(arguments: list[str]) -> int:
    if "--help" in arguments or "--version" in arguments:
        print(_HELP if "--help" in arguments else f"saphir-cc {__version__}\n", end="")
        return 0
    request = Request()
    request.parse(arguments)
    request.check_files()
    outputs = _outputs(request)
    check_outputs(outputs, request.files)
    if request.wants_debug_information:
        warn(request, "-g is ignored: saphir writes no debug information")
    if request.product is None:
        return _link(request, outputs[0])
    sources = request.sources()
    for path in request.files:
        if path not in sources:
            warn(request, f"{path} is unused, because nothing is linked")
    status = 0
    for data, output in zip(_compile_all(request, request.product), outputs, strict=True):
        if data is None:
            status = 1
        elif request.product != stages.NOTHING:
            write_output(output, data)
    return status


def _outputs(request: Request) -> list[str]:
    """Name the linked output, or else the output of each source."""
    product, output = request.product, request.output
    sources = request.sources()
    # `-o main.c util.c` is a slip that would cost the user a source file.
    is_preprocessing = product in (stages.PREPROCESSED, stages.BARE_PREPROCESSED)
    if output and output.endswith((".c", ".h")) and not is_preprocessing and os.path.isfile(output):
        raise CompileError(f"will not overwrite the source file {output}")
    if product is None:
        return [output or "a.out"]
    if output is not None and len(sources) > 1:
        raise CompileError("-o names one output, but there is one for each of several inputs")
    if output is not None or product not in _SUFFIXES:
        return [output or STANDARD_OUTPUT] * len(sources)
    if "-" in sources:
        raise CompileError("compiling standard input needs -o")
    return [os.path.splitext(os.path.basename(path))[0] + _SUFFIXES[product] for path in sources]


def _compile_all(request: Request, product: str) -> Iterator[bytes | None]:
    """Print each source's messages and yield its output, or None if it had an error."""
    sources = request.sources()
    target = stages.make_target(request.options)

    def work(job: int) -> Result:
        path = sources[job]
        context = Context(request.options, request.is_timed)
        data, failure = None, ""
        try:
            if path.endswith(".s"):
                data = _assemble(path, product, context)
            else:
                data = stages.compile_file(path, product, target, context)
        except Exception as error:
            failure = describe_failure(error, path)
        try:
            write_dumps(request, context, path)  # After a failure they matter most.
        except CompileError as error:
            data, failure = None, f"{failure}\n{error}".lstrip()
        return data, f"{describe_compilation(request, context, path)}\n{failure}".strip("\n")

    results: Iterator[Result | None] = map(work, range(len(sources)))
    if len(sources) > 1:
        from saphir.driver.workers import run_in_parallel

        sizes = [0 if path == "-" else os.path.getsize(path) for path in sources]
        results = run_in_parallel(work, sizes)
    for path, result in zip(sources, results, strict=True):
        data, messages = result or (None, render("error", f"compiling {path} was killed", None))
        say(messages)
        yield data


def _assemble(path: str, product: str, context: Context) -> bytes:
    from saphir.driver.binutils import assemble
    from saphir.driver.toolchain import Toolchain

    if product != stages.OBJECT:
        raise CompileError(f"{path} is assembly text, of which only an object can be made")
    return assemble(path, context.diagnostics, Toolchain(context.options))


def _link(request: Request, output: str) -> int:
    from saphir.driver.binutils import link
    from saphir.driver.toolchain import Toolchain

    tools = Toolchain(request.options)
    compiled = zip(request.source_indices, _compile_all(request, stages.OBJECT), strict=True)
    objects = {index: data for index, data in compiled if data is not None}
    if len(objects) < len(request.source_indices):
        return 1
    diagnostics = Diagnostics()
    try:
        data = link(request.link_kind, request.link_arguments, objects, diagnostics, tools)
    finally:
        say("\n".join(diagnostics.warnings))
    write_output(output, data, is_executable=True)
    return 0
