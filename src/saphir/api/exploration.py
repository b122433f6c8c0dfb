"""The explorer's page, as an object."""

from __future__ import annotations

import html
import os

_FRAME_HEIGHT = 640


class Exploration:
    """A page that shows what the compiler did. `html` is all of it, and a notebook displays it."""

    __module__ = "saphir"
    __slots__ = ("_title", "html")

    def __init__(self, title: str, html: str) -> None:
        self._title = title
        self.html = html

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the page to one file, which works offline. Raises `OSError`."""
        with open(os.fspath(path), "w", encoding="utf-8", newline="\n") as file:
            file.write(self.html)

    def _repr_html_(self) -> str:
        # The frame keeps the page's styles and keys apart from the notebook's.
        return (
            f'<div><iframe title="saphir explorer" sandbox="allow-scripts" allowfullscreen '
            f'style="width: 100%; height: {_FRAME_HEIGHT}px; border: 1px solid #8884; '
            f'border-radius: 6px; box-sizing: border-box" srcdoc="{html.escape(self.html)}">'
            "</iframe></div>"
        )

    def __repr__(self) -> str:
        return f"<saphir.Exploration of {self._title}; save(path) writes the page>"
