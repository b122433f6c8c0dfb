"""OpenMP's loop directives, for `-fopenmp`. Nothing here is imported without that flag.

pragmas.py      turns each `#pragma omp` into tokens
directives.py   parses a directive, with `clauses.py`, `nests.py` and `atomic_forms.py`
constructs.py   the trees that they build
lowering.py     lowers those, with `sharing.py`, `mapping.py` and `atomics.py`
"""
