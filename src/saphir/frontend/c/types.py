"""C's types (C17 6.2.5), and when two of them are compatible (6.2.7).

Qualifiers and alignment attributes make a variant of a type, and `plain` leads back to the
original. Plain arithmetic and tagged types exist once, so compare those with `is`.
"""

from __future__ import annotations

from saphir.ir import types as ir

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.frontend.c.entities import Object

CONST = 1
VOLATILE = 2
RESTRICT = 4
ATOMIC = 16
STANDARD_QUALIFIERS = CONST | VOLATILE | RESTRICT | ATOMIC
MAY_ALIAS = 8  # GNU's attribute travels like a qualifier, but has no say in compatibility.

LARGEST_OBJECT = (1 << 63) - 1
UNKNOWN = -1  # The size or length of what is incomplete, or is known only at run time.


class CType:
    """Any type. This class itself is that of `void` and the standard arithmetic types."""

    __slots__ = (
        "align",
        "ir",
        "is_arithmetic",
        "is_floating",
        "is_integer",
        "is_scalar",
        "is_value",
        "is_variably_modified",
        "name",
        "plain",
        "pointer",
        "promoted",
        "qualifiers",
        "rank",
        "signed",
        "size",
        "underlying",
        "variants",
    )

    def __init__(self, name: str, size: int = UNKNOWN, align: int = 1) -> None:
        self.name = name
        self.size = size
        self.align = align
        self.qualifiers = 0
        self.plain = self
        self.ir = ir.VOID  # How the IR holds a scalar of this type.
        self.is_integer = self.is_floating = self.is_arithmetic = self.is_scalar = False
        self.is_value = False  # The IR holds it in one value: it is a scalar or a vector.
        self.is_variably_modified = False
        self.signed = False
        self.rank = 0  # Orders the arithmetic types, for the usual arithmetic conversions.
        self.promoted = self  # After the integer promotions.
        self.underlying = self  # The standard type that represents an enumeration or bit-field.
        self.pointer: PointerType | None = None
        self.variants: dict[tuple[int, int], CType] | None = None

    def is_complete(self) -> bool:
        return self.size != UNKNOWN

    def copy(self) -> CType:
        """Return a new type of the same class with the same parts, to become a variant."""
        return CType(self.name)

    def represent_as(self, model: CType) -> None:
        """Give this type and its variants the layout and the arithmetic of `model`."""
        self.size, self.align, self.ir = model.size, model.align, model.ir
        self.is_integer, self.is_floating = model.is_integer, model.is_floating
        self.is_arithmetic, self.is_scalar = model.is_arithmetic, model.is_scalar
        self.signed, self.rank, self.is_value = model.signed, model.rank, model.is_value
        self.promoted, self.underlying = model.promoted, model.underlying
        self.update_variants()

    def update_variants(self) -> None:
        """Tell the variants of a tagged type that it is now complete."""
        for (_, align), variant in (self.variants or {}).items():
            variant.represent_as(self)
            variant.align = align or _natural_alignment(self, variant.qualifiers)

    def __str__(self) -> str:
        return spell(self, "")


class UnsupportedType(CType):
    """A type that declarations may mention, but whose values saphir cannot compute with."""

    __slots__ = ()

    def copy(self) -> CType:
        return UnsupportedType(self.name)


class PointerType(CType):
    __slots__ = ("target",)

    def __init__(self, target: CType) -> None:
        super().__init__("", 8, 8)
        self.target = target
        self.ir = ir.PTR
        self.is_scalar = self.is_value = True
        self.is_variably_modified = target.is_variably_modified

    def copy(self) -> CType:
        return PointerType(self.target)


class ArrayType(CType):
    """A variable-length array has a `size_holder`: a hidden local with its size in bytes."""

    __slots__ = ("element", "length", "size_holder")

    def __init__(self, element: CType, length: int, size_holder: Object | None = None) -> None:
        is_fixed = length != UNKNOWN and size_holder is None
        super().__init__("", element.size * length if is_fixed else UNKNOWN, element.align)
        self.element = element
        self.length = length
        self.size_holder = size_holder
        self.qualifiers = element.qualifiers
        self.is_variably_modified = size_holder is not None or element.is_variably_modified

    def is_complete(self) -> bool:
        return self.size != UNKNOWN or self.size_holder is not None

    def copy(self) -> CType:
        return ArrayType(self.element, self.length, self.size_holder)


class FunctionType(CType):
    """`params` are plain and adjusted. Without a prototype, there are none."""

    __slots__ = ("is_prototyped", "is_variadic", "params", "result")

    def __init__(
        self, result: CType, params: list[CType], is_prototyped: bool, is_variadic: bool
    ) -> None:
        super().__init__("")
        self.result = result
        self.params = params
        self.is_prototyped = is_prototyped
        self.is_variadic = is_variadic
        self.is_variably_modified = result.is_variably_modified


