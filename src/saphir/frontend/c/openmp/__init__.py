"""OpenMP's loop directives, for `-fopenmp`. Nothing here is imported without that flag.

`pragmas` turns each `#pragma omp` into tokens, `directives` parses those into `constructs`, and
`lowering` makes IR of them. The other modules serve one of the last two.
"""
