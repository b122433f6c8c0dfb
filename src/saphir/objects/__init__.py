"""Sections, symbols and relocations, and their ELF form."""
