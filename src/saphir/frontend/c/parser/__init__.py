"""A recursive-descent parser for C17 with GNU's extensions. It leaves all meaning to the checker.

Each function parses the grammar rule in its docstring. The grammar is recursive, so these modules
import each other.
"""
