"""Pricing the packs of one seed, and emitting them.

A scalar is saved only if nothing needs it any more. One with other users is extracted from its
vector if that comes early enough and is cheaper, and otherwise stays, with all that it needs.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Edge, User, Value
from saphir.ir.types import I1
from saphir.opt.slp.packs import (
    IMPOSSIBLE,
    Assembled,
    Computed,
    Loaded,
    Pack,
    Packer,
    joint_access,
    scalar_cost,
)
from saphir.opt.slp.seeds import Chain


class Rewrite:
    """Replaces the `seeds` by something at `end` that uses the `roots` and costs `cost`."""

    __slots__ = ("_dead", "_extracted", "_packs", "end", "gain", "obstacle", "roots", "shape")

    def __init__(self, packer: Packer, roots: list[Pack], seeds: list[Value], cost: int) -> None:
        self.roots = roots
        self.end = packer.memory.last(seeds)
        self.shape = f"{roots[0].type.lanes} lanes of {roots[0].type.element}"
        self._packs: dict[Pack, None] = {}  # Operands come first.
        for root in roots:
            self._collect(root)
        self._place(packer)
        self._dead = dict.fromkeys(seeds)
        self._extracted: dict[Value, Pack] = {}
        cost += sum([pack.cost for pack in self._packs])
        self.gain = len(seeds) + self._find_dead(packer) - cost
        self.obstacle = packer.obstacle or (
            "it would be no faster" if cost < IMPOSSIBLE else "the target has no vector code for it"
        )

    def emit(self) -> None:
        vectors: dict[Pack, Value] = {}
        for pack in self._packs:
            assert pack.anchor is not None
            operands = [vectors[operand] for operand in pack.operands]
            vectors[pack] = pack.emit(Builder.ahead_of(pack.anchor), operands)
        self.finish(Builder.ahead_of(self.end), [vectors[root] for root in self.roots])
        for value, pack in self._extracted.items():
            assert pack.anchor is not None
            lane = pack.lanes.index(value)
            builder = Builder.ahead_of(pack.anchor)
            value.replace_uses(builder.emit(ops.EXTRACT, value.type, [vectors[pack]], lane))
        for value in self._dead:
            value.remove()

    def finish(self, builder: Builder, roots: list[Value]) -> None:
        raise NotImplementedError

    def _collect(self, pack: Pack) -> None:
        """The recursion is only as deep as `Packer.pack` went."""
        if pack not in self._packs:
            for operand in pack.operands:
                self._collect(operand)
            self._packs[pack] = None

    def _place(self, packer: Packer) -> None:
        """Anchor each pack that has no place of its own at the first of its users."""
        positions = packer.memory.positions
        users: dict[Pack, list[Value]] = {root: [self.end] for root in self.roots}
        for pack in reversed(self._packs):
            pack.anchor = pack.anchor or min(users[pack], key=positions.__getitem__)
            for operand in pack.operands:
                users.setdefault(operand, []).append(pack.anchor)

    def kept(self) -> list[Value]:
        """List the scalars that `finish` uses."""
        return []

    def _find_dead(self, packer: Packer) -> int:
        """Decide the fate of each packed scalar, users first, and return the saving."""
        positions = packer.memory.positions
        needed = {v for pack in self._packs if isinstance(pack, Assembled) for v in pack.lanes}
        needed.update(self.kept())
        homes = {v: p for p in self._packs if isinstance(p, (Computed, Loaded)) for v in p.lanes}
        saving = 0
        for value in sorted(homes, key=positions.__getitem__, reverse=True):
            pack = homes[value]
            users = [user for user in value.uses if user not in self._dead]
            if value in needed:
                continue
            if users:
                lane = pack.lanes.index(value)
                if isinstance(pack, Loaded) or value.type is I1:
                    continue
                if not all(_is_after(user, pack, positions) for user in users):
                    continue
                saving -= packer.price(ops.EXTRACT, value, value, len(pack.lanes), lane)
                self._extracted[value] = pack
            self._dead[value] = None
            saving += scalar_cost(value)
        return saving


class _Stores(Rewrite):
    __slots__ = ("_stores",)

    def __init__(self, packer: Packer, stores: list[Value]) -> None:
        self._stores = stores
        values = [store.args[1] for store in stores]
        cost = packer.price(ops.STORE, values[0], values[0], len(values))
        super().__init__(packer, [packer.pack(values)], stores, cost)

    def finish(self, builder: Builder, roots: list[Value]) -> None:
        ahead = self._stores.index(self.end) * self.end.args[1].type.size
        address = builder.offset(self.end.args[0], -ahead)
        builder.store(address, roots[0], joint_access(self._stores))


class _Sum(Rewrite):
    """Combines the packs, then their lanes, and last the other terms, such as a running total."""

    __slots__ = ("_flags", "_others")

    def __init__(self, packer: Packer, chain: Chain, roots: list[Pack]) -> None:
        root, lanes = chain.root, len(roots[0].lanes)
        self._others = chain.terms.copy()
        for pack in roots:
            for term in pack.lanes:
                self._others.remove(term)
        self._flags = ops.LICENCES
        for link in chain.links:
            self._flags &= link.flags
        cost = packer.price(root.op, root, root, lanes) * (len(roots) - 1) + len(self._others)
        cost += packer.price(ops.REDUCE, root, root, lanes, root.op)
        super().__init__(packer, roots, chain.links, cost)

    def kept(self) -> list[Value]:
        return self._others

    def finish(self, builder: Builder, roots: list[Value]) -> None:
        op = self.end.op
        while len(roots) > 1:
            roots = [*roots[2:], builder.binary(op, roots[0], roots[1], self._flags)]
        total = builder.emit(ops.REDUCE, self.end.type, roots, op)
        for term in sorted(self._others, key=lambda term: term.op is ops.PARAM):
            total = builder.binary(op, total, term, self._flags)
        self.end.replace_uses(total)


def plan_stores(stores: list[Value], packer: Packer) -> Rewrite | str:
    """Return a plan, or why there is none."""
    packer.stores = stores
    return packer.memory.obstacle(stores, stores) or _Stores(packer, stores)


def plan_sum(chain: Chain, lanes: int, packer: Packer) -> Rewrite | str:
    if not all(link in packer.memory.positions for link in chain.links):
        return "part of it is vectorized already"
    packs = [
        packer.pack(group[start : start + lanes])
        for group in chain.groups
        for start in range(0, len(group) - lanes + 1, lanes)
    ]
    roots = [pack for pack in packs if pack.gain > 0]
    return _Sum(packer, chain, roots) if roots else packer.obstacle or "it would be no faster"


def _is_after(user: User, pack: Pack, positions: dict[Value, int]) -> bool:
    assert pack.anchor is not None
    if isinstance(user, Edge):
        return True
    assert isinstance(user, Value)
    return user.block is not pack.anchor.block or positions.get(user, -1) > positions[pack.anchor]
