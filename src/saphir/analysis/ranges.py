"""Value ranges and known bits, through block parameters and branch conditions.

A branch tells something new about an old value. To keep the analysis sparse, the value gets a
second name below the branch, in a graph kept beside the IR (Bodík, Gupta and Sarkar, "ABCD", 2000):

    loop(i32 %i):                       i     = 0 ∪ next′
      %next = add nsw i32 %i, 1         next  = i + 1
      %more = slt i32 %next, 10         next′ = next, given next < 10
      branch %more, loop(%next), done

The equations are solved from nothing upwards. A parameter that keeps growing is widened, here to
all that is not negative. One sweep downwards then finds 0 to 9.
"""

from __future__ import annotations

from saphir.analysis import bounds
from saphir.analysis.bounds import Bounds
from saphir.analysis.dominators import Dominators
from saphir.ir import ops
from saphir.ir.graph import TRUE, Block, Edge, Value
from saphir.ir.ops import CONST, PARAM, Op

_PATIENT_SWEEPS = 2  # Before parameters are widened.
_MOST_SWEEPS = 10  # Before those that close cycles are given up.
_MOST_CONDITIONS = 8  # In one branch.
_MOST_EDGES = 256  # Into a block whose parameters are followed.


class _Node:
    """A value, or with a `test` the same value where it has passed that test against another."""

    __slots__ = ("bounds", "inputs", "is_left", "is_stale", "test", "users", "value")

    def __init__(self, value: Value, inputs: list[_Node], known: Bounds | None = None) -> None:
        self.value = value
        self.inputs = inputs
        self.bounds = known
        self.test: Op | None = None
        self.is_left = False
        self.is_stale = True
        self.users: list[_Node] = []
        for node in inputs:
            node.users.append(self)


