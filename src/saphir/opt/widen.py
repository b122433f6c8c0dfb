"""Widening: a narrow counter that indexes memory becomes an i64, and its extensions go away.

    loop(i32 %i):                          loop(i64 %i):
      %j = add nsw i32 %i, %k                %j = add nsw i64 %i, %wide_k
      %index = sext i64 %j           =>      ... %j ...
      %next = add nsw i32 %i, 1              %next = add nsw i64 %i, 1
      %more = slt i32 %next, %n              %more = slt i64 %next, %wide_n

The extension of an operation that does not wrap is that operation on extended operands. Starting
at a counter that does not wrap, each such operation on the way to an extension is redone in 64
bits. Other users get a truncation, which is free. The extensions of invariant operands are left
in the loop for hoisting. Inner loops go first, so that what they extend is widened in its turn.
"""

from __future__ import annotations

from saphir.analysis.counters import Counter, entry_edge, find_counter
from saphir.analysis.loops import Loop, Loops
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.module import Function
from saphir.ir.types import I8, I16, I32, I64
from saphir.transform.loop_forms import loop_location, preheader_of

_NARROW = (I8, I16, I32)
_ARITHMETIC = frozenset([ops.ADD, ops.SUB, ops.MUL, ops.SHL])
_UNSIGNED_DIVISION = {ops.SDIV: ops.UDIV, ops.SREM: ops.UREM}

# The two ways to extend go by the flags that permit them: NSW for sext, and NUW for zext.
_EXTENSIONS = {ops.SEXT: ops.NSW, ops.ZEXT: ops.NUW}
_BOTH = ops.NSW | ops.NUW
_COMPARISONS = {
    **dict.fromkeys((ops.SLT, ops.SLE), ops.NSW),
    **dict.fromkeys((ops.EQ, ops.NE, ops.ULT, ops.ULE), _BOTH),  # Both keep the unsigned order.
}


def widen_counters(function: Function, analyses: Analyses) -> bool:
    extensions = [
        value
        for loop in analyses.loops().all
        for block in loop.own_blocks
        for value in block.instructions()
        if value.op in _EXTENSIONS and value.type is I64
    ]
    if not extensions:
        return False
    widener = _Widener(analyses.loops())
    for extension in extensions:
        widener.demand(extension, _EXTENSIONS[extension.op])

    # Find all counters first, since widening rewrites the tests that prove them exact.
    dominators = analyses.dominators()
    counters = [
        (loop, find_counter(param, loop, dominators))
        for loop in reversed(analyses.loops().all)
        for param in loop.header.params
        if param.type in _NARROW and preheader_of(loop) is not None
    ]
    diagnostics = analyses.context.diagnostics
    changed = False
    for loop, counter in counters:
        if counter is not None and analyses.allows(loop) and widener.widen(loop, counter):
            diagnostics.count("widen", "counters widened")
            diagnostics.optimized("widen", "counter widened to 64 bits", loop_location(loop))
            changed = True
    return changed


