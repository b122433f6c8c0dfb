"""Writes out the template of inline assembly, once its operands have registers.

A template that holds only instructions of our own table, with at most an operand in memory, is
encoded like any other code. Every other one needs the system's assembler.
"""

from __future__ import annotations

import re

from saphir.codegen.machine import Instruction
from saphir.codegen.output import Output
from saphir.codegen.templates import (
    CONSTANT,
    INPUT,
    MEMORY,
    OUTPUT,
    STACK,
    Operand,
    Template,
    TemplateWriter,
)
from saphir.ir.assembly import Assembly, is_memory
from saphir.targets.x86_64.instructions import FORMS, Row
from saphir.targets.x86_64.output import Memory
from saphir.targets.x86_64.registers import NAMES, XMM0

_BARE = "cpuid xgetbv rdtsc rdtscp pause nop mfence lfence sfence ud2 int3 vzeroupper"
_WITH_MEMORY = re.compile(r"(ldmxcsr|stmxcsr|clflush|lock cmpxchg16b) %(\d\d?)")
_SIZES = {"b": 1, "w": 2, "k": 4, "q": 8, "x": 16, "t": 32, "g": 64}
_SUFFIXES = {1: "b", 2: "w", 4: "l", 8: "q"}


def known_rows(assembly: Assembly) -> list[tuple[Row, int]] | None:
    """Return each instruction with the number of its operand, or None if one is not ours."""
    rows = []
    for statement in re.split(r"[;\n]", re.sub(r"rep[; ]+nop", "pause", assembly.template)):
        words = " ".join(statement.split())
        match = _WITH_MEMORY.fullmatch(words)
        if words in _BARE.split():
            rows.append((FORMS[words], -1))
        elif match and any(map(is_memory, assembly.constraints[int(match[2]) :][:1])):
            rows.append((FORMS[match[1].replace(" ", "_") + "_m"], int(match[2])))
        elif words:
            return None
    return rows


def write_template(instruction: Instruction, output: Output) -> None:
    template: Template = instruction.immediate
    labels = [output.new_label() for _ in range(template.assembly.labels)]
    rows = known_rows(template.assembly)
    if rows is None:
        output.inline(_Writer(instruction, labels).run(), instruction.location)
    for row, number in rows or ():
        if number < 0:
            output.emit(row)
        elif (operand := template.operands[number]).symbol is None:
            output.emit(row, Memory(instruction.use_regs[operand.number]))
        else:
            output.emit(row, Memory(offset=operand.number, symbol=operand.symbol))
    if labels:
        taken, done = instruction.def_regs[template.taken], output.new_label()
        output.emit(FORMS["mov32_ri"], taken, 0)
        for number, label in enumerate(labels, 1):
            output.emit(FORMS["jmp_l"], done)
            output.bind(label)
            output.emit(FORMS["mov32_ri"], taken, number)
        output.bind(done)


class _Writer(TemplateWriter):
    has_dialects = True

    def operand(self, operand: Operand, modifier: str, number: int) -> None:
        if operand.place == STACK and modifier in ("", "y"):
            self.parts.append(f"%st({operand.number})")
        elif modifier == "z" and operand.place != MEMORY and operand.size in _SUFFIXES:
            self.parts.append(_SUFFIXES[operand.size])
        elif operand.place == MEMORY and modifier in ("", "H", "h", "a", "P", *_SIZES):
            self._memory(operand, 8 * (modifier == "H"))
        elif operand.place == CONSTANT and modifier in ("", "c", "n", "p", "P", "a", *_SIZES):
            self._constant(operand, modifier)
        elif operand.place in (INPUT, OUTPUT) and modifier in (
            "",
            "h",
            "a",
            "A",
            "V",
            "P",
            *_SIZES,
        ):
            self._register(operand, modifier)
        else:
            raise self.error(f"'%{modifier}{number}' cannot be applied to this operand of the asm")

    def _memory(self, operand: Operand, offset: int) -> None:
        if operand.symbol is None:
            base = NAMES[8][self.instruction.use_regs[operand.number]]
            self.parts.append(f"{offset}(%{base})")
        else:
            self.parts += [operand.symbol, f"{operand.number + offset:+}(%rip)"]

    def _constant(self, operand: Operand, modifier: str) -> None:
        prefix = "$" if not modifier or modifier in _SIZES else ""
        if operand.symbol is None:
            self.parts.append(f"{prefix}{-operand.number if modifier == 'n' else operand.number}")
        else:
            self.parts += [prefix, operand.symbol, f"{operand.number:+}" * bool(operand.number)]
            self.parts.append("(%rip)" * (modifier == "a"))

    def _register(self, operand: Operand, modifier: str) -> None:
        instruction, size = self.instruction, _SIZES.get(modifier, operand.size)
        registers = instruction.use_regs if operand.place == INPUT else instruction.def_regs
        register = registers[operand.number]
        if register >= XMM0:
            name = NAMES[max(size, 16)][register - XMM0]
        elif modifier == "h" and register < 4:
            name = NAMES[1][register][0] + "h"
        elif modifier == "h" or size > 8:
            raise self.error(
                f"'%{modifier}' cannot be applied to the register {NAMES[8][register]}"
            )
        else:
            name = NAMES[8 if modifier in ("a", "A") else size][register]
        self.parts.append(
            {"a": f"(%{name})", "A": f"*%{name}", "V": name}.get(modifier, f"%{name}")
        )
