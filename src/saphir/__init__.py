"""saphir: an optimizing compiler written in Python.

The public surface is the two commands, `saphir` and `saphir-cc`, and the names in `__all__`.
Every subpackage is private.
"""

__version__ = "0.1.0"

__all__ = ["__version__"]
