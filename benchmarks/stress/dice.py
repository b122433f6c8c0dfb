"""The choices of the generators."""

from collections.abc import Sequence


class Dice:
    """A fixed pseudo-random sequence, so that the inputs never change."""

    def __init__(self) -> None:
        self._state = 1

    def below(self, limit: int) -> int:
        self._state = (self._state * 6364136223846793005 + 1442695040888963407) % 2**64
        return (self._state >> 32) % limit

    def between(self, low: int, high: int) -> int:
        return low + self.below(high - low + 1)

    def pick(self, items: Sequence[str]) -> str:
        return items[self.below(len(items))]

    def distinct(self, items: Sequence[str], count: int) -> list[str]:
        chosen: list[str] = []
        while len(chosen) < count:
            item = self.pick(items)
            if item not in chosen:
                chosen.append(item)
        return chosen

    def odd(self) -> str:
        """An odd unsigned literal: multiplying by it loses no bits."""
        return f"{2 * self.between(1, 32767) + 1}u"

    def bit(self) -> str:
        return f"{1 << self.below(16)}u"
