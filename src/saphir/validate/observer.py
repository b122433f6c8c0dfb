"""Watches the optimizer, and checks each run of a pass that changes a function."""

from __future__ import annotations

from collections.abc import Callable, Collection
from copy import copy
from typing import Any, NamedTuple

from saphir.ir import ops
from saphir.ir.graph import Block, Value
from saphir.ir.module import Function, direct_callee
from saphir.support.observer import Observer
from saphir.validate.check import UNKNOWN, Change, Checker, Verdict

DEFAULT_BOUND = 2

# These replace a call by what its callee does.
_INLINING = ("inline", "always-inline")
_RECURSING = "tail-recursion"
# These rest on what other functions do, so one function by itself tells nothing.
_ACROSS_FUNCTIONS = ("pass-captures", "outline", "constant-arguments")


class Run(NamedTuple):
    step: str
    before: Function
    after: Function
    verdict: Verdict


class Validator(Observer):
    """Tells `report` of each run. `functions` limits that to some, unless it is empty."""

    __slots__ = ("_checker", "_functions", "_is_pic", "_report", "_versions")

    def __init__(
        self,
        report: Callable[[Run], None],
        is_pic: bool,
        bound: int = DEFAULT_BOUND,
        effort: int = 1,
        functions: Collection[str] = (),
    ) -> None:
        self._report, self._is_pic, self._functions = report, is_pic, functions
        self._checker = Checker(bound, effort, is_pic)
        self._versions: dict[Function, tuple[Function, list[object]]] = {}

    def begin(self, step: str, subjects: list[Any]) -> None:
        for analyses in subjects:
            function = analyses.function
            is_wanted = not self._functions or function.name in self._functions
            if is_wanted and function not in self._versions:
                self._versions[function] = snapshot(function), _outline(function)

    def end(self, step: str, subjects: list[Any], changed: bool = True) -> None:
        """What a pass says of `changed` is not taken on trust."""
        for analyses in subjects:
            function = analyses.function
            if function in self._versions:
                (before, old), new = self._versions[function], _outline(function)
                if new != old:
                    after = snapshot(function)
                    self._versions[function] = after, new
                    self._report(Run(step, before, after, self._check(step, before, after)))

    def found(self, topic: str, *facts: Any) -> None:
        pass

    def has_seen(self, name: str) -> bool:
        return any(function.name == name for function in self._versions)

    def _check(self, step: str, before: Function, after: Function) -> Verdict:
        if step in _ACROSS_FUNCTIONS:
            return Verdict(UNKNOWN, ["the change spans several functions"])
        change = Change(before, after, is_recursive=step == _RECURSING)
        if step in _INLINING or step == _RECURSING:
            kept = {call.id for call in _calls(after)}
            for call in _calls(before):
                callee = direct_callee(call)
                if call.id not in kept and callee and self._is_known(call, callee):
                    change.bodies[call] = before if callee.name == before.name else callee
        return self._checker.check(change)

    def _is_known(self, call: Value, callee: Function) -> bool:
        """Is this call sure to run the body that we see?"""
        is_final = not callee.is_replaceable(self._is_pic) or "always_inline" in callee.attributes
        return callee.is_defined() and is_final and call.aux == callee.signature


def snapshot(function: Function) -> Function:
    """Copy a function, ids included. No code that passes use to copy has a part in that."""
    twin = Function(function.name, function.signature, function.linkage)
    twin.attributes, twin.restricted = copy(function.attributes), copy(function.restricted)
    blocks: dict[Block, Block] = {}
    values: dict[Value, Value] = {}
    for block in function.blocks:
        new = blocks[block] = twin.new_block()
        new.id, new.label = block.id, block.label
        for old in block.params:
            values[old] = new.add_param(old.type)
            values[old].id = old.id
        for old in block.instructions():
            value = values[old] = Value(old.id, old.op, old.type, [], old.aux, old.flags)
            value.location = old.location
            value.results = tuple([Value(r.id, r.op, r.type, [], value) for r in old.results])
            values.update(zip(old.results, value.results, strict=True))
            new.insert(value)
    for block, new in blocks.items():
        for old in block.instructions():
            values[old].set_args([values.get(arg, arg) for arg in old.args])
        for edge in block.succs:
            new.add_edge(blocks[edge.target], [values.get(arg, arg) for arg in edge.args])
    twin.value_count, twin.block_count = function.value_count, function.block_count
    return twin


def _outline(function: Function) -> list[object]:
    """List all that gives a function its meaning, to compare it with itself later."""
    parts: list[object] = [function.signature, {*function.attributes}, {*function.restricted}]
    for block in function.blocks:
        parts += block.params
        value = block.first
        while value is not None:
            parts += (value, value.op, value.type, value.aux, value.flags, *value.args)
            value = value.next
        for edge in block.succs:
            parts += (edge.target, *edge.args)
    return parts


def _calls(function: Function) -> list[Value]:
    return [v for block in function.blocks for v in block.instructions() if v.op is ops.CALL]
