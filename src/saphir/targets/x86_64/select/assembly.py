"""What the constraints of inline assembly mean on x86-64."""

from __future__ import annotations

from saphir.codegen.assembly import AssemblySelection
from saphir.codegen.machine import FLOAT, INTEGER
from saphir.ir.assembly import is_argument, is_result, letters
from saphir.ir.graph import Value, const
from saphir.ir.types import F32, F64, F80, I32, I64, Type
from saphir.targets.x86_64 import registers as regs
from saphir.targets.x86_64.instructions import CONDITIONS, FORMS
from saphir.targets.x86_64.select.calls import Calls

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
    "Yz": (regs.XMM0,),
}
# The constants that each letter allows.
_RANGES: dict[str, range | tuple[int, ...]] = {
    **dict.fromkeys("inX", range(-(1 << 63), 1 << 63)),
    **dict.fromkeys("eg", range(-(1 << 31), 1 << 31)),
    **{"I": range(32), "J": range(64), "K": range(-128, 128), "M": range(4), "N": range(256)},
    **{"O": range(128), "Z": range(1 << 32), "L": (0xFF, 0xFFFF, 0xFFFF_FFFF)},
}
_DEPTHS = {"t": 0, "u": 1}  # In the x87 stack.
_FLAG_SYNONYMS = {"c": "b", "z": "e", "nae": "b", "nb": "ae", "nc": "ae", "nz": "ne", "na": "be"}
_FLAG_SYNONYMS.update(nbe="a", nge="l", nl="ge", ng="le", nle="g", pe="p", po="np")
_UNALLOCATED = ("flags", "fpsr", "dirflag", "redzone", "rsp", "esp", "sp")
_BY_NAME = {
    name: number + regs.XMM0 * (size > 8)
    for size, names in regs.NAMES.items()
    for number, name in enumerate(names)
}
_BY_NAME.update({name: number for number, name in enumerate(("ah", "ch", "dh", "bh"))})


def select_assembly(selector: Calls, value: Value) -> None:
    _Selection(selector, value).run()


class _Selection(AssemblySelection):
    selector: Calls
    general, floats, classes, by_name = _GENERAL, regs.XMM, _CLASSES, _BY_NAME
    memory_at_symbols = True

    def run(self) -> None:
        """Put the x87's operands on its stack, and leave that empty again."""
        given, results = self._place_on_stack()
        for depth in reversed(range(len(given))):
            self._push(given[depth])
        super().run()
        for depth in range(len(results)):
            self._pop(results[depth])
        # The asm itself has popped the inputs that an output replaces, or that it clobbers.
        clobbers = [name.lstrip("%").replace("(0)", "") for name in self.assembly.clobbers]
        for depth in range(len(given)):
            if depth not in results and (f"st({depth})" if depth else "st") not in clobbers:
                self.selector.bare("fstp_st0")

    def _place_on_stack(self) -> tuple[dict[int, Value], dict[int, Value]]:
        """Return the inputs and the outputs, each by depth."""
        given: dict[int, Value] = {}
        results: dict[int, Value] = {}
        anywhere = []
        args, outputs = iter(self.args), iter(self.results)
        for number, constraint in enumerate(self.assembly.constraints):
            text = letters(constraint)
            arg = next(args) if is_argument(constraint) else None
            result = next(outputs) if is_result(constraint) else None
            depth = self.depths.get(int(text)) if text.isdecimal() else _DEPTHS.get(text)
            if text == "f" and arg is not None and result is None:
                anywhere.append((number, arg))
            elif depth is not None:
                self.depths[number] = depth
                for values, value in ((given, arg), (results, result)):
                    if value is not None and values.setdefault(depth, value) is not value:
                        raise self.error("the asm asks for one register in two roles")
        for number, arg in anywhere:
            self.depths[number] = len(given)
            given[len(given)] = arg
        for values in (given, results):
            if sorted(values) != list(range(min(len(values), 8))):
                raise self.error("the asm's operands must fill the x87 stack from its top")
            if any(value.type not in (F32, F64, F80) for value in values.values()):
                raise self.error("only floats can be on the x87 stack")
        return given, results

    def _push(self, value: Value) -> None:
        selector = self.selector
        if value.type is F80:
            selector.push(value)
        else:
            selector.store(selector.scratch(), value)
            selector.x87(f"fld{value.type.bits}", selector.scratch())

    def _pop(self, value: Value) -> None:
        selector = self.selector
        if value.type is F80:
            selector.pop(value)
        else:
            selector.x87(f"fstp{value.type.bits}", selector.scratch())
            selector.load(value.type, selector.scratch(), selector.use(value))

    def allows(self, letter: str, number: int, type: Type) -> bool:
        return number in _RANGES.get(letter, ())

    def condition(self, name: str) -> str | None:
        name = _FLAG_SYNONYMS.get(name, name)
        return name if name in CONDITIONS else None

    def set_from_flags(self, condition: str, result: int) -> None:
        zero = self.selector.own(const(I32, 0))
        self.selector.append(FORMS[f"set{condition}_into_r"], [result], [zero])

    def cross(self, source: int, source_class: int, target: int) -> int:
        stem = "MOVQ_FROM_XMM" if source_class == FLOAT else "MOVQ_TO_XMM"
        return self.selector.emit(stem, I64, [source], target)

    def is_allocated(self, clobber: str) -> bool:
        """The x87 and MMX registers hold nothing of ours between instructions."""
        return clobber not in _UNALLOCATED and not clobber.startswith(("st", "mm"))

    def claim(self, registers: list[int]) -> None:
        if regs.RSP in registers:
            raise self.error("the stack pointer cannot be an operand of an asm")
        if regs.RBP in registers:
            self.selector.claims_rbp = self.selector.root
