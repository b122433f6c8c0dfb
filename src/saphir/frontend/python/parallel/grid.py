"""What becomes a kernel: a `prange` nest, a sweep over arrays, or the user's own kernel."""

from __future__ import annotations

from saphir.frontend.python import sweeps
from saphir.frontend.python.emitter import ZERO
from saphir.frontend.python.joins import Path
from saphir.frontend.python.machine import DeadEnd, Machine
from saphir.frontend.python.parallel import totals
from saphir.frontend.python.parallel.carried import Variable
from saphir.frontend.python.parallel.launch import Launch
from saphir.frontend.python.parallel.loops import Nest
from saphir.frontend.python.types import Array
from saphir.frontend.python.values import NOTHING, Val, make_tuple
from saphir.ir import ops
from saphir.ir.graph import Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence

    Combine = Callable[[Val, Val], Val]

_AXES = 3


def run_nest(m: Machine, nest: Nest) -> Val:
    """Return the variables' values after the loop."""
    if m.handling_frame() is not None:
        raise m.error("a prange loop on a device cannot be inside 'try'; catch outside the call")
    for variable in nest.variables:
        variable.is_kept = False  # The threads' turns have no order.
    while len(nest.counts) < _AXES and nest.collapse():
        pass
    launch = Launch(m, nest.counts)
    with launch.body:
        setup, m.block = m.block, m.function.new_block()
        begin = m.block
        first = nest.first_state([launch.body.placeholder(v.before) for v in nest.variables])
        last = launch.sweep(nest.iterate, first)
        done = [Path(m, [last])]
        reductions = {v: n for n, v in enumerate(nest.variables) if v.combiner is not None}
        for variable, n in reductions.items():
            if isinstance(variable.before.type, Array):
                raise m.error(
                    f"a device cannot reduce the whole array '{variable.name}'; "
                    "use saphir.gpu.atomic_add on its elements"
                )
            if variable.depends_on_order(last.items()[n].items()[0]):
                raise m.error(
                    f"'{variable.name}' wraps around until some iteration widens it, and a device "
                    "keeps no order; convert what it accumulates to one type"
                )
        nest.check(launch.body, begin.params)

        def over_group(state: Val) -> Val:
            partials = {v: state.items()[n].items()[0] for v, n in reductions.items()}
            return make_tuple([totals.over_group(m, _name(v), own) for v, own in partials.items()])

        launch.finish(done, first, over_group)
        m.block, m.computed = setup, {}
        m.jump(begin, [part for variable in nest.variables for part in variable.start().parts])

    def absorb(so_far: Val, row: Val) -> Val:
        results = so_far.items()
        for (variable, n), pairs in zip(reductions.items(), row.items(), strict=True):

            def combine(total: Val, own: Val, variable: Variable = variable) -> Val:
                return variable.combine(m, total, own)

            results[n] = _absorb(m, _name(variable), results[n], pairs, combine)
        return make_tuple(results)

    return launch.run(absorb, make_tuple([variable.before for variable in nest.variables]))


def _name(variable: Variable) -> str:
    return str(getattr(variable.combiner, "__name__", variable.combiner))


def _absorb(m: Machine, name: str, total: Val, pairs: Val, combine: Combine) -> Val:
    for pair in pairs.items():
        occurs, own = pair.items()
        total = m.choose(
            m.test(ops.NE, occurs.value, ZERO),
            lambda: combine(total, totals.restored(m, name, own)),  # noqa: B023
            lambda: total,  # noqa: B023
        )
    return total


def run_sweep(
    m: Machine,
    shape: Sequence[Value],
    order: str,
    body: Callable[[list[Value], Val], Val],
    identity: Val = NOTHING,
    name: str = "",
    combine: Combine | None = None,
) -> Val:
    """Like `sweeps.sweep`, in any order. The ufunc `name`, or `combine`, joins two results."""
    lengths = list(shape[::-1] if order == "F" else shape)
    launch = Launch(m, lengths[-_AXES:])

    def iterate(inner: list[Value], carried: Val) -> Val:
        def visit(outer: list[Value], own: Val) -> Val:
            return body([*outer, *inner][:: -1 if order == "F" else 1], own)

        return sweeps.sweep(m, lengths[:-_AXES], visit, carried)

    with launch.body:
        done = [Path(m, [launch.sweep(iterate, identity)])]
        launch.finish(done, identity, lambda own: totals.over_group(m, name, own))
    if combine is None:
        return launch.run()
    return launch.run(lambda total, row: _absorb(m, name, total, row, combine), identity)


def run_threads(m: Machine, thread: Callable[[], None]) -> None:
    launch, done = Launch(m, []), []
    with launch.body:
        try:
            thread()
            done.append(Path(m, [NOTHING]))
        except DeadEnd:
            pass
        launch.finish(done, NOTHING, lambda nothing: nothing)
    launch.run()
