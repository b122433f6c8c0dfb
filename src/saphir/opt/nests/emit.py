"""Building blocks for a tree, beside the original nest, which runs if a test fails.

Variables become slots, for SSA construction to remove. Only here is it known that the arrays are
apart, so this module also does what later passes could not: it moves invariant loads out of the
innermost loops, and keeps what jammed statements share in registers.
"""

from __future__ import annotations

from saphir.analysis.dependence.distances import are_apart
from saphir.analysis.dependence.polynomials import Polynomial, unknown
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value, const
from saphir.ir.types import I1, I64
from saphir.opt.nests.checks import Tests
from saphir.opt.nests.scopes import Scopes
from saphir.opt.nests.tree import For, Nest, Node, Place, Statement, varies
from saphir.transform.loop_forms import close_loop

# One of the iterations that run side by side: how far it is ahead in each jammed counter.
_Copy = dict[int, int]


def emit_nest(nest: Nest, tests: Tests, is_fallback_cold: bool) -> None:
    header, entry = nest.loop.header, nest.entry
    landing = close_loop(nest.loop, nest.exit, list(nest.results))
    builder = Builder(header.function.new_block())
    builder.location = entry.source.terminator.location
    starts = entry.args.copy()
    entry.redirect(builder.block, [])
    scopes = Scopes(builder, nest.symbols)
    for emit_test in (tests.emit_too_short, tests.emit_unsafe):
        fails = emit_test(scopes)
        if fails is not None:
            passed = header.function.new_block()
            fallback, _ = builder.branch(fails, header, passed)
            fallback.set_args(starts.copy())
            fallback.unlikely = is_fallback_cold
            builder.move_to_end(passed)
    emitter = _Emitter(nest, scopes)
    emitter.emit_body(nest.body, [{}], None)
    results = [builder.load(p.type, emitter.address(p, {})) for p in nest.results.values()]
    builder.jump(landing, results)


class _Cell:
    """What an address is known to hold. `store` put it there, and nothing has read it since."""

    __slots__ = ("place", "store", "subscripts", "value")

    def __init__(self, place: Place, copy: _Copy, value: Value, store: Value | None) -> None:
        self.place = place
        self.subscripts = tuple([_shifted(subscript, copy) for subscript in place.subscripts])
        self.value = value
        self.store = store

    def may_overlap(self, other: _Cell) -> bool:
        return self.place.array == other.place.array and not are_apart(
            self.subscripts, self.place.size, other.subscripts, other.place.size
        )


