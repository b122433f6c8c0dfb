"""Loops whose iterations run at the same time, on threads or on a device.

loops.py       takes a `prange` loop over from the interpreter, and translates one iteration
region.py      the bytecode of an iteration, and of a perfect nest
carried.py     variables that outlive an iteration: reductions, last values, and what is refused
body.py        the function that the threads run, and what it may not do
races.py       finds stores that are sure to race
threads.py     runs a loop on the thread pool
host.py        the host's side of a function whose arrays are on a device
grid.py        what becomes a kernel: a nest, an array expression, or the user's own
launch.py      one kernel and its launch
proofs.py      makes a kernel's checks on the host, once for all iterations
image.py       what the run time knows of the kernels
totals.py      combines the reductions of a device's threads
"""
