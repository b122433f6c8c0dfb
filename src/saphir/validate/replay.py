"""Runs both functions in the reference interpreter, to confirm a counterexample.

The inputs stand in for the rest of the program: they give the arguments, the addresses of objects,
each event's answer and the memory that it leaves. Nothing here depends on terms being right.
"""

from __future__ import annotations

from functools import partial
from typing import Any, NamedTuple

from saphir.ir import floats, ops, semantics
from saphir.ir.graph import Value
from saphir.ir.interpreter import Interpreter, RunError, UndefinedBehaviour
from saphir.ir.interpreter.frames import Frame, slots_of
from saphir.ir.interpreter.host import Pattern
from saphir.ir.interpreter.memory import Memory
from saphir.ir.module import WEAK, Function, Module, Symbol, Variable, direct_callee
from saphir.ir.types import I8, PTR, Aggregate, Signature, Type
from saphir.validate.effects import (
    function_name,
    is_memmove,
    is_pure_call,
    may_be_any_nan,
    results_of,
)
from saphir.validate.execute import Plan
from saphir.validate.inputs import Inputs
from saphir.validate.terms import Undecided
from saphir.validate.trace import EPOCH, answer_name, argument_name

_PAGE = 4096
_MOST_STEPS = 100_000
_LONGEST_BLOCK = 1 << 16


class _Event(NamedTuple):
    text: str
    era: int
    written: dict[int, int]  # The bytes that it can see, and that have changed in this era.


class _Stop(Exception):
    """The run has ended."""


def confirm(source: Plan, target: Plan, inputs: Inputs, last: int) -> list[str]:
    """Say how the two differ by the event `last`. Say nothing unless that is beyond doubt."""
    try:
        before = _Run(source, inputs, last, None)
        # There need be no memory but what the source touches, and the objects that have names.
        after = _Run(target, inputs, last, before.memory.touched)
    except Undecided:
        return []
    for epoch, ours in enumerate(before.events):
        if epoch == len(after.events):
            differences = [ours.text, after.failure] if after.failure else []
        else:
            differences = _compare(ours, after.events[epoch], inputs)
        if differences:
            history = [f"both:   {event.text}" for event in before.events[:epoch]]
            lines = [f"before: {differences[0]}", f"after:  {differences[1]}"]
            return [*before.given, *history, *lines]
        if epoch == len(after.events):
            break
    return []


def _compare(ours: _Event, theirs: _Event, inputs: Inputs) -> list[str]:
    if ours.text != theirs.text:
        return [ours.text, theirs.text]
    for address in sorted({*ours.written, *theirs.written}):
        old = inputs.read(ours.era, address, I8)
        a, b = ours.written.get(address, old), theirs.written.get(address, old)
        if a != b:
            return [f"{ours.text}, with the byte {byte:#x} at {address:#x}" for byte in (a, b)]
    return []


def _spell(type: Type, pattern: Pattern) -> str:
    if type.is_vector:
        return f"<{', '.join([_spell(type.element, lane) for lane in pattern])}>"
    return str(type.signed(pattern)) if type.is_int and type.bits > 1 else hex(pattern)


