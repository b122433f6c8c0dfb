"""Follows control through a function, in one pass: what is reached, and what is not yet set.

Each approximation leans towards silence. Code counts as reached only if a way there is seen, and a
variable counts as set if any way sets it. Sets of variables are bit masks.
"""

from __future__ import annotations

from saphir.frontend.c import constants, tree, types
from saphir.frontend.c.checker.state import Body, Checker
from saphir.frontend.c.entities import Label, Object
from saphir.frontend.c.tree import Expr
from saphir.frontend.c.warnings.walk import (
    Node,
    as_written,
    descendants,
    parts,
    variable_of,
)
from saphir.frontend.c.words import words

_NEVER_RETURN = words("_Exit _exit _longjmp abort exit longjmp quick_exit siglongjmp")
_ALL = -1

# Whether a place is reached, and the variables that may be set there.
_State = tuple[bool, int]
_UNREACHED = (False, 0)


def follow(checker: Checker, body: Body, nodes: list[Node]) -> None:
    function = body.function
    assert function.definition is not None
    walker = _Walker(checker, body, _watched(body, nodes))
    for statement in function.definition.body:
        walker.visit(statement)
    is_exempt = function.name == "main" or body.type.result is types.VOID
    if walker.is_reached and not is_exempt and body.end is not None:
        message = f"control reaches the end of '{function.name}', which must return a value"
        checker.warn(message, body.end, "return-type")


def _watched(body: Body, nodes: list[Node]) -> list[Object]:
    """Return the scalars that start without a value, and that only assignments can give one."""
    escaped: set[Object | None] = set()
    for node in nodes:
        if isinstance(node, (tree.AddressOf, tree.InlineAssembly)):
            escaped.update(map(variable_of, parts(node)))
        callee = tree.callee_of(node) if isinstance(node, tree.Call) else None
        if callee and ("setjmp" in callee.name or "returns_twice" in callee.attributes):
            return []
    return [
        variable
        for variable in body.locals
        if variable.is_automatic
        and variable.initializer is None
        and variable.type.is_scalar
        and not (variable.type.qualifiers & types.VOLATILE or variable.register)
        and variable not in escaped
    ]


def _truth(condition: Expr) -> bool | None:
    known = constants.evaluate(condition) if condition.type.is_scalar else None
    if known is None:
        return None
    return known[0] is not None or constants.is_true(condition.type, known[1])


def _join(a: _State, b: _State) -> _State:
    return a[0] or b[0], a[1] | b[1]


