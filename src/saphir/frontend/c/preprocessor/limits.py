"""How much the preprocessor does before it gives up. Each limit is far above real code's needs."""

from __future__ import annotations

from saphir.support.diagnostics import FatalError
from saphir.support.location import Location

DEEPEST_INCLUDE = 200
MOST_INCLUDES = 30_000
MOST_CHARACTERS = 128 << 20
MOST_TOKENS = 8_000_000
DEEPEST_NESTING = 2000  # Of macro arguments, and of operands in `#if`.
DEEPEST_PARENTHESES = 10_000  # Within a macro's arguments.

# A step is a token copied. Macros may take this many, and more for each token of the source.
_STEPS = 20_000_000
_STEPS_PER_TOKEN = 300
_MOST_STEPS = 64_000_000  # Reaching this takes about ten seconds.
STEPS_PER_USE = 10


class Budget:
    """What one translation unit may still use."""

    __slots__ = ("_characters", "_includes", "_most_steps", "_steps", "tokens")

    def __init__(self) -> None:
        self._steps = 0
        self._most_steps = _STEPS
        self.tokens = MOST_TOKENS
        self._includes = MOST_INCLUDES
        self._characters = MOST_CHARACTERS

    def spend_steps(self, count: int, location: Location) -> None:
        self._steps += count
        if self._steps > self._most_steps:
            message = f"macro expansion takes more than {self._most_steps:,} steps"
            raise FatalError(message, location)

    def spend_tokens(self, count: int, location: Location) -> None:
        self.tokens -= count
        self._most_steps = min(self._most_steps + count * _STEPS_PER_TOKEN, _MOST_STEPS)
        if self.tokens < 0:
            raise FatalError(f"the source has more than {MOST_TOKENS:,} tokens", location)

    def spend_file(self, characters: int, location: Location) -> None:
        self._includes -= 1
        self._characters -= characters
        if self._includes < 0:
            raise FatalError(f"more than {MOST_INCLUDES:,} files are included", location)
        if self._characters < 0:
            raise FatalError(f"the headers exceed {MOST_CHARACTERS >> 20} MB in all", location)
