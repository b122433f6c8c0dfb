"""Checks the invariants of the IR, so that a faulty pass is caught where it did the damage.

This file checks the structure of the graph, and `typecheck.py` each instruction. It finds
dominators by itself (Lengauer and Tarjan, 1979, the simple version), so that a fault in the
optimizer's own analysis cannot hide.
"""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import Block, Edge, User, Value
from saphir.ir.module import (
    ATTRIBUTES,
    DEFAULT_PRIORITY,
    EXTERNAL,
    INLINE_ONLY,
    Function,
    Label,
    Module,
    Symbol,
    Variable,
)
from saphir.ir.printer import describe, print_function
from saphir.ir.typecheck import type_problem
from saphir.ir.types import PTR, VOID
from saphir.support.diagnostics import InternalError
from saphir.support.location import Location


class VerifyError(InternalError):
    """`problem` is one line. The message as a whole also shows the function."""

    def __init__(self, problem: str, location: Location | None = None, listing: str = "") -> None:
        super().__init__(f"{problem}\n{listing}".rstrip())
        self.problem = problem
        self.location = location


def verify_function(function: Function) -> None:
    if function.is_defined():
        _Verifier(function).run()


def verify_module(module: Module) -> None:
    for name, symbol in module.symbols.items():
        if symbol.name != name:
            raise VerifyError(f"{symbol} is listed as @{name}", symbol.location)
        problem = _property_fault(symbol)
        if problem:
            raise VerifyError(f"{symbol} {problem}", symbol.location)
    for alias in module.aliases():
        _verify_references(module, alias, [alias.resolve()])
    for variable in module.variables():
        _verify_variable(variable)
        _verify_references(module, variable, [symbol for _, symbol, _ in variable.relocations])
    for function in module.functions():
        verifier = _Verifier(function)
        verifier.run()
        _verify_references(module, function, verifier.symbols)


def _property_fault(symbol: Symbol) -> str:
    target = symbol.aliasee
    if target is not None:
        if symbol.is_defined():
            return "is both an alias and a definition"
        if not target.is_defined() or INLINE_ONLY in (symbol.linkage, target.linkage):
            return f"is an alias of {target}, which this module does not define"
        if isinstance(target, Variable) and target.common:
            return f"is an alias of the common variable {target}"
    if isinstance(symbol, Function):
        if symbol.align.bit_count() != 1:
            return "has an alignment that is not a power of two"
        if max(symbol.constructor_priority, symbol.destructor_priority) > DEFAULT_PRIORITY:
            return f"has a priority above {DEFAULT_PRIORITY}"
    elif isinstance(symbol, Variable) and symbol.common:
        is_plain = symbol.linkage == EXTERNAL and not symbol.thread_local and not symbol.section
        if not is_plain or symbol.data is None or any(symbol.data) or symbol.relocations:
            return "is common, and so must be external, all zeros and in no section"
    return ""


def _verify_variable(variable: Variable) -> None:
    if variable.align.bit_count() != 1:
        raise VerifyError(f"the alignment of {variable} is not a power of two", variable.location)
    ends = [offset + PTR.size for offset, _, _ in variable.relocations]
    if max([len(variable.data or b""), *ends]) > variable.size:
        raise VerifyError(f"the contents of {variable} exceed its size", variable.location)


def _verify_references(module: Module, user: Symbol, symbols: list[Symbol]) -> None:
    for symbol in symbols:
        owner = symbol.function if isinstance(symbol, Label) else symbol
        if module.symbols.get(owner.name) is not owner:
            raise VerifyError(f"{user} names {symbol}, which is not in the module", user.location)


