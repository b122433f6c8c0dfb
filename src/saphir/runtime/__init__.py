"""Loads compiled code into this process and calls it."""
