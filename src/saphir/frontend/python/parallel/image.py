"""A function's code for a device, as the front end and the run time both know it."""

from __future__ import annotations

from saphir.frontend.python.translation import DETAIL_WORDS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

CALLS = "saphir.runtime.cuda.calls"  # The module that serves the host's requests.
PROVED = ".proved"  # Ends the name of a kernel's copy without the checks that the host has made.

# The words of the report to which a kernel's first parameter points. They start as zeros.
RANK = 0  # The complement of the number of the lowest iteration that has failed.
LOCK = 1  # Guards the next two. The run time puts the number of groups here afterwards.
STATUS = 2
DETAILS = 3
ROWS = DETAILS + DETAIL_WORDS  # Each group's totals follow.


class Image:
    """Each launch names it, and it is filled in once all the kernels are known.

    `symbols` maps a kernel's name to that in `text`. `loaded` is the run time's.
    """

    def __init__(self) -> None:
        self.text = ""
        self.symbols: dict[str, str] = {}
        self.loaded: Any = None
