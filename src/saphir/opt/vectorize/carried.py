"""How each variable gets from one iteration to the next.

last = b[i];                            a first-order recurrence: the vector, moved one lane
if (c) s += x;                          a reduction: s += c ? x : 0
s += x; b[i] = s;                       a scan, which also covers inductions of floats
if (c) j = i;                           a selection of the last iteration that assigns
if (x < m) m = x, j = i;                a selection of the iteration with the best key
"""

from __future__ import annotations

from saphir.analysis.scev import Recurrence
from saphir.ir import floats, ops
from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.ir.types import I1, I8, Type
from saphir.opt.vectorize import nodes
from saphir.opt.vectorize.nodes import NEVER, Node, Refusal, describe
from saphir.opt.vectorize.streams import Stream

# The low bits of these depend only on the low bits of their operands.
_WRAPPING = frozenset([ops.ADD, ops.MUL, ops.AND, ops.OR, ops.XOR])
_ROUNDING = frozenset([ops.FADD, ops.FMUL])
_MINIMA = frozenset([ops.SMIN, ops.UMIN, ops.FMIN])
_EXTREMES = nodes.ORDERED | {ops.FMIN, ops.FMAX}
_INVERSE_OF = {ops.SUB: ops.ADD, ops.FSUB: ops.FADD}

# For each comparison: whether it is strict, and the minimum and maximum that it orders for.
_ORDERS = {
    ops.SLT: (True, ops.SMIN, ops.SMAX),
    ops.SLE: (False, ops.SMIN, ops.SMAX),
    ops.ULT: (True, ops.UMIN, ops.UMAX),
    ops.ULE: (False, ops.UMIN, ops.UMAX),
    ops.FLT: (True, ops.FMIN, ops.FMAX),
    ops.FLE: (False, ops.FMIN, ops.FMAX),
}


class Variable:
    """A scalar that vector code must leave up to date. It enters an iteration as `current`, and
    leaves as `next`. It lives in a register, unless it has a `cell` of memory. A cell that the
    program may not have written is written only if it has changed."""

    __slots__ = ("cell", "current", "is_always_stored", "next", "type")

    def __init__(self, type: Type, current: Node, next: Node, cell: Stream | None = None) -> None:
        self.type = type
        self.current = current
        self.next = next
        self.cell = cell
        self.is_always_stored = True


class Selection:
    """Variables that keep the values of one iteration: the last one that assigns them or, given
    `better`, the one with the best key. Of equal keys the first wins if `is_strict`.

    The `kept` variables have their values among the node's operands, and the key's comes first.
    The values of the `counted` ones follow from the number of the iteration.
    """

    __slots__ = ("better", "counted", "is_strict", "kept")

    def __init__(self, better: Op | None, is_strict: bool) -> None:
        self.better = better
        self.is_strict = is_strict
        self.kept: list[Variable] = []
        self.counted: list[tuple[Variable, Recurrence]] = []


def identity(op: Op, type: Type) -> int:
    """Return the pattern that changes nothing under an opcode."""
    if op is ops.FMIN or op is ops.FMAX:
        return floats.infinity(type, op is ops.FMAX)
    if type.is_float:
        return floats.sign_bit(type) if op is ops.FADD else floats.from_int(type, 1)
    ones = type.mask
    patterns = {ops.MUL: 1, ops.AND: ones, ops.UMIN: ones, ops.SMIN: ones >> 1}
    return (ones >> 1) + 1 if op is ops.SMAX else patterns.get(op, 0)


def resolve_variables(variables: list[Variable], roots: list[Node]) -> list[Node]:
    """Replace the placeholders, and return the roots with those that update the variables."""
    classifier = _Classifier(variables, roots)
    for variable in variables:
        classifier.classify_key(variable)
    for variable in variables:
        classifier.classify(variable)
    updates, scans = classifier.updates, classifier.scans

    live = set(nodes.walk([*roots, *updates, *[scan.args[0] for scan in scans]]))
    for scan in scans:
        if scan not in live:
            scan.kind = nodes.REDUCTION
    for variable in variables:
        if variable.current in live:
            raise Refusal(f"{_name(variable)} is used while it holds an earlier iteration's value")
    return [*roots, *updates, *scans]


def _name(variable: Variable) -> str:
    origin = variable.next.origin
    return "a variable" if origin.op is ops.PARAM else f"the result of {describe(origin)}"