class Field:
    """A member of a record. An anonymous record and an unnamed bit-field have the name ""."""

    __slots__ = ("align", "name", "offset", "parts", "type", "width")

    def __init__(self, name: str, type: CType, width: int = UNKNOWN) -> None:
        self.name = name
        self.type = type
        self.width = width  # Only a bit-field has one.
        self.offset = 0
        self.align = 1
        # Where a bit-field's bits are, lowest first. Nearly always there is one part.
        self.parts: list[BitRange] = []


class BitRange:
    """`width` bits, `shift` bits up in the integer of `size` bytes at `offset` in a record."""

    __slots__ = ("offset", "shift", "size", "width")

    def __init__(self, offset: int, size: int, shift: int, width: int) -> None:
        self.offset = offset
        self.size = size
        self.shift = shift
        self.width = width


class Record:
    """The contents of a structure or union, which all variants of its type share."""

    __slots__ = (
        "fields",
        "is_transparent",
        "is_union",
        "may_alias",
        "member_qualifiers",
        "paths",
        "required_align",
        "unique_name",
        "unnamed_bits",
    )

    def __init__(self, is_union: bool, unique_name: str) -> None:
        self.is_union = is_union
        self.unique_name = unique_name
        self.fields: list[Field] = []  # Those that take an initializer.
        self.unnamed_bits: list[Field] = []
        # For each member's name, the indices that lead to it through anonymous records.
        self.paths: dict[str, list[int]] = {}
        self.member_qualifiers = 0  # Of all members together, however deep.
        self.is_transparent = False
        self.may_alias = False
        self.required_align = 0  # What attributes ask of it or its members, in Microsoft's layout.


class RecordType(CType):
    __slots__ = ("record",)

    def __init__(self, name: str, record: Record) -> None:
        super().__init__(name)
        self.record = record

    def copy(self) -> CType:
        return RecordType(self.name, self.record)


class ComplexType(RecordType):
    """It is stored, copied and passed like a structure of two parts, so it is one of those.

    It is not `is_arithmetic` here, since no instruction computes with it.
    """

    __slots__ = ("part",)

    def __init__(self, part: CType, record: Record) -> None:
        super().__init__(f"_Complex {part.name}", record)
        self.part = part
        self.size, self.align = 2 * part.size, part.align

    def copy(self) -> CType:
        return ComplexType(self.part, self.record)


class VectorType(CType):
    """GNU's `vector_size`."""

    __slots__ = ("element", "lanes")

    def __init__(self, element: CType, lanes: int) -> None:
        size = element.size * lanes
        super().__init__(f"{element.name} __attribute__((vector_size({size})))", size, size)
        self.element = element
        self.lanes = lanes
        self.ir = ir.vector(element.ir, lanes)
        self.is_value = True

    def copy(self) -> CType:
        return VectorType(self.element, self.lanes)


def _arithmetic(name: str, type: ir.Type, rank: int, signed: bool) -> CType:
    size = 16 if type is ir.F80 else type.size
    result = CType(name, size, size)
    result.ir, result.rank, result.signed = type, rank, signed
    result.is_integer, result.is_floating = type.is_int, type.is_float
    result.is_arithmetic = result.is_scalar = result.is_value = True
    return result


VOID = CType("void")
BOOL = _arithmetic("_Bool", ir.I8, 1, False)
SIGNED_CHAR = _arithmetic("signed char", ir.I8, 2, True)
UNSIGNED_CHAR = _arithmetic("unsigned char", ir.I8, 2, False)
SHORT = _arithmetic("short", ir.I16, 3, True)
UNSIGNED_SHORT = _arithmetic("unsigned short", ir.I16, 3, False)
INT = _arithmetic("int", ir.I32, 4, True)
UNSIGNED = _arithmetic("unsigned int", ir.I32, 4, False)
LONG = _arithmetic("long", ir.I64, 5, True)
UNSIGNED_LONG = _arithmetic("unsigned long", ir.I64, 5, False)
# Where `long` has 32 bits. The checker then keeps the two above out of the program's sight.
NARROW_LONG = _arithmetic("long", ir.I32, 5, True)
NARROW_UNSIGNED_LONG = _arithmetic("unsigned long", ir.I32, 5, False)
LONG_LONG = _arithmetic("long long", ir.I64, 6, True)
UNSIGNED_LONG_LONG = _arithmetic("unsigned long long", ir.I64, 6, False)
INT128 = _arithmetic("__int128", ir.I128, 7, True)
UNSIGNED_INT128 = _arithmetic("unsigned __int128", ir.I128, 7, False)
# Among floating types of one format, `_FloatN` ranks highest and `_FloatNx` lowest (C23 H.4.3).
FLOAT = _arithmetic("float", ir.F32, 8, True)
FLOAT32 = _arithmetic("_Float32", ir.F32, 9, True)
FLOAT32X = _arithmetic("_Float32x", ir.F64, 10, True)
DOUBLE = _arithmetic("double", ir.F64, 11, True)
FLOAT64 = _arithmetic("_Float64", ir.F64, 12, True)
FLOAT128 = _arithmetic("_Float128", ir.F128, 15, True)

