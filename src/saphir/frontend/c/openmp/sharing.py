"""Private copies of variables: how they start, and what becomes of them after the loop."""

from __future__ import annotations

from saphir.frontend.c import tree, types
from saphir.frontend.c.entities import Object
from saphir.frontend.c.lowering import arithmetic, expressions, memory
from saphir.frontend.c.lowering.memory import Place
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.openmp.clauses import innermost
from saphir.frontend.c.openmp.constructs import Item
from saphir.frontend.c.types import BOOL, UNKNOWN, CType
from saphir.ir import floats, ops, parallel
from saphir.ir.graph import Value, const
from saphir.ir.types import I64, PTR, VOID

_INTEGER_OPS = {"+": ops.ADD, "-": ops.ADD, "*": ops.MUL, "&": ops.AND, "|": ops.OR, "^": ops.XOR}
_FLOAT_OPS = {"+": ops.FADD, "-": ops.FADD, "*": ops.FMUL, "min": ops.FMIN, "max": ops.FMAX}
_EXTREMES = {"min": (ops.UMIN, ops.SMIN), "max": (ops.UMAX, ops.SMAX)}
_ARRAY_ALIGNMENT = 16


class Copies:
    """Makes names denote private copies, until `restore`."""

    __slots__ = ("_f", "_hidden", "_mark")

    def __init__(self, f: Lowering) -> None:
        self._f = f
        self._hidden: dict[Object, Value | None] = {}
        self._mark: Value | None = None

    def privatize(self, variable: Object) -> Value:
        """Return the address of a variable's copy, which is made the first time."""
        f, type = self._f, variable.type
        if variable not in self._hidden:
            size = arithmetic.size_of(f, type)
            self.rebind(variable, self.allocate(size, max(type.align, variable.align)))
        return f.address_of(variable)

    def allocate(self, size: Value, align: int) -> Value:
        builder = self._f.builder
        if size.op is ops.CONST:
            return builder.slot(max(size.aux, 1), align)
        self._mark = self._mark or builder.emit(ops.STACK_SAVE, PTR, [])
        return builder.emit(ops.ALLOCA, PTR, [size], align)

    def rebind(self, variable: Object, address: Value) -> None:
        f = self._f
        self._hidden.setdefault(variable, f.slots.get(variable))
        if variable.type.size == UNKNOWN:
            f.slots[variable] = f.builder.slot(PTR.size, PTR.size)
            f.builder.store(f.slots[variable], address)
        else:
            f.slots[variable] = address

    def restore(self) -> None:
        f = self._f
        for variable, slot in self._hidden.items():
            del f.slots[variable]
            if slot is not None:
                f.slots[variable] = slot
        if self._mark is not None:
            f.builder.emit(ops.STACK_RESTORE, VOID, [self._mark])


def assign(f: Lowering, type: CType, target: Value, source: Value) -> None:
    if type.is_value:
        memory.write(f, Place(target, type), memory.read(f, Place(source, type)))
    else:
        f.builder.emit(ops.MEMCPY, VOID, [target, source, arithmetic.size_of(f, type)])


def extent(f: Lowering, item: Item) -> tuple[Value, Value]:
    """Return the address of an item, and the bytes from there to its end."""
    builder = f.builder
    start, size = expressions.place(f, item.first).address, arithmetic.size_of(f, item.first.type)
    if len(item.lengths) == 1:
        length = item.lengths[0]
        if isinstance(length, tree.Constant) and size.op is ops.CONST:
            return start, const(I64, max(length.value, 0) * size.aux)
        return start, builder.binary(ops.MUL, size, expressions.value(f, length))
    if item.last is not None:
        span = distance(f, start, expressions.place(f, item.last).address)
        size = builder.binary_const(ops.SMAX, builder.binary(ops.ADD, span, size), 0)
    return start, size


def distance(f: Lowering, start: Value, end: Value) -> Value:
    first, last = [f.builder.convert(ops.PTRTOINT, I64, address) for address in (start, end)]
    return f.builder.binary(ops.SUB, last, first)


