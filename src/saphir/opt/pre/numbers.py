"""Value numbers, and their translation across edges.

Instructions get the same number if they apply one operation to the same numbers. Memory is an
operand too: a load is numbered by its address and by the last version of memory that may have
written there. If that version is a store to the very place, the load has the stored value's number.

Every number therefore has exactly one expression, and a set of numbers serves as the paper's set of
expressions and values alike.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis, Footprint, call_reads, call_writes
from saphir.analysis.dominators import Dominators
from saphir.analysis.memory import MemoryVersions, Version
from saphir.ir.graph import Block, Edge, Value, const
from saphir.ir.module import Function, direct_callee
from saphir.ir.ops import CALL, CONST, LICENCES, LOAD, PARAM, STORE
from saphir.ir.semantics import Undefined, evaluate
from saphir.ir.types import F80, I1, I128, VOID

# Translation recurses over operands, so a taller expression stays in its block.
_TALLEST = 8


class Number:
    """A value, wherever it is computed. A number is newer than its operands, by `id`.

    `model` is an instruction with this value, perhaps an imaginary one. A leaf, such as a parameter
    or a constant, has no `operands`.

    A number means something only below the definitions of its leaves and its version of memory.
    The last of those is in `home`. `level` is twice that block's depth in the dominator tree, plus
    one if the definition comes after the block's entry.
    """

    __slots__ = ("height", "home", "id", "level", "model", "operands")

    def __init__(self, id: int, model: Value, home: Block, level: int) -> None:
        self.id = id
        self.model = model
        self.home = home
        self.level = level
        self.operands: list[Number] = []
        self.height = 0  # Of the part of the expression that has the same home.

    def exists_at_entry(self, block: Block) -> bool:
        """Can the value be named at the top of a block in which it is used?"""
        return self.home is not block or (self.level % 2 == 0 and self.height <= _TALLEST)


class Numbers:
    """`instructions` lists those that could be redundant, block by block in dominator preorder."""

    __slots__ = (
        "_alias",
        "_count",
        "_depth",
        "_entry",
        "_memory",
        "_numbers",
        "_table",
        "_translations",
        "instructions",
    )

    def __init__(self, function: Function, dominators: Dominators) -> None:
        self._entry = function.entry
        self._depth = dominators.depth
        self._alias = AliasAnalysis(function)
        self._memory = MemoryVersions(dominators, self._alias)
        self._count = 0
        self._numbers: dict[Value, Number] = {}
        self._table: dict[tuple[object, ...], Number] = {}
        self._translations: dict[tuple[Number, Edge], Number] = {}
        self.instructions = {block: self._number_block(block) for block in dominators.preorder}

    def of(self, value: Value) -> Number:
        number = self._numbers.get(value)
        if number is None:
            home = value.block or self._entry
            is_inside = value.id >= 0 and value.op is not PARAM
            number = self._new(value, home, 2 * self._depth[home.id] + is_inside)
        return number

    def adopt(self, instruction: Value, number: Number, block: Block) -> None:
        """Record an instruction that has been added to a block. It may prove redundant in turn."""
        self._numbers[instruction] = number
        self.instructions[block].append(instruction)

    def translate(self, number: Number, edge: Edge) -> Number:
        """Return what a value at the top of the edge's target is called at the end of its source.

        Arguments take the place of parameters, and the source's memory that of the target's.
        """
        if number.home is not edge.target:
            return number
        translation = self._translations.get((number, edge))
        if translation is None:
            if number.operands:
                operands = [self.translate(operand, edge) for operand in number.operands]
                translation = self._find(number.model, operands, self._memory.at_exit(edge.source))
            else:
                translation = self.of(edge.args[number.model.aux])
            self._translations[number, edge] = translation
        return translation

    def _number_block(self, block: Block) -> list[Value]:
        numbered = []
        memory = self._memory.at_entry(block)
        value = block.first
        while value is not None:
            if _is_expression(value):
                operands = [self.of(arg) for arg in value.args]
                self._numbers[value] = self._find(value, operands, memory, is_real=True)
                numbered.append(value)
            elif self._memory.makes_version(value):
                memory = value
            value = value.next
        return numbered

    def _find(
        self, like: Value, operands: list[Number], memory: Version, is_real: bool = False
    ) -> Number:
        """Number the operation of `like`, applied to these operands in this memory."""
        op = like.op
        version = None
        key: tuple[object, ...]
        if op is LOAD:
            address = self._alias.address(operands[0].model)
            place = Footprint(address, like.type.size, like.aux)
            version = self._memory.last_writer(place, memory, operands[0].home)
            stored = self._stored_value(version, place)
            if stored is not None and stored.type is like.type:
                return self.of(stored)
            # The parts of an address say more than its spelling: a[(i + 1) - 1] is a[i].
            terms = sorted([(self.of(term).id, factor) for term, factor in address.terms.items()])
            where = (self.of(address.base), address.offset, operands[0].home, operands[0].level)
            key = (op, like.type, like.aux, version, *where, *terms)
        elif op is CALL:
            version = memory if call_reads(like) else None
            key = (op, like.aux, version, *operands)
        else:
            constant = _fold(like, operands) if operands[0].model.op is CONST else None
            if constant is not None:
                return self.of(constant)
            licences = like.flags & LICENCES
            if op.commutative and operands[0].id < operands[1].id:
                key = (op, like.type, like.aux, licences, operands[1], operands[0])
            else:
                key = (op, like.type, like.aux, licences, *operands)
        number = self._table.get(key)
        if number is None:
            model = like if is_real else _imagine(like, operands)
            number = self._table[key] = self._new_expression(model, operands, version)
        return number

    def _stored_value(self, version: Version, place: Footprint) -> Value | None:
        if isinstance(version, Value) and version.op is STORE:
            address, value = version.args
            if self._alias.address(address).distance_to(place.address) == 0:
                return value
        return None

    def _new_expression(
        self, model: Value, operands: list[Number], version: Version | None
    ) -> Number:
        home, level = self._entry, 0
        if isinstance(version, Block):
            home, level = version, 2 * self._depth[version.id]
        elif version is not None:
            assert version.block is not None
            home, level = version.block, 2 * self._depth[version.block.id] + 1
        for operand in operands:
            if operand.level > level:
                home, level = operand.home, operand.level
        number = self._new(model, home, level)
        number.operands = operands
        for operand in operands:
            if operand.home is home and operand.height >= number.height:
                number.height = operand.height + 1
        return number

    def _new(self, model: Value, home: Block, level: int) -> Number:
        self._count += 1
        number = self._numbers[model] = Number(self._count, model, home, level)
        return number


def is_pure_call(call: Value) -> bool:
    """Does the call return, and do nothing but compute its result?"""
    callee = direct_callee(call)
    if callee is None or call_writes(call):
        return False
    return "noreturn" not in callee.attributes and "malloc" not in callee.attributes


def _is_expression(value: Value) -> bool:
    """Is this determined by its operands and memory, and of a type that a register can carry?"""
    op, type = value.op, value.type
    if type is VOID or type is F80 or type is I128 or (type.is_vector and type.element is I1):
        return False
    return op.is_pure or op is LOAD or (op is CALL and is_pure_call(value))


def _fold(like: Value, operands: list[Number]) -> Value | None:
    args = [operand.model for operand in operands]
    if like.type.is_vector or any(arg.op is not CONST for arg in args):
        return None
    try:
        patterns = [arg.aux for arg in args]
        return const(like.type, evaluate(like.op, like.type, args[-1].type, patterns, 0, like.aux))
    except Undefined:
        return None


def _imagine(like: Value, operands: list[Number]) -> Value:
    """Make an instruction that belongs to no function, for alias analysis to look at."""
    model = Value(-1, like.op, like.type, [], like.aux, like.flags, like.location)
    model.args = [operand.model for operand in operands]
    return model
