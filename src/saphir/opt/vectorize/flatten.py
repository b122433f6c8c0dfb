"""If-conversion of a whole iteration into nodes (Allen, Kennedy, Porterfield and Warren,
"Conversion of Control Dependence to Data Dependence", 1983).

Each block gets the mask of the lanes that would run it. Arithmetic runs in all lanes, a join
selects by the masks of its edges, and only what could trap or be seen keeps its mask.
"""

from __future__ import annotations

from saphir.analysis.alias import AliasAnalysis
from saphir.analysis.scev import Recurrence
from saphir.ir import ops
from saphir.ir.graph import Block, Edge, Value
from saphir.ir.types import I1, I8, I64
from saphir.opt.vectorize import nodes
from saphir.opt.vectorize.inner_loop import InnerLoop
from saphir.opt.vectorize.memory import Memory
from saphir.opt.vectorize.nodes import ALWAYS, NEVER, Node, Refusal, describe, lane_of
from saphir.opt.vectorize.shape import Shape
from saphir.opt.vectorize.streams import Stream, find_streams


class Flattener:
    """`carried` has a placeholder for each parameter of the header that is no induction."""

    __slots__ = (
        "_masks",
        "_nodes",
        "_shape",
        "_shared",
        "_streams",
        "carried",
        "enter",
        "exits",
        "memory",
    )

    def __init__(self, shape: Shape, alias: AliasAnalysis) -> None:
        self._shape = shape
        self._streams = find_streams(shape)
        self.memory = Memory(shape, list(self._streams.values()), alias)
        self._nodes: dict[Value, Node] = {}
        self._shared: dict[tuple[object, ...], Node] = {}
        self._masks: dict[int, Node] = {shape.all_ways: ALWAYS, 0: NEVER}
        self.carried: dict[Value, Node] = {}
        self.exits: list[Node] = []
        self.enter = Node(nodes.ENTER, I1, [], shape.loop.header.terminator)
        for block in shape.blocks:
            if shape.inner is not None and block is shape.inner.loop.header:
                self.enter.origin = block.params[0]
                self.memory.forget()
                self._flatten(block)
                self.memory.forget()
            else:
                self._flatten(block)

    def node(self, value: Value) -> Node:
        if value not in self._nodes:
            if value.type is I1 and value.op is ops.CONST:
                return nodes.constant(I1, value.aux)
            if value.type is I1:
                # Masks have no constant form in registers, so a truth value enters as a number.
                byte = nodes.invariant(value, I8).bound(0, 1)
                self._nodes[value] = nodes.binary(ops.NE, byte, 0, value)
            else:
                self._nodes[value] = nodes.invariant(value)
        return self._nodes[value]

    def join(self, edges: list[Edge], param: Value) -> Node:
        """Select the argument of whichever edge each lane takes."""
        ways: dict[Value, list[Edge]] = {}
        for edge in edges:
            ways.setdefault(edge.args[param.aux], []).append(edge)
        commonest, *others = sorted(ways, key=lambda arg: -len(ways[arg]))
        result = self.node(commonest)
        for arg in others:
            result = nodes.select(self._mask_of(ways[arg]), self.node(arg), result, param)
        return result

    def repeat(self, inner: InnerLoop, roots: list[Node]) -> Node:
        """Close the inner loop over those of its parameters that the roots need."""
        terminator = inner.loop.header.terminator
        repeat = Node(nodes.REPEAT, I1, [], terminator, inner.last)
        while True:
            live = nodes.walk([*roots, repeat])
            unclosed = [n for n in live if n.kind == nodes.PHI and n not in repeat.args[::2]]
            if not unclosed:
                return repeat
            for phi in unclosed:
                if phi.type is I1:
                    raise Refusal("its inner loop hands on a truth value")
                repeat.args += [phi, self.node(inner.loop.back_edges[0].args[phi.origin.aux])]

    def _mask_of(self, edges: list[Edge]) -> Node:
        ways, mask = 0, NEVER
        for edge in edges:
            ways |= self._shape.ways[edge]
            mask = self._masks.setdefault(
                ways, nodes.either(mask, self._masks[self._shape.ways[edge]])
            )
        return mask

    def _flatten(self, block: Block) -> None:
        shape = self._shape
        is_header = block is shape.loop.header
        mask = ALWAYS if is_header else self._mask_of(shape.edges_into(block))
        for value in (*block.params, *block.instructions()[:-1]):
            recurrence = shape.induction(value)
            if recurrence is not None:
                self._nodes[value] = self._induction(value, recurrence)
            elif value.op is ops.LOAD or value.op is ops.STORE:
                self._access(self._streams[value], shape.ways[block], mask)
            elif value.op is not ops.PARAM:
                self._nodes[value] = self._compute(value, mask)
            elif is_header:
                node = Node(nodes.CARRIED, lane_of(value.type), [], value)
                self._nodes[value] = self.carried[value] = node
            elif shape.inner is not None and block is shape.inner.loop.header:
                start = self.join(shape.edges_into(block), value)
                self._nodes[value] = Node(nodes.PHI, start.type, [self.enter, start], value)
            else:
                self._nodes[value] = self.join(shape.edges_into(block), value)

        inner = shape.edges_on(block)
        for edge in block.succs:
            if edge in shape.early:
                leaving = nodes.both(mask, self._condition(edge))
                self.exits.append(Node(nodes.EXIT, I1, [leaving], block.terminator))
            elif edge in inner and shape.ways[edge] not in self._masks:
                self._masks[shape.ways[edge]] = nodes.both(mask, self._condition(edge))

    def _condition(self, edge: Edge) -> Node:
        terminator = edge.source.terminator
        tested, index = self.node(terminator.args[0]), edge.source.succs.index(edge)
        if terminator.op is ops.BRANCH:
            return nodes.negation(tested) if index else tested
        if index:
            return nodes.binary(ops.EQ, tested, terminator.aux[index - 1], terminator)
        matches = NEVER
        for case in terminator.aux:
            matches = nodes.either(matches, nodes.binary(ops.EQ, tested, case, terminator))
        return nodes.negation(matches)

    def _induction(self, value: Value, recurrence: Recurrence) -> Node:
        node = Node(nodes.INDUCTION, lane_of(value.type), [], value, recurrence)
        base, step, last = recurrence.base, recurrence.step, self._shape.last
        if last is None or base.terms or step.terms or last.terms:
            return node
        ends = (base.constant, base.constant + step.constant * (last.constant & I64.mask))
        return node.bound(min(ends), max(ends))

    def _access(self, stream: Stream, ways: int, mask: Node) -> None:
        index = [self._index(stream)] if stream.terms else []
        if stream.is_store():
            self.memory.store(stream, ways, mask, self.node(stream.access.args[1]), index)
        else:
            self._nodes[stream.access] = self.memory.load(stream, ways, mask, index)

    def _index(self, stream: Stream) -> Node:
        factors = [*stream.terms.values(), stream.step.constant]
        divides = [scale for scale in (8, 4, 2) if all(n % scale == 0 for n in factors)]
        scale = stream.scale = divides[0] if divides and not stream.step.terms else 1
        origin = stream.access
        addends = []
        for term, coefficient in stream.terms.items():
            node, factor = self.node(term), coefficient // scale
            addends.append(node if factor == 1 else nodes.binary(ops.MUL, node, factor, origin))
        if not stream.step.is_zero():
            zero = stream.step.scaled(0)
            step = stream.step if scale == 1 else zero.offset(stream.step.constant // scale)
            addends.append(self._induction(origin.args[0], Recurrence(zero, step)))
        index = addends[0]
        for addend in addends[1:]:
            index = nodes.binary(ops.ADD, index, addend, origin)
        if index.fits(33, True):
            stream.reach = (index.low * scale, index.high * scale)
        return index

    def _compute(self, value: Value, mask: Node) -> Node:
        op, type, flags = value.op, lane_of(value.type), value.flags & ops.LICENCES
        if op is ops.CALL:
            return Node(nodes.CALL, type, [self.node(arg) for arg in value.args[1:]], value)
        args = [self.node(arg) for arg in value.args]
        if op is ops.PTRTOINT or op is ops.INTTOPTR:
            return args[0]
        if op is ops.SELECT:
            return nodes.select(args[0], args[1], args[2], value)
        if op is ops.TRUNC and args[0].does(*nodes.ORDERED):
            return _truncate_extreme(args[0], value)

        # What is undefined for some operands gets harmless ones in the lanes that would skip it.
        if op.can_trap and args[1].number() in (None, 0, -1):
            if self._shape.early:
                raise Refusal(f"{describe(value)} could trap if it ran ahead of an early exit")
            args[1] = nodes.select(mask, args[1], nodes.constant(type, 1), value)
        elif value.flags & ops.IN_RANGE and not self._shape.early:
            if op.shape == "convert":
                args[0] = nodes.select(mask, args[0], nodes.constant(args[0].type, 0), value)
            if op.shape == "convert" or mask is ALWAYS:
                flags |= ops.IN_RANGE
        key = (op, type, flags, *args)
        if key not in self._shared:
            op = ops.ADD if op is ops.PTRADD else op
            self._shared[key] = nodes.compute(op, type, args, value, flags)
        return self._shared[key]


def _truncate_extreme(extreme: Node, value: Value) -> Node:
    """Take the minimum or maximum of narrow values as such, so that it may be a reduction."""
    for signed in (True, False):
        if all(arg.fits(value.type.bits, signed) for arg in extreme.args) and value.type is not I1:
            op = extreme.op if signed else nodes.UNSIGNED.get(extreme.op, extreme.op)
            a, b = [nodes.resize(arg, value.type, signed) for arg in extreme.args]
            return nodes.binary(op, a, b, value)
    return nodes.compute(ops.TRUNC, value.type, [extreme], value)