class Reduction:
    """The constructor finds the original. `begin` makes the copy, and `end` combines the two."""

    __slots__ = ("_copy", "_f", "_item", "_operator", "_original", "_size", "_type")

    _copy: Value

    def __init__(self, f: Lowering, operator: str, item: Item) -> None:
        self._f = f
        self._operator = operator
        self._item = item
        self._type = innermost(item.first.type).plain
        self._original, self._size = extent(f, item)

    def begin(self, copies: Copies) -> None:
        f, item, type = self._f, self._item, self._type
        if isinstance(item.first, tree.Name):
            self._copy = copies.privatize(item.variable)
        else:
            # Only the section is copied, and the variable is bent to reach it by the same indices.
            self._copy = copies.allocate(self._size, max(type.align, _ARRAY_ALIGNMENT))
            is_pointer = item.pointer is not None
            base = f.address_of(item.variable)
            base = f.builder.load(PTR, base) if is_pointer else base
            bent = f.builder.binary(ops.PTRADD, self._copy, distance(f, self._original, base))
            if is_pointer:
                f.builder.store(copies.privatize(item.variable), bent)
            else:
                copies.rebind(item.variable, bent)
        sweep, copy, _ = self._each_element()
        part = type.part if isinstance(type, types.ComplexType) else type
        f.builder.store(copy, _identity(self._operator, part))
        if part is not type:
            f.builder.store(f.builder.offset(copy, part.size), const(part.ir, 0))
        if sweep is not None:
            sweep.end()

    def end(self, is_shared: bool) -> None:
        """With `is_shared`, other threads combine theirs with the same original."""
        f, type = self._f, self._type
        f.builder.location = self._item.token
        sweep, copy, original = self._each_element()
        if not isinstance(type, types.ComplexType):
            self._combine(type, original, f.builder.load(type.ir, copy), is_shared)
        elif self._operator == "*":
            self._multiply_complex(type.part, original, copy, is_shared)
        else:
            for offset in (0, type.part.size):
                value = f.builder.load(type.part.ir, f.builder.offset(copy, offset))
                self._combine(type.part, f.builder.offset(original, offset), value, is_shared)
        if sweep is not None:
            sweep.end()

    def is_scalar(self) -> bool:
        return self._item.variable.type.plain is self._type

    def _each_element(self) -> tuple[parallel.Sweep | None, Value, Value]:
        """Start a loop if there are several, and return an element's two addresses."""
        if self.is_scalar():
            return None, self._copy, self._original
        builder, stride = self._f.builder, self._type.size
        count = builder.binary_const(ops.UDIV, self._size, stride)
        sweep = parallel.Sweep(builder, self._f.symbols.module, [count], is_shared=False)
        offset = builder.binary_const(ops.MUL, sweep.begin_iteration(), stride, ops.NSW)
        copy = builder.binary(ops.PTRADD, self._copy, offset)
        return sweep, copy, builder.binary(ops.PTRADD, self._original, offset)

    def _combine(self, type: CType, total: Value, part: Value, is_shared: bool) -> None:
        builder, module, operator = self._f.builder, self._f.symbols.module, self._operator
        steps = []
        if operator not in ("&&", "||"):
            steps = [(_opcode(operator, type), part)]
        elif type.is_integer:
            # These bring any total to 0 or 1, in whichever order the threads come.
            truth = builder.convert(ops.ZEXT, type.ir, arithmetic.is_nonzero(builder, part))
            either = [(ops.UMIN, const(type.ir, 1)), (ops.UMAX, truth)]
            steps = either if operator == "||" else [(ops.UMIN, truth)]
        else:
            if is_shared:
                parallel.take_turn(builder, module)
            a, b = [arithmetic.is_nonzero(builder, v) for v in (builder.load(type.ir, total), part)]
            truth = builder.binary(ops.AND if operator == "&&" else ops.OR, a, b)
            builder.store(total, builder.select(truth, _identity("*", type), const(type.ir, 0)))
        for op, value in steps:
            if is_shared:
                parallel.reduce(builder, module, op, total, value)
            else:
                builder.store(total, builder.binary(op, value, builder.load(type.ir, total)))

    def _multiply_complex(self, type: CType, total: Value, part: Value, is_shared: bool) -> None:
        builder = self._f.builder
        if is_shared:
            parallel.take_turn(builder, self._f.symbols.module)
        places = [builder.offset(number, at) for number in (total, part) for at in (0, type.size)]
        a, b, c, d = [builder.load(type.ir, place) for place in places]
        mul, add = _opcode("*", type), _opcode("+", type)
        sub = ops.FSUB if type.is_floating else ops.SUB
        ac, bd, ad, bc = [builder.binary(mul, x, y) for x, y in ((a, c), (b, d), (a, d), (b, c))]
        builder.store(places[0], builder.binary(sub, ac, bd))
        builder.store(places[1], builder.binary(add, ad, bc))


def _opcode(operator: str, type: CType) -> ops.Op:
    if type.is_floating:
        return _FLOAT_OPS[operator]
    if operator in _EXTREMES:
        return _EXTREMES[operator][type.signed]
    return ops.OR if type.underlying is BOOL and operator in "+-" else _INTEGER_OPS[operator]


def _identity(operator: str, type: CType) -> Value:
    ir = type.ir
    if type.is_floating:
        number = {"*": 1, "&&": 1}.get(operator, 0)
        if operator in _EXTREMES:
            return const(ir, floats.infinity(ir, operator == "max"))
        return const(ir, floats.from_int(ir, number))
    greatest = 1 if type.underlying is BOOL else ir.mask >> type.signed
    ones = 1 if type.underlying is BOOL else -1
    least = ~greatest if type.signed else 0
    return const(ir, {"*": 1, "&&": 1, "&": ones, "min": greatest, "max": least}.get(operator, 0))
