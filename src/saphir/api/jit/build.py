"""Runs the compiler on a Python function."""

from __future__ import annotations

from saphir.api.compilation import Compilation
from saphir.api.errors import Diagnostic
from saphir.driver.lock import is_verifying
from saphir.frontend.python.translate import translate
from saphir.objects.flat import flatten
from saphir.runtime.jit.kernel import Manifest
from saphir.runtime.jit.native.completion import complete
from saphir.runtime.loader import with_support
from saphir.runtime.process import Libraries
from saphir.support.options import Options
from saphir.targets import compile_to_assembly, compile_to_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from saphir.api.exploration import Exploration
    from saphir.api.jit.variants import Request
    from saphir.frontend.python.translation import Read, Translation


def build(request: Request) -> tuple[list[Read], Manifest, list[Any]]:
    with _compilation(request) as job:
        translation = _optimized(request, job)
        code = request.function.__code__
        home = code.co_filename, code.co_name, code.co_firstlineno
        manifest = Manifest(translation, home)
        compiled = compile_to_object(translation.module, job.target, job.context)
        objects = [flatten(obj) for obj in with_support([compiled], Libraries([]))]
        return translation.reads, manifest, objects


def show_types(request: Request) -> dict[str, str]:
    with _compilation(request):
        translation = _translated(request)
    types = {name: repr(type) for name, type in translation.variables.items()}
    return {**types, "return": "never" if translation.result is None else repr(translation.result)}


def show_ir(request: Request) -> str:
    from saphir.ir.printer import print_module

    with _compilation(request) as job:
        return print_module(_optimized(request, job).module)


def show_assembly(request: Request) -> str:
    with _compilation(request) as job:
        return compile_to_assembly(_optimized(request, job).module, job.target, job.context)


def show_ptx(request: Request) -> str:
    with _compilation(request) as job:
        return _device_text(_translated(request), "ptx", job)


def show_hsail(request: Request) -> str:
    with _compilation(request) as job:
        return _device_text(_translated(request), "hsail", job)


def _device_text(translation: Translation, language: str, job: Compilation) -> str:
    if not translation.kernels:
        return ""
    from saphir.api.jit.offload import compile_kernels

    return compile_kernels(translation, language, job.context)


def show_remarks(request: Request) -> list[Diagnostic]:
    from saphir.api.jit.remarks import label_checks, remarks_on

    with _compilation(request) as job:
        translation = _translated(request)
        labels = label_checks(translation)
        complete(translation, job.target, job.context)
        return remarks_on(translation, labels, job)


def show_page(request: Request) -> Exploration:
    from saphir.api.exploration import Exploration
    from saphir.api.jit.remarks import in_python_terms, label_checks, removed_checks
    from saphir.explore import page, recorder

    title = request.function.__name__
    facts = [f"({', '.join(map(repr, request.types))})"]
    with _compilation(request) as job:
        watcher = recorder.Recorder(job.context, "python")
        translation = _translated(request)
        _device_text(translation, "ptx", job)
        labels = label_checks(translation)
        complete(translation, job.target, job.context)
        remarks = in_python_terms(translation, labels, job) + removed_checks(translation, labels)
        compile_to_assembly(translation.module, job.target, job.context)
        return Exploration(title, page.write_page(watcher, remarks, title, facts))


def _compilation(request: Request) -> Compilation:
    options = Options(2, "native", is_verifying())
    options.math_errno = False
    if request.settings.fastmath:
        options.associative_math = options.finite_math = True
        options.approximate_math = options.contract_floats = True
    return Compilation(options)


def _translated(request: Request) -> Translation:
    translation = translate(request.function, request.types, request.settings, request.result)
    if is_verifying():
        from saphir.ir.verifier import verify_module

        verify_module(translation.module)
    return translation


def _optimized(request: Request, job: Compilation) -> Translation:
    translation = _translated(request)
    _device_text(translation, "ptx", job)
    complete(translation, job.target, job.context)
    return translation
