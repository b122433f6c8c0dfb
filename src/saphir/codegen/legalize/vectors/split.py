"""Replaces each vector by pieces that fit a register, and each mask by the target's kind of mask.

    %a = load i8x32 %p                     %a0 = zext i16x16 (load i8x16 %p)
    %b = zext i16x32 %a                    %a1 = zext i16x16 (load i8x16 %p + 16)
    %c = add i16x32 %b, 1          =>      %c0 = add i16x16 %a0, 1
    %d = trunc i8x32 %c                    %c1 = add i16x16 %a1, 1
                                           %d = narrow %c0, %c1

A value is kept in the pieces that made it, and each user asks for the pieces that suit it. Likewise
a mask is kept at the width of the lanes that were compared, and each user asks for its own width.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.codegen.legalize.arithmetic import float_const
from saphir.codegen.legalize.vectors.bounds import bounds
from saphir.codegen.legalize.vectors.builder import (
    CLAMP_SIGNED,
    CLAMP_UNSIGNED,
    UNSPECIFIED,
    WRAP,
    VectorBuilder,
    integers,
)
from saphir.ir import ops
from saphir.ir.graph import Value, const, vector_const
from saphir.ir.ops import Op
from saphir.ir.types import I1, I8, I32, I64, INTEGERS, VOID, Type, vector
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_Pick = tuple[Value, int]  # A piece, and one of its lanes.

_LEAST_LOADED = 4  # The fewest bytes that one instruction loads into a vector register.
_LOOK_AHEAD = 4  # How far the search for a mask's width goes through what has none yet.

# Arithmetic on single bits is logic.
_MASK_LOGIC = {
    **dict.fromkeys((ops.AND, ops.MUL, ops.UMIN, ops.SMAX), ops.AND),
    **dict.fromkeys((ops.OR, ops.UMAX, ops.SMIN), ops.OR),
    **dict.fromkeys((ops.XOR, ops.ADD, ops.SUB, ops.NE, ops.EQ), ops.XOR),
}


def split_vectors(analyses: Analyses, at: VectorBuilder) -> None:
    splitter, order, loops = Splitter(at), analyses.order(), analyses.loops()
    first_new = at.function.value_count
    for param in order[0].params:
        splitter.receive(param)
    params = {block: [p for p in block.params if p.type.is_vector] for block in order[1:]}
    for old in params.values():
        for param in old:
            splitter.split_param(param)

    replaced = []
    for block in order:
        loop = loops.loop_of(block)
        ahead = None if loop is None else analyses.dominators().idom[loop.header.id]
        # If the dominator is the way out of an earlier loop, it runs too often.
        if loop is None or ahead is None or loops.loop_of(ahead) is not loop.parent:
            loop, ahead = None, block
        at.enter(block, loop, ahead)
        for value in block.instructions():
            at.before, at.location = value, value.location
            if value.op is ops.CALL or value.op is ops.RETURN or value.op is ops.ASM:
                splitter.pass_whole(value)
            elif value.id >= first_new:  # It takes a parameter apart.
                continue
            elif value.type.is_vector or any(arg.type.is_vector for arg in value.args):
                splitter.translate(value)
                replaced.append(value)
        for edge in block.succs:
            for param in params[edge.target]:
                for piece in splitter.pieces_for(edge.args[param.aux], param):
                    edge.add_arg(piece)

    for block, old in params.items():
        for param in old:
            block.remove_param(param)
    for value in replaced:
        value.remove()
    for value in reversed(at.placed):
        if not value.uses and not value.op.has_effect:
            value.remove()


def _is_mask(value: Value) -> bool:
    return value.type.is_vector and value.type.bits == 1


def _element(type: Type) -> Type:
    return I64 if type.is_pointer else type.element


class Splitter:
    def __init__(self, at: VectorBuilder) -> None:
        self.at = at
        self.widths: dict[Value, int] = {}  # By mask: the bits of the lanes that it goes with.
        self._pieces: dict[Value, list[Value]] = {}
        self._loads: dict[tuple[Value, int], list[Value]] = {}

    def translate(self, value: Value) -> list[Value]:
        """Build the pieces of an instruction's result, or the scalar that takes over its uses."""
        pieces = _METHODS.get(value.op.shape, Splitter._by_lanes)(self, value)
        if pieces and value.type.is_vector:
            self._pieces[value] = pieces
        elif pieces and value.type is not VOID:
            if value.type.is_pointer:
                pieces = [self.at.convert(ops.INTTOPTR, value.type, pieces[0])]
            value.replace_uses(pieces[0])
        return pieces

    # Parameters and calls.

    def split_param(self, param: Value) -> None:
        assert param.block is not None
        type = self._register_type(param)
        type = self.at.mask_type(type) if _is_mask(param) else type
        count = param.type.lanes // type.lanes
        self._pieces[param] = [param.block.add_param(type) for _ in range(count)]

    def pieces_for(self, value: Value, user: Value) -> list[Value]:
        """Return a value in pieces like those of another of its type."""
        return self._like(value, self._register_type(user))

    def receive(self, value: Value) -> None:
        if value.type.is_vector:
            self._check_passed(value.type)
            fits = value.type.size <= self.at.register_bytes
            self._pieces[value] = [value] if fits else self._halves(value)

    def _halves(self, value: Value) -> list[Value]:
        at, source = self.at, value.aux if value.op is ops.RESULT else value
        assert value.block is not None
        at.block, at.before = (
            value.block,
            value.block.first if value.op is ops.PARAM else source.next,
        )
        return at.cut_in_halves(value)

    def pass_whole(self, user: Value) -> None:
        for index, arg in enumerate(user.args):
            if arg.type.is_vector:
                self._check_passed(arg.type)
                pieces = self._whole(arg)
                user.set_arg(index, self.at.join_halves(*pieces) if pieces[1:] else pieces[0])
        for result in user.results or (user,):
            self.receive(result)

    def _check_passed(self, type: Type) -> None:
        if type.size > self.at.largest_passed or type.bits == 1 or type.is_pointer:
            raise CompileError(f"{type} cannot be passed or returned by value", self.at.location)

    # Asking for pieces.

    def _fitting(self, type: Type, *others: Type) -> Type:
        """Return as much of a vector as fits a register, also with lanes like those of `others`."""
        bits = max([8, type.bits, *[other.bits for other in others]])
        if bits > 64:
            raise CompileError("the lanes of a vector cannot exceed 64 bits", self.at.location)
        return vector(_element(type), min(type.lanes, 8 * self.at.register_bytes // bits))

    def _register_type(self, value: Value) -> Type:
        """Return the type of a full piece. For a mask, it is that of the lanes that it suits."""
        if not _is_mask(value):
            return self._fitting(value.type)
        if value not in self.widths:
            filling = max(8, min(8 * self.at.register_bytes // value.type.lanes, 32))
            self.widths[value] = self._natural_width(value, _LOOK_AHEAD) or filling
        return self._fitting(value.type.with_element(INTEGERS[self.widths[value]]))

    def _natural_width(self, mask: Value, depth: int) -> int:
        """Find the narrowest lanes that a mask is made from, or 0 if any would do."""
        if mask in self.widths:
            return self.widths[mask]
        sources = mask.args
        if mask.op is ops.PARAM and mask.block is not None:
            sources = [edge.args[mask.aux] for edge in mask.block.preds[:_LOOK_AHEAD]]
        found = [
            self._natural_width(source, depth - 1) if _is_mask(source) else source.type.bits
            for source in sources
            if depth and source.type.is_vector
        ]
        return min([min(bits, 64) for bits in found if bits], default=0)

    def _whole(self, value: Value) -> list[Value]:
        return self.pieces_for(value, value)

    def _like(self, value: Value, type: Type) -> list[Value]:
        """Return pieces with as many lanes as `type`. A mask comes ready to select such lanes."""
        if _is_mask(value) or value.type is I1:
            return self._mask(value, type)
        lanes = type.lanes
        if value.op is ops.CONST:
            return _constant_pieces(vector(_element(value.type), lanes), value.aux)
        if value not in self._pieces:  # A load, whose users say what pieces they want.
            direct = self.at.extends_from_memory and lanes * value.type.bits >= 8 * _LEAST_LOADED
            pieces = self._load_now(value, lanes if direct else self._fitting(value.type).lanes)
            return self._regroup(pieces, lanes)
        return self._regroup(self._pieces[value], lanes)

    def _mask(self, value: Value, type: Type) -> list[Value]:
        """A scalar condition gives one piece, which serves for all."""
        at, ints = self.at, integers(type)
        if value.op is ops.CONST and value.type.is_vector:
            return _constant_pieces(at.mask_type(type), tuple([-lane for lane in value.aux]))
        if value.op is ops.SPLAT or value.type is I1:
            condition = at.convert(
                ops.SEXT, ints.element, value.args[0] if value.op is ops.SPLAT else value
            )
            return [at.as_mask(at.splat(ints, condition))] * max(1, value.type.lanes // type.lanes)
        pieces = self._pieces[value]
        if not at.has_mask_registers and pieces[0].type.bits > type.bits:
            pieces = self._narrow(pieces, ints.element, CLAMP_SIGNED)
        pieces = self._regroup(pieces, type.lanes)
        return pieces if at.has_mask_registers else [at.spread(piece, ints) for piece in pieces]

    def _regroup(self, pieces: list[Value], lanes: int) -> list[Value]:
        at = self.at
        while pieces[0].type.lanes < lanes:
            pieces = [at.concatenate(pieces[n], pieces[n + 1]) for n in range(0, len(pieces), 2)]
        if pieces[0].type.lanes == lanes:
            return pieces
        return [at.part(p, start, lanes) for p in pieces for start in range(0, p.type.lanes, lanes)]

    def _scalar(self, value: Value) -> Value:
        return self.at.convert(ops.PTRTOINT, I64, value) if value.type.is_pointer else value

    # A mask is moved as integers, and is in memory as bytes of 0 or 1.

    def _as_data(self, value: Value, type: Type) -> list[Value]:
        pieces = self._like(value, type)
        return [self.at.spread(piece, type) for piece in pieces] if _is_mask(value) else pieces

    def _from_data(self, value: Value, pieces: list[Value]) -> list[Value]:
        return [self.at.as_mask(piece) for piece in pieces] if _is_mask(value) else pieces

    def _lowest_bits(self, pieces: list[Value]) -> list[Value]:
        at, one = self.at, const(pieces[0].type, 1)
        return [at.compare(ops.EQ, at.binary(ops.AND, piece, one), one) for piece in pieces]

    # Arithmetic.

    def _by_lanes(self, value: Value) -> list[Value]:
        at, op, args = self.at, value.op, value.args
        if op.shape.endswith("compare") and not _is_mask(args[0]):
            type = self._fitting(args[0].type)
            result = at.mask_type(type)
        else:
            type = self._register_type(value)
            result = at.mask_type(type) if _is_mask(value) else type
        if _is_mask(args[-1]) and op is not ops.SELECT:
            op = self._mask_logic(op, args[-1].type)
        columns = [self._like(arg, type) for arg in args]
        if args[0].type is I1:
            columns[0] *= len(columns[1])
        op = ops.ADD if op is ops.PTRADD else op
        rows = zip(*columns, strict=True)
        pieces = [at.emit(op, result, list(row), None, value.flags) for row in rows]
        if value.op is ops.EQ and op is ops.XOR:
            return [at.binary_const(ops.XOR, piece, -1) for piece in pieces]
        return pieces

    def _mask_logic(self, op: Op, type: Type) -> Op:
        if op not in _MASK_LOGIC:
            raise CompileError(f"this processor has no code for {op} of {type}", self.at.location)
        return _MASK_LOGIC[op]

    def _grouped(self, value: Value) -> list[Value]:
        type = self._fitting(value.type)
        pairs = zip(*[self._whole(arg) for arg in value.args], strict=True)
        return [self.at.emit(value.op, type, list(pair)) for pair in pairs]

    def _native(self, value: Value) -> list[Value]:
        """An instruction that is too wide works on each piece by itself."""
        columns = [self._whole(arg) if arg.type.is_vector else [arg] for arg in value.args]
        count = max([len(column) for column in columns])
        type = value.type
        type = vector(type.element, max(type.lanes // count, 1)) if type.is_vector else type
        rows = [[column[n % len(column)] for column in columns] for n in range(count)]
        return [self.at.named(value.aux, type, row, count > 1) for row in rows]

    def _reduce(self, value: Value) -> list[Value]:
        at, op, source = self.at, value.aux, value.args[0]
        op = _MASK_LOGIC[op] if _is_mask(source) else op
        pieces = self._whole(source)
        while len(pieces) > 1:
            half = len(pieces) // 2
            pieces = [at.binary(op, pieces[n], pieces[half + n]) for n in range(half)]
        if not _is_mask(source):
            return [at.emit(ops.REDUCE, value.type, pieces, op)]
        bits = at.emit(ops.MASK_BITS, I64, pieces)
        if op is ops.XOR:
            return [at.convert(ops.TRUNC, I1, at.unary(ops.POPCOUNT, bits))]
        if op is ops.OR:
            return [at.compare(ops.NE, bits, const(I64, 0))]
        return [at.compare(ops.EQ, bits, const(I64, (1 << pieces[0].type.lanes) - 1))]

    def _mask_bits(self, value: Value) -> list[Value]:
        at = self.at
        first, *others = [at.emit(ops.MASK_BITS, I64, [p]) for p in self._whole(value.args[0])]
        lanes = value.args[0].type.lanes // (1 + len(others))
        for number, bits in enumerate(others, 1):
            first = at.binary(ops.OR, first, at.binary_const(ops.SHL, bits, number * lanes))
        return [at.resize(first, value.type, False)]

    # Conversions.

    def _convert(self, value: Value) -> list[Value]:
        at, op, source = self.at, value.op, value.args[0]
        if op is ops.BITCAST or op is ops.PTRTOINT or op is ops.INTTOPTR:
            return self._reinterpret(value)
        if op is ops.TRUNC:
            return self._lowest_bits(self._whole(source)) if _is_mask(value) else self._trunc(value)
        if _is_mask(value):
            self._mask_logic(op, value.type)
        type = self._fitting(value.type, source.type)
        if _is_mask(source):
            one = -1 if op is ops.SEXT or op is ops.SITOFP else 1
            ones = float_const(type, one) if type.is_float else const(type, one)
            return [at.select(mask, ones, const(type, 0)) for mask in self._like(source, type)]
        pieces = self._like(source, type)
        if source.type.is_float and type.is_int and type.bits < 32 and value.flags & ops.IN_RANGE:
            words = type.with_element(I32)
            pieces = [at.convert(ops.FPTOSI, words, piece, value.flags) for piece in pieces]
            pieces = self._regroup(pieces, self._fitting(value.type.with_element(I32)).lanes)
            overflow = CLAMP_SIGNED if op is ops.FPTOSI else CLAMP_UNSIGNED
            clamps = at.can_clamp(I32, type.element, overflow)
            return self._narrow(pieces, type.element, overflow if clamps else WRAP)
        return [at.convert(op, type, piece, value.flags) for piece in pieces]

    def _reinterpret(self, value: Value) -> list[Value]:
        at, source = self.at, value.args[0]
        if _is_mask(value):
            return self.pieces_for(source, value)
        if _is_mask(source):  # Of one lane.
            return self._mask_bits(value)
        if any(not type.is_vector and type.bits > 64 for type in (value.type, source.type)):
            message = f"this processor has no code for bitcast of {source.type} to {value.type}"
            raise CompileError(message, at.location)
        type = self._fitting(value.type) if value.type.is_vector else value.type
        pieces = self._whole(source) if source.type.is_vector else [source]
        return [at.view(piece, type) for piece in pieces]

    def _trunc(self, value: Value) -> list[Value]:
        """A clamp to the range of the result is left to the instructions that narrow."""
        source, element = value.args[0], value.type.element
        unclamped, low, high = self._without_clamp(source)
        half = 1 << element.bits - 1
        for overflow, least in ((CLAMP_SIGNED, -half), (CLAMP_UNSIGNED, 0)):
            known_low, known_high = bounds(self.at, unclamped)
            if (
                (low == least or (low is None and known_low >= least))
                and (
                    high == least + element.mask
                    or (high is None and known_high <= least + element.mask)
                )
                and unclamped is not source
                and self.at.can_clamp(source.type.element, element, overflow)
            ):
                return self._narrow(self._whole(unclamped), element, overflow)
        return self._narrow(self._whole(source), element, WRAP)

    def _without_clamp(self, value: Value) -> tuple[Value, int | None, int | None]:
        """Take a signed minimum and maximum with constants off a value, and return those too."""
        limits: dict[Op, int] = {}
        while (value.op is ops.SMIN or value.op is ops.SMAX) and value.op not in limits:
            limit = self.at.uniform(value.args[1])
            if limit is None or limit.op is not ops.CONST:
                break
            limits[value.op] = limit.type.signed(limit.aux)
            value = value.args[0]
        return value, limits.get(ops.SMAX), limits.get(ops.SMIN)

    def _narrow(self, pieces: list[Value], element: Type, overflow: int) -> list[Value]:
        ratio = pieces[0].type.bits // element.bits
        groups = [pieces[n : n + ratio] for n in range(0, len(pieces), ratio)]
        return [self.at.narrow(group, element, overflow) for group in groups]

    # Moving lanes.

    def _splat(self, value: Value) -> list[Value]:
        if _is_mask(value):
            return []  # Each user makes its own.
        type = self._fitting(value.type)
        piece = self.at.emit(ops.SPLAT, type, [self._scalar(value.args[0])])
        return [piece] * (value.type.lanes // type.lanes)

    def _extract(self, value: Value) -> list[Value]:
        at, source = self.at, value.args[0]
        pieces = self._whole(source)
        number, lane = divmod(value.aux, pieces[0].type.lanes)
        if not _is_mask(source):
            return [at.extract(pieces[number], lane)]
        bits = at.emit(ops.MASK_BITS, I64, [pieces[number]])
        return [at.convert(ops.TRUNC, I1, at.binary_const(ops.LSHR, bits, lane))]

    def _insert(self, value: Value) -> list[Value]:
        """The last of a chain of insertions does the work of all."""
        if _continues_chain(value):
            return []
        at, type = self.at, self._register_type(value)
        scalars: dict[int, Value] = {}
        start = value
        while start is value or (start.op is ops.INSERT and _continues_chain(start)):
            scalar = self._scalar(start.args[1])
            scalars.setdefault(start.aux, at.resize(scalar, type.element, True))
            start = start.args[0]
        pieces = []
        for number, piece in enumerate(self._as_data(start, type)):
            row = [scalars.get(number * type.lanes + lane) for lane in range(type.lanes)]
            given = [(lane, scalar) for lane, scalar in enumerate(row) if scalar is not None]
            if len(given) == len(row):
                piece, given = at.assemble([scalar for _, scalar in given]), []
            for lane, scalar in given:
                piece = at.emit(ops.INSERT, type, [piece, scalar], lane)
            pieces.append(piece)
        return self._from_data(value, pieces)

    def _shuffle(self, value: Value) -> list[Value]:
        result = self._register_type(value)
        type = self._fitting(value.args[0].type.with_element(result.element))
        sources = self._as_data(value.args[0], type) + self._as_data(value.args[1], type)
        picks = [(sources[index // type.lanes], index % type.lanes) for index in value.aux]
        if len(picks) > result.lanes and len(_sources(picks[: result.lanes])) >= 4:
            picks = self._merge_pairs(picks, result.lanes)
        rows = [picks[n : n + result.lanes] for n in range(0, len(picks), result.lanes)]
        return self._from_data(value, [self._pick(row, _sources(row)) for row in rows])

    def _merge_pairs(self, picks: list[_Pick], lanes: int) -> list[_Pick]:
        """Put what is taken from each two sources in order first, as a transposition does."""
        sources, moved = _sources(picks), {}
        for pair in [sources[n : n + 2] for n in range(0, len(sources), 2)]:
            taken = list(dict.fromkeys([pick for pick in picks if pick[0] in pair]))
            for start in range(0, len(taken), lanes):
                row = taken[start : start + lanes]
                merged = self._pick(row + row[-1:] * (lanes - len(row)), pair)
                moved.update({pick: (merged, lane) for lane, pick in enumerate(row)})
        return [moved[pick] for pick in picks]

    def _pick(self, row: list[_Pick], sources: list[Value]) -> Value:
        """Fill those lanes of a row that come from some of its sources."""
        if len(sources) <= 2:
            count = sources[0].type.lanes
            lanes = [sources.index(p) * count + n if p in sources else UNSPECIFIED for p, n in row]
            return self.at.shuffle(sources[0], sources[-1], tuple(lanes))
        cut = max(2, len(sources) // 2)
        halves = sources[:cut], sources[cut:]
        first, second = self._pick(row, halves[0]), self._pick(row, halves[1])
        lanes = [
            n if p in halves[0] else len(row) + n if p in halves[1] else UNSPECIFIED
            for n, (p, _) in enumerate(row)
        ]
        return self.at.shuffle(first, second, tuple(lanes))

    # Memory.

    def _load(self, value: Value) -> list[Value]:
        if _is_mask(value):
            return self._lowest_bits(self._load_now(value, self._fitting(value.type).lanes))
        if value.op is ops.VOLATILE_LOAD or value.type.size < _LEAST_LOADED:
            return self._load_now(value, self._fitting(value.type).lanes)
        return []

    def _load_now(self, load: Value, lanes: int) -> list[Value]:
        """Load pieces at the place of the original."""
        if (load, lanes) not in self._loads:
            at, type = self.at, vector(I8 if _is_mask(load) else _element(load.type), lanes)
            op = ops.LOAD if load.op is ops.PAGE_LOAD else load.op
            cursor = at.block, at.before, at.location
            assert load.block is not None
            at.block, at.before, at.location = load.block, load, load.location
            self._loads[load, lanes] = [
                at.emit(op, type, [at.offset(load.args[0], offset)], load.aux)
                for offset in range(0, load.type.size, type.size)
            ]
            at.block, at.before, at.location = cursor
        return self._loads[load, lanes]

    def _store(self, value: Value) -> list[Value]:
        at, (address, stored) = self.at, value.args
        if _is_mask(stored):
            type = self._fitting(stored.type.with_element(I8))
            pieces = [at.binary_const(ops.AND, p, 1) for p in self._as_data(stored, type)]
        else:
            pieces = self._whole(stored)
        return [
            at.emit(value.op, VOID, [at.offset(address, n * piece.type.size), piece], value.aux)
            for n, piece in enumerate(pieces)
        ]

    def _masked(self, value: Value) -> list[Value]:
        """For masked loads and stores, gathers and scatters."""
        at, op, args = self.at, value.op, value.args
        data = args[-1].type if value.type is VOID else value.type
        if data.bits == 1:
            self._mask_logic(op, data)
        indexed = op is ops.GATHER or op is ops.SCATTER
        type = self._fitting(data, args[2].type if indexed else data)
        count = data.lanes // type.lanes
        columns = [self._like(a, type) if a.type.is_vector else [a] * count for a in args]
        if not indexed:
            columns[0] = [at.offset(args[0], n * type.size) for n in range(count)]
        result = VOID if value.type is VOID else type
        return [at.emit(op, result, list(row), value.aux) for row in zip(*columns, strict=True)]


def _constant_pieces(type: Type, lanes: tuple[int, ...]) -> list[Value]:
    return [vector_const(type, lanes[n : n + type.lanes]) for n in range(0, len(lanes), type.lanes)]


def _sources(picks: list[_Pick]) -> list[Value]:
    return list(dict.fromkeys([piece for piece, _ in picks]))


def _continues_chain(insert: Value) -> bool:
    """Is this vector used only to insert one more lane, in the same block?"""
    user = next(iter(insert.uses), None)
    same_block = isinstance(user, Value) and user.op is ops.INSERT and user.block is insert.block
    return same_block and insert.has_one_use()


# By shape.
_METHODS: dict[str, Callable[[Splitter, Value], list[Value]]] = {
    "convert": Splitter._convert,
    "grouped": Splitter._grouped,
    "native": Splitter._native,
    "reduce": Splitter._reduce,
    "mask_bits": Splitter._mask_bits,
    "splat": Splitter._splat,
    "extract": Splitter._extract,
    "insert": Splitter._insert,
    "shuffle": Splitter._shuffle,
    "load": Splitter._load,
    "store": Splitter._store,
    "masked_load": Splitter._masked,
    "masked_store": Splitter._masked,
    "gather": Splitter._masked,
    "scatter": Splitter._masked,
}
