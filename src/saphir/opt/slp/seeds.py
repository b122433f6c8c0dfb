"""Where to start in a block: stores to consecutive addresses, and chains of one operation."""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.types import F32, F64, I8, I16, I32, I64

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

LANE_TYPES = frozenset([I8, I16, I32, I64, F32, F64])
FEWEST_TERMS = 4

_MOST_TERMS = 64
_DEEPEST_LOAD = 12


class Chain:
    """`links`, of which `root` is the last, combine `terms` in some order.

    Each of the `groups` lists terms that do the same to one array, in the order of its addresses.
    """

    __slots__ = ("groups", "links", "root", "terms")

    def __init__(self, root: Value) -> None:
        self.root = root
        self.links: list[Value] = []
        self.terms: list[Value] = []
        self.groups: list[list[Value]] = []


def adjacent_stores(stores: list[Value], alias: AliasAnalysis) -> list[list[Value]]:
    """List the runs of stores of one type that leave no gaps, each in the order of addresses."""
    finished: list[dict[int, Value]] = []
    open_groups: dict[tuple[object, ...], dict[int, Value]] = {}
    for store in stores:
        type = store.args[1].type
        if type in LANE_TYPES:
            address = alias.address(store.args[0])
            key = (type, address.base, frozenset(address.terms.items()))
            if key not in open_groups or address.offset in open_groups[key]:
                open_groups[key] = {}
                finished.append(open_groups[key])
            open_groups[key][address.offset] = store
    runs: list[list[Value]] = []
    for group in finished:
        for offset in sorted(group):
            if offset - group[offset].args[1].type.size not in group:
                runs.append([])
            runs[-1].append(group[offset])
    return [run for run in runs if len(run) > 1]


def is_associative(value: Value) -> bool:
    return value.type in LANE_TYPES and ops.may_regroup(value.op, value.flags)


def chains(operations: list[Value], alias: AliasAnalysis) -> Iterator[Chain]:
    """Find chains from the end of the block. The caller may rewrite each before the next."""
    taken: set[Value] = set()
    for root in reversed(operations):
        if root in taken or root.block is None:
            continue
        chain = Chain(root)
        work = [root]
        while work:
            value = work.pop()
            is_link = value.op is root.op and value.block is root.block and value.has_one_use()
            has_room = len(chain.links) < _MOST_TERMS - 1
            if value is root or (is_link and has_room and is_associative(value)):
                chain.links.append(value)
                work += reversed(value.args)
            else:
                chain.terms.append(value)
        taken.update(chain.links)
        if len(chain.terms) >= FEWEST_TERMS:
            chain.groups = _groups(chain, alias)
            yield chain


def _groups(chain: Chain, alias: AliasAnalysis) -> list[list[Value]]:
    groups: dict[tuple[object, ...], dict[int, Value]] = {}
    for term in chain.terms:
        load = _first_load(term, alias) if term.block is chain.root.block else None
        if load is not None:
            address = alias.address(load.args[0])
            key = (term.op, address.base, frozenset(address.terms.items()))
            groups.setdefault(key, {}).setdefault(address.offset, term)
    return [[group[offset] for offset in sorted(group)] for group in groups.values()]


def _first_load(term: Value, alias: AliasAnalysis) -> Value | None:
    """Pick one of the loads that feed a term, whatever the order of its operands."""
    found = [term]
    for index in range(_DEEPEST_LOAD):
        if index < len(found) and found[index].op.is_pure:
            found += [arg for arg in found[index].args if arg.block is term.block]
    loads = [value for value in found if value.op is ops.LOAD]
    return min(loads, key=lambda load: alias.address(load.args[0]).base.id, default=None)
