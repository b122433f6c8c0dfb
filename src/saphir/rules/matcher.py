"""Generates the Python that matches left-hand sides. A dialect supplies the right-hand sides.

Each pattern becomes a list of tests on variables that are named by their path from the root `v`:
`v0` is its first operand, and `v01` the second operand of that. The lists are merged into a tree
of nested `if`s for each opcode, so that a test which several rules share is made once.

    (add x 0) => x                  if v1.op is CONST:
    (add (sub 0 x) #c) => ...           if v1.aux == 0:
                                            return v0
                                        if v0.op is SUB:
                                            ...

The first rule that matches wins, so a rule passes earlier ones only if none can match with it.
"""

from __future__ import annotations

import re
from itertools import product

from saphir.ir import ops
from saphir.ir.types import SCALARS
from saphir.rules.reader import Node, Rule
from saphir.rules.scope import Scope, concrete_type, is_constant, is_literal

_TYPE_CLASSES = {
    "int": "{}.is_int",
    "float": "{}.is_float",
    "pointer": "{}.is_pointer",
    "vector": "{}.is_vector",
    "scalar": "not {}.is_vector",
}

# What generated code may name without its dialect asking for it.
_NAMES = {
    "saphir.analysis.bits": ["possible_ones"],
    "saphir.ir.floats": ["from_float"],
    "saphir.ir.graph": ["Value", "const"],
    "saphir.ir.ops": ["IN_RANGE", "NSW", "NUW", "Op", *[op.name.upper() for op in ops.ALL]],
    "saphir.ir.types": ["vector", *[name.upper() for name in SCALARS]],
    "saphir.ir.semantics": ["evaluate"],
    "saphir.rules.guards": ["is_defined"],
}


class Dialect:
    """What a set of rules is for.

    The generated module has `MATCHERS`, which maps an opcode to a function of the instruction `v`
    and of `parameters`. The function returns what `result` says, or None if no rule matches.
    """

    def __init__(self) -> None:
        self.parameters: list[tuple[str, str]] = []  # (name, type)
        self.returns = "Value"
        self.names: dict[str, list[str]] = {}  # More to import where it is used, by module.
        self.scalars_only = False  # No matcher is ever called on a vector.

    def result(self, node: Node, scope: Scope) -> list[str]:
        """Return the statements that apply a rule. The last one is a `return`."""
        raise NotImplementedError

    def guard(self, node: Node, scope: Scope) -> str:
        """Return the condition for a guard. Override this to add predicates."""
        return scope.guard(node)

    def may_look_into(self, variable: str, node: Node) -> str | None:
        """Return a further condition on an instruction that is matched below the root."""
        return None


def generate(rules: list[Rule], dialect: Dialect, source_name: str) -> str:
    """Return the text of the module that applies `rules`."""
    trees: dict[str, _Branch] = {}
    for rule in rules:
        root = Scope(rule).opcode(rule.pattern).name
        tree = trees.setdefault(root, _Branch(_Test("")))
        seen = []
        for pattern in _operand_orders(rule.pattern):
            match = _Match(rule, pattern, dialect)
            conditions = {test.code for test in match.tests}
            if conditions not in seen:
                seen.append(conditions)
                tree.add(match)

    parameters = [("v", "Value"), *dialect.parameters]
    declared = ", ".join([f"{name}: {type}" for name, type in parameters])
    lines = []
    for name, tree in trees.items():
        lines += ["", "", f"def _{name}({declared}) -> {dialect.returns} | None:"]
        tree.write(lines, "    ", {"v"})
        if tree.children[-1].match is None:
            lines.append("    return None")
    callable = (
        f"Callable[[{', '.join([type for _, type in parameters])}], {dialect.returns} | None]"
    )
    lines += ["", "", f"MATCHERS: dict[Op, {callable}] = {{"]
    lines += [f"    {name.upper()}: _{name}," for name in trees]
    lines.append("}")
    return "\n".join([*_header(lines, dialect, source_name), *lines, ""])


def _header(body: list[str], dialect: Dialect, source_name: str) -> list[str]:
    used = {word for line in body for word in re.findall(r"(?<![.\w])\w+", line.split("# ")[0])}
    lines = [
        f'"""Generated from {source_name} by `python -m saphir.rules`. Do not edit."""',
        "",
        "from __future__ import annotations",
        "",
    ]
    for module in sorted({*_NAMES, *dialect.names}):
        names = used.intersection(_NAMES.get(module, []) + dialect.names.get(module, []))
        if names:
            lines.append(f"from {module} import {', '.join(sorted(names))}")
    checking = ["if TYPE_CHECKING:", "    from collections.abc import Callable"]
    return [*lines, "", "TYPE_CHECKING = False", *checking]


def _operand_orders(node: Node) -> list[Node]:
    """List the pattern with its commutative operands every way round. Constants stay right."""
    if node.is_leaf:
        return [node]
    orders = [list(args) for args in product(*map(_operand_orders, node.args))]
    op = ops.BY_NAME.get(node.head)
    if op is not None and op.commutative and not (node.args and is_constant(node.args[-1])):
        orders += [args[::-1] for args in orders]
    variants = []
    for args in orders:
        variant = Node(node.head, args, False)
        variant.name, variant.flags = node.name, node.flags
        variant.once, variant.types = node.once, node.types
        variants.append(variant)
    return variants


class _Test:
    """Two tests of one `subject` with different code cannot both hold."""

    def __init__(self, code: str, subject: str = "") -> None:
        self.code = code
        self.subject = subject


