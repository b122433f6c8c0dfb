"""Works out which macros made a token, when a message is about it.

Tokens carry no history. One from a macro's body is placed at the macro's use, where the text
spells another word, and the way down to it is found again by searching the definitions.
"""

from __future__ import annotations

import re

from saphir.frontend.c.preprocessor.macros import Macro
from saphir.frontend.c.preprocessor.source import LogicalSource
from saphir.frontend.c.tokens import PRAGMA, Token
from saphir.support.location import Location

_WORD = re.compile(r"[\w$]+")
_MOST_MACROS = 200


def expansions(source: LogicalSource, token: Location) -> list[tuple[str, Location]]:
    """Return the macros that lead to a token, outermost first, each with a place in its body."""
    word = _WORD.match(source.text, token.offset)
    if word is None or not isinstance(token, Token) or token.kind == PRAGMA:
        return []
    outermost = None if word[0] == token.text else _definition(source, word[0], token)
    if outermost is None:
        return []
    queue: list[tuple[Macro, list[tuple[str, Location]]]] = [(outermost, [])]
    seen = {outermost.name}
    for macro, way in queue:  # It grows as the loop runs.
        body = [part.token for part in macro.parts or ()]
        for spelled in body:
            if spelled.text == token.text and spelled.text not in (macro.params or ()):
                return [*way, (macro.name, Location(spelled.source, spelled.offset))]
        for spelled in body:
            if spelled.text not in seen and len(seen) < _MOST_MACROS:
                seen.add(spelled.text)
                if inner := _definition(source, spelled.text, token):
                    place = Location(spelled.source, spelled.offset)
                    queue.append((inner, [*way, (macro.name, place)]))
    # `#` or `##` made it.
    return [(outermost.name, Location(outermost.source, outermost.start))]


def _definition(source: LogicalSource, name: str, use: Location) -> Macro | None:
    """Return the last definition ahead of `use`, among those that were ever expanded."""
    for macro in reversed(source.expanded.get(name, ())):
        if _order(Location(macro.source, macro.start)) < _order(use):
            return macro
    return None


def _order(location: Location) -> list[int]:
    """Return a key that sorts places in the order in which they are read."""
    offsets = [location.offset]
    while location.source.includer is not None:
        location = location.source.includer
        offsets.append(location.offset)
    return [-1] if location.source.name in ("<built-in>", "<command-line>") else offsets[::-1]
