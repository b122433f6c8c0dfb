"""Rewriting the operations that a target lacks in terms of those that it has.

`driver` runs the rewrite. The other modules are edits, among which each target chooses.
"""
