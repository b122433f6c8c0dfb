"""Rules for make that name the files which a source includes: gcc's `-M` family."""

from __future__ import annotations

import re

from saphir.support.diagnostics import CompileError

_WIDEST_LINE = 78


def make_rules(targets: list[str], source: str, headers: list[str], phony: bool) -> str:
    """`targets` are quoted already. A phony rule keeps make going once its header is deleted."""
    names = list(dict.fromkeys(quote_for_make(path) for path in headers if path != source))
    lines = [" ".join(targets) + ":"]
    for name in names if source == "-" else [quote_for_make(source), *names]:
        if len(lines[-1]) + len(name) >= _WIDEST_LINE:
            lines[-1] += " \\"
            lines.append("")
        lines[-1] += f" {name}"
    if phony:
        lines += [f"{name}:" for name in names]
    return "\n".join(lines) + "\n"


def quote_for_make(path: str) -> str:
    """Escape what make and ninja would take for a separator, a comment or a variable."""
    if "\n" in path:
        raise CompileError(f"make cannot read the file name {path!r}")
    path = re.sub(r"^(\./+)+", "", path)
    return re.sub(r"(\\*)([ \t#:])", r"\1\1\\\2", path).replace("$", "$$")
