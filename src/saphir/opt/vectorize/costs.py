"""Prices, in simple instructions: of the scalar loop, and of what recipes emit in a rehearsal."""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.analysis.sums import Sum
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value, const
from saphir.ir.module import Function
from saphir.ir.types import I1, I32, I64, Signature, Type
from saphir.opt import vector_math
from saphir.opt.vectorize import nodes
from saphir.opt.vectorize.legality import Candidate
from saphir.opt.vectorize.nodes import Node, Refusal, describe
from saphir.opt.vectorize.recipes import Recipe, recipes_for
from saphir.opt.vectorize.shape import call_refusal
from saphir.opt.vectorize.workshop import Workshop

LOOP_OVERHEAD = 2  # The increment and the branch.
_BRANCH = 2  # With its share of wrong predictions.
_SPILL = 2
_FLOAT_LATENCY = 10  # The instructions that could have run while one sum waits for the last.
# These keep few units busy, whereas the scalar code that they stand for keeps all of them busy.
_ONE_LANE_AT_A_TIME = frozenset([ops.INSERT, ops.EXTRACT, ops.GATHER, ops.SCATTER])
_ONE_LANE_FACTOR = 2
_SLOW_SCALARS = {ops.FDIV: 5, ops.FSQRT: 6, ops.CALL: 40}
_SLOW_SCALARS |= dict.fromkeys((ops.SDIV, ops.UDIV, ops.SREM, ops.UREM), 5)
_FREE_SCALARS = nodes.RESIZING | {ops.PARAM, ops.PTRADD, ops.JUMP, ops.PTRTOINT, ops.INTTOPTR}


def scalar_cost(candidate: Candidate) -> float:
    """Price one iteration, in which each branch is taken half the time."""
    shape = candidate.shape
    total = 0.0
    for value in shape.positions:
        block, op = value.block, value.op
        assert block is not None
        if op.is_terminator:
            cost = _BRANCH * (len(shape.edges_on(block)) - 1) + any(
                e in shape.early for e in block.succs
            )
        else:
            is_free = op in _FREE_SCALARS or shape.induction(value) is not None
            cost = 0 if is_free else _SLOW_SCALARS.get(op, 1)
        total += cost * shape.ways[block].bit_count() / shape.all_ways.bit_count()
    return total + LOOP_OVERHEAD - 1


def scalar_wait(candidate: Candidate) -> int:
    """Price the time for which an iteration waits for a float from the one before."""
    inner, kinds = candidate.shape.inner, (nodes.REDUCTION, nodes.SCAN)
    if inner is None:
        types = [root.type for root in candidate.roots if root.kind in kinds]
    else:
        types = [param.type for param in inner.loop.header.params]
    return _FLOAT_LATENCY if any(type.is_float for type in types) else 0


