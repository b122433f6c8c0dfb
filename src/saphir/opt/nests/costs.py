"""How well statements would run with a given counter in the innermost loop."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.target import Target
from saphir.ir.types import I1, Type, vector
from saphir.opt.nests.order import Dependence, dependences_among
from saphir.opt.nests.tree import Nest, Place, Statement, varies

_FAR = 32  # Bytes. With a longer stride, most of each cache line goes unused.
_HARMLESS_DISTANCE = 4  # A dependence that spans so many iterations leaves room for a vector.


def is_contiguous(place: Place, counter: int) -> bool:
    stride = place.offset.stride(counter)
    return stride.is_constant() and abs(stride.constant) == place.size


def far_strides(statements: list[Statement], counter: int) -> int:
    """Count the references that reach a new cache line in about every iteration."""
    strides = [place.offset.stride(counter) for s in statements for place in s.places()]
    return sum([not stride.is_constant() or abs(stride.constant) >= _FAR for stride in strides])


def has_vector_code(statement: Statement, counter: int, target: Target) -> bool:
    """Could the statement be vectorized, if no dependence stood in the way?"""
    places = statement.places()
    if any(p.offset.stride(counter).terms and not is_contiguous(p, counter) for p in places):
        return False
    if not varies(statement.target, counter) and not statement.is_reduction:
        return False
    lanes = lanes_of([statement], target)
    if lanes < 2 or not all(_is_lane(place.type) for place in places):
        return False
    for step in statement.steps:
        operand = step.args[-1].type
        if step.op is ops.LOAD or not (_is_lane(step.type) and _is_lane(operand)):
            return False
        is_plain = step.type is not I1 and operand is not I1
        result = vector(step.type, lanes)
        if is_plain and target.vector_cost(step.op, result, vector(operand, lanes)) is None:
            return False
    return True


def lanes_of(statements: list[Statement], target: Target) -> int:
    return target.vector_bytes // max([place.size for s in statements for place in s.places()])


def blocks_vectors(dependence: Dependence, counter: int) -> bool:
    """Would running each statement for several iterations at once break it?"""
    source, sink = dependence.source, dependence.sink
    if not 0 < dependence.distances[counter] < _HARMLESS_DISTANCE:
        return False
    return dependence.is_flow if source is sink else sink.position < source.position


def can_vectorize(nest: Nest, statements: list[Statement], counter: int, target: Target) -> bool:
    return all(has_vector_code(s, counter, target) for s in statements) and not any(
        dependence.is_within(counter) and blocks_vectors(dependence, counter)
        for dependence in dependences_among(nest, statements)
    )


def _is_lane(type: Type) -> bool:
    return not type.is_vector and not type.is_pointer and type.size <= 8
