"""Turns a lowered function into lines over virtual registers. A target supplies the spellings.

A template is one or more instructions, separated by `;`. In it, `{d}` is the result, `{a}`, `{b}`
and `{c}` are the operands, `{n}` is the width of the result's register and `{m}` that of the last
operand's type. `{t}`, `{w}` and `{v}` are temporaries of 32, 64 and 64 bits. The first register of
each instruction is the one that it writes.
"""

from __future__ import annotations

import re

from saphir.analysis.manager import Analyses
from saphir.analysis.order import reverse_postorder
from saphir.codegen.gpu.model import ACCESS, ADDRESS_OF, TO_FLAT, Reference, callee_name, slots_of
from saphir.codegen.gpu.scalars import SHIFTS
from saphir.codegen.gpu.symbols import Symbols
from saphir.ir import ops
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import Function, Variable
from saphir.ir.ops import Op
from saphir.ir.types import F32, I1, I32, I64, VOID, Type
from saphir.support.diagnostics import InternalError

_FIELD = re.compile(r"\{(\w)\}")
_TEMPORARIES = {"t": I32, "w": I64, "v": I64}
_COPIES = (ops.BITCAST, ops.PTRTOINT, ops.INTTOPTR)


def width(type: Type) -> int:
    """Return the bits of the register that holds a type."""
    return 1 if type is I1 else max(type.bits, 32)


class Register:
    __slots__ = ("bits", "name")

    def __init__(self, bits: int) -> None:
        self.bits = bits
        self.name = ""

    def __str__(self) -> str:
        return self.name


class Line:
    """Text and registers in turn. The first `written` registers are written, and the rest read."""

    __slots__ = ("is_copy", "origin", "parts", "written")

    def __init__(
        self, parts: list[Register | str], written: int, origin: Value | None = None
    ) -> None:
        self.parts = parts
        self.origin = origin  # The value that it helps to compute.
        self.written = written
        self.is_copy = False

    def registers(self) -> list[Register]:
        return [part for part in self.parts if isinstance(part, Register)]

    def __str__(self) -> str:
        return "".join(map(str, self.parts))


