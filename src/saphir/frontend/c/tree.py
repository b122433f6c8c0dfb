"""The typed syntax tree, which the checker builds and the lowering reads.

Every conversion is an explicit `Cast`, and the decay of an array or a function is an `AddressOf`.
Reading an lvalue needs no node: an operand is read unless its parent asks for its place.
"""

from __future__ import annotations

from saphir.frontend.c.entities import Addressable, Function, Label, Object, Region
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.types import CType, Field


class Expr:
    """`token` is where errors point. Only the type of an lvalue has qualifiers."""

    __slots__ = ("token", "type")

    type: CType
    token: Token

    def is_lvalue(self) -> bool:
        return False


class Constant(Expr):
    """An integer or an address with its mathematical value, or a float with its bit pattern."""

    __slots__ = ("value",)

    def __init__(self, type: CType, token: Token, value: int) -> None:
        self.type, self.token, self.value = type, token, value


class StringLiteral(Expr):
    __slots__ = ("data",)

    def __init__(self, type: CType, token: Token, data: bytes) -> None:
        self.type, self.token = type, token
        self.data = data  # Without the terminator.

    def is_lvalue(self) -> bool:
        return True


class Name(Expr):
    __slots__ = ("entity",)

    def __init__(self, type: CType, token: Token, entity: Addressable) -> None:
        self.type, self.token, self.entity = type, token, entity

    def is_lvalue(self) -> bool:
        return True


class CompoundLiteral(Expr):
    __slots__ = ("object",)

    def __init__(self, type: CType, token: Token, object: Object) -> None:
        self.type, self.token, self.object = type, token, object

    def is_lvalue(self) -> bool:
        return True


class Dereference(Expr):
    __slots__ = ("pointer",)

    def __init__(self, type: CType, token: Token, pointer: Expr) -> None:
        self.type, self.token, self.pointer = type, token, pointer

    def is_lvalue(self) -> bool:
        return True


class Member(Expr):
    __slots__ = ("base", "field")

    def __init__(self, type: CType, token: Token, base: Expr, field: Field) -> None:
        self.type, self.token, self.base, self.field = type, token, base, field

    def is_lvalue(self) -> bool:
        return self.base.is_lvalue()


class AddressOf(Expr):
    __slots__ = ("operand",)

    def __init__(self, type: CType, token: Token, operand: Expr) -> None:
        self.type, self.token, self.operand = type, token, operand


class LabelAddress(Expr):
    __slots__ = ("label",)

    def __init__(self, type: CType, token: Token, label: Label) -> None:
        self.type, self.token, self.label = type, token, label


class Cast(Expr):
    __slots__ = ("operand",)

    def __init__(self, type: CType, token: Token, operand: Expr) -> None:
        self.type, self.token, self.operand = type, token, operand


class Unary(Expr):
    """`-` or `~`."""

    __slots__ = ("operand", "operator")

    def __init__(self, type: CType, token: Token, operator: str, operand: Expr) -> None:
        self.type, self.token, self.operator, self.operand = type, token, operator, operand


class Not(Expr):
    __slots__ = ("operand",)

    def __init__(self, type: CType, token: Token, operand: Expr) -> None:
        self.type, self.token, self.operand = type, token, operand


class Binary(Expr):
    """Arithmetic on two operands of the result's type. That goes for a shift's count too."""

    __slots__ = ("left", "operator", "right")

    def __init__(self, type: CType, token: Token, operator: str, left: Expr, right: Expr) -> None:
        self.type, self.token = type, token
        self.operator, self.left, self.right = operator, left, right


class Comparison(Expr):
    """Compares two pointers, or two numbers of one type."""

    __slots__ = ("left", "operator", "right")

    def __init__(self, type: CType, token: Token, operator: str, left: Expr, right: Expr) -> None:
        self.type, self.token = type, token
        self.operator, self.left, self.right = operator, left, right


class Logical(Expr):
    """A whole run of `&&`, or of `||`."""

    __slots__ = ("operands", "operator")

    def __init__(self, type: CType, token: Token, operator: str, operands: list[Expr]) -> None:
        self.type, self.token, self.operator, self.operands = type, token, operator, operands


class PointerOffset(Expr):
    """`pointer + index` or `pointer - index`. The index is 64 bits wide."""

    __slots__ = ("index", "operator", "pointer")

    def __init__(
        self, type: CType, token: Token, operator: str, pointer: Expr, index: Expr
    ) -> None:
        self.type, self.token = type, token
        self.operator, self.pointer, self.index = operator, pointer, index


