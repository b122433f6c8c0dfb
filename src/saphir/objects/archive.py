"""Static libraries, in the GNU `ar` format. A linker takes only the members that it needs."""

from __future__ import annotations

from saphir.objects.elf import write_elf
from saphir.objects.model import LOCAL, ObjectFile, encode_name

_MAGIC = b"!<arch>\n"


def write_archive(name: str, obj: ObjectFile) -> bytes:
    """Make a library of one object, whose `name` has at most 15 characters."""
    defined = [s.name for s in obj.symbols if s.section is not None and s.binding != LOCAL]
    names = b"".join([encode_name(symbol) + b"\0" for symbol in defined])
    # The index has the number of symbols, the offset of each one's member, and their names.
    start = len(_MAGIC) + len(_member("", bytes(4 + 4 * len(defined)) + names))
    index = len(defined).to_bytes(4, "big") + start.to_bytes(4, "big") * len(defined) + names
    return _MAGIC + _member("", index) + _member(name, write_elf(obj))


def _member(name: str, data: bytes) -> bytes:
    header = f"{name + '/':16}{0:<12}{0:<6}{0:<6}{644:<8}{len(data):<10}`\n"
    return header.encode() + data + b"\n" * (len(data) % 2)
