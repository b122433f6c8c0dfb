"""`python -m saphir.rules` brings every generated matcher up to date."""

from __future__ import annotations

import sys

from saphir.rules.files import generated_modules
from saphir.support.diagnostics import CompileError


def main() -> int:
    try:
        modules = generated_modules()
    except CompileError as error:
        print(error, file=sys.stderr)
        return 1
    for path, text in modules.items():
        if not path.exists() or path.read_text(encoding="utf-8") != text:
            path.write_text(text, encoding="utf-8")
            print(f"wrote {path}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
