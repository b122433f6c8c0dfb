"""Finds the row of the instruction table that a stem such as `ADDn` means for a type.

Capitals stand for themselves. Lowercase letters depend on the type:

    n   32 or 64: the register that an integer is computed in       f   ss or sd
    b   8, 16, 32 or 64: its exact bits                             p   ps or pd
    l   b, w, d or q: a vector's integer lane                       v   128, 256 or 512, if AVX

The kinds of the operands choose among the rows. With AVX, an SSE stem means its VEX form.
"""

from __future__ import annotations

from saphir.ir.types import Type
from saphir.support.diagnostics import InternalError
from saphir.targets.x86_64.instructions import FORMS, Row

_LANES = {1: "b", 8: "b", 16: "w", 32: "d", 64: "q"}

# AVX-512 has these only under other names.
_RENAMED = {
    **{f"{op}512": f"{op}d512" for op in ("pand", "pandn", "por", "pxor")},
    "roundps512": "rndscaleps512",
    "roundpd512": "rndscalepd512",
}


def find_row(stem: str, type: Type, kinds: str, avx: bool) -> Row:
    row = look_up_row(stem, type, kinds, avx)
    if row is None:
        raise InternalError(f"x86-64 has no {stem} for {type} with the operands '{kinds}'")
    return row


def look_up_row(stem: str, type: Type, kinds: str, avx: bool) -> Row | None:
    """`kinds` has r, m or i for each operand that is read."""
    letters = {
        "n": str(max(type.bits, 32)),
        "b": str(max(type.bits, 8)),
        "l": _LANES[type.bits],
        "f": "ss" if type.bits == 32 else "sd",
        "p": "ps" if type.bits == 32 else "pd",
        "v": str(8 * max(type.size, 16)) if avx else "",
    }
    name = "".join([letters.get(letter, letter.lower()) for letter in stem])
    name = _RENAMED.get(name, name)
    names = [f"v{name}", f"v{name}128", name] if avx else [name, f"{name}_into"]
    for name in names:
        row = FORMS.get(f"{name}_{kinds}")
        if row is not None and row.roles[0] != "w":
            return row
        row = FORMS.get(f"{name}_r{kinds}")
        if row is not None and row.roles[0] == "w":
            return row
    return None
