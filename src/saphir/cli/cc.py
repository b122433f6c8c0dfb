"""`saphir-cc`: compile and link C, with gcc's flags."""

from __future__ import annotations

import os

from saphir.cli.flags import parse
from saphir.cli.outputs import dependency_file, dependency_rules, main_outputs
from saphir.cli.reporting import (
    check_warning_flags,
    describe_compilation,
    describe_failure,
    is_our_fault,
    run_compiler,
    say,
    warn,
    write_dumps,
)
from saphir.cli.request import Request
from saphir.driver import stages
from saphir.driver.output import check_outputs, write_output
from saphir.driver.pool import Pool
from saphir.driver.signals import Interruptible
from saphir.ir.target import Target
from saphir.support import languages
from saphir.support.diagnostics import CompileError, Diagnostics, render
from saphir.support.files import read_source
from saphir.support.options import Context
from saphir.targets import chosen_triple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator

    from saphir.cli.progress import Progress

# What was made of a source, or None after an error; its messages; and its rule for make.
_Result = tuple[bytes | None, str, str]


def main(arguments: list[str] | None = None) -> int:
    return run_compiler(compile_and_link, arguments)


def compile_and_link(arguments: list[str]) -> int:
    request = parse(arguments)
    if request.queries or "-v" in request.modes:
        from saphir.cli.queries import answer, describe_setup

        if request.queries:
            print(answer(request))
            return 0
        say(describe_setup(request))
        if not request.link_arguments:
            return 0
    check_warning_flags(request)
    request.check_files()
    with Interruptible():
        return _build(request)


def _build(request: Request) -> int:
    chosen_triple(request.options)  # It refuses those that only run in-process.
    sources = request.sources()
    outputs = main_outputs(request)
    rule_files = dict.fromkeys([dependency_file(request, path) for path in sources])
    check_outputs(outputs + [path for path in rule_files if path], request.files)
    if request.product is None:
        return _link(request, outputs[0])
    for path in request.files:
        if path not in sources:
            warn(request, f"{path} is unused, because nothing is linked")
    status = 0
    compiled = _compile_all(request, request.product)
    try:
        for job, data in enumerate(compiled):
            if data is None:
                status = 1
            elif request.product not in (stages.NOTHING, stages.DEPENDENCIES):
                write_output(outputs[job], data)
    finally:
        compiled.close()
    return status


def _compile_all(request: Request, product: str) -> Generator[bytes | None, None, None]:
    """Print each source's messages, write its rule, and yield its output or else None."""
    sources, kinds = request.sources(), list(request.languages.values())
    target = stages.make_target(request.options)
    progress = _progress(sources)
    pool = Pool(request.jobs)

    def work(job: int) -> _Result:
        context = Context(request.options, request.is_timed)
        context.language = kinds[job]
        if progress:
            progress.timers = context.timers
        return _compile(request, sources[job], product, target, context, pool)

    results: Generator[_Result | None, None, None] = (work(job) for job in range(len(sources)))
    if len(sources) > 1:
        results = pool.run(work, [0 if path == "-" else os.path.getsize(path) for path in sources])
    rules: dict[str, str] = {}
    try:
        for number, path in enumerate(sources, 1):
            if progress:
                progress.title = f"{path} ({number} of {len(sources)})" if sources[1:] else path
                progress.start()
            result = next(results)
            if progress:
                progress.stop()
            killed = (None, render("error", f"compiling {path} was killed", None), "")
            data, messages, rule = result or killed
            say(messages, request.options.warning_flags)
            if rule and (rule_file := dependency_file(request, path)):
                # Sources may share a file, which is then rewritten. A stream takes what is new.
                rules[rule_file] = rules.get(rule_file, "") * os.path.isfile(rule_file) + rule
                write_output(rule_file, os.fsencode(rules[rule_file]))
            yield data
    finally:
        results.close()
        pool.close()
        if progress:
            progress.stop()


def _progress(sources: list[str]) -> Progress | None:
    if not os.isatty(2) or os.environ.get("TERM", "dumb") == "dumb" or "-" in sources:
        return None
    from saphir.cli.progress import Progress

    return Progress()


def _compile(
    request: Request, path: str, product: str, target: Target, context: Context, pool: Pool
) -> _Result:
    data, failure, rule = None, "", ""
    try:
        made = _make(request, path, product, target, context, pool)
        if context.diagnostics.errors:  # Warnings that `-Werror` has made errors.
            raise context.diagnostics.failure()
        if context.language != languages.ASSEMBLER and dependency_file(request, path):
            rule = dependency_rules(request, path, context.files)
        data = made
    except Exception as error:
        if error not in context.diagnostics.errors:
            failure = describe_failure(error, path, context.timers)
        if is_our_fault(error) and context.files.main is not None:
            from saphir.cli.crashes import save_reproducer

            failure += "\n" + render(
                "note", save_reproducer(request.arguments, target, context), None
            )
    try:
        write_dumps(request, context, path)  # After a failure they matter most.
    except CompileError as error:
        data, failure = None, f"{failure}\n{error}".lstrip()
    messages = describe_compilation(request, context, path, with_errors=True)
    return data, f"{messages}\n{failure}".strip("\n"), rule


def _make(
    request: Request, path: str, product: str, target: Target, context: Context, pool: Pool
) -> bytes:
    if context.language not in (languages.ASSEMBLER, languages.ASSEMBLER_WITH_CPP):
        # What passes report would stay behind in the workers.
        return stages.compile_file(
            path, product, target, context, None if request.reports else pool
        )
    has_directives = context.language == languages.ASSEMBLER_WITH_CPP
    if product in stages.PREPROCESSING and has_directives:
        return stages.compile_file(path, product, target, context)
    if product == stages.DEPENDENCIES:
        return b""
    if product != stages.OBJECT:
        raise CompileError(f"{path} is assembly text, of which only an object can be made")
    from saphir.driver.binutils import assemble

    text = None
    if has_directives:
        text = stages.compile_file(path, stages.PREPROCESSED, target, context)
    elif path == "-":
        text = read_source(path).text.encode("utf-8", "surrogateescape")
    return assemble(path, context.diagnostics, request.toolchain(), text)


def _link(request: Request, output: str) -> int:
    from saphir.driver.binutils import link

    tools = request.toolchain()
    compiled = zip(request.languages, _compile_all(request, stages.OBJECT), strict=True)
    objects = {index: data for index, data in compiled if data is not None}
    if len(objects) < len(request.languages):
        return 1
    arguments = request.link_arguments
    if request.options.openmp and request.link_kind != "r":
        from saphir.driver.openmp import with_runtime

        arguments = with_runtime(request.link_kind, arguments, objects, request.options)
    diagnostics = Diagnostics()
    try:
        data = link(request.link_kind, arguments, objects, diagnostics, tools)
    finally:
        say("\n".join(diagnostics.warnings))
    if data is not None:
        write_output(output, data, is_executable=request.link_kind != "r")
    return 0