class Rehearsal(Workshop):
    """Emits into a function of its own, with stand-ins for the values of the real one.

    `recipes` are the cheapest for each node, and `cost` is their price for one vector. `registers`
    is the most that they occupy at once, and `carried_registers` go round the loop.
    """

    __slots__ = ("_priced", "carried_registers", "cost", "recipes", "registers")

    def __init__(
        self, candidate: Candidate, lanes: int, direction: int, analyses: Analyses
    ) -> None:
        setup = Builder(Function("", Signature(())).new_entry())
        super().__init__(setup, setup.block.add_param(I64), lanes, direction, analyses)
        self.starts = {variable: self._stand_in(variable.type) for variable in candidate.variables}
        self.recipes: list[Recipe] = []
        self.cost = self.registers = self.carried_registers = 0
        self._priced: list[Value] = []

    def _stand_in(self, type: Type) -> Value:
        return self.setup.block.add_param(type)

    def expand(self, sum: Sum) -> Value:
        return self._stand_in(sum.type) if sum.terms else const(sum.type, sum.constant)

    def outer(self, value: Value) -> Value:
        return value if value.op is ops.CONST else self._stand_in(value.type)

    def call(self, call: Value, args: list[Value]) -> Value:
        cost = vector_math.call_cost(call, args[0].type, self.analyses)
        if cost is None:
            raise Refusal(call_refusal(call))
        return self.body.emit(ops.CALL, args[0].type, args, cost)

    def run(self, order: list[Node], is_masked: bool = False, is_head: bool = False) -> Rehearsal:
        if is_masked:
            self.active, self.is_head = self.header.add_param(self.type_of(I1)), is_head
        for node in order:
            self._choose(node)
        finish = Builder(self.setup.function.new_block())
        latest = {key: values[2] for key, values in self.carried.items()}
        for recipe in self.recipes:
            recipe.finish(self, finish, latest)
            self._price(_take(finish.block, None), recipe.node)
            finish.move_to_end(finish.function.new_block())
        self._count_registers(list(latest.values()))
        self.cost += _SPILL * max(self.registers + 2 - self.analyses.target.vector_registers, 0)
        self.setup.function.discard_body()
        return self

    def _choose(self, node: Node) -> None:
        best: tuple[int, Recipe, Value | None, list[Value], dict[object, Value]] | None = None
        refusal = None
        loaded = self.loaded
        for recipe in recipes_for(node):
            block = self.body.block
            marks = (self.setup.block.last, block.last)
            self.loaded = loaded.copy()
            try:
                result = recipe.emit(self)
                self._price(_take(self.setup.block, marks[0]), node)
                emitted = _take(block, marks[1])
                if recipe.weaves_in_memory(self):  # Each register takes about two instructions.
                    cost = 2 * self._price([v for v in emitted if v.op is not ops.SHUFFLE], node)
                else:
                    cost = self._price(emitted, node)
            except Refusal as error:
                refusal = str(error)
                continue
            if best is None or cost <= best[0]:
                best = (cost, recipe, result, emitted, self.loaded)
        if best is None:
            raise Refusal(refusal)
        cost, recipe, result, emitted, self.loaded = best
        self.cost += cost
        self.recipes.append(recipe)
        self._priced += emitted
        if result is not None:
            self.vectors[node] = result

    def _price(self, values: list[Value], node: Node) -> int:
        total = 0
        for value in values:
            cost = _cost_of(value, self.analyses)
            if cost is None:
                what = value.op.name.replace("_", " ")
                lane = (value.args[-1] if value.op.writes else value).type.element
                raise Refusal(
                    f"{describe(node.origin)} needs a vector {what} of {lane}, "
                    "which the target lacks"
                )
            total += cost
        return total

    def _count_registers(self, carried: list[Value]) -> None:
        width = self.analyses.target.vector_bytes

        def registers(value: Value) -> int:
            return -(-value.type.size // width) if value.type.is_vector else 0

        live = set(carried)
        count = self.carried_registers = sum([registers(value) for value in live])
        for value in reversed(self._priced):
            if value in live:
                live.remove(value)
                count -= registers(value)
            for arg in value.args:
                if arg not in live and arg.block is not None and arg.block is not self.setup.block:
                    live.add(arg)
                    count += registers(arg)
            self.registers = max(self.registers, count)


def _take(block: Block, mark: Value | None) -> list[Value]:
    """List what has been emitted behind a mark."""
    values = []
    value = block.first if mark is None else mark.next
    while value is not None:
        values.append(value)
        value = value.next
    return values


def _cost_of(value: Value, analyses: Analyses) -> int | None:
    op, aux = value.op, value.aux
    if op is ops.CALL:
        return int(aux)
    if not value.type.is_vector and not any(arg.type.is_vector for arg in value.args):
        is_address = op is ops.PTRADD or (
            value.type in (I32, I64) and op in (ops.SHL, ops.MUL, ops.SEXT)
        )
        return 0 if is_address or op is ops.SLOT else 1
    operand = value.args[-1]
    if op is ops.GATHER:
        operand = value.args[2]
    elif op is ops.SCATTER:
        aux = value.args[2].type
    elif op in (ops.LOAD, ops.PAGE_LOAD, ops.MASKED_LOAD):
        operand = value
    elif op in (ops.SHL, ops.LSHR, ops.ASHR, ops.ROTL):
        aux = operand.op is not ops.CONST and operand.op is not ops.SPLAT
    result = operand.type if op.writes else value.type
    cost = analyses.target.vector_cost(op, result, operand.type, aux)
    return cost and cost * (_ONE_LANE_FACTOR if op in _ONE_LANE_AT_A_TIME else 1)