class PointerDifference(Expr):
    __slots__ = ("left", "right")

    def __init__(self, type: CType, token: Token, left: Expr, right: Expr) -> None:
        self.type, self.token, self.left, self.right = type, token, left, right


class Conditional(Expr):
    """GNU's `a ?: b` has no `if_true`."""

    __slots__ = ("condition", "if_false", "if_true")

    def __init__(
        self, type: CType, token: Token, condition: Expr, if_true: Expr | None, if_false: Expr
    ) -> None:
        self.type, self.token = type, token
        self.condition, self.if_true, self.if_false = condition, if_true, if_false


class Assign(Expr):
    __slots__ = ("target", "value")

    def __init__(self, type: CType, token: Token, target: Expr, value: Expr) -> None:
        self.type, self.token, self.target, self.value = type, token, target, value


class Update(Expr):
    """A compound assignment, `++` or `--`. Arithmetic is done in the type of `operand`."""

    __slots__ = ("is_postfix", "operand", "operator", "target")

    def __init__(
        self, token: Token, operator: str, target: Expr, operand: Expr, is_postfix: bool
    ) -> None:
        self.type, self.token, self.is_postfix = target.type.plain, token, is_postfix
        self.operator, self.target, self.operand = operator, target, operand


class Rewrite(Expr):
    """A compound assignment that is no single instruction: a complex or an atomic one.

    It reads `target` into `old`, and stores `value`, which is computed from that. An atomic one
    repeats this until no other thread has come between.
    """

    __slots__ = ("is_postfix", "old", "target", "value")

    def __init__(
        self, token: Token, target: Expr, old: Object, value: Expr, is_postfix: bool
    ) -> None:
        self.type, self.token, self.is_postfix = target.type.plain, token, is_postfix
        self.target, self.old, self.value = target, old, value


class Parts(Expr):
    """A complex number or a vector, put together from scalars."""

    __slots__ = ("items",)

    def __init__(self, type: CType, token: Token, items: list[Expr]) -> None:
        self.type, self.token, self.items = type, token, items


class Lane(Expr):
    """A subscripted vector. The index is 64 bits wide."""

    __slots__ = ("index", "vector")

    def __init__(self, type: CType, token: Token, vector: Expr, index: Expr) -> None:
        self.type, self.token, self.vector, self.index = type, token, vector, index

    def is_lvalue(self) -> bool:
        return self.vector.is_lvalue()


class Query(Expr):
    """A builtin that may learn more once its function is inlined: see `lowering/queries.py`.

    Nothing evaluates its `args`. Where C needs a constant at once, the answer is `unknown`.
    """

    __slots__ = ("args", "name", "unknown")

    def __init__(
        self, type: CType, token: Token, name: str, args: list[Expr], unknown: int
    ) -> None:
        self.type, self.token = type, token
        self.name, self.args, self.unknown = name, args, unknown


class Comma(Expr):
    """Evaluates `effects` in order, and then `last`."""

    __slots__ = ("effects", "last")

    def __init__(self, token: Token, effects: list[Expr], last: Expr) -> None:
        self.type, self.token, self.effects, self.last = last.type.plain, token, effects, last


class Call(Expr):
    """`callee` is a pointer to a function."""

    __slots__ = ("args", "callee")

    def __init__(self, type: CType, token: Token, callee: Expr, args: list[Expr]) -> None:
        self.type, self.token, self.callee, self.args = type, token, callee, args


class Intrinsic(Expr):
    """A builtin that becomes instructions. `lowering/intrinsics.py` has the names."""

    __slots__ = ("args", "name")

    def __init__(self, type: CType, token: Token, name: str, args: list[Expr]) -> None:
        self.type, self.token, self.name, self.args = type, token, name, args


class StatementExpr(Expr):
    """GNU's `({ ...; result; })`. `result` is evaluated inside the scope of `body`."""

    __slots__ = ("body", "result")

    def __init__(self, type: CType, token: Token, body: Compound, result: Expr | None) -> None:
        self.type, self.token, self.body, self.result = type, token, body, result


def without_casts(expr: Expr) -> Expr:
    while isinstance(expr, Cast):
        expr = expr.operand
    return expr


def is_bit_field(expr: Expr) -> bool:
    return isinstance(expr, Member) and bool(expr.field.parts)


