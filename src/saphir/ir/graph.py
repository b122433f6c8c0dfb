"""Values, edges and blocks: the SSA graph.

φ-functions are block parameters, and an edge holds their arguments. Read any field freely, but
change operands, edges and instruction order only through the methods, which keep the use lists
and the predecessor lists true. Each edit costs O(1) plus the operands that it touches.
"""

from __future__ import annotations

from sys import getrefcount

from saphir.ir import ops
from saphir.ir.ops import Op
from saphir.ir.types import I1, PTR, Type
from saphir.support.location import Location

TYPE_CHECKING = False  # Importing `typing` would cost every compile 13 ms.
if TYPE_CHECKING:
    from typing import Any

    from saphir.ir.module import Function, Label


class User:
    """What has operands: an instruction or an edge."""

    __slots__ = ("args",)

    args: list[Value]

    def set_arg(self, index: int, value: Value) -> None:
        self._release(self.args[index])
        self.args[index] = value
        self._hold(value)

    def replace_arg(self, old: Value, new: Value) -> None:
        """Replace each operand that is `old`, which must track its uses."""
        if new is not old:
            index = -1
            for _ in range(old.uses[self]):
                index = self.args.index(old, index + 1)
                self.set_arg(index, new)

    def add_arg(self, value: Value) -> None:
        self.args.append(value)
        self._hold(value)

    def set_args(self, values: list[Value]) -> None:
        """Replace all operands. The list is kept, not copied."""
        for arg in self.args:
            self._release(arg)
        self.args = values
        for arg in values:
            self._hold(arg)

    def _hold(self, value: Value) -> None:
        if value.id >= 0:
            value.uses[self] = value.uses.get(self, 0) + 1

    def _release(self, value: Value) -> None:
        if value.id >= 0:
            uses = value.uses
            count = uses[self]
            if count == 1:
                del uses[self]
            else:
                uses[self] = count - 1


class Value(User):
    """An instruction, a block parameter, one of several results, a constant or a symbol's address.

    `id` is unique in the function and indexes side tables. Constants and symbol addresses belong
    to no function: their `id` is -1, their `block` is None and they track no uses. Any other value
    whose `block` is None has been removed.

    `uses` maps each user to the number of its operands that name this value, in insertion order.
    """

    __slots__ = (
        "aux",
        "block",
        "flags",
        "id",
        "location",
        "next",
        "op",
        "prev",
        "results",
        "type",
        "uses",
    )

    def __init__(
        self,
        id: int,
        op: Op,
        type: Type,
        args: list[Value],
        aux: Any = None,
        flags: int = 0,
        location: Location | None = None,
    ) -> None:
        self.id = id
        self.op = op
        self.type = type
        self.args = args
        self.aux = aux
        self.flags = flags
        self.location = location
        self.uses: dict[User, int] = {}
        self.block: Block | None = None
        self.prev: Value | None = None
        self.next: Value | None = None
        # Empty unless there are several results. Then the instruction itself is void.
        self.results: tuple[Value, ...] = ()
        for arg in args:
            if arg.id >= 0:
                uses = arg.uses
                uses[self] = uses[self] + 1 if self in uses else 1

    def has_one_use(self) -> bool:
        return len(self.uses) == 1 and 1 in self.uses.values()

    def replace_uses(self, other: Value) -> None:
        """Make every user of this value use `other`."""
        if other is self:
            return
        for user, count in self.uses.items():
            args = user.args
            index = -1
            for _ in range(count):
                index = args.index(self, index + 1)
                args[index] = other
            if other.id >= 0:
                other.uses[user] = other.uses.get(user, 0) + count
        self.uses = {}

    def replace_with(self, other: Value) -> None:
        """Replace the uses of this instruction, and remove it."""
        self.replace_uses(other)
        self.remove()

    def remove(self) -> None:
        """Delete this instruction. A terminator goes through `Block.remove_terminator`."""
        self.unlink()
        for arg in self.args:
            if arg.id >= 0:
                arg.uses.pop(self, None)
        self.args = []

    def unlink(self) -> None:
        """Take this instruction out of its block, operands intact, to insert it elsewhere."""
        block, before, after = self.block, self.prev, self.next
        assert block is not None
        if before is None:
            block.first = after
        else:
            before.next = after
        if after is None:
            block.last = before
        else:
            after.prev = before
        self.block = self.prev = self.next = None
        for result in self.results:
            result.block = None

    def speculate(self) -> None:
        """Drop the promises that held only where this instruction used to execute."""
        self.flags &= ops.LICENCES

    def __repr__(self) -> str:
        if self.id >= 0:
            return f"%{self.id}"
        return f"@{self.aux.name}" if self.op is ops.SYMBOL else f"{self.type} {self.aux}"


class Edge(User):
    """A transfer of control, with an argument for each parameter of its target.

    Two edges may join the same blocks. `unlikely` is the programmer's hint.
    """

    __slots__ = ("index", "source", "target", "unlikely")

    def __init__(self, source: Block, target: Block, args: list[Value]) -> None:
        self.source = source
        self.target = target
        self.unlikely = False
        self.index = len(target.preds)  # The position in `target.preds`.
        target.preds.append(self)
        self.args = args
        for arg in args:
            self._hold(arg)

    def redirect(self, target: Block, args: list[Value]) -> None:
        self.detach()
        self.target = target
        self.index = len(target.preds)
        target.preds.append(self)
        self.set_args(args)

    def detach(self) -> None:
        """Leave the target, whose last predecessor takes this one's place.

        The caller takes the edge out of `source.succs`.
        """
        preds = self.target.preds
        last = preds.pop()
        if last is not self:
            preds[self.index] = last
            last.index = self.index
        if self.args:
            self.set_args([])

    def __repr__(self) -> str:
        return f"{self.source}->{self.target}"


