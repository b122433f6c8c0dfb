"""The kinds of source that the commands read."""

from __future__ import annotations

C = "c"
HEADER = "c-header"
PREPROCESSED_C = "cpp-output"
ASSEMBLER = "assembler"
ASSEMBLER_WITH_CPP = "assembler-with-cpp"
IR = "sir"

# The names are those that gcc's `-x` takes.
ALL = (C, HEADER, PREPROCESSED_C, ASSEMBLER, ASSEMBLER_WITH_CPP, IR)

_BY_SUFFIX = {
    ".c": C,
    ".h": HEADER,
    ".i": PREPROCESSED_C,
    ".s": ASSEMBLER,
    ".S": ASSEMBLER_WITH_CPP,
    ".sx": ASSEMBLER_WITH_CPP,
    ".sir": IR,
}


def language_of(path: str) -> str:
    """Judge a file by its name. The result is empty for what only the linker reads."""
    return C if path == "-" else _BY_SUFFIX.get(path[path.rfind(".") :], "")
