"""Replaces each value of 128 bits by its low and its high half.

    %c = add i128 %a, %b      =>      %c0 = add i64 %a0, %b0
                                      %carry = uadd_overflow i64 %a0, %b0
                                      %c1 = add i64 (add i64 %a1, %b1), (zext i64 %carry)

Nothing here is folded, since `simplify` follows. Selection finds the carry chains again.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.types import I64, VOID, Type, vector
from saphir.lib.words import Word
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_Pair = tuple[Word, Word]

_HALVES = vector(I64, 2)


def split_pairs(analyses: Analyses) -> None:
    splitter, order = _Splitter(analyses), analyses.order()
    at = splitter.at
    params = {block: [p for p in block.params if _is_wide(p.type)] for block in order}
    for block, old in params.items():
        for param in old:
            splitter.pairs[param] = Word(at, block.add_param(I64)), Word(at, block.add_param(I64))

    replaced = []
    for block in order:
        at.block = block
        for value in block.instructions():
            if _is_wide(value.type) or any(_is_wide(v.type) for v in (*value.args, *value.results)):
                at.before, at.location = value, value.location
                splitter.translate(value)
                replaced.append(value)
        for edge in block.succs:
            for param in params[edge.target]:
                for half in splitter.of(edge.args[param.aux]):
                    edge.add_arg(half.value)

    for block, old in params.items():
        for param in old:
            block.remove_param(param)
    for value in replaced:
        value.remove()


def _is_wide(type: Type) -> bool:
    return type.bits == 128 and not type.is_vector


class _Splitter:
    def __init__(self, analyses: Analyses) -> None:
        self.at = Builder(analyses.function.entry)
        self.target = analyses.target
        self.pairs: dict[Value, _Pair] = {}

    def translate(self, value: Value) -> None:
        if value.op not in _METHODS:
            message = f"this processor has no code for {value.op} on 128 bits"
            raise CompileError(message, value.location)
        result = _METHODS[value.op](self, value)
        if isinstance(result, tuple):
            self.pairs[value] = result
        elif result is not None:
            value.replace_uses(result.value)

    def of(self, value: Value) -> _Pair:
        if value.op is ops.CONST:
            return self.word(const(I64, value.aux)), self.word(const(I64, value.aux >> 64))
        return self.pairs[value]

    def word(self, value: Value) -> Word:
        return Word(self.at, value)

    # Arithmetic.

    def logic(self, value: Value) -> _Pair:
        (a, a_high), (b, b_high) = map(self.of, value.args)
        return a.apply(value.op, b), a_high.apply(value.op, b_high)

    def add(self, value: Value) -> _Pair:
        (a, a_high), (b, b_high) = map(self.of, value.args)
        op = value.op
        high, low = a_high.apply(op, b_high), a.apply(op, b)
        carry = a.compare(ops.UADD_OVERFLOW if op is ops.ADD else ops.USUB_OVERFLOW, b)
        return low, high.apply(op, carry)

    def multiply(self, value: Value) -> _Pair:
        (a, a_high), (b, b_high) = map(self.of, value.args)
        if all(map(_is_sign_extended, value.args)):
            return a * b, a.apply(ops.SMULH, b)
        crossed = a * b_high + a_high * b
        return a * b, a.apply(ops.UMULH, b) + crossed

    def shift(self, value: Value) -> _Pair:
        """Bits leave one half for the other. A count of 64 or more leaves nothing in the first."""
        op, (low, high), count = value.op, self.of(value.args[0]), self.of(value.args[1])[0]
        is_left = op is ops.SHL
        giver, taker = (low, high) if is_left else (high, low)
        onward, back = (ops.SHL, ops.LSHR) if is_left else (ops.LSHR, ops.SHL)
        emptied = giver.apply(ops.ASHR, 63) if op is ops.ASHR else giver.constant(0)
        given = giver.apply(op, count)
        if count.value.op is not ops.CONST:
            # Two steps, since one of 64 would wrap to none.
            taken = taker.apply(onward, count) | giver.apply(back, 1).apply(back, ~count)
            is_far = (count & 64).differs(0)
            giver, taker = is_far.choose(emptied, given), is_far.choose(given, taken)
        elif count.value.aux & 64:
            giver, taker = emptied, given
        elif count.value.aux & 63:
            crossing = giver.apply(back, -count.value.aux & 63)
            giver, taker = given, taker.apply(onward, count) | crossing
        return (giver, taker) if is_left else (taker, giver)

    def count_bits(self, value: Value) -> _Pair:
        op, (first, second) = value.op, self.of(value.args[0])
        if op is ops.POPCOUNT:
            return first.apply(op) + second.apply(op), first.constant(0)
        if op is ops.CLZ:
            first, second = second, first
        return first.equals(0).choose(second.apply(op) + 64, first.apply(op)), first.constant(0)

    def swap_bytes(self, value: Value) -> _Pair:
        low, high = self.of(value.args[0])
        return high.apply(ops.BSWAP), low.apply(ops.BSWAP)

    def compare(self, value: Value) -> Word:
        op, ((a, a_high), (b, b_high)) = value.op, map(self.of, value.args)
        if op is ops.EQ or op is ops.NE:
            return (a ^ b | a_high ^ b_high).compare(op, 0)
        strict = ops.SLT if op is ops.SLT or op is ops.SLE else ops.ULT
        low = a.compare(ops.ULT if op is strict else ops.ULE, b)
        return a_high.compare(strict, b_high) | a_high.equals(b_high) & low

    def select(self, value: Value) -> _Pair:
        condition = self.word(value.args[0])
        (a, a_high), (b, b_high) = map(self.of, value.args[1:])
        return condition.choose(a, b), condition.choose(a_high, b_high)

    # Conversions.

    def extend(self, value: Value) -> _Pair:
        low = self.word(value.args[0]).resize(I64, value.op is ops.SEXT)
        return low, low.apply(ops.ASHR, 63) if value.op is ops.SEXT else low.constant(0)

    def truncate(self, value: Value) -> Word:
        return self.of(value.args[0])[0].resize(value.type)

    def reinterpret(self, value: Value) -> _Pair | Word:
        at, source = self.at, value.args[0]
        if source.type.is_vector:
            both = at.convert(ops.BITCAST, _HALVES, source)
            low, high = [self.word(at.emit(ops.EXTRACT, I64, [both], lane)) for lane in (0, 1)]
            return low, high
        if not value.type.is_vector:
            return self.of(source)
        both = const(_HALVES, 0)
        for lane, half in enumerate(self.of(source)):
            both = at.emit(ops.INSERT, _HALVES, [both, half.value], lane)
        return self.word(at.convert(ops.BITCAST, value.type, both))

    # Memory.

    def load(self, value: Value) -> _Pair:
        at, address = self.at, value.args[0]
        low, high = [at.emit(value.op, I64, [at.offset(address, n)], value.aux) for n in (0, 8)]
        return self.word(low), self.word(high)

    def store(self, value: Value) -> None:
        at, (address, stored) = self.at, value.args
        for offset, half in zip((0, 8), self.of(stored), strict=True):
            at.emit(value.op, VOID, [at.offset(address, offset), half.value], value.aux)

    def swap(self, value: Value) -> _Pair:
        halves = [half.value for arg in value.args[1:] for half in self.of(arg)]
        low, high = self.target.swap_pair(self.at, value.args[0], halves[:2], halves[2:])
        return self.word(low), self.word(high)


def _is_sign_extended(value: Value) -> bool:
    if value.op is ops.CONST:
        return bool(value.type.signed(value.aux) == I64.signed(value.aux & I64.mask))
    return value.op is ops.SEXT


_METHODS: dict[ops.Op, Callable[[_Splitter, Value], _Pair | Word | None]] = {
    **dict.fromkeys((ops.AND, ops.OR, ops.XOR), _Splitter.logic),
    **dict.fromkeys((ops.ADD, ops.SUB), _Splitter.add),
    **dict.fromkeys((ops.SHL, ops.LSHR, ops.ASHR), _Splitter.shift),
    **dict.fromkeys((ops.CLZ, ops.CTZ, ops.POPCOUNT), _Splitter.count_bits),
    **dict.fromkeys((ops.EQ, ops.NE, ops.SLT, ops.SLE, ops.ULT, ops.ULE), _Splitter.compare),
    **dict.fromkeys((ops.ZEXT, ops.SEXT), _Splitter.extend),
    **dict.fromkeys((ops.LOAD, ops.VOLATILE_LOAD), _Splitter.load),
    **dict.fromkeys((ops.STORE, ops.VOLATILE_STORE), _Splitter.store),
    ops.MUL: _Splitter.multiply,
    ops.BSWAP: _Splitter.swap_bytes,
    ops.SELECT: _Splitter.select,
    ops.TRUNC: _Splitter.truncate,
    ops.BITCAST: _Splitter.reinterpret,
    ops.ATOMIC_CAS: _Splitter.swap,
}
