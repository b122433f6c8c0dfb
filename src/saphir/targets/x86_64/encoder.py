"""Turns a row of the instruction table and its operands into bytes.

An instruction is: prefixes, REX, VEX or EVEX, opcode, ModRM, SIB, displacement, immediate. See
volume 2, chapter 2 of Intel's Software Developer's Manual.
"""

from __future__ import annotations

from saphir.support.diagnostics import InternalError
from saphir.targets.x86_64.instructions import Row
from saphir.targets.x86_64.output import Memory
from saphir.targets.x86_64.registers import K0, RBP, RSP, XMM0

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_REX = 0x40
_REX_W = 0x08
_REX_R = 0x04
_REX_X = 0x02
_REX_B = 0x01

_EVEX_LOW_REGISTER = 0x08  # The inverted fifth bit of a register's number, which is always 0.

_FIRST_REGISTERS = {"r": 0, "k": K0}
_LEGACY_PREFIXES = ("64", "66", "F0", "F2", "F3")
_VEX_PREFIXES = {"66": 1, "F3": 2, "F2": 3}
_VEX_SPACES = {"0F": 1, "0F38": 2, "0F3A": 3}
_TRAILER_SIZES = {"ib": 1, "iw": 2, "id": 4, "io": 8, "cb": 1, "cd": 4}
_ACCUMULATORS = {"AL": "r8", "AX": "r16", "EAX": "r32", "RAX": "r64"}
_SCALES = {1: 0x00, 2: 0x40, 4: 0x80, 8: 0xC0}

# In ModRM and SIB, the numbers of rsp and rbp also serve as escapes.
_HAS_SIB = _NO_INDEX = RSP
_NO_BASE = RBP