class _Walker:
    def __init__(self, checker: Checker, body: Body, watched: list[Object]) -> None:
        self.checker = checker
        self.body = body
        self.bits = {variable: 1 << index for index, variable in enumerate(watched)}
        self.is_reached = True
        self.assigned = 0
        # One outcome of the last `if` comes straight here, and leaves these without a value.
        self.skipped = 0
        self.detours = 0  # Calls and choices so far: either may keep control from coming back.
        self.arrivals: dict[Label, _State] = {}

    def state(self) -> _State:
        return self.is_reached, self.assigned

    def resume(self, state: _State) -> None:
        self.is_reached, self.assigned = state
        self.skipped = 0

    def visit(self, node: Node) -> None:
        if isinstance(node, tree.Name):
            self.read(node)
        elif isinstance(node, tree.Constant):
            self.settle_doubt(node)
        elif isinstance(node, Expr):
            self.expression(node)
        else:
            self.statement(node)

    def visit_parts(self, node: Node) -> None:
        for part in parts(node):
            self.visit(part)

    def read(self, name: tree.Name) -> None:
        variable = name.entity
        if not isinstance(variable, Object) or not self.is_reached:
            return
        bit = self.bits.get(variable, 0)
        if bit & (self.skipped | ~self.assigned):
            how, option = ("is", "uninitialized")
            if bit & self.assigned:
                how, option = ("may be", "maybe-uninitialized")
            note = (f"'{variable.name}' is declared here", variable.token)
            message = f"'{variable.name}' {how} used uninitialized"
            self.checker.warn(message, name.token, option, [note])
            del self.bits[variable]

    def bit_of(self, target: Node) -> int:
        variable = variable_of(target)
        return 0 if variable is None else self.bits.get(variable, 0)

    def expression(self, node: Expr) -> None:
        if isinstance(node, tree.Assign) and isinstance(node.target, tree.Name):
            # `x = x` is a way to say that `x` needs no value.
            if variable_of(node.value) is not node.target.entity:
                self.visit(node.value)
            self.assigned |= self.bit_of(node.target)
            self.skipped &= ~self.bit_of(node.target)
        elif isinstance(node, tree.Binary):
            chain = [node]  # It may be far longer than recursion could follow.
            while isinstance(chain[-1].left, tree.Binary):
                chain.append(chain[-1].left)
            self.visit(chain[-1].left)
            for link in reversed(chain):
                self.visit(link.right)
                self.settle_doubt(link)
        elif isinstance(node, tree.Logical):
            self.resume(_join(*self.branch(node)))
        elif isinstance(node, tree.Conditional):
            self.choose([(node.condition, node.if_true)], node.if_false)
        elif not (node.type is types.VOID and isinstance(tree.without_casts(node), tree.Name)):
            self.visit_parts(node)
            if isinstance(node, tree.Call):
                self.call(node)
            elif isinstance(node, tree.Intrinsic) and node.name in ("trap", "unreachable"):
                self.resume(_UNREACHED)
            elif isinstance(node, tree.Update):
                self.settle_doubt(node)

    def settle_doubt(self, node: Expr) -> None:
        if self.is_reached and node.token in self.body.doubts:
            message, name = self.body.doubts.pop(node.token)
            self.checker.warn(message, node.token, name)

    def call(self, node: tree.Call) -> None:
        self.detours += 1
        callee = tree.callee_of(node)
        if callee is None:
            # A pointer's type does not tell whether its function returns.
            self.is_reached &= node.type is not types.VOID
        elif "noreturn" in callee.attributes or callee.symbol_name in _NEVER_RETURN:
            self.resume(_UNREACHED)

    def branch(self, condition: Expr) -> tuple[_State, _State]:
        """Return the states in which a condition holds and in which it does not."""
        if isinstance(condition, tree.Not):
            holds, fails = self.branch(condition.operand)
            return fails, holds
        if isinstance(condition, tree.Intrinsic) and condition.name == "expect":
            return self.branch(as_written(condition.args[0]))
        if isinstance(condition, tree.Logical):
            is_or = condition.operator == "||"
            decided: _State = _UNREACHED
            for operand in condition.operands:
                holds, fails = self.branch(operand)
                decided = _join(decided, holds if is_or else fails)
                self.resume(fails if is_or else holds)
            return (decided, self.state()) if is_or else (self.state(), decided)
        self.visit(condition)
        truth, state = _truth(condition), self.state()
        return _UNREACHED if truth is False else state, _UNREACHED if truth else state

    def choose(self, arms: list[tuple[Expr, Node | None]], otherwise: Node | None) -> None:
        after: _State = _UNREACHED
        skipped = 0
        for condition, arm in [*arms, (None, otherwise)]:
            holds, fails = (self.state(), _UNREACHED)
            if condition is not None:
                holds, fails = self.branch(condition)
            self.resume(holds)
            detours = self.detours
            if arm is not None:
                self.visit(arm)
            is_needless = arm is None and len(arms) > 1  # The conditions may cover everything.
            if self.is_reached and self.detours == detours and not is_needless:
                skipped |= ~self.assigned
            after = _join(after, self.state())
            self.resume(fails)
        self.resume(after)
        self.skipped = skipped
        self.detours += 1

    def arrive(self, label: Label, state: _State) -> None:
        self.arrivals[label] = _join(self.arrivals.get(label, _UNREACHED), state)

    def land(self, label: Label) -> None:
        self.resume(_join(self.state(), self.arrivals.get(label, _UNREACHED)))

    def statement(self, node: Node) -> None:
        if isinstance(node, tree.If):
            self.choose(list(node.arms), node.otherwise)
        elif isinstance(node, tree.Loop):
            self.loop(node)
        elif isinstance(node, tree.Switch):
            self.switch(node)
        elif isinstance(node, tree.Target):
            self.land(node.label)
            if node.label.name:  # A jump from further down may have set anything.
                self.resume((self.is_reached or node.label in self.body.addressed, _ALL))
        elif isinstance(node, tree.Goto):
            self.arrive(node.label, self.state())
            self.resume(_UNREACHED)
        else:
            self.visit_parts(node)
            if isinstance(node, (tree.Return, tree.ComputedGoto)):
                self.resume(_UNREACHED)
            elif isinstance(node, tree.InlineAssembly):
                for jump in node.jumps:
                    self.arrive(jump.label, self.state())

    def loop(self, node: tree.Loop) -> None:
        carried = self.set_by_earlier_rounds(node)
        if node.tests_first:
            self.test(node, carried)
        self.resume((self.is_reached, self.assigned | carried))
        self.visit(node.body)
        self.land(node.next)
        if node.step is not None:
            self.visit(node.step)
        if not node.tests_first:
            self.test(node, carried)
        self.resume(_UNREACHED)
        self.land(node.exit)

    def test(self, loop: tree.Loop, carried: int) -> None:
        if loop.condition is not None:
            self.resume((self.is_reached, self.assigned | carried))
            holds, fails = self.branch(loop.condition)
            self.arrive(loop.exit, fails)
            self.resume(holds)

    def set_by_earlier_rounds(self, loop: tree.Loop) -> int:
        """An update such as `sum = sum + x` does not count, since it needs a value already."""
        found = 0
        if all(bit & self.assigned for bit in self.bits.values()):
            return found
        inner = set()
        stores: list[Object] = []
        for node in descendants([loop]):
            if isinstance(node, tree.Loop):
                inner.add(node.next)
            elif isinstance(node, tree.Target) and node.label.name:
                return _ALL
            elif isinstance(node, tree.Assign) and (variable := variable_of(node.target)):
                value = tree.without_casts(node.value)
                left = tree.without_casts(value.left) if isinstance(value, tree.Binary) else None
                if left is None or variable_of(left) is not variable:
                    stores.append(variable)
        for variable in stores:
            if self.body.locals.get(variable) not in inner:  # Those start afresh each round.
                found |= self.bits.get(variable, 0)
        return found

    def switch(self, node: tree.Switch) -> None:
        self.visit(node.value)
        entry, value = self.state(), as_written(node.value)
        known = value.value if isinstance(value, tree.Constant) else None
        chosen = [label for low, high, label in node.cases if known is None or low <= known <= high]
        for label in chosen:
            self.arrive(label, entry)
        if node.default is not None and (known is None or not chosen):
            self.arrive(node.default, entry)
        elif not chosen or (known is None and _is_open_ended(value)):
            self.arrive(node.exit, entry)
        self.resume(_UNREACHED)
        self.visit(node.body)
        self.land(node.exit)


def _is_open_ended(value: Expr) -> bool:
    """The cases may well cover all of an enumeration, a truth value, or a few bits."""
    type = value.type.plain
    is_narrow = isinstance(value, (tree.Binary, tree.Comparison, tree.Not))
    is_narrow |= tree.is_bit_field(value)
    return type.underlying is type and type is not types.BOOL and not is_narrow
