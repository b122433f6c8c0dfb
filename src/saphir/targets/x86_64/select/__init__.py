"""Instruction selection for x86-64.

Most instructions are chosen by the `.rules` files. The selector that they emit through is built up
in layers: `operands`, `x87`, `idioms`, `calls`, and `dispatch`, which sends each opcode its way.
"""

from __future__ import annotations

from saphir.targets.x86_64.select.dispatch import select_instructions

__all__ = ["select_instructions"]
