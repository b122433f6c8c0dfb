"""Which numbers an instruction can hold, and how."""

from __future__ import annotations

_masks: dict[tuple[int, int], int] = {}


def is_arithmetic(number: int) -> bool:
    """Can `add` take it: twelve bits, perhaps shifted left by twelve?"""
    return 0 <= number < 1 << 12 or (0 < number < 1 << 24 and not number & 0xFFF)


def is_run(pattern: int) -> bool:
    """Are there ones, and all of them side by side?"""
    return pattern > 0 and not pattern & pattern + (pattern & -pattern)


def encode_bitmask(pattern: int, bits: int) -> int:
    """Return N:immr:imms for a rotated run of ones that repeats, or -1 for any other pattern."""
    key = (pattern, bits)
    if key not in _masks:
        if len(_masks) > 4096:
            _masks.clear()
        _masks[key] = _encode_bitmask(pattern & (1 << bits) - 1, bits)
    return _masks[key]


def _encode_bitmask(pattern: int, size: int) -> int:
    if pattern == 0 or pattern == (1 << size) - 1:
        return -1
    while pattern >> size // 2 == pattern & (1 << size // 2) - 1:
        size //= 2
        pattern >>= size
    # A run starts at a one whose lower neighbour, around the ring, is a zero.
    starts = pattern & ~(pattern << 1 | pattern >> size - 1)
    if starts.bit_count() != 1:
        return -1
    rotation = -(starts.bit_length() - 1) % size
    return (size == 64) << 12 | rotation << 6 | (-2 * size & 0x3F) | pattern.bit_count() - 1


def encode_float(pattern: int, bits: int) -> int:
    """Return the eight bits that stand for ±(16 to 31)/16 × 2^(-3 to 4), or else -1."""
    fraction = 23 if bits == 32 else 52
    exponent = (pattern >> fraction & (1 << bits - 1 - fraction) - 1) - (
        127 if bits == 32 else 1023
    )
    if pattern & (1 << fraction - 4) - 1 or not -3 <= exponent <= 4:
        return -1
    return pattern >> bits - 1 << 7 | (exponent - 1 & 7) << 4 | pattern >> fraction - 4 & 15


def decode_float(eight: int) -> float:
    exponent = ((eight >> 4 & 7) ^ 4) - 3
    return (-1.0 if eight & 0x80 else 1.0) * (16 + (eight & 15)) * 2.0 ** (exponent - 4)


def constant_steps(pattern: int) -> list[tuple[str, tuple[int, ...]]]:
    """Return the rows that build a pattern of 64 bits in a register, with their immediates."""
    bits = 64 if pattern >> 32 else 32
    shifts = range(0, bits, 16)
    halves = [pattern >> shift & 0xFFFF for shift in shifts]
    filler = 0xFFFF if halves.count(0xFFFF) > halves.count(0) else 0
    needed = [(half, shift) for half, shift in zip(halves, shifts, strict=True) if half != filler]
    half, shift = needed[0] if needed else (filler, 0)
    first: tuple[str, tuple[int, ...]]
    first = (
        (f"movn{bits}_ii", (half ^ 0xFFFF, shift)) if filler else (f"movz{bits}_ii", (half, shift))
    )
    rest = needed[1:]
    if rest:
        # A bit mask may get more of the halves right.
        low, high = pattern & 0xFFFF_FFFF, pattern >> 32
        for guess in (pattern, low << 32 | low, high << 32 | high)[: 3 if bits == 64 else 1]:
            wrong = [
                (h, s) for h, s in zip(halves, shifts, strict=True) if guess >> s & 0xFFFF != h
            ]
            if len(wrong) < len(rest) and encode_bitmask(guess, bits) >= 0:
                first, rest = (f"mask{bits}_i", (guess,)), wrong
    return [first, *[(f"movk{bits}_rii", step) for step in rest]]
