"""The right to fork, which only the command line has. Nothing is set up until it is used."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Generator

    from saphir.driver.slots import Slots
    from saphir.driver.workers import Result


class Pool:
    """`jobs` is the most processes to use, or 0 to fit in with make and the machine's load."""

    __slots__ = ("_jobs", "_slots")

    def __init__(self, jobs: int = 0) -> None:
        self._jobs = jobs
        self._slots: Slots | None = None

    def run(
        self, work: Callable[[int], Result], sizes: list[int], is_isolated: bool = False
    ) -> Generator[Result | None, None, None]:
        """See `run_in_parallel`. A worker may call this again, and shares the limit."""
        from saphir.driver.slots import Slots
        from saphir.driver.workers import run_in_parallel

        self._slots = self._slots or Slots(self._jobs)
        return run_in_parallel(work, sizes, self._slots, is_isolated)

    def close(self) -> None:
        if self._slots is not None:
            self._slots.close()
            self._slots = None
