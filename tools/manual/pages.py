"""Reads a Markdown page: its code blocks, its headings' anchors and its links."""

from __future__ import annotations

import re
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.token import Token

ROOT = Path(__file__).parent.parent.parent

_NOT_RUN = re.compile(r"<!--\s*not run:\s*(\S.*?)\s*-->", re.DOTALL)
_FILE_NAME = re.compile(r"(?://|;|#) ((?:[\w-]+/)*[\w-]+\.\w+)\n")


@dataclass
class Block:
    language: str
    text: str
    line: int  # Of the opening fence, counting from 1. So it is also the index of the text's first.
    excuse: str | None
    output: Block | None = None

    @property
    def file_name(self) -> str | None:
        """The name that a comment on the first line gives."""
        match = _FILE_NAME.match(self.text)
        return match[1] if match else None


def all_pages() -> list[Path]:
    return [ROOT / "README.md", ROOT / "examples/README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def _tokens(page: Path) -> list[Token]:
    return MarkdownIt().enable("table").parse(page.read_text())


def blocks(page: Path) -> list[Block]:
    """List the code blocks. One with no language, straight after another, is that one's output."""
    found: list[Block] = []
    for previous, token in pairwise([Token("", "", 0), *_tokens(page)]):
        if token.type not in ("fence", "code_block") or token.map is None:
            continue
        mark = _NOT_RUN.match(previous.content) if previous.type == "html_block" else None
        block = Block(token.info.strip(), token.content, token.map[0] + 1, mark and mark[1])
        if previous.type == token.type == "fence" and previous.info and not block.language:
            found[-1].output = block
        else:
            found.append(block)
    return found


def anchors(page: Path) -> set[str]:
    """Name the headings as GitHub does."""
    names: set[str] = set()
    for opening, heading in pairwise(_tokens(page)):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children or ())
            name = stem = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
            repeats = 0
            while name in names:
                repeats += 1
                name = f"{stem}-{repeats}"
            names.add(name)
    return names


def links(page: Path) -> list[str]:
    """List the targets of links and images that stay within the repository."""
    parts = [part for token in _tokens(page) for part in token.children or ()]
    targets = [part.attrGet("href") or part.attrGet("src") for part in parts]
    return [t for t in targets if isinstance(t, str) and not re.match(r"\w+:", t)]
