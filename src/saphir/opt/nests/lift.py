"""Turning a nest into a tree of assignments.

    t = a[i];  a[i] = t + 1;  b[i] = t + 1;    =>    a[i] = a[i] + 1;  b[i] = a[i];

Each store becomes a statement that computes its value afresh, so that it can move on its own. It
reads memory where it stands. If that would be too late, the old contents go into a variable.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.counters import entry_edge
from saphir.analysis.dependence.arrays import split_dimensions
from saphir.analysis.dependence.polynomials import Polynomial
from saphir.analysis.loops import Loop, Loops
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.opt.nests.control import Control, Level
from saphir.opt.nests.tree import Affine, Array, Nest, Node, Place, Refusal, Statement
from saphir.support.location import Location
from saphir.transform.loop_forms import outside_users

_MOST_STATEMENTS = 24


def lift(loop: Loop, loops: Loops, alias: AliasAnalysis) -> Nest:
    """Raise `Refusal` unless the loop is an affine nest. It holds only pure code and accesses."""
    entry, exits = entry_edge(loop), loop.exit_edges()
    if entry is None or len(exits) != 1 or loop.header.label is not None:
        raise Refusal("it has more than one entry or exit")
    nest = Nest(loop, entry, exits[0])
    _Lifter(nest, Control(nest, loops)).run(alias)
    return nest


class _Holder:
    """A place that holds a value just after a position, in the loops of the place's counters."""

    __slots__ = ("place", "position")

    def __init__(self, place: Place, position: int) -> None:
        self.place = place
        self.position = position


