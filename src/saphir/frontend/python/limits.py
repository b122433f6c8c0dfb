"""Exceptions that are raised where CPython would go on.

A handler that caught one would silently give another result, so none sees them. The caller gets
the built-in class that each derives from.
"""

from __future__ import annotations


class Limit(Exception):
    pass


class TooBig(OverflowError, Limit):
    pass


class Unsupported(ValueError, Limit):
    pass


class Refused(TypeError, Limit):
    pass


class Stopped(RuntimeError, Limit):
    pass
