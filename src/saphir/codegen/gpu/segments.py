"""Infers the segment of every pointer in a module, through φs, selects, calls and returns.

A pointer starts with no segment, takes that of what flows into it, and becomes flat if two differ.
A function whose callers disagree is copied for each combination, so flat addresses remain only
where one pointer really may lead into several segments.
"""

from __future__ import annotations

from saphir.analysis.call_graph import CallGraph
from saphir.codegen.gpu.model import ARGUMENT, FLAT, GLOBAL, GROUP, PRIVATE, instructions
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.module import INTERNAL, Function, Module, Variable, direct_callee
from saphir.ir.types import PTR, VOID, Aggregate
from saphir.transform.clone import clone_blocks

_ROUNDS = 4
_MOST_COPIES = 8
# Stands for all the pointers that are loaded or made from integers.
_MEMORY = "memory"
_WRITERS = (ops.STORE, ops.VOLATILE_STORE, ops.ATOMIC_STORE, ops.ATOMIC_RMW, ops.ATOMIC_CAS)


class Segments:
    """A node of the flow graph is a pointer, a function (for its result) or `_MEMORY`."""

    __slots__ = ("_flows", "_known", "_work", "calls")

    def __init__(self, module: Module) -> None:
        self.calls: dict[Function, list[Value]] = {}
        self._known: dict[object, str] = {}
        self._flows: dict[object, list[object]] = {}
        self._work: list[object] = []
        self._meet(_MEMORY, GLOBAL)  # The host can only have stored global addresses.
        for function in module.functions():
            self._read_function(function)
        self._propagate()
        for callee in self.calls:
            if callee not in self._known:  # It never returns a pointer, but its calls need a width.
                self._meet(callee, GLOBAL)
        self._propagate()

    def _propagate(self) -> None:
        while self._work:
            node = self._work.pop()
            for other in self._flows.get(node, ()):
                self._meet(other, self._known[node])

    def of(self, node: Value | Function) -> str:
        if isinstance(node, Value) and node.id < 0:
            return GROUP if isinstance(node.aux, Variable) and node.aux.group else GLOBAL
        return self._known.get(node, FLAT)

    def _meet(self, node: object, segment: str) -> None:
        old = self._known.get(node)
        if old != segment and old != FLAT:
            self._known[node] = segment if old is None else FLAT
            self._work.append(node)

    def _flow(self, source: Value, target: object) -> None:
        if source.type is PTR:
            if source.id < 0:
                self._meet(target, self.of(source))
            else:
                self._flows.setdefault(source, []).append(target)

    def _read_function(self, function: Function) -> None:
        if "kernel" in function.attributes:
            for param, shape in zip(function.entry.params, function.signature.params, strict=True):
                self._meet(param, ARGUMENT if isinstance(shape, Aggregate) else GLOBAL)
        for block in function.blocks:
            for edge in block.succs:
                for arg, param in zip(edge.args, edge.target.params, strict=True):
                    self._flow(arg, param)
        for value in instructions(function):
            self._read(value, function)

    def _read(self, value: Value, function: Function) -> None:
        op = value.op
        callee = direct_callee(value) if op is ops.CALL else None
        if op is ops.SLOT:
            self._meet(value, PRIVATE)
        elif op is ops.PTRADD or op is ops.SELECT:
            for arg in value.args:
                self._flow(arg, value)
        elif op is ops.RETURN and value.args:
            self._flow(value.args[0], function)
        elif callee is not None and callee.is_defined():
            self.calls.setdefault(callee, []).append(value)
            for arg, param in zip(value.args[1:], callee.entry.params, strict=True):
                self._flow(arg, param)
            self._flows.setdefault(callee, []).append(value)
        elif value.type is PTR:
            self._flows.setdefault(_MEMORY, []).append(value)
        if op in _WRITERS or (op is ops.PTRTOINT and not _is_only_measured(value)):
            self._flow(value.args[-1], _MEMORY)


def _is_only_measured(integer: Value) -> bool:
    """Is the address only compared, or cut down to its low bits as in a test of alignment?"""
    return all(
        isinstance(user, Value)
        and (
            user.op.shape == "int_compare"
            or (user.op is ops.AND and user.args[1].op is ops.CONST and user.args[1].aux < 256)
        )
        for user in integer.uses
    )


def infer_segments(module: Module) -> Segments:
    segments = Segments(module)
    for _ in range(_ROUNDS):
        recursive = CallGraph(module).recursive
        callees = [callee for callee in segments.calls if callee not in recursive]
        if not sum([_specialize(callee, segments, module) for callee in callees]):
            break
        segments = Segments(module)
    return segments


def _specialize(function: Function, segments: Segments, module: Module) -> bool:
    """Give the calls with each combination of segments a copy of their own."""
    kinds: dict[tuple[str, ...], list[Value]] = {}
    for call in segments.calls[function]:
        key = tuple([segments.of(arg) for arg in call.args[1:] if arg.type is PTR])
        kinds.setdefault(key, []).append(call)
    for calls in list(kinds.values())[1:_MOST_COPIES]:
        name = f"{function.name}.{len(module.symbols)}"
        while name in module.symbols:
            name += "_"
        copy = Function(name, function.signature, INTERNAL)
        copy.attributes, copy.location = function.attributes.copy(), function.location
        copy.restricted = function.restricted
        entry = copy.new_entry()
        values = dict(zip(function.entry.params, entry.params, strict=True))
        first = clone_blocks(function.blocks, copy, values)[function.entry]
        entry.insert(copy.new_value(ops.JUMP, VOID, []))
        entry.add_edge(first, [])
        module.add(copy)
        for call in calls:
            call.set_arg(0, copy.address)
    return len(kinds) > 1
