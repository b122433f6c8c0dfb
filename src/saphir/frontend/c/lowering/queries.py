"""Answers `__builtin_constant_p`, `__builtin_object_size` and `__builtin_va_arg_pack`.

An inline function asks these about its caller's arguments, as all of `_FORTIFY_SOURCE` does. So
a call that has something to tell goes to a copy of the function, which is lowered knowing it:

    char b[4]; strcpy(b, s);     =>     strcpy.1(b, s), in which object_size(to) is 4

The answers come from the typed tree, which still knows the members that the IR has forgotten.
They see through the variables that keep their initial value.
"""

from __future__ import annotations

from saphir.frontend.c import constants, entities, tree, types
from saphir.frontend.c.entities import CallSite, Definition, Object
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.tree import Constant, Expr
from saphir.frontend.c.types import ArrayType, FunctionType, PointerType, RecordType
from saphir.ir.graph import Value, const
from saphir.support.diagnostics import CompileError

_DEEPEST_COPY = 4
_BUDGET = 200  # The nodes that one question may visit.
# The bits of a kind of `__builtin_object_size`.
_MEMBER = 1
_MINIMUM = 2
# The arguments whose product is the size of the result.
_ALLOCATORS = {"malloc": (0,), "calloc": (0, 1), "realloc": (1,), "aligned_alloc": (1,)}


def query(f: Lowering, expr: tree.Query) -> Value:
    if expr.name == "va_arg_pack" or (expr.name == "va_arg_pack_len" and f.site is None):
        message = "the arguments of '...' can only be passed on, in a function that is inlined"
        raise CompileError(message, expr.token)
    return const(expr.type.ir, _Inquiry(f).answer(expr))


def known_number(f: Lowering, expr: Expr) -> int | None:
    """Return the value of whatever `__builtin_constant_p` would call a constant."""
    return _Inquiry(f).number(expr)


def with_pack(f: Lowering, call: tree.Call) -> tree.Call:
    """Replace a last argument that is `__builtin_va_arg_pack()`."""
    last = call.args[-1] if call.args else None
    if f.site is None or not isinstance(last, tree.Query) or last.name != "va_arg_pack":
        return call
    return tree.Call(call.type, call.token, call.callee, call.args[:-1] + f.site.pack)


def specialized(
    f: Lowering, call: tree.Call, function: entities.Function, original: Definition
) -> entities.Function | None:
    """Return the copy of `function` for this call, or None if the function itself will do."""
    type, attributes, count = function.type, function.attributes, len(original.params)
    assert isinstance(type, FunctionType)
    takes_pack = not original.queries.isdisjoint(("va_arg_pack", "va_arg_pack_len"))
    is_forced = takes_pack or "always_inline" in attributes
    is_inline = "inline" in attributes and f.options.level > 0 and "noinline" not in attributes
    site = CallSite(1 if f.site is None else f.site.depth + 1)
    if (
        not (is_forced or (is_inline and "weak" not in attributes))
        or (type.is_variadic and not takes_pack)
        or original.labels
        or original.is_resumed
        or site.depth > _DEEPEST_COPY
        or len(call.args) < count
        or (len(call.args) > count and not takes_pack)
    ):
        return None
    for param, arg in zip(original.params, call.args, strict=False):
        if arg.type.plain is not param.type.plain and not types.similar(arg.type, param.type):
            return None
        _learn(f, site, param, arg)
    if not (
        site.constants or site.extents or (is_forced and not function.is_defined) or takes_pack
    ):
        return None
    passed = [arg.type.plain for arg in call.args]
    key = function, tuple(passed[count:]), *site.constants.items(), *site.extents.items()
    if key not in f.symbols.copies:
        f.symbols.copies[key] = _copy(function, original, site, passed)
    return f.symbols.copies[key]


