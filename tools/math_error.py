"""Measure the error of the vector math routines, in units in the last place, against mpmath."""

from __future__ import annotations

import argparse
import ctypes
import math
import random
from collections.abc import Callable

import mpmath  # type: ignore[import-untyped]

from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.module import Function, Module
from saphir.ir.types import F32, F64, PTR, Signature, Type, vector
from saphir.opt.pipeline import run_passes
from saphir.opt.vector_math import emit_call
from saphir.runtime.loader import load
from saphir.support.options import Context, Options
from saphir.targets.x86_64.backend import compile_to_object
from saphir.targets.x86_64.target import X86_64

NAMES = ("exp", "log", "sin", "cos", "tanh", "pow")

Point = tuple[float, float]


def evaluate(name: str, element: Type, march: str, points: list[Point]) -> list[float]:
    """Run a routine natively. The number of points is a multiple of 16."""
    target, module = X86_64(march), Module("math")
    context = Context(Options(2, march, verify=True))
    context.options.approximate_math = True
    type = vector(element, target.vector_bytes // element.size)
    arity = 2 if name == "pow" else 1
    scalar = Function(name + "f" * (element is F32), Signature((element,) * arity, (element,)))
    scalar.attributes.add("const")
    function = Function("apply", Signature((PTR, PTR)))
    module.add(scalar)
    module.add(function)
    builder = Builder(function.new_entry())
    args = [builder.load(type, address) for address in function.entry.params[:arity]]
    first_lanes = [builder.emit(ops.EXTRACT, element, [arg], 0) for arg in args]
    call = builder.call(scalar.address, scalar.signature, first_lanes)
    result = emit_call(builder, call, args, Analyses(function, module, target, context))
    builder.store(function.entry.params[0], result)
    builder.ret([])
    run_passes(module, ["vector-math", "dead-code", "dead-symbols"], target, context)

    library = load([compile_to_object(module, target, context)], [])
    apply = ctypes.CFUNCTYPE(None, ctypes.c_void_p, ctypes.c_void_p)(library.address("apply"))
    array = (ctypes.c_float if element is F32 else ctypes.c_double) * len(points)
    xs, ys = array(*[x for x, _ in points]), array(*[y for _, y in points])
    for offset in range(0, len(points) * element.size, type.size):
        apply(ctypes.addressof(xs) + offset, ctypes.addressof(ys) + offset)
    return list(xs)


def worst_error(name: str, element: Type, march: str, count: int, seed: int = 0) -> float:
    rng = random.Random(seed)
    narrow: Callable[[float], float] = float
    if element is F32:
        narrow = lambda number: ctypes.c_float(number).value  # noqa: E731
    samples = [_sample(name, element, rng) for _ in range(count - count % 16)]
    points = [(narrow(x), narrow(y)) for x, y in samples]
    digits, least = (24, -149) if element is F32 else (53, -1074)
    worst = 0.0
    with mpmath.workprec(120):
        for (x, y), result in zip(points, evaluate(name, element, march, points), strict=True):
            exact = mpmath.power(x, y) if name == "pow" else getattr(mpmath, name)(x)
            if narrow(float(exact)) == result == math.inf:
                continue
            unit = mpmath.ldexp(1, max(mpmath.frexp(exact)[1] - digits, least))
            worst = max(worst, float(abs(result - exact) / unit) if result == result else math.inf)
    return worst


def _sample(name: str, element: Type, rng: random.Random) -> Point:
    """Draw from all magnitudes, and from near the places where bits cancel."""
    reach = 88 if element is F32 else 709
    near_one = 1 + rng.uniform(-1, 1) * 2.0 ** rng.uniform(-20, -1)
    signed = rng.choice([-1, 1]) * 2.0 ** rng.uniform(-30, 4)
    if name == "log":
        return rng.choice([near_one, rng.uniform(0.5, 2), math.exp(rng.uniform(-reach, reach))]), 0
    if name == "pow":
        x = rng.choice([near_one, rng.uniform(0.5, 2), math.exp(rng.uniform(-reach, reach))])
        return x, rng.uniform(-1, 1) * rng.choice([1, reach]) / (math.log(x) or 1)
    if name in ("sin", "cos"):
        near_zero = rng.randrange(1 << rng.randint(1, 24)) * math.pi / 2
        return rng.choice([signed, near_zero, 2.0 ** rng.uniform(0, 26)]), 0
    return rng.choice([signed, rng.uniform(-2, 2), rng.uniform(-reach - 40, reach)]), 0


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=100_000, help="points for each routine")
    parser.add_argument("--march", default="native")
    arguments = parser.parse_args()
    for name in NAMES:
        errors = [worst_error(name, t, arguments.march, arguments.count) for t in (F32, F64)]
        print(f"{name:5} f32 {errors[0]:5.2f}   f64 {errors[1]:5.2f}", flush=True)


if __name__ == "__main__":
    main()
