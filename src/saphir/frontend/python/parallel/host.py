"""The machine for a function whose arrays are all on a device.

Its own code runs on the host, and asks the run time for memory, launches and single elements.
While `team` is set, it emits a kernel instead. Whatever else would touch an array is refused.
"""

from __future__ import annotations

from saphir.frontend.python.arrays import ELEMENT, View
from saphir.frontend.python.machine import FRESH, Machine
from saphir.frontend.python.operations import force
from saphir.frontend.python.outline import call_host
from saphir.frontend.python.parallel.image import CALLS, Image
from saphir.frontend.python.translation import Settings
from saphir.frontend.python.types import INT, NONE, UINT8, Array, Container, Record, Type, Union
from saphir.frontend.python.unit import Unit
from saphir.frontend.python.values import NOTHING, Val, constant, integer
from saphir.ir import ops
from saphir.ir import types as ir
from saphir.ir.graph import ANY, NULL, Access, Value, access
from saphir.ir.module import INTERNAL, Function
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class DeviceMachine(Machine):
    """`fresh` has the addresses of the arrays that it has allocated."""

    __slots__ = ("_repeats", "fresh", "image")

    def __init__(self, unit: Unit, function: Function, settings: Settings) -> None:
        super().__init__(unit, function, settings)
        self.image = Image()
        self.fresh: set[Value] = set()
        self.origins[NULL] = FRESH  # The owner of group memory.
        self._repeats = 0

    def enter(self, function: Any, settings: Settings, args: list[Val]) -> Val:
        call = super().enter
        if settings.device == "cuda":
            result = force(self, call(function, settings, args))
            if _has_array(result.type, in_text=False):
                raise self.error("an array on a device cannot be formatted; return it instead")
            return result
        from saphir.frontend.python.parallel.grid import run_threads

        def thread() -> None:
            if call(function, settings, args).type != NONE:
                raise self.error("a kernel cannot return a value; store it in an array")

        run_threads(self, thread)
        return NOTHING

    def request(self, name: str, result: Type, *args: Val) -> Val:
        return call_host(self, f"{CALLS}.{name}", args, result, may_fail=False)

    def as_word(self, value: Value) -> Value:
        """Return an i64 whose low bits are the value's."""
        if value.type is ir.PTR:
            return self.pure(ops.PTRTOINT, ir.I64, value)
        if value.type.is_float:
            value = self.pure(ops.BITCAST, ir.INTEGERS[value.type.bits], value)
        return self.resized(value, ir.I64, False)

    # Memory.

    def allocate(self, size: Value, zeroed: bool = False) -> Value:
        if self.team is not None:
            raise self.error("a device cannot make a list, dict or set; use a tuple")
        return super().allocate(size, zeroed)

    def allocate_elements(self, size: Value, zeroed: bool) -> tuple[Value, Value]:
        if self.team is not None:
            raise self.error(
                "a device's threads cannot allocate arrays; make this one ahead of the loop, or "
                "compute its elements one by one"
            )
        view = View(self.request("allocate", Array(UINT8, 1), integer(size), constant(zeroed)))
        self.origins[view.owner] = FRESH
        self.fresh.add(view.data)
        return view.owner, view.data

    def retain(self, owner: Value) -> None:
        if self.team is None:
            super().retain(owner)

    def release(self, owner: Value) -> None:
        if self.team is None:
            super().release(owner)

    def load(self, type: ir.Type, address: Value, kind: Access = ANY) -> Value:
        if self.team is not None:
            if kind is not ELEMENT and kind is not ANY:
                raise self.error("a device cannot read a list, dict or set; use an array")
            return super().load(type, address, _aligned(kind, type))
        if kind is not ELEMENT:
            return super().load(type, address, kind)
        self._refuse_library_loop()
        bits = self.request("load", INT, integer(self.as_word(address)), constant(type.size)).value
        bits = self.resized(bits, ir.INTEGERS[type.bits], False)
        return self.pure(ops.BITCAST, type, bits) if type.is_float else bits

    def store(self, address: Value, value: Value, kind: Access = ANY) -> Value:
        if self.team is not None or kind is not ELEMENT:
            return super().store(address, value, _aligned(kind, value.type))
        self._refuse_library_loop()
        words = [integer(self.as_word(own)) for own in (address, value)]
        self.request("store", NONE, *words, constant(value.type.size))
        return value

    def repeat(
        self, count: Value, body: Callable[[Value, Val], Val], carried: Val = NOTHING
    ) -> Val:
        self._repeats += 1
        try:
            return super().repeat(count, body, carried)
        finally:
            self._repeats -= 1

    def _refuse_library_loop(self) -> None:
        """It would fetch an array from the device element by element."""
        library = [frame for frame in self.frames if frame.in_library]
        if self._repeats or any(f.span not in f.flow.order(f.flow.entry) for f in library):
            raise self._unsupported()

    def _unsupported(self) -> CompileError:
        return self.error(
            "this operation has no version for a device; write it as a prange loop, or do it in a "
            "function without device="
        )

    # Calls.

    def call(self, callee: Value, signature: ir.Signature, args: list[Value]) -> Value:
        hosts = self.unit.translation.hosts
        host = hosts[-1] if hosts and hosts[-1].function is callee.aux else None
        if host is None and callee.aux.linkage == INTERNAL:
            if any(frame.in_library for frame in self.frames[-1:]):
                raise self._unsupported()
            raise self.error("a function for a device cannot use recursion, or this operation")
        if host is not None and self.team is not None:
            raise self.error(f"a device cannot call {host.name}")
        if host is not None and host.module != CALLS:
            row = Record("tuple", (host.arguments, host.result))
            if _has_array(row):
                raise self.error(f"{host.name} runs on the host, away from the device's arrays")
        return super().call(callee, signature, args)


def _aligned(kind: Access, type: ir.Type) -> Access:
    """The run time takes only aligned arrays."""
    is_ours = kind is ELEMENT or kind is ANY
    return access(kind.kind, align=type.size) if is_ours else kind


def _has_array(type: Type, in_text: bool = True) -> bool:
    """Without `in_text`, only an array that a string is made from counts."""
    if isinstance(type, Record):
        return any(_has_array(item, in_text or type.kind == "text") for item in type.items)
    if isinstance(type, Union):
        return any(_has_array(member, in_text) for member in type.members)
    if isinstance(type, Container):
        return type.item is not None and _has_array(type.item, in_text)
    return in_text and isinstance(type, Array)
