"""Runs a loop on the thread pool, with one block of iterations for each thread.

Each thread leaves its partial results in a row of memory. The caller combines them in the threads'
order, with Python's own arithmetic, so types and overflow are as in a loop of its own.
"""

from __future__ import annotations

from saphir.frontend.python import arrays, sweeps
from saphir.frontend.python.arrays import View
from saphir.frontend.python.emitter import ONE, ZERO
from saphir.frontend.python.machine import PRIVATE, Machine
from saphir.frontend.python.parallel.body import Body
from saphir.frontend.python.parallel.carried import Variable, later
from saphir.frontend.python.parallel.loops import InOrder, Nest
from saphir.frontend.python.translation import GATHER, HEADER, MOST_THREADS, OWN_STATE, WORD
from saphir.frontend.python.types import Array
from saphir.frontend.python.values import Val, make_tuple, word
from saphir.ir import ops, parallel
from saphir.ir.graph import Value, const
from saphir.ir.types import I1, I32, I64, PTR

_APART = 128  # Bytes between the private arrays of two threads, which share no cache line.


def run_nest(m: Machine, nest: Nest) -> Val:
    """Return the variables' values after the loop."""
    module, (count,) = m.unit.translation.module, nest.counts
    function = parallel.new_body(module, m.function)
    function.new_entry()
    body = Body(m, function)
    with body:
        m.state = m.call_c(OWN_STATE, [], PTR, "const")
        setup, m.block = m.block, m.function.new_block()
        begin = m.block
        starts = [body.placeholder(variable.before) for variable in nest.variables]
        args = [body.function.entry.params[0], count]
        _, first, end = parallel.call_known(m, module, parallel.RANGE, args, I1, I64, I64).results
        # The mask changes nothing, and shows the optimizer that no index is negative.
        first = m.op(ops.AND, first, word(I64.mask >> 1))

        def iterate(counter: Value, state: Val) -> Val:
            return nest.iterate([counter], state)

        # Iterations that update a private array do not run in lockstep.
        has_arrays = any(isinstance(start.type, Array) for start in starts)
        flags = 0 if has_arrays else ops.INDEPENDENT
        state = body.loop(first, end, ONE, iterate, nest.first_state(starts), flags)
        nest.check(body, begin.params)
        for variable, pair in zip(nest.variables, state.items(), strict=True):
            if variable.depends_on_order(pair.items()[0]):
                raise InOrder
    row = make_tuple(map(_result, nest.variables, state.items()))

    for table in body.searched.values():
        m.invoke("builtins._prepare", table)
    team = parallel.Team()
    team.threads = m.call_c(GATHER, [m.state, count], I32)
    m.check_status(m.op(ops.SMIN, team.threads, const(I32, 0)), False)
    threads = m.bounded(m.resized(team.threads, I64, False), 0, MOST_THREADS)
    copies = {v: _Copies(m, v, threads) for v in nest.variables if _is_array_reduction(v)}
    # The first word of a row says whether the team had such a thread.
    size = word(WORD * (1 + len(row.parts)))
    needs_rows = bool(copies or row.parts) or any(v.is_needed for v in nest.variables)
    rows = m.at(m.allocate(m.mul(threads, size), True), HEADER) if needs_rows else None
    with body:
        if rows is not None:
            place = m.at(rows, m.mul(_thread_number(m), size))
            m.store_words(place, [ONE, *row.parts])
        m.ret([const(I32, 0)])
        m.block, m.computed = setup, {}
        args = []
        for variable in nest.variables:
            args += (copies[variable].cleared() if variable in copies else variable.start()).parts
        m.jump(begin, args)
    body.captures()
    m.check_status(parallel.launch(m, module, body.function, count, team))

    def absorb(thread: Value, totals: Val) -> Val:
        assert rows is not None
        place = m.at(rows, m.mul(thread, size))

        def combine() -> Val:
            results = []
            own = m.load_words(m.at(place, WORD), row.type).items()
            for variable, total, val in zip(nest.variables, totals.items(), own, strict=True):
                if variable in copies:
                    variable.combine(m, total, copies[variable].of(thread))
                    results.append(total)
                elif variable.combiner is not None:
                    results.append(variable.combine(m, total, val))
                else:
                    results.append(later(m, total, val))
            return make_tuple(results)

        has_run = m.test(ops.NE, m.load(I64, place, PRIVATE), ZERO)
        return m.choose(has_run, combine, lambda: totals)

    totals = make_tuple([variable.before for variable in nest.variables])
    return totals if rows is None else m.repeat(threads, absorb, totals)


def _is_array_reduction(variable: Variable) -> bool:
    return variable.combiner is not None and isinstance(variable.before.type, Array)


def _result(variable: Variable, pair: Val) -> Val:
    partial, last = pair.items()
    if variable.combiner is None:
        return last
    return make_tuple([]) if _is_array_reduction(variable) else partial


def _thread_number(m: Machine) -> Value:
    return m.resized(m.call_c("omp_get_thread_num", [], I32, "const"), I64, False)


class _Copies:
    """For each thread, an array like the one that is reduced."""

    def __init__(self, m: Machine, variable: Variable, threads: Value) -> None:
        self._m, self._variable = m, variable
        view = View(variable.before)
        size = m.mul(arrays.size_of(m, view.shape), word(view.dtype.size))
        self._stride = m.op(ops.AND, m.add(size, word(2 * _APART - 1)), word(-_APART))
        m.check(
            m.opposite(m.test(ops.SMUL_OVERFLOW, self._stride, threads)),
            MemoryError,
            f"unable to allocate a copy of '{variable.name}' for each thread",
        )
        self._owner = m.allocate(m.mul(self._stride, threads))

    def of(self, thread: Value) -> Val:
        m, view = self._m, View(self._variable.before)
        view.owner = self._owner
        view.data = m.at(self._owner, m.add(word(HEADER), m.mul(thread, self._stride)))
        view.strides = arrays.dense_strides(m, view.shape, view.dtype, view.order.replace("A", "C"))
        return view.val()

    def cleared(self) -> Val:
        """Return the calling thread's, filled with the operator's identity."""
        own = self.of(_thread_number(self._m))
        view = View(own)
        sweeps.fill(self._m, view, self._variable.identity(view.dtype))
        return own
