"""Static data that holds `&&a - &&b`.

The IR's data has addresses but no differences. So the addresses go into a table, and a constructor
that runs ahead of the program's own subtracts them.
"""

from __future__ import annotations

from saphir.frontend.c.entities import Image
from saphir.frontend.c.lowering.symbols import Symbols
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import ANY
from saphir.ir.module import INTERNAL, Function, Variable
from saphir.ir.types import I64, INTEGERS, PTR, Signature


def fill_distances(symbols: Symbols, variable: Variable, image: Image) -> None:
    variable.readonly = False
    labels = [label for _, a, b in image.distances.values() for label in (a, b)]
    table = symbols.constant(".labels", Image(b"", {}, PTR.size * len(labels)), PTR.size)
    table.relocations = [(PTR.size * i, symbols.labels[label], 0) for i, label in enumerate(labels)]
    function = Function(symbols.unique_name(".distances"), Signature(()), INTERNAL)
    function.attributes.add("constructor")
    function.keep, function.constructor_priority = True, 0
    symbols.module.add(function)
    builder = Builder(function.new_entry())
    builder.location = variable.location
    for index, (offset, (size, _, _)) in enumerate(image.distances.items()):
        # Volatile, because only its own function's code may name a label.
        cells = [builder.offset(table.address, PTR.size * (2 * index + side)) for side in (0, 1)]
        a, b = [builder.emit(ops.VOLATILE_LOAD, I64, [cell], ANY) for cell in cells]
        distance = builder.resize(builder.binary(ops.SUB, a, b), INTEGERS[8 * size], True)
        builder.store(builder.offset(variable.address, offset), distance)
    builder.ret([])
