"""A compact way to write the front end's many sets of names."""

from __future__ import annotations


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())
