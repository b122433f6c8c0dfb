"""What the optimizer's analyses found, as tables. The page makes a link of each name in them."""

from __future__ import annotations

from copy import copy
from itertools import islice
from typing import TYPE_CHECKING

from saphir.analysis.dependence.distances import Dependences
from saphir.analysis.manager import Analyses
from saphir.analysis.nested_recurrences import nested_recurrence
from saphir.analysis.scev import Evolution
from saphir.analysis.trip_count import trip_count
from saphir.ir import ops
from saphir.ir.graph import Block, Value
from saphir.ir.module import Function
from saphir.ir.spelling import spell_scalar
from saphir.opt.nests.order import dependences_among
from saphir.support.location import Location
from saphir.transform.loop_forms import loop_location

if TYPE_CHECKING:
    from collections.abc import Callable, Iterable, Iterator

    from saphir.opt.nests.tree import Nest
    from saphir.opt.pre.anticipated import Anticipated
    from saphir.opt.pre.available import Available
    from saphir.opt.pre.numbers import Number, Numbers
    from saphir.opt.vectorize.legality import Candidate
    from saphir.opt.vectorize.streams import Stream

# A row is a location and cells. A cell is text, or an amount and its limit, which make a bar.
Cell = str | tuple[int, int]
Row = tuple[Location | None, list[Cell]]

_LONGEST_LIST = 12
_DEEPEST_OPERAND = 3
_MOST_PAIRS = 200  # For each loop.


def listed(items: Iterable[object], separator: str = " ") -> str:
    texts = [str(item) for item in islice(items, _LONGEST_LIST + 1)]
    return separator.join(texts[:_LONGEST_LIST] + ["…"] * (len(texts) > _LONGEST_LIST))


class Variable:
    """A promoted slot. Its φs are the parameters with ids below `end`, and above the last one's."""

    def __init__(self, slot: Value, stores: list[Block], readers: list[Block], end: int) -> None:
        self.slot = slot
        self.stores = stores
        self.readers = readers
        self.end = end


def phis(function: Function, variables: list[Variable], start: int) -> Iterator[Row]:
    params = {param.id: param for block in function.blocks for param in block.params}
    for variable in variables:
        made = [params[id] for id in range(start, variable.end) if id in params]
        start, location = variable.end, variable.slot.location
        if made:
            placed = listed([f"{param} in {param.block}" for param in made], "\n")
            name = f"{_name_at(location)} {variable.slot}".strip()
            yield location, [name, listed(variable.stores), listed(variable.readers), placed]


def _name_at(location: Location | None) -> str:
    """The IR has no names, but a C variable's slot is located at its name."""
    line = None if location is None else location.source.line_at(location.offset)
    if location is None or line is None:
        return ""
    rest = line[location.resolve()[2] - 1 :]
    return rest[: next((i for i, c in enumerate(rest) if not (c.isalnum() or c == "_")), len(rest))]


def sets(
    analyses: Analyses,
    numbers: Numbers,
    available: Available,
    anticipated: dict[Block, Anticipated],
) -> Iterator[Row]:
    idom = analyses.dominators().idom

    def leaders(block: Block) -> Iterator[str]:
        above: Block | None = block
        while above is not None:
            for value in reversed(numbers.instructions[above]):
                number = numbers.of(value)
                if number.operands and available.at_exit(number, block) is value:
                    yield f"{value} = {_expression(number, block, available.at_exit)}"
            above = idom[above.id]

    for block in analyses.order():
        wanted = (_expression(number, block, available.at_entry) for number in anticipated[block])
        cells: list[Cell] = [repr(block), listed(wanted, "\n"), listed(leaders(block), "\n")]
        yield block.terminator.location, cells


def _expression(
    number: Number, block: Block, leader_of: Callable[[Number, Block], Value | None], depth: int = 0
) -> str:
    """Spell an operation, with the name of each operand that has one there."""
    leader = leader_of(number, block)
    if not number.operands or (depth and leader is not None):
        return _operand(leader or number.model)
    if depth == _DEEPEST_OPERAND:
        return "…"
    operands = [_expression(operand, block, leader_of, depth + 1) for operand in number.operands]
    return f"{number.model.op}({', '.join(operands)})"


def _operand(value: Value) -> str:
    if value.op is not ops.CONST:
        return repr(value)
    return f"{value.type} constant" if value.type.is_vector else spell_scalar(value.type, value.aux)


def recurrences(analyses: Analyses) -> Iterator[Row]:
    for loop in analyses.loops().all:
        evolution, name = Evolution(loop, analyses), repr(loop.header)
        for exit in loop.exit_edges():
            count = trip_count(evolution, exit)
            if count is not None:
                text = f"taken in iteration {count.last}"
                text += "".join([f", if {small} ≤ {large}" for small, large in count.provisos])
                yield exit.source.terminator.location, [name, f"exit to {exit.target}", text]
        for block in loop.own_blocks:
            for value in [*block.params, *block.instructions()]:
                own = evolution.polynomial(value)
                if own is not None and not own.is_invariant():
                    nested = nested_recurrence(value, loop, analyses) if loop.parent else None
                    text = repr(nested or own) + ", until it wraps" * bool(own.horizons)
                    yield value.location or loop_location(loop), [name, repr(value), text]


def stream_dependences(candidate: Candidate, pairs: list[tuple[Stream, Stream]]) -> Iterator[Row]:
    loop = candidate.shape.loop
    if not pairs:
        yield loop_location(loop), [repr(loop.header), "", "", "no two accesses may conflict"]
    for first, second in pairs[:_MOST_PAIRS]:
        cells: list[Cell] = [repr(loop.header), _access(first), _access(second)]
        yield second.access.location, [*cells, _distance(first, second)]


def _access(stream: Stream) -> str:
    address = stream.access.args[0]
    where = "an index that varies" if stream.terms else f"{{{stream.base}, +, {stream.step}}}"
    return f"{stream.access.op} {address}\n{where}"


def _distance(first: Stream, second: Stream) -> str:
    distance, stride = first.distance_to(second), first.stride
    if distance is None or stride is None:
        return "not known until run time"
    if distance == 0:
        return "the same place, in " + ("the same iteration" if stride else "every iteration")
    if stride == 0 or distance % stride:
        return f"{abs(distance)} bytes apart"
    count = abs(distance // stride)
    follower = "first" if distance // stride > 0 else "second"
    return f"the {follower} reaches the other's place {count} iteration{'s' * (count > 1)} later"


def nest_dependences(nest: Nest) -> Iterator[Row]:
    nest = copy(nest)
    nest.dependences = Dependences(nest.assumptions.ranges)  # Questions use up the pass's budget.
    statements = [statement for node in nest.body for statement in node.statements()]
    seen = set()
    for found in dependences_among(nest, statements)[:_MOST_PAIRS]:
        kind = "flow" if found.is_flow else "output" if found.source_writes else "anti"
        vector = f"({', '.join(map(str, found.distances.values()))})"
        cells = (repr(nest.loop.header), _line(found.source.location), _line(found.sink.location))
        if (*cells, kind, vector) not in seen:
            seen.add((*cells, kind, vector))
            yield found.sink.location, [*cells, kind, vector]


def _line(location: Location | None) -> str:
    return "an assignment" if location is None else f"line {location.resolve()[1]}"
