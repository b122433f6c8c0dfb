"""The operands in a row's syntax. Each kind gives both its bits and its text.

A register is a class and a place, such as `<Xd>`:

    W X        32 or 64 bits, where 31 is zero     d e s i   written: at bit 0, 10, 16, or implied
    U P        the same, where 31 is the stack     t n a m j read: at bit 0, 5, 10, 16, or implied
    B H S D Q  a scalar in a vector register       o         read: at both 5 and 16
    V          a vector, whose lanes follow        x b y     read and written: at bit 0, 5 or 16

`<u6@10>` is an unsigned number of six bits at bit 10, and `<s7@15*8>` a signed one that counts
eights. `<m8>` and `<pair8>` are the addresses of one and of two items of 8 bytes. `<l19>` is a
label whose distance has 19 bits. The other names are the keys of `_NAMED`.
"""

from __future__ import annotations

from saphir.ir.module import Symbol
from saphir.targets.aarch64.immediates import (
    decode_float,
    encode_bitmask,
    encode_float,
    is_arithmetic,
)
from saphir.targets.aarch64.registers import SP, ZR

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

CONDITIONS = ("eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le")
NEGATED = {name: CONDITIONS[number ^ 1] for number, name in enumerate(CONDITIONS)}

INVALID = -(1 << 40)  # In place of an operand's bits. Any sum with it is negative.

_PLACES = {
    **{"d": ("w", 1), "e": ("w", 1 << 10), "s": ("w", 1 << 16), "i": ("w", 0)},
    **{"t": ("r", 1), "n": ("r", 1 << 5), "a": ("r", 1 << 10), "m": ("r", 1 << 16), "j": ("r", 0)},
    **{"o": ("r", 1 << 5 | 1 << 16), "x": ("x", 1), "b": ("x", 1 << 5), "y": ("x", 1 << 16)},
}
_EXTENSIONS = {"uxtw": 2, "": 3, "sxtw": 6}


class Memory:
    """`[base, #offset]`, or `[base, index, extension #shift]`, where -1 means no index.

    With a `symbol`, the offset is a part of its address plus `offset`, which `relocation` names as
    the assembler does. The operands of `adrp` and `add` that name a symbol have no base.
    """

    __slots__ = ("base", "extension", "index", "offset", "relocation", "shift", "symbol")

    def __init__(
        self,
        base: int,
        offset: int = 0,
        symbol: Symbol | None = None,
        relocation: str = "",
        index: int = -1,
        extension: str = "",
        shift: int = 0,
    ) -> None:
        self.base = base
        self.offset = offset
        self.symbol = symbol
        self.relocation = relocation
        self.index = index
        self.extension = extension
        self.shift = shift


def fits_access(offset: int, size: int) -> bool:
    return -256 <= offset < 256 or (0 <= offset < size << 12 and not offset % size)


def fits_pair(offset: int, size: int) -> bool:
    return -64 * size <= offset < 64 * size and not offset % size


class Field:
    """`role` is w, r or x for a register that is written, read or both, and otherwise i, m or l.

    The text of a label or a symbol is left to the listing, for which `{}` stands.
    """

    __slots__ = ("role", "size")

    def __init__(self, role: str, size: int = 0) -> None:
        self.role = role
        self.size = size  # The bytes that an address is for, or the bits of a label's distance.

    def bits(self, operand: Any) -> int:
        return 0

    def text(self, operand: Any) -> str:
        return "{}"


class Register(Field):
    __slots__ = ("factor", "kind")

    def __init__(self, name: str) -> None:
        self.kind = name[0]
        role, self.factor = _PLACES[name[1]]
        super().__init__(role)

    def bits(self, operand: int) -> int:
        if self.kind in "WX":
            valid = 0 <= operand <= ZR
        elif self.kind in "UP":
            valid = 0 <= operand < ZR or operand == SP
        else:
            valid = ZR < operand < 64
        return (operand & 31) * self.factor if valid else INVALID

    def text(self, operand: int) -> str:
        prefix = {"U": "w", "P": "x"}.get(self.kind, self.kind.lower())
        if operand == SP:
            return "wsp" if prefix == "w" else "sp"
        return prefix + ("zr" if operand == ZR else str(operand & 31))


class Number(Field):
    __slots__ = ("_encode", "_spell")

    def __init__(self, encode: Callable[[Any], int], spell: Callable[[Any], str] = str) -> None:
        super().__init__("i")
        self._encode = encode
        self._spell = spell

    def bits(self, operand: Any) -> int:
        return self._encode(operand)

    def text(self, operand: Any) -> str:
        return self._spell(operand)


