"""Which block parameters hold the state of a state machine."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import Edge, Value

_MOST_STATES = 32
_USES_SEARCHED = 24


def feeds_switch(param: Value) -> bool:
    """Is a parameter passed on to a switch that is small enough to thread?

    Threading needs the constants on the edges, so they should not become selects or tables.
    """
    budget = _USES_SEARCHED
    work = [param]
    for value in work:
        for user in value.uses:
            budget -= 1
            if budget < 0:
                return False
            if isinstance(user, Edge):
                following = user.target.params[user.args.index(value)]
                if following not in work:
                    work.append(following)
            elif isinstance(user, Value):
                if user.op is ops.SWITCH:
                    return len(user.aux) <= _MOST_STATES
                if user.op is ops.ZEXT or user.op is ops.SEXT:
                    work.append(user)
    return False
