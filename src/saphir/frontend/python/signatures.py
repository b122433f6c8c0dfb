"""Conversions that a decorator's declared signatures ask for, between compiled functions."""

from __future__ import annotations

from saphir.frontend.python.calls import call_function
from saphir.frontend.python.conversions import for_parameter
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.translation import Compiled
from saphir.frontend.python.types import KINDS, WEAK, Array, Number, Record, Type, Union
from saphir.frontend.python.values import Val, record


def call_declared(m: Machine, callee: Compiled, args: list[Val]) -> Val:
    for n, val in enumerate(args):
        if isinstance(val.type, Union) and len(callee.declared) > 1:
            return m.dispatch_nth(args, n, lambda row: call_declared(m, callee, row))
    ranked = [
        (sum(_distance(val.type, type) for val, type in zip(args, params, strict=True)), n)
        for n, (params, _) in enumerate(callee.declared)
        if len(params) == len(args)
    ]
    if not ranked or min(ranked)[0] == float("inf"):
        given = ", ".join(repr(val.type) for val in args)
        raise m.error(f"no signature of {callee.py_func.__name__}() takes ({given})")
    params, result_type = callee.declared[min(ranked)[1]]
    args = [to_declared(m, val, type, True) for val, type in zip(args, params, strict=True)]
    result = call_function(m, callee.py_func, callee.settings, args)
    return result if result_type is None else to_declared(m, result, result_type)


def _distance(source: Type, target: Type) -> float:
    """Rank a conversion: exact, then safe, then unsafe, then impossible."""
    if isinstance(source, Union):
        return max(_distance(member, target) for member in source.members)
    if isinstance(source, Number) and isinstance(target, Number):
        if source.dtype is target.dtype:
            return 0
        if source.kind == "c" and target.kind != "c":
            return float("inf")
        return 1 if KINDS[source.kind] <= KINDS[target.kind] and source.size <= target.size else 100
    if isinstance(source, Array) and isinstance(target, Array):
        fits = (source.dtype, source.ndim) == (target.dtype, target.ndim)
        return 0 if fits and target.order in ("A", source.order) else float("inf")
    if isinstance(source, Record) and isinstance(target, Record):
        pairs = zip(source.items, target.items, strict=False)
        fits = source.kind == target.kind and len(source.items) == len(target.items)
        return sum(_distance(a, b) for a, b in pairs) if fits else float("inf")
    return 0 if source == target else float("inf")


def to_declared(m: Machine, val: Val, type: Type, is_argument: bool = False) -> Val:
    """An argument that is one of Python's numbers stays so, if there is one of that type."""
    from saphir.frontend.python.operations import force

    val = force(m, val)
    if isinstance(type, Number) and isinstance(val.type, Number):
        own = WEAK.get(type, type) if is_argument and val.type.weak else type
        return Val(own, for_parameter(m, val, type.dtype).parts)
    if isinstance(val.type, Union):
        return m.dispatch(val, lambda own: to_declared(m, own, type, is_argument))
    if isinstance(type, Array) and isinstance(val.type, Array):
        type = Array(type.dtype, type.ndim, "A")
    if _distance(val.type, type) == float("inf"):
        raise m.error(f"the signature says '{type}', but this is '{val.type}'")
    if isinstance(type, Record):
        pairs = zip(val.items(), type.items, strict=True)
        items = [to_declared(m, item, own, is_argument) for item, own in pairs]
        return record("tuple", items, val.info if is_argument else None)
    return val
