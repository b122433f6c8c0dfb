"""Instruction selection for AArch64.

Most instructions are chosen by the `.rules` files. The selector that they emit through is built up
in layers: `operands`, `idioms`, `calls`, `special`, and `dispatch`, which sends each opcode its
way. Then `combine` merges neighbours into pairs and indexed accesses.
"""
