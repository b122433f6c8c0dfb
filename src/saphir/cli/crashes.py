"""Saving what it takes to reproduce an internal error."""

from __future__ import annotations

import os
import tempfile

from saphir import __version__
from saphir.frontend.c.preprocessor import preprocess_to_text
from saphir.ir.target import Target
from saphir.support import languages
from saphir.support.options import Context


def save_reproducer(arguments: list[str], target: Target, context: Context) -> str:
    """Write the source, with its headers and the command, to a new file, and say where it is."""
    source = context.files.main
    assert source is not None
    text, suffix, comment = source.text, ".sir", ";"
    if context.language != languages.IR:
        again = Context(context.options)
        again.language = context.language
        try:
            text, suffix, comment = preprocess_to_text(source, target, again), ".i", "//"
        except Exception:
            suffix, comment = ".c", "//"  # The preprocessor itself is at fault.
    text += f"\n{comment} saphir {__version__} failed on this, with the arguments {arguments!r}\n"
    try:
        descriptor, path = tempfile.mkstemp(suffix, "saphir-crash-")
        try:
            with open(descriptor, "w", encoding="utf-8", errors="surrogateescape") as file:
                file.write(text)
        except OSError:
            os.unlink(path)
            raise
    except OSError as error:
        return f"cannot save a reproducer: {error.strerror}"
    return f"{path} reproduces it, with the flags on its last line"
