"""`python -m saphir.rules.prover` proves each simplification rule that lacks a current proof."""

from __future__ import annotations

import argparse
import importlib.util
import sys
from pathlib import Path

from saphir.rules.prover.record import RULES, Entry, digest, read_record, write_record
from saphir.rules.reader import Rule, read_rules
from saphir.support.diagnostics import CompileError


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m saphir.rules.prover", description=__doc__)
    parser.add_argument("rules", nargs="?", type=Path, default=RULES, help="a .rules file")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--check", action="store_true", help="prove nothing, and only report")
    mode.add_argument("--all", action="store_true", help="disregard the recorded proofs")
    options = parser.parse_args(arguments)
    try:
        rules = read_rules(options.rules.read_text("utf-8"), str(options.rules))
        keyed = {digest(rule): rule for rule in rules}
        path = options.rules.with_suffix(".proofs")
        entries = {} if options.all else read_record(path)
        if not options.check:
            _renew(keyed, entries, path)
    except (CompileError, OSError, UnicodeDecodeError) as error:
        print(error, file=sys.stderr)
        return 1
    missing = [rule for key, rule in keyed.items() if key not in entries]
    for rule in missing if options.check else ():  # Otherwise `_renew` has said why.
        print(f"{rule.location}: no proof of {rule.text}; run `make prove`", file=sys.stderr)
    tested = [entries[key] for key in keyed if key in entries and entries[key].tested]
    for entry in tested:
        print(f"tested at {', '.join(entry.tested)}: {entry.text}")
    proved = len(keyed) - len(missing) - len(tested)
    print(f"{proved} of {len(keyed)} proved, {len(tested)} tested only, {len(missing)} neither")
    return int(bool(missing))


def _renew(rules: dict[str, Rule], entries: dict[str, Entry], path: Path) -> None:
    if importlib.util.find_spec("z3") is None:
        raise SystemExit("proofs need Z3: pip install 'saphir[prove]'")
    from saphir.rules.prover.verdicts import prove

    def save() -> None:
        write_record(path, {key: entries[key] for key in rules if key in entries})

    for number, (key, rule) in enumerate(rules.items(), 1):
        if key not in entries:
            try:
                tested = prove(rule)
            except CompileError as error:
                print(error, file=sys.stderr)
                continue
            entries[key] = Entry(rule.text, tested)
            verdict = "tested" if tested else "proved"
            print(f"[{number}/{len(rules)}] {verdict} {rule.text}", flush=True)
            save()  # A run that is cut short resumes here.
    save()


if __name__ == "__main__":
    sys.exit(main())