class Block:
    """Parameters, then a doubly linked list of instructions that ends in a terminator.

    A block with a `label` is a landing block: it has no parameters, only indirect jumps reach it,
    and those edges cannot be split or redirected.
    """

    __slots__ = ("first", "function", "id", "label", "last", "params", "preds", "removed", "succs")

    def __init__(self, function: Function, id: int) -> None:
        self.function = function
        self.id = id
        self.params: list[Value] = []
        self.first: Value | None = None
        self.last: Value | None = None
        self.preds: list[Edge] = []
        self.succs: list[Edge] = []
        self.label: Label | None = None
        self.removed = False

    @property
    def terminator(self) -> Value:
        assert self.last is not None
        return self.last

    def is_terminated(self) -> bool:
        return self.last is not None and self.last.op.is_terminator

    def instructions(self) -> list[Value]:
        """Return a snapshot, terminator included, so the caller may edit as it goes."""
        result = []
        value = self.first
        while value is not None:
            result.append(value)
            value = value.next
        return result

    def insert(self, value: Value, before: Value | None = None) -> None:
        """Put an instruction that is in no block ahead of `before`, or else at the very end."""
        previous = self.last if before is None else before.prev
        value.block = self
        value.prev = previous
        value.next = before
        if previous is None:
            self.first = value
        else:
            previous.next = value
        if before is None:
            self.last = value
        else:
            before.prev = value
        for result in value.results:
            result.block = self

    def add_param(self, type: Type) -> Value:
        """Append a parameter. The caller gives each incoming edge its argument."""
        param = self.function.new_value(ops.PARAM, type, [], len(self.params))
        param.block = self
        self.params.append(param)
        return param

    def remove_param(self, param: Value) -> None:
        """Delete a parameter and its arguments. The last parameter takes its place."""
        index = param.aux
        last = self.params.pop()
        if last is not param:
            self.params[index] = last
            last.aux = index
        for edge in self.preds:
            args = edge.args
            edge._release(args[index])
            args[index] = args[-1]
            args.pop()
        param.block = None

    def add_edge(self, target: Block, args: list[Value]) -> Edge:
        edge = Edge(self, target, args)
        self.succs.append(edge)
        return edge

    def remove_terminator(self) -> None:
        for edge in self.succs:
            edge.detach()
        self.succs = []
        self.terminator.remove()

    def keep_only(self, kept: Edge) -> None:
        """Turn the terminator into a jump along one of its edges."""
        for edge in self.succs:
            if edge is not kept:
                edge.detach()
        self.succs = [kept]
        kept.unlikely = False
        jump = self.terminator
        jump.set_args([])
        jump.op = ops.JUMP
        jump.aux = None

    def __repr__(self) -> str:
        return f"b{self.id}"


class Access:
    """What the source language promises about a load or a store. Each exists once.

    A load does not read what a store wrote if both have a `kind` (the class of the scalar's type)
    and the kinds differ, or if both name the same `owner` (the innermost structure) and their
    `member`s differ. A store may overwrite anything, and so give memory a new type.
    The address is a multiple of `align`, unless the access is a load that a pass has speculated.
    """

    __slots__ = ("align", "kind", "member", "owner")

    def __init__(self, kind: str, owner: str, member: int, align: int) -> None:
        self.align = align
        self.kind = kind
        self.owner = owner
        self.member = member


_accesses: dict[tuple[str, str, int, int], Access] = {}
_constants: dict[tuple[Type, object], Value] = {}


def access(kind: str = "", owner: str = "", member: int = 0, align: int = 1) -> Access:
    key = (kind, owner, member, align)
    return _accesses.get(key) or _accesses.setdefault(key, Access(*key))


def const(type: Type, number: int) -> Value:
    """Return the constant with this bit pattern, wrapped to the width, in every lane.

    Each constant exists once. A float is its bit pattern too: see `floats.py`.
    """
    if type.is_vector:
        return vector_const(type, (number,) * type.lanes)
    key = (type, number & type.mask)
    return _constants.get(key) or _constants.setdefault(key, Value(-1, ops.CONST, type, [], key[1]))


def vector_const(type: Type, lanes: tuple[int, ...]) -> Value:
    key = (type, tuple([lane & type.mask for lane in lanes]))
    return _constants.get(key) or _constants.setdefault(key, Value(-1, ops.CONST, type, [], key[1]))


def forget_unused() -> None:
    """Drop the constants and accesses that nothing refers to. No compilation may be running."""
    tables: list[dict[Any, Any]] = [_constants, _accesses]
    for table in tables:
        table[None] = object()  # Shows how many references an entry has if it has no user.
        counts = [(key, getrefcount(value)) for key, value in table.items()]
        for key, count in counts:
            if count == counts[-1][1]:
                del table[key]


ANY = access()
TRUE = const(I1, 1)
FALSE = const(I1, 0)
NULL = const(PTR, 0)
