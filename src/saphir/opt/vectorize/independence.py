"""What the flag `independent` on a loop's counter says about its accesses.

The promise is the programmer's, for whom each iteration has local variables of its own. Here those
are slots that all iterations share, so it covers no access that may reach one.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.loops import Loop
from saphir.analysis.origins import OUTSIDE
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.module import Variable


class Independence:
    __slots__ = ("_alias", "_has_escapes", "_is_promised", "_loop")

    def __init__(self, loop: Loop, alias: AliasAnalysis) -> None:
        self._loop = loop
        self._alias = alias
        self._has_escapes: bool | None = None
        self._is_promised = any(self._has_flag(param) for param in loop.header.params)

    def covers(self, first: Value, second: Value) -> bool:
        """May two accesses of the loop run in lockstep, whatever their addresses?"""
        return self._is_promised and self._is_shared(first) and self._is_shared(second)

    def _has_flag(self, counter: Value) -> bool:
        steps = [edge.args[counter.aux] for edge in self._loop.back_edges]
        return all(step.flags & ops.INDEPENDENT and step.args[0] is counter for step in steps)

    def _is_shared(self, access: Value) -> bool:
        origins = self._alias.origins.of(self._alias.footprint(access).address.base)
        return origins is not None and all(self._is_shared_object(origin) for origin in origins)

    def _is_shared_object(self, origin: Value) -> bool:
        if origin is OUTSIDE:
            return not self._stack_escapes()
        if origin.op is ops.SYMBOL:
            return isinstance(origin.aux, Variable) and not origin.aux.thread_local
        return origin.op is ops.PARAM or origin.op is ops.CALL

    def _stack_escapes(self) -> bool:
        if self._has_escapes is None:
            self._has_escapes = any(
                value.op in (ops.SLOT, ops.ALLOCA) and self._alias.origins.escapes(value)
                for block in self._loop.header.function.blocks
                for value in block.instructions()
            )
        return self._has_escapes
