"""One kernel and its launch: the parameters, the report of a failure, and the groups' totals."""

from __future__ import annotations

from saphir.frontend.python.arrays import ELEMENT, View
from saphir.frontend.python.emitter import LONGEST, ZERO
from saphir.frontend.python.joins import Path
from saphir.frontend.python.machine import PRIVATE, DeadEnd, Machine
from saphir.frontend.python.parallel import image
from saphir.frontend.python.parallel.body import Body
from saphir.frontend.python.parallel.host import DeviceMachine
from saphir.frontend.python.parallel.proofs import prove
from saphir.frontend.python.parallel.races import Iteration
from saphir.frontend.python.translation import DETAIL_WORDS, WORD
from saphir.frontend.python.types import INT64, Array
from saphir.frontend.python.values import (
    NOTHING,
    Val,
    boolean,
    constant,
    integer,
    make_tuple,
    static,
    word,
)
from saphir.ir import kernels, ops
from saphir.ir.graph import FALSE, Block, Value, const
from saphir.ir.module import INTERNAL, Function
from saphir.ir.types import I1, I32, I64, PTR, VOID, Signature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable


class Launch:
    """`counts` are the numbers of iterations along up to three axes, outermost first.

    With none, the grid is the one that the user gave.
    """

    def __init__(self, m: Machine, counts: list[Value]) -> None:
        assert isinstance(m, DeviceMachine)
        self.m, self.counts, self.module = m, counts, m.unit.translation.module
        stem = m.function.name.removeprefix("py.")
        function = Function(m.unit.fresh_name(f"{stem}.kernel"), Signature((PTR, I1)), INTERNAL)
        function.location = m.location
        self.module.add(function)
        function.new_entry()
        self._failure = function.new_block()
        self.body = Body(m, function, self._failure)
        self._report, self._is_proved = function.entry.params
        self._latest: tuple[Block, Block, list[Value]] | None = None
        self._first_site = len(m.unit.translation.sites)
        self._row = NOTHING
        for _ in range(3):
            self._failure.add_param(I64)
        with self.body:
            m.state = m.slot(WORD * DETAIL_WORDS, WORD)
            self._position = [m.slot(WORD, WORD) for _ in counts]

    def index(self, name: str, axis: int) -> Value:
        return self.m.resized(kernels.index(self.m, self.module, name, axis), I64, False)

    def _linear(self, index: str, size: str) -> Value:
        """Number a thread in its group, or a group in the grid."""
        m, result = self.m, ZERO
        for axis in reversed(range(len(self.counts) or 3)):
            result = m.add(m.mul(result, self.index(size, axis)), self.index(index, axis))
        return result

    def sweep(self, iterate: Callable[[list[Value], Val], Val], carried: Val) -> Val:
        """Take this thread through the grid. Its neighbours along x take the next iterations."""
        m = self.m

        def nest(outer: list[Value], current: Val) -> Val:
            if len(outer) == len(self.counts):
                for slot, counter in zip(self._position, outer, strict=True):
                    m.store(slot, counter)
                first_block, self._latest = m.block, None
                following = iterate(outer, current)
                self._latest = first_block, m.block, outer
                return following
            axis, count = len(self.counts) - 1 - len(outer), self.counts[len(outer)]
            first = kernels.grid_index(m, self.module, axis)
            stride = kernels.grid_size(m, self.module, axis)

            def inner(counter: Value, own: Val) -> Val:
                m.declare_bounds(counter, 0, m.bounds(count)[1])
                return nest([*outer, counter], own)

            return self.body.loop(first, count, stride, inner, current)

        return nest([], carried)

    def finish(self, done: list[Path], instead: Val, totals: Callable[[Val], Val]) -> None:
        """End the kernel. A thread that failed takes part in the group's `totals` all the same."""
        m = self.m
        m.block, m.computed = self._failure, {}
        if self._failure.preds:
            self._report_failure()
            done = [*done, Path(m, [instead])]
        else:
            m.function.remove_block(self._failure)
        try:
            self._row = totals(m.rejoin(done, ())[0])
        except DeadEnd:
            return

        def store() -> Val:
            group = self._linear(kernels.GROUP_INDEX, kernels.GROUP_COUNT)
            start = m.add(m.mul(group, word(len(self._row.parts))), word(image.ROWS))
            place = m.at(self._report, m.mul(start, word(WORD)))
            for n, part in enumerate(self._row.parts):
                m.store(m.at(place, WORD * n), m.as_word(part))
            return NOTHING

        if self._row.parts:
            rank = self._linear(kernels.THREAD_INDEX, kernels.GROUP_SIZE)
            m.choose(m.test(ops.EQ, rank, ZERO), store)
        m.ret([])

    def _report_failure(self) -> None:
        """The lowest iteration to fail has the last word."""
        m, (status, *details) = self.m, self._failure.params
        sites = m.unit.translation.sites[self._first_site :]
        count = max(len(site.arguments.parts) for site in sites)
        details += [m.load(I64, m.at(m.state, WORD * n)) for n in range(2, count)]
        rank = ZERO
        for slot, length in zip(self._position, self.counts, strict=True):
            rank = m.op(ops.ADD, m.op(ops.MUL, rank, length), m.load(I64, slot))
        if not self.counts:
            group = self._linear(kernels.GROUP_INDEX, kernels.GROUP_COUNT)
            thread = self._linear(kernels.THREAD_INDEX, kernels.GROUP_SIZE)
            rank = m.op(ops.ADD, m.op(ops.MUL, group, word(kernels.LARGEST_GROUP)), thread)
        rank = m.op(ops.XOR, rank, word(-1))
        best, lock = [m.at(self._report, WORD * n) for n in (image.RANK, image.LOCK)]
        wait, locked, write, unlock, done = [m.function.new_block() for _ in range(5)]
        before = m.emit(ops.ATOMIC_RMW, I64, [best, rank], ("umax", "relaxed"))
        m.branch(m.compare(ops.ULT, before, rank), wait, done)
        m.block = wait
        holder = m.emit(ops.ATOMIC_CAS, I64, [lock, ZERO, word(1)], "acquire")
        m.branch(m.compare(ops.EQ, holder, ZERO), locked, wait)
        m.block = locked
        m.branch(
            m.compare(ops.EQ, m.emit(ops.ATOMIC_LOAD, I64, [best], "relaxed"), rank), write, unlock
        )
        m.block = write
        for n, value in enumerate([status, *details], image.STATUS):
            m.store(m.offset(self._report, WORD * n), value)
        m.jump(unlock)
        m.block = unlock
        m.emit(ops.ATOMIC_STORE, VOID, [lock, ZERO], "release")
        m.jump(done)
        m.block = done

    def run(self, absorb: Callable[[Val, Val], Val] | None = None, carried: Val = NOTHING) -> Val:
        """Launch it, and translate `carried = absorb(carried, row)` for each group."""
        m, function = self.m, self.body.function
        is_proved = FALSE
        if self._latest is not None:
            lengths = dict(zip(self._latest[2], self.counts, strict=True))
            is_proved = prove(m, Iteration(*self._latest), lengths, self._is_proved)
        captures = self.body.captures()
        exclusive = self._exclusive()
        for value, users in captures.items():
            param = function.entry.add_param(value.type)
            if value in exclusive:
                function.restricted.add(param.aux)
            for user in dict.fromkeys(users):
                user.replace_arg(value, param)
        function.restricted.add(0)
        function.signature = Signature(tuple([param.type for param in function.entry.params]))
        size = len(self._row.parts)
        counts, words = [
            make_tuple([integer(m.as_word(value)) for value in values])
            for values in (self.counts[::-1], captures)
        ]
        request = (
            static(m.image),
            static(function.name),
            boolean(is_proved),
            counts,
            constant(size),
            words,
        )
        report = View(m.request("launch", Array(INT64, 1), *request)).data
        m.unit.translation.kernels[m.unit.translation.hosts[-1].function] = function

        def read(index: int) -> Value:
            return m.load(I64, m.at(report, WORD * index), PRIVATE)

        def rethrow() -> None:
            m.store_words(m.state, [read(image.DETAILS + n) for n in range(DETAIL_WORDS)])
            m.check_status(m.resized(status, I32, False))
            m.dead_end()

        status = read(image.STATUS)
        m.unless(m.test(ops.EQ, m.resized(status, I32, False), const(I32, 0)), rethrow)
        if absorb is None or not size:
            return carried

        def step(group: Value, so_far: Val) -> Val:
            place = m.at(report, m.add(m.mul(group, word(WORD * size)), word(WORD * image.ROWS)))
            return absorb(so_far, m.load_words(place, self._row.type))

        return m.repeat(m.bounded(read(image.LOCK), 0, LONGEST), step, carried)

    def _exclusive(self) -> set[Value]:
        """Find the captured addresses that are the kernel's only way to their arrays."""
        m, function = self.m, self.body.function
        work = [
            value.args[0]
            for block in function.blocks
            for value in block.instructions()
            if (value.op in (ops.LOAD, ops.STORE) and value.aux.kind == ELEMENT.kind)
            or value.op in (ops.ATOMIC_RMW, ops.ATOMIC_CAS)
        ]
        roots: dict[Value, Value] = {}
        seen: set[Value] = set()
        for value in work:
            if value in seen or value.block is None:
                continue
            seen.add(value)
            if value.block.function is not function:
                roots[value] = value
                while roots[value].op is ops.PTRADD:
                    roots[value] = roots[value].args[0]
            elif value.op is ops.PARAM:
                work += [edge.args[value.aux] for edge in value.block.preds]
            else:
                work += [arg for arg in value.args if arg.type is PTR]
        given = {m.function.entry.params[index] for index in m.function.restricted}
        found = list(roots.values())
        if not all(root in given or root in m.fresh for root in found):
            return set()
        return {value for value, root in roots.items() if found.count(root) == 1}