class Encoding:
    """A line of the table, parsed. `kinds` names each operand's kind, with `r/m` settled."""

    __slots__ = (
        "_byte_registers",
        "_digit",
        "_evex_tail",
        "_fixed",
        "_in_immediate",
        "_in_opcode",
        "_memory_bytes",
        "_opcode",
        "_prefixes",
        "_reg",
        "_registers",
        "_rex",
        "_rm",
        "_vex_space",
        "_vex_tail",
        "_vvvv",
        "_width",
        "immediate",
        "index_kind",
        "kinds",
        "mask",
        "mnemonic",
        "trailer",
        "zeroes",
    )

    def __init__(self, roles: str, line: tuple[str, str, str, str]) -> None:
        self.mnemonic, operands, places, opcode = line
        self.kinds: list[str] = []
        self._fixed: list[tuple[int, int]] = []  # (operand, the only value that it may have)
        self._registers: list[tuple[int, int]] = []  # (operand, the first register of its class)
        self._byte_registers: list[int] = []
        self._width = 64
        self._memory_bytes = 1
        self.index_kind = "r64"  # A gather or a scatter has a vector of indices.
        for index, operand in enumerate(operands.split(", ") if operands else []):
            self._add_operand(index, roles[index], operand)

        # The operand in each place, or -1.
        self._reg = places.find("R")
        self._rm = places.find("M")
        self._vvvv = places.find("V")
        self._in_opcode = places.find("O")
        self._in_immediate = places.find("H")
        self.immediate = places.find("I")
        self.mask = places.find("K")
        self.zeroes = False  # The lanes that are off in the mask.
        self._evex_tail = 0

        self._prefixes = self._opcode = b""
        self._rex = self._digit = self._vex_space = self._vex_tail = 0
        self.trailer = 0  # The size of the immediate, or of a jump's distance.
        for word in opcode.split():
            self._add_opcode_word(word)

    def _add_operand(self, index: int, role: str, operand: str) -> None:
        if index == 0 and operand[-2:] in ("16", "32") and role != "i":
            self._width = int(operand[-2:])
        if operand in _ACCUMULATORS or operand == "1":
            self._fixed.append((index, int(operand == "1")))
            kind = _ACCUMULATORS.get(operand, operand)
        elif role == "m":
            kind = "fs:m" if operand.startswith("fs:") else "m"
            bits, _, vector = operand.removeprefix("fs:").partition(":")
            self._memory_bytes = int(bits.rpartition("m")[2] or 8) // 8
            self.index_kind = vector or "r64"
        else:
            kind = operand.replace("/m", "") if operand[:2] == "r/" else operand.partition("/")[0]
            if role in "wrx":
                self._registers.append((index, _FIRST_REGISTERS.get(kind[0], XMM0)))
            if kind == "r8":
                self._byte_registers.append(index)
        self.kinds.append(kind)

    def _add_opcode_word(self, word: str) -> None:
        if word.startswith("EVEX"):
            fields = word.split(".")
            self._vex_space = _VEX_SPACES[fields[-2]]
            self._vex_tail = 4 | _VEX_PREFIXES.get(fields[2], 0)
            self._evex_tail = int(fields[1]) // 256 << 5 | _EVEX_LOW_REGISTER
            self._rex = _REX_W if fields[-1] == "W1" else 0
        elif word == "z":
            self.zeroes = True
        elif word.startswith("VEX"):
            fields = word.split(".")
            self._vex_space = _VEX_SPACES[fields[-2]]
            self._vex_tail = (fields[1] == "256") << 2 | _VEX_PREFIXES.get(fields[2], 0)
            self._rex = _REX_W if fields[-1] == "W1" else 0
        elif word == "REX.W":
            self._rex = _REX_W
        elif word in _TRAILER_SIZES:
            self.trailer = _TRAILER_SIZES[word]
        elif word[0] == "/":
            self._digit = 0 if word == "/r" else int(word[1])
        elif word in _LEGACY_PREFIXES and not (self._opcode or self._vex_space):
            self._prefixes += bytes.fromhex(word)
        else:
            self._opcode += bytes.fromhex(word[:2])

    def immediate_value(self, value: int) -> int | None:
        """Return the number that the immediate field stands for, if `value` fits."""
        kind = self.kinds[self.immediate]
        limit = 1 << 8 * self.trailer
        if kind[0] == "s":
            full = 1 << self._width
            if full >> 1 <= value < full:
                value -= full
            return value if -limit <= 2 * value < limit else None
        least = 0 if kind[0] == "u" else -limit >> 1
        return value if least <= value < limit else None

    def encode(self, operands: tuple[Any, ...]) -> bytes | None:
        """Return None if the operands do not fit. What a label or a symbol decides is left zero."""
        for index, value in self._fixed:
            if operands[index] != value:
                return None
        for index, first in self._registers:
            if not 0 <= operands[index] - first < (8 if first == K0 else 16):
                return None
        if self.mask >= 0 and operands[self.mask] == K0:
            return None

        trailer = 0
        if self.immediate >= 0:
            immediate = self.immediate_value(operands[self.immediate])
            if immediate is None:
                return None
            trailer = immediate & (1 << 8 * self.trailer) - 1
        elif self._in_immediate >= 0:
            trailer = (operands[self._in_immediate] & 15) << 4

        rex, body = self._rex, self._opcode
        if self._rm >= 0:
            reg = operands[self._reg] if self._reg >= 0 else self._digit
            rm = operands[self._rm]
            rex |= _REX_R if reg & 8 else 0
            if isinstance(rm, Memory):
                rex |= _REX_B if rm.base >= 8 else 0
                rex |= _REX_X if rm.index >= 0 and rm.index & 8 else 0
                unit = self._memory_bytes if self._evex_tail else 1
                body += _encode_address((reg & 7) << 3, rm, unit, self.index_kind != "r64")
            else:
                rex |= _REX_B if rm & 8 else 0
                body += bytes((0xC0 | (reg & 7) << 3 | rm & 7,))
        elif self._in_opcode >= 0:
            register = operands[self._in_opcode]
            rex |= _REX_B if register & 8 else 0
            body = body[:-1] + bytes((body[-1] + (register & 7),))
        if self.trailer:
            body += trailer.to_bytes(self.trailer, "little")

        if self._vex_space:
            register = operands[self._vvvv] if self._vvvv >= 0 else 0
            if self._evex_tail:
                return (
                    self._evex(rex, register, operands[self.mask] if self.mask >= 0 else 0) + body
                )
            return self._vex(rex, register) + body
        for index in self._byte_registers:
            # Without REX, the numbers of spl, bpl, sil and dil mean ah, ch, dh and bh.
            rex |= _REX if operands[index] >= RSP else 0
        return self._prefixes + bytes((_REX | rex,)) + body if rex else self._prefixes + body

    def _vex(self, rex: int, register: int) -> bytes:
        """VEX stores R, X, B and its register inverted, and has a short form for common cases."""
        tail = (~register & 15) << 3 | self._vex_tail
        if self._vex_space == 1 and not rex & ~_REX_R:
            return bytes((0xC5, (~rex & _REX_R) << 5 | tail))
        return bytes((0xC4, (~rex & 7) << 5 | self._vex_space, (rex & _REX_W) << 4 | tail))

    def _evex(self, rex: int, register: int, mask: int) -> bytes:
        """Like the long form of VEX, with a further byte for the width and the mask."""
        first = (~rex & 7) << 5 | _EVEX_LOW_REGISTER << 1 | self._vex_space
        second = (rex & _REX_W) << 4 | (~register & 15) << 3 | self._vex_tail
        return bytes((0x62, first, second, self.zeroes << 7 | self._evex_tail | mask & 7))


