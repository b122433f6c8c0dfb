"""Selection for inline assembly: from constraint letters to the allocator's constraints.

The allocator knows free operands, fixed registers and one tie. Whatever asks for more, such as an
early clobber, is met by giving every operand a fixed register here.
"""

from __future__ import annotations

from saphir.codegen import templates
from saphir.codegen.machine import ASSEMBLY, FLOAT, FREE, INTEGER, TIED_ASSEMBLY, Constraint
from saphir.codegen.select import Selector
from saphir.codegen.templates import Operand, Template
from saphir.ir import ops
from saphir.ir.assembly import Assembly, is_argument, is_memory, is_result, letters
from saphir.ir.graph import Value
from saphir.ir.types import F80, I64, Type
from saphir.support.diagnostics import CompileError


class _Register:
    """One register of the instruction, which may bring a value in, take one out, or both."""

    def __init__(self, choices: tuple[int, ...], register_class: int) -> None:
        self.choices = choices
        self.register_class = register_class
        self.given: Value | None = None
        self.result: Value | None = None
        self.is_early = False
        self.fixed = choices[0] if len(choices) == 1 else FREE

    def is_tied(self) -> bool:
        return self.given is not None and self.result is not None


class AssemblySelection:
    """A target fills in the tables, and overrides the methods that raise NotImplementedError."""

    general: tuple[int, ...]  # The registers of each class that an operand may get.
    floats: tuple[int, ...]
    classes: dict[str, tuple[int, ...]]  # By constraint letter.
    by_name: dict[str, int]
    memory_at_symbols = False  # An operand in memory needs no register if its symbol is near.

    def __init__(self, selector: Selector, value: Value) -> None:
        self.selector = selector
        self.assembly: Assembly = value.aux
        self.args = value.args.copy()
        self.results = list(value.results or (value,))[: self.assembly.result_count()]
        self.registers: list[_Register] = []
        self.operands: list[tuple[Operand, _Register | None]] = []
        self.flags: list[tuple[str, Value]] = []
        self.depths: dict[int, int] = {}  # By operand, for those that the target puts on a stack.

    def error(self, message: str) -> CompileError:
        return CompileError(message, self.selector.location)

    def allows(self, letter: str, number: int, type: Type) -> bool:
        """Does a constraint letter take this constant?"""
        raise NotImplementedError

    def condition(self, name: str) -> str | None:
        """Return the target's name for what follows `@cc`."""
        raise NotImplementedError

    def set_from_flags(self, condition: str, result: int) -> None:
        raise NotImplementedError

    def cross(self, source: int, source_class: int, target: int) -> int:
        """Move a value to a register of the other class."""
        raise NotImplementedError

    def is_allocated(self, clobber: str) -> bool:
        """Might this clobber name a register that holds a value of ours?"""
        raise NotImplementedError

    def claim(self, registers: list[int]) -> None:
        """Refuse or prepare for those with a role of their own, such as the frame pointer."""
        raise NotImplementedError

    def run(self) -> None:
        selector = self.selector
        for constraint in self.assembly.constraints:
            arg = self.args.pop(0) if is_argument(constraint) else None
            result = self.results.pop(0) if is_result(constraint) else None
            self.operands.append(self._operand(constraint, arg, result))
        taken = self._register(self.general, None, self.results[0]) if self.results else None
        clobbered = self._clobbered()

        ties = [register for register in self.registers if register.is_tied()]
        is_plain = not clobbered and all(
            not r.is_early and (r.fixed != FREE or r.choices in (self.general, self.floats))
            for r in self.registers
        )
        is_tied = is_plain and len(ties) == 1 and all(r.fixed == FREE for r in self.registers)
        if is_tied:
            self.registers.sort(key=lambda register: not register.is_tied())
        elif not is_plain or any(register.fixed == FREE for register in ties):
            self._fix_all(clobbered)
        self._check_fixed(clobbered)

        inputs = [register for register in self.registers if register.given is not None]
        outputs = [register for register in self.registers if register.result is not None]
        for operand, register in self.operands:
            if register is not None:
                among = outputs if operand.place == templates.OUTPUT else inputs
                operand.number = among.index(register)
        operands = [operand for operand, _ in self.operands]
        template = Template(self.assembly, operands, outputs.index(taken) if taken else -1)

        uses = [self._bring_in(register) for register in inputs]
        defs = [self._definition(register) for register in outputs]
        # As definitions, the clobbered registers are also saved for the caller.
        defs += [selector.machine.new_register(self._class_at(r), 8) for r in clobbered]
        demands = Constraint(
            tuple([register.fixed for register in inputs]),
            tuple([register.fixed for register in outputs] + clobbered),
        )
        form = TIED_ASSEMBLY if is_tied else ASSEMBLY
        selector.append(form, defs, uses, None if is_tied else demands, template)
        for condition, result in self.flags:
            self.set_from_flags(condition, selector.use(result))
        for register, defined in zip(outputs, defs, strict=False):
            assert register.result is not None
            if _class_of(register.result.type) != register.register_class:
                self.cross(defined, register.register_class, selector.use(register.result))

    # Reading constraints.

    def _operand(
        self, constraint: str, arg: Value | None, result: Value | None
    ) -> tuple[Operand, _Register | None]:
        text, value = letters(constraint), result or arg
        assert value is not None
        size = value.type.size
        if len(self.operands) in self.depths:
            return Operand(templates.STACK, self.depths[len(self.operands)], size), None
        if value.type is F80:
            raise self.error(f"a long double cannot meet the constraint '{constraint}'")
        if text.startswith("@cc") and result is not None and result.type.is_int:
            condition = self.condition(text[3:])
            if condition is None:
                raise self.error(f"unknown flag output '{constraint}' in an asm")
            self.flags.append((condition, result))
            return Operand(templates.FLAGS, 0, size), None
        if arg is not None and result is None:
            known = self._known(text, arg)
            if known is not None:
                return known, None
            if is_memory(constraint):
                same = [r for r in self.registers if r.given is arg and r.choices is self.general]
                base = next((r for r in same if r.result is None), None)
                return Operand(templates.MEMORY, 0, size), base or self._register(self.general, arg)
            digits = text.partition(",")[0]
            if digits.isdecimal():
                return Operand(templates.INPUT, 0, size), self._tie(int(digits), arg)
        register = self._register(self._choices(constraint, value), arg, result)
        register.is_early = "&" in constraint
        return Operand(templates.INPUT if result is None else templates.OUTPUT, 0, size), register

    def _known(self, text: str, arg: Value) -> Operand | None:
        """Return the operand for a constant that the letters allow, or for memory at a symbol."""
        base, offset = arg, 0
        if text.startswith("{"):
            return None
        while base.op is ops.PTRTOINT or (base.op is ops.PTRADD and base.args[1].op is ops.CONST):
            offset += I64.signed(base.args[1].aux) if base.op is ops.PTRADD else 0
            base = base.args[0]
        is_direct = self.memory_at_symbols and text == "m" and base.op is ops.SYMBOL
        if is_direct and self.selector.is_near(base.aux):
            return Operand(templates.MEMORY, offset, 8, base.aux)
        if base.op is ops.SYMBOL and set(text) & set("isSX") and not set(text) & set("rg"):
            return Operand(templates.CONSTANT, offset, 8, base.aux)
        if arg.op is ops.CONST and not (arg.type.is_float or arg.type.is_vector):
            signed = arg.type.signed(arg.aux)
            for number in (signed, arg.aux):
                if any(self.allows(letter, number, arg.type) for letter in text):
                    return Operand(templates.CONSTANT, number, arg.type.size)
        return None

    def _choices(self, constraint: str, value: Value) -> tuple[int, ...]:
        text, type = letters(constraint), value.type
        found: list[tuple[int, ...]]
        if text.startswith("{"):
            found = [(self._named(text.strip("{}")),)]
        elif text in self.classes:  # It may have several letters.
            found = [self.classes[text]]
        else:
            found = [self.classes[letter] for letter in text if letter in self.classes]
        found += [self.floats] * (text[:1] != "{" and bool(set(text) & set("gX")) and type.size > 8)
        found = [choices for choices in found if type.size <= 8 or choices[0] in self.floats]
        if not found:
            raise self.error(f"this operand of the asm cannot meet the constraint '{constraint}'")
        # A register of the value's own class needs no move, and a wider choice is a freer one.
        wants_float = _class_of(type) == FLOAT
        return max(
            found, key=lambda choices: ((choices[0] in self.floats) == wants_float, len(choices))
        )

    def _register(
        self, choices: tuple[int, ...], given: Value | None, result: Value | None = None
    ) -> _Register:
        register = _Register(choices, self._class_at(choices[0]))
        register.given, register.result = given, result
        self.registers.append(register)
        return register

    def _tie(self, number: int, arg: Value) -> _Register:
        register = self.operands[number][1] if number < len(self.operands) else None
        if register is None or register.result is None or register.given is not None:
            raise self.error(f"operand {number} of the asm is no output that an input can match")
        if arg.type is F80 or (arg.type.size > 8 and register.register_class == INTEGER):
            raise self.error(f"the input that matches operand {number} of the asm is too wide")
        register.given = arg
        return register

    def _class_at(self, register: int) -> int:
        return FLOAT if register in self.floats else INTEGER

    def _named(self, name: str) -> int:
        register = self.by_name.get(name.lstrip("%#"))
        if register is None:
            raise self.error(f"unknown register '{name}' in an asm")
        return register

    def _clobbered(self) -> list[int]:
        names = [name.lstrip("%#") for name in self.assembly.clobbers]
        ours = [n for n in names if n not in ("cc", "memory") and self.is_allocated(n)]
        return sorted({self._named(name) for name in ours})

    # Choosing registers.

    def _fix_all(self, clobbered: list[int]) -> None:
        for register in sorted(self.registers, key=lambda register: len(register.choices)):
            if register.fixed == FREE:
                used = {other.fixed for other in self.registers}
                barred = {o.fixed for o in self.registers if _conflict(register, o)}
                free = [r for r in register.choices if r not in barred and r not in clobbered]
                if not free:
                    raise self.error("the asm needs more registers than there are")
                register.fixed = min(free, key=lambda candidate: candidate in used)

    def _check_fixed(self, clobbered: list[int]) -> None:
        fixed = [register for register in self.registers if register.fixed != FREE]
        for index, register in enumerate(fixed):
            others = [other for other in fixed[:index] if other.fixed == register.fixed]
            if register.fixed in clobbered or any(_conflict(register, other) for other in others):
                raise self.error("the asm asks for one register in two roles")
        self.claim(clobbered + [register.fixed for register in fixed])

    # Values.

    def _bring_in(self, register: _Register) -> int:
        assert register.given is not None
        own, held = _class_of(register.given.type), self.selector.own(register.given)
        if own == register.register_class:
            return held
        return self.cross(held, own, self.selector.machine.new_register(register.register_class, 8))

    def _definition(self, register: _Register) -> int:
        assert register.result is not None
        if _class_of(register.result.type) == register.register_class:
            return self.selector.use(register.result)
        return self.selector.machine.new_register(register.register_class, 8)


def _class_of(type: Type) -> int:
    return FLOAT if type.is_float or type.is_vector else INTEGER


def _conflict(a: _Register, b: _Register) -> bool:
    """An input may share a register with an output that is written late, or with its own twin."""
    if a.result is not None and b.result is not None:
        return True
    if a.given is not None and b.given is not None and a.given is not b.given:
        return True
    return a.is_early or b.is_early