# The target chooses among these: by whether `char` is signed, and by the format.
CHARS = {signed: _arithmetic("char", ir.I8, 2, signed) for signed in (False, True)}
LONG_DOUBLES = {t: _arithmetic("long double", t, 14, True) for t in (ir.F64, ir.F80, ir.F128)}
FLOAT64XS = {t: _arithmetic("_Float64x", t, 13, True) for t in (ir.F80, ir.F128)}

for _narrow in (BOOL, SIGNED_CHAR, UNSIGNED_CHAR, SHORT, UNSIGNED_SHORT, *CHARS.values()):
    _narrow.promoted = INT

SIZE = UNSIGNED_LONG
PTRDIFF = LONG
UNSIGNED_OF = {
    INT: UNSIGNED,
    LONG: UNSIGNED_LONG,
    NARROW_LONG: NARROW_UNSIGNED_LONG,
    LONG_LONG: UNSIGNED_LONG_LONG,
    INT128: UNSIGNED_INT128,
}
# By size and signedness.
INTEGERS = {
    (type.size, type.signed): type
    for pair in (
        (SIGNED_CHAR, UNSIGNED_CHAR),
        (SHORT, UNSIGNED_SHORT),
        (INT, UNSIGNED),
        (LONG, UNSIGNED_LONG),
        (INT128, UNSIGNED_INT128),
    )
    for type in pair
}


def pointer_to(target: CType) -> PointerType:
    pointer = target.pointer
    if pointer is None:
        pointer = target.pointer = PointerType(target)
    return pointer


VOID_POINTER = pointer_to(VOID)
NULLPTR = PointerType(VOID)  # The type of C23's `nullptr`.

_complex_types: dict[CType, ComplexType] = {}
_vector_types: dict[tuple[CType, int], VectorType] = {}


def complex_of(part: CType) -> ComplexType:
    part = part.underlying
    if part not in _complex_types:
        record = Record(False, f"complex {part.name}")
        record.may_alias = True  # Programs also see it as an array, or a structure of their own.
        for index, name in enumerate(("real", "imag")):
            field = Field(name, part)
            field.offset, field.align = index * part.size, part.align
            record.fields.append(field)
        _complex_types.setdefault(part, ComplexType(part, record))
    return _complex_types[part]


def vector_of(element: CType, lanes: int) -> VectorType:
    key = element.underlying, lanes
    return _vector_types.get(key) or _vector_types.setdefault(key, VectorType(*key))


def is_number(type: CType) -> bool:
    """Is the type real or complex?"""
    return type.is_arithmetic or isinstance(type, ComplexType)


def qualify(type: CType, qualifiers: int) -> CType:
    """Add qualifiers. Those of an array belong to its elements, and a function takes none."""
    if not qualifiers & ~type.qualifiers or isinstance(type, FunctionType):
        return type
    if isinstance(type, ArrayType):
        array = ArrayType(qualify(type.element, qualifiers), type.length, type.size_holder)
        array.align = type.align
        return array
    align = 0 if type.align == _natural_alignment(type.plain, type.qualifiers) else type.align
    return _variant(type.plain, type.qualifiers | qualifiers, align)


def _natural_alignment(plain: CType, qualifiers: int) -> int:
    """An atomic object that one instruction can reach is aligned for that instruction."""
    is_widened = qualifiers & ATOMIC and plain.size in (2, 4, 8, 16)
    return max(plain.size, plain.align) if is_widened else plain.align


def unqualify(type: CType) -> CType:
    if isinstance(type, ArrayType):
        return ArrayType(unqualify(type.element), type.length, type.size_holder)
    return type.plain


def realign(type: CType, align: int) -> CType:
    """Apply the `aligned` attribute of a typedef, which may also lower the alignment."""
    return type if isinstance(type, FunctionType) else _variant(type.plain, type.qualifiers, align)


def _variant(plain: CType, qualifiers: int, align: int) -> CType:
    if plain.variants is None:
        plain.variants = {}
    variant = plain.variants.get((qualifiers, align))
    if variant is None:
        variant = plain.copy()
        variant.represent_as(plain)
        variant.plain = plain
        variant.qualifiers = qualifiers
        variant.align = align or _natural_alignment(plain, qualifiers)
        plain.variants[qualifiers, align] = variant
    return variant


