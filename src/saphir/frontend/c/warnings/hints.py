"""Guesses at what an unknown name was meant to be."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches

from saphir.support.diagnostics import Note

_LONGEST_NAME = 100
_LEAST_LIKENESS = 0.74  # Two swapped letters in four, or a wrong one.

_HEADERS = {
    name: header
    for header, names in {
        "assert.h": "assert",
        "ctype.h": "isalnum isalpha isdigit islower isspace isupper tolower toupper",
        "errno.h": "errno EINVAL ENOMEM ERANGE",
        "limits.h": "CHAR_BIT INT_MAX INT_MIN LONG_MAX LONG_MIN UINT_MAX",
        "math.h": "INFINITY NAN ceil cos exp fabs floor log pow sin sqrt",
        "stdarg.h": "va_arg va_end va_list va_start",
        "stdbool.h": "bool false true",
        "stddef.h": "NULL offsetof ptrdiff_t size_t wchar_t",
        "stdint.h": "SIZE_MAX int8_t int16_t int32_t int64_t intptr_t uint8_t uint16_t uint32_t "
        "uint64_t uintptr_t",
        "stdio.h": "EOF FILE fclose fgets fopen fprintf getchar printf putchar puts scanf snprintf "
        "sprintf stderr stdin stdout",
        "stdlib.h": "EXIT_FAILURE EXIT_SUCCESS abort atoi calloc exit free malloc qsort realloc",
        "string.h": "memcmp memcpy memmove memset strcat strchr strcmp strcpy strlen strncmp",
    }.items()
    for name in names.split()
}


def did_you_mean(name: str, candidates: Iterable[str], prefix: str = "") -> str:
    """Return the end of a message that suggests the likest candidate, or "" if none is like."""
    if len(name) > _LONGEST_NAME or name in _HEADERS:
        return ""
    # The implementation's own names are seldom what a user meant.
    spellings = {
        other.lower(): other
        for other in candidates
        if other != name and " " not in other and (name[:1] == "_" or other[:1] != "_")
    }
    found = get_close_matches(name.lower(), spellings, 1, _LEAST_LIKENESS)
    return f"; did you mean '{prefix}{spellings[found[0]]}'?" if found else ""


def header_notes(name: str) -> list[Note]:
    return [(f"<{_HEADERS[name]}> declares '{name}'", None)] if name in _HEADERS else []