def callee_of(call: Call) -> Function | None:
    """Return the function that a call names, unless it goes through a pointer."""
    name = call.callee.operand if isinstance(call.callee, AddressOf) else None
    entity = name.entity if isinstance(name, Name) else None
    return entity if isinstance(entity, Function) else None


class Piece:
    """One step of an initializer: store `value` at `offset` in the object.

    A string fills `size` bytes. For a bit-field, `offset` is that of the record around it.
    """

    __slots__ = ("bit_field", "offset", "size", "value")

    def __init__(self, offset: int, size: int, value: Expr, bit_field: Field | None) -> None:
        self.offset, self.size, self.value, self.bit_field = offset, size, value, bit_field


class Statement:
    __slots__ = ("token",)

    token: Token


class Compound(Statement):
    """Its declarations lead from the region `outer` to `inner`, which it leaves at its end."""

    __slots__ = ("inner", "items", "outer")

    def __init__(
        self,
        token: Token,
        items: list[Statement],
        outer: Region | None = None,
        inner: Region | None = None,
    ) -> None:
        self.token, self.items, self.outer, self.inner = token, items, outer, inner


class Evaluate(Statement):
    __slots__ = ("expr",)

    def __init__(self, expr: Expr) -> None:
        self.token, self.expr = expr.token, expr


class Initialize(Statement):
    __slots__ = ("object",)

    def __init__(self, object: Object) -> None:
        self.token, self.object = object.token, object


class Allocate(Statement):
    """Makes room for a variable-length array, at the start of its region."""

    __slots__ = ("object", "region")

    def __init__(self, object: Object, region: Region) -> None:
        self.token, self.object, self.region = object.token, object, region


class If(Statement):
    """A whole chain of `else if`."""

    __slots__ = ("arms", "otherwise")

    def __init__(
        self, token: Token, arms: list[tuple[Expr, Statement]], otherwise: Statement | None
    ) -> None:
        self.token, self.arms, self.otherwise = token, arms, otherwise


class Loop(Statement):
    """`while`, `for` or `do`. `token` is the keyword."""

    __slots__ = ("body", "condition", "exit", "next", "reductions", "step", "tests_first")

    def __init__(self, token: Token, exit: Label, next: Label) -> None:
        self.token, self.exit, self.next = token, exit, next
        self.tests_first = token.text != "do"
        self.reductions: list[Object] = []  # Those of its `#pragma omp simd`.
        self.condition: Expr | None = None
        self.step: Expr | None = None
        self.body: Statement = Compound(token, [])


class Switch(Statement):
    __slots__ = ("body", "cases", "default", "exit", "value")

    def __init__(self, token: Token, value: Expr, exit: Label) -> None:
        self.token, self.value, self.exit = token, value, exit
        self.cases: list[tuple[int, int, Label]] = []  # (lowest, highest, where to go)
        self.default: Label | None = None
        self.body: Statement = Compound(token, [])


class Target(Statement):
    """Where a named label, a `case` or a `default` stands."""

    __slots__ = ("label",)

    def __init__(self, token: Token, label: Label) -> None:
        self.token, self.label = token, label


class Goto(Statement):
    """`goto`, `break` or `continue`, from inside `region`."""

    __slots__ = ("label", "region")

    def __init__(self, token: Token, label: Label, region: Region | None) -> None:
        self.token, self.label, self.region = token, label, region


class ComputedGoto(Statement):
    __slots__ = ("address", "region")

    def __init__(self, token: Token, address: Expr, region: Region | None) -> None:
        self.token, self.address, self.region = token, address, region


class Return(Statement):
    __slots__ = ("region", "value")

    def __init__(self, token: Token, value: Expr | None, region: Region | None = None) -> None:
        self.token, self.value, self.region = token, value, region


class Directive(Statement):
    """An OpenMP construct. `openmp/constructs.py` has the kinds."""

    __slots__ = ()


class InlineAssembly(Statement):
    """`operands` has each constraint, as `ir.assembly` spells it, with its expression.

    The template names operands and labels by their numbers.
    """

    __slots__ = ("clobbers", "is_volatile", "jumps", "operands", "template")

    def __init__(self, token: Token, template: str, is_volatile: bool) -> None:
        self.token, self.template, self.is_volatile = token, template, is_volatile
        self.operands: list[tuple[str, Expr]] = []
        self.clobbers: list[str] = []
        self.jumps: list[Goto] = []
