"""Turns pointers into integers of their segment's width, and accesses into one operand each.

    %scaled = shl i64 (sext %i), 4                  %r = shl i32 %i, 4
    %item = ptradd @tile, %scaled           =>      %x = access [@tile][%r + 0]
    %x = load f32 %item                             %y = access [@tile][%r + 4]
    %y = load f32 (ptradd %item, 4)

Each address is decomposed and summed again with its oldest terms first. Equal partial sums are
shared, and each is computed outside the loops in which it does not vary.
"""

from __future__ import annotations

from saphir.analysis.address import decompose
from saphir.analysis.bits import possible_ones
from saphir.analysis.manager import Analyses
from saphir.codegen.gpu.model import (
    ACCESS,
    ADDRESS_OF,
    ARGUMENT,
    FLAT,
    TO_FLAT,
    DeviceTarget,
    Reference,
    address_type,
)
from saphir.codegen.gpu.segments import Segments
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Access, Block, Value, const
from saphir.ir.module import Variable
from saphir.ir.ops import Op
from saphir.ir.types import I32, I64, PTR, Type

_DEPTH = 6
# The low half of the result needs only the low halves of the operands.
_MODULAR = (ops.ADD, ops.SUB, ops.MUL, ops.AND, ops.OR, ops.XOR)


