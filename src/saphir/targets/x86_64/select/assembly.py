"""Selection for inline assembly: from constraint letters to the allocator's constraints.

The allocator knows free operands, fixed registers and one tie. Whatever asks for more, such as an
early clobber, is met by giving every operand a fixed register here.
"""

from __future__ import annotations

from saphir.codegen.machine import FLOAT, FREE, INTEGER, Constraint
from saphir.ir import ops
from saphir.ir.assembly import Assembly, is_argument, is_memory, is_result, letters
from saphir.ir.graph import Value, const
from saphir.ir.types import F80, I32, I64, Type
from saphir.support.diagnostics import CompileError
from saphir.targets.x86_64 import pseudo, templates
from saphir.targets.x86_64 import registers as regs
from saphir.targets.x86_64.instructions import CONDITIONS, FORMS
from saphir.targets.x86_64.select.calls import Calls
from saphir.targets.x86_64.templates import Operand, Template

# Cheapest first, and without the frame pointer.
_GENERAL = tuple([r for r in regs.WITH_FRAME_POINTER.order[INTEGER] if r != regs.RAX] + [regs.RAX])
_WITH_HIGH_BYTE = (regs.RAX, regs.RCX, regs.RDX, regs.RBX)
_CLASSES = {
    **dict.fromkeys("rqlgXp", _GENERAL),
    **dict.fromkeys("xv", regs.XMM),
    **{"a": (regs.RAX,), "b": (regs.RBX,), "c": (regs.RCX,), "d": (regs.RDX,)},
    **{"S": (regs.RSI,), "D": (regs.RDI,), "A": (regs.RAX, regs.RDX)},
    "Q": _WITH_HIGH_BYTE,
    "R": (*_WITH_HIGH_BYTE, regs.RSI, regs.RDI),
    "U": _GENERAL[:8],
}
# The constants that each letter allows.
_RANGES = {
    **dict.fromkeys("inX", range(-(1 << 63), 1 << 63)),
    **dict.fromkeys("eg", range(-(1 << 31), 1 << 31)),
    **{"I": range(32), "J": range(64), "K": range(-128, 128), "M": range(4), "N": range(256)},
    **{"O": range(128), "Z": range(1 << 32)},
}
_FLAG_SYNONYMS = {"c": "b", "z": "e", "nae": "b", "nb": "ae", "nc": "ae", "nz": "ne", "na": "be"}
_FLAG_SYNONYMS.update(nbe="a", nge="l", nl="ge", ng="le", nle="g", pe="p", po="np")
_UNALLOCATED = ("cc", "memory", "flags", "fpsr", "dirflag", "redzone", "rsp", "esp", "sp")
_BY_NAME = {
    name: number + regs.XMM0 * (size > 8)
    for size, names in regs.NAMES.items()
    for number, name in enumerate(names)
}
_BY_NAME.update({name: number for number, name in enumerate(("ah", "ch", "dh", "bh"))})


class _Register:
    """One register of the instruction, which may bring a value in, take one out, or both."""

    def __init__(self, choices: tuple[int, ...]) -> None:
        self.choices = choices
        self.given: Value | None = None
        self.result: Value | None = None
        self.is_early = False
        self.fixed = choices[0] if len(choices) == 1 else FREE

    @property
    def register_class(self) -> int:
        return FLOAT if self.choices[0] >= regs.XMM0 else INTEGER

    def is_tied(self) -> bool:
        return self.given is not None and self.result is not None


def select_assembly(selector: Calls, value: Value) -> None:
    _Selection(selector, value).run()


