"""What all compilations in this process share."""

from __future__ import annotations

import os
from _thread import RLock

from saphir.systems import at_fork

# Under the GIL, two compilations gain nothing by overlapping. A fork waits its turn too: in the
# child, an import that another thread had begun would stay locked for ever.
compiler_lock = RLock()
at_fork(
    before=compiler_lock.acquire,
    after_in_parent=compiler_lock.release,
    after_in_child=compiler_lock.release,
)


def is_verifying() -> bool:
    return os.environ.get("SAPHIR_VERIFY", "") not in ("", "0")