def _learn(f: Lowering, site: CallSite, param: Object, arg: Expr) -> None:
    if param.may_change or not param.type.is_scalar:
        return
    number = _Inquiry(f).number(arg)
    if number is not None:
        site.constants[param] = number
    elif isinstance(param.type, PointerType):
        extents = tuple([_Inquiry(f).extent(arg, kind) for kind in range(4)])
        if any(extents):
            site.extents[param] = extents


def _copy(
    function: entities.Function, original: Definition, site: CallSite, passed: list[types.CType]
) -> entities.Function:
    assert isinstance(function.type, FunctionType)
    token = function.token
    pack = [Object("", type, token, True) for type in passed[len(original.params) :]]
    site.pack = [tree.Name(param.type, token, param) for param in pack]
    type = FunctionType(function.type.result, passed, True, False)
    copy = entities.Function(function.name, type, token, entities.NO_LINKAGE)
    copy.definition = Definition(original.params + pack, passed, False)
    copy.definition.body, copy.definition.site = original.body, site
    copy.definition.kept = original.kept
    copy.is_defined, copy.features = True, function.features
    kept = ("always_inline", "cold", "inline", "no_sanitize", "noreturn")
    copy.attributes = tuple([name for name in function.attributes if name.split()[0] in kept])
    return copy


