"""`-fsanitize=undefined`: a test ahead of each operation that C leaves undefined.

    a + b        %bad = sadd_overflow i32 %a, %b
                 branch %bad, failed unlikely, fine
               failed:
                 call @__saphir_signed_integer_overflow.1(i32 LINE, i32 COLUMN, i32 %a, i32 %b)
                 unreachable
               fine:
                 %sum = add nsw i32 %a, %b

These are ordinary branches, so the optimizer removes those that cannot fail and keeps the rest.
`Lowering.checks` holds the names of the checks that apply to the function.
"""

from __future__ import annotations

from saphir.frontend.c import tree
from saphir.frontend.c.entities import Addressable
from saphir.frontend.c.lowering.checks import numbers as numbers
from saphir.frontend.c.lowering.checks import places as places
from saphir.frontend.c.lowering.checks.failures import fail as fail
from saphir.frontend.c.lowering.state import Lowering
from saphir.ir.graph import Value
from saphir.support.options import Options


def chosen_for(function: Addressable, options: Options) -> frozenset[str]:
    from saphir.support.sanitizers import checks_named

    checks = set(options.checks)
    if options.wrap_signed or options.is_c89():  # Before C99, bits may fall off.
        checks.discard("shift-base")
    for attribute in function.attributes:
        if attribute.startswith("no_sanitize "):
            named = checks_named(attribute.removeprefix("no_sanitize ")) or frozenset()
            checks -= named | {"bounds-strict"} if "bounds" in named else named
    return frozenset(checks)


def builtin(f: Lowering, expr: tree.Intrinsic, args: list[Value]) -> None:
    if expr.name == "clz" or expr.name == "ctz":
        numbers.bit_count(f, expr.name, args[0])
    elif expr.name == "array length":
        numbers.array_length(f, args[0], expr.type)
    elif expr.name == "unreachable" and "unreachable" in f.checks:
        fail(f, "unreachable", "control reached __builtin_unreachable")
