"""Moves values into and out of unions. Nothing here branches."""

from __future__ import annotations

from saphir.frontend.python.emitter import Emitter
from saphir.frontend.python.types import KINDS, Container, Number, Record, Type, Union, union
from saphir.frontend.python.unit import Retranslate
from saphir.frontend.python.values import Val
from saphir.ir import ops
from saphir.ir.graph import FALSE, TRUE, Value, const
from saphir.ir.types import F32, F64, I1, I32, I64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence


# Ways to sort the alternatives of a union, for `Machine.dispatch`.


def by_type(type: Type) -> object:
    return type


def by_dtype(type: Type) -> object:
    return type.dtype if isinstance(type, Number) else type


def numbers_together(type: Type) -> object:
    return Number if isinstance(type, Number) else type


def is_one_of(e: Emitter, val: Val, accepts: Callable[[Type], bool]) -> Value:
    """Test whether a value now has a type that is accepted."""
    answers = [accepts(member) for member in val.type.alternatives()]
    if all(answers) or not any(answers):
        return TRUE if answers[0] else FALSE
    tag = val.parts[0]
    if answers.count(False) == 1:
        return e.test(ops.NE, tag, const(I32, answers.index(False)))
    return e.any_of(e.test(ops.EQ, tag, const(I32, n)) for n, yes in enumerate(answers) if yes)


def payload(val: Val, member: Type) -> Val:
    """Return what a union holds for one alternative."""
    type = val.type
    if not isinstance(type, Union):
        return val
    start = type.starts[type.members.index(member)]
    return Val(member, val.parts[start : start + len(member.parts)])


def narrow(e: Emitter, val: Val, members: Sequence[Type]) -> Val:
    """Return a union that is known to be one of these alternatives as such."""
    if len(members) == len(val.type.alternatives()):
        return val
    return (
        payload(val, members[0]) if len(members) == 1 else _repack(e, val, members, union(members))
    )


def widen(e: Emitter, val: Val, type: Type) -> Val:
    """Return a value as one of a type that covers its own."""
    if val.type == type:
        return val
    if isinstance(type, Union):
        return _repack(e, val, val.type.alternatives(), type)
    if isinstance(type, Record):
        pairs = zip(val.items(), type.items, strict=True)
        return Val(type, [part for item, wide in pairs for part in widen(e, item, wide).parts])
    if (
        isinstance(type, Container)
        and isinstance(val.type, Container)
        and val.type.item != type.item
    ):
        raise Retranslate(dict.fromkeys(type.sites, type.item))
    return Val(type, val.parts)


def _repack(e: Emitter, val: Val, sources: Sequence[Type], type: Type) -> Val:
    assert isinstance(type, Union)
    parts = [const(part, 0) for part in type.parts]
    homes = [next(n for n, m in enumerate(type.members) if m.widened(s) == m) for s in sources]

    def by_source(choices: list[tuple[Type, Value]]) -> Value:
        result = choices[0][1]
        for source, choice in choices[1:]:
            if choice is not result:
                result = e.pick(is_one_of(e, val, source.__eq__), choice, result)
        return result

    old = val.type.alternatives()
    if len(old) > 1 and homes == [old.index(source) for source in sources]:
        parts[0] = val.parts[0]
    else:
        parts[0] = by_source([(s, const(I32, n)) for s, n in zip(sources, homes, strict=True)])
    numbers = [source for source in sources if isinstance(source, Number)]
    for index, (member, start) in enumerate(zip(type.members, type.starts, strict=True)):
        if not isinstance(member, Number):
            if index in homes:
                own = widen(e, payload(val, sources[homes.index(index)]), member)
                parts[start : start + len(own.parts)] = own.parts
            continue
        view = promoted_view(val, member.dtype)
        if view is not None:
            parts[start : start + len(view.parts)] = view.parts
            continue
        lower = [source for source in numbers if KINDS[source.kind] <= KINDS[member.kind]]
        casts = [(source, cast(e, payload(val, source), member.dtype)) for source in lower]
        for n in range(len(member.parts) if casts else 0):
            parts[start + n] = by_source([(source, own.parts[n]) for source, own in casts])
    return Val(type, parts)


def promoted_view(val: Val, dtype: Number) -> Val | None:
    """Return the parts in which a value keeps its number as a `dtype`, if it has any."""
    for member in val.type.alternatives():
        if isinstance(member, Number) and member.dtype is dtype:
            return Val(dtype, payload(val, member).parts)
    return None


def cast(e: Emitter, val: Val, to: Number) -> Val:
    """Convert a number as `astype` does, with no check."""
    source = val.number
    if source.dtype is to.dtype:
        return Val(to, val.parts)
    if to.kind == "b":
        op = ops.FNE if source.parts[0].is_float else ops.NE
        return Val(to, [e.any_of(e.test(op, part, const(part.type, 0)) for part in val.parts)])
    part, real = to.parts[0], val.parts[0]
    if part.is_float:
        if not real.type.is_float:
            op = ops.SITOFP if source.kind == "i" else ops.UITOFP
            real = e.resized(real, I32, False) if real.type is I1 else real
            real = e.pure(op, F64 if source.weak else part, real)
        halves = [real, val.parts[1] if source.kind == "c" else const(part, 0)][: len(to.parts)]
        op = ops.FPTRUNC if part is F32 else ops.FPEXT
        return Val(to, [half if half.type is part else e.pure(op, part, half) for half in halves])
    if not real.type.is_float:
        return Val(to, [e.resized(real, part, source.kind == "i")])
    # What does not fit is up to the machine in NumPy, where negative numbers mostly wrap.
    whole = e.pure(ops.FPTOSI, I32 if to.size < 4 or to.name == "int32" else I64, real)
    if to.name == "uint64":
        is_negative = e.test(ops.FLT, real, const(real.type, 0))
        whole = e.pick(is_negative, whole, e.pure(ops.FPTOUI, I64, real))
    return Val(to, [e.resized(whole, part, True)])
