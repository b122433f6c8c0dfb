"""Vectors on AArch64, with NEON. Scalar programs never import this package.

`structures` finds the interleaved loads and stores. `lower` turns each other operation on registers
into rows of `instructions`, with help from `widths` and `shuffles`. That leaves `select` only the
fusing of neighbours, and `costs` counts what comes out.
"""
