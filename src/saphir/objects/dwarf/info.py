"""Describes a unit's functions, scopes, variables and types."""

from __future__ import annotations

from saphir.ir import debug
from saphir.ir.debug import Scope, SourceType, SourceVariable
from saphir.ir.graph import Value
from saphir.ir.inlined import CallSite
from saphir.ir.module import INTERNAL, Function, Label, Symbol, Variable
from saphir.objects.dwarf.entries import Entries
from saphir.objects.dwarf.record import FunctionRecord, Record
from saphir.objects.fragments import Fragment
from saphir.objects.model import Architecture, sleb128
from saphir.support.location import Location

_ENCODINGS = {
    debug.BOOLEAN: 2,
    debug.COMPLEX: 3,
    debug.FLOAT: 4,
    debug.SIGNED: 5,
    debug.SIGNED_CHARACTER: 6,
    debug.UNSIGNED: 7,
    debug.UNSIGNED_CHARACTER: 8,
}

_WAS_INLINED = 1

# The operations of location expressions.
_ADDRESS = b"\x03"
_DEREFERENCE = b"\x06"
_CONSTANT_64 = b"\x0e"
_CONSTANT = b"\x11"
_AND = b"\x1a"
_DIVIDE = b"\x1b"
_FRAME_OFFSET = b"\x91"
_CALL_FRAME_CFA = b"\x9c"
_THREAD_ADDRESS = b"\xe0"  # GNU's, which debuggers have known for longer than DWARF's own.

Range = tuple[Label, Label]
Expression = list[Symbol | bytes]


def describe_unit(record: Record, architecture: Architecture) -> list[Fragment]:
    """Return all sections but the line table, whose list of files this may add to."""
    return _Writer(record, architecture).run()