def _encode_address(reg: int, memory: Memory, unit: int, by_vector: bool) -> bytes:
    """Return ModRM, with `reg` already in position, SIB and the displacement.

    A displacement of one byte counts in steps of `unit`, which for EVEX is the operand's size.
    """
    base, index, offset = memory.base, memory.index, memory.offset
    index_fits = XMM0 <= index < K0 if by_vector else -1 <= index < XMM0
    if (
        not (-1 <= base < XMM0 and index_fits and -(1 << 31) <= offset < 1 << 31)
        or (index >= 0 and (index == RSP or memory.scale not in _SCALES))
        or (memory.is_rip_relative() and (base >= 0 or index >= 0))
    ):
        raise InternalError(f"x86-64 has no address {memory}")
    if memory.is_rip_relative():
        return bytes((reg | _NO_BASE, 0, 0, 0, 0))

    if memory.symbol is not None:
        mode, displacement = 0x80, bytes(4)
    elif base < 0 or offset % unit or not -128 <= offset // unit < 128:
        mode, displacement = 0x80, offset.to_bytes(4, "little", signed=True)
    elif offset or base & 7 == _NO_BASE:
        mode, displacement = 0x40, bytes((offset // unit & 0xFF,))
    else:
        mode, displacement = 0x00, b""

    scaled = _SCALES[memory.scale] | (index & 7) << 3 if index >= 0 else _NO_INDEX << 3
    if base < 0:
        return bytes((reg | _HAS_SIB, scaled | _NO_BASE)) + displacement
    if index >= 0 or base & 7 == _HAS_SIB:
        return bytes((mode | reg | _HAS_SIB, scaled | base & 7)) + displacement
    return bytes((mode | reg | base & 7,)) + displacement


_parsed: dict[Row, list[Encoding]] = {}


def encodings(row: Row) -> list[Encoding]:
    """Parse a row's lines when it is first used, since a program needs few of the rows."""
    result = _parsed.get(row)
    if result is None:
        result = _parsed[row] = [Encoding(row.roles, line) for line in row.lines]
    return result


def encode(row: Row, operands: tuple[Any, ...]) -> tuple[bytes, Encoding]:
    """Return the shortest code for an instruction, and the line that it came from."""
    best: tuple[bytes, Encoding] | None = None
    if len(operands) == len(row.roles):
        for encoding in encodings(row):
            code = encoding.encode(operands)
            if code is not None and (best is None or len(code) < len(best[0])):
                best = (code, encoding)
    if best is None:
        raise InternalError(f"{row} cannot take the operands {list(operands)}")
    return best
