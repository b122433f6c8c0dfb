"""Object files as plain tuples, which `marshal` stores and reads far faster than we could ELF."""

from __future__ import annotations

from saphir.objects.model import ObjectFile, ObjectSymbol

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def flatten(obj: ObjectFile) -> tuple[Any, ...]:
    sections = list(obj.sections.values())
    numbers = {symbol: n for n, symbol in enumerate([s.start for s in sections] + obj.symbols)}
    flat_sections = [
        (
            (s.name, s.type, s.flags),
            (s.align, bytes(s.data), s.zeros),
            [(at, type, numbers[symbol], addend) for at, type, symbol, addend in s.relocations],
        )
        for s in sections
    ]
    flat_symbols = [
        (
            (s.name, s.binding, s.type),
            (s.visibility, s.offset, s.size, s.align),
            s.section and s.section.name,
        )
        for s in obj.symbols
    ]
    return obj.name, obj.machine, flat_sections, flat_symbols


def inflate(flat: tuple[Any, ...]) -> ObjectFile:
    """Undo `flatten`. The result is for linking: it cannot look its symbols up by name."""
    name, machine, flat_sections, flat_symbols = flat
    obj = ObjectFile(name, machine)
    sections = [obj.section(*header) for header, _, _ in flat_sections]
    for header, details, home in flat_symbols:
        symbol = ObjectSymbol(*header)
        symbol.visibility, symbol.offset, symbol.size, symbol.align = details
        symbol.section = obj.sections.get(home)
        obj.symbols.append(symbol)
    symbols = [section.start for section in sections] + obj.symbols
    for section, (_, (align, data, zeros), places) in zip(sections, flat_sections, strict=True):
        section.align, section.data, section.zeros = align, bytearray(data), zeros
        section.relocations = [(at, type, symbols[n], addend) for at, type, n, addend in places]
    return obj
