"""Executes accesses to memory: finds where a pointer leads, and what the access promises.

A local object whose address never escapes is a region by itself, which no event sees or changes.
A constant is its initializer. All else is the one shared region.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from saphir.ir import ops
from saphir.ir.graph import ANY, Access
from saphir.ir.module import WEAK, Symbol, Variable
from saphir.ir.types import I1, I8, I64, PTR, Type
from saphir.validate.algebra import add, below, cast, equal, integer, operation, split
from saphir.validate.memory import (
    MEMORY,
    Reader,
    from_bits,
    join,
    overlap,
    part,
    size_of,
    store,
    to_bits,
)
from saphir.validate.state import State
from saphir.validate.terms import (
    FALSE,
    TRUE,
    Cases,
    Term,
    cases,
    choice,
    constant,
    node,
    select,
    unknown,
)
from saphir.validate.trace import EPOCH, Object, Promise, Touch, Trace

# Keys of a `State`, beside SSA values and the roots of private regions.
SHARED, NOW, ERA = "shared", "epoch", "era"

_LARGEST_TABLE = 128  # In bytes. At an unknown offset, a larger constant is any function of that.


class Regions:
    def __init__(self, trace: Trace, shared: set[Term], is_pic: bool) -> None:
        """`shared` has the local objects that are taken to escape."""
        self._trace, self._shared, self._is_pic = trace, shared, is_pic
        self._reader = Reader()
        self._constants = trace.constants

    def start(self) -> State:
        state = State(TRUE, {})
        state[NOW] = constant(EPOCH, 0)
        self.forget(state)
        return state

    def forget(self, state: State) -> None:
        """An event has just ended that may have changed anything shared."""
        state[ERA] = state[NOW]
        state[SHARED] = node("anything", MEMORY, (state[NOW],))

    def synchronize(self, state: State) -> None:
        """Other threads' writes arrive, even those through a `restrict` pointer."""
        for root in [*self._trace.restricted, *self._trace.allocations]:
            if (SHARED, root) in state.entries:
                state[SHARED, root] = state[SHARED]

    def promise(self, state: State, condition: Term, where: Term = TRUE) -> None:
        if condition is not TRUE and where is not FALSE:
            self._trace.promises.append(Promise(state.guard & where, state[NOW], condition))

    # Objects.

    def symbol(self, symbol: Symbol) -> Term:
        owner = symbol if symbol.linkage == WEAK else symbol.resolve()
        root = unknown(f"@{owner.name}", PTR)
        size, align = (owner.size, owner.align) if isinstance(owner, Variable) else (0, 1)
        if owner.linkage == WEAK:  # It may be null, or another's second name.
            self._trace.is_loose = True
        else:
            self._trace.objects[root] = Object(size or None, align, False)
        if isinstance(owner, Variable) and owner.readonly and owner.aliasee is None:
            self._trace.constants[root] = owner
            self._trace.is_loose |= not self._is_final(owner)
        return root

    def allocate(self, state: State, root: Term, size: int, align: int, is_zeroed: bool) -> None:
        self._trace.objects[root] = Object(size, align, True)
        if root not in self._shared and root not in state.entries:
            junk = node("anything", MEMORY, (constant(EPOCH, 0),))
            state[root] = node("zeros", MEMORY) if is_zeroed else junk

    def restrict(self, state: State, root: Term) -> None:
        """Keep a second view of memory, which only this pointer changes."""
        state[SHARED, root] = state[SHARED]

    def is_own(self, root: Term) -> bool:
        """Is this local or constant, so that the caller cannot tell what is done with it?"""
        objects = self._trace.objects
        return root in self._constants or (root in objects and objects[root].is_local)

    def escape(self, value: Term) -> None:
        if value.type.is_pointer:
            for _, case in cases(value):
                self._trace.escaped[split(case)[0]] = None

    # Accesses. Each happens only `where` a condition holds.

    def load(
        self, state: State, pointer: Term, type: Type, access: Access = ANY, where: Term = TRUE
    ) -> Term:
        found = []
        for condition, case in self._touch(state, pointer, size_of(type), False, access, where):
            root, offset = split(case)
            if root in self._constants:
                found.append((condition, self._initial(self._constants[root], offset, type)))
                continue
            address, owner = cast(I64, case), self._owner(root)
            if root in state.entries:
                found.append((condition, self._read(state[root], address, type, None)))
                continue
            bits = self._read(state[SHARED], address, integer(8 * type.size), owner)
            found.append((condition, from_bits(type, bits)))
            if (SHARED, root) in state.entries:
                kept = equal(bits, self._read(state[SHARED, root], address, bits.type, None))
                promise = Promise(state.guard & where & condition, state[NOW], kept)
                self._trace.exclusions.append((root, promise))
        return self._one_of(found, state.guard & where, type)

    def store(
        self, state: State, pointer: Term, value: Term, access: Access = ANY, where: Term = TRUE
    ) -> None:
        def write(memory: Term, address: Term, owner: Term | None, is_shared: bool) -> Term:
            if is_shared:
                self.escape(value)
            return store(memory, address, to_bits(value) if is_shared else value, owner)

        self._write(state, pointer, size_of(value.type), write, access, where)

    def fill(self, state: State, pointer: Term, byte: Term, size: Term) -> None:
        self._write(state, pointer, size, partial(_block, "fill", (size, byte)))

    def copy(self, state: State, target: Term, source: Term, size: Term, may_overlap: bool) -> None:
        if not may_overlap:
            self._promise_apart(state, target, source, size)
        before = state.fork(state.guard)
        for condition, case in self._touch(state, source, size, False, ANY, TRUE):
            memory, address = self._contents(before, case, size), cast(I64, case)
            write = partial(_block, "copy", (size, address, memory))
            self._write(state, target, size, write, ANY, condition)
            if not all(split(to)[0] in state.entries for _, to in cases(target)):
                self._escape_contents(memory, set())

    def peek(self, state: State, pointer: Term) -> Term:
        """Read a byte of a local object, with no promise. Beyond its end, that is zero."""
        root, offset = split(pointer)
        byte = self._read(self._contents(state, pointer, size_of(I8)), cast(I64, pointer), I8, None)
        return select(self._fits(root, offset, size_of(I8)), byte, constant(I8, 0))

    def _touch(
        self, state: State, pointer: Term, size: Term, writes: bool, access: Access, where: Term
    ) -> Cases:
        """Note an access, and return the cases of the pointer that are possible."""
        possible = []
        for condition, case in cases(pointer):
            guard = state.guard & where & condition
            if guard is FALSE:
                continue
            possible.append((condition, case))
            (root, offset), address = split(case), cast(I64, case)
            touch = Touch(guard, state[NOW], state[ERA], root, address, size, writes, access)
            self._trace.touches.append(touch)
            fits = FALSE if writes and root in self._constants else self._fits(root, offset, size)
            self.promise(state, fits | equal(size, constant(I64, 0)), where & condition)
        return possible

    def _fits(self, root: Term, offset: Term, size: Term) -> Term:
        room = self._trace.objects[root].size if root in self._trace.objects else None
        if room is None:
            return TRUE
        spare = operation(ops.SUB, I64, constant(I64, room), size)
        return ~below(constant(I64, room), size) & ~below(spare, offset)

    def _write(
        self,
        state: State,
        pointer: Term,
        size: Term,
        write: Callable[[Term, Term, Term | None, bool], Term],
        access: Access = ANY,
        where: Term = TRUE,
    ) -> None:
        changes: dict[object, Cases] = {}
        for condition, case in self._touch(state, pointer, size, True, access, where):
            root = split(case)[0]
            views: list[object] = [root] if root in state.entries else [SHARED, (SHARED, root)]
            for view in views:
                if view in state.entries:
                    owner = None if view is root else self._owner(root)
                    after = write(state[view], cast(I64, case), owner, view is not root)
                    changes.setdefault(view, []).append((condition & where, after))
        for view, afters in changes.items():
            untouched = TRUE
            for condition, _ in afters:
                untouched &= ~condition
            if untouched is FALSE:
                state[view] = choice(afters)
            else:
                state[view] = choice([*afters, (untouched, state[view])], state.guard)

    def _read(self, memory: Term, address: Term, type: Type, owner: Term | None) -> Term:
        value = self._reader.load(memory, address, type, owner)
        while self._reader.disguised:
            self.escape(self._reader.disguised.pop())
        return value

    def _owner(self, root: Term) -> Term | None:
        """Only accesses whose bounds are checked are sure to stay in their objects."""
        known = self._trace.objects.get(root)
        return root if known is not None and known.size is not None else None

    def _one_of(self, found: Cases, care: Term, type: Type) -> Term:
        if len(found) < 2:
            return found[0][1] if found else constant(type, 0)
        covered = FALSE
        for condition, _ in found:
            covered |= condition
        return choice(found, TRUE if covered is TRUE else care)

    def _promise_apart(self, state: State, target: Term, source: Term, size: Term) -> None:
        for here, a in cases(target):
            for there, b in cases(source):
                roots = split(a)[0], split(b)[0]
                is_private = any(root in state.entries for root in roots)
                if roots[0] is roots[1] or not (is_private or all(map(self._owner, roots))):
                    start, other = cast(I64, a), cast(I64, b)
                    apart = equal(start, other) | ~overlap(start, size, other, size)
                    self.promise(state, apart, here & there)

    def _contents(self, state: State, pointer: Term, size: Term) -> Term:
        """Return a memory that is right about `size` bytes at a pointer."""
        root, offset = split(pointer)
        if root not in self._constants:
            return state[root if root in state.entries else SHARED]
        variable, memory = self._constants[root], node("zeros", MEMORY)
        if size.kind != "const" or size.detail > 8 * _LARGEST_TABLE:
            return state[SHARED]
        for n in range(size.detail):
            byte = self._initial(variable, add(offset, n), I8)
            memory = store(memory, add(cast(I64, pointer), n), byte, None)
        return memory

    def _escape_contents(self, memory: Term, seen: set[Term]) -> None:
        if memory not in seen:
            seen.add(memory)
            if memory.kind == "store":
                self.escape(memory.args[2])
            for arg in memory.args:
                if arg.type is MEMORY:
                    self._escape_contents(arg, seen)

    # Constants.

    def _is_final(self, variable: Variable) -> bool:
        return variable.is_defined() and not variable.is_replaceable(self._is_pic)

    def _initial(self, variable: Variable, offset: Term, type: Type) -> Term:
        bits = integer(8 * type.size)
        if self._is_final(variable):
            if offset.kind == "const":
                return self._initializer(variable, offset.detail, type)
            if offset.kind == "choice":
                return choice([(c, self._initial(variable, o, type)) for c, o in cases(offset)])
            if variable.size <= _LARGEST_TABLE:
                value = constant(bits, 0)
                for start in range(variable.size - type.size + 1):
                    is_here = operation(ops.EQ, I1, offset, constant(I64, start))
                    found = self._initializer(variable, start, bits)
                    value = select(is_here, found, value)
                return from_bits(type, value)
        return from_bits(type, unknown(f"@{variable.name} {bits}", bits, (offset,)))

    def _initializer(self, variable: Variable, start: int, type: Type) -> Term:
        data = (variable.data or b"")[start : start + type.size].ljust(type.size, b"\0")
        each = [constant(I8, byte) for byte in data]
        for place, symbol, addend in variable.relocations:
            if -PTR.size < place - start < type.size:
                pointer = operation(ops.PTRADD, PTR, self.symbol(symbol), constant(I64, addend))
                if place == start and type.size == PTR.size:
                    return cast(type, pointer)
                for n in range(max(place, start), min(place + PTR.size, start + type.size)):
                    each[n - start] = part(cast(I64, pointer), n - place, 1)
        return from_bits(type, join(each))


def _block(
    kind: str, rest: tuple[Term, ...], memory: Term, address: Term, owner: Term | None, _: bool
) -> Term:
    return node(kind, MEMORY, (memory, address, *rest), owner)