class _Writer:
    def __init__(self, record: Record, architecture: Architecture) -> None:
        self.record = record
        self.architecture = architecture
        self.entries = Entries()
        self.ranges = Fragment(".debug_ranges")
        self.types: dict[SourceType, int] = {}  # The offset of each one's entry.
        self.inlined: dict[Function, int] = {}

    def run(self) -> list[Fragment]:
        record, entries = self.record, self.entries
        record.file_number(record.module.name)
        entries.add(
            "compile_unit",
            True,
            producer="saphir",
            language=record.unit.language,
            name=record.path(record.module.name),
            comp_dir=record.folder(),
            low_pc=bytes(8),  # The base of all ranges.
            ranges=self._range_list([(f.start, f.end) for f in record.functions]),
            stmt_list=(".debug_line", 0),
        )
        self._contents(record.unit.scope)
        for function in record.functions:
            self._function(function)
        for at, target in entries.references:  # It grows as the loop runs.
            offset = (
                self._inlined(target.callee) if isinstance(target, CallSite) else self._type(target)
            )
            entries.info.data[at : at + 4] = offset.to_bytes(4, "little")
        entries.end_children()
        return [*entries.finish(), self.ranges]

    def _range_list(self, ranges: list[Range]) -> tuple[str, int]:
        offset = len(self.ranges.data)
        for start, end in ranges:
            self.ranges.address(start)
            self.ranges.address(end)
        self.ranges.data += bytes(16)
        return ".debug_ranges", offset

    def _declared(self, location: Location | None) -> dict[str, int]:
        if location is None:
            return {}
        name, line, _ = location.resolve()
        return {"decl_file": self.record.file_number(name), "decl_line": line}

    def _function(self, code: FunctionRecord) -> None:
        function, source, entries = code.function, code.source, self.entries
        name = function.name if source is None else source.name
        entries.add(
            "subprogram",
            source is not None,
            name=name,
            linkage_name=function.name != name and function.name,
            external=function.linkage != INTERNAL,
            prototyped=source is not None,
            type=source and source.type.base,
            low_pc=code.start,
            high_pc=code.end,
            frame_base=[_CALL_FRAME_CFA],
            **self._declared(function.location),
        )
        if source is None:
            return
        ranges = _scope_ranges(code)
        self._contents(source.body, source.type.is_variadic)
        work: list[Scope | None] = [None, *reversed(source.body.children)]
        while work:
            scope = work.pop()
            if scope is None:
                entries.end_children()
            elif scope in ranges:
                self._scope(scope, ranges[scope])
                work += [None, *reversed(scope.children)]

    def _scope(self, scope: Scope, ranges: list[Range]) -> None:
        if scope.site is None:
            self.entries.add("lexical_block", True, ranges=self._range_list(ranges))
            self._contents(scope)
            return
        name, line, _ = scope.site.location.resolve()
        self.entries.add(
            "inlined_subroutine",
            True,
            abstract_origin=scope.site,
            ranges=self._range_list(ranges),
            call_file=self.record.file_number(name),
            call_line=line,
        )

    def _inlined(self, function: Function) -> int:
        """Return the offset of the entry that a function's inlined copies share."""
        if function not in self.inlined:
            self.inlined[function] = len(self.entries.info.data)
            source = self.record.unit.functions.get(function)
            name = function.name if source is None else source.name
            declared = self._declared(function.location)
            self.entries.add("subprogram", False, name=name, inline=_WAS_INLINED, **declared)
        return self.inlined[function]

    def _contents(self, scope: Scope, is_variadic: bool = False) -> None:
        for variable in scope.variables:
            if variable.is_parameter:
                self._variable(variable)
        if is_variadic:
            self.entries.add("unspecified_parameters", False)
        for variable in scope.variables:
            if not variable.is_parameter:
                self._variable(variable)
        for type in scope.types:
            self._type(type)

    def _variable(self, variable: SourceVariable) -> None:
        symbol, place = variable.symbol, self._slot_address(variable.slot)
        if place is not None and variable.is_indirect:
            place.append(_DEREFERENCE)
        self.entries.add(
            "formal_parameter" if variable.is_parameter else "variable",
            False,
            name=variable.name,
            type=variable.type,
            external=symbol is not None and symbol.linkage != INTERNAL,
            location=place if symbol is None else self._symbol_address(symbol),
            **self._declared(variable.location),
        )

    def _symbol_address(self, symbol: Symbol) -> Expression | None:
        if self.record.module.symbols.get(symbol.name) is not symbol:
            return None  # The optimizer has dropped it.
        if not isinstance(symbol, Variable) or not symbol.thread_local:
            return [_ADDRESS, symbol]
        return [_CONSTANT_64, symbol, _THREAD_ADDRESS] if self.architecture.thread_offset else None

    def _slot_address(self, slot: Value | None) -> Expression | None:
        if slot is None:
            return None
        room = self.record.unit.rooms.get(slot, slot)
        if room not in self.record.places:
            return None
        offset, align = self.record.places[room], 1 if room is slot else slot.aux[1]
        address = _FRAME_OFFSET + sleb128(offset + align - 1)
        return [address + _CONSTANT + sleb128(-align) + _AND if align > 1 else address]

    def _type(self, type: SourceType) -> int:
        """Write the type's entry unless it has one, and return its offset."""
        if type in self.types:
            return self.types[type]
        entries, kind = self.entries, type.kind
        self.types[type] = len(entries.info.data)
        size = type.size if type.size >= 0 else None
        if kind in _ENCODINGS:
            encoding = _ENCODINGS[kind]
            entries.add("base_type", False, name=type.name, byte_size=size, encoding=encoding)
        elif kind in (debug.ARRAY, debug.VECTOR):
            entries.add("array_type", True, type=type.base, GNU_vector=kind == debug.VECTOR)
            entries.add("subrange_type", False, count=self._length(type))
            entries.end_children()
        elif kind == debug.FUNCTION:
            entries.add("subroutine_type", True, type=type.base, prototyped=True)
            self._members(type)
        elif kind in (debug.STRUCTURE, debug.UNION, debug.ENUMERATION):
            entries.add(
                kind + "_type",
                True,
                name=type.name,
                byte_size=size,
                declaration=size is None,
                type=type.base,
            )
            self._members(type)
        else:
            tag = "typedef" if kind == debug.TYPEDEF else kind + "_type"
            entries.add(tag, False, name=type.name, byte_size=size, type=type.base)
        return self.types[type]

    def _length(self, array: SourceType) -> Expression | int | None:
        if array.length >= 0:
            return array.length
        total, element = self._slot_address(array.size_slot), array.base
        while element is not None and element.size < 0 and element.kind != debug.ARRAY:
            element = element.base
        if total is None or element is None:
            return None
        each = self._slot_address(element.size_slot)
        if each is not None:
            return [*total, _DEREFERENCE, *each, _DEREFERENCE + _DIVIDE]
        divide = _DEREFERENCE + _CONSTANT + sleb128(element.size) + _DIVIDE
        return [*total, divide] if element.size > 0 else None

    def _members(self, type: SourceType) -> None:
        add = self.entries.add
        for member in type.members:
            name, value = member.name, member.value
            if type.kind == debug.FUNCTION:
                add("formal_parameter", False, type=member.type)
            elif type.kind == debug.ENUMERATION:
                add("enumerator", False, name=name, const_value=value)
            elif member.width:
                bits = {"bit_size": member.width, "data_bit_offset": value}
                add("member", False, name=name, type=member.type, **bits)
            else:
                add("member", False, name=name, type=member.type, data_member_location=value // 8)
        if type.is_variadic:
            add("unspecified_parameters", False)
        self.entries.end_children()


def _scope_ranges(code: FunctionRecord) -> dict[Scope, list[Range]]:
    """A scope covers its own stretches, and those of the scopes inside it."""
    ranges: dict[Scope, list[Range]] = {}
    ends = [label for label, _ in code.stretches[1:]] + [code.end]
    for (start, innermost), end in zip(code.stretches, ends, strict=False):
        scope: Scope | None = innermost
        while scope is not None:
            known = ranges.setdefault(scope, [])
            if known and known[-1][1] is start:
                known[-1] = (known[-1][0], end)
            else:
                known.append((start, end))
            scope = scope.parent
    return ranges
