"""Instructions that selection emits and the emitter expands, and the addresses that they take."""

from __future__ import annotations

from saphir.codegen.machine import Address, Form

# Builds the pattern in `immediate` in a register of either class.
CONSTANT = Form("constant")
# Defines the address of its slot or symbol.
ADDRESS = Form("address")
# Defines the address of the saved frame pointer and return address. Its slot only asks for a frame.
FRAME_RECORD = Form("frame_record")
# Takes each bit from its second use where the first has it set, and otherwise from the third.
BLEND = Form("blend")
# Loops of exclusive loads and stores, which no spill may interrupt. `atomics.py` describes them.
UPDATE = Form("update")
COMPARE_AND_SWAP = Form("compare_and_swap")
SWAP_PAIR = Form("swap_pair")

# A terminator. `immediate` is the name of the row that jumps along the first edge, then any number
# that it takes.
BRANCH = Form("branch")


class Mode(Address):
    """An index is 64 bits wide, unless `extension` is "sxtw" or "uxtw".

    With a base and a symbol, the base holds the symbol's page. A volatile access keeps its form.
    """

    __slots__ = ("extension", "is_volatile")

    def __init__(self, address: Address, extension: str = "", is_volatile: bool = False) -> None:
        super().__init__(
            address.has_base,
            address.scale,
            address.offset,
            address.slot,
            address.symbol,
            address.relocation,
        )
        self.extension = extension
        self.is_volatile = is_volatile
