"""Runs what the Python front end has translated. `frontend/python/translation.py` is the contract.

    layout.py     the structures that Python and machine code share
    states.py     the state of a call: interrupts, the depth of recursion, a pending exception
    workers.py    the states of the threads that help with a `prange` loop
    boxing.py     converts values to and from their parts, in Python, with containers.py
    kernel.py     loads a translation's code, calls it from Python, and serves its host calls
    frames.py     puts the user's lines into tracebacks
    overlap.py    tells whether arrays may share memory
    guards.py     repeats the front end's reads of globals, cells and attributes
    fast.py       makes a call stub into a Python function
    symbols.py    supplies what the code imports, and compiles support routines on first use
    native/       generates the machine code of all this, as IR. Only it imports the compiler

Python can make any call, and makes a function's first ones, so that a first result waits for no
stub. A function that is called again gets a stub, which hands back to Python what it declines.
"""
