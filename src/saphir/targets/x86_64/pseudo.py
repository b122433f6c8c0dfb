"""Instructions that selection emits and the emitter expands, once frame and layout are known."""

from __future__ import annotations

from saphir.codegen.machine import Form

# Clear or set all bits of a vector or mask register, without reading it. `immediate` is its size.
ZERO = Form("zero")
ONES = Form("ones")

# `immediate` is the row, which uses up its mask. So the first definition is a scratch mask, and
# the last use ahead of the address is copied there. Without that use, all lanes are on.
GATHER = Form("gather")  # The second definition is the result.
SCATTER = Form("scatter")  # The first use is what is stored.

# A terminator. It follows the first edge if the condition in `immediate` holds: a suffix such as
# "le", or, for the equality of floats, "ne_or_p" or "e_and_np".
BRANCH = Form("branch")
