"""Lowers the constructs. A loop becomes a parallel body and its launch, or for `simd` stays put."""

from __future__ import annotations

from saphir.frontend.c.checker.state import hidden_local
from saphir.frontend.c.entities import Object
from saphir.frontend.c.lowering import conditions, expressions, licences, statements
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.openmp import atomics, counting, mapping, sharing
from saphir.frontend.c.openmp.bodies import BodyLowering
from saphir.frontend.c.openmp.clauses import PRIVATIZING
from saphir.frontend.c.openmp.constructs import (
    AtomicConstruct,
    DataConstruct,
    LoopConstruct,
)
from saphir.frontend.c.openmp.counting import Counter
from saphir.frontend.c.tree import Directive
from saphir.ir import ops, parallel
from saphir.ir.graph import Value, const
from saphir.ir.types import I32, I64

# With one of these, a program can know that two iterations run in order, and rely on it.
_ORDERING = frozenset(["firstprivate", "if", "num_threads", "schedule", "thread_limit"])
_LARGEST_COUNT = (1 << 63) - 1


def construct(f: Lowering, node: Directive) -> None:
    if isinstance(node, AtomicConstruct):
        atomics.atomic(f, node)
    elif isinstance(node, DataConstruct):
        mapping.data_construct(f, node)
    else:
        assert isinstance(node, LoopConstruct)
        if node.name == "simd":
            _simd(f, node)
        else:
            _parallel(f, node)


def _simd(f: Lowering, node: LoopConstruct) -> None:
    nest = [counting.count(f, level) for level in node.levels]
    variable = node.levels[0].variable
    if variable not in node.clauses.listed("private"):  # It is set even if there is no iteration.
        f.builder.store(f.address_of(variable), nest[0][0].start)
    _Share(f, node, nest, {}).run(is_shared=False)


def _parallel(f: Lowering, node: LoopConstruct) -> None:
    module, is_target = f.symbols.module, node.name.startswith("target")
    team = _team(f, node)
    copies = sharing.Copies(f)
    snapshots = _snapshots(f, node, copies)
    inside = BodyLowering(f, node)
    # A target loop's limits may be in the device's memory, so its body works them out.
    nest = [counting.count(inside if is_target else f, level) for level in node.levels]
    _Share(inside, node, nest, snapshots).run(is_shared=True)
    inside.builder.ret([const(I32, 0)])
    inside.stop()
    inside.finish()
    licences.license_function(inside)

    counts = _estimate(f, node) if is_target else [count for _, count in nest]
    f.builder.location = node.token
    count = parallel.product(f.builder, counts)
    if is_target:
        mapping.launch(f, inside, node, count, team)
    else:
        parallel.launch(f.builder, module, inside.function, count, team)
    copies.restore()


def _snapshots(f: Lowering, node: LoopConstruct, copies: sharing.Copies) -> dict[Object, Object]:
    """Save the starting values that one thread may overwrite before another has read them."""
    clauses, snapshots = node.clauses, {}
    both = [v for v in clauses.listed("firstprivate") if v in clauses.listed("lastprivate")]
    for variable in [*both, *clauses.linear]:
        snapshots[variable] = hidden_local(variable.type, node.token)
        saved = copies.privatize(snapshots[variable])
        sharing.assign(f, variable.type, saved, f.address_of(variable))
    return snapshots


def _estimate(f: Lowering, node: LoopConstruct) -> list[Value]:
    for level in node.levels:
        if not all(counting.is_plain(part) for part in (level.start, level.limit, level.step)):
            return [const(I64, _LARGEST_COUNT)]
    return [counting.count(f, level)[1] for level in node.levels]


def _team(f: Lowering, node: LoopConstruct) -> parallel.Team:
    builder, team, clauses = f.builder, parallel.Team(), node.clauses
    team.schedule = const(I32, clauses.schedule)
    for name, expr in clauses.values.items():
        if name == "schedule":
            team.chunk = expressions.value(f, expr)
        elif name == "num_teams":
            team.groups = builder.resize(expressions.value(f, expr), I32, True)
        elif name == "num_threads" or name == "thread_limit":
            count = builder.resize(expressions.value(f, expr), I32, True)
            is_first = team.threads is const(I32, 0)
            team.threads = count if is_first else builder.binary(ops.SMIN, team.threads, count)
    if "if parallel" in clauses.values:
        is_parallel = conditions.truth(f, clauses.values["if parallel"])
        team.threads = builder.select(is_parallel, team.threads, const(I32, 1))
    return team