class _Verifier:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.blocks = function.blocks
        self.bodies: dict[Block, list[Value]] = {}
        # For each value, its place in its block. Parameters come at -1.
        self.positions: dict[Value, int] = {}
        self.ids: set[int] = set()
        self.symbols: list[Symbol] = []

    def run(self) -> None:
        self.check_entry()
        for block in self.blocks:
            self.check_definitions(block)
        self.check_edges()
        self.check_uses()
        for body in self.bodies.values():
            for value in body:
                problem = type_problem(value, self.function)
                if problem is not None:
                    raise self.error(problem, value)
        self.check_dominance()

    def error(self, problem: str, place: Value | Block) -> VerifyError:
        function = self.function
        if isinstance(place, Value) and place.op.shape == "leaf" and place.block is not None:
            place = place.aux if place.op is ops.RESULT else place.block
        located = place if isinstance(place, Value) else place.last
        return VerifyError(
            f"{problem}, at `{describe(function, place)}` in {function}",
            (located.location if located is not None else None) or function.location,
            print_function(function),
        )

    def check_entry(self) -> None:
        function = self.function
        if not self.blocks:
            raise VerifyError(f"{function} has lost its entry block", function.location)
        entry = function.entry
        if entry.preds or entry.label is not None:
            raise self.error("the entry block has predecessors or a label", entry)
        if [param.type for param in entry.params] != function.signature.argument_types():
            raise self.error("the entry block's parameters differ from the signature", entry)
        if not function.attributes.issubset(ATTRIBUTES):
            raise self.error("the function has an unknown attribute", entry)
        if len({block.id for block in self.blocks}) != len(self.blocks):
            raise self.error("two blocks share an id", entry)

    def check_definitions(self, block: Block) -> None:
        if block.function is not self.function or not 0 <= block.id < self.function.block_count:
            raise self.error("the block belongs to another function", block)
        for index, param in enumerate(block.params):
            if param.op is not ops.PARAM or param.aux != index or param.type is VOID:
                raise self.error(f"parameter {index} is malformed", block)
            self.define(param, block, -1)

        body: list[Value] = []
        previous, value = None, block.first
        while value is not None:
            if value.prev is not previous:
                raise self.error("the backward link is wrong", value)
            if value.op.is_terminator and value.next is not None:
                raise self.error("a terminator is in the middle of its block", value)
            if value.op is ops.SLOT and block is not self.function.entry:
                raise self.error("a slot is outside the entry block", value)
            self.define(value, block, len(body))
            for result in value.results:
                if result.op is not ops.RESULT or result.aux is not value:
                    raise self.error("a result does not point back to its instruction", value)
                self.define(result, block, len(body))
            body.append(value)
            previous, value = value, value.next
        if block.last is not previous:
            raise self.error("the block's link to its last instruction is wrong", block)
        if not block.is_terminated():
            raise self.error("the block has no terminator", block)
        self.bodies[block] = body

    def define(self, value: Value, block: Block, position: int) -> None:
        if value.block is not block:
            raise self.error("a value does not know that it is in this block", block)
        if value.id in self.ids or not 0 <= value.id < self.function.value_count:
            raise self.error("the value's id is shared or out of range", value)
        self.ids.add(value.id)
        self.positions[value] = position

    def check_edges(self) -> None:
        edges: set[Edge] = set()
        for block in self.blocks:
            for edge in block.succs:
                if edge.source is not block or edge in edges:
                    raise self.error("an edge has the wrong source", block.terminator)
                edges.add(edge)
                self.check_edge(edge, block.terminator)

        labels = set(self.function.labels)
        for block in self.blocks:
            for index, edge in enumerate(block.preds):
                if edge not in edges or edge.target is not block or edge.index != index:
                    raise self.error("the block has a stale predecessor", block)
            if block.label is not None:
                if block.params:
                    raise self.error("a landing block has parameters", block)
                if block.label not in labels or block.label.function is not self.function:
                    raise self.error("the label is shared, or is not the function's", block)
                labels.remove(block.label)

    def check_edge(self, edge: Edge, terminator: Value) -> None:
        target = edge.target
        if target not in self.bodies:
            raise self.error("an edge leads to a block that is not in the function", terminator)
        if edge.index >= len(target.preds) or target.preds[edge.index] is not edge:
            raise self.error("an edge is missing from its target's predecessors", terminator)
        if (terminator.op is ops.INDIRECT_JUMP) != (target.label is not None):
            raise self.error("indirect jumps, and only they, lead to landing blocks", terminator)
        if [arg.type for arg in edge.args] != [param.type for param in target.params]:
            raise self.error("an edge's arguments do not match its target's parameters", terminator)

    def check_uses(self) -> None:
        uses: dict[Value, dict[User, int]] = {value: {} for value in self.positions}
        for block, body in self.bodies.items():
            users: list[User] = [*body, *block.succs]
            for user in users:
                for arg in user.args:
                    counts = uses.get(arg)
                    if counts is not None:
                        counts[user] = counts.get(user, 0) + 1
                    elif arg.op is ops.SYMBOL:
                        self.symbols.append(arg.aux)
                    elif arg.op is not ops.CONST:
                        place = user if isinstance(user, Value) else block.terminator
                        raise self.error("an operand is not in the function", place)
        for value, counts in uses.items():
            if value.uses != counts:
                raise self.error("the use list does not match the users' operands", value)

    def check_dominance(self) -> None:
        spans = _dominator_spans(self.function.entry)
        positions = self.positions
        for block, (number, _) in spans.items():
            for position, value in enumerate(self.bodies[block]):
                args = value.args
                if value.next is None:
                    args = args + [arg for edge in block.succs for arg in edge.args]
                for arg in args:
                    home = arg.block
                    if home is block:
                        dominates = positions[arg] < position
                    elif home is not None:
                        first, end = spans.get(home, (0, 0))
                        dominates = first <= number < end
                    else:
                        continue
                    if not dominates:
                        raise self.error("an operand's definition does not dominate it", value)