def bit_field_type(declared: CType, width: int) -> CType:
    """Return the type of a bit-field, which is promoted by its width and not by its rank."""
    if width > 32 or declared.rank < INT.rank or declared.plain is INT:
        return declared
    type = CType(declared.name)
    type.represent_as(declared.plain)
    type.promoted = INT if width < 32 or declared.signed else UNSIGNED
    return qualify(type, declared.qualifiers)


def deep_qualifiers(type: CType) -> int:
    """Return the qualifiers of an object together with those of everything inside it."""
    while isinstance(type, ArrayType):
        type = type.element
    return type.qualifiers | (type.record.member_qualifiers if isinstance(type, RecordType) else 0)


def promote_argument(type: CType) -> CType:
    """Apply the default argument promotions."""
    return DOUBLE if type.plain is FLOAT else type.promoted


def compatible(a: CType, b: CType) -> bool:
    return not (a.qualifiers ^ b.qualifiers) & STANDARD_QUALIFIERS and similar(a, b)


def similar(a: CType, b: CType) -> bool:
    """Are the types compatible, but for their outermost qualifiers?"""
    a, b = a.plain, b.plain
    if a is b:
        return True
    if isinstance(a, PointerType):
        is_nullptr = a is NULLPTR or b is NULLPTR
        return isinstance(b, PointerType) and compatible(a.target, b.target) and not is_nullptr
    if isinstance(a, ArrayType):
        return (
            isinstance(b, ArrayType)
            and (a.length == b.length or UNKNOWN in (a.length, b.length))
            and similar(a.element, b.element)
        )
    if isinstance(a, FunctionType):
        return isinstance(b, FunctionType) and _similar_functions(a, b)
    if isinstance(a, UnsupportedType):
        return isinstance(b, UnsupportedType) and a.name == b.name
    return a.underlying is b or b.underlying is a


def _similar_functions(a: FunctionType, b: FunctionType) -> bool:
    if not similar(a.result, b.result):
        return False
    if a.is_prototyped and b.is_prototyped:
        return (
            a.is_variadic == b.is_variadic
            and len(a.params) == len(b.params)
            and all(_similar_params(x, y) for x, y in zip(a.params, b.params, strict=True))
        )
    # A call without the prototype must pass what the prototype asks for.
    other = a if a.is_prototyped else b
    return not other.is_variadic and all(similar(t, promote_argument(t)) for t in other.params)


def _similar_params(a: CType, b: CType) -> bool:
    for union, other in ((a, b), (b, a)):
        if isinstance(union, RecordType) and union.record.is_transparent:
            return union is other or any(similar(f.type, other) for f in union.record.fields)
    return similar(a, b)


def composite(a: CType, b: CType) -> CType:
    """Combine what two compatible types know: array lengths and prototypes."""
    if a is b:
        return a
    if isinstance(a, PointerType) and isinstance(b, PointerType):
        return qualify(pointer_to(composite(a.target, b.target)), a.qualifiers)
    if isinstance(a, ArrayType) and isinstance(b, ArrayType):
        known = a if a.size != UNKNOWN or not b.is_complete() else b
        if known.size_holder is not None:
            return known
        return ArrayType(composite(a.element, b.element), known.length)
    if isinstance(a, FunctionType) and isinstance(b, FunctionType):
        prototype = b if b.is_prototyped else a
        params = prototype.params
        if a.is_prototyped and b.is_prototyped:
            params = [composite(y, x) for x, y in zip(a.params, b.params, strict=True)]
        result = composite(a.result, b.result)
        return FunctionType(result, params, prototype.is_prototyped, prototype.is_variadic)
    return a


_QUALIFIER_NAMES = {CONST: "const", VOLATILE: "volatile", RESTRICT: "restrict", ATOMIC: "_Atomic"}


def spell(type: CType, declarator: str) -> str:
    """Write a type as C does, around the part of a declarator that is already spelled."""
    qualifiers = "".join(f"{w} " for bit, w in _QUALIFIER_NAMES.items() if type.qualifiers & bit)
    if type.plain is NULLPTR:
        return f"{qualifiers}nullptr_t {declarator}".strip()
    if isinstance(type, PointerType):
        declarator = f"*{qualifiers}{declarator}".strip()
        binds_tighter = isinstance(type.target, (ArrayType, FunctionType))
        return spell(type.target, f"({declarator})" if binds_tighter else declarator)
    if isinstance(type, ArrayType):
        length = "*" if type.size_holder else "" if type.length == UNKNOWN else type.length
        return spell(type.element, f"{declarator}[{length}]")
    if isinstance(type, FunctionType):
        params = [str(param) for param in type.params] + ["..."] * type.is_variadic
        inside = ", ".join(params) or ("void" if type.is_prototyped else "")
        return spell(type.result, f"{declarator}({inside})")
    return f"{qualifiers}{type.name} {declarator}".strip()
