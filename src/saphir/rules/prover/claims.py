"""What it takes for a rule to be right at one typing: its result must refine its pattern.

The guards and the result are the very Python that the matcher's generator writes, run on terms.
Run on integers instead, the same code tests one case against `ir/semantics.py`.
"""

from __future__ import annotations

from functools import cache
from types import CodeType
from typing import Any, NamedTuple

from saphir.ir import floats, ops
from saphir.ir.ops import Op
from saphir.ir.types import SCALARS, Type
from saphir.rules.prover.opcodes import is_finite, is_valid, meaning, same_float
from saphir.rules.prover.terms import Number, explore, negate, variable
from saphir.rules.prover.typings import Typing, name_of, signatures
from saphir.rules.reader import Node, Rule
from saphir.rules.scope import Scope, is_literal
from saphir.rules.simplification import Simplification

_NAMES: dict[str, object] = {
    **{op.name.upper(): op for op in ops.ALL},
    **{name.upper(): type for name, type in SCALARS.items()},
    **{name: getattr(ops, name) for name in ("NSW", "NUW", "IN_RANGE", "REASSOC", "FINITE")},
    "from_float": floats.from_float,
}
_FLAGS = {name: flag for flag, name in ops.FLAG_NAMES.items()}
# These give floats bit for bit. Any other opcode may give any NaN.
_EXACT = (ops.SELECT, ops.BITCAST, ops.FMIN, ops.FMAX, ops.FNEG, ops.FABS)


class _Value(NamedTuple):
    type: Type
    aux: Number


class Claim:
    """`inputs` gives a pattern to each name of the rule. A name that it lacks is unknown.

    `applies` is the condition that the rule fires on a pattern that is defined. `faults` gives
    the condition for each way to be wrong, and `failure` is that one of them holds.
    """

    def __init__(self, rule: Rule, typing: Typing, inputs: dict[str, int] | None = None) -> None:
        self.rule, self.typing = rule, typing
        self.unknowns: dict[str, Type] = {}
        self.faults: dict[str, Number] = {}
        self._inputs = inputs or {}
        self._scope = Scope(rule)
        self._names = _NAMES | {
            "b": self,
            "const": lambda type, pattern: _Value(type, pattern & type.mask),
            "evaluate": self._fold,
            "is_defined": lambda *operation: meaning(*operation)[1],
            # If no bit outside a mask can be set, then none is.
            "possible_ones": lambda value: value.aux,
        }
        self._fires: Number = 1
        self._defined: Number = 1

        self.before = self._match(rule.pattern, "v")
        for guard in rule.guards:
            self._require(self._scope.guard(guard))
        self.applies = self._fires & self._defined
        statement = Simplification().result(rule.result, self._scope)[0]
        self.after = self._run(statement.removeprefix("return "))
        if self.after.type is self.before.type:
            self._fault("the result differs", self.applies & negate(self._agree()))
        else:
            self._fault("the result has another type", self._fires)
        self.failure: Number = 0
        for condition in self.faults.values():
            self.failure |= condition

    def emit(
        self, op: Op, type: Type, args: list[_Value], aux: None = None, flags: int = 0
    ) -> _Value:
        """Stand in for the builder."""
        if (type, *[arg.type for arg in args]) not in signatures(op, flags):
            self._fault(f"the new {op} is ill-typed", self._fires)
            return _Value(type, 0)
        granted = sum([_FLAGS.get(name, 0) for name in self.rule.pattern.flags])
        if flags & ops.LICENCES & ~granted:
            self._fault(f"the new {op} has a licence that the pattern lacks", self._fires)
        value, defined = meaning(op, type, args[-1].type, [arg.aux for arg in args], flags)
        defined &= _finite_if_licensed(flags, [*args, _Value(type, value)])
        self._fault(f"the new {op} is undefined", self.applies & negate(defined))
        return _Value(type, value)

    def _match(self, node: Node, path: str) -> _Value:
        type, name, scope = self.typing[node], name_of(node), self._scope
        self._names[path] = _Value(type, 0)
        pattern: Number
        if is_literal(node):
            pattern = self._run(scope.number(Node(node.head, [], True), f"{path}.type"))
        elif node.is_leaf:
            unknown = name or f"_{path[1:]}"
            self.unknowns[unknown] = type
            pattern = self._inputs.get(unknown, variable(unknown, type.bits))
            self._fires &= is_valid(type, pattern)
        else:
            args = [self._match(arg, f"{path}{n}") for n, arg in enumerate(node.args)]
            flags = 0 if node.flags == ["plain"] else self._run(scope.flags(node))
            patterns = [arg.aux for arg in args]
            pattern, defined = meaning(scope.opcode(node), type, args[-1].type, patterns, flags)
            self._defined &= defined & _finite_if_licensed(flags, [*args, _Value(type, pattern)])
        if name:
            first = scope.values.setdefault(name, path)
            if first != path:
                self._fires &= self._run(first).aux == pattern
        for annotation in node.types:
            if annotation.isupper():
                scope.types.setdefault(annotation, f"{path}.type")
        self._names[path] = value = _Value(type, pattern)
        return value

    def _require(self, guard: str) -> None:
        self._fires &= explore(lambda: self._run(guard) != 0)[0]

    def _agree(self) -> Any:
        type, before, after = self.before.type, self.before.aux, self.after.aux
        root = self.rule.pattern
        if not type.is_float:
            return before == after
        agree = same_float(type, before, after) if _may_be_any_nan(root) else before == after
        if "finite" in root.flags:
            agree |= (before | after) & type.mask >> 1 == 0
        return agree

    def _run(self, code: str) -> Any:
        return eval(_compile(code), self._names)

    def _fold(self, op: Op, *operation: Any) -> Number:
        """The compiler computes these, even where the pattern is undefined."""
        value, defined = meaning(op, *operation)
        self._fault(f"the constant {op} is undefined", self._fires & negate(defined))
        return value

    def _fault(self, description: str, condition: Number) -> None:
        self.faults[description] = self.faults.get(description, 0) | condition


@cache
def _compile(code: str) -> CodeType:
    return compile(code, "<rule>", "eval")


def _finite_if_licensed(flags: int, values: list[_Value]) -> Number:
    condition: Number = 1
    for value in values:
        if flags & ops.FINITE and value.type.is_float:
            condition &= is_finite(value.type, value.aux)
    return condition


def _may_be_any_nan(node: Node) -> bool:
    if node.is_leaf:
        return False
    op = ops.BY_NAME[node.head]
    return _may_be_any_nan(node.args[0]) if op is ops.FNEG else op not in _EXACT
