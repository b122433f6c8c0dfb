"""Unwind tables: DWARF's call frame information, in the `.eh_frame` form that the LSB gives it.

A target only says what the frame looks like at each point. What changes from one point to the
next becomes rules, so the order of blocks and the number of epilogues make no difference.
"""

from __future__ import annotations

from saphir.objects.model import (
    ALLOC,
    PROGBITS,
    Architecture,
    FrameState,
    ObjectFile,
    Section,
    sleb128,
    uleb128,
)

# A rule is the name of an assembler directive, less `.cfi_`, and its operands.
Rule = tuple[str, tuple[int, ...]]

_ADVANCE_LOC = 0x40
_OFFSET = 0x80
_RESTORE = 0xC0
_RESTORE_EXTENDED = 0x06
_OFFSET_EXTENDED_SF = 0x11
_DEFINITIONS = {"def_cfa": 0x0C, "def_cfa_register": 0x0D, "def_cfa_offset": 0x0E}
_RELATIVE_POINTERS = 0x1B  # DW_EH_PE_pcrel | DW_EH_PE_sdata4


def rules_between(old: FrameState, new: FrameState) -> list[Rule]:
    register, offset, saved = new
    rules: list[Rule] = []
    if register != old[0] and offset != old[1]:
        rules.append(("def_cfa", (register, offset)))
    elif register != old[0]:
        rules.append(("def_cfa_register", (register,)))
    elif offset != old[1]:
        rules.append(("def_cfa_offset", (offset,)))
    still_saved = dict(saved)
    rules += [("restore", (number,)) for number, _ in old[2] if number not in still_saved]
    rules += [("offset", place) for place in saved if place not in old[2]]
    return rules


class UnwindTable:
    """One CIE, and then an FDE for each function."""

    __slots__ = ("_architecture", "_encoded", "_obj", "_section")

    def __init__(self, obj: ObjectFile, architecture: Architecture) -> None:
        self._obj = obj
        self._architecture = architecture
        self._section: Section | None = None
        self._encoded: dict[tuple[FrameState, FrameState], bytes] = {}

    def add(self, code: Section, start: int, states: list[tuple[int, FrameState]]) -> None:
        """Describe the function from `start` to the end of `code`, given offsets in `code`."""
        architecture = self._architecture
        section = self._section or self._begin()
        entry = section.size
        body = bytearray((entry + 4).to_bytes(4, "little"))  # The way back to the CIE.
        body += bytes(4) + (code.size - start).to_bytes(4, "little") + b"\0"
        done, previous = start, architecture.entry_state
        for offset, state in states:
            if offset == code.size:
                break
            body += _advance((offset - done) // architecture.instruction_size)
            body += self._change(previous, state)
            done, previous = offset, state
        _append_entry(section, body)
        section.relocations.append((entry + 8, architecture.relative32, code.start, start))

    def _begin(self) -> Section:
        architecture = self._architecture
        section = self._section = self._obj.section(".eh_frame", PROGBITS, ALLOC)
        section.align = 4
        body = bytearray(b"\0\0\0\0\1zR\0")
        body += uleb128(architecture.instruction_size) + sleb128(-8)
        body += bytes([architecture.return_register, 1, _RELATIVE_POINTERS])
        body += self._change((-1, -1, ()), architecture.entry_state)
        _append_entry(section, body)
        return section

    def _change(self, old: FrameState, new: FrameState) -> bytes:
        code = self._encoded.get((old, new))
        if code is None:
            code = b"".join([_encode(*rule) for rule in rules_between(old, new)])
            self._encoded[old, new] = code
        return code


def _encode(name: str, operands: tuple[int, ...]) -> bytes:
    if name in _DEFINITIONS:
        return bytes([_DEFINITIONS[name]]) + b"".join([uleb128(number) for number in operands])
    register = operands[0]
    if name == "restore":
        is_short = register < 64
        return bytes([_RESTORE | register] if is_short else [_RESTORE_EXTENDED, *uleb128(register)])
    words = operands[1] // -8
    if register < 64 and words >= 0:
        return bytes([_OFFSET | register]) + uleb128(words)
    return bytes([_OFFSET_EXTENDED_SF]) + uleb128(register) + sleb128(words)


def _advance(distance: int) -> bytes:
    if distance < 64:
        return bytes([_ADVANCE_LOC | distance]) if distance else b""
    opcode, size = (2, 1) if distance < 1 << 8 else (3, 2) if distance < 1 << 16 else (4, 4)
    return bytes([opcode]) + distance.to_bytes(size, "little")


def _append_entry(section: Section, body: bytearray) -> None:
    body += bytes(-len(body) % 4)
    section.data += len(body).to_bytes(4, "little") + body
