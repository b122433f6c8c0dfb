"""From optimized IR to an object file or assembly text, one function at a time."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.abi import Plan
from saphir.codegen.frame import Frame
from saphir.codegen.machine import MachineFunction, RegisterFile
from saphir.codegen.pipeline import Backend
from saphir.ir.module import Function, Module
from saphir.ir.target import Target
from saphir.ir.types import Signature
from saphir.objects.model import ObjectFile
from saphir.support.options import Context
from saphir.targets.aarch64.abi import make_plan
from saphir.targets.aarch64.assembler import Assembler
from saphir.targets.aarch64.emit import Emitter
from saphir.targets.aarch64.fields import Memory
from saphir.targets.aarch64.instructions import TABLE, Row, listed_name, row
from saphir.targets.aarch64.lower import legalize
from saphir.targets.aarch64.registers import register_file
from saphir.targets.aarch64.select.dispatch import Dispatch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def compile_to_object(module: Module, target: Target, context: Context) -> ObjectFile:
    """Generate code. This uses up the bodies of the module's functions."""
    assembler = Assembler()
    _Backend(target, context, assembler).compile(module)
    return assembler.finish(module)


def compile_to_assembly(module: Module, target: Target, context: Context) -> str:
    """Like `compile_to_object`, but return text for the GNU assembler."""
    from saphir.targets.aarch64.listing import Listing

    own = [target.with_features(function.features).features for function in module.functions()]
    listing = Listing(target.features.union(*own))
    _Backend(target, context, listing).compile(module)
    return listing.finish(module)


class _Backend(Backend):
    is_recordable = True

    def plan(self, signature: Signature) -> Plan:
        return make_plan(signature, "apple" in self.target.features)

    def lower_vectors(self, analyses: Analyses) -> None:
        from saphir.targets.aarch64.vectors.lower import lower_vectors

        lower_vectors(analyses)

    def legalize(self, function: Function, analyses: Analyses) -> None:
        legalize(function, analyses)

    def select(self, function: Function, analyses: Analyses, has_vectors: bool) -> MachineFunction:
        if not has_vectors:
            return Dispatch(function, analyses).run()
        from saphir.targets.aarch64.vectors.select import VectorSelector

        return VectorSelector(function, analyses).run()

    def registers(self, code: MachineFunction) -> RegisterFile:
        return register_file(code.has_dynamic_stack, "apple" in self.target.features)

    def emit(self, code: MachineFunction, frame: Frame) -> None:
        Emitter(code, frame, self.output, self.context.options).run()

    def describe(self, item: Any) -> tuple[Any, ...]:
        if isinstance(item, Row):
            # Which rows the table has depends on what a process has needed.
            return item.name, *TABLE[listed_name(item.name)]
        place = item.base, item.offset, item.symbol, item.relocation
        return *place, item.index, item.extension, item.shift

    def rebuild(self, description: tuple[Any, ...]) -> Any:
        if isinstance(description[0], int):
            return Memory(*description)
        TABLE.setdefault(listed_name(description[0]), description[1:])
        return row(description[0])
