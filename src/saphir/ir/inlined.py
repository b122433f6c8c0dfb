"""With `-g`, inlined code remembers the calls that it came through, for a debugger's backtrace."""

from __future__ import annotations

from saphir.ir.graph import Value
from saphir.ir.module import Function
from saphir.support.location import Location

_DEEPEST = 32  # Each inlining copies the chains of calls, so those have a limit.


class CallSite:
    """One inlined call. Its location may itself be an inlined one."""

    __slots__ = ("callee", "depth", "location")

    def __init__(self, callee: Function, location: Location) -> None:
        self.callee = callee
        self.location = location
        self.depth: int = location.site.depth + 1 if isinstance(location, InlinedLocation) else 1


class InlinedLocation(Location):
    __slots__ = ("site",)

    def __init__(self, original: Location, site: CallSite) -> None:
        super().__init__(original.source, original.offset)
        self.site = site


def mark_inlined(copies: dict[Value, Value], callee: Function, location: Location) -> None:
    """Relocate the copies of the callee's instructions, for a call that stood at `location`."""
    root = CallSite(callee, location)
    sites: dict[CallSite, CallSite] = {}
    for original, copy in copies.items():
        # A parameter's copy is the caller's own value.
        if copy.location is not None and original not in callee.entry.params:
            copy.location = _relocate(copy.location, root, sites)


def _relocate(location: Location, root: CallSite, sites: dict[CallSite, CallSite]) -> Location:
    if not isinstance(location, InlinedLocation):
        return InlinedLocation(location, root)
    old = location.site
    if old not in sites:
        site = CallSite(old.callee, _relocate(old.location, root, sites))
        sites[old] = site if site.depth <= _DEEPEST else CallSite(old.callee, root.location)
    return InlinedLocation(location, sites[old])
