"""The x86-64 back end, with Microsoft's convention in the steps that know of one."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.abi import Plan
from saphir.codegen.frame import Frame
from saphir.codegen.machine import CALL, MASK, MachineFunction, RegisterFile
from saphir.ir.module import Function, Module
from saphir.ir.target import Target
from saphir.ir.types import Signature
from saphir.objects.model import ObjectFile
from saphir.support.options import Context
from saphir.targets.x86_64.assembler import Assembler
from saphir.targets.x86_64.backend import X86Backend
from saphir.targets.x86_64.microsoft import abi, registers
from saphir.targets.x86_64.microsoft.stack import MicrosoftStack
from saphir.targets.x86_64.microsoft.unwind import FunctionTable
from saphir.targets.x86_64.registers import with_masks
from saphir.targets.x86_64.stack import Stack
from saphir.targets.x86_64.target import X86_64


def compile_to_object(module: Module, target: Target, context: Context) -> ObjectFile:
    assembler = Assembler(FunctionTable)
    _Backend(target, context, assembler).compile(module)
    return assembler.finish(module)


def compile_to_assembly(module: Module, target: Target, context: Context) -> str:
    from saphir.targets.x86_64.listing import Listing

    listing = Listing()
    _Backend(target, context, listing).compile(module)
    return listing.finish(module)


class _Backend(X86Backend):
    moves_prologues = False

    def plan(self, signature: Signature) -> Plan:
        assert isinstance(self.target, X86_64)
        return abi.make_plan(signature, self.target.widest_passed)

    def select(self, function: Function, analyses: Analyses, has_vectors: bool) -> MachineFunction:
        code = super().select(function, analyses, has_vectors)
        if 32 in code.sizes or 64 in code.sizes:  # A callee would keep only a part of those.
            for block in code.blocks:
                for instruction in block.instructions:
                    if instruction.form is CALL and instruction.constraint is not None:
                        instruction.constraint.clobbers |= registers.KEPT_VECTORS
        return code

    def registers(self, code: MachineFunction) -> RegisterFile:
        uses_rbp = code.has_dynamic_stack
        file = registers.WITH_FRAME_POINTER if uses_rbp else registers.WITHOUT_FRAME_POINTER
        return with_masks(file) if MASK in code.classes else file

    def stack(self, code: MachineFunction, frame: Frame) -> Stack:
        return MicrosoftStack(code, frame, self.output, "avx" in self.target.features)
