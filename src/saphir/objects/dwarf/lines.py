"""The line table (DWARF 4, section 6.2). For assembly text, the assembler makes it."""

from __future__ import annotations

from struct import pack

from saphir.ir.module import Label
from saphir.objects.dwarf.record import Row
from saphir.objects.fragments import Fragment
from saphir.objects.model import encode_name, sleb128, uleb128

# A special opcode advances the line by so little, and the address too, in one byte.
_LINE_BASE = -5
_LINE_RANGE = 14
_OPCODE_BASE = 13
_OPERAND_COUNTS = bytes([0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1])

_ADVANCE_PC = b"\2"
_ADVANCE_LINE = b"\3"
_SET_FILE = b"\4"
_SET_COLUMN = b"\5"
_SET_PROLOGUE_END = b"\x0a"
_END_SEQUENCE = b"\0\1\1"
_SET_ADDRESS = b"\0\x09\2"

# A function's start, its size, and its rows with their offsets in it.
Sequence = tuple[Label, int, list[tuple[int, Row]]]


def line_table(paths: list[str], sequences: list[Sequence]) -> Fragment:
    table = Fragment(".debug_line")
    table.data += pack("<IHIBBBbBB", 0, 4, 0, 1, 1, 1, _LINE_BASE, _LINE_RANGE, _OPCODE_BASE)
    table.data += _OPERAND_COUNTS + b"\0"  # No folders: each file has its whole path.
    for path in paths:
        table.data += encode_name(path) + bytes(4)
    table.data += b"\0"
    table.close_length(6)
    for start, size, rows in sequences:
        if rows:
            table.data += _SET_ADDRESS
            table.address(start)
            table.data += _program(size, rows)
    table.close_length(0)
    return table


def _program(size: int, rows: list[tuple[int, Row]]) -> bytearray:
    code = bytearray()
    address, last = 0, Row(1, 1, 0, False)
    for offset, row in rows:
        if row.file != last.file:
            code += _SET_FILE + uleb128(row.file)
        if row.column != last.column:
            code += _SET_COLUMN + uleb128(row.column)
        if row.ends_prologue:
            code += _SET_PROLOGUE_END
        lines, distance = row.line - last.line, offset - address
        if not 0 <= lines - _LINE_BASE < _LINE_RANGE:
            code += _ADVANCE_LINE + sleb128(lines)
            lines = 0
        opcode = _OPCODE_BASE + lines - _LINE_BASE
        if opcode + _LINE_RANGE * distance > 255:
            code += _ADVANCE_PC + uleb128(distance)
            distance = 0
        code.append(opcode + _LINE_RANGE * distance)
        address, last = offset, row
    return code + _ADVANCE_PC + uleb128(size - address) + _END_SEQUENCE
