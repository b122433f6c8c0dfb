"""Pure opcodes on terms, in a normal form that most of the optimizer's rewrites leave alone.

    (x + 1) * 4 - x    and    (x << 1) + 4 + x    are both    3x + 4

These identities hold whatever the flags. They share no code with the optimizer's rules, and a test
compares them with `ir/semantics.py`.

| `kind`    | `args`               | `detail`                                          |
|-----------|----------------------|---------------------------------------------------|
| "op"      | The operands         | The opcode                                        |
| "defined" | The operands         | The opcode, the type of its result, and its flags |
| "sum"     | The terms            | Their coefficients, and then a constant           |
| "cast"    | The same bits        |                                                   |

A pointer is a root, the `ptradd` of a root and an offset, or a choice of those.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import product
from math import prod

from saphir.ir import floats, ops
from saphir.ir.ops import Op
from saphir.ir.semantics import Undefined, evaluate
from saphir.ir.types import I1, I64, INTEGERS, Type
from saphir.validate.terms import FALSE, TRUE, Cases, Term, cases, choice, constant, node, select

# Limits on what is spread out. Past them a term stays whole, which costs only chances to match.
_MOST_CASES = 8
_MOST_TERMS = 24

_QUOTIENTS = {ops.SREM: ops.SDIV, ops.UREM: ops.UDIV}

_Sum = dict[Term | None, int]  # Coefficients. None stands for the number 1.
_integers = dict(INTEGERS)


def integer(bits: int) -> Type:
    """Memory needs some widths that the IR lacks."""
    return _integers.get(bits) or _integers.setdefault(bits, Type(f"i{bits}", "int", bits))


def operation(op: Op, type: Type, *args: Term) -> Term:
    """The result of a scalar opcode. Where that is undefined, it is some value."""
    if op is ops.SELECT:
        return select(*args)
    if all(arg.kind == "const" for arg in args):
        try:
            return constant(type, evaluate(op, type, args[-1].type, [a.detail for a in args]))
        except Undefined:
            return constant(type, 0)
    if op is ops.PTRADD:
        return _offset(*args)
    if op is ops.BITCAST or op is ops.PTRTOINT or op is ops.INTTOPTR:
        return cast(type, args[0])
    if args[0].type.is_pointer:
        args = tuple([cast(I64, arg) for arg in args])
    rows = _rows(args, type is I1)
    if rows:
        return choice([(condition, operation(op, type, *row)) for condition, row in rows])
    if op is ops.NE or op is ops.FNE or op is ops.SLE or op is ops.ULE:
        return ~operation(ops.NEGATED[op], type, args[1], args[0])
    args, rule = _ordered(op, args), _RULES.get(op)
    return (rule and rule(op, type, *args)) or node("op", type, args, op)


def definedness(op: Op, type: Type, args: tuple[Term, ...], flags: int) -> Term:
    """The condition that an instruction neither traps nor breaks the promise of one flag."""
    if all(arg.kind == "const" for arg in args):
        try:
            evaluate(op, type, args[-1].type, [arg.detail for arg in args], flags)
        except Undefined:
            return FALSE
        return TRUE
    rows = _rows(args, False)
    if rows:
        return choice([(condition, definedness(op, type, row, flags)) for condition, row in rows])
    op, args = _QUOTIENTS.get(op, op), _ordered(op, args)
    if args[-1].kind == "const":
        number = type.signed(args[-1].detail)
        if op.can_trap and number != -1:
            return constant(I1, number != 0)
        if flags == ops.IN_RANGE:
            return constant(I1, 0 <= number < type.bits)
        if op is ops.SUB and flags == ops.NSW and -number <= type.mask >> 1:
            op, args = ops.ADD, (args[0], constant(type, -number))
        if op is ops.MUL and number > 0 and number.bit_count() == 1:
            op, args = ops.SHL, (args[0], constant(type, number.bit_length() - 1))
        if args[-1].detail == 0:
            return TRUE
    return node("defined", I1, args, (op, type, flags))


def add(a: Term, b: Term | int) -> Term:
    return operation(ops.ADD, a.type, a, b if isinstance(b, Term) else constant(a.type, b))


def subtract(a: Term, b: Term) -> Term:
    return operation(ops.SUB, a.type, a, b)


def equal(a: Term, b: Term) -> Term:
    """Have the two the same bits?"""
    if a is b:
        return TRUE
    type = integer(a.type.bits)
    return operation(ops.EQ, I1, cast(type, a), cast(type, b))


def below(a: Term, b: Term) -> Term:
    return operation(ops.ULT, I1, a, b)


def resize(type: Type, value: Term) -> Term:
    if type is value.type:
        return value
    return operation(ops.ZEXT if type.bits > value.type.bits else ops.TRUNC, type, value)


def cast(type: Type, value: Term) -> Term:
    """The same bits as another type."""
    if value.type is type:
        return value
    if value.kind == "const":
        return constant(type, value.detail)
    if value.kind == "cast":
        return cast(type, value.args[0])
    if value.kind == "choice" and type.is_int:
        return choice([(condition, cast(type, case)) for condition, case in cases(value)])
    if value.detail is ops.PTRADD:
        return cast(type, add(cast(I64, value.args[0]), value.args[1]))
    return node("cast", type, (value,))


def split(pointer: Term) -> tuple[Term, Term]:
    """Return the root and the offset of a pointer that is no choice."""
    if pointer.detail is ops.PTRADD:
        return pointer.args[0], pointer.args[1]
    return pointer, constant(I64, 0)


def _ordered(op: Op, args: tuple[Term, ...]) -> tuple[Term, ...]:
    if not op.commutative:
        return args
    return tuple(sorted(args, key=lambda arg: (arg.kind == "const", arg.serial)))


def _offset(pointer: Term, bytes: Term) -> Term:
    if pointer.kind == "choice":
        return choice([(condition, _offset(case, bytes)) for condition, case in cases(pointer)])
    root, offset = split(pointer)
    offset = add(offset, bytes)
    return root if offset.detail == 0 else node("op", pointer.type, (root, offset), ops.PTRADD)


def _rows(args: tuple[Term, ...], is_test: bool) -> list[tuple[Term, tuple[Term, ...]]]:
    """List the cases of the operands, if it pays to compute each apart because some will fold."""
    if args[0].type is not I1 and not all(a.kind == "const" or a.kind == "choice" for a in args):
        return []
    columns: list[Cases] = [[(a, TRUE), (~a, FALSE)] if a.type is I1 else cases(a) for a in args]
    constants = [[value.kind == "const" for _, value in column] for column in columns]
    if prod(map(len, columns)) > _MOST_CASES or not all(map(any if is_test else all, constants)):
        return []
    rows = []
    for row in product(*columns):
        condition = TRUE
        for part, _ in row:
            condition &= part
        rows.append((condition, tuple([value for _, value in row])))
    return rows


# Sums and products.


def _parts(term: Term) -> _Sum:
    if term.kind == "const":
        return {None: term.detail}
    if term.kind == "sum" and len(term.args) <= _MOST_TERMS:
        return dict(zip([*term.args, None], term.detail, strict=True))
    return {term: 1}


def _total(type: Type, parts: _Sum) -> Term:
    mask = type.mask
    terms = sorted([term for term, count in parts.items() if term is not None and count & mask])
    counts = (*[parts[term] & mask for term in terms], parts.get(None, 0) & mask)
    if not terms:
        return constant(type, counts[0])
    return terms[0] if counts == (1, 0) else node("sum", type, tuple(terms), counts)


def _combine(parts: _Sum, term: Term, scale: int) -> _Sum:
    for part, count in _parts(term).items():
        parts[part] = parts.get(part, 0) + scale * count
    return parts


def _add(op: Op, type: Type, a: Term, b: Term) -> Term:
    return _total(type, _combine(_parts(a), b, 1 if op is ops.ADD else -1))


def _multiply(op: Op, type: Type, a: Term, b: Term) -> Term | None:
    these, those = _parts(a), _parts(b)
    if b.kind != "const" and len(these) * len(those) > _MOST_TERMS:
        return None
    parts: _Sum = {}
    for (x, m), (y, n) in product(these.items(), those.items()):
        if m and n:
            term = x and y and _chain(op, type, sorted(_links(op, x) + _links(op, y)))
            term = term or x or y
            parts[term] = parts.get(term, 0) + m * n
    return _total(type, parts)


def _links(op: Op, term: Term) -> list[Term]:
    """List the operands of a chain of one associative opcode."""
    links: list[Term] = []
    while term.detail is op and len(links) < _MOST_TERMS:
        term, last = term.args
        links.append(last)
    return [*links, term]


def _chain(op: Op, type: Type, links: list[Term]) -> Term:
    result = links[0]
    for link in links[1:]:
        result = node("op", type, (result, link), op)
    return result


# Bits.


def _bitwise(op: Op, type: Type, a: Term, b: Term) -> Term:
    if a.detail is ops.ZEXT and b.kind == "const":
        narrow = a.args[0].type
        if op is ops.AND or b.detail <= narrow.mask:
            return resize(type, operation(op, narrow, a.args[0], constant(narrow, b.detail)))
    if a.detail is b.detail is ops.ZEXT and a.args[0].type is b.args[0].type:
        return resize(type, operation(op, a.args[0].type, a.args[0], b.args[0]))
    neutral = number = type.mask if op is ops.AND else 0
    terms: set[Term] = set()
    for link in _links(op, a) + _links(op, b):
        if link.kind == "const":
            number = evaluate(op, type, type, [number, link.detail])
        else:
            terms = terms ^ {link} if op is ops.XOR else terms | {link}
    if not terms or (op is not ops.XOR and number == neutral ^ type.mask):
        return constant(type, number)
    if op is ops.XOR and number == type.mask:
        return subtract(constant(type, -1), _chain(op, type, sorted(terms)))
    return _chain(op, type, sorted(terms) + [constant(type, number)] * (number != neutral))


def _shift(op: Op, type: Type, a: Term, count: Term) -> Term | None:
    if count.kind != "const":
        return None
    places = count.detail % type.bits
    if op is ops.SHL:
        return _total(type, _combine({}, a, 1 << places))
    if op is ops.ASHR and a.detail is ops.ZEXT:
        return operation(ops.LSHR, type, a, count)
    return None if places else a


def _divide(op: Op, type: Type, a: Term, b: Term) -> Term | None:
    is_power = b.kind == "const" and b.detail.bit_count() == 1
    if is_power and op is ops.UREM:
        return operation(ops.AND, type, a, constant(type, b.detail - 1))
    if is_power and op is ops.UDIV:
        return operation(ops.LSHR, type, a, constant(type, b.detail.bit_length() - 1))
    if op in _QUOTIENTS:
        return subtract(a, operation(ops.MUL, type, operation(_QUOTIENTS[op], type, a, b), b))
    return None


def _divide_floats(op: Op, type: Type, a: Term, b: Term) -> Term | None:
    """To divide is to multiply by the reciprocal, if that needs no rounding."""
    if b.kind != "const":
        return None
    one = floats.from_int(type, 1)
    reciprocal = floats.divide(type, one, b.detail)
    error = floats.fma(type, reciprocal, b.detail, one ^ floats.sign_bit(type))
    return None if error else operation(ops.FMUL, type, a, constant(type, reciprocal))


def _extend(op: Op, type: Type, a: Term) -> Term | None:
    return operation(a.detail, type, a.args[0]) if a.detail in (op, ops.ZEXT) else None


def _truncate(op: Op, type: Type, a: Term) -> Term | None:
    if a.detail in (ops.ZEXT, ops.SEXT, ops.TRUNC):
        inner = a.args[0]
        if inner.type.bits < type.bits:
            return operation(a.detail, type, inner)
        return resize(type, inner)
    if type is I1:
        return None
    if a.detail in (ops.MUL, ops.AND, ops.OR, ops.XOR):
        return operation(a.detail, type, *[resize(type, arg) for arg in a.args])
    if a.kind != "sum":
        return None
    parts: _Sum = {None: a.detail[-1]}
    for term, count in zip(a.args, a.detail, strict=False):
        _combine(parts, resize(type, term), count)
    return _total(type, parts)


# Comparisons.


def _equal(op: Op, type: Type, a: Term, b: Term) -> Term:
    """Move the terms so that none is negative, and the constant is on the right."""
    wide = a.type
    if a.detail in (ops.ZEXT, ops.SEXT):
        inner = a.args[0]
        other = resize(inner.type, b) if b.kind == "const" or b.detail is a.detail else None
        if other is not None and operation(a.detail, wide, other) is b:
            return equal(inner, other)
        if b.kind == "const":
            return FALSE
    parts = _parts(_add(ops.SUB, wide, a, b))
    number = parts.pop(None, 0)
    if not parts:
        return constant(I1, number == 0)
    sign = -1 if wide.signed(next(iter(parts.values()))) < 0 else 1
    counts = {term: sign * wide.signed(count) for term, count in parts.items()}
    left = _total(wide, {term: count for term, count in counts.items() if count > 0})
    right = {term: -count for term, count in counts.items() if count < 0}
    return node("op", I1, (left, _total(wide, {**right, None: -sign * number})), op)


def _less(op: Op, type: Type, a: Term, b: Term) -> Term | None:
    """Put a constant on the right."""
    wide = a.type
    highest = wide.mask >> (op is ops.SLT)
    lowest = (highest + 1) & wide.mask
    if a is b or (a.kind == "const" and a.detail == highest):
        return FALSE
    if a.kind == "const":
        return ~operation(op, I1, b, add(a, 1))
    if b.kind == "const":
        if b.detail == lowest:
            return FALSE
        if b.detail == lowest + 1:
            return equal(a, constant(wide, lowest))
        if b.detail == highest:
            return ~equal(a, b)
        if op is ops.ULT and a.kind == "sum" and (a.detail[-1] or wide.signed(a.detail[0]) < 0):
            return _within(a, b.detail)
    if a.detail is ops.ZEXT or (a.detail is ops.SEXT and op is ops.SLT):
        inner = a.args[0]
        other = resize(inner.type, b) if b.kind == "const" or b.detail is a.detail else None
        if other is not None and operation(a.detail, wide, other) is b:
            return operation(ops.ULT if a.detail is ops.ZEXT else op, I1, inner, other)
    return None


def _within(sum: Term, count: int) -> Term:
    """`x + c < n` tests `x` against two constants, so tests of one distance share their adder."""
    type = sum.type
    x, low = add(sum, -sum.detail[-1]), -sum.detail[-1]
    if type.signed(sum.detail[0]) < 0:
        x, low = subtract(constant(type, 0), x), 1 - low - count
    low, high = low & type.mask, low + count & type.mask
    bounds = [node("op", I1, (x, constant(type, n)), ops.ULT) if n else FALSE for n in (low, high)]
    return ~bounds[0] & bounds[1] if low < high else ~bounds[0] | bounds[1]


_RULES: dict[Op, Callable[..., Term | None]] = {
    **dict.fromkeys([ops.ADD, ops.SUB], _add),
    **dict.fromkeys([ops.AND, ops.OR, ops.XOR], _bitwise),
    **dict.fromkeys([ops.SHL, ops.LSHR, ops.ASHR, ops.ROTL], _shift),
    **dict.fromkeys([ops.UDIV, ops.UREM, ops.SREM], _divide),
    **dict.fromkeys([ops.ZEXT, ops.SEXT], _extend),
    **dict.fromkeys([ops.SLT, ops.ULT], _less),
    ops.MUL: _multiply,
    ops.FDIV: _divide_floats,
    ops.TRUNC: _truncate,
    ops.EQ: _equal,
}
