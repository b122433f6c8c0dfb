"""Vector legalization, which runs ahead of the rest and only for functions that have vectors.

`split` cuts each vector into pieces that fit a register, and hands the operations on them to the
target's subclass of `builder`. That builds its own instructions, or one of the `expansions`.
"""
