"""Writes debugging information entries, and makes up their abbreviations as it goes."""

from __future__ import annotations

from saphir.ir.module import Symbol
from saphir.objects.fragments import Fragment
from saphir.objects.model import encode_name, sleb128, uleb128

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_TAGS = {
    "array_type": 0x01,
    "enumeration_type": 0x04,
    "formal_parameter": 0x05,
    "lexical_block": 0x0B,
    "member": 0x0D,
    "pointer_type": 0x0F,
    "compile_unit": 0x11,
    "structure_type": 0x13,
    "subroutine_type": 0x15,
    "typedef": 0x16,
    "union_type": 0x17,
    "unspecified_parameters": 0x18,
    "inlined_subroutine": 0x1D,
    "subrange_type": 0x21,
    "base_type": 0x24,
    "const_type": 0x26,
    "enumerator": 0x28,
    "subprogram": 0x2E,
    "variable": 0x34,
    "volatile_type": 0x35,
    "restrict_type": 0x37,
}
_ATTRIBUTES = {
    "location": 0x02,
    "name": 0x03,
    "byte_size": 0x0B,
    "bit_size": 0x0D,
    "stmt_list": 0x10,
    "low_pc": 0x11,
    "high_pc": 0x12,
    "language": 0x13,
    "comp_dir": 0x1B,
    "const_value": 0x1C,
    "inline": 0x20,
    "producer": 0x25,
    "prototyped": 0x27,
    "abstract_origin": 0x31,
    "count": 0x37,
    "data_member_location": 0x38,
    "decl_file": 0x3A,
    "decl_line": 0x3B,
    "declaration": 0x3C,
    "encoding": 0x3E,
    "external": 0x3F,
    "frame_base": 0x40,
    "type": 0x49,
    "ranges": 0x55,
    "call_file": 0x58,
    "call_line": 0x59,
    "data_bit_offset": 0x6B,
    "linkage_name": 0x6E,
    "GNU_vector": 0x2107,
}

_FORM_ADDRESS = 0x01
_FORM_STRING = 0x08
_FORM_SIGNED = 0x0D
_FORM_UNSIGNED = 0x0F
_FORM_REFERENCE = 0x13
_FORM_SECTION_OFFSET = 0x17
_FORM_EXPRESSION = 0x18
_FORM_FLAG = 0x19


class Entries:
    """One unit of `.debug_info`. `references` lists those that are still to be filled in."""

    __slots__ = ("_codes", "abbreviations", "info", "references")

    def __init__(self) -> None:
        self.abbreviations = Fragment(".debug_abbrev")
        self.info = Fragment(".debug_info")
        self.references: list[tuple[int, Any]] = []
        self._codes: dict[tuple[object, ...], bytes] = {}
        self.info.number(0, 4)
        self.info.number(4, 2)
        self.info.offset_in(".debug_abbrev")
        self.info.number(8, 1)

    def add(self, tag: str, has_children: bool, **attributes: Any) -> None:
        """An attribute's form follows from its value, and None, False and "" leave it out.

        A tuple is a section's name and an offset, a list is an expression of bytes and symbols, and
        an object of no other meaning refers to the entry that will describe it.
        """
        given = [
            (name, _form(value), value)
            for name, value in attributes.items()
            if value is not None and value is not False and value != ""
        ]
        key = (tag, has_children, *[(name, form) for name, form, _ in given])
        code = self._codes.get(key)
        if code is None:
            code = self._codes[key] = uleb128(len(self._codes) + 1)
            self.abbreviations.data += code + bytes([_TAGS[tag], has_children])
            for name, form, _ in given:
                self.abbreviations.data += uleb128(_ATTRIBUTES[name]) + bytes([form])
            self.abbreviations.data += bytes(2)
        self.info.data += code
        for _, form, value in given:
            self._value(form, value)

    def end_children(self) -> None:
        self.info.data.append(0)

    def finish(self) -> list[Fragment]:
        self.info.close_length(0)
        self.abbreviations.data.append(0)
        return [self.info, self.abbreviations]

    def _value(self, form: int, value: Any) -> None:
        info = self.info
        if form == _FORM_STRING:
            info.data += encode_name(value) + b"\0"
        elif form == _FORM_UNSIGNED:
            info.data += uleb128(value)
        elif form == _FORM_SIGNED:
            info.data += sleb128(value)
        elif form == _FORM_REFERENCE:
            self.references.append((len(info.data), value))
            info.number(0, 4)
        elif form == _FORM_SECTION_OFFSET:
            info.offset_in(*value)
        elif form == _FORM_ADDRESS:
            self._part(value)
        elif form == _FORM_EXPRESSION:
            info.data += uleb128(sum([8 if isinstance(p, Symbol) else len(p) for p in value]))
            for part in value:
                self._part(part)

    def _part(self, part: Symbol | bytes) -> None:
        if isinstance(part, Symbol):
            self.info.address(part)
        else:
            self.info.data += part


def _form(value: object) -> int:
    if value is True:
        return _FORM_FLAG
    if isinstance(value, str):
        return _FORM_STRING
    if isinstance(value, int):
        return _FORM_SIGNED if value < 0 else _FORM_UNSIGNED
    if isinstance(value, (Symbol, bytes)):  # Bytes are an address that needs no linker.
        return _FORM_ADDRESS
    if isinstance(value, tuple):
        return _FORM_SECTION_OFFSET
    return _FORM_EXPRESSION if isinstance(value, list) else _FORM_REFERENCE
