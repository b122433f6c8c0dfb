"""Which objects a pointer may point into, and which objects only this function can reach.

A pointer's origins are found by following it back through `ptradd`, `select` and block
parameters. Each is a symbol, a slot, an allocation or a parameter of the function. `OUTSIDE` stands
for all the rest: pointers that were loaded, returned by a call or made from an integer.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import NULL, Edge, Value
from saphir.ir.module import Function, direct_callee, returns_twice
from saphir.ir.types import Aggregate

OUTSIDE = NULL

_STEPS = 64
_MOST_ORIGINS = 4
# Many objects may flow into one parameter, so the search through its uses has a limit.
_SHARED_USES = 500

_TO_INTEGER = frozenset([ops.PTRTOINT])
# A vector access takes a scalar pointer only as its address.
_MAY_KEEP = frozenset(
    [op for op in ops.ALL if op.shape not in ("load", "memcpy", "memset", "int_compare")]
) - {ops.MASKED_LOAD, ops.MASKED_STORE, ops.GATHER, ops.SCATTER, ops.PREFETCH}


class Origins:
    __slots__ = ("_calls_setjmp", "_escapes", "_function", "_origins", "_restricted", "owned")

    def __init__(self, function: Function) -> None:
        self._function = function
        self._origins: dict[Value, list[Value] | None] = {}
        self._escapes: dict[Value, bool] = {}
        self._calls_setjmp: bool | None = None
        params, signature = function.entry.params, function.signature
        # C counts `q + (p - q)` as based on p, and its origin here would be q.
        restricted = [params[index] for index in function.restricted]
        self._restricted = {param for param in restricted if not _reaches(param, _TO_INTEGER)}
        # The sizes of the aggregates that are passed or returned by value, by their address.
        self.owned: dict[Value, int] = {}
        shapes = [signature.returned] if signature.returned is not None else []
        for param, shape in zip(params, [*shapes, *signature.params], strict=True):
            if isinstance(shape, Aggregate):
                self.owned[param] = shape.size

    def of(self, pointer: Value) -> list[Value] | None:
        """List a pointer's origins, or return None if they are too many or too far."""
        if pointer in self._origins:
            return self._origins[pointer]
        seen: set[Value] = set()
        origins = self._trace(pointer, seen)
        # Folding `inttoptr (ptrtoint p)` ends p's escape, and `OUTSIDE` then no longer covers p.
        if not any(value.op is ops.INTTOPTR for value in seen):
            self._origins[pointer] = origins
        return origins

    def are_distinct(self, a: Value, b: Value) -> bool:
        """Are pointers with these two origins sure not to reach the same bytes?"""
        if a is b:
            return False
        if a is OUTSIDE or b is OUTSIDE:
            other = b if a is OUTSIDE else a
            return (self._is_local(other) or other in self._restricted) and not self.escapes(other)
        if self._is_local(a) or self._is_local(b):
            return True
        if a.op is b.op is ops.SYMBOL:
            return a.aux.resolve() is not b.aux.resolve()
        return a in self._restricted or b in self._restricted

    def is_private(self, origin: Value) -> bool:
        """Is this object out of every callee's reach?"""
        return self._is_local(origin) and not self.escapes(origin)

    def is_exclusive(self, origin: Value) -> bool:
        """Is this a `restrict` pointer of which no callee can have a copy?"""
        return origin in self._restricted and not self.escapes(origin)

    def escapes(self, origin: Value) -> bool:
        """Might a pointer with this origin be stored, passed on or turned into an integer?"""
        if origin not in self._escapes:
            self._escapes[origin] = _reaches(origin, _MAY_KEEP) or self._has_setjmp()
        return self._escapes[origin]

    def _is_local(self, origin: Value) -> bool:
        """Did the object come to be during this call, so that no parameter can point into it?"""
        op = origin.op
        return op is ops.SLOT or op is ops.ALLOCA or op is ops.CALL or origin in self.owned

    def _has_setjmp(self) -> bool:
        """With `setjmp`, any call may come back through code that touches any object."""
        if self._calls_setjmp is None:
            self._calls_setjmp = any(
                value.op is ops.CALL and returns_twice(value)
                for block in self._function.blocks
                for value in block.instructions()
            )
        return self._calls_setjmp

    def _trace(self, pointer: Value, seen: set[Value]) -> list[Value] | None:
        found: dict[Value, None] = {}
        work = [pointer]
        budget = _STEPS
        while work:
            value = work.pop()
            if value in seen:
                continue
            seen.add(value)
            op, block = value.op, value.block
            budget -= len(block.preds) if op is ops.PARAM and block is not None else 1
            if budget < 0 or (block is None and value.id >= 0):
                return None
            if op is ops.PTRADD:
                work.append(value.args[0])
            elif op is ops.SELECT:
                work += value.args[1:]
            elif op is ops.PARAM and block is not None and block is not self._function.entry:
                work += [edge.args[value.aux] for edge in block.preds]
            else:
                found[value if _names_an_object(value) else OUTSIDE] = None
        return list(found) if 0 < len(found) <= _MOST_ORIGINS else None


def _names_an_object(value: Value) -> bool:
    op = value.op
    if op is ops.CALL:
        callee = direct_callee(value)
        return callee is not None and "malloc" in callee.attributes
    return op is ops.SLOT or op is ops.SYMBOL or op is ops.PARAM or op is ops.ALLOCA


def _reaches(origin: Value, keepers: frozenset[ops.Op]) -> bool:
    """Might a pointer with this origin be handed to one of these opcodes, other than as the
    address of a store?"""
    seen = {origin}
    work = [(origin, False)]
    budget = _SHARED_USES
    while work:
        pointer, is_shared = work.pop()
        budget -= len(pointer.uses) if is_shared else 0
        if budget < 0:
            return True
        for user in pointer.uses:
            derived = []
            if isinstance(user, Edge):
                params = user.target.params
                derived = [params[i] for i, arg in enumerate(user.args) if arg is pointer]
            elif isinstance(user, Value):
                op = user.op
                if op is ops.PTRADD or op is ops.SELECT:
                    derived = [user]
                elif op in keepers and (op.shape != "store" or user.args[1] is pointer):
                    return True
            for value in derived:
                if value not in seen:
                    seen.add(value)
                    work.append((value, is_shared or value.op is not ops.PTRADD))
    return False