class Emitter:
    """After `run`, `lines` holds each block's, in the order of the layout."""

    def __init__(
        self, function: Function, symbols: Symbols, templates: dict[Op | str, str]
    ) -> None:
        self.function = function
        self.symbols = symbols
        self.templates = templates
        self.is_kernel = "kernel" in function.attributes
        self.lines: dict[Block, list[Line]] = {}
        self.slots = slots_of(function)
        self._current: list[Line] = []
        self._origin: Value | None = None
        self._registers: dict[Value, Register] = {}
        self._targets: set[Block] = set()

    def run(self) -> None:
        order = reverse_postorder(self.function)
        for block, following in zip(order, [*order[1:], None], strict=True):
            self._current = self.lines[block] = []
            if block is order[0]:
                for index, param in enumerate(block.params):
                    if param.uses:
                        self._origin = param
                        self.receive(index, param)
            for value in block.instructions()[:-1]:
                self._origin = value
                self._instruction(value)
            self._origin = block.terminator
            self._terminator(block, following)

    def write(self, analyses: Analyses) -> str:
        """Return the function's text."""
        observer = analyses.context.observer
        if observer is not None:
            observer.begin("emit", [analyses])
        text = self.text()
        if observer is not None:
            observer.found("device code", self, text)
            observer.end("emit", [analyses], changed=False)
        return text

    def body(self) -> list[str]:
        """Spell the lines, whose registers must have names by now."""
        text = []
        for block, lines in self.lines.items():
            if block in self._targets:
                text.append(f"{self.label(block)}:")
            for line in map(str, lines):
                text.append(f"    {line}" if line in "{}" else f"    {line};")
        return text

    # What a target defines.

    def text(self) -> str:
        raise NotImplementedError

    def label(self, block: Block) -> str:
        raise NotImplementedError

    def name(self, symbol: Variable | Value) -> str:
        """Spell a variable, a slot or a kernel's aggregate parameter."""
        raise NotImplementedError

    def receive(self, index: int, param: Value) -> None:
        raise NotImplementedError

    def access(self, value: Value, reference: Reference) -> None:
        raise NotImplementedError

    def call(self, value: Value) -> None:
        raise NotImplementedError

    def intrinsic(self, value: Value, name: str) -> None:
        raise NotImplementedError

    def address_of(self, value: Value, segment: str, symbol: Variable | Value) -> None:
        raise NotImplementedError

    def to_flat(self, value: Value, segment: str) -> None:
        raise NotImplementedError

    def branch(self, condition: Register, if_set: bool, label: str) -> None:
        raise NotImplementedError

    def jump_table(self, index: Register, labels: list[str]) -> None:
        raise NotImplementedError

    def leave(self, result: Value | None) -> None:
        raise NotImplementedError

    # What a target uses.

    def define(self, *parts: Register | str, written: int = 1) -> None:
        self._current.append(Line(list(parts), written, self._origin))

    def use(self, *parts: Register | str) -> None:
        self._current.append(Line(list(parts), 0, self._origin))

    def register(self, value: Value) -> Register:
        """Return a value's register. A constant is moved into a new one."""
        if value.op is ops.CONST:
            register = Register(width(value.type))
            self._copy(register, _literal(value))
            return register
        if value not in self._registers:
            self._registers[value] = Register(width(value.type))
        return self._registers[value]

    def operand(self, value: Value) -> Register | str:
        is_literal = value.op is ops.CONST and value.type is not I1
        return _literal(value) if is_literal else self.register(value)

    def listed(self, values: list[Value], opening: str, closing: str) -> list[Register | str]:
        """Spell one operand, or several as a vector."""
        if len(values) == 1:
            return [self.operand(values[0])]
        parts: list[Register | str] = []
        for value in values:
            parts += [", ", self.register(value)]
        return [opening, *parts[1:], closing]

    def expand(self, key: Op | str, **fields: Register | str | int) -> None:
        for instruction in self.templates[key].split("; "):
            parts: list[Register | str] = []
            for index, piece in enumerate(_FIELD.split(instruction)):
                if index % 2 and piece not in fields:
                    fields[piece] = Register(_TEMPORARIES[piece].bits)
                field = fields[piece] if index % 2 else piece
                parts.append(field if isinstance(field, Register) else str(field))
            self.define(*parts)

    def as_word(self, value: Value) -> Register | str:
        """Return an operand for a call or a return, which cannot pass a predicate."""
        if value.type is not I1:
            return self.operand(value)
        word = Register(32)
        self.expand(ops.SELECT, d=word, a=self.register(value), b=1, c=0, n=32)
        return word

    def from_word(self, value: Value, before: str, after: str) -> None:
        """Give a parameter or a call's result its value, by an instruction that loads a word."""
        word = Register(32) if value.type is I1 else self.register(value)
        self.define(before, word, after)
        if value.type is I1:
            self.expand("low bit", d=self.register(value), a=word, n=32)

    def _instruction(self, value: Value) -> None:
        op = value.op
        if op is ACCESS:
            self.access(value, value.aux)
        elif op is ADDRESS_OF:
            self.address_of(value, *value.aux)
        elif op is TO_FLAT:
            self.to_flat(value, value.aux)
        elif op is ops.CALL and callee_name(value):
            self.intrinsic(value, callee_name(value))
        elif op is ops.CALL:
            self.call(value)
        elif op in _COPIES:
            source = value.args[0]
            self._copy(self.register(value), self.operand(source))
        elif op is ops.ZEXT or op is ops.SEXT or op is ops.TRUNC:
            self._resize(value)
        elif op is ops.FENCE:
            self.expand(op)
        else:
            self.compute(value)

    def compute(self, value: Value) -> None:
        op, args = value.op, value.args
        if op not in self.templates:
            raise InternalError(f"{op} was not lowered for the device")
        fields = dict(
            zip("abc", map(self.register if len(args) == 1 else self.operand, args), strict=False)
        )
        if op in SHIFTS and args[1].type is I64 and args[1].op is not ops.CONST:
            fields["b"] = Register(32)
            self.expand("low half", d=fields["b"], a=self.register(args[1]))
        n, m = width(value.type), args[-1].type.bits
        special = f"{op} {n}"
        self.expand(
            special if special in self.templates else op, d=self.register(value), n=n, m=m, **fields
        )

    def _resize(self, value: Value) -> None:
        source, result = self.register(value.args[0]), self.register(value)
        if source.bits == 1:
            ones = value.type.mask if value.op is ops.SEXT else 1
            self.expand(ops.SELECT, d=result, a=source, b=ones, c=0, n=result.bits)
        elif value.op is not ops.TRUNC:
            self.expand(value.op, d=result, a=source, n=result.bits, m=value.args[0].type.bits)
        elif result.bits == source.bits:
            self._copy(result, source)
        elif result.bits == 1:
            self.expand("low bit", d=result, a=source, n=source.bits, t=Register(source.bits))
        else:
            self.expand("low half", d=result, a=source)

    def _copy(self, target: Register, source: Register | str) -> None:
        self.expand("copy 1" if target.bits == 1 else "copy", d=target, a=source, n=target.bits)
        self._current[-1].is_copy = isinstance(source, Register)

    def _terminator(self, block: Block, following: Block | None) -> None:
        last, edges = block.terminator, block.succs
        if last.op is ops.RETURN:
            self.leave(last.args[0] if last.args else None)
        elif last.op is ops.SWITCH:
            cases = dict(zip(last.aux, edges[1:], strict=True))
            labels = [self._label_of(cases.get(n, edges[0])) for n in range(max(cases) + 1)]
            index = Register(32)
            self.expand("low half", d=index, a=self.register(last.args[0]))
            self.jump_table(index, labels)
        elif not edges:
            self.expand(ops.TRAP)
        else:
            onward = edges[0]
            if last.op is ops.BRANCH:
                if_set = onward.target is not following
                taken, onward = edges if if_set else edges[::-1]
                self.branch(self.register(last.args[0]), if_set, self._label_of(taken))
            self._pass_arguments(onward)
            if onward.target is not following:
                self.expand(ops.JUMP, a=self._label_of(onward))

    def _label_of(self, edge: Edge) -> str:
        self._targets.add(edge.target)
        return self.label(edge.target)

    def _pass_arguments(self, edge: Edge) -> None:
        """Copy in parallel: a parameter that is also an argument is saved before any is written."""
        pairs = [
            pair
            for pair in zip(edge.target.params, edge.args, strict=True)
            if pair[0] is not pair[1]
        ]
        written = {param for param, _ in pairs}
        saved = {arg: Register(width(arg.type)) for _, arg in pairs if arg in written}
        for arg, copy in saved.items():
            self._copy(copy, self.register(arg))
        for param, arg in pairs:
            self._copy(self.register(param), saved.get(arg) or self.operand(arg))


def _literal(constant: Value) -> str:
    type, pattern = constant.type, constant.aux
    if type.is_float:
        return f"0F{pattern:08X}" if type is F32 else f"0D{pattern:016X}"
    is_small_and_negative = type.bits >= 32 and pattern > type.mask - (1 << 20)
    return str(type.signed(pattern) if is_small_and_negative else pattern)


def result_type(function: Function) -> Type:
    """Return what a lowered function returns. A pointer has become an integer of some width."""
    for block in function.blocks:
        if block.terminator.op is ops.RETURN and block.terminator.args:
            return block.terminator.args[0].type
    return function.signature.results[0] if function.signature.results else VOID
