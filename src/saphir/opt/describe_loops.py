"""Says what scalar evolution knows about each loop, as remarks, and changes nothing.

No level runs it: ask for it with `saphir opt FILE --passes=describe-loops -fopt-info`.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.analysis.nested_recurrences import nested_recurrence
from saphir.analysis.scev import Evolution
from saphir.analysis.trip_count import trip_count
from saphir.ir import ops
from saphir.ir.module import Function


def describe_loops(function: Function, analyses: Analyses) -> bool:
    say = analyses.context.diagnostics.optimized
    for loop in analyses.loops().all:
        evolution = Evolution(loop, analyses)
        for exit in loop.exit_edges():
            count = trip_count(evolution, exit)
            if count is not None:
                text = f"exit taken in iteration {count.last}, at most {count.most() - 1}"
                text += "".join([f", if {small} <= {large}" for small, large in count.provisos])
                say("describe-loops", text, exit.source.terminator.location)
        for block in loop.own_blocks:
            for value in block.instructions():
                subject = value.args[0] if value.op in ops.ACCESSES else value
                recurrence = nested_recurrence(subject, loop, analyses)
                if recurrence is not None:
                    say("describe-loops", f"{value.op}: {recurrence}", value.location)
    return False
