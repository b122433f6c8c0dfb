"""Vectors on x86-64: SSE2 to SSE4.2, AVX2 and AVX-512. Scalar programs never import this package.

`lower` turns each operation on registers into rows of `instructions`, with help from `conversions`
and `shuffles`. That leaves `select` only the memory operands, and `costs` counts what comes out.
"""
