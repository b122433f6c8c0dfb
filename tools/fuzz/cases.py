"""What the four kinds of case have in common."""

from __future__ import annotations

from tools.fuzz.recipes import Recipe


class Mismatch(AssertionError):
    """The compiled code did not do what its reference does."""


class Case:
    """A seed, and the processors that can be run, decide all about a case."""

    recipe: Recipe
    suffix = ".c"

    def check(self) -> bool:
        """Raise if saphir is at fault, and else say whether anything could be compared."""
        raise NotImplementedError

    def program(self) -> str:
        """Return a whole program that shows what `check` has found."""
        raise NotImplementedError

    def command(self, path: str) -> list[str]:
        """Return the command that looks into that program."""
        return ["saphir", "reduce", path, *self.recipe.arguments()]
