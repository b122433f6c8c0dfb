"""C's types as a debugger sees them."""

from __future__ import annotations

from saphir.frontend.c import types
from saphir.frontend.c.entities import Addressable, Entity, Enumerator, Typedef
from saphir.frontend.c.types import ArrayType, CType, FunctionType, PointerType, RecordType
from saphir.ir import debug
from saphir.ir.debug import Member, SourceType
from saphir.ir.graph import Value

_QUALIFIERS = (
    (types.RESTRICT, debug.RESTRICT),
    (types.VOLATILE, debug.VOLATILE),
    (types.CONST, debug.CONST),
)


class DebugTypes:
    """The checker sees through typedefs, so one stands only for a tagged type that has no tag."""

    def __init__(self, declared: list[Entity], slots: dict[Addressable, Value]) -> None:
        self._slots = slots
        self._known: dict[object, SourceType] = {}
        # Types may refer to each other in long chains, so their parts are filled in by a loop.
        self._unfinished: list[tuple[CType, SourceType]] = []
        self._enumerators: dict[CType, list[Member]] = {}
        self._names: dict[CType, Typedef] = {}
        for entity in dict.fromkeys(declared):
            if isinstance(entity, Enumerator):
                member = Member(entity.name, None, entity.value)
                self._enumerators.setdefault(entity.enumeration, []).append(member)
            elif isinstance(entity, Typedef) and _is_anonymous(entity.type):
                self._names.setdefault(entity.type, entity)

    def of(self, type: CType) -> SourceType | None:
        result = self._qualified(type)
        while self._unfinished:
            self._finish(*self._unfinished.pop())
        return result

    def of_typedef(self, typedef: Typedef) -> SourceType | None:
        base = self.of(typedef.type)
        if self._names.get(typedef.type) is typedef:
            return base
        return SourceType(debug.TYPEDEF, typedef.name, base=base)

    def _qualified(self, type: CType) -> SourceType | None:
        result = None if type.plain is types.VOID else self._plain(type.plain)
        for bit, kind in () if isinstance(type, ArrayType) else _QUALIFIERS:
            if type.qualifiers & bit:
                result = self._known.setdefault((kind, result), SourceType(kind, base=result))
        return result

    def _plain(self, type: CType) -> SourceType:
        result = self._known.get(type)
        if result is None:
            kind = _kind(type)
            result = SourceType(kind, _name(type, kind), type.size)
            self._unfinished.append((type, result))
            if type in self._names:
                result = SourceType(debug.TYPEDEF, self._names[type].name, base=result)
            self._known[type] = result
        return result

    def _finish(self, type: CType, result: SourceType) -> None:
        if isinstance(type, PointerType):
            result.base = self._qualified(type.target)
        elif isinstance(type, ArrayType):
            result.base = self._qualified(type.element)
            if type.size_holder is None:
                result.length = type.length
            else:
                result.size_slot = self._slots.get(type.size_holder)
        elif isinstance(type, types.VectorType):
            result.base, result.length = self._qualified(type.element), type.lanes
        elif isinstance(type, FunctionType):
            result.base = self._qualified(type.result)
            result.members = [Member("", self._qualified(param)) for param in type.params]
            result.is_variadic = type.is_variadic
        elif isinstance(type, RecordType):
            result.members = [self._member(field) for field in type.record.fields]
        elif result.kind == debug.ENUMERATION and type.is_complete():
            result.base = self._qualified(type.underlying)
            result.members = self._enumerators.get(type, [])

    def _member(self, field: types.Field) -> Member:
        type = self._qualified(field.type)
        if not field.parts:
            return Member(field.name, type, 8 * field.offset)
        lowest = field.parts[0]
        return Member(field.name, type, 8 * lowest.offset + lowest.shift, field.width)


def _is_anonymous(type: CType) -> bool:
    return type is type.plain and type.name.endswith("<anonymous>")


def _kind(type: CType) -> str:
    if isinstance(type, PointerType):
        return debug.POINTER
    if isinstance(type, ArrayType):
        return debug.ARRAY
    if isinstance(type, types.VectorType):
        return debug.VECTOR
    if isinstance(type, FunctionType):
        return debug.FUNCTION
    if isinstance(type, types.ComplexType):
        return debug.COMPLEX
    if isinstance(type, RecordType):
        return debug.UNION if type.record.is_union else debug.STRUCTURE
    if type.name.startswith("enum "):
        return debug.ENUMERATION
    if type.is_floating:
        return debug.FLOAT
    if type.underlying is types.BOOL:
        return debug.BOOLEAN
    if type.size == 1:
        return debug.SIGNED_CHARACTER if type.signed else debug.UNSIGNED_CHARACTER
    return debug.SIGNED if type.signed else debug.UNSIGNED


def _name(type: CType, kind: str) -> str:
    if kind not in (debug.STRUCTURE, debug.UNION, debug.ENUMERATION):
        return type.name
    return "" if _is_anonymous(type) else type.name.partition(" ")[2]
