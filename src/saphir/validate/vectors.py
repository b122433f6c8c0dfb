"""Pure instructions on vectors, whose terms are those of their lanes."""

from __future__ import annotations

from functools import reduce

from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.semantics import evaluate
from saphir.ir.types import Type
from saphir.validate.algebra import add, operation, resize, subtract
from saphir.validate.memory import from_bits, join, part, to_bits
from saphir.validate.state import Lanes
from saphir.validate.terms import Term, constant, select


def across_lanes(value: Value, args: list[Lanes]) -> Lanes | None:
    """Return the result of an instruction, unless it works lane by lane."""
    op, type, lane = value.op, value.type, value.type.element
    if op in (ops.SPLAT, ops.EXTRACT, ops.INSERT, ops.SHUFFLE):
        # These only move lanes, so their definition works on terms too.
        operands = [a if v.type.is_vector else a[0] for v, a in zip(value.args, args, strict=True)]
        result = evaluate(op, type, value.args[-1].type, operands, 0, value.aux)
        return result if type.is_vector else (result,)
    if op is ops.REDUCE:
        lanes = list(args[0])
        while half := len(lanes) // 2:
            lanes = [operation(value.aux, lane, *lanes[n::half]) for n in range(half)]
        return (lanes[0],)
    if op is ops.MASK_BITS:
        zero = constant(lane, 0)
        bits = [select(bit, constant(lane, 1 << n), zero) for n, bit in enumerate(args[0])]
        return (reduce(add, bits),)
    if op in ops.GROUPS:
        group = ops.GROUPS[op][2]
        make = _product if op is ops.PAIR_DOT else _distance
        terms = [make(lane, a, b) for a, b in zip(*args, strict=True)]
        return tuple([reduce(add, terms[n : n + group]) for n in range(0, len(terms), group)])
    if op is ops.BITCAST and type.lanes != len(args[0]):
        whole = join([to_bits(term) for term in args[0]])
        starts = range(0, type.size, lane.size)
        return tuple([from_bits(lane, part(whole, start, lane.size)) for start in starts])
    return None


def _product(type: Type, a: Term, b: Term) -> Term:
    return operation(ops.MUL, type, operation(ops.SEXT, type, a), operation(ops.SEXT, type, b))


def _distance(type: Type, a: Term, b: Term) -> Term:
    return operation(ops.ABS, type, subtract(resize(type, a), resize(type, b)))
