"""From optimized IR to an object file or assembly text, one function at a time."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.abi import Plan
from saphir.codegen.frame import Frame
from saphir.codegen.machine import MASK, MachineFunction, RegisterFile
from saphir.codegen.pipeline import Backend
from saphir.ir.module import Function, Module
from saphir.ir.target import Target
from saphir.ir.types import Signature
from saphir.objects.model import ObjectFile
from saphir.support.options import Context
from saphir.targets.x86_64.abi import make_plan
from saphir.targets.x86_64.assembler import Assembler
from saphir.targets.x86_64.emit import emit_function
from saphir.targets.x86_64.instructions import Row
from saphir.targets.x86_64.lower import legalize
from saphir.targets.x86_64.output import Memory
from saphir.targets.x86_64.registers import WITH_FRAME_POINTER, WITHOUT_FRAME_POINTER, with_masks
from saphir.targets.x86_64.select.dispatch import Dispatch
from saphir.targets.x86_64.stack import Stack
from saphir.targets.x86_64.target import X86_64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def compile_to_object(module: Module, target: Target, context: Context) -> ObjectFile:
    """Generate code. This uses up the bodies of the module's functions."""
    assembler = Assembler()
    X86Backend(target, context, assembler).compile(module)
    return assembler.finish(module)


def compile_to_assembly(module: Module, target: Target, context: Context) -> str:
    """Like `compile_to_object`, but return text for the GNU assembler."""
    from saphir.targets.x86_64.listing import Listing

    listing = Listing()
    X86Backend(target, context, listing).compile(module)
    return listing.finish(module)


class X86Backend(Backend):
    is_recordable = True

    def plan(self, signature: Signature) -> Plan:
        assert isinstance(self.target, X86_64)
        return make_plan(signature, self.target.widest_passed)

    def lower_vectors(self, analyses: Analyses) -> None:
        from saphir.targets.x86_64.vectors.lower import lower_vectors

        lower_vectors(analyses)

    def legalize(self, function: Function, analyses: Analyses) -> None:
        legalize(function, analyses)

    def select(self, function: Function, analyses: Analyses, has_vectors: bool) -> MachineFunction:
        if not has_vectors:
            return Dispatch(function, analyses).run()
        from saphir.targets.x86_64.vectors.select import VectorSelector

        return VectorSelector(function, analyses).run()

    def registers(self, code: MachineFunction) -> RegisterFile:
        registers = WITH_FRAME_POINTER if code.has_dynamic_stack else WITHOUT_FRAME_POINTER
        return with_masks(registers) if MASK in code.classes else registers

    def emit(self, code: MachineFunction, frame: Frame) -> None:
        avx = "avx" in self.target.features
        emit_function(code, self.stack(code, frame), self.output, avx, self.context.options)

    def stack(self, code: MachineFunction, frame: Frame) -> Stack:
        return Stack(code, frame, self.output)

    def describe(self, item: Any) -> tuple[Any, ...]:
        if isinstance(item, Row):
            # Which rows there are, and with which encodings, depends on what a process has needed.
            return item.name, item.roles, tuple(item.lines)
        return item.base, item.index, item.scale, item.offset, item.symbol, item.relocation

    def rebuild(self, description: tuple[Any, ...]) -> Any:
        if isinstance(description[0], int):
            return Memory(*description)
        row = Row(description[0], description[1], 0)
        row.lines += description[2]
        return row
