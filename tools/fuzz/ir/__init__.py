"""Generators of IR modules. Each has a function `f`, and perhaps a variable `memory`."""
