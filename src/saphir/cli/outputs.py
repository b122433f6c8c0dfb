"""The names of the files that `saphir-cc` writes."""

from __future__ import annotations

import os

from saphir.cli.request import Request
from saphir.driver import stages
from saphir.driver.dependencies import make_rules, quote_for_make
from saphir.driver.output import STANDARD_OUTPUT
from saphir.support.diagnostics import CompileError
from saphir.support.files import Files

_SUFFIXES = {stages.ASSEMBLY: ".s", stages.OBJECT: ".o"}


def main_outputs(request: Request) -> list[str]:
    """Name the linked output, or else the output of each source."""
    product, output = request.product, request.output
    sources = request.sources()
    if product == stages.DEPENDENCIES:
        return []
    if product not in stages.PREPROCESSING:
        _spare_source(output)
    if product is None:
        return [output or "a.out"]
    if output is not None and len(sources) > 1:
        raise CompileError("-o names one output, but there is one for each of several inputs")
    if output is not None or product not in _SUFFIXES:
        return [output or STANDARD_OUTPUT] * len(sources)
    if "-" in sources:
        raise CompileError("compiling standard input needs -o")
    return [_stem(path) + _SUFFIXES[product] for path in sources]


def _spare_source(output: str | None) -> None:
    """`-o main.c util.c` is a slip that would cost the user a source file."""
    if output and output.endswith((".c", ".h")) and os.path.isfile(output):
        raise CompileError(f"will not overwrite the source file {output}")


def dependency_file(request: Request, source: str) -> str | None:
    """Name the file that gets the rule for `source`, if any does."""
    if request.product == stages.DEPENDENCIES:
        path = request.dependency_file or request.output or STANDARD_OUTPUT
    elif request.modes & {"-MD", "-MMD"}:
        stem = os.path.splitext(request.output)[0] if request.output else _stem(source)
        path = request.dependency_file or stem + ".d"
    else:
        return None
    _spare_source(path)
    return path


def dependency_rules(request: Request, source: str, files: Files) -> str:
    is_named = request.output and request.product not in stages.PREPROCESSING
    target = request.output if request.output and is_named else _stem(source) + ".o"
    wants_system = not request.modes & {"-MM", "-MMD"}
    headers = [path for path, _, is_system in files.included if wants_system or not is_system]
    targets = request.dependency_targets or [quote_for_make(target)]
    return make_rules(targets, source, headers, "-MP" in request.modes)


def _stem(path: str) -> str:
    return os.path.splitext(os.path.basename(path))[0]