class Ranges:
    """`instructions` lists the scalar integer instructions that are understood, operands first."""

    __slots__ = ("_current", "_equations", "_nodes", "instructions")

    def __init__(self, dominators: Dominators) -> None:
        self.instructions: list[Value] = []
        self._nodes: dict[Value, _Node] = {}
        self._current: dict[Value, _Node] = {}  # The names that tests have given, on this path.
        self._equations: list[_Node] = []
        self._build(dominators)
        self._solve()
        for node in self._equations:  # Break the cycles, as the collector is off.
            for input in node.inputs:
                input.users = []
            if node.value.op is PARAM:
                node.inputs = []

    def of(self, value: Value) -> Bounds | None:
        """Bound a scalar integer where it is defined. None means that it never is."""
        return self._node(value).bounds

    def of_operands(self, instruction: Value) -> list[Bounds]:
        """Bound the operands of one of the `instructions`, where it uses them."""
        inputs = self._nodes[instruction].inputs
        return [node.bounds or bounds.anything(node.value.type) for node in inputs]

    def _node(self, value: Value) -> _Node:
        node = self._nodes.get(value)
        if node is None:
            type = value.type
            known = bounds.exactly(type, value.aux) if value.op is CONST else bounds.anything(type)
            node = self._nodes[value] = _Node(value, [], known)
        return node

    def _name(self, value: Value) -> _Node:
        return self._current.get(value) or self._node(value)

    def _build(self, dominators: Dominators) -> None:
        for block in dominators.preorder[1:]:
            for param in block.params:
                if _is_scalar_integer(param) and len(block.preds) <= _MOST_EDGES:
                    self._nodes[param] = _Node(param, [])
        # For each block on the path from the entry: the names that its test has hidden.
        path: list[list[_Node]] = []
        for block in dominators.preorder:
            while len(path) > dominators.depth[block.id]:
                self._restore(path.pop())
            path.append(self._pass_tests(block.preds[0]) if len(block.preds) == 1 else [])
            self._add_block(block)
            for edge in block.succs:
                if edge.args and len(edge.target.preds) <= _MOST_EDGES:
                    self._add_arguments(edge)

    def _add_block(self, block: Block) -> None:
        if block.preds and len(block.preds) <= _MOST_EDGES:
            self._equations += [self._nodes[p] for p in block.params if _is_scalar_integer(p)]
        value = block.first
        while value is not None:
            if value.op in bounds.UNDERSTOOD and _is_scalar_integer(value.args[-1]):
                node = self._nodes[value] = _Node(value, [self._name(arg) for arg in value.args])
                self._equations.append(node)
                self.instructions.append(value)
            value = value.next

    def _add_arguments(self, edge: Edge) -> None:
        hidden = self._pass_tests(edge)
        for param, arg in zip(edge.target.params, edge.args, strict=True):
            if _is_scalar_integer(param):
                node, input = self._nodes[param], self._name(arg)
                node.inputs.append(input)
                input.users.append(node)
        self._restore(hidden)

    def _pass_tests(self, edge: Edge) -> list[_Node]:
        """Rename the values that have been tested along an edge. Return their old names."""
        hidden = []
        for test, left, right in _tests(edge):
            names = [self._name(left), self._name(right)]
            for is_left in (True, False):
                name, other = names if is_left else reversed(names)
                if name.value.id >= 0:
                    node = self._current[name.value] = _Node(name.value, [name, other])
                    node.test, node.is_left = test, is_left
                    self._equations.append(node)
                    hidden.append(name)
        return hidden

    def _restore(self, hidden: list[_Node]) -> None:
        for name in reversed(hidden):
            self._current[name.value] = name

    def _solve(self) -> None:
        widened: list[_Node] = []
        for sweep in range(_MOST_SWEEPS):
            for node in self._equations:
                if node.is_stale:
                    old, new = node.bounds, _evaluate(node)
                    if old is not None and node.test is None and node.value.op is PARAM:
                        new = bounds.join(old, new or old)
                        if sweep >= _PATIENT_SWEEPS and new.parts() != old.parts():
                            new = bounds.widen(old, new)
                            widened.append(node)
                    _update(node, new)
            if not any(node.is_stale for node in self._equations):
                break
        else:
            widened = [n for n in self._equations if n.test is None and n.value.op is PARAM]
            for node in widened:
                _update(node, bounds.anything(node.value.type))
            self._descend(skipping_params=True)
        for node in widened:
            node.is_stale = True
        self._descend(skipping_params=False)

    def _descend(self, skipping_params: bool) -> None:
        """Once all bounds are true, whatever follows from them is true as well."""
        for node in self._equations:
            if node.is_stale and not (skipping_params and node.value.op is PARAM and not node.test):
                _update(node, _evaluate(node))


def _evaluate(node: _Node) -> Bounds | None:
    value = node.value
    known = [input.bounds for input in node.inputs if input.bounds is not None]
    if node.test is None and value.op is PARAM:
        result = None
        for arg in known:
            result = arg if result is None else bounds.join(result, arg)
        return result
    if len(known) < len(node.inputs):
        return None
    if node.test is not None:
        return bounds.assume(known[0], node.test, known[1], node.is_left)
    return bounds.apply(value.op, value.type, value.flags, known)


def _update(node: _Node, new: Bounds | None) -> None:
    old, node.bounds, node.is_stale = node.bounds, new, False
    if old is not new and (old is None or new is None or old.parts() != new.parts()):
        for user in node.users:
            user.is_stale = True


def _tests(edge: Edge) -> list[tuple[Op, Value, Value]]:
    """List comparisons of integers that hold along an edge."""
    branch = edge.source.terminator
    if branch.op is not ops.BRANCH:
        return []
    found = []
    conditions = [(branch.args[0], edge is edge.source.succs[0])]
    for condition, holds in conditions:
        op, args = condition.op, condition.args
        if op.shape == "int_compare" and args[0].type.is_int:
            found.append((op, args[0], args[1]) if holds else (ops.NEGATED[op], args[1], args[0]))
        elif len(conditions) < _MOST_CONDITIONS:
            if op is (ops.AND if holds else ops.OR):
                conditions += [(arg, holds) for arg in args]
            elif op is ops.XOR and args[1] is TRUE:
                conditions.append((args[0], not holds))
    return found


def _is_scalar_integer(value: Value) -> bool:
    return value.type.is_int and not value.type.is_vector