class _Emitter:
    __slots__ = ("_cells", "_nest", "_scopes", "_slots")

    def __init__(self, nest: Nest, scopes: Scopes) -> None:
        self._nest = nest
        self._scopes = scopes
        self._slots: dict[tuple[int, ...], Value] = {}
        self._cells: dict[Value, _Cell] = {}

    def emit_body(self, body: list[Node], copies: list[_Copy], innermost: For | None) -> None:
        run: list[Statement] = []
        for node in (*body, None):
            if isinstance(node, Statement):
                run.append(node)
                continue
            self._cells = {}
            for copy in copies:
                for statement in run:
                    self._emit_statement(statement, copy, innermost)
            run = []
            if isinstance(node, For):
                self._emit_for(node, copies)

    def _emit_for(self, loop: For, copies: list[_Copy]) -> None:
        scopes = self._scopes
        scopes.builder.location = loop.location
        start = scopes.fold(ops.SMAX, [scopes.integer(lower) for lower in loop.ends(-1)])
        end = scopes.fold(ops.SMIN, [scopes.integer(upper.offset(1)) for upper in loop.ends(1)])
        if loop.jam > 1:
            if start.op is ops.CONST and end.op is ops.CONST:
                middle = const(I64, end.aux - (end.aux - start.aux) % loop.jam)
            else:
                end = scopes.fold(ops.SMAX, [end, start])
                trips = scopes.binary(ops.SUB, end, start)
                left_over = scopes.binary(ops.AND, trips, const(I64, loop.jam - 1))
                middle = scopes.binary(ops.SUB, end, left_over)
            jammed = [{**copy, loop.counter: n} for copy in copies for n in range(loop.jam)]
            self._emit_loop(loop, start, middle, loop.jam, jammed)
            start = middle
        self._emit_loop(loop, start, end, loop.step, copies)

    def _emit_loop(
        self, loop: For, start: Value, end: Value, step: int, copies: list[_Copy]
    ) -> None:
        scopes = self._scopes
        is_known = start.op is ops.CONST and end.op is ops.CONST
        if is_known and I64.signed(start.aux) >= I64.signed(end.aux):
            return
        outer = scopes.builder
        preheader, header, after = [outer.function.new_block() for _ in range(3)]
        if is_known:
            outer.jump(preheader)
        else:
            outer.branch(outer.compare(ops.SLT, start, end), preheader, after)
        self._enter(preheader, loop).jump(header, [start])
        body = self._enter(header, loop)
        counter = scopes.counters[loop.counter] = scopes.pin(header.add_param(I64))
        self.emit_body(loop.body, copies, loop if loop.is_innermost() else None)
        body.location = loop.location
        following = body.binary_const(ops.ADD, counter, step, ops.NSW)
        back, _ = body.branch(body.emit(ops.SLT, I1, [following, end]), header, after)
        back.add_arg(following)
        scopes.pop()
        scopes.pop()
        outer.move_to_end(after)

    def _enter(self, block: Block, loop: For) -> Builder:
        builder = Builder(block)
        builder.location = loop.location
        self._scopes.push(builder)
        return builder

    def _emit_statement(self, statement: Statement, copy: _Copy, innermost: For | None) -> None:
        scopes, same = self._scopes, self._nest.same
        scopes.builder.location = statement.location
        # What may trap moves no further than the preheader, where the loop is certain to run.
        outermost = len(scopes.builders) - (1 if innermost is None else 2)
        values = {}
        for value, place in statement.reads.items():
            if innermost is not None and self._is_invariant(place, innermost, copy):
                address = [self.address(place, copy)]
                read = scopes.pure(ops.LOAD, place.type, address, place.access, 0, outermost)
            else:
                read = self._load(place, copy)
            values[value] = read
        for value, index in statement.indices.items():
            offset = _shifted(index.offset, copy)
            if index.base is not None:
                values[value] = scopes.address(index.base, offset)
            elif value.type is I64:
                values[value] = scopes.integer(offset)
            else:
                values[value] = scopes.pure(ops.TRUNC, value.type, [scopes.integer(offset)])
        for step in statement.steps:
            args = [values.get(arg, arg) for arg in [same.get(arg, arg) for arg in step.args]]
            is_regrouped = statement.is_reduction and step is statement.value
            flags = step.flags & ops.LICENCES if is_regrouped else step.flags
            values[step] = scopes.pure(step.op, step.type, args, step.aux, flags, outermost)
        self._store(statement.target, copy, values.get(statement.value, statement.value))

    def _is_invariant(self, place: Place, loop: For, copy: _Copy) -> bool:
        """Does a place hold the same all through one run of an innermost loop?"""
        if varies(place, loop.counter):
            return False
        fixed = [c != loop.counter and c not in copy for c in place.counters]
        return all(
            any(distance and is_fixed for distance, is_fixed in zip(vector, fixed, strict=True))
            for statement in loop.statements()
            for vector in self._nest.dependences.between(place, statement.target)
        )

    def _load(self, place: Place, copy: _Copy) -> Value:
        address = self.address(place, copy)
        known = self._cells.get(address)
        if known is not None and known.value.type is place.type:
            return known.value
        load = self._scopes.pin(self._scopes.builder.load(place.type, address, place.access))
        cell = _Cell(place, copy, load, None)
        for other in self._cells.values():
            if other.may_overlap(cell):
                other.store = None
        self._cells[address] = cell
        return load

    def _store(self, place: Place, copy: _Copy, value: Value) -> None:
        address = self.address(place, copy)
        known = self._cells.get(address)
        if known is not None and known.store is not None and known.value.type is place.type:
            known.store.remove()
        cell = _Cell(place, copy, value, self._scopes.builder.store(address, value, place.access))
        self._cells = {a: other for a, other in self._cells.items() if not other.may_overlap(cell)}
        self._cells[address] = cell

    def address(self, place: Place, copy: _Copy) -> Value:
        scopes, array = self._scopes, self._nest.arrays[place.array]
        if array.base is not None:
            return scopes.address(array.base, _shifted(place.offset, copy))
        strips = self._nest.buffers.get(place.array)
        scope = [c for c in array.scope if strips is None or c != strips.ordered]
        key = (place.array, *[copy.get(counter, 0) for counter in scope])
        size = 1 << (place.size - 1).bit_length()
        if key not in self._slots:
            total = size if strips is None else size * strips.step
            self._slots[key] = scopes.builder.slot(total, min(total & -total, 16))
        if strips is None:
            return self._slots[key]
        index = unknown(strips.ordered).minus(unknown(strips.counter))
        return scopes.address(self._slots[key], _shifted(index.scaled(size), copy))


def _shifted(polynomial: Polynomial, copy: _Copy) -> Polynomial:
    for counter, ahead in copy.items():
        polynomial = polynomial.plus(polynomial.stride(counter), ahead)
    return polynomial
