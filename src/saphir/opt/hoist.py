"""Loop-invariant code motion: what gives the same result in every iteration moves ahead of it.

    do {                                   row = a + i * n;  scale = *p;
      sum += a[i * n + j] * *p;      =>    do sum += row[j] * scale;
    } while (++j < n);                     while (++j < n);

What was certain to execute moves as it is. Anything else is speculated, so it must not be able to
trap, and it loses its flags. A hoisted value holds a register for the whole loop, so those that
cost nothing where they are stay, and so do cheap ones on the conditional paths of a big loop.

Inner loops go first. Their preheaders belong to the loop around them, whose turn comes next.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis, call_writes
from saphir.analysis.execution import certain_instructions, every_iteration
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value, const
from saphir.ir.module import Function
from saphir.ir.types import I1, I64
from saphir.transform.clone import clone_instruction
from saphir.transform.expander import scale
from saphir.transform.loop_forms import loop_location, preheader_of

_BIG_LOOP = 120  # Instructions, not counting those of inner loops.
_MOST_WRITERS = 48  # Past this many in a loop, any load is taken to be clobbered.
_MOST_LEVELS = 6  # How many loops one value may leave, which keeps deep nests linear.
_MOST_STEPS = 12  # How far an address is taken apart.

_EXPENSIVE = frozenset([ops.SDIV, ops.UDIV, ops.SREM, ops.UREM, ops.FDIV, ops.FSQRT])


def hoist_invariants(function: Function, analyses: Analyses) -> bool:
    changed = False
    diagnostics = analyses.context.diagnostics
    alias = AliasAnalysis(function)
    writers: dict[Loop, list[Value]] = {}
    levels: dict[Value, int] = {}
    for loop in reversed(analyses.loops().all):
        body = [value for block in loop.own_blocks for value in block.instructions()]
        found = [v for v in body if v.op.writes and (v.op is not ops.CALL or call_writes(v))]
        for child in loop.children:
            found += writers[child]
        writers[loop] = found[: _MOST_WRITERS + 1]
        preheader = preheader_of(loop)
        if preheader is not None:
            hoister = _Hoister(loop, preheader, alias, writers[loop], levels)
            if hoister.hoist(body, analyses):
                changed = True
                diagnostics.optimized(
                    "hoist", "invariants moved ahead of the loop", loop_location(loop)
                )
    diagnostics.count("hoist", "values hoisted", len(levels))
    return changed


class _Hoister:
    __slots__ = ("_alias", "_builder", "_copies", "_free", "_levels", "_loop", "_writers")

    def __init__(
        self,
        loop: Loop,
        preheader: Block,
        alias: AliasAnalysis,
        writers: list[Value],
        levels: dict[Value, int],
    ) -> None:
        self._loop = loop
        self._builder = Builder.ahead_of(preheader.terminator)
        self._alias = alias
        self._writers = writers
        self._levels = levels
        # Invariants that stay in the loop, and their copies in the preheader once one is needed.
        self._free: set[Value] = set()
        self._copies: dict[Value, Value] = {}

    def hoist(self, body: list[Value], analyses: Analyses) -> bool:
        loop = self._loop
        certain = certain_instructions(loop)
        frequent = every_iteration(loop, analyses.dominators()) if len(body) > _BIG_LOOP else None
        after_effect = False
        changed = False
        for value in body:
            op = value.op
            if op.has_effect:
                after_effect = after_effect or op.writes
            elif frequent is not None and value.block not in frequent and op not in _EXPENSIVE:
                continue
            elif not all(loop.is_invariant(arg) or arg in self._free for arg in value.args):
                if op is ops.PTRADD:
                    changed |= self._reassociate(value)
            elif _is_free(value) and not any(arg in self._free for arg in value.args):
                self._free.add(value)
            elif self._may_move(value, value in certain, after_effect) and analyses.allows(value):
                self._move(value, value in certain)
                changed = True
        for value in self._copies:
            if not value.uses:
                value.remove()
        return changed

    def _may_move(self, value: Value, is_certain: bool, after_effect: bool) -> bool:
        if self._levels.get(value, 0) == _MOST_LEVELS or _is_bound_to_user(value):
            return False
        if value.op is not ops.LOAD:
            return value.op.is_pure and (not _can_trap(value) or (is_certain and not after_effect))
        alias = self._alias
        if len(self._writers) > _MOST_WRITERS:
            return False
        if not is_certain and not alias.is_dereferenceable(value.args[0], value.type.size):
            return False
        return not any(alias.may_clobber(writer, value) for writer in self._writers)

    def _move(self, value: Value, is_certain: bool) -> None:
        value.set_args([self._outside(arg) for arg in value.args])
        value.unlink()
        self._builder.block.insert(value, self._builder.before)
        self._levels[value] = self._levels.get(value, 0) + 1
        if not is_certain:
            value.speculate()

    def _outside(self, value: Value) -> Value:
        """Return what stands for an invariant in the preheader."""
        if value not in self._free:
            return value
        if value not in self._copies:
            copy = clone_instruction(value, self._builder.function, self._copies)
            self._builder.block.insert(copy, self._builder.before)
        return self._copies[value]

    def _reassociate(self, address: Value) -> bool:
        """Turn base + (invariant + varying) into (base + invariant) + varying."""
        if address.args[1].op is ops.CONST or address.type.is_vector:
            return False
        loop = self._loop
        base, terms, offset = _parts(address, loop)
        varying = [term for term in terms if not loop.is_invariant(term)]
        if not loop.is_invariant(base) or len(varying) != 1 or len(terms) == 1:
            return False
        factor = terms.pop(varying[0])
        if factor < 0:
            return False

        outside = self._builder
        for term, coefficient in terms.items():
            part = scale(outside, term, coefficient & I64.mask)
            base = outside.binary(ops.PTRADD, base, part)
        inside = Builder.ahead_of(address)
        index = scale(inside, varying[0], factor)
        if offset:
            address.set_args([inside.binary(ops.PTRADD, base, index), const(I64, offset)])
        else:
            address.set_args([base, index])
        return True


def _parts(address: Value, loop: Loop) -> tuple[Value, dict[Value, int], int]:
    """Take an address apart into base, terms and constant, but keep each invariant in one piece."""
    terms: dict[Value, int] = {}
    work: list[tuple[Value, int]] = []
    while address.op is ops.PTRADD and not loop.is_invariant(address) and len(work) < _MOST_STEPS:
        work.append((address.args[1], 1))
        address = address.args[0]
    offset = 0
    steps = _MOST_STEPS
    while work:
        value, factor = work.pop()
        op, args = value.op, value.args
        steps -= 1
        divisible = steps > 0 and not loop.is_invariant(value)
        if op is ops.CONST:
            offset += factor * value.aux
        elif divisible and (op is ops.ADD or op is ops.SUB) and not _is_increment(value, loop):
            work += [(args[1], factor if op is ops.ADD else -factor), (args[0], factor)]
        elif divisible and (op is ops.MUL or op is ops.SHL) and args[1].op is ops.CONST:
            multiplier = args[1].aux if op is ops.MUL else 1 << args[1].aux % 64
            work.append((args[0], factor * multiplier))
        else:
            terms[value] = I64.signed(terms.get(value, 0) + factor & I64.mask)
    return address, {term: n for term, n in terms.items() if n}, offset & I64.mask


def _is_increment(value: Value, loop: Loop) -> bool:
    """The loop computes a counter's next value anyway, and its old one should end there."""
    return loop.back_edges[0] in value.uses


def _is_free(value: Value) -> bool:
    """Does code generation fold this into its users, at no cost?"""
    if value.op is ops.PTRADD:
        return value.args[1].op is ops.CONST
    return _is_bound_to_user(value) or (value.op is ops.TRUNC and not value.type.is_vector)


def _is_bound_to_user(value: Value) -> bool:
    """A comparison is selected with its branch, and a mask is lifted once its width is known."""
    type = value.type
    return type.element is I1 and (
        type.is_vector or value.op.shape.endswith(("compare", "overflow"))
    )


def _can_trap(value: Value) -> bool:
    if not value.op.can_trap:
        return False
    divisor = value.args[1]
    return (
        divisor.op is not ops.CONST or value.type.is_vector or divisor.aux in (0, value.type.mask)
    )
