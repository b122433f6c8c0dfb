"""Translates a Python function for one row of argument types."""

from __future__ import annotations

import sys

from saphir.frontend.python import arrays, outline
from saphir.frontend.python.bytecode import NEWEST
from saphir.frontend.python.containers import as_learned
from saphir.frontend.python.joins import owners_in
from saphir.frontend.python.machine import DeadEnd, Machine
from saphir.frontend.python.operations import force
from saphir.frontend.python.translation import Settings, Translation
from saphir.frontend.python.types import Type, join
from saphir.frontend.python.unit import Retranslate, Unit
from saphir.ir.module import EXTERNAL, Function
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_MOST_ROUNDS = 200


def translate(
    function: Any, argument_types: tuple[Type, ...], settings: Settings, result: Type | None = None
) -> Translation:
    """There is a type for each parameter. `result` is one that a signature has declared."""
    if sys.version_info[:2] > NEWEST:
        raise CompileError(
            f"this release reads the bytecode of Python up to {NEWEST[0]}.{NEWEST[1]}"
        )
    learned: dict[Any, Any] = {}
    for _ in range(_MOST_ROUNDS):
        unit = Unit(function.__name__, learned, settings.varying)
        try:
            _translate(unit, function, argument_types, settings, result)
        except Retranslate as lesson:
            for site, item in (lesson.args[0] if lesson.args else {}).items():
                learned[site] = join(learned.get(site, item), item)
            continue
        return unit.translation
    raise CompileError(f"the types in {function.__name__}() do not settle")


def _machine(unit: Unit, entry: Function, settings: Settings) -> Machine:
    if not settings.device:
        return Machine(unit, entry, settings)
    from saphir.frontend.python.parallel.host import DeviceMachine

    return DeviceMachine(unit, entry, settings)


def _translate(
    unit: Unit, function: Any, types: tuple[Type, ...], settings: Settings, declared: Type | None
) -> None:
    translation, code = unit.translation, function.__code__
    given = [*types, *[read.passed for read in unit.hidden() if read.passed is not None]]
    all_types = translation.types = tuple([as_learned(unit, type) for type in given])
    parts = [part for type in all_types for part in type.parts]
    # The prefix keeps it apart from the C library's functions, which it may call.
    entry = translation.entry = outline.new_function(
        unit, f"py.{function.__name__}", parts, EXTERNAL
    )
    m = _machine(unit, entry, settings)
    m.location = entry.location = unit.location(code, code.co_firstlineno, 0)
    vals = outline.take_arguments(m, m.block.params[2:], all_types)
    for index, val in enumerate(vals):
        m.origins.update(dict.fromkeys(owners_in([val]), index))
    if settings.disjoint:
        entry.restricted = {address.aux for val in vals for address in arrays.addresses(val)}
    translation.variables.update(zip(code.co_varnames, types, strict=False))
    try:
        arrays.check_lengths(m, m.block.params[2:], all_types)
        result = force(m, m.enter(function, settings, vals[: len(types)]))
        if declared is not None:
            from saphir.frontend.python.signatures import to_declared

            result = to_declared(m, result, declared)
        translation.result = result.type
        outline.give_result(m, result)
    except DeadEnd:
        pass
    translation.written = {index for index in m.written if index >= 0}
