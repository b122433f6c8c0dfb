"""Routines of our own that compiled code needs, written with the IR builder or in C."""