class _Lifter:
    __slots__ = ("_bodies", "_control", "_holders", "_nest", "_statements")

    def __init__(self, nest: Nest, control: Control) -> None:
        self._nest = nest
        self._control = control
        self._statements: list[Statement] = []
        self._holders: dict[Value, list[_Holder]] = {}
        self._bodies: dict[tuple[int, ...], list[Node]] = {(): nest.body}
        for level in control.levels:
            self._bodies[level.counters] = level.tree.body
            self._bodies[level.counters[:-1]].append(level.tree)

    def run(self, alias: AliasAnalysis) -> None:
        self._read_accesses(alias)
        variables: dict[Value, Place] = {}
        for level in self._control.levels:
            self._read_variables(level, variables)
        self._read_results()
        if len(self._statements) > _MOST_STATEMENTS:
            raise Refusal("it is too large")
        for statement in self._statements.copy():
            self._complete(statement)
        for body in self._bodies.values():
            body.sort(key=lambda node: node.position)

    def _hold(self, value: Value, place: Place, position: int) -> None:
        self._holders.setdefault(value, []).append(_Holder(place, position))

    def _assign(
        self, target: Place, value: Value, position: int, location: Location | None
    ) -> Statement:
        statement = Statement(target, value, position, location)
        self._statements.append(statement)
        self._bodies[target.counters].append(statement)
        return statement

    def _read_accesses(self, alias: AliasAnalysis) -> None:
        control, arrays = self._control, self._nest.arrays
        numbers: dict[Value, int] = {}
        stores = [value for value in control.positions if value.op is ops.STORE]
        for access, position in control.positions.items():
            writes = access.op is ops.STORE
            if not writes and access.op is not ops.LOAD:
                continue
            counters = control.homes[access].counters
            address = self._affine(access.args[0], counters)
            if address is None or address.base is None:
                # A load that nothing in the nest can change is a step like any other.
                if writes or any(alias.may_ever_reuse(store, access) for store in stores):
                    raise Refusal("an address is not an affine function of the counters")
                continue
            if address.base not in numbers:
                numbers[address.base] = len(arrays)
                arrays.append(Array(address.base))
            value = control.indices.resolve(access.args[1]) if writes else access
            place = Place(numbers[address.base], address.offset, value.type, writes, counters)
            place.access = access.aux
            arrays[place.array].accesses.append(access)
            arrays[place.array].places.append(place)
            self._hold(value, place, position)
            if writes:
                self._assign(place, value, position, access.location)
        for array in arrays:
            is_written = any(place.writes for place in array.places)
            if is_written and not split_dimensions(array.places, self._nest.assumptions):
                raise Refusal("the strides of an array do not form dimensions")

    def _read_variables(self, level: Level, variables: dict[Value, Place]) -> None:
        tree, outer = level.tree, level.counters[:-1]
        for index, (param, (first, following)) in enumerate(level.carried.items(), 1):
            is_own = self._control.is_within(following, level)
            around = level.parent.carried.get(first) if level.parent is not None else None
            if is_own and around is not None and around[1] is following:
                place = variables[first]  # One sum through the whole nest is one variable.
            else:
                place = self._nest.new_variable(param.type, outer)
                self._assign(place, first, tree.position - index, tree.location)
            variables[param] = place
            self._hold(param, place.again(False, level.counters), tree.position)
            if is_own:
                self._hold(following, place.again(False, outer), level.end)
            target = place.again(True, level.counters)
            self._assign(target, following, level.end - index, following.location or tree.location)

    def _read_results(self) -> None:
        nest, root = self._nest, self._control.levels[0]
        for block in nest.loop.blocks():
            for value in (*block.params, *block.instructions()):
                if outside_users(nest.loop, value):
                    nest.results[value] = place = nest.new_variable(value.type, ())
                    resolved = self._control.indices.resolve(value)
                    self._assign(place, resolved, root.end + 1, root.tree.location)

    def _affine(self, value: Value, counters: tuple[int, ...]) -> Affine | None:
        """Describe a value in some loops. The counters of others have their last values."""
        affine = self._control.indices.of(value)
        if affine is None:
            return None
        offset: Polynomial = affine.offset
        while ended := [counter for counter in offset.counters() if counter not in counters]:
            offset = offset.substitute(ended[-1], self._nest.assumptions.ranges[ended[-1]].upper)
        return Affine(affine.base, offset)

    def _complete(self, statement: Statement) -> None:
        """Find the steps that compute a statement's value, back to what it can read."""
        control, counters = self._control, statement.target.counters
        seen = set()
        work = [statement.value]
        while work:
            value = work.pop()
            if value in seen or self._nest.loop.is_invariant(value):
                continue
            seen.add(value)
            if value not in control.homes:
                raise Refusal("it has branches other than those of its loops")
            is_inside = control.homes[value].tree.counter in counters
            is_counter = value.op is ops.PARAM and control.indices.known[value] is not None
            place = None if is_counter else self._reader(value, statement)
            if place is not None:
                statement.reads[value] = place
            elif is_counter or not is_inside:
                index = self._affine(value, counters)
                if index is None:
                    raise Refusal("a value of a loop's last iteration is used after that loop")
                statement.indices[value] = index
            else:
                statement.steps.append(value)
                work += [control.indices.resolve(arg) for arg in value.args]
        statement.steps.sort(key=lambda step: control.positions[step])
        statement.is_reduction = self._is_reduction(statement)
        source = statement.reads.get(statement.value)
        is_variable = self._nest.is_variable(statement.target)
        if is_variable and source is not None and source.array == statement.target.array:
            self._bodies[counters].remove(statement)

    def _reader(self, value: Value, statement: Statement) -> Place | None:
        """Return where a statement can read a value, or None if it must compute it."""
        counters = statement.target.counters
        holders = [
            holder
            for holder in self._holders.get(value, ())
            if holder.position < statement.position
            and counters[: len(holder.place.counters)] == holder.place.counters
        ]
        for holder in holders:
            if not self._is_overwritten(holder, statement):
                return holder.place.again(False, counters)
        sources = [holder for holder in holders if not holder.place.writes]
        if not sources:
            return None
        if value in self._control.guarded:
            raise Refusal("a triangular loop overwrites what was loaded for it")
        source = sources[0]
        variable = self._nest.new_variable(value.type, source.place.counters)
        copy = self._assign(variable, value, source.position, value.location)
        copy.reads[value] = source.place.again(False, variable.counters)
        self._hold(value, variable, source.position)
        return variable.again(False, counters)

    def _is_overwritten(self, holder: _Holder, reader: Statement) -> bool:
        place, counters = holder.place, reader.target.counters
        end = reader.position
        if len(counters) > len(place.counters):
            end = self._control.levels[counters[len(place.counters)]].end
        return any(
            not any(vector)
            for other in self._statements
            if holder.position < other.position < end
            for vector in self._nest.dependences.between(place, other.target)
        )

    def _is_reduction(self, statement: Statement) -> bool:
        value, array = statement.value, statement.target.array
        if not ops.may_regroup(value.op, value.flags) or value not in statement.steps:
            return False
        resolve = self._control.indices.resolve
        own = [read for read, place in statement.reads.items() if place.array == array]
        users = [step for step in statement.steps for arg in step.args if resolve(arg) in own]
        return users == [value] and self._nest.is_variable(statement.target)
