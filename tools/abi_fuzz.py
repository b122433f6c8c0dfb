"""Check saphir's calling convention against gcc's, on generated signatures.

Each seed gives one C file of callers and one of callees. Either compiler builds one of the two, and
the linked program checks every scalar of every argument and result.
"""

from __future__ import annotations

import argparse
import random
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from tools.commands import SAPHIR_CC, positive, progress_display, run
from tools.machines import HOST, Machine, add_target_option

_TIMEOUT = 120
_PROMOTED = ("int", "unsigned", "long", "void *", "double", "double", "long double")
_SCALARS = (*_PROMOTED, "_Bool", "signed char", "unsigned char", "short", "float", "float", "float")
_BIT_FIELDS = {"unsigned char": 8, "unsigned short": 16, "unsigned": 32, "unsigned long": 64}


@dataclass(frozen=True)
class _Type:
    """`leaves` are the scalars that carry values: how to reach each, and its type or its bits."""

    name: str
    leaves: tuple[tuple[str, str | int], ...]


class _Generator:
    def __init__(self, seed: int) -> None:
        self.rng = random.Random(seed)
        self.declarations = ["#include <stdarg.h>", "void wrong(const char *);"]
        self.callees: list[str] = []
        self.callers: list[str] = []

    def type(self, scalars: tuple[str, ...] = _SCALARS, depth: int = 0) -> _Type:
        rng = self.rng
        if rng.random() < (0.45, 0.85, 1)[depth]:
            name = rng.choice(scalars)
            return _Type(name, (("", name),))
        keyword = "union" if rng.random() < 0.2 else "struct"
        count = rng.choice([0, 1, 1, 1, 2, 2, 2, 2, 3, 3, 4, 6])
        members = [self.member(f"m{n}", depth + 1) for n in range(count)]
        live = rng.sample(members, min(count, 1)) if keyword == "union" else members
        attribute = rng.choice(["packed", "packed", "aligned(16)", "aligned(32)", *[""] * 30])
        attribute = attribute and f"__attribute__(({attribute})) "
        name = f"t{len(self.declarations)}"
        body = " ".join(text for text, _ in members)
        self.declarations.append(f"typedef {keyword} {attribute}{{ {body} }} {name};")
        return _Type(name, tuple(leaf for _, member in live for leaf in member.leaves))

    def member(self, name: str, depth: int) -> tuple[str, _Type]:
        rng = self.rng
        if rng.random() < 0.12:
            base, most = rng.choice(list(_BIT_FIELDS.items()))
            bits = rng.randint(1, most)
            padding = f"{base} : {rng.randint(0, most)};" if rng.random() < 0.3 else ""
            return f"{base} {name} : {bits}; {padding}", _Type(base, ((f".{name}", bits),))
        type = self.type(depth=depth)
        length = rng.choice([1, 2, 3, 3, 5, 7, 40]) if rng.random() < 0.15 else 0
        places = [f".{name}[{n}]" for n in sorted({0, length // 2, length - 1})]
        leaves = [
            (p + path, t) for p in (places if length else [f".{name}"]) for path, t in type.leaves
        ]
        suffix = f"[{length}]" if length else ""
        return f"{type.name} {name}{suffix};", _Type(type.name, tuple(leaves))

    def constant(self, kind: str | int) -> str:
        if isinstance(kind, int):
            return f"{self.rng.getrandbits(kind)}ul"
        if kind in ("float", "double", "long double"):
            return f"({kind}){self.rng.uniform(-1e6, 1e6)!r}L"
        return f"({kind}){self.rng.getrandbits(1 if kind == '_Bool' else 64)}ul"

    def transfer(self, function: str, variable: str, type: _Type) -> tuple[list[str], list[str]]:
        """Return the statements that fill a variable on one side, and check it on the other."""
        fills, checks = [], []
        for path, kind in type.leaves:
            place, value = variable + path, self.constant(kind)
            fills.append(f"{place} = {value};")
            checks.append(f'if ({place} != {value}) wrong("{function} {place}");')
        return fills, checks

    def function(self, name: str) -> None:
        rng = self.rng
        named = [self.type() for _ in range(rng.choice([0, 1, 2, 3, 5, 8, 14]))]
        extra = []
        if rng.random() < 0.3:
            named.append(self.type(_PROMOTED))
            extra = [self.type(_PROMOTED) for _ in range(rng.choice([1, 3, 6, 14]))]
        result = self.type()
        params = [f"{type.name} a{n}" for n, type in enumerate(named)] + ["..."] * bool(extra)
        heading = f"{result.name} {name}({', '.join(params) or 'void'})"
        self.declarations.append(heading + ";")

        callee = [f"va_list ap; va_start(ap, a{len(named) - 1});"] if extra else []
        caller = []
        for n, type in enumerate(named + extra):
            fills, checks = self.transfer(name, f"a{n}", type)
            caller += [f"{type.name} a{n};", *fills]
            if n >= len(named):
                callee.append(f"{type.name} a{n} = va_arg(ap, {type.name});")
            callee += checks
        fills, checks = self.transfer(name, "r", result)
        callee += ["va_end(ap);"] * bool(extra) + [f"{result.name} r;", *fills, "return r;"]
        arguments = ", ".join(f"a{n}" for n in range(len(named + extra)))
        caller += [f"{result.name} r = {name}({arguments});", *checks]
        self.callees.append(_definition(heading, callee))
        self.callers.append(_definition(f"void call_{name}(void)", caller))


def _definition(heading: str, statements: list[str]) -> str:
    return "\n  ".join([heading + " {", *statements]) + "\n}"


def generate(seed: int, count: int) -> dict[str, str]:
    """Return the text of `callers.c` and `callees.c`, for `count` signatures."""
    generator = _Generator(seed)
    for number in range(count):
        generator.function(f"f{number}")
    calls = [f"call_f{number}();" for number in range(count)]
    ending = [
        "int puts(const char *);",
        "static int status;",
        "void wrong(const char *place) { puts(place); status = 1; }",
        _definition("int main(void)", [*calls, "return status;"]),
    ]
    return {
        "callers.c": "\n".join([*generator.declarations, *generator.callers, *ending, ""]),
        "callees.c": "\n".join([*generator.declarations, *generator.callees, ""]),
    }


def check(
    sources: dict[str, str], level: str, march: str = "", machine: Machine = HOST
) -> list[str]:
    """Build the two files both ways round, and return what went wrong."""
    problems, flags = [], [*machine.flags, *[f"-march={march}"] * bool(march)]
    with tempfile.TemporaryDirectory(prefix="saphir-abi-") as name:
        folder = Path(name)
        for file, text in sources.items():
            (folder / file).write_text(text)
        for ours, theirs in (("callers.c", "callees.c"), ("callees.c", "callers.c")):
            for command in (
                [*SAPHIR_CC, "-fverify", f"-O{level}", *flags, "-c", ours, "-o", "ours.o"],
                # When it optimizes, gcc 12 crashes in its own `va_arg` of some aligned structures.
                [machine.gcc, "-O0", "-w", "-Wno-psabi", theirs, "ours.o", "-o", "program"],
                [*machine.runner, "./program"],
            ):
                outcome = run(command, _TIMEOUT, folder)
                if outcome.status != 0:
                    places = ", ".join(outcome.stdout.decode(errors="replace").splitlines()[:5])
                    problems.append(f"{ours} at -O{level}: {outcome.describe()} {places}".strip())
                    break
    return problems


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m tools.abi_fuzz", description=__doc__)
    add = parser.add_argument
    add("--count", type=positive, default=20, help="pairs of files (default: 20)")
    add("--signatures", type=positive, default=50, help="in each pair (default: 50)")
    add("--first-seed", type=positive, default=1, help="(default: 1)")
    add("--march", default="", help="for saphir (default: the baseline)")
    add_target_option(parser)
    add("--keep", type=Path, default="build/abi", help="for failures (default: build/abi)")
    options = parser.parse_args(arguments)
    if options.target.missing_tools():
        parser.error("gcc is not installed")

    failed = 0
    with progress_display() as progress:
        for seed in progress.track(range(options.first_seed, options.first_seed + options.count)):
            sources = generate(seed, options.signatures)
            problems = [
                p for level in "02" for p in check(sources, level, options.march, options.target)
            ]
            if problems:
                failed += 1
                folder = options.keep / str(seed)
                folder.mkdir(parents=True, exist_ok=True)
                for file, text in sources.items():
                    (folder / file).write_text(text)
                print("\n".join(f"{folder}/{problem}" for problem in problems), flush=True)
    print(f"{options.count - failed} of {options.count} pairs of files agree with gcc")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