class _Widener:
    __slots__ = ("_demanded", "_loops", "_widened")

    def __init__(self, loops: Loops) -> None:
        self._loops = loops
        # The ways in which each value is extended, itself or as part of a larger expression.
        self._demanded: dict[Value, int] = {}
        # Our truncations, each with the ways in which its extension gives back its operand.
        self._widened: dict[Value, int] = {}

    def demand(self, extension: Value, way: int) -> None:
        place = extension.block
        assert place is not None
        work = extension.args.copy()
        while work:
            value = work.pop()
            ways = self._demanded.get(value, 0)
            home = None if value.block is None else self._loops.loop_of(value.block)
            # One extension after a loop has ended is no reason to change that loop.
            if home is not None and home.contains(place) and not ways & way:
                self._demanded[value] = ways | way
                if _distributes(value) & way:
                    work.extend(value.args)

    def widen(self, loop: Loop, counter: Counter) -> bool:
        param, next = counter.param, counter.next
        signed, unsigned = counter.is_exact(True), counter.is_exact(False)
        exact = (ops.NSW if signed else 0) | (ops.NUW if unsigned else 0)
        ways = exact & (self._demanded.get(param, 0) | self._demanded.get(next, 0))
        entry = entry_edge(loop)
        if not ways or entry is None:
            return False
        way = ops.NSW if ways & ops.NSW else ops.NUW
        start = entry.args[param.aux]
        stride = next.args[1] if next.args[0] is param else next.args[0]
        # A counter that starts with a clear sign bit and wraps in neither sense keeps it clear.
        ways = exact if _is_natural(start) and stride.op is ops.CONST else way

        outside = Builder.ahead_of(entry.source.terminator)
        wide = loop.header.add_param(I64)
        entry.add_arg(self._extend(outside, start, way))
        stride_way = ops.NSW if counter.stride_is_signed(way == ops.NSW) else ops.NUW
        wide_stride = self._extend(outside, stride, stride_way)
        wide_next = Builder.ahead_of(next).binary(next.op, wide, wide_stride, ops.NSW)
        for edge in loop.back_edges:
            edge.add_arg(wide_next)

        self._become_truncation(next, wide_next, ways)
        narrow = Builder(loop.header, loop.header.first).convert(ops.TRUNC, param.type, wide)
        self._widened[narrow] = ways
        param.replace_uses(narrow)
        loop.header.remove_param(param)
        work = [narrow, next]
        while work:
            self._widen_users(loop, work.pop(), work)
        return True

    def _widen_users(self, loop: Loop, narrow: Value, work: list[Value]) -> None:
        wide, ways = narrow.args[0], self._widened[narrow]
        for user in list(narrow.uses):
            if not isinstance(user, Value):
                continue
            op = user.op
            if op in _EXTENSIONS:
                if user.type is I64 and ways & _EXTENSIONS[op]:
                    user.replace_with(wide)
            elif op in _UNSIGNED_DIVISION:
                # Both extensions agree only on a number that is not negative.
                if ways == _BOTH and _is_natural(user.args[1]):
                    user.op = _UNSIGNED_DIVISION[op]
            elif op in _COMPARISONS:
                way = ways & _COMPARISONS[op]
                if way and all(a in self._widened or loop.is_invariant(a) for a in user.args):
                    user.set_args(self._extend_operands(user, way & -way))
            elif not any(arg.op is ops.PARAM and arg.block is loop.header for arg in user.args):
                # With a narrow parameter as an operand, the extension would only have moved.
                way = ways & _distributes(user) & self._demanded.get(user, 0)
                if way:
                    way &= -way
                    args = self._extend_operands(user, way)
                    result = Builder.ahead_of(user).emit(op, I64, args, None, way)
                    self._become_truncation(user, result, way)
                    work.append(user)
        if not narrow.uses:
            narrow.remove()

    def _become_truncation(self, narrow: Value, wide: Value, ways: int) -> None:
        narrow.set_args([wide])
        narrow.op, narrow.flags = ops.TRUNC, 0
        self._widened[narrow] = ways

    def _extend_operands(self, user: Value, way: int) -> list[Value]:
        builder = Builder.ahead_of(user)
        return [self._extend(builder, arg, way) for arg in user.args]

    def _extend(self, builder: Builder, value: Value, way: int) -> Value:
        if value.op is ops.CONST:
            return const(I64, value.type.signed(value.aux) if way == ops.NSW else value.aux)
        if self._widened.get(value, 0) & way:
            return value.args[0]
        extension = builder.resize(value, I64, way == ops.NSW)
        self.demand(extension, way)
        return extension


def _distributes(value: Value) -> int:
    """Return the ways in which an extension of this value may move to its operands."""
    if value.op not in _ARITHMETIC:
        return 0
    if value.op is ops.SHL:
        count = value.args[1]
        if count.op is not ops.CONST or count.aux >= value.type.bits:
            return 0
    return value.flags & _BOTH


def _is_natural(value: Value) -> bool:
    return value.op is ops.CONST and value.type.signed(value.aux) >= 0