class _OpenMemory(Memory):
    """The stack is the interpreter's own. Elsewhere, the inputs say what memory holds."""

    def __init__(self, inputs: Inputs, valid: set[int] | None) -> None:
        super().__init__([], None)
        self.era = 0
        self.written: dict[int, int] = {}
        self.touched: set[int] = set()
        self.constants: dict[int, bytes] = {}  # By their addresses.
        self.notes: list[str] = []  # What the inputs were found to hold.
        self.objects: list[range] = []
        self._inputs, self._valid = inputs, valid

    def _places(self, address: int, size: int) -> range:
        if size > _LONGEST_BLOCK:
            raise Undecided("a block is too long")
        places = range(address, address + size)
        is_named = any(address in o and address + size - 1 in o for o in self.objects)
        is_valid = self._valid is None or is_named or self._valid.issuperset(places)
        if size and not (is_valid and address >= _PAGE):
            raise semantics.Undefined(f"access to {size} bytes at {address:#x}, outside any object")
        self.touched.update(places)
        return places

    def _constant(self, address: int) -> int | None:
        inside = [s for s, data in self.constants.items() if s <= address < s + len(data)]
        return self.constants[inside[0]][address - inside[0]] if inside else None

    def read(self, address: int, size: int) -> bytes:
        if self.region_of(address) is self.stack:
            return super().read(address, size)
        places = self._places(address, size)
        known = [self.written.get(place, self._constant(place)) for place in places]
        pairs = zip(places, known, strict=True)
        data = bytes([self._inputs.read(self.era, p, I8) if b is None else b for p, b in pairs])
        if known and known[0] is None:
            when = f" after event {self.era}" if self.era else ""
            self.notes.append(f"given:  bytes {data[:32].hex(' ')} at {address:#x}{when}")
        return data

    def write(self, address: int, data: bytes) -> None:
        if self.region_of(address) is self.stack:
            return super().write(address, data)
        if data and self._constant(address) is not None:
            raise semantics.Undefined("write to read-only memory")
        self.written.update(zip(self._places(address, len(data)), data, strict=True))

    def load(self, type: Type, address: int) -> Pattern:
        return semantics.from_bytes(type, self.read(address, type.size))

    def copy(self, target: int, source: int, size: int) -> None:
        if 0 < abs(target - source) < size:
            raise semantics.Undefined("memcpy between ranges that overlap")
        self.write(target, self.read(source, size))

    def fill(self, target: int, byte: int, size: int) -> None:
        self.write(target, bytes([byte]) * min(size, _LONGEST_BLOCK + 1))


