"""Writes 64-bit little-endian relocatable ELF, as the System V gABI describes it."""

from __future__ import annotations

from struct import Struct, pack

from saphir.objects.model import (
    COMMON,
    LOCAL,
    NOBITS,
    PROGBITS,
    ObjectFile,
    ObjectSymbol,
    encode_name,
)

_FILE_HEADER = Struct("<16sHHIQQQIHHHHHH")
_SECTION_HEADER = Struct("<IIQQQQIIQQ")
_SYMBOL = Struct("<IBBHQQ")
_RELOCATION = Struct("<QIIq")

_IDENTITY = b"\x7fELF\x02\x01\x01"  # 64 bits, little-endian, version 1.
_ET_REL = 1
_SHT_SYMTAB = 2
_SHT_STRTAB = 3
_SHT_RELA = 4
_SHT_SYMTAB_SHNDX = 18
_SHF_INFO_LINK = 0x40
_SHN_LORESERVE = 0xFF00
_SHN_ABS = 0xFFF1
_SHN_COMMON = 0xFFF2
_SHN_XINDEX = 0xFFFF  # The number does not fit here, and stands somewhere else.
_STT_FILE = 4


def write_elf(obj: ObjectFile) -> bytes:
    sections = [section for section in obj.sections.values() if section.name != COMMON]
    writer = _Writer()
    for section in sections:
        writer.add(
            section.name, section.type, section.flags, section.data, section.align, section.zeros
        )
    # Without this empty section, the linker makes the stack executable.
    writer.add(".note.GNU-stack", PROGBITS, 0, b"", 1)

    # Local symbols come first, after the null symbol and the file's.
    symbols = [section.start for section in sections]
    symbols += [symbol for symbol in obj.symbols if symbol.binding == LOCAL]
    first_global = len(symbols) + 2
    symbols += [symbol for symbol in obj.symbols if symbol.binding != LOCAL]
    numbers = {symbol: number for number, symbol in enumerate(symbols, 2)}

    symbol_table = writer.count + sum([1 for section in sections if section.relocations])
    for number, section in enumerate(sections, 1):
        if section.relocations:
            entries = [
                _RELOCATION.pack(offset, type, numbers[symbol], addend)
                for offset, type, symbol, addend in section.relocations
            ]
            name = ".rela" + section.name
            writer.add_table(name, _SHT_RELA, _SHF_INFO_LINK, entries, symbol_table, number)
    section_numbers = {section: number for number, section in enumerate(sections, 1)}
    homes = [section_numbers.get(s.section, 0) if s.section else 0 for s in symbols]
    entries = _symbol_entries(obj, symbols, homes, writer)
    is_extended = len(sections) >= _SHN_LORESERVE
    strings = symbol_table + 1 + is_extended
    writer.add_table(".symtab", _SHT_SYMTAB, 0, entries, strings, first_global)
    if is_extended:
        entries = [pack("<I", n if n >= _SHN_LORESERVE else 0) for n in [0, 0, *homes]]
        writer.add_table(".symtab_shndx", _SHT_SYMTAB_SHNDX, 0, entries, symbol_table, 0)
    return writer.finish(obj.machine)


def _symbol_entries(
    obj: ObjectFile, symbols: list[ObjectSymbol], homes: list[int], writer: _Writer
) -> list[bytes]:
    entries = [
        bytes(_SYMBOL.size),
        _SYMBOL.pack(writer.string(obj.name), _STT_FILE, 0, _SHN_ABS, 0, 0),
    ]
    for symbol, home in zip(symbols, homes, strict=True):
        entry = _SYMBOL.pack(
            writer.string(symbol.name),
            symbol.binding << 4 | symbol.type,
            symbol.visibility,
            _SHN_COMMON if symbol.align else home if home < _SHN_LORESERVE else _SHN_XINDEX,
            symbol.align or symbol.offset,
            symbol.size,
        )
        entries.append(entry)
    return entries


class _Writer:
    """Lays out sections one after another. Sections and symbols share one string table."""

    __slots__ = ("_headers", "_image", "_string_offsets", "_strings")

    def __init__(self) -> None:
        self._image = bytearray(_FILE_HEADER.size)
        self._headers = [bytes(_SECTION_HEADER.size)]
        self._strings = bytearray(1)
        self._string_offsets = {"": 0}

    @property
    def count(self) -> int:
        return len(self._headers)

    def string(self, text: str) -> int:
        offset = self._string_offsets.get(text)
        if offset is None:
            offset = self._string_offsets[text] = len(self._strings)
            self._strings += encode_name(text) + b"\0"
        return offset

    def add(
        self, name: str, type: int, flags: int, data: bytes | bytearray, align: int, zeros: int = 0
    ) -> None:
        size = zeros if type == NOBITS else len(data)
        offset = self._append(data)
        self._headers.append(
            _SECTION_HEADER.pack(self.string(name), type, flags, 0, offset, size, 0, 0, align, 0)
        )

    def add_table(
        self, name: str, type: int, flags: int, entries: list[bytes], link: int, info: int
    ) -> None:
        data = b"".join(entries)
        offset = self._append(data)
        self._headers.append(
            _SECTION_HEADER.pack(
                self.string(name), type, flags, 0, offset, len(data), link, info, 8, len(entries[0])
            )
        )

    def finish(self, machine: int) -> bytes:
        self.string(".strtab")  # The table holds its own name.
        self.add(".strtab", _SHT_STRTAB, 0, self._strings, 1)
        # A count or a number that is too large for the file's header goes in the first section's.
        count, names = self.count, self.count - 1
        large_count = count if count >= _SHN_LORESERVE else 0
        large_names = names if names >= _SHN_LORESERVE else 0
        self._headers[0] = _SECTION_HEADER.pack(0, 0, 0, 0, 0, large_count, large_names, 0, 0, 0)
        headers = self._append(b"".join(self._headers))
        numbers = (count - large_count, _SHN_XINDEX if large_names else names)
        sizes = (_FILE_HEADER.size, 0, 0, _SECTION_HEADER.size, *numbers)
        _FILE_HEADER.pack_into(
            self._image, 0, _IDENTITY, _ET_REL, machine, 1, 0, 0, headers, 0, *sizes
        )
        return bytes(self._image)

    def _append(self, data: bytes | bytearray) -> int:
        self._image += bytes(-len(self._image) % 8)
        offset = len(self._image)
        self._image += data
        return offset
