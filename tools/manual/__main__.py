"""Run the code blocks of the manual's pages, and check the output that they show."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

from tools.manual.pages import all_pages
from tools.manual.session import Fault, run_page


def _refresh(page: Path, faults: list[Fault]) -> list[Fault]:
    """Rewrite the stale outputs, and return the other faults."""
    lines = page.read_text().splitlines(keepends=True)
    for fault in reversed(faults):
        if fault.fresh is not None:
            start = fault.block.line
            lines[start : start + fault.block.text.count("\n")] = [fault.fresh]
            print(f"{page}:{start}: refreshed")
    page.write_text("".join(lines))
    return [fault for fault in faults if fault.fresh is None]


def main(arguments: list[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m tools.manual", description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, help="Markdown files (default: all)")
    parser.add_argument("--update", action="store_true", help="rewrite output that is stale")
    options = parser.parse_args(arguments)
    for page in options.pages:
        if not page.is_file():
            parser.error(f"there is no file {page}")
    status = 0
    for page in options.pages or all_pages():
        faults = run_page(page)
        if faults and options.update:
            faults = _refresh(page, faults)
        for fault in faults:
            advice = "" if fault.fresh is None else "`make docs` writes that into the page.\n"
            print(f"{page}:{fault.block.line}: {fault.message}\n{advice}", file=sys.stderr)
            status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
