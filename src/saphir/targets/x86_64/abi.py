"""How the System V ABI splits aggregates. `codegen/abi.py` carries the plan out.

A result in memory becomes a pointer that goes in first and comes back.
"""

from __future__ import annotations

from saphir.codegen.abi import Plan
from saphir.ir.types import PTR, Aggregate, Signature, Type
from saphir.targets.x86_64.classify import Arguments, classify


def make_plan(original: Signature, widest: int) -> Plan:
    plan = Plan(original)
    params: list[Type | Aggregate] = []
    results = original.results
    places = Arguments()
    plan.results = None if original.returned is None else classify(original.returned, widest)
    if plan.results is not None:
        results = tuple([part.type for part in plan.results])
    elif original.returned is not None:
        results = (PTR,)
        params.append(PTR)
        places.take_register(PTR)
    fixed = None if original.fixed is None else len(params)
    for index, param in enumerate(original.params):
        is_named = original.fixed is None or index < original.fixed
        parts = (
            classify(param, widest if is_named else 16) if isinstance(param, Aggregate) else None
        )
        if parts is not None and not places.has_room(parts):
            parts = None
        plan.arguments.append(parts)
        for lowered in [param] if parts is None else [part.type for part in parts]:
            params.append(lowered)
            places.take_register(lowered)
        if original.fixed is not None and index < original.fixed:
            fixed = len(params)
    plan.signature = Signature(tuple(params), results, None, fixed)
    return plan
