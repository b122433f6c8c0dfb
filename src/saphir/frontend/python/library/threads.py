"""`prange`, and the number of threads."""

from __future__ import annotations

from saphir.frontend.python.conversions import as_index
from saphir.frontend.python.emitter import ONE
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.library.essentials import make_range
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.translation import MOST_THREADS
from saphir.frontend.python.values import Val, integer, word
from saphir.ir import ops
from saphir.ir.types import I32, I64


@intrinsic("unions")
def prange(m: Machine, first: Val, /, *others: Val) -> Val:
    """Mark the `for` loop that takes this range at once. Any other use of it runs in order."""
    bounds: Val = make_range(m, first, *others)
    frame = m.frames[-1]
    span = frame.span
    is_wanted = (frame.settings.parallel or m.outer_settings.device) and m.team is None
    is_iterated = span.instructions[-2:-1] == [frame.instruction]
    if is_wanted and is_iterated and span.instructions[-1].name == "get_iter":
        assert span.following is not None
        frame.pranges[span.following] = span, bounds
    return bounds


@intrinsic()
def get_num_threads(m: Machine) -> Val:
    count = m.resized(m.call_c("omp_get_max_threads", [], I32), I64, False)
    return integer(m.bounded(count, 1, I32.mask))


@intrinsic()
def set_num_threads(m: Machine, count: Val) -> None:
    wanted = as_index(m, count)
    fits = m.test(ops.ULT, m.op(ops.SUB, wanted, ONE), word(MOST_THREADS))
    m.check(fits, ValueError, f"the number of threads must be from 1 to {MOST_THREADS}")
    m.call_c("omp_set_num_threads", [m.resized(wanted, I32, False)], None)
