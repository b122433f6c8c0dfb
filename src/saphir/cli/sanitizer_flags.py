"""`-fsanitize=` and its relatives. Each adds names to a set or removes them, in the order given."""

from __future__ import annotations

from saphir.support import sanitizers
from saphir.support.diagnostics import CompileError
from saphir.support.options import Options

_SYNONYMS = {"-fsanitize-undefined-trap-on-error": "-fsanitize-trap"}


def apply(flags: list[str], options: Options) -> None:
    chosen: dict[str, set[str]] = {
        name: set() for name in ("-fsanitize", "-fsanitize-trap", "-fsanitize-recover")
    }
    for flag in flags:
        name, equals, names = flag.replace("-fno-", "-f", 1).partition("=")
        name, is_on = _SYNONYMS.get(name, name), not flag.startswith("-fno-")
        if name not in chosen:
            if is_on:
                raise CompileError(f"cannot honour {flag}: saphir has no support for it")
            continue
        if name == "-fsanitize" and is_on and "all" in (names.split(",") if equals else ["all"]):
            raise CompileError(f"{flag} must name the checks, as in -fsanitize=undefined")
        for word in names.split(",") if equals else ["all"]:
            if is_on:
                chosen[name] |= _named(word, flag)
            else:
                chosen[name] -= chosen[name] if word == "all" else _named(word, flag)
    checks, traps, recovering = chosen.values()
    if refused := sorted(checks - sanitizers.ALL):
        raise CompileError(
            f"cannot honour -fsanitize={refused[0]}: saphir has no support for this sanitizer"
        )
    if refused := sorted((checks & recovering) - traps):
        raise CompileError(
            f"cannot honour -fsanitize-recover={refused[0]}: a failed check ends the program"
        )
    options.checks, options.silent_checks = checks, checks & traps


def _named(word: str, flag: str) -> frozenset[str]:
    if word in sanitizers.UNSUPPORTED or word.startswith(sanitizers.UNSUPPORTED_FAMILIES):
        return frozenset([word])
    checks = sanitizers.checks_named(word)
    if checks is None:
        known = ", ".join(["undefined", *sorted(sanitizers.ALL)])
        raise CompileError(f"unknown check '{word}' in {flag}; the checks are {known}")
    return checks
