"""Runs the compiler on a recipe."""

from __future__ import annotations

import os

from saphir.api.compilation import Compilation
from saphir.api.errors import Diagnostic
from saphir.api.interface import Interface
from saphir.api.recipe import C, Recipe
from saphir.api.reporting import diagnostic
from saphir.driver.headers import STANDARD_HEADERS, Recorder
from saphir.ir.module import Module
from saphir.objects.flat import flatten
from saphir.opt.pipeline import optimize
from saphir.runtime.loader import with_support
from saphir.runtime.process import Libraries
from saphir.support.location import Source
from saphir.support.options import Context, Options
from saphir.targets import compile_to_assembly, compile_to_object

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from saphir.api.exploration import Exploration


def build(recipe: Recipe, files: Recorder, verify: bool) -> dict[str, Any]:
    """Return an entry for the cache."""
    with _Compilation(recipe, files, verify) as job:
        objects = [compile_to_object(module, job.target, job.context) for module in job.modules()]
        stubs = job.interface.stubs.module
        objects.append(compile_to_object(stubs, job.target, Context(Options(verify=verify))))
        return {
            "objects": [flatten(obj) for obj in with_support(objects, Libraries(recipe.libraries))],
            "headers": files.record,
            "exports": job.interface.exports,
            "types": job.interface.types,
            "warnings": job.log.warnings,
        }


def show_ir(recipe: Recipe, files: Recorder) -> str:
    from saphir.ir.printer import print_module

    with _Compilation(recipe, files) as job:
        return "\n".join([print_module(module) for module in job.modules()])


def show_assembly(recipe: Recipe, files: Recorder) -> str:
    with _Compilation(recipe, files) as job:
        return "\n".join([compile_to_assembly(m, job.target, job.context) for m in job.modules()])


def show_remarks(recipe: Recipe, files: Recorder) -> list[Diagnostic]:
    with _Compilation(recipe, files) as job:
        job.modules()
        return [diagnostic(r.kind, r.message, r.location) for r in job.log.remarks]


def show_page(recipe: Recipe, files: Recorder) -> Exploration:
    from saphir.api.exploration import Exploration
    from saphir.explore import page, recorder

    units = [Source(name, text) for name, text in recipe.sources]
    title = ", ".join([os.path.basename(unit.name) for unit in units])
    with _Compilation(recipe, files) as job:
        watcher = recorder.Recorder(job.context, "c" if recipe.language == C else "ir", units)
        for module in job.modules():
            compile_to_assembly(module, job.target, job.context)
        facts = [f"-O{recipe.level}", job.target.name, "native"]
        return Exploration(title, page.write_page(watcher, job.log.remarks, title, facts))


class _Compilation(Compilation):
    def __init__(self, recipe: Recipe, files: Recorder, verify: bool = False) -> None:
        self._recipe = recipe
        options = Options(recipe.level, "native", verify)
        options.macros, options.include_paths = recipe.macros, recipe.include_dirs
        options.openmp = recipe.openmp
        super().__init__(options)
        self.context.files = files
        self.target.system_include_paths = [STANDARD_HEADERS]
        self.interface = Interface(recipe.release_gil)

    def modules(self) -> list[Module]:
        """Return the optimized units, and describe what they export in `interface`."""
        modules = [self._read(Source(name, text)) for name, text in self._recipe.sources]
        for module in modules:
            optimize(module, self.target, self.context)
        return modules

    def _read(self, source: Source) -> Module:
        if self._recipe.language == C:
            from saphir.api.c_interface import read_c

            return read_c(source, self.target, self.context, self.interface)
        from saphir.api.ir_interface import read_ir

        return read_ir(source, self.interface)
