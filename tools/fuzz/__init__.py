"""Generators of random programs, each with a reference to compare saphir with."""