class _Match:
    """The tests for one rule with its operands in one order, and what to do if they all hold."""

    def __init__(self, rule: Rule, pattern: Node, dialect: Dialect) -> None:
        self.scope = Scope(rule)
        self.dialect = dialect
        self.tests: list[_Test] = []
        # Tests that few rules share go after those of the pattern's shape.
        self.details: list[_Test] = []
        queue = [(pattern, "v")]
        for node, variable in queue:
            self._visit(node, variable)
            # From the right, where the constants are, since they rule out the most.
            queue += reversed([(arg, f"{variable}{i}") for i, arg in enumerate(node.args)])
        self.tests += self.details
        self.tests += [_Test(dialect.guard(guard, self.scope)) for guard in rule.guards]
        self.statements = dialect.result(rule.result, self.scope)
        self.statements[-1] += f"  # {rule.text}"
        self.facts = {test.subject: test.code for test in self.tests if test.subject}

    def excludes(self, other: _Match) -> bool:
        return any(other.facts.get(subject, code) != code for subject, code in self.facts.items())

    def _visit(self, node: Node, variable: str) -> None:
        if not node.is_leaf:
            self._instruction(node, variable)
        elif is_constant(node):
            self._constant(node, variable)
        name = node.head if node.is_leaf and not is_literal(node) else node.name
        if name in self.scope.values:
            first, second = sorted([variable, self.scope.values[name]])
            self.details.insert(0, _Test(f"{first} is {second}"))
        elif name not in ("", "_"):
            self.scope.values[name] = variable
        if node.once:
            self.details.append(_Test(f"{variable}.has_one_use()"))
        for annotation in node.types:
            self._type(annotation, f"{variable}.type")

    def _instruction(self, node: Node, variable: str) -> None:
        op = self.scope.opcode(node)
        if variable != "v":
            self.tests.append(_Test(f"{variable}.op is {op.name.upper()}", f"{variable}.op"))
            self.scope.inner.append(variable)
            condition = self.dialect.may_look_into(variable, node)
            if condition is not None:
                self.details.append(_Test(condition))
        if node.flags == ["plain"]:
            self.details.append(_Test(f"not {variable}.flags"))
        elif node.flags:
            for flag in self.scope.flags(node).split(" | "):
                self.details.append(_Test(f"{variable}.flags & {flag}"))

    def _constant(self, node: Node, variable: str) -> None:
        self.tests.append(_Test(f"{variable}.op is CONST", f"{variable}.op"))
        type = f"{variable}.type"
        if is_literal(node):
            number = self.scope.number(Node(node.head, [], True), type)
            if self.dialect.scalars_only:
                self.details.insert(0, _Test(f"{variable}.aux == {number}"))
            else:
                self.details.insert(0, _Test(f"{variable} is const({type}, {number})"))
        elif not self.dialect.scalars_only:
            self.tests.append(_Test(f"not {type}.is_vector"))

    def _type(self, annotation: str, type: str) -> None:
        choices = [concrete_type(name) for name in annotation.split("/")]
        if annotation in _TYPE_CLASSES:
            self.details.append(_Test(_TYPE_CLASSES[annotation].format(type)))
        elif annotation in self.scope.types:
            self.details.append(_Test(f"{type} is {self.scope.types[annotation]}"))
        elif annotation.isupper():
            self.scope.types[annotation] = type
        elif None in choices:
            raise self.scope.error(f"'{annotation}' is not a type")
        else:
            code = " or ".join([f"{type} is {choice}" for choice in choices])
            self.details.append(_Test(code, type if len(choices) == 1 else ""))


class _Branch:
    """`if test:` and what is inside it, or with `match`, the statements of one rule."""

    def __init__(self, test: _Test, match: _Match | None = None) -> None:
        self.test = test
        self.match = match
        self.children: list[_Branch] = []
        self.below = [] if match is None else [match]

    def add(self, match: _Match) -> None:
        branch = self
        for test in [*match.tests, None]:
            if branch.children and branch.children[-1].match is not None:
                earlier = branch.children[-1].match.scope.rule
                raise match.scope.error(f"the rule is hidden by the one at {earlier.location}")
            if test is not None:
                branch = branch._child_for(test, match)
                branch.below.append(match)
        branch.children.append(_Branch(_Test(""), match))

    def _child_for(self, test: _Test, match: _Match) -> _Branch:
        for child in reversed(self.children):
            if child.test.code == test.code:
                return child
            if not all(match.excludes(other) for other in child.below):
                break
        self.children.append(_Branch(test))
        return self.children[-1]

    def write(self, lines: list[str], indent: str, loaded: set[str]) -> None:
        chain: list[_Test] = []  # The tests of the `if ... elif` that is open.
        for child in self.children:
            test = child.test
            statements = [] if child.match is None else child.match.statements
            loads = _loads(" ".join([test.code, *[s.split("# ")[0] for s in statements]]), loaded)
            lines += [indent + line for line in loads + statements]
            if statements:
                continue
            if loads or not test.subject or (chain and chain[0].subject != test.subject):
                chain = []
            if any(earlier.code == test.code for earlier in chain):
                chain = []
            lines.append(f"{indent}{'elif' if chain else 'if'} {test.code}:")
            chain.append(test)
            child.write(lines, indent + "    ", loaded.copy())


def _loads(code: str, loaded: set[str]) -> list[str]:
    """Return the assignments that `code` needs first, and note them in `loaded`."""
    lines = []
    for variable in re.findall(r"\bv\d+\b", code):
        for length in range(2, len(variable) + 1):
            path = variable[:length]
            if path not in loaded:
                loaded.add(path)
                lines.append(f"{path} = {path[:-1]}.args[{path[-1]}]")
    return lines
