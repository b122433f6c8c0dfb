"""Calls between Python and native code, whatever language that came from.

    shapes.py     describes the types that cross, as plain data that the cache can hold
    stubs.py      generates the native side, as IR, with writer.py. Only they import the compiler
    binding.py    makes a stub into a Python function, and handles what the stub declines
    values.py     converts and checks values, with pointers.py
    callbacks.py  gives Python callables an address
    foreign.py    translates shapes to and from the types of NumPy, ctypes and cffi
    cpython.py    the layouts of CPython's objects, and the C API that we call

A stub converts the usual arguments itself: numbers, and buffers like those that it has passed
before. It hands any other call to Python code, which either raises an error or reduces the
arguments to numbers and addresses, and calls the stub with those.
"""