class _Share:
    """What one thread does: set up its copies, run its iterations, and hand back the results."""

    __slots__ = ("_copies", "_f", "_nest", "_node", "_snapshots")

    def __init__(
        self,
        f: Lowering,
        node: LoopConstruct,
        nest: list[tuple[Counter, Value]],
        snapshots: dict[Object, Object],
    ) -> None:
        self._f = f
        self._snapshots = snapshots
        self._node = node
        self._nest = nest
        self._copies = sharing.Copies(f)

    def run(self, is_shared: bool) -> None:
        f, node, clauses, copies = self._f, self._node, self._node.clauses, self._copies
        builder = f.builder
        builder.location = node.token
        counters = [level.variable for level in node.levels]
        last = [*clauses.listed("lastprivate"), *clauses.linear]
        if node.name.endswith("simd"):
            last += [v for v in counters if v in node.outer and v not in clauses.listed("private")]
        originals = {variable: f.address_of(variable) for variable in last}
        first = [*clauses.listed("firstprivate"), *clauses.linear]
        sources = {v: f.address_of(self._snapshots.get(v, v)) for v in first}
        linear = {
            v: Counter(f, v.type, builder.load(v.type.ir, sources[v]), step)
            for v, step in clauses.linear.items()
            if v not in counters
        }
        reductions = [sharing.Reduction(f, operator, item) for operator, item in clauses.reductions]
        for reduction in reductions:
            reduction.begin(copies)
        for variable in [*clauses.listed(*PRIVATIZING), *linear, *counters]:
            copies.privatize(variable)
        for variable in clauses.listed("firstprivate"):
            sharing.assign(f, variable.type, f.address_of(variable), sources[variable])

        is_independent = all(reduction.is_scalar() for reduction in reductions)
        sweep = self._iterate(linear, is_shared, is_independent and self._is_unordered())
        for reduction in reductions:
            reduction.end(is_shared)
        if last:
            self._copy_out(originals, sweep)
        copies.restore()

    def _is_unordered(self) -> bool:
        names = self._node.clauses.names
        if self._node.name.endswith("simd"):
            return "safelen" not in names and "if" not in names
        return names.isdisjoint(_ORDERING)

    def _iterate(
        self, linear: dict[Object, Counter], is_shared: bool, is_independent: bool
    ) -> parallel.Sweep:
        f, node, builder = self._f, self._node, self._f.builder
        sweep = parallel.Sweep(builder, f.symbols.module, [n for _, n in self._nest], is_shared)
        self._set_counters(sweep.starts)
        index = sweep.begin_iteration()
        head = builder.block
        variable, counter = node.levels[-1].variable, self._nest[-1][0]
        # A narrow variable counts for itself, as only its own sums are known not to overflow.
        is_narrow = variable.type.size < I64.size
        for stepped, steps in (linear if is_narrow else {**linear, variable: counter}).items():
            builder.store(f.address_of(stepped), steps.at(builder, index))
        current = builder.load(variable.type.ir, f.address_of(variable))

        if is_shared and isinstance(f, BodyLowering):
            f.checks_default = node.clauses.has_default_none
        statements.statement(f, node.body)
        f.fall_into(f.block_of(node.next))

        builder.location = node.levels[-1].token
        if is_narrow:
            may_wrap = not variable.type.signed or variable.type.size < 4 or f.options.wrap_signed
            following = builder.binary(ops.ADD, current, counter.step, 0 if may_wrap else ops.NSW)
            builder.store(f.address_of(variable), following)
        reduced = [item.variable for _, item in node.clauses.reductions]
        licences.license_reductions(f, reduced, head)
        sweep.end(is_independent)
        return sweep

    def _set_counters(self, indices: list[Value]) -> None:
        f = self._f
        for level, (counter, _), index in zip(self._node.levels, self._nest, indices, strict=True):
            f.builder.store(f.address_of(level.variable), counter.at(f.builder, index))

    def _copy_out(self, originals: dict[Object, Value], sweep: parallel.Sweep) -> None:
        f = self._f
        copy, done = f.function.new_block(), f.function.new_block()
        f.builder.branch(sweep.ran_last(), copy, done)
        f.start(copy)
        self._set_counters([count for _, count in self._nest])
        for variable, original in originals.items():
            sharing.assign(f, variable.type, original, f.address_of(variable))
        f.fall_into(done)
