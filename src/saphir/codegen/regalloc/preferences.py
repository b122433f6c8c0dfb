"""One backward walk that tells the assigner what lies ahead of each definition.

It finds where each register falls free, and what would save a copy later on: the register that a
constraint will demand, a callee-saved one if a call comes first, or the register of the block
parameter that the value flows into (Braun, Mallon and Hack, "Preference-Guided Register
Assignment", 2010).

It also takes back what the spiller put in a register at the start of a block in vain, only to
evict it before any use.
"""

from __future__ import annotations

from saphir.codegen.machine import FREE, MachineBlock, MachineFunction, RegisterFile
from saphir.codegen.regalloc.spill import Residence, claimed_registers, is_call

# The fate of a value in its register: the number of the register that its last use demands, or:
LOCAL = -1  # It dies in this block, and any register will do.
ESCAPES = -2  # It outlasts a call or the block: see the tables of `Preferences`.
UNUSED = -3


class Preferences:
    """`steps` has, for each instruction, the uses that end there and the fates of its results."""

    __slots__ = (
        "_flow_weight",
        "_registers",
        "_residence",
        "avoid",
        "calls",
        "demanded",
        "flows_into",
        "has_call",
        "steps",
    )

    def __init__(
        self, function: MachineFunction, registers: RegisterFile, residence: Residence
    ) -> None:
        count = len(function.classes)
        self._registers = registers
        self._residence = residence
        self.steps: list[list[tuple[list[int], list[int]]]] = [[] for _ in function.blocks]
        self.has_call = [False] * len(function.blocks)
        # By virtual register:
        self.calls = [0.0] * count  # How often it sits in a register during a call.
        self.avoid = [0] * count  # The registers that others demand while it is live.
        self.demanded = [FREE] * count  # The register that a use demands.
        self.flows_into = [-1] * count  # The parameter or tied result that continues it.
        self._flow_weight = [-1.0] * count

        for block in reversed(function.blocks):
            self._walk(block, self._held_at_exit(block))
        self._share_along_flows()

    def _held_at_exit(self, block: MachineBlock) -> dict[int, int]:
        residence = self._residence
        held = residence.at_exit[block.id]
        live: dict[int, int] = {}
        for edge in block.succs:
            staying = residence.at_entry[edge.target.id]
            for value in staying:
                if value in held:
                    live[value] = ESCAPES
            for value in residence.stores.get(edge, ()):
                live[value] = ESCAPES
            weight = edge.frequency
            siblings = set(edge.target.params) if edge.target.id <= block.id else set()
            for param, arg in zip(edge.target.params, edge.args, strict=True):
                if arg in held:
                    live[arg] = ESCAPES
                    # An argument that lives on beside its parameter needs a register of its own,
                    # and so does another parameter of the same loop.
                    is_apart = arg == param or arg in staying or arg in siblings
                    if param in residence.register_params and not is_apart:
                        self._flow(arg, param, weight)
        return live

    def _flow(self, value: int, successor: int, weight: float) -> None:
        if weight > self._flow_weight[value]:
            self._flow_weight[value] = weight
            self.flows_into[value] = successor

    def _walk(self, block: MachineBlock, live: dict[int, int]) -> None:
        avoid = self.avoid
        steps = self.steps[block.id]
        for instruction in reversed(block.instructions):
            fates = []
            for value in instruction.defs:
                fate = live.pop(value, UNUSED)
                fates.append(fate)
                if fate >= 0:
                    for other in live:
                        if live[other] != fate:
                            avoid[other] |= 1 << fate

            uses = instruction.uses
            constraint = instruction.constraint
            if is_call(constraint, self._registers):
                self.has_call[block.id] = True
                for value in live:
                    live[value] = ESCAPES
                    self.calls[value] += block.frequency
            elif constraint is not None:
                claimed = claimed_registers(constraint)
                for value in live:
                    avoid[value] |= claimed
                for value in uses[len(constraint.uses) :]:
                    avoid[value] |= claimed

            dying = []
            for value in uses:
                if value not in live:
                    live[value] = LOCAL
                    dying.append(value)
            steps.append((dying, fates))

            if instruction.form.tied and dying:
                value = uses[0]
                if value not in dying and instruction.form.commutative:
                    value = uses[1]
                if value in dying and fates[0] != UNUSED:
                    live[value] = fates[0]
                    self._flow(value, instruction.defs[0], block.frequency)
            if constraint is not None:
                for value, register in zip(uses, constraint.uses, strict=False):
                    if register != FREE:
                        self.demanded[value] = register
                        if value in dying:
                            live[value] = register
        steps.reverse()

        entering = self._residence.at_entry[block.id]
        entering[:] = [value for value in entering if value in live]
        # A parameter that nothing reads from its register needs none.
        self._residence.register_params.difference_update(
            [param for param in block.params if param not in live]
        )

    def _share_along_flows(self) -> None:
        """Values that should share a register must all put up with what any of them meets."""
        leader: dict[int, int] = {}

        def find(value: int) -> int:
            while (parent := leader.setdefault(value, value)) != value:
                leader[value] = value = leader.setdefault(parent, parent)
            return value

        for value, successor in enumerate(self.flows_into):
            if successor >= 0:
                leader[find(value)] = find(successor)
        members = [(value, find(value)) for value in list(leader)]
        for value, root in members:
            self.calls[root] = max(self.calls[root], self.calls[value])
            self.avoid[root] |= self.avoid[value]
        for value, root in members:
            self.calls[value] = self.calls[root]
            self.avoid[value] = self.avoid[root]
