"""Generators of C functions that hold loops."""
