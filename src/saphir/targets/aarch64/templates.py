"""Writes out the template of inline assembly, once its operands have registers.

A template of nothing but hints and barriers is encoded like any other code. Every other one needs
the system's assembler.
"""

from __future__ import annotations

import re

from saphir.codegen.machine import Instruction
from saphir.codegen.templates import (
    CONSTANT,
    FLAGS,
    INPUT,
    MEMORY,
    Operand,
    Template,
    TemplateWriter,
)
from saphir.ir.assembly import Assembly
from saphir.targets.aarch64.atomics import SWAP_PAIR
from saphir.targets.aarch64.registers import V
from saphir.targets.aarch64.writer import Writer

_BARE = ("nop", "yield", "isb", "dmb ish", "dmb ishld")


def _statements(assembly: Assembly) -> list[str]:
    statements = [" ".join(text.split()) for text in re.split(r"[;\n]", assembly.template)]
    return [statement for statement in statements if statement]


def can_encode(assembly: Assembly) -> bool:
    return assembly is SWAP_PAIR or all(words in _BARE for words in _statements(assembly))


def longest(template: Template) -> int:
    """Bound the instructions of a template. A directive or a macro could make any number."""
    statements = _statements(template.assembly)
    if any(
        re.search(r"\.(rept|irp|fill|space|skip|zero|org|\w*align|incbin)", s) for s in statements
    ):
        return 1 << 18
    return 2 * len(statements) + 2 * template.assembly.labels + 1


def write_template(out: Writer, instruction: Instruction) -> None:
    template, output = instruction.immediate, out.output
    labels = [output.new_label() for _ in range(template.assembly.labels)]
    if can_encode(template.assembly):
        for words in _statements(template.assembly):
            out.op(words.replace(" ", "_") + "_")
    else:
        output.inline(_Writer(instruction, labels).run(), instruction.location)
    if labels:
        taken, done = instruction.def_regs[template.taken], output.new_label()
        out.constant(taken, 0)
        for number, label in enumerate(labels, 1):
            out.op("b_l", done)
            output.bind(label)
            out.constant(taken, number)
        output.bind(done)


class _Writer(TemplateWriter):
    def operand(self, operand: Operand, modifier: str, number: int) -> None:
        instruction, place = self.instruction, operand.place
        if place == CONSTANT and modifier in ("", "c", "n", "w", "x"):
            self._constant(operand, modifier)
            return
        if place not in (CONSTANT, FLAGS):
            is_read = place in (INPUT, MEMORY)
            register = (instruction.use_regs if is_read else instruction.def_regs)[operand.number]
            letters = ("x", "w") if register < V[0] else ("v", "q", "d", "s", "h", "b")
            if modifier == ("" if place == MEMORY else "a") and register < V[0]:
                self.parts.append(f"[x{register}]")
                return
            if place != MEMORY and modifier in ("", *letters):
                self.parts.append(f"{modifier or letters[0]}{register & 31}")
                return
        raise self.error(f"'%{modifier}{number}' cannot be applied to this operand of the asm")

    def _constant(self, operand: Operand, modifier: str) -> None:
        if operand.symbol is not None:
            self.parts += [operand.symbol, f"{operand.number:+}" * bool(operand.number)]
        elif modifier in ("w", "x") and not operand.number:
            self.parts.append(modifier + "zr")
        else:
            self.parts.append(str(-operand.number if modifier == "n" else operand.number))
