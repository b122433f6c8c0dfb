"""Asks Z3 whether a condition can hold.

A query is SMT-LIB text, which Z3 reads far faster than Python can call it term by term. Each opcode
is a macro, which `rules/prover` derives from `ir/semantics.py`.

An abstract query takes products, quotients and floats for arbitrary functions, and loads of
different sizes for unrelated. That allows more models, so its "no" holds for the exact query too.
"""

from __future__ import annotations

from collections import Counter
from functools import cache
from typing import Any

import z3

from saphir.ir import ops
from saphir.ir.ops import Op
from saphir.ir.types import I1, I8, I64, Type
from saphir.rules.prover.bitvectors import BitVectors
from saphir.rules.prover.opcodes import meaning
from saphir.rules.prover.terms import variable
from saphir.validate.inputs import MEMORY_BYTE
from saphir.validate.terms import FALSE, TRUE, Term, Undecided, subterms
from saphir.validate.trace import EPOCH

_COSTLY = frozenset(
    [
        *(ops.MUL, ops.SMULH, ops.UMULH, ops.SMUL_OVERFLOW, ops.UMUL_OVERFLOW),
        *(ops.SDIV, ops.UDIV, ops.SREM, ops.UREM),
    ]
)

_COST_OF_BIT = 10
_MOST_LEMMAS = 20_000  # Each says that a function gives one result for equal operands.

_Symbol = tuple[object, ...]  # A function's name, then the bits of its result and its operands.


class Model:
    """The values that Z3 found for the inputs of a query."""

    def __init__(self, model: Any, names: dict[_Symbol, str]) -> None:
        self._model, self._names = model, names
        self._functions = {function.name(): function for function in model.decls()}

    def __call__(self, name: str, type: Type, args: list[tuple[Type, int]]) -> int | None:
        symbol = (name, type.bits, *[arg.bits for arg, _ in args])
        function = self._functions.get(self._names.get(symbol))
        if function is None:
            return None
        operands = [z3.BitVecVal(number, arg.bits, self._model.ctx) for arg, number in args]
        value = self._model.eval(function(*operands), True)
        return int(z3.is_true(value) if type is I1 else value.as_long())


class Solver:
    """`work` is what is left to spend, in Z3's own units. Unlike seconds, those repeat."""

    def __init__(self) -> None:
        self._context = z3.Context()
        ackermann = z3.Tactic("ackermannize_bv", self._context)
        self._tactic = z3.Then(
            *("simplify", "propagate-values", "solve-eqs", "elim-uncnstr", "fpa2bv", "simplify"),
            z3.With(ackermann, div0_ackermann_limit=_MOST_LEMMAS),
            *("simplify", "max-bv-sharing", "bit-blast", "sat"),
            ctx=self._context,
        )
        self.work = 0
        self._spent = 0

    def find(self, condition: Term) -> Model | None:
        """Ask an exact query. Return None if the condition cannot hold."""
        return self._ask(condition, True, self.work)

    def rules_out(self, condition: Term, most: int) -> bool:
        """Does an abstract query show that the condition cannot hold, with at most so much work?"""
        try:
            return self._ask(condition, False, most) is None
        except Undecided:
            return False

    def _ask(self, condition: Term, is_exact: bool, most: int) -> Model | None:
        if condition is FALSE:
            return None
        query = _Query(is_exact)
        text = query.text(condition)
        # Z3 counts little of what it takes to build a circuit, so that is charged here.
        if query.cost >= most:
            raise Undecided("the solver gave up")
        solver = self._tactic.solver()
        solver.set("rlimit", most - query.cost)
        solver.from_string(text)
        answer = solver.check()
        spent = solver.statistics().get_key_value("rlimit count")
        self.work -= query.cost + spent - self._spent
        self._spent = spent
        if answer == z3.unknown:
            raise Undecided("the solver gave up")
        return Model(solver.model(), query.names) if answer == z3.sat else None


def is_abstracted(term: Term) -> bool:
    """Does an abstract query know less about this term than an exact one?"""
    if term.kind not in ("op", "defined"):
        return term.kind == "read" and term.type is not I8
    op, type = (term.detail, term.type) if term.kind == "op" else term.detail[:2]
    is_costly = op in _COSTLY and (term.kind == "op" or op is ops.MUL)
    return is_costly or type.is_float or term.args[0].type.is_float


def _sort(bits: int) -> str:
    return "Bool" if bits == 1 else f"(_ BitVec {bits})"


def _number(number: int, bits: int) -> str:
    return f"(_ bv{number % (1 << bits)} {bits})"


@cache
def _macro_context() -> Any:
    return z3.Context()


@cache
def _macro(
    op: Op, type: Type, operands: tuple[tuple[Type, int | None], ...], flags: int | None
) -> tuple[str, list[str], str]:
    """Spell an opcode in terms of x0, x1 and x2: its result or, given flags, that it is defined.

    An operand is a type, and its value if that is known. Also return the names of some floats' bit
    patterns, and the condition that defines those.
    """
    args = [variable(f"x{n}", t.bits) if v is None else v for n, (t, v) in enumerate(operands)]
    value, defined = meaning(op, type, operands[-1][0], args, flags or 0)
    translation = BitVectors(_macro_context())
    if flags is not None or type is I1:
        result = translation.truth(value if flags is None else defined)
    else:
        result = translation.bits(value, type.bits)
    facts = " ".join([fact.sexpr() for fact in translation.facts])
    patterns = [f"|pattern {n}|" for n in range(len(translation.facts))]
    return result.sexpr(), [p for p in patterns if p in facts], facts


