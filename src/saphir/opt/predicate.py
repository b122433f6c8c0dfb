"""Loop predication: the checks in a loop become predicates ahead of it.

    do {                               if (n - 1 < length)
      if (i >= length) abort();  =>      do a[i] = 0; while (++i < n);
      a[i] = 0;                        else
    } while (++i < n);                   the original loop, as a cold fallback

A check is an exit to a cold region or an error return. Or it is a rare branch to a second chance,
as for an index that may count from the end. Predicates that prove that it never fails are tested
in its place, as far out in the nest as they can go. If one is false, the fallback fails in the
right iteration, after the right side effects. The fast loop depends on them only by being behind
them, so they hold for any copy that a later pass makes.

A check that only some iterations reach is proved for all, if data decides which. Behind a test
such as `i > 0` that would seldom succeed, so there the check stays.

Removing one check can make the load of the next one's limit certain to run. So rounds alternate
with hoisting, and later rounds add their predicates to the same fallback.

See Würthinger, Wimmer and Mössenböck, "Array Bounds Check Elimination for the Java HotSpot Client
Compiler", 2007.
"""

from __future__ import annotations

from saphir.analysis.cold import cold_blocks
from saphir.analysis.loops import Loop
from saphir.analysis.manager import Analyses
from saphir.analysis.predicates import Predicates
from saphir.analysis.trip_count import Proviso
from saphir.ir import ops
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.module import Function
from saphir.opt.hoist import hoist_invariants
from saphir.transform.expander import Expander
from saphir.transform.versioning import Version, can_copy, finish_copies

_ROUNDS = 6
_LARGEST_COPY = 500  # In instructions. Twice that at -O3.
_MOST_LEVELS = 6
_LONGEST_RETURN = 4  # Blocks on the way to an error return.


def predicate_loops(function: Function, analyses: Analyses) -> bool:
    if analyses.context.options.level < 2 or "cold" in function.attributes:
        return False
    versions: dict[Block, Version] = {}
    tested: dict[Block, set[Proviso]] = {}
    diagnostics = analyses.context.diagnostics
    changed = False
    for _ in range(_ROUNDS):
        search = _Search(analyses)
        search.run()
        search.passed = [e for e in search.passed if analyses.allows(e.source.terminator)]
        if not search.passed:
            break
        changed = True
        for loop in analyses.loops().all:
            if search.placed.get(loop) and loop.header not in versions:
                versions[loop.header] = Version(loop)
                diagnostics.count("predicate", "fallbacks")
        for loop, predicates in search.placed.items():
            known = tested.setdefault(loop.header, set())
            for predicate in predicates:
                if predicate not in known:
                    known.add(predicate)
                    versions[loop.header].require_at_most(*predicate)
                    diagnostics.count("predicate", "predicates")
        inner = [
            b for loop in search.changed for b in loop.own_blocks if _is_join(b, loop, analyses)
        ]
        for edge in search.passed:
            location = edge.source.terminator.location
            diagnostics.count("predicate", "checks removed")
            diagnostics.optimized("predicate", "check moved ahead of the loop", location)
            edge.source.keep_only(edge)
        finish_copies(analyses)
        _bypass_joins(inner)
        hoist_invariants(function, analyses)
        for version in versions.values():  # Hoisting may have removed what they remember.
            version.expander = Expander(version.expander.builder)
    for message, check in search.missed:
        diagnostics.missed("predicate", f"check stays in the loop: {message}", check.location)
    return changed


