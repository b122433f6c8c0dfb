"""`python -m saphir.rules` brings every generated matcher up to date."""

from __future__ import annotations

import sys

from saphir.rules.files import RULE_FILES, generated_module
from saphir.support.diagnostics import CompileError


def main() -> int:
    status = 0
    for name, dialect in RULE_FILES:
        try:
            path, text = generated_module(name, dialect)
        except (CompileError, OSError) as error:
            print(error, file=sys.stderr)
            status = 1
            continue
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")
            print(f"wrote {path}")
    return status


if __name__ == "__main__":
    sys.exit(main())