class _Query:
    def __init__(self, is_exact: bool) -> None:
        self.names: dict[_Symbol, str] = {}
        self.cost = 0  # An estimate, in units of work.
        self._uses: Counter[_Symbol] = Counter()
        self._is_exact = is_exact
        self._declarations: list[str] = []
        self._facts: list[str] = []
        self._texts = {TRUE: "true", FALSE: "false"}

    def text(self, condition: Term) -> str:
        texts, bindings = self._texts, []
        for term in subterms([condition], set(texts)):
            text = self._spell(term, [texts[arg] for arg in term.args])
            self.cost += _COST_OF_BIT * term.type.bits * len(term.args)
            if term.args and text[0] == "(":
                bindings.append(f"(let ((t{term.serial} {text}))")
                text = f"t{term.serial}"
            texts[term] = text
        body = f"(and {texts[condition]} {' '.join(self._facts)})" + ")" * len(bindings)
        return "\n".join([*self._declarations, "(assert", *bindings, body, ")"])

    def _apply(self, name: object, type: Type, types: list[Type], args: list[str]) -> str:
        """Apply an uninterpreted function. Users' names stay out of the text."""
        widths = [arg.bits for arg in types]
        symbol = (name, type.bits, *widths)
        self.cost += _COST_OF_BIT * self._uses[symbol] * sum(widths)  # For each pair of uses.
        self._uses[symbol] += 1
        if symbol not in self.names:
            self.names[symbol] = f"f{len(self.names)}"
            sorts = f"({' '.join(map(_sort, widths))}) {_sort(type.bits)}"
            self._declarations.append(f"(declare-fun {self.names[symbol]} {sorts})")
        return f"({self.names[symbol]} {' '.join(args)})" if args else self.names[symbol]

    def _spell(self, term: Term, args: list[str]) -> str:
        kind, bits = term.kind, term.type.bits
        if kind == "const":
            return _number(term.detail, bits)
        if kind == "test":
            return args[0] if args[1:] == ["true", "false"] else f"(ite {' '.join(args)})"
        if kind == "all":
            return f"(and {' '.join(args)})"
        if kind == "cast":
            return args[0]
        if kind == "choice":
            pairs = zip(args[:-2:2], args[1:-2:2], strict=True)
            heads = [f"(ite {condition} {value} " for condition, value in pairs]
            return "".join(heads) + args[-1] + ")" * len(heads)
        if kind == "sum":
            return _sum(term, args)
        if kind == "overlay":
            return _overlay(bits, term.args[1].type.bits, args)
        if kind == "op" or kind == "defined":
            return self._operation(term, args)
        if kind == "read" and (self._is_exact or bits == 8):
            places = [f"(bvadd {args[1]} {_number(n, 64)})" for n in reversed(range(bits // 8))]
            each = [self._apply(MEMORY_BYTE, I8, [EPOCH, I64], [args[0], p]) for p in places]
            return f"(concat {' '.join(each)})" if bits > 8 else each[0]
        name = term.detail if kind == "input" else (kind,)
        return self._apply(name, term.type, [arg.type for arg in term.args], args)

    def _operation(self, term: Term, args: list[str]) -> str:
        op, type, flags = (term.detail, term.type, None) if term.kind == "op" else term.detail
        types = [arg.type for arg in term.args]
        if not self._is_exact and is_abstracted(term):
            name = op, type, flags  # Whether a float fits depends on the type of the result.
            text = self._apply(name, term.type, types, args)
            if op.commutative:
                swapped = self._apply(name, term.type, types, args[::-1])
                self._facts.append(f"(= {text} {swapped})")
            return text
        if is_abstracted(term):
            self.cost += _COST_OF_BIT * types[0].bits ** 2 * (8 if types[0].is_float else 4)
        # A constant factor or divisor makes for a smaller macro.
        known = [a.detail if a.kind == "const" and op in _COSTLY else None for a in term.args]
        text, patterns, facts = _macro(op, type, tuple(zip(types, known, strict=True)), flags)
        bindings = [f"(x{n} {arg})" for n, arg in enumerate(args)]
        bindings += [f"({p} {self._apply((op, p), type, types, args)})" for p in patterns]
        if facts:
            self._facts.append(f"(let ({' '.join(bindings)}) (and {facts}))")
        return f"(let ({' '.join(bindings)}) {text})"


def _sum(term: Term, args: list[str]) -> str:
    type = term.type
    text = _number(term.detail[-1], type.bits)
    for arg, count in zip(args, map(type.signed, term.detail), strict=False):
        size = abs(count)
        scaled = arg if size == 1 else f"(bvmul {_number(size, type.bits)} {arg})"
        text = f"({'bvadd' if count > 0 else 'bvsub'} {text} {scaled})"
    return text


def _overlay(bits: int, value_bits: int, args: list[str]) -> str:
    """Slide the value up from just below the old bytes."""
    old, value, offset, hits, is_level = args
    wide = bits + value_bits
    low = (wide // 8).bit_length()  # So many bits of the offset matter, unless the value misses.
    steps = f"(bvadd ((_ extract {low - 1} 0) {offset}) {_number(value_bits // 8, low)})"
    count = f"((_ zero_extend {wide - low - 3}) (concat {steps} #b000))"

    def slid(text: str) -> str:
        shifted = f"(bvshl ((_ zero_extend {bits}) {text}) {count})"
        return f"((_ extract {wide - 1} {value_bits}) {shifted})"

    mixed = f"(bvor (bvand {old} (bvnot {slid(_number(-1, value_bits))})) {slid(value)})"
    if bits == value_bits:
        mixed = f"(ite {is_level} {value} {mixed})"
    return f"(ite {hits} {mixed} {old})"
