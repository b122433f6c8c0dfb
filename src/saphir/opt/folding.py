"""What one instruction simplifies to, looking only at it and at what feeds it."""

from __future__ import annotations

from saphir.ir import floats, ops
from saphir.ir.builder import Builder
from saphir.ir.graph import FALSE, NULL, TRUE, Value, const, vector_const
from saphir.ir.module import Label, Symbol, Variable, is_object
from saphir.ir.ops import CONST, LOAD, PTRADD, SYMBOL
from saphir.ir.semantics import Undefined, evaluate, from_bytes
from saphir.ir.types import I1, PTR
from saphir.opt.simplify_generated import MATCHERS

# The right operands that change nothing.
_NEUTRAL = {ops.MUL: 1, ops.AND: -1} | dict.fromkeys(
    [ops.ADD, ops.SUB, ops.OR, ops.XOR, ops.SHL, ops.LSHR, ops.ASHR], 0
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Folder:
    __slots__ = ("_builder", "_pic", "_pointers")

    def __init__(self, builder: Builder, pic: bool) -> None:
        self._builder = builder
        self._pic = pic
        self._pointers: dict[Variable, dict[int, tuple[Symbol, int]]] = {}

    def fold(self, value: Value) -> Value | None:
        """Return what should replace an instruction, or None. New code goes just ahead of it."""
        op, args = value.op, value.args
        if not op.is_pure:
            return self._load_constant(value) if op is LOAD else None
        if args[0].op is CONST:
            if args[-1].op is CONST and (len(args) < 3 or args[1].op is CONST):
                return _evaluate(value)
            if op.commutative:
                args.reverse()
        if value.type.is_vector:
            return _vector_identity(value)
        matcher = MATCHERS.get(op)
        if matcher is None:
            return None
        if args[-1] is NULL and (op is ops.EQ or op is ops.NE) and is_object(args[0]):
            return TRUE if op is ops.NE else FALSE
        if value.flags & ops.LICENCES:
            return self._fold_licensed(value, matcher)
        return matcher(value, self._ahead_of(value))

    def _fold_licensed(self, value: Value, matcher: Any) -> Value | None:
        """Hand the licences of a float operation on to those that a rule puts in its place."""
        previous = value.prev
        result: Value | None = matcher(value, self._ahead_of(value))
        new = value.prev
        while new is not None and new is not previous:
            if new.op.shape.startswith("float"):
                new.flags |= value.flags & ops.LICENCES
            new = new.prev
        if result is None and value.op is ops.FDIV and value.flags & ops.REASSOC:
            return self._multiply_by_reciprocal(value)
        return result

    def _multiply_by_reciprocal(self, division: Value) -> Value | None:
        dividend, divisor = division.args
        type = division.type
        if divisor.op is not CONST or not 1e-30 < abs(floats.to_float(type, divisor.aux)) < 1e30:
            return None
        reciprocal = const(type, floats.divide(type, floats.from_int(type, 1), divisor.aux))
        return self._ahead_of(division).binary(ops.FMUL, dividend, reciprocal, division.flags)

    def _ahead_of(self, value: Value) -> Builder:
        builder = self._builder
        assert value.block is not None
        builder.block = value.block
        builder.before = value
        builder.location = value.location
        return builder

    def _load_constant(self, load: Value) -> Value | None:
        address, offset = load.args[0], 0
        if address.op is PTRADD and address.args[1].op is CONST:
            address, offset = address.args[0], address.args[1].aux
        variable, type = address.aux, load.type
        if address.op is not SYMBOL or not isinstance(variable, Variable) or not variable.readonly:
            return None
        end = offset + type.size
        if variable.data is None or variable.is_replaceable(self._pic) or end > variable.size:
            return None
        if variable not in self._pointers:
            self._pointers[variable] = {at: (to, plus) for at, to, plus in variable.relocations}
        pointers = self._pointers[variable]
        if type is PTR and offset in pointers:
            symbol, addend = pointers[offset]
            if isinstance(symbol, Label):  # Its address means nothing outside its function.
                return None
            return self._ahead_of(load).offset(symbol.address, addend)
        if pointers and any(at in pointers for at in range(offset - PTR.size + 1, end)):
            return None
        if type.is_vector:  # The target may have no cheaper way to make it than this load.
            return None
        return const(type, from_bytes(type, variable.data[offset:end].ljust(type.size, b"\0")))


def _evaluate(value: Value) -> Value | None:
    args, type = value.args, value.type
    if type.is_vector and type.element is I1:  # How a mask is laid out is the target's affair.
        return None
    patterns = [arg.aux for arg in args]
    try:
        result = evaluate(value.op, type, args[-1].type, patterns, value.flags, value.aux)
    except Undefined:
        return None
    return vector_const(type, result) if type.is_vector else const(type, result)


def _vector_identity(value: Value) -> Value | None:
    """Vectors get no new instructions, since the target may have no code for them."""
    op, args = value.op, value.args
    if op in _NEUTRAL and args[1] is const(value.type, _NEUTRAL[op]):
        return args[0]
    if op is ops.SELECT and (args[0] is TRUE or args[0] is FALSE or args[1] is args[2]):
        return args[2] if args[0] is FALSE else args[1]
    return None
