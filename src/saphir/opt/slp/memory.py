"""Which loads and stores of a block may be joined. The joint access stands where the last did.

A load that needs the bytes of several recent stores, or of one and the cache, cannot be forwarded
and waits a dozen cycles. A wide load is refused where such stores are in sight.
"""

from __future__ import annotations

from saphir.analysis.address import Address
from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.loops import Loop
from saphir.ir import ops
from saphir.ir.graph import Block, Value

_FARTHEST = 400  # Instructions between the first and the last of a group.
_RECENT = 100  # Instructions after which a store has reached the cache.
_IN_REGISTERS = 16  # An aggregate up to this size may be passed in registers.


class Memory:
    """`positions` numbers the instructions that the block had before any was vectorized."""

    __slots__ = ("alias", "block", "loop", "positions")

    def __init__(self, block: Block, alias: AliasAnalysis, loop: Loop | None) -> None:
        self.block = block
        self.alias = alias
        self.loop = loop
        self.positions = {value: index for index, value in enumerate(block.instructions())}

    def last(self, values: list[Value]) -> Value:
        return max(values, key=self.positions.__getitem__)

    def address(self, access: Value) -> Address:
        return self.alias.address(access.args[0])

    def obstacle(self, accesses: list[Value], stores: list[Value]) -> str | None:
        """Say why adjacent accesses cannot be joined, given that `stores` will be."""
        base = self.address(accesses[0]).base
        is_load = accesses[0].op is ops.LOAD
        size = base.aux[0] if base.op is ops.SLOT else self.alias.origins.owned.get(base)
        if size is not None and (size <= _IN_REGISTERS or (is_load and base.op is ops.PARAM)):
            return "the structure is passed in pieces"
        if not self._can_meet(accesses, stores):
            return "another access may touch the same memory in between; 'restrict' may help"
        if is_load and self._would_stall(accesses, stores):
            return "a wide load would wait for recent stores"
        return None

    def _can_meet(self, accesses: list[Value], stores: list[Value]) -> bool:
        value: Value | None = min(accesses, key=self.positions.__getitem__)
        last = self.last(accesses)
        is_load = last.op is ops.LOAD
        moving = []
        for _ in range(_FARTHEST):
            assert value is not None
            if value is last:
                return True
            op = value.op
            if value in accesses:
                moving.append(value)
            elif op.writes and op is not ops.STORE:
                return False
            elif value in stores:
                pass  # It moves down too, and stays behind the loads.
            elif op.writes:
                if any(self.alias.may_reuse(value, access) for access in moving):
                    return False
            elif op.reads and not is_load and any(self.alias.may_alias(value, a) for a in moving):
                return False
            value = value.next
        return False

    def _would_stall(self, loads: list[Value], stores: list[Value]) -> bool:
        start = min([self.address(load) for load in loads], key=lambda address: address.offset)
        size = sum([load.type.size for load in loads])
        for store in self._recent_stores(self.last(loads)):
            is_joined = store in stores
            address = self.address(stores[0] if is_joined else store)
            width = store.args[1].type.size * (len(stores) if is_joined else 1)
            distance = start.distance_to(address)
            if distance is None:
                if address.base is start.base and width < size:
                    return True
            elif -width < distance < size and not distance <= 0 <= distance + width - size:
                return True
        return False

    def _recent_stores(self, load: Value) -> list[Value]:
        """Look back from a load, through all predecessors, and so also round a short loop."""
        found = []
        seen = set()
        work = [load.prev or load]
        ends = self.block.preds[:_RECENT]
        budget = _RECENT
        while (work or ends) and budget > 0:
            budget -= 1
            if work:
                value = work.pop()
                if value.op is ops.STORE:
                    found.append(value)
                if value.prev is not None:
                    work.append(value.prev)
                continue
            source = ends.pop(0).source
            if source not in seen:
                seen.add(source)
                work.append(source.terminator)
                ends += source.preds[:budget]
        return found
