"""The memory operand, as `Assembler` (bytes) and `Listing` (text) take it."""

from __future__ import annotations

from saphir.ir.module import Symbol


class Memory:
    """The operand `[base + index × scale + offset]`, where -1 means no register.

    With a `symbol`, `relocation` says what is meant:

    - "": the symbol plus the offset, relative to rip and so without registers.
    - "got": the symbol's entry in the global offset table, likewise.
    - "gottpoff": the entry there that holds its distance from the thread pointer, likewise.
    - "tlsgd": the entry there with which `__tls_get_addr` finds it, likewise.
    - "tpoff": that distance is added to the offset.
    """

    __slots__ = ("base", "index", "offset", "relocation", "scale", "symbol")

    def __init__(
        self,
        base: int = -1,
        index: int = -1,
        scale: int = 1,
        offset: int = 0,
        symbol: Symbol | None = None,
        relocation: str = "",
    ) -> None:
        self.base = base
        self.index = index
        self.scale = scale
        self.offset = offset
        self.symbol = symbol
        self.relocation = relocation

    def is_rip_relative(self) -> bool:
        return self.symbol is not None and self.relocation != "tpoff"

    def __repr__(self) -> str:
        symbol = f" + {self.symbol}({self.relocation})" if self.symbol else ""
        return f"[{self.base} + {self.index} * {self.scale} + {self.offset}{symbol}]"