class AddressLowering:
    """Values keep the type `ptr` until `finish`, since callers read their callees' parameters."""

    def __init__(
        self, analyses: Analyses, segments: Segments, target: DeviceTarget, invariant: set[Value]
    ) -> None:
        self._function = analyses.function
        self._order = analyses.order()
        self._dominators = analyses.dominators()
        self._loops = analyses.loops()
        self._segments = segments
        self._target = target
        self._invariant = invariant
        self._at = Builder(self._function.entry)
        self._computed: dict[tuple[object, ...], list[Value]] = {}
        self._pointers: list[Value] = []

    def run(self) -> None:
        for block in self._order:
            self._pointers += [param for param in block.params if param.type is PTR]
            for value in block.instructions():
                if value.op is not ops.PTRADD and value.op is not ops.SLOT:
                    self._at = Builder.ahead_of(value)
                    self._lower(value)
            for edge in block.succs:
                for index, param in enumerate(edge.target.params):
                    if param.type is PTR:
                        edge.set_arg(
                            index, self._integer(edge.args[index], self._segments.of(param))
                        )

    def finish(self) -> None:
        for pointer in self._pointers:
            pointer.type = address_type(self._segments.of(pointer))

    def _lower(self, value: Value) -> None:
        op, args, segment_of = value.op, value.args, self._segments.of
        if value.type is PTR:
            self._pointers.append(value)
        pointers = [index for index, arg in enumerate(args) if arg.type is PTR]
        if not pointers:
            return
        wanted = [FLAT] * len(args)
        is_access = op in ops.ACCESSES or op in ops.ATOMICS
        if is_access:
            del pointers[0]
        elif op is ops.CALL:
            del pointers[0]
            wanted[1:] = map(segment_of, args[0].aux.entry.params) if pointers else ()
        elif op is ops.SELECT or op is ops.RETURN:
            wanted = [segment_of(value if op is ops.SELECT else self._function)] * len(args)
        elif op.shape == "int_compare" and segment_of(args[0]) == segment_of(args[1]):
            wanted = [segment_of(args[0])] * 2
        for index in pointers:
            value.set_arg(index, self._integer(args[index], wanted[index]))
        if is_access:
            register, reference = self._operand(args[0])
            reference.op, reference.how = op, value.aux
            reference.align = value.aux.align if isinstance(value.aux, Access) else 1
            reference.is_invariant = value in self._invariant
            value.op, value.aux = ACCESS, reference
            value.set_arg(0, register)

    def _operand(self, pointer: Value) -> tuple[Value, Reference]:
        """Return the register, or zero for none, and the rest of an address operand."""
        segment = self._segments.of(pointer)
        type = address_type(segment)
        base, terms, offset = self._decompose(pointer, type)
        symbol = self._symbol(base, segment)
        if symbol is not None and (not terms or self._target.adds_symbol_and_register):
            base = None
        else:
            symbol = None
        # A pass may have left any other base short of its object, for the offset to make up.
        is_inside = base is None or base in self._function.entry.params
        may_be_negative = offset > 0 and not (is_inside and _is_natural(terms))
        register = self._sum(base, terms, segment)
        if register is None and symbol is None:
            return self._compute(ops.INTTOPTR, type, [const(type, offset)]), Reference(
                segment, None
            )
        if offset and not self._target.can_fold(segment, offset, may_be_negative):
            register, offset = self._plus(register, offset, type), 0
            if register.op is ops.CONST:
                return self._integer(pointer, segment), Reference(segment, None)
        return register or const(type, 0), Reference(segment, symbol, offset)

    def _integer(self, pointer: Value, wanted: str) -> Value:
        """Return a pointer's address in its own segment, or its flat one."""
        segment = self._segments.of(pointer)
        type = address_type(segment)
        base, terms, offset = self._decompose(pointer, type)
        own = self._plus(self._sum(base, terms, segment), offset, type)
        return own if type is address_type(wanted) else self._compute(TO_FLAT, I64, [own], segment)

    def _decompose(self, pointer: Value, type: Type) -> tuple[Value | None, dict[Value, int], int]:
        base, offset = pointer, 0
        work: list[tuple[Value, int, int]] = []
        while base.op is ops.PTRADD:
            parts = decompose(base)
            base, offset = parts.base, offset + parts.offset
            work += [(term, scale, _DEPTH) for term, scale in parts.terms.items()]
        terms: dict[Value, int] = {}
        while work:
            term, scale, depth = work.pop()
            if term.type is not type:
                term = self._low_half(term, _DEPTH)
            op, args = term.op, term.args
            # In 32 bits the sum is exact inside extensions too, where `decompose` must stop.
            opens = depth > 0 and type is I32
            if op is ops.CONST:
                offset += scale * term.aux
            elif opens and (op is ops.ADD or op is ops.SUB):
                work.append((args[0], scale, depth - 1))
                work.append((args[1], scale if op is ops.ADD else -scale, depth - 1))
            elif opens and (op is ops.MUL or op is ops.SHL) and args[1].op is ops.CONST:
                factor = args[1].aux if op is ops.MUL else 1 << args[1].aux % 32
                work.append((args[0], scale * factor, depth - 1))
            else:
                terms[term] = terms.get(term, 0) + scale
        terms = {term: type.signed(n & type.mask) for term, n in terms.items() if n & type.mask}
        if base.op is ops.CONST:
            return None, terms, type.signed(offset + base.aux & type.mask)
        return base, terms, type.signed(offset & type.mask)

    def _low_half(self, wide: Value, depth: int) -> Value:
        op, args = wide.op, wide.args
        if op is ops.CONST:
            return const(I32, wide.aux)
        if op is ops.SEXT or op is ops.ZEXT:
            return args[0] if args[0].type is I32 else self._compute(op, I32, [args[0]])
        is_small_shift = op is ops.SHL and args[1].op is ops.CONST and args[1].aux < 32
        if depth and (op in _MODULAR or is_small_shift):
            return self._compute(op, I32, [self._low_half(arg, depth // 2) for arg in args])
        return self._compute(ops.TRUNC, I32, [wide])

    def _symbol(self, base: Value | None, segment: str) -> Variable | Value | None:
        if base is not None and base.op is ops.SYMBOL:
            variable: Variable = base.aux
            return variable
        return base if base is not None and (base.op is ops.SLOT or segment == ARGUMENT) else None

    def _sum(self, base: Value | None, terms: dict[Value, int], segment: str) -> Value | None:
        type = address_type(segment)
        symbol = self._symbol(base, segment)
        if symbol is not None:
            base = self._compute(ADDRESS_OF, type, [], (segment, symbol))
        items = sorted(terms.items(), key=lambda item: (self._depth(item[0]), item[0].id))
        if base is not None:
            position = len([term for term, _ in items if self._depth(term) < self._depth(base)])
            items.insert(position, (base, 1))
        total = None
        for term, scale in items:
            subtracts = scale < 0 and total is not None
            size = -scale if subtracts else scale
            if size > 1 and size.bit_count() == 1:
                term = self._compute(ops.SHL, type, [term, const(type, size.bit_length() - 1)])
            elif size != 1:
                term = self._compute(ops.MUL, type, [term, const(type, size)])
            op = ops.SUB if subtracts else ops.ADD
            total = term if total is None else self._compute(op, type, [total, term])
        return total

    def _plus(self, register: Value | None, offset: int, type: Type) -> Value:
        if register is None:
            return const(type, offset)
        return self._compute(ops.ADD, type, [register, const(type, offset)]) if offset else register

    def _depth(self, value: Value) -> int:
        """Say how late a value becomes available: the deeper in the dominator tree, the later."""
        return (
            -1
            if value.op is ADDRESS_OF or value.block is None
            else self._dominators.depth[value.block.id]
        )

    def _compute(self, op: Op, type: Type, args: list[Value], aux: object = None) -> Value:
        """Reuse an operation that dominates the cursor, or emit it in the shallowest loop."""
        here, dominators = self._at.block, self._dominators
        known = self._computed.setdefault((op, type, aux, *args), [])
        for value in known[-4:]:
            if value.block is not None and dominators.dominates(value.block, here):
                return value
        earliest = max([dominators.depth[arg.block.id] for arg in args if arg.block], default=0)
        best: Block = here
        block: Block | None = here
        while (
            block is not None and dominators.depth[block.id] >= earliest and self._loops.depth(best)
        ):
            if self._loops.depth(block) < self._loops.depth(best):
                best = block
            block = dominators.idom[block.id]
        at = self._at if best is here else Builder.ahead_of(best.terminator)
        known.append(at.emit(op, type, args, aux))
        return known[-1]


def _is_natural(terms: dict[Value, int]) -> bool:
    """Is a sum sure to be neither negative nor so large that it looks negative in 32 bits?"""
    if any(scale < 0 for scale in terms.values()):
        return False
    return sum([scale * possible_ones(term) for term, scale in terms.items()]) < 1 << 31
