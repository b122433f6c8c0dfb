"""Outlining: a parallel body becomes a kernel, and its launches become calls of the run time.

    call @saphir.parallel(@body, %n, ..., %a)   =>   store ptr %record, %a
                                                     call @__saphir_run_parallel(@body.entry, ...)

Inlining and the scalar optimizations are over, so the launchers know the most about what the body
captures. The loop optimizations and the vectorizer are still to come.
"""

from __future__ import annotations

from saphir.ir import parallel
from saphir.ir.graph import NULL
from saphir.ir.module import Function, Module
from saphir.opt.parallel import facts
from saphir.opt.parallel.launches import launches_by_body
from saphir.opt.parallel.threads import run_on_threads
from saphir.support.diagnostics import CompileError, Diagnostics


def outline_parallel_loops(module: Module, diagnostics: Diagnostics) -> list[Function]:
    bodies = launches_by_body(module)
    for body, launches in bodies.items():
        facts.propagate_constants(launches)
        facts.mark_restricted(body, launches)
        facts.check_independence(body)
    offloaded = [
        body
        for body, launches in bodies.items()
        if any(launch.args[parallel.DEVICE] is not NULL for launch in launches)
    ]
    kernels = _make_kernels(module, offloaded) if offloaded else {}
    for body, launches in bodies.items():
        message = f"parallel loop outlined into {body.name}"
        diagnostics.optimized("outline", message, launches[0].location)
        run_on_threads(module, body, launches, kernels.get(body))
    return module.functions()


def _make_kernels(module: Module, bodies: list[Function]) -> dict[Function, int]:
    from saphir.opt.parallel.devices import add_kernel
    from saphir.opt.parallel.extract import Extractor

    offload = module.offload
    if offload is None:
        raise CompileError("a loop for a device needs -foffload", bodies[0].location)
    extractor = Extractor(offload)
    numbers = {}
    for body in sorted(bodies, key=list(module.symbols.values()).index):
        facts.trust_disjoint(body, offload.disjoint.get(body, set()))
        numbers[body] = add_kernel(offload, extractor, body)
    extractor.finish()
    return numbers
