"""Switch conversion: cases that only pick constants look them up instead.

    switch i32 %x, default: other,          switch i32 %x, default: other, 0: look, 1: look, 2: look
      0: join(31), 1: join(28),     =>    look:
      2: join(31)                           %days = load i8 @table + %x
                                            jump join(zext %days)

The switch stays, with those cases all going one way, so that clean-up or switch lowering makes a
range check or a bit test of it. Constants in arithmetic progression need no table. Others are
stored as narrow as they fit, and addresses are relocated data, so the code stays
position-independent. See Sayle, "A Superoptimizer Analysis of Multiway Branch Code Generation",
2008.
"""

from __future__ import annotations

from saphir.analysis.manager import Analyses
from saphir.analysis.state_variables import feeds_switch
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Edge, Value, const
from saphir.ir.module import INTERNAL, Function, Label, Module, Variable
from saphir.ir.types import I8, I16, I32, I64, Type
from saphir.opt.clean_cfg import clean_cfg
from saphir.transform.unreachable import remove_unreachable_blocks

_FEWEST_CASES = 3
_MOST_OTHER_CASES = 2  # With more, the switch still needs a jump table.
_MOST_TABLES = 4
_ENTRIES_PER_CASE = 8
_SMALL_TABLE = 128  # Up to this many entries, a table may be as sparse as it likes.


def convert_switches(function: Function, analyses: Analyses) -> bool:
    changed = False
    for block in analyses.order():
        if block.terminator.op is ops.SWITCH and len(block.succs) > _FEWEST_CASES:
            changed |= _convert(block, analyses)
    if changed:
        analyses.invalidate()
        remove_unreachable_blocks(function, analyses)
        clean_cfg(function, analyses)
    return changed


def _convert(block: Block, analyses: Analyses) -> bool:
    switch, diagnostics = block.terminator, analyses.context.diagnostics
    type = switch.args[0].type
    cases = {
        type.signed(case): edge for case, edge in zip(switch.aux, block.succs[1:], strict=True)
    }
    join, rows = _largest_group(cases)
    if len(rows) < _FEWEST_CASES or len(cases) - len(rows) > _MOST_OTHER_CASES or type.bits > 64:
        return False
    first = next(iter(rows.values()))
    varying = [i for i, arg in enumerate(first) if any(row[i] is not arg for row in rows.values())]
    if not varying:
        return False
    low, high = min(rows), max(rows)
    refusal = _refusal(join, list(rows.values()), varying, high - low + 1)
    if refusal:
        diagnostics.missed("switch-tables", f"no lookup table: {refusal}", switch.location)
        return False
    if not analyses.allows(switch):
        return False

    goal, fallback = _destination(block.succs[0])
    if goal is join and all(
        _is_storable(arg) if index in varying else arg is first[index]
        for index, arg in enumerate(fallback)
    ):
        rows |= {case: fallback for case in range(low, high) if case not in cases}
    lookup = Builder(block.function.new_block())
    lookup.location = switch.location
    index = lookup.resize(lookup.binary_const(ops.SUB, switch.args[0], low), I64, signed=False)
    args = first.copy()
    for position in varying:
        column = {case - low: row[position] for case, row in rows.items()}
        args[position] = _look_up(lookup, index, column, analyses.module)
    if join is None:
        lookup.ret(args)
    else:
        lookup.jump(join, args)
    _redirect(block, cases, list(rows), lookup.block)
    diagnostics.optimized("switch-tables", f"looked up {len(rows)} cases", switch.location)
    diagnostics.count("switch-tables", "switches converted")
    return True


def _destination(edge: Edge) -> tuple[Block | None, list[Value]]:
    """Return where an edge goes and what it passes. All returns count as one place, None."""
    target = edge.target
    leave = target.first
    if leave is None or leave.op is not ops.RETURN:
        return target, edge.args
    return None, [edge.args[arg.aux] if arg.block is target else arg for arg in leave.args]


def _largest_group(cases: dict[int, Edge]) -> tuple[Block | None, dict[int, list[Value]]]:
    """Find the place that most cases go to, and what each passes there."""
    groups: dict[Block | None, dict[int, list[Value]]] = {}
    for case, edge in cases.items():
        goal, args = _destination(edge)
        groups.setdefault(goal, {})[case] = args.copy()
    return max(groups.items(), key=lambda group: len(group[1]))


def _refusal(join: Block | None, rows: list[list[Value]], varying: list[int], span: int) -> str:
    if not all(_is_storable(row[index]) for row in rows for index in varying):
        return "a case picks a value that is not constant"
    if len(varying) > _MOST_TABLES:
        return "the cases pick too many values"
    if span > max(_SMALL_TABLE, _ENTRIES_PER_CASE * len(rows)):
        return "the cases are too sparse"
    if join is not None and any(feeds_switch(join.params[index]) for index in varying):
        return "the cases pick the way through another switch"
    return ""


def _is_storable(value: Value) -> bool:
    if value.op is ops.SYMBOL:
        symbol = value.aux
        is_thread_local = isinstance(symbol, Variable) and symbol.thread_local
        return not is_thread_local and not isinstance(symbol, Label)
    return value.op is ops.CONST and not value.type.is_vector and value.type.bits <= 64


def _redirect(block: Block, cases: dict[int, Edge], picked: list[int], lookup: Block) -> None:
    switch = block.terminator
    added = []
    for case in picked:
        if case in cases:
            cases[case].redirect(lookup, [])
            cases[case].unlikely = False
        else:
            block.add_edge(lookup, [])
            added.append(case & switch.args[0].type.mask)
    switch.aux = (*switch.aux, *added)


def _look_up(builder: Builder, index: Value, column: dict[int, Value], module: Module) -> Value:
    """Emit code that yields `column[index]`. The index is one of the keys, of which 0 is one."""
    type = column[0].type
    stored, signed = type, False
    if type.is_int:
        numbers = {place: type.signed(value.aux) for place, value in column.items()}
        start = numbers[0]
        step = numbers.get(1, start) - start
        if all(number == start + place * step for place, number in numbers.items()):
            scaled = builder.binary_const(ops.MUL, builder.resize(index, type, signed=False), step)
            return builder.binary_const(ops.ADD, scaled, start)
        stored, signed = _narrowest(type, list(numbers.values()))
    table = _make_table(f"{builder.function.name}.table", stored, column, module)
    offset = builder.binary(ops.MUL, index, const(I64, stored.size))
    entry = builder.load(stored, builder.binary(ops.PTRADD, table.address, offset))
    return builder.resize(entry, type, signed)


def _narrowest(type: Type, numbers: list[int]) -> tuple[Type, bool]:
    """Return the smallest type that holds these numbers, and whether it extends by its sign."""
    for narrow in (I8, I16, I32):
        if all(number & type.mask <= narrow.mask for number in numbers):
            return narrow, False
        if all(narrow.signed(number & narrow.mask) == number for number in numbers):
            return narrow, True
    return I64, False


def _make_table(stem: str, type: Type, column: dict[int, Value], module: Module) -> Variable:
    number = len(module.symbols)
    while f"{stem}.{number}" in module.symbols:
        number += 1
    size = type.size
    table = Variable(f"{stem}.{number}", INTERNAL, (max(column) + 1) * size, size)
    data = bytearray(table.size)
    for place, value in sorted(column.items()):
        offset = place * size
        if value.op is ops.SYMBOL:
            table.relocations.append((offset, value.aux, 0))
        else:
            data[offset : offset + size] = (value.aux & type.mask).to_bytes(size, "little")
    table.data = bytes(data)
    table.readonly = True
    module.add(table)
    return table