class _Classifier:
    __slots__ = ("_done", "_order", "_sources", "_variables", "scans", "updates")

    def __init__(self, variables: list[Variable], roots: list[Node]) -> None:
        self._variables = variables
        self._order = nodes.walk([*roots, *[variable.next for variable in variables]])
        # The placeholders that each node depends on.
        self._sources: dict[Node, frozenset[Node]] = {}
        for node in self._order:
            own = frozenset([node] if node.kind == nodes.CARRIED else [])
            self._sources[node] = own.union(*[self._sources[arg] for arg in node.args])
        for variable in variables:
            variable.next = variable.next.resolved()
        self._done: set[Variable] = set()
        self.updates: list[Node] = []
        self.scans: list[Node] = []

    def classify(self, variable: Variable) -> None:
        if variable in self._done:
            return
        current, next = variable.current, variable.next
        origin = next.origin
        if not self._needs(next, current):
            stored = _storable(next)
            previous = Node(nodes.PREVIOUS, stored.type, [stored], origin, variable)
            current.forward = _restored(previous, current.type)
            if variable.cell is None or variable.cell.is_store():
                self.updates.append(Node(nodes.LAST, stored.type, [stored], origin, variable))
            return
        assignment = self._assignment(variable)
        if assignment is not None:
            self._select(Selection(None, False), assignment[0], [(variable, assignment[1])], origin)
            return
        op, contribution = self._contribution(variable)
        stored = _storable(contribution)
        scan = Node(nodes.SCAN, stored.type, [stored], origin, variable, op, next.flags)
        current.forward = _restored(scan, current.type)
        self.scans.append(scan)

    def classify_key(self, key: Variable) -> None:
        """Take a minimum or maximum, with the variables that are assigned whenever it improves."""
        current, next = key.current, key.next
        if key in self._done:
            return
        if next.does(*_EXTREMES) and current in next.args:
            value = next.args[next.args[0] is current]
            order = (next.op, next.args[1] is current, value)
            is_exact = current.type.is_int or bool(next.flags & ops.FINITE)
        else:
            assignment = self._assignment(key, True)
            found = None if assignment is None else _ordering(assignment[0], current)
            if assignment is None or found is None or found[2] is not assignment[1]:
                return
            order, value, is_exact = found, found[2], False
        if self._needs(value, current):
            return
        if not is_exact and next.does(*_EXTREMES) and not order[1]:
            return  # A NaN would replace the key, and the next number would replace the NaN.

        members = [(key, value)]
        for other in self._variables:
            assignment = None if other is key or other in self._done else self._assignment(other)
            found = None if assignment is None else _ordering(assignment[0], current)
            if assignment is None or found is None or (found[0], found[2]) != (order[0], value):
                continue
            if found == order or (is_exact and len(members) == 1):
                order = found
                members.append((other, assignment[1]))
        if len(members) > 1 or not is_exact:
            self._select(Selection(order[0], order[1]), value, members, next.origin)

    def _needs(self, node: Node, placeholder: Node) -> bool:
        return placeholder in self._sources.get(node, ())

    def _chain(self, variable: Variable) -> list[Node]:
        """List what lies between a variable's old value and its new one."""
        wanted = {variable.next}
        chain = []
        for node in reversed(self._order):
            if node in wanted and node is not variable.current:
                chain.append(node)
                wanted.update([arg for arg in node.args if self._needs(arg, variable.current)])
        return chain[::-1]

    def _assignment(self, variable: Variable, is_key: bool = False) -> tuple[Node, Node] | None:
        """Write the new value as `mask ? value : old`, where only a key's mask needs the old."""
        current = variable.current
        forms = {current: (NEVER, current)}
        for node in self._chain(variable):
            if not node.does(ops.SELECT):
                if is_key and node.type is I1:
                    continue
                return None
            mask = node.args[0]
            if self._needs(mask, current) and not is_key:
                return None
            if any(self._needs(arg, current) and arg not in forms for arg in node.args[1:]):
                return None
            (if_a, a), (if_b, b) = [forms.get(arg, (nodes.ALWAYS, arg)) for arg in node.args[1:]]
            value = (
                b
                if if_a is NEVER
                else a
                if if_b is NEVER
                else nodes.select(mask, a, b, node.origin)
            )
            forms[node] = (nodes.select(mask, if_a, if_b, node.origin), value)
        return None if variable.next is current else forms.get(variable.next)

    def _select(
        self, selection: Selection, test: Node, members: list[tuple[Variable, Node]], origin: Value
    ) -> None:
        args = [test]
        for index, (variable, value) in enumerate(members):
            self._done.add(variable)
            if value.kind == nodes.INDUCTION and (index or selection.better is None):
                selection.counted.append((variable, value.aux))
            else:
                selection.kept.append(variable)
                args.append(_storable(value))
        self.updates.append(Node(nodes.SELECTION, test.type, args, origin, selection))

    def _contribution(self, variable: Variable) -> tuple[Op, Node]:
        """Write the new value as `old op contribution`, where that does not need the old."""
        current = variable.current
        chain = self._chain(variable)
        op = self._combining_opcode(variable, chain)
        sums: dict[Node, Node | None] = {current: None}
        for node in chain:
            origin, type = node.origin, node.type
            neutral = nodes.constant(type, identity(op, type))
            if node.op is ops.SELECT:
                a, b = [sums[arg] or neutral for arg in node.args[1:]]
                sums[node] = nodes.select(node.args[0], a, b, origin)
                continue
            (link,) = [arg for arg in node.args if arg in sums]
            so_far = sums[link]
            others = [arg for arg in node.args if arg is not link]
            if node.op in nodes.RESIZING:
                sums[node] = so_far and nodes.resize(so_far, type, False)
            elif node.op in _INVERSE_OF:
                sums[node] = nodes.binary(node.op, so_far or neutral, others[0], origin, node.flags)
            else:
                if node.op is ops.FMA:
                    others = [nodes.binary(ops.FMUL, others[0], others[1], origin, node.flags)]
                sums[node] = (
                    others[0]
                    if so_far is None
                    else nodes.binary(op, so_far, others[0], origin, node.flags)
                )
        result = sums[variable.next]
        assert result is not None
        return op, result

    def _combining_opcode(self, variable: Variable, chain: list[Node]) -> Op:
        current = variable.current
        opcodes: dict[Op, None] = {}
        is_resized, strict = False, None
        for node in chain:
            op = node.op
            linked = [self._needs(arg, current) for arg in node.args]
            if op is ops.SELECT and linked == [False, True, True]:
                continue
            if op in nodes.RESIZING and node.type.bits >= current.type.bits:
                is_resized = True
                continue
            if op is ops.FMA and linked == [False, False, True]:
                op = ops.FADD
            elif op in _INVERSE_OF and linked == [True, False]:
                op = _INVERSE_OF[op]
            elif node.kind != nodes.COMPUTE or sum(linked) > 1:
                op = ops.CONST
            if op in _ROUNDING and not node.flags & ops.REASSOC:
                strict = strict or node
            is_finite = op in _EXTREMES and (node.type.is_int or node.flags & ops.FINITE)
            if not (op in _WRAPPING or op in _ROUNDING or is_finite):
                raise Refusal(f"{describe(node.origin)} needs a value from the iteration before")
            opcodes[op] = None
        if len(opcodes) != 1 or (is_resized and not _WRAPPING.issuperset(opcodes)):
            raise Refusal(f"{_name(variable)} feeds the next iteration, and is not a reduction")
        if strict is not None:  # Only now is it known that the advice would help.
            raise Refusal(
                f"{describe(strict.origin)} would round differently in lanes; "
                "-fassociative-math or '#pragma omp simd reduction' allows that"
            )
        (op,) = opcodes
        if current.type is I1 and op not in _WRAPPING:
            raise Refusal("a truth value passes from one iteration to the next")
        return op


def _ordering(mask: Node, key: Node) -> tuple[Op, bool, Node] | None:
    """If a mask says that a value is better than `key`: by which opcode, whether strictly, and
    the value."""
    is_negated = nodes.is_negation(mask)
    test = mask.args[0] if is_negated else mask
    if not test.does(*_ORDERS) or key not in test.args:
        return None
    if is_negated and key.type.is_float and not test.flags & ops.FINITE:
        return None
    is_strict, least, greatest = _ORDERS[test.op]
    key_is_left = test.args[0] is key
    op = least if key_is_left == is_negated else greatest
    return op, is_strict != is_negated, test.args[key_is_left]


def improves(better: Op, is_strict: bool) -> tuple[Op, bool]:
    """Return the comparison that says that a value beats a key, and whether the key comes first."""
    test = next(op for op, order in _ORDERS.items() if order[0] == is_strict and better in order)
    return test, better not in _MINIMA


def _storable(node: Node) -> Node:
    """No mask is handed from one iteration to the next, so a truth value goes as a byte."""
    return nodes.resize(node, I8, False) if node.type is I1 else node


def _restored(node: Node, type: Type) -> Node:
    return nodes.compute(ops.TRUNC, I1, [node], node.origin) if type is I1 else node
