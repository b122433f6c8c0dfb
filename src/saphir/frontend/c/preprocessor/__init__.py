"""The C preprocessor: translation phases 1 to 4 of C17, with the common GNU extensions.

    source.py      joins a file's spliced lines and blanks its comments
    directives.py  walks from directive to directive, and hands on the text between them
    lexer.py       cuts that text into tokens
    expander.py    replaces the macros in it

Work is put off until it is needed: a skipped group is never cut into tokens, and neither is
the body of a macro that is never used.
"""

from __future__ import annotations

from saphir.frontend.c.preprocessor.directives import Preprocessor
from saphir.frontend.c.tokens import END, Token
from saphir.ir.target import Target
from saphir.support.files import read_source
from saphir.support.location import Source
from saphir.support.options import Context

__all__ = ["list_macros", "preprocess", "preprocess_to_text", "read_source"]


def preprocess(source: Source, target: Target, context: Context) -> list[Token]:
    """Return the tokens of a translation unit, ending with END."""
    tokens: list[Token] = list(Preprocessor(target, context).run(source))
    tokens.append(Token(END, "", source, len(source.text.rstrip())))
    return tokens


def preprocess_to_text(
    source: Source, target: Target, context: Context, line_markers: bool = True
) -> str:
    """Return a translation unit as text that compiles to the same program."""
    return Preprocessor(target, context).run_to_text(source, line_markers)


def list_macros(source: Source, target: Target, context: Context) -> str:
    """Return the definitions that hold at the end of a translation unit."""
    preprocessor = Preprocessor(target, context)
    preprocessor.run(source)
    return "".join([f"{line}\n" for line in preprocessor.definitions()])
