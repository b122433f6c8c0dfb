"""`saphir.jit`. docs/jit.md is its manual.

decorator.py    checks the options
signatures.py   reads Numba's signatures, and converts arguments to them
dispatcher.py   the decorated function: it picks the code for a call
variants.py     the code for one tuple of types, by way of the cache
cache.py        names code by the function, the types and all that the front end read
build.py        runs the compiler. Only a miss imports it
binder.py       assigns arguments to parameters
remarks.py      tells which checks are left in loops, and why
pickling.py     pickles a decorated function as its source function would be
threads.py      the number of threads for `prange`
devices.py      the dispatchers of code for a GPU
offload.py      takes the kernels out of a translation, and compiles them
gpu.py          `saphir.gpu`, which kernels are written with
"""