class _Search:
    """Finds the edges that checks take when they pass, and the predicates for each loop."""

    __slots__ = ("_analyses", "_copyable", "_predicates", "changed", "missed", "passed", "placed")

    def __init__(self, analyses: Analyses) -> None:
        self._analyses = analyses
        self._predicates: dict[Loop, Predicates] = {}
        self._copyable: dict[Loop, bool] = {}
        self.passed: list[Edge] = []
        self.changed: dict[Loop, None] = {}
        self.placed: dict[Loop, list[Proviso]] = {}
        self.missed: list[tuple[str, Value]] = []

    def run(self) -> None:
        cold = None
        for loop in self._analyses.loops().all:
            for stay, other in self._side_branches(loop):
                cold = cold_blocks(self._analyses.order()) if cold is None else cold
                if stay.source not in cold and _is_failure(other, loop, cold):
                    self._place(loop, stay)

    def _side_branches(self, loop: Loop) -> list[tuple[Edge, Edge]]:
        """List the branches that can leave a loop's usual way, from the top down."""
        found = []
        for block in loop.own_blocks:
            if block.terminator.op is ops.BRANCH and block is not loop.back_edges[0].source:
                for stay, other in (block.succs, block.succs[::-1]):
                    if loop.contains(stay.target) and (
                        other.unlikely or not loop.contains(other.target)
                    ):
                        found.append((stay, other))
        return found

    def _place(self, loop: Loop, stay: Edge) -> None:
        branch = stay.source.terminator
        if not self._can_copy(loop):
            self.missed.append(
                ("the loop is too large to copy, or holds a label or setjmp", branch)
            )
            return
        if any(self._of(loop).is_predictable(test) for test in self._guards(stay.source, loop)):
            self.missed.append(("a test ahead of it may be there to keep it from failing", branch))
            return
        predicates = self._of(loop).for_condition(branch.args[0], stay is stay.source.succs[0])
        if predicates is None:
            cause = "it is not invariant, and no test before the loop can tell that it passes"
            self.missed.append((cause, branch))
            return
        self.changed[loop] = None
        for _ in range(_MOST_LEVELS):
            parent = loop.parent
            if parent is None or not predicates or not self._can_copy(parent):
                break
            outer = self._of(parent).for_all(predicates) if self._is_steady(loop) else None
            if outer is None:
                break
            loop, predicates = parent, outer
        self.placed.setdefault(loop, []).extend(predicates)
        self.passed.append(stay)

    def _is_steady(self, loop: Loop) -> bool:
        """Does a loop run in every iteration of its parent, or else in none?

        If not, its predicates may be false just where it is skipped, and would always fail.
        """
        parent = loop.parent
        assert parent is not None
        return all(
            self._of(parent).is_invariant(test) for test in self._guards(loop.header, parent)
        )

    def _guards(self, block: Block, loop: Loop) -> list[Value]:
        """List the conditions that decide whether an iteration gets to a block, checks aside."""
        dominators = self._analyses.dominators()
        found = []
        while not dominators.dominates(block, loop.back_edges[0].source):
            above = dominators.idom[block.id]
            assert above is not None
            ways = [e for e in above.succs if loop.contains(e.target) and not e.unlikely]
            if len(ways) > 1 and self._analyses.loops().loop_of(above) is loop:
                found.append(above.terminator.args[0])
            block = above
        return found

    def _of(self, loop: Loop) -> Predicates:
        if loop not in self._predicates:
            self._predicates[loop] = Predicates(loop, self._analyses)
        return self._predicates[loop]

    def _can_copy(self, loop: Loop) -> bool:
        if loop not in self._copyable:
            is_bold = self._analyses.context.options.level > 2
            self._copyable[loop] = can_copy(loop, _LARGEST_COPY * (2 if is_bold else 1))
        return self._copyable[loop]


def _is_failure(edge: Edge, loop: Loop, cold: set[Block]) -> bool:
    if not loop.contains(edge.target):
        return edge.unlikely or edge.target in cold or _is_error_return(edge, loop)
    return any(e.unlikely and not loop.contains(e.target) for e in edge.target.succs)


def _is_join(block: Block, loop: Loop, analyses: Analyses) -> bool:
    loop_of = analyses.loops().loop_of
    return len(block.preds) > 1 and all(loop_of(edge.source) is loop for edge in block.preds)


def _bypass_joins(blocks: list[Block]) -> None:
    """Where a second chance came back, one way in is left, and the next round can see through."""
    for block in blocks:
        if not block.removed and len(block.preds) == 1:
            for param in block.params[::-1]:
                param.replace_uses(block.preds[0].args[param.aux])
                block.remove_param(param)


def _is_error_return(exit: Edge, loop: Loop) -> bool:
    """Does an exit lead straight to a return of constants? A `break` would return its result."""
    known: dict[Value, Value] = {}
    for _ in range(_LONGEST_RETURN + loop.depth):
        block = exit.target
        known.update(zip(block.params, [known.get(arg, arg) for arg in exit.args], strict=True))
        last = block.terminator
        if last.op is not ops.JUMP:
            return last.op is ops.RETURN and all(known.get(arg, arg).id < 0 for arg in last.args)
        exit = block.succs[0]
    return False
