"""Random nests compute the same when they are rearranged as at -O0, to the last bit."""

from tests.helpers import needs_avx2
from tests.opt.comparison import checking, compare
from tools.fuzz.loops.nests import RandomNest


def changes(context):
    counters = context.diagnostics.counters
    steps = ("interchange", "distribute", "unroll-and-jam")
    return {event: count for (origin, event), count in counters.items() if origin in steps}


def check_native(seeds, folder, wrap_signed=False):
    context = checking(wrap_signed=wrap_signed)
    compare([RandomNest(seed) for seed in seeds], folder, context)
    return changes(context)


@needs_avx2
def test_natively(tmp_path):
    counts = check_native(range(45), tmp_path)
    assert counts["loops interchanged"] >= 3
    assert counts["loops unrolled and jammed"] >= 2
    assert counts["loops distributed"] >= 1


@needs_avx2
def test_natively_when_signed_arithmetic_wraps(tmp_path):
    assert check_native(range(1000, 1016), tmp_path, wrap_signed=True)


def test_no_undefined_behaviour_is_added(tmp_path):
    nests = [RandomNest(seed) for seed in range(2000, 2060)]
    nests = [nest for nest in nests if " k = " not in nest.source][:16]
    context = checking()
    compare(nests, tmp_path, context, interpreted=lambda nest: (0, 9, 12))
    assert changes(context)
