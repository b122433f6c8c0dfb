"""The types of values. Each type exists once, so compare them with `is`."""

from __future__ import annotations


class Type:
    """An integer, a float, an opaque pointer, a vector of one of these, or void.

    `is_int`, `is_float`, `is_pointer`, `bits` and `mask` describe one lane, because opcodes are
    generic over the lane count. `size` is that of the whole value in memory.
    """

    __slots__ = (
        "bits",
        "element",
        "is_float",
        "is_int",
        "is_pointer",
        "is_vector",
        "lanes",
        "mask",
        "name",
        "size",
        "space",
    )

    def __init__(self, name: str, kind: str, bits: int) -> None:
        self.name = name
        self.is_int = kind == "int"
        self.is_float = kind == "float"
        self.is_pointer = kind == "pointer"
        self.is_vector = False
        self.bits = bits
        self.mask = (1 << bits) - 1
        self.size = (bits + 7) // 8
        self.lanes = 1
        self.element = self
        self.space = 0

    def signed(self, pattern: int) -> int:
        """Read a bit pattern of this width as two's complement."""
        return pattern - (1 << self.bits) if pattern >> (self.bits - 1) else pattern

    def with_element(self, element: Type) -> Type:
        """Return the type that has as many lanes as this one, each an `element`."""
        return vector(element, self.lanes) if self.is_vector else element

    def __repr__(self) -> str:
        return self.name


VOID = Type("void", "void", 0)
I1 = Type("i1", "int", 1)
I8 = Type("i8", "int", 8)
I16 = Type("i16", "int", 16)
I32 = Type("i32", "int", 32)
I64 = Type("i64", "int", 64)
I128 = Type("i128", "int", 128)
F32 = Type("f32", "float", 32)
F64 = Type("f64", "float", 64)
F80 = Type("f80", "float", 80)  # Loads and stores touch ten bytes. Padding is the user's affair.
F128 = Type("f128", "float", 128)
PTR = Type("ptr", "pointer", 64)

SCALARS = {t.name: t for t in (I1, I8, I16, I32, I64, I128, F32, F64, F80, F128, PTR)}
INTEGERS = {t.bits: t for t in (I1, I8, I16, I32, I64, I128)}

_vectors: dict[tuple[Type, int], Type] = {}
_pointers = {0: PTR}


def vector(element: Type, lanes: int) -> Type:
    """Return the type written `i32x8`. A mask is a vector of i1."""
    result = _vectors.get((element, lanes))
    if result is None:
        kind = "int" if element.is_int else "float" if element.is_float else "pointer"
        result = Type(f"{element.name}x{lanes}", kind, element.bits)
        result.is_vector = True
        result.lanes = lanes
        result.element = element
        result.size = element.size * lanes
        result.space = element.space
        result = _vectors.setdefault((element, lanes), result)
    return result


def pointer(space: int) -> Type:
    """Return the pointer into an address space, written `ptr3`. Space 0 is plain `ptr`."""
    if space not in _pointers:
        result = Type(f"ptr{space}", "pointer", 64)
        result.space = space
        _pointers.setdefault(space, result)
    return _pointers[space]


class Aggregate:
    """The shape of a structure that is passed by value, as far as an ABI cares.

    No value has this type: the IR passes a pointer to the bytes. `fields` lists the scalars
    inside by offset, flattened, and overlapping for unions. No ABI looks into an aggregate of more
    than `LARGEST_DESCRIBED` bytes, so those list none. `member_align` is the greatest alignment of
    a member, which an attribute of the whole does not raise.
    """

    __slots__ = ("align", "fields", "member_align", "size")

    LARGEST_DESCRIBED = 64

    def __init__(
        self, size: int, align: int, fields: tuple[tuple[int, Type], ...], member_align: int = 0
    ) -> None:
        self.size = size
        self.align = align
        self.fields = fields
        self.member_align = member_align or align

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Aggregate) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        return self.size, self.align, self.fields, self.member_align


class Box(Aggregate):
    """A vector or a wide scalar as a result. Not every ABI returns it like a structure of one."""

    __slots__ = ()


class Signature:
    """How a function is called.

    An `Aggregate` parameter is a pointer: the call copies the bytes, and the callee owns the copy.
    With `returned`, there are no `results`: a hidden first argument points to where the callee
    stores the aggregate, and nothing else that the callee can reach overlaps that place.

    `fixed` is the number of named parameters of a variadic function, and otherwise None. The
    signature of a call lists all its arguments, so it may be longer than `fixed`.
    """

    __slots__ = ("fills_memory", "fixed", "params", "results", "returned")

    def __init__(
        self,
        params: tuple[Type | Aggregate, ...],
        results: tuple[Type, ...] = (),
        returned: Aggregate | None = None,
        fixed: int | None = None,
    ) -> None:
        self.params = params
        self.results = results
        self.returned = returned
        self.fixed = fixed
        # The result comes back in memory, even if a calling convention has hidden that since.
        self.fills_memory = returned is not None

    def argument_types(self) -> list[Type]:
        """Return the types of the values that a call passes and an entry block takes."""
        types = [param if isinstance(param, Type) else PTR for param in self.params]
        return types if self.returned is None else [PTR, *types]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Signature) and self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def _key(self) -> tuple[object, ...]:
        return self.params, self.results, self.returned, self.fixed
