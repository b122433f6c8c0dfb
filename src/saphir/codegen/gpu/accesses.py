"""Makes every access one that a GPU has: aligned, at most 8 bytes, and atomic only in 4 or 8.

    %x = load i32 %p          ; 2 modulo 4    =>    two loads of i16, and shifts
    %x = load i32 %p          ; unknown       =>    one load if %p & 3 is zero, and else four
    memcpy %to, %from, 24     ; aligned to 8  =>    three loads and stores of i64

Afterwards each load and store says in its Access how it is aligned.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.manager import Analyses
from saphir.codegen.gpu.alignment import Alignments
from saphir.codegen.gpu.model import PRIVATE, DeviceTarget
from saphir.codegen.gpu.segments import Segments
from saphir.codegen.legalize.driver import Legalizer
from saphir.ir import floats, ops
from saphir.ir.graph import NULL, Value, access, const
from saphir.ir.module import Function
from saphir.ir.types import F32, I1, I8, I32, I64, INTEGERS, PTR, VOID, Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from saphir.codegen.legalize.driver import Expansion

_MOST_MOVES = 16
_BATCH = 4
PLAIN = (ops.LOAD, ops.STORE, ops.VOLATILE_LOAD, ops.VOLATILE_STORE)


def accessed_type(value: Value) -> Type:
    return value.args[-1].type if value.type is VOID else value.type


class AccessLegalizer(Legalizer):
    __slots__ = ("_aligned", "_alignments", "_exact", "_segments", "_target")

    def __init__(
        self,
        function: Function,
        analyses: Analyses,
        alignments: Alignments,
        segments: Segments,
        target: DeviceTarget,
    ) -> None:
        super().__init__(function, analyses)
        self._alignments = alignments
        self._segments = segments
        self._target = target
        self._exact: set[Value] = set()
        alias = AliasAnalysis(function)
        self._aligned = {
            value: alignments.of_access(value, alias)
            for block in analyses.order()
            for value in block.instructions()
            if value.op in PLAIN
        }

    def choose(self, value: Value) -> Expansion | None:
        op = value.op
        if op is ops.MEMCPY or op is ops.MEMSET:
            return lambda _, bulk: self._bulk(bulk)
        if op in ops.ATOMICS and op is not ops.FENCE:
            return self._choose_atomic(value)
        if value not in self._aligned:
            return None
        align, type = self._aligned.pop(value), accessed_type(value)
        if align < type.size or type is I1:
            return lambda _, misaligned: self._split(misaligned, align)
        value.aux = access(value.aux.kind, value.aux.owner, value.aux.member, align)
        return None

    def _split(self, value: Value, align: int) -> Value | None:
        address, type = value.args[0], accessed_type(value)
        if self._alignments.of(address)[0] > 1 or type is I1:  # It is in an object that we see.
            result = self._in_pieces(value, min(align, type.size))
        else:
            result = self.conditional(
                self._is_multiple([address], type.size),
                lambda: self._in_pieces(value, type.size),
                lambda: self._in_pieces(value, align),
            )
        if value.type is not VOID:
            return result
        value.remove()
        return None

    def _in_pieces(self, value: Value, size: int) -> Value:
        type, unit, how = accessed_type(value), INTEGERS[8 * size], access(align=size)
        if size == type.size and type is not I1:
            whole = self.emit(value.op, value.type, value.args.copy(), how)
            return NULL if value.type is VOID else whole
        bits = INTEGERS[8 * type.size]
        is_store = value.type is VOID
        whole = self._reinterpret(value.args[1], bits) if is_store else const(bits, 0)
        for offset in range(0, type.size, size):
            address = self.offset(value.args[0], offset)
            if is_store:
                piece = self.binary_const(ops.LSHR, whole, 8 * offset) if offset else whole
                self.emit(value.op, VOID, [address, self.resize(piece, unit, False)], how)
            else:
                piece = self.resize(self.emit(value.op, unit, [address], how), bits, False)
                if offset:
                    piece = self.binary(
                        ops.OR, whole, self.binary_const(ops.SHL, piece, 8 * offset)
                    )
                whole = piece
        return NULL if is_store else self._reinterpret(whole, type)

    def _reinterpret(self, value: Value, type: Type) -> Value:
        if value.type.is_int and type.is_int:
            return self.resize(value, type, False)
        op = ops.INTTOPTR if type is PTR else ops.PTRTOINT if value.type is PTR else ops.BITCAST
        return self.convert(op, type, value)

    def _is_multiple(self, numbers: list[Value], size: int) -> Value:
        low = const(I64, 0)
        for number in numbers:
            bits = self.binary_const(ops.AND, self._reinterpret(number, I64), size - 1)
            low = bits if low.op is ops.CONST else self.binary(ops.OR, low, bits)
        return self.compare(ops.EQ, low, const(I64, 0))

    def _bulk(self, value: Value) -> None:
        """Move the widest units that are proved to be aligned, or that a test finds to be."""
        size = value.args[2]
        pointers = value.args[: 1 if value.op is ops.MEMSET else 2]
        fixed = size.aux if size.op is ops.CONST else 0
        widest = min(fixed & -fixed or 8, 8)
        for modulus, remainder in map(self._alignments.of, pointers):
            if modulus > 1:
                widest = min(widest, (modulus | remainder) & -(modulus | remainder))
        doubts = [pointer for pointer in pointers if self._alignments.proved(pointer) < widest]
        doubts += [size] if size.op is not ops.CONST and widest > 1 else []

        def from_unit(unit: int) -> Value:
            if unit == 1 or not doubts:
                return self._move(value, unit, unit > 1 or not doubts)
            return self.conditional(
                self._is_multiple(doubts, unit),
                lambda: self._move(value, unit, True),
                lambda: from_unit(4 if unit == 8 else 1),
            )

        from_unit(widest)
        value.remove()

    def _move(self, bulk: Value, size: int, may_unroll: bool) -> Value:
        target, source, count = bulk.args
        unit = INTEGERS[8 * size]
        word = source
        if bulk.op is ops.MEMSET and source.op is ops.CONST:
            word = const(unit, source.aux * (unit.mask // 255))
        elif bulk.op is ops.MEMSET and unit is not I8:
            word = self.binary_const(ops.MUL, self.resize(source, unit, False), unit.mask // 255)

        def read(address: Value) -> Value:
            return self.load(
                unit, address, access(align=max(size, self._alignments.proved(address)))
            )

        def write(address: Value, data: Value) -> None:
            self.store(address, data, access(align=max(size, self._alignments.proved(address))))

        copies = bulk.op is ops.MEMCPY
        if may_unroll and count.op is ops.CONST and count.aux <= _MOST_MOVES * size:
            # Neighbouring loads, with no store between them, can become one vector.
            for start in range(0, count.aux, _BATCH * size):
                offsets = range(start, min(start + _BATCH * size, count.aux), size)
                words = [read(self.offset(source, at)) if copies else word for at in offsets]
                for offset, data in zip(offsets, words, strict=True):
                    write(self.offset(target, offset), data)
            return NULL
        resume = self.before
        assert resume is not None
        done, loop = self.split(), self.function.new_block()
        position = loop.add_param(I64)
        self.branch(self.compare(ops.NE, count, const(I64, 0)), loop, done)[0].add_arg(
            const(I64, 0)
        )
        self.move_to_end(loop)
        data = read(self.binary(ops.PTRADD, source, position)) if copies else word
        write(self.binary(ops.PTRADD, target, position), data)
        following = self.binary_const(ops.ADD, position, size)
        self.branch(self.compare(ops.ULT, following, count), loop, done)[0].add_arg(following)
        self.move_ahead_of(resume)
        return NULL

    def _choose_atomic(self, value: Value) -> Expansion | None:
        update = value.aux[0] if value.op is ops.ATOMIC_RMW else ""
        if self._segments.of(value.args[0]) == PRIVATE:
            return lambda _, private: self._unshared(private)
        lacks = update == "nand" or (update == "fadd" and not self._target.has_atomic_fadd)
        if lacks or accessed_type(value).size < 4:
            return lambda _, atomic: self._by_swaps(atomic)
        if update == "fadd" and value.type is F32 and value not in self._exact:
            return lambda _, addition: self._add_single(addition)
        return None

    def _add_single(self, value: Value) -> Value:
        """The instruction flushes subnormals, which cannot matter unless the operand is tiny."""

        def natively() -> Value:
            addition = self.emit(value.op, F32, value.args.copy(), value.aux)
            self._exact.add(addition)
            return addition

        least = const(F32, floats.from_float(F32, 2.0**-100))
        is_large = self.compare(ops.FLE, least, self.unary(ops.FABS, value.args[1]))
        return self.conditional(is_large, natively, lambda: self._by_swaps(value) or NULL)

    def _changed(self, atomic: Value, old: Value) -> Value:
        """Return what an atomic write leaves behind. Both that and `old` are integers."""
        args, type = atomic.args, accessed_type(atomic)
        name = atomic.aux[0] if atomic.op is ops.ATOMIC_RMW else "xchg"
        if atomic.op is ops.ATOMIC_CAS:
            expected, new = [self._reinterpret(arg, old.type) for arg in args[1:]]
            return self.select(self.compare(ops.EQ, old, expected), new, old)
        if name == "xchg":
            return self._reinterpret(args[1], old.type)
        if name == "nand":
            return self.binary_const(ops.XOR, self.binary(ops.AND, old, args[1]), -1)
        new = self.binary(ops.BY_NAME[name], self._reinterpret(old, type), args[1])
        return self._reinterpret(new, old.type)

    def _finish(self, atomic: Value, old: Value) -> Value | None:
        if atomic.type is not VOID:
            return self._reinterpret(old, atomic.type)
        atomic.remove()
        return None

    def _unshared(self, atomic: Value) -> Value | None:
        """No other thread can reach private memory, and it has no atomic instructions."""
        bits, address = INTEGERS[accessed_type(atomic).bits], atomic.args[0]
        old = self.load(bits, address)
        if atomic.op is not ops.ATOMIC_LOAD:
            self.store(address, self._changed(atomic, old))
        return self._finish(atomic, old)

    def _by_swaps(self, atomic: Value) -> Value | None:
        bits, address = INTEGERS[accessed_type(atomic).bits], atomic.args[0]
        order = atomic.aux[1] if atomic.op is ops.ATOMIC_RMW else atomic.aux
        if atomic.op is ops.ATOMIC_LOAD:
            address, shift = self._word_around(address)
            word = self.emit(atomic.op, I32, [address], order)
            return self.resize(self.binary(ops.LSHR, word, shift), bits, False)
        old = self._swap_loop(address, bits, order, lambda seen: self._changed(atomic, seen))
        return self._finish(atomic, old)

    def _word_around(self, address: Value) -> tuple[Value, Value]:
        """Return the aligned word that holds an address, and how many bits come before it."""
        skew = self.binary_const(ops.AND, self._reinterpret(address, I64), 3)
        word = self.binary(ops.PTRADD, address, self.binary(ops.SUB, const(I64, 0), skew))
        return word, self.binary_const(ops.SHL, self.resize(skew, I32, False), 3)

    def _swap_loop(
        self, address: Value, type: Type, order: str, change: Callable[[Value], Value]
    ) -> Value:
        """Replace an integer by a function of it, and return the old one."""
        resume, shift = self.before, None
        assert resume is not None
        if type.size < 4:
            address, shift = self._word_around(address)
        unit = type if shift is None else I32
        first = self.emit(ops.ATOMIC_LOAD, unit, [address], "relaxed")
        done, loop = self.split(), self.function.new_block()
        expected = loop.add_param(unit)
        self.jump(loop, [first])
        self.move_to_end(loop)
        if shift is None:
            old, new = expected, change(expected)
        else:
            old = self.resize(self.binary(ops.LSHR, expected, shift), type, False)
            flips = self.resize(self.binary(ops.XOR, old, change(old)), I32, False)
            new = self.binary(ops.XOR, expected, self.binary(ops.SHL, flips, shift))
        seen = self.emit(ops.ATOMIC_CAS, unit, [address, expected, new], order)
        self.branch(self.compare(ops.EQ, seen, expected), done, loop)[1].add_arg(seen)
        self.move_ahead_of(resume)
        return old