class _Inquiry:
    """One question. An extent is the size of an object, and the offset of a pointer into it."""

    __slots__ = ("budget", "f", "site")

    def __init__(self, f: Lowering) -> None:
        self.f = f
        self.site = f.site or CallSite(0)
        self.budget = _BUDGET

    def answer(self, expr: tree.Query) -> int:
        if expr.name == "object_size":
            extent = self.extent(expr.args[0], self.number(expr.args[1]) or 0)
            return expr.unknown if extent is None else max(extent[0] - extent[1], 0)
        if expr.name == "constant_p":
            return int(self.number(expr.args[0]) is not None)
        if expr.name == "fits":
            length, room = self.number(expr.args[0]), self.number(expr.args[-1])
            if room is None or room == types.SIZE.ir.mask:
                return int(room is not None)
            return int(len(expr.args) == 2 and length is not None and length <= room)
        return len(self.site.pack)

    def number(self, expr: Expr) -> int | None:
        known = constants.evaluate(self._substituted(expr))
        return None if known is None or known[0] is not None else known[1]

    def _substituted(self, expr: Expr) -> Expr:
        """Put constants in place of the variables and questions whose values are known."""
        type, token, again = expr.type, expr.token, self._substituted
        self.budget -= 1
        if self.budget < 0:
            return tree.Intrinsic(type, token, "unknown", [])
        if isinstance(expr, tree.Query):
            return Constant(type, token, self.answer(expr))
        if isinstance(expr, tree.Name):
            variable = expr.entity
            if isinstance(variable, Object) and variable in self.site.constants:
                return Constant(type.plain, token, self.site.constants[variable])
            initial = _initial_value(expr)
            return expr if initial is None else again(initial)
        if isinstance(expr, tree.Cast):
            return tree.Cast(type, token, again(expr.operand))
        if isinstance(expr, tree.Not):
            return tree.Not(type, token, again(expr.operand))
        if isinstance(expr, tree.Unary):
            return tree.Unary(type, token, expr.operator, again(expr.operand))
        if isinstance(expr, (tree.Binary, tree.Comparison)):
            return expr.__class__(type, token, expr.operator, again(expr.left), again(expr.right))
        if isinstance(expr, tree.Logical):
            return tree.Logical(type, token, expr.operator, [again(e) for e in expr.operands])
        if isinstance(expr, tree.Conditional) and expr.if_true is not None:
            arms = again(expr.if_true), again(expr.if_false)
            return tree.Conditional(type, token, again(expr.condition), arms[0], arms[1])
        return expr

    def extent(self, pointer: Expr, kind: int) -> tuple[int, int] | None:
        self.budget -= 1
        if self.budget < 0 or not isinstance(pointer.type, PointerType):
            return None
        if isinstance(pointer, tree.Cast):
            return self.extent(pointer.operand, kind)
        if isinstance(pointer, tree.AddressOf):
            return self._of_lvalue(pointer.operand, kind)
        if isinstance(pointer, tree.PointerOffset):
            base, index = self.extent(pointer.pointer, kind), self.number(pointer.index)
            step = constants.stride(pointer.type) * (1 if pointer.operator == "+" else -1)
            if base is None or constants.stride(pointer.type) == types.UNKNOWN:
                return None
            if index is None:  # No pointer has more room than one to the start.
                return None if kind & _MINIMUM else (base[0], 0)
            offset = base[1] + constants.wrap(types.PTRDIFF, index * step)
            return None if offset < 0 else (base[0], offset)
        if isinstance(pointer, tree.Name):
            variable = pointer.entity
            if isinstance(variable, Object) and variable in self.site.extents:
                return self.site.extents[variable][kind]
            initial = _initial_value(pointer)
            return None if initial is None else self.extent(initial, kind)
        if isinstance(pointer, tree.Conditional) and pointer.if_true is not None:
            a, b = self.extent(pointer.if_true, kind), self.extent(pointer.if_false, kind)
            if a is None or b is None:
                return None
            return (min if kind & _MINIMUM else max)(a[0] - a[1], b[0] - b[1]), 0
        return self._allocated(pointer)

    def _of_lvalue(self, lvalue: Expr, kind: int) -> tuple[int, int] | None:
        size = lvalue.type.size
        if isinstance(lvalue, tree.Dereference):
            return self.extent(lvalue.pointer, kind)
        if isinstance(lvalue, tree.Member):
            if kind & _MEMBER and size > 0 and not _may_run_on(lvalue):
                return size, 0
            base = self._of_lvalue(lvalue.base, kind & ~_MEMBER)
            return None if base is None else (base[0], base[1] + lvalue.field.offset)
        if isinstance(lvalue, tree.Name):
            variable = lvalue.entity
            if not isinstance(variable, Object) or "weak" in variable.attributes:
                return None
            if not variable.is_defined and _is_open_ended(lvalue.type):
                return None
            size = max(size, 0 if variable.image is None else variable.image.size)
        elif not isinstance(lvalue, (tree.StringLiteral, tree.CompoundLiteral)):
            return None
        return (size, 0) if size > 0 else None

    def _allocated(self, pointer: Expr) -> tuple[int, int] | None:
        factors: list[Expr] = []
        if isinstance(pointer, tree.Intrinsic) and pointer.name == "alloca":
            factors = pointer.args[:1]
        elif isinstance(pointer, tree.Call):
            callee = tree.callee_of(pointer)
            if callee is not None and not callee.is_defined:
                positions = _ALLOCATORS.get(callee.symbol_name, ())
                factors = [pointer.args[i] for i in positions if i < len(pointer.args)]
        size = 1
        for factor in factors:
            size *= self.number(factor) or 0
        return (size, 0) if factors and 0 < size <= types.LARGEST_OBJECT else None


def _initial_value(name: tree.Name) -> Expr | None:
    """Return the initializer of a local scalar that never gets another value."""
    variable = name.entity
    if not isinstance(variable, Object) or not variable.is_automatic or variable.may_change:
        return None
    is_plain = variable.type.is_scalar and not variable.type.qualifiers & types.VOLATILE
    return variable.initializer[0].value if is_plain and variable.initializer else None


def _may_run_on(member: tree.Member) -> bool:
    """Behind a pointer, an array at the end of a record often stands for a longer one."""
    expr: Expr = member
    while isinstance(expr, tree.Member):
        type = expr.base.type
        assert isinstance(type, RecordType)
        if not (type.record.is_union or expr.field is type.record.fields[-1]):
            return False
        expr = expr.base
    return not member.type.is_scalar


def _is_open_ended(type: types.CType) -> bool:
    while isinstance(type, RecordType) and type.record.fields:
        type = type.record.fields[-1].type
    return isinstance(type, ArrayType) and type.size <= 0