def _dominator_spans(entry: Block) -> dict[Block, tuple[int, int]]:
    """Give each reachable block a range of numbers: its own, then those that it dominates."""
    numbers: dict[Block, int] = {}
    parents: list[int] = []
    stack = [(entry, 0)]
    while stack:
        block, parent = stack.pop()
        if block not in numbers:
            stack += [(edge.target, len(parents)) for edge in block.succs]
            numbers[block] = len(parents)
            parents.append(parent)
    preds = [[numbers[e.source] for e in block.preds if e.source in numbers] for block in numbers]
    dominators = _immediate_dominators(parents, preds)

    # A dominator precedes its children in depth-first order, so two sweeps lay out the tree.
    count = len(parents)
    sizes = [1] * count
    for node in range(count - 1, 0, -1):
        sizes[dominators[node]] += sizes[node]
    starts, free = [0] * count, [1] * count
    for node in range(1, count):
        starts[node] = free[dominators[node]]
        free[dominators[node]] += sizes[node]
        free[node] = starts[node] + 1
    return {block: (starts[node], starts[node] + sizes[node]) for block, node in numbers.items()}


def _immediate_dominators(parents: list[int], preds: list[list[int]]) -> list[int]:
    """Nodes are numbered in depth-first order, and `parents` is the tree of that search."""
    count = len(parents)
    semi = list(range(count))
    best = list(range(count))
    ancestors = [-1] * count
    dominators = [0] * count
    waiting: list[list[int]] = [[] for _ in range(count)]
    for node in range(count - 1, 0, -1):
        for pred in preds[node]:
            semi[node] = min(semi[node], semi[_lowest_on_path(pred, ancestors, best, semi)])
        waiting[semi[node]].append(node)
        parent = ancestors[node] = parents[node]
        while waiting[parent]:
            other = waiting[parent].pop()
            lowest = _lowest_on_path(other, ancestors, best, semi)
            dominators[other] = lowest if semi[lowest] < semi[other] else parent
    for node in range(1, count):
        if dominators[node] != semi[node]:
            dominators[node] = dominators[dominators[node]]
    return dominators


def _lowest_on_path(node: int, ancestors: list[int], best: list[int], semi: list[int]) -> int:
    """Return the ancestor below the root whose semidominator is least, and compress the path."""
    path = []
    above = node
    while ancestors[above] >= 0 and ancestors[ancestors[above]] >= 0:
        path.append(above)
        above = ancestors[above]
    for below in reversed(path):
        above = ancestors[below]
        if semi[best[above]] < semi[best[below]]:
            best[below] = best[above]
        ancestors[below] = ancestors[above]
    return best[node]