class _Selection:
    def __init__(self, selector: Calls, value: Value) -> None:
        self.selector = selector
        self.assembly: Assembly = value.aux
        self.args = value.args.copy()
        self.results = list(value.results or (value,))[: self.assembly.result_count()]
        self.registers: list[_Register] = []
        self.operands: list[tuple[Operand, _Register | None]] = []
        self.flags: list[tuple[str, Value]] = []

    def error(self, message: str) -> CompileError:
        return CompileError(message, self.selector.location)

    def run(self) -> None:
        selector = self.selector
        for constraint in self.assembly.constraints:
            arg = self.args.pop(0) if is_argument(constraint) else None
            result = self.results.pop(0) if is_result(constraint) else None
            self.operands.append(self._operand(constraint, arg, result))
        taken = self._register(_GENERAL, None, self.results[0]) if self.results else None
        clobbered = self._clobbered()

        ties = [register for register in self.registers if register.is_tied()]
        is_plain = not clobbered and all(
            not r.is_early and (r.fixed != FREE or r.choices in (_GENERAL, regs.XMM))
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
        defs += [selector.machine.new_register(int(r >= regs.XMM0), 8) for r in clobbered]
        demands = Constraint(
            tuple([register.fixed for register in inputs]),
            tuple([register.fixed for register in outputs] + clobbered),
        )
        form = pseudo.TIED_ASSEMBLY if is_tied else pseudo.ASSEMBLY
        selector.append(form, defs, uses, None if is_tied else demands, template)
        for condition, result in self.flags:
            zero = selector.own(const(I32, 0))
            selector.append(FORMS[f"set{condition}_into_r"], [selector.use(result)], [zero])
        for register, defined in zip(outputs, defs, strict=False):
            assert register.result is not None
            if _class_of(register.result.type) != register.register_class:
                self._cross(defined, register.register_class, selector.use(register.result))

    # Reading constraints.

    def _operand(
        self, constraint: str, arg: Value | None, result: Value | None
    ) -> tuple[Operand, _Register | None]:
        text, value = letters(constraint), result or arg
        assert value is not None
        size = value.type.size
        if value.type is F80:
            raise self.error("an asm can take a long double only in memory")
        if text.startswith("@cc") and result is not None and result.type.is_int:
            condition = _FLAG_SYNONYMS.get(text[3:], text[3:])
            if condition not in CONDITIONS:
                raise self.error(f"unknown flag output '{constraint}' in an asm")
            self.flags.append((condition, result))
            return Operand(templates.FLAGS, 0, size), None
        if arg is not None and result is None:
            known = self._known(text, arg)
            if known is not None:
                return known, None
            if is_memory(constraint):
                same = [r for r in self.registers if r.given is arg and r.choices is _GENERAL]
                base = next((r for r in same if r.result is None), None)
                return Operand(templates.MEMORY, 0, size), base or self._register(_GENERAL, arg)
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
        if base.op is ops.SYMBOL and text == "m" and self.selector.is_near(base.aux):
            return Operand(templates.MEMORY, offset, 8, base.aux)
        if base.op is ops.SYMBOL and set(text) & set("isX") and not set(text) & set("rg"):
            return Operand(templates.CONSTANT, offset, 8, base.aux)
        if arg.op is ops.CONST and not (arg.type.is_float or arg.type.is_vector):
            signed = arg.type.signed(arg.aux)
            for number in (signed, arg.aux):
                if any(number in _RANGES.get(letter, ()) for letter in text):
                    return Operand(templates.CONSTANT, number, arg.type.size)
            if "L" in text and arg.aux in (0xFF, 0xFFFF, 0xFFFF_FFFF):
                return Operand(templates.CONSTANT, arg.aux, arg.type.size)
        return None

    def _choices(self, constraint: str, value: Value) -> tuple[int, ...]:
        text, type = letters(constraint), value.type
        found: list[tuple[int, ...]]
        if text.startswith("{"):
            found = [(self._named(text.strip("{}")),)]
        elif text == "Yz":
            found = [(regs.XMM0,)]
        else:
            found = [_CLASSES[letter] for letter in text if letter in _CLASSES]
            found += [regs.XMM] * (bool(set(text) & set("gX")) and type.size > 8)
        found = [choices for choices in found if type.size <= 8 or choices[0] >= regs.XMM0]
        if not found:
            raise self.error(f"this operand of the asm cannot meet the constraint '{constraint}'")
        # A register of the value's own class needs no move, and a wider choice is a freer one.
        wants_float = _class_of(type) == FLOAT
        return max(
            found, key=lambda choices: ((choices[0] >= regs.XMM0) == wants_float, len(choices))
        )

    def _register(
        self, choices: tuple[int, ...], given: Value | None, result: Value | None = None
    ) -> _Register:
        register = _Register(choices)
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

    def _named(self, name: str) -> int:
        register = _BY_NAME.get(name.lstrip("%#"))
        if register is None:
            raise self.error(f"unknown register '{name}' in an asm")
        return register

    def _clobbered(self) -> list[int]:
        """The x87 and MMX registers hold nothing of ours between instructions."""
        names = [name.lstrip("%#") for name in self.assembly.clobbers]
        ours = [n for n in names if n not in _UNALLOCATED and not n.startswith(("st", "mm"))]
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
        numbers = clobbered + [register.fixed for register in fixed]
        if regs.RSP in numbers:
            raise self.error("the stack pointer cannot be an operand of an asm")
        if regs.RBP in numbers:
            self.selector.claims_rbp = self.selector.root

    # Values.

    def _bring_in(self, register: _Register) -> int:
        assert register.given is not None
        own, held = _class_of(register.given.type), self.selector.own(register.given)
        if own == register.register_class:
            return held
        return self._cross(
            held, own, self.selector.machine.new_register(register.register_class, 8)
        )

    def _definition(self, register: _Register) -> int:
        assert register.result is not None
        if _class_of(register.result.type) == register.register_class:
            return self.selector.use(register.result)
        return self.selector.machine.new_register(register.register_class, 8)

    def _cross(self, source: int, source_class: int, target: int) -> int:
        stem = "MOVQ_FROM_XMM" if source_class == FLOAT else "MOVQ_TO_XMM"
        return self.selector.emit(stem, I64, [source], target)


def _class_of(type: Type) -> int:
    return FLOAT if type.is_float or type.is_vector else INTEGER


def _conflict(a: _Register, b: _Register) -> bool:
    """An input may share a register with an output that is written late, or with its own twin."""
    if a.result is not None and b.result is not None:
        return True
    if a.given is not None and b.given is not None and a.given is not b.given:
        return True
    return a.is_early or b.is_early
