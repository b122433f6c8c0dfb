"""Promotion of slots: a variable whose address goes nowhere becomes SSA values.

        %x = slot 4, align 4
        store i32 %x, 1
        branch %c, set, join                branch %c, set, join(1)
    set:                                set:
        store i32 %x, 2          =>         jump join(2)
        jump join
    join:                               join(i32 %x):
        %v = load i32 %x                    return %x
        return %v

One sweep forwards stores to the loads of the same block, which is all that most variables need.
For the rest, `transform/ssa.py` finds the value on entry to each block that reads before it writes
(Cytron, Ferrante, Rosen, Wegman and Zadeck, 1991). A variable that was never set reads as zero.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value
from saphir.ir.module import Function
from saphir.ir.types import Type
from saphir.transform.bits import can_reinterpret, reinterpret
from saphir.transform.ssa import SsaBuilder


class _Variable:
    __slots__ = ("definitions", "exposed", "slot", "stores", "type")

    def __init__(self, slot: Value, type: Type) -> None:
        self.slot = slot
        self.type = type
        self.definitions: dict[Block, Value] = {}  # The last value that each block stores.
        self.exposed: dict[Block, Value] = {}  # The load that comes before any store of its block.
        self.stores: list[Value] = []


def build_ssa(function: Function, analyses: Analyses) -> bool:
    # Promoting a pointer can leave the variable that it pointed to ready for promotion.
    changed = False
    for _ in range(3):
        slots = [value for value in function.entry.instructions() if value.op is ops.SLOT]
        variables = {}
        for slot in slots:
            if not slot.uses:
                slot.remove()
                changed = True
            elif (type := _promoted_type(slot)) is not None and analyses.allows(slot):
                variables[slot] = _Variable(slot, type)
        if not variables:
            break
        _promote(variables, analyses)
        changed = True
    return changed


def _promoted_type(slot: Value) -> Type | None:
    """Return the type of the variable, if the slot is only loaded and stored, all in one size."""
    types: dict[Type, int] = {}
    for user in slot.uses:
        if not isinstance(user, Value):
            return None
        if user.op is ops.LOAD:
            type = user.type
        elif user.op is ops.STORE and user.args[1] is not slot:
            type = user.args[1].type
        else:
            return None
        types[type] = types.get(type, 0) + 1
    # A pointer that went through an integer would lose track of the object that it points into.
    best = type if len(types) == 1 else max(types, key=lambda t: (t.is_pointer, types[t]))
    if best.size > slot.aux[0] or not all(can_reinterpret(other, best) for other in types):
        return None
    if len(types) > 1:
        _convert_accesses(slot, best)
    return best


def _convert_accesses(slot: Value, type: Type) -> None:
    for user in list(slot.uses):
        assert isinstance(user, Value)
        builder = Builder.ahead_of(user)
        if user.op is ops.STORE:
            user.set_arg(1, reinterpret(builder, user.args[1], type))
        elif user.type is not type:
            user.replace_with(reinterpret(builder, builder.load(type, slot), user.type))


def _promote(variables: dict[Value, _Variable], analyses: Analyses) -> None:
    loads = _sweep(variables, analyses.order())
    diagnostics, observer = analyses.context.diagnostics, analyses.context.observer
    values_before = analyses.function.value_count
    builder = None
    on_entry: dict[Value, Value] = {}
    promoted = []
    for variable in variables.values():
        if variable.exposed:
            builder = builder or SsaBuilder(analyses)
            readers = list(variable.exposed)
            values = builder.values_on_entry(variable.type, variable.definitions, readers)
            if values is None:
                message = "a variable stays in memory, as its values meet at a computed goto"
                diagnostics.missed("build-ssa", message, variable.slot.location)
                continue
            for block, load in variable.exposed.items():
                on_entry[load] = values[block]
            if observer is not None:
                observer.found("variable", variable.slot, list(variable.definitions), readers)
            if len(variable.definitions) > 1:
                message = "variable put in SSA form across blocks"
                diagnostics.optimized("build-ssa", message, variable.slot.location)
        promoted.append(variable)
    diagnostics.count("build-ssa", "variables promoted", len(promoted))
    diagnostics.count("build-ssa", "parameters made", analyses.function.value_count - values_before)

    for variable in promoted:
        for store in variable.stores:
            store.remove()
    # What a load yields may be another load. That one dominates it, so it is settled already.
    for load in loads:
        value = on_entry.get(load)
        if value is not None:
            value = on_entry[load] = on_entry.get(value, value)
            load.replace_with(value)
    for variable in promoted:
        variable.slot.remove()


def _sweep(variables: dict[Value, _Variable], order: list[Block]) -> list[Value]:
    """Resolve the loads whose own block knows the value, and return the others in order."""
    loads = []
    for block in order:
        value = block.first
        while value is not None:
            following = value.next
            if value.op is ops.LOAD:
                variable = variables.get(value.args[0])
                if variable is not None:
                    known = variable.definitions.get(block) or variable.exposed.get(block)
                    if known is None:
                        variable.exposed[block] = value
                        loads.append(value)
                    else:
                        value.replace_with(known)
            elif value.op is ops.STORE:
                variable = variables.get(value.args[0])
                if variable is not None:
                    variable.definitions[block] = value.args[1]
                    variable.stores.append(value)
            value = following
    return loads
