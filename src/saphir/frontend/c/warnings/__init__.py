"""Warnings that need a whole function or unit, and what explains a message.

Nothing here is imported unless a flag asks for it or there is something to say. A warning must be
one that gcc or clang would give too, since projects build with `-Werror`: in doubt, stay silent.
"""
