"""The arguments that some commands take besides gcc's. They are removed before `flags.parse`."""

from __future__ import annotations


def split_at_dashes(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Return the command's own arguments, and those after `--`, which are the program's."""
    end = arguments.index("--") if "--" in arguments else len(arguments)
    return arguments[:end], arguments[end + 1 :]


def take(flags: list[str], prefix: str) -> list[str]:
    """Remove the flags that start so, and return their values."""
    values = [flag.removeprefix(prefix) for flag in flags if flag.startswith(prefix)]
    flags[:] = [flag for flag in flags if not flag.startswith(prefix)]
    return values


def take_passes(flags: list[str]) -> list[str] | None:
    """Remove each `--passes=`, and return all their names, or None if there is no such flag."""
    from saphir.opt.pipeline import check_pass_name

    lists = take(flags, "--passes=")
    names = [name for text in lists for name in text.split(",") if name]
    for name in names:
        check_pass_name(name)
    return names if lists else None