class _Run(Interpreter):
    """`failure` says how the run broke off, if that is certain to be its own fault."""

    def __init__(self, plan: Plan, inputs: Inputs, last: int, valid: set[int] | None) -> None:
        super().__init__(Module("replay"), max_steps=_MOST_STEPS)
        self.events: list[_Event] = []
        self.failure = ""
        self._memory = self.memory = _OpenMemory(inputs, valid)
        self._plan, self._inputs, self._last = plan, inputs, last
        self._frame: list[range] = []  # The slots that events can see.
        self._given: list[str] = []
        function = plan.function
        if function.signature.returned or Aggregate in map(type, function.signature.params):
            raise Undecided("aggregates are not replayed")
        args = [self._argument(param) for param in function.entry.params]
        try:
            self._finish(self._run(function, function.signature, args))
        except _Stop:
            pass
        except UndefinedBehaviour as error:
            self.failure = error.message
        except RunError:
            pass
        self.given = list(dict.fromkeys(self._given + self.memory.notes))

    def _argument(self, param: Value) -> Pattern:
        pattern = self._ask(param.type, [], partial(argument_name, param.aux, param.type))
        pattern = self._plan.pinned.get(param.aux, pattern)
        self._given.append(f"given:  argument {param.aux} = {_spell(param.type, pattern)}")
        return pattern

    def _ask(self, type: Type, args: list[tuple[Type, int]], name: Any) -> Pattern:
        lanes = [self._inputs.value(name(n), type.element, args) for n in range(type.lanes)]
        return tuple(lanes) if type.is_vector else lanes[0]

    def _note(self, text: str, sees_memory: bool) -> None:
        memory = self.memory
        self.events.append(_Event(text, memory.era, memory.written if sees_memory else {}))
        if len(self.events) > self._last:
            raise _Stop
        if sees_memory:
            memory.era, memory.written = len(self.events), {}

    def _finish(self, results: list[Pattern]) -> None:
        written = self.memory.written
        for address in [a for a in written if any(a in slot for slot in self._frame)]:
            del written[address]
        spelt = map(_spell, self._plan.function.signature.results, results)
        self._note(f"return {', '.join(spelt)}".strip(), True)

    def _event(self, value: Value, what: str, args: list[Pattern], sees: bool) -> list[Pattern]:
        epoch, operands = len(self.events), value.args[-len(args) :] if args else []
        spelt = [_spell(arg.type, pattern) for arg, pattern in zip(operands, args, strict=True)]
        self._note(f"{what}({', '.join(spelt)})", sees)
        results = self._answer(value, [(EPOCH, epoch)], answer_name)
        for result, pattern in zip(results_of(value), results, strict=True):
            self._given.append(f"given:  event {epoch + 1} yields {_spell(result.type, pattern)}")
        return results

    def _answer(self, value: Value, args: list[tuple[Type, int]], name: Any) -> list[Pattern]:
        types = [result.type for result in results_of(value)]
        return [self._ask(type, args, partial(name, n, type)) for n, type in enumerate(types)]

    # What follows overrides the interpreter.

    def _bind(self, symbol: Symbol) -> int:
        owner = symbol if symbol.linkage == WEAK else symbol.resolve()
        address = self._addresses[symbol] = self._inputs.value(f"@{owner.name}", PTR, [])
        if isinstance(owner, Variable):
            self._given.append(f"given:  {owner} at {address:#x}")
            self.memory.objects.append(range(address, address + owner.size))
            if owner.readonly:
                data = bytearray((owner.data or b"").ljust(owner.size, b"\0"))
                for start, other, addend in owner.relocations:
                    pointer = self._address(other) + addend & PTR.mask
                    data[start : start + PTR.size] = semantics.to_bytes(PTR, pointer)
                self.memory.constants[address] = bytes(data)
        return address

    def _enter(self, function: Function, signature: Signature, args: list[Pattern]) -> None:
        path = tuple([frame.at.id for frame in self._frames])
        super()._enter(function, signature, args)
        shared = {root.detail for root in self._plan.shared}
        for slot in slots_of(function):
            name = self._plan.slot_name(path, slot.id)
            if name in shared:
                address = self._frames[-1].values[slot.id] = self._inputs.value(name, PTR, [])
                self._frame.append(range(address, address + slot.aux[0]))
                self.memory.objects.append(self._frame[-1])

    def _operands(self, frame: Frame, args: list[Value]) -> list[Pattern]:
        patterns = super()._operands(frame, args)
        for arg, pattern in zip(args, patterns, strict=True):
            if may_be_any_nan(arg.op, arg.type):
                lanes = pattern if arg.type.is_vector else (pattern,)
                if any(floats.is_nan(arg.type.element, lane) for lane in lanes):
                    raise Undecided("which NaN comes out is not specified")
        return patterns

    def _call(self, frame: Frame, address: int, args: list[Pattern]) -> None:
        call, callee = frame.at, direct_callee(frame.at)
        if call in self._plan.bodies:
            return self._enter(self._plan.bodies[call], call.aux, args)
        if is_memmove(call):
            self.memory.write(args[0], self.memory.read(args[1], args[2]))
            results = args[:1]
        elif is_pure_call(call):
            operands = [(a.type, n) for a, n in zip(call.args[1:], args, strict=True)]
            if any(type.is_vector for type, _ in operands):
                raise Undecided("vectors are not passed to pure functions")
            results = self._answer(call, operands, partial(function_name, call))
        else:
            names = [str(s.resolve()) for s, there in self._addresses.items() if there == address]
            results = self._event(call, f"call {min(names, default=hex(address))}", args, True)
            if callee is not None and "noreturn" in callee.attributes:
                raise _Stop
        frame.finish_call(call.aux.results, results)

    def _choose_edge(self, terminator: Value, args: list[Pattern]) -> Any:
        if terminator.op is ops.TRAP:
            self._note("trap", False)
            raise _Stop
        return super()._choose_edge(terminator, args)

    def _touch_memory(self, frame: Frame, value: Value, args: list[Pattern]) -> Pattern:
        op = value.op
        if op is ops.VOLATILE_LOAD or op is ops.VOLATILE_STORE:
            super()._touch_memory(frame, value, args)
        elif not (op.reads and op.writes) or op is ops.MEMCPY:
            return super()._touch_memory(frame, value, args)
        return next(iter(self._event(value, op.name, args, op not in ops.ACCESSES)), None)
