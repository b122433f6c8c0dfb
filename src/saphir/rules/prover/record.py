"""`simplify.proofs`, which says for each rule what was proved, by a hash of the claim.

A line is a hash, a verdict and a rule. After the verdict `tested` come the typings left unproved.
"""

from __future__ import annotations

import hashlib
from functools import cache
from pathlib import Path
from typing import NamedTuple

from saphir.rules.prover.claims import Claim
from saphir.rules.prover.terms import spell
from saphir.rules.prover.typings import typings
from saphir.rules.reader import Rule

RULES = Path(__file__).parents[2] / "opt" / "simplify.rules"

_HEADER = "; Written by `make prove`. Do not edit. docs/proofs.md explains it.\n"
# What stands between a claim and the solver's answer. All else shows in the claim itself.
_TRUSTED = ("terms.py", "bitvectors.py", "integers.py", "solver.py")


class Entry(NamedTuple):
    text: str
    tested: list[str]  # Empty if the rule is proved.


def digest(rule: Rule) -> str:
    claims = [spell(Claim(rule, typing).failure) for typing in typings(rule)]
    return hashlib.sha256("\n\n".join([_prover(), rule.text, *claims]).encode()).hexdigest()[:16]


@cache
def _prover() -> str:
    text = "".join([Path(__file__).with_name(name).read_text("utf-8") for name in _TRUSTED])
    return hashlib.sha256(text.encode()).hexdigest()


def read_record(path: Path) -> dict[str, Entry]:
    """A line that cannot be read is no proof, and its rule is proved again."""
    entries = {}
    for line in path.read_text("utf-8", "replace").splitlines() if path.exists() else []:
        head, _, text = line.partition("  ")
        match head.split():
            case [key, "proved"]:
                entries[key] = Entry(text, [])
            case [key, "tested", first, *others]:
                entries[key] = Entry(text, [first, *others])
    return entries


def write_record(path: Path, entries: dict[str, Entry]) -> None:
    lines = [_HEADER]
    for key, (text, tested) in entries.items():
        lines.append(f"{key} {' '.join(['tested', *tested]) if tested else 'proved'}  {text}\n")
    path.write_text("".join(lines), "utf-8")
