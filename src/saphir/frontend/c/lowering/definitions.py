"""Lowers the definitions that other modules can see, and then whatever those refer to."""

from __future__ import annotations

from saphir.frontend.c import entities, types
from saphir.frontend.c.entities import Addressable, Definition, Image, Object
from saphir.frontend.c.lowering import arithmetic, calls, checks, licences, memory, statements
from saphir.frontend.c.lowering.signatures import carrier
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.lowering.symbols import Symbols, is_kept
from saphir.ir import ops
from saphir.ir.assembly import Assembly
from saphir.ir.builder import Builder
from saphir.ir.graph import Block, Value, const
from saphir.ir.module import Function, Label, Module, Symbol, Variable
from saphir.ir.target import Target
from saphir.ir.types import Aggregate
from saphir.support.options import Options

_ZEROS = Image(b"", {}, 0)


def lower_unit(
    name: str,
    linked: list[Addressable],
    target: Target,
    options: Options,
    lowered: list[tuple[Addressable, Symbol, dict[Addressable, Value]]] | None = None,
) -> Module:
    """`lowered` receives each definition, with its symbol and the slots of its locals."""
    symbols = Symbols(name, linked, options, target)
    for entity in linked:
        if (entity.is_defined or entity.alias) and (_is_exported(entity) or is_kept(entity)):
            symbols.of_entity(entity)
    for entity, symbol in symbols.pending:  # It grows as the loop runs.
        slots: dict[Addressable, Value] = {}
        if isinstance(entity, Object):
            assert isinstance(symbol, Variable)
            symbols.fill(symbol, entity.image or _ZEROS)
        else:
            assert isinstance(entity, entities.Function) and isinstance(symbol, Function)
            assert entity.definition is not None
            own = target.with_features(symbol.features) if symbol.features else target
            f = Lowering(symbol, symbols, own, options)
            if options.checks:
                f.checks = checks.chosen_for(entity, options)
            _function(f, entity.definition)
            slots = f.slots
        if lowered is not None:
            lowered.append((entity, symbol, slots))
    return symbols.module


def _is_exported(entity: Addressable) -> bool:
    return entity.linkage == entities.EXTERNAL and "inline_only" not in entity.attributes


def _function(f: Lowering, definition: Definition) -> None:
    f.builder.location, f.site = f.function.location, definition.site
    for label in definition.labels:
        # The linker drops names that start with .L, so profilers see the function whole.
        symbol = Label(f.symbols.unique_name(f".L{f.function.name}.{label.name}"), f.function)
        f.function.labels.append(symbol)
        f.symbols.labels[label] = symbol
    for variable in definition.kept:
        f.symbols.of_entity(variable)
    _parameters(f, definition)
    for item in definition.body:
        statements.statement(f, item)
    if not f.is_dead() or f.builder.block.first is not None:
        statements.return_nothing(f)
    _computed_gotos(f, definition.labels)
    f.finish()
    licences.license_function(f)
    if definition.is_resumed:
        _pin_locals(f)


def _pin_locals(f: Lowering) -> None:
    """Let every local's address escape, so that it is in memory whenever a call is made."""
    entry = f.function.entry
    builder = Builder.ahead_of(next(v for v in entry.instructions() if v.op is not ops.SLOT))
    for slot in f.slots.values():
        builder.asm(Assembly("", ("r",), ("memory",)), [slot], ())


def _parameters(f: Lowering, definition: Definition) -> None:
    builder, function = f.builder, f.function
    index = 0 if function.signature.returned is None else 1
    for param, passed in zip(definition.params, definition.passed, strict=True):
        if passed.size == 0:
            continue
        value, type = function.entry.params[index], param.type
        if type.qualifiers & types.RESTRICT and isinstance(type, types.PointerType):
            function.restricted.add(index)
        index += 1
        if carrier(type) is not type:
            builder.store(f.slot_of(param), value)
            continue
        if type.is_value:
            value = arithmetic.convert(builder, calls.narrow(builder, value, passed), passed, type)
            if f.site is not None and param in f.site.constants:
                value = const(type.ir, f.site.constants[param])
        elif type.size > Aggregate.LARGEST_DESCRIBED and type.align <= type.plain.align:
            # We own these bytes, and they are too many to be worth splitting into registers.
            f.slots[param] = value
            continue
        memory.write(f, memory.Place(f.slot_of(param), type), value)


def _computed_gotos(f: Lowering, labels: list[entities.Label]) -> None:
    """Give each label whose address is taken a landing block, and end each dispatcher."""
    landings: list[tuple[entities.Region | None, Block]] = []
    for label in labels:
        landing = f.function.new_block()
        landing.label = f.symbols.labels[label]
        Builder(landing).jump(f.block_of(label))
        landings.append((statements.enclosing_expression(label.region), landing))
    for region, dispatcher in f.dispatchers.items():
        targets = [block for home, block in landings if home is None or home.encloses(region)]
        if targets:
            Builder(dispatcher).indirect_jump(dispatcher.params[0], targets)
        else:
            Builder(dispatcher).unreachable()
