"""The `asm` statement."""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.frontend.c.lowering import expressions, memory, queries, statements
from saphir.frontend.c.lowering.memory import Place
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.types import INTEGERS, qualify
from saphir.ir.assembly import Assembly, is_argument, is_memory, is_result
from saphir.ir.graph import Value, const
from saphir.ir.types import I32


def assembly(f: Lowering, node: tree.InlineAssembly) -> None:
    builder = f.builder
    args: list[Value] = []
    outputs: list[Place] = []
    for constraint, expr in node.operands:
        if is_memory(constraint):
            args.append(expressions.place(f, expr).address)
        elif is_result(constraint) or not expr.type.is_value:
            place = _as_value(expressions.place(f, expr))
            outputs += [place] * is_result(constraint)
            if is_argument(constraint):
                args.append(memory.read(f, place))
        else:
            number = queries.known_number(f, expr)  # "i" needs it folded at any level.
            args.append(
                expressions.value(f, expr) if number is None else const(expr.type.ir, number)
            )
    builder.location = node.token
    constraints = tuple([constraint for constraint, _ in node.operands])
    code = Assembly(
        node.template, constraints, tuple(node.clobbers), node.is_volatile, len(node.jumps)
    )
    types = [place.type.ir for place in outputs] + [I32] * bool(node.jumps)
    results = builder.asm(code, args, tuple(types))
    for place, result in zip(outputs, results, strict=False):
        memory.write(f, place, result)
    if node.jumps:
        onward, exits = f.function.new_block(), [f.function.new_block() for _ in node.jumps]
        builder.switch(results[-1], onward, list(enumerate(exits, 1)))
        for block, jump in zip(exits, node.jumps, strict=True):
            f.start(block)
            statements.statement(f, jump)
        f.start(onward)


def _as_value(place: Place) -> Place:
    """A small record goes into a register as an integer."""
    type = place.type
    if type.is_value:
        return place
    return Place(place.address, qualify(INTEGERS[type.size, False], type.qualifiers), True)