class Access(Field):
    """The row has the bits of the form with an unscaled offset."""

    __slots__ = ()

    def bits(self, operand: Memory) -> int:
        base, offset, size = _BASE.bits(operand.base), operand.offset, self.size
        if operand.symbol is not None:
            return base + (1 << 24)
        if operand.index >= 0:
            if offset or operand.index >= ZR or (operand.shift and 1 << operand.shift != size):
                return INVALID
            option = _EXTENSIONS[operand.extension] << 13 | (operand.shift > 0) << 12
            return base + (1 << 21 | operand.index << 16 | option | 2 << 10)
        if not fits_access(offset, size):
            return INVALID
        if offset >= 0 and not offset % size:
            return base + (1 << 24 | offset // size << 10)
        return base + ((offset & 0x1FF) << 12)

    def text(self, operand: Memory) -> str:
        parts = [_BASE.text(operand.base)]
        if operand.symbol is not None:
            parts.append("#{}")
        elif operand.index >= 0:
            parts.append(f"{'w' if operand.extension else 'x'}{operand.index}")
            if operand.shift:
                parts.append(f"{operand.extension or 'lsl'} #{operand.shift}")
            elif operand.extension:
                parts.append(operand.extension)
        elif operand.offset:
            parts.append(f"#{operand.offset}")
        return f"[{', '.join(parts)}]"


class Pair(Access):
    __slots__ = ()

    def bits(self, operand: Memory) -> int:
        if operand.index >= 0 or operand.symbol or not fits_pair(operand.offset, self.size):
            return INVALID
        return _BASE.bits(operand.base) + ((operand.offset // self.size & 0x7F) << 15)


_BASE = Register("Pn")


def _ranged(least: int, most: int, encode: Callable[[int], int]) -> Number:
    return Number(lambda number: encode(number) if least <= number <= most else INVALID)


def _placed(encode: Callable[[int], int], position: int, spell: Callable[[int], str]) -> Number:
    """`encode` gives -1 for what does not fit."""
    return Number(lambda n: encode(n) << position if encode(n) >= 0 else INVALID, spell)


def _split(byte: int) -> int:
    """Vector instructions hold their eight bits in two places."""
    return byte >> 5 << 16 | (byte & 31) << 5 if 0 <= byte < 256 else INVALID


def _byte_mask(pattern: int) -> int:
    bytes = pattern.to_bytes(8, "little")
    bits = sum([(byte & 1) << number for number, byte in enumerate(bytes)])
    return _split(bits) if set(bytes) <= {0, 255} else INVALID


def _float(bits: int, place: Callable[[int], int]) -> Number:
    return Number(
        lambda n: place(encode_float(n, bits)) if encode_float(n, bits) >= 0 else INVALID,
        lambda n: repr(decode_float(encode_float(n, bits))),
    )


def _arithmetic(number: int) -> int:
    if not is_arithmetic(number):
        return INVALID
    return number << 10 if number < 1 << 12 else 1 << 22 | number >> 12 << 10


def _sized(name: str, bits: int) -> Field:
    """Make an operand whose range depends on the width of the register, or of its lanes."""
    top = bits - 1
    if name == "mask":
        return _placed(lambda n: encode_bitmask(n, bits), 10, lambda n: hex(n & (1 << bits) - 1))
    if name == "float":
        return _float(bits, lambda eight: eight << 13)
    if name == "floats":
        return _float(bits, _split)
    if name == "half":
        return Number(lambda n: n // 16 << 21 if n in range(0, bits, 16) else INVALID)
    least, most, encode = {
        "count": (0, top, lambda n: n << 10),
        "lsl": (0, top, lambda n: -n % bits << 16 | top - n << 10),
        "from": (0, top, lambda n: n << 16 | n << 10),  # The lowest bit of a field to extract.
        "to": (0, top, lambda n: -n % bits << 16),  # The lowest bit of a field to insert.
        "width": (1, bits, lambda n: n - 1 << 10),
        "left": (0, top, lambda n: bits + n << 16),
        "right": (1, bits, lambda n: 2 * bits - n << 16),
        "lane": (0, 128 // bits - 1, lambda n: (2 * n + 1) * bits // 8 << 16),
        "source": (0, 128 // bits - 1, lambda n: n * bits // 8 << 11),
        "bit": (0, top, lambda n: n >> 5 << 31 | (n & 31) << 19),
    }[name]
    return _ranged(least, most, encode)


_NAMED: dict[str, Field] = {
    "imm12": Number(_arithmetic),
    "cond": Number(lambda name: CONDITIONS.index(name) << 12),
    "unless": Number(lambda name: (CONDITIONS.index(name) ^ 1) << 12),
    "byte": Number(_split, hex),
    "bytemask": Number(_byte_mask, hex),
    "symbol": Field("s"),
}


def field(name: str) -> Field:
    found = _NAMED.get(name)
    if found is None:
        found = _NAMED[name] = _parse(name)
    return found


def _parse(name: str) -> Field:
    if name[0].isupper():
        return Register(name)
    if "@" in name:
        size, _, rest = name[1:].partition("@")
        place, _, factor = rest.partition("*")
        count, position, unit = 1 << int(size), int(place), int(factor or 1)
        least = -count // 2 if name[0] == "s" else 0
        valid = range(least * unit, (least + count) * unit, unit)
        return Number(lambda n: n // unit % count << position if n in valid else INVALID)
    stem = name.rstrip("0123456789")
    number = int(name[len(stem) :])
    if stem == "m" or stem == "pair":
        return (Access if stem == "m" else Pair)("m", number)
    return Field("l", number) if stem == "l" else _sized(stem, number)
