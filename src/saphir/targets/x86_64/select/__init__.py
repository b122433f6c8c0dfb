"""Instruction selection for x86-64.

Most instructions are chosen by the `.rules` files. The selector that they emit through is built up
in layers: `operands`, `x87`, `idioms`, `calls`, and `dispatch`, which sends each opcode its way.
"""
