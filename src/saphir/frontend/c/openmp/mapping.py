"""Moves data to and from a device, by records that `lib/openmp/maps.c` reads."""

from __future__ import annotations

from saphir.frontend.c import tree, types
from saphir.frontend.c.entities import Addressable, Image, Object
from saphir.frontend.c.lowering import arithmetic, conditions, expressions, statements
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.openmp import sharing
from saphir.frontend.c.openmp.bodies import BodyLowering
from saphir.frontend.c.openmp.constructs import (
    FROM,
    IMPLICIT,
    RESIDENT,
    TO,
    Construct,
    DataConstruct,
    Item,
    LoopConstruct,
)
from saphir.frontend.c.types import PointerType
from saphir.ir import ops, parallel
from saphir.ir.builder import Builder
from saphir.ir.graph import NULL, Value, const
from saphir.ir.module import Module, Variable
from saphir.ir.offload import Offload
from saphir.ir.parallel import call_known
from saphir.ir.types import I32, I64, PTR
from saphir.support.diagnostics import CompileError

# A record has the base, start, size, pointer and kind, and then the device's address for the base.
_WORD = 8
_TRANSLATED = 5 * _WORD
_RECORD = 6 * _WORD
_DEFAULT_DEVICE = -2


class Maps:
    """The maps of one directive. `device` is the run time's handle, which is null for the host."""

    __slots__ = ("_f", "_mapped_whole", "_of_variable", "_records", "_table", "_where", "device")

    _table: Value

    def __init__(self, f: Lowering, construct: Construct) -> None:
        self._f = f
        self._records: list[list[Value]] = []
        # The record that gives a variable's address on the device, or if true, its value.
        self._of_variable: dict[tuple[Object, bool], int] = {}
        self._mapped_whole = [i.variable for _, i in construct.clauses.maps if i.pointer is None]
        path, line, _ = construct.token.resolve()
        text = f"{path}:{line}".encode(errors="surrogateescape")
        self._where = f.symbols.constant(".where", Image(text, {}, len(text) + 1), 1).address
        values, builder = construct.clauses.values, f.builder
        number = const(I64, _DEFAULT_DEVICE)
        if "device" in values:
            number = expressions.value(f, values["device"])
        is_wanted = const(I32, 1)
        if "if target" in values:
            is_wanted = builder.convert(ops.ZEXT, I32, conditions.truth(f, values["if target"]))
        lacks_code = isinstance(construct, LoopConstruct) and not f.options.offload
        args = [self._where, number, is_wanted, const(I32, lacks_code)]
        self.device = call_known(builder, f.symbols.module, "__saphir_choose_device", args, PTR)
        if lacks_code:
            self.device = NULL
        for kind, item in construct.clauses.maps:
            self.add_item(kind, item, construct.name != "target update")

    def add_item(self, kind: int, item: Item, is_whole: bool = True) -> None:
        """With `is_whole`, a member gets room for all of its structure."""
        f = self._f
        start, size = sharing.extent(f, item)
        if len(item.lengths) > 1:
            size = self._if_contiguous(item, size)
        pointer = NULL
        if item.pointer is None:
            base = f.address_of(item.variable)
            kind = _without_copy_back(kind, item.variable)
        else:
            base = expressions.value(f, item.pointer)
            is_local = isinstance(item.pointer, tree.Name) and item.variable.is_automatic
            if not is_local or item.variable in self._mapped_whole:
                pointer = expressions.place(f, item.pointer).address
        if item.holder is not None and is_whole:
            holder = expressions.place(f, item.holder).address
            self._add(base, holder, arithmetic.size_of(f, item.holder.type), pointer, IMPLICIT)
        index = self._add(base, start, size, pointer, kind)
        if item.is_in_variable():
            self._of_variable.setdefault((item.variable, item.pointer is not None), index)

    def add_holder(self, item: Item) -> None:
        """For `q->p[0:n]`, a loop also needs the structure that holds `p`."""
        holder = item.pointer_holder
        if isinstance(holder, tree.Dereference) and isinstance(holder.pointer, tree.Name):
            address = expressions.value(self._f, holder.pointer)
            size = arithmetic.size_of(self._f, holder.type)
            self._add(address, address, size, NULL, TO | IMPLICIT)

    def add_block(self, address: Value, size: Value, kind: int) -> int:
        return self._add(address, address, size, NULL, kind)

    def find(self, variable: Object, is_value: bool) -> int | None:
        return self._of_variable.get((variable, is_value))

    def pointee(self, variable: Object) -> int:
        """Return the record for where a pointer points. If nothing is mapped there, it stays."""
        index = self.find(variable, True)
        if index is None:
            value = self._f.builder.load(PTR, self._f.address_of(variable))
            index = self.add_block(value, const(I64, 0), IMPLICIT)
        return index

    def write(self) -> None:
        builder = self._f.builder
        if self.device is not NULL:
            self._table = builder.slot(max(len(self._records), 1) * _RECORD, _WORD)
            for index, record in enumerate(self._records):
                for position, word in enumerate(record):
                    builder.store(
                        builder.offset(self._table, index * _RECORD + position * _WORD), word
                    )

    def call(self, action: str) -> None:
        if self.device is not NULL:
            args = [self.device, self._where, self._table, const(I64, len(self._records))]
            call_known(self._f.builder, self._f.symbols.module, f"__saphir_{action}_data", args)

    def translated(self, index: int) -> Value:
        if self.device is NULL:
            return self._records[index][0]
        builder = self._f.builder
        return builder.load(PTR, builder.offset(self._table, index * _RECORD + _TRANSLATED))

    def _add(self, base: Value, start: Value, size: Value, pointer: Value, kind: int) -> int:
        self._records.append([base, start, size, pointer, const(I64, kind)])
        return len(self._records) - 1

    def _if_contiguous(self, item: Item, span: Value) -> Value:
        """A section with gaps gets the size -1, which the run time refuses."""
        builder, size = self._f.builder, arithmetic.size_of(self._f, item.first.type)
        for length in item.lengths:
            size = builder.binary(ops.MUL, size, expressions.value(self._f, length))
        has_gaps = builder.binary(
            ops.AND, arithmetic.is_nonzero(builder, size), builder.compare(ops.NE, size, span)
        )
        return builder.select(has_gaps, const(I64, -1), size)


def _without_copy_back(kind: int, variable: Object) -> int:
    return kind & ~FROM if variable.type.qualifiers & types.CONST else kind


def describe_variables(module: Module, offload: Offload, linked: list[Addressable]) -> None:
    """Say which of a unit's variables the device has too."""
    for entity in linked:
        symbol = module.symbols.get(entity.symbol_name)
        if isinstance(symbol, Variable) and not symbol.readonly:
            if RESIDENT not in entity.attributes:
                offload.host_only.add(symbol)
            elif symbol.is_defined():
                symbol.keep = True  # The run time changes it behind the optimizer's back.
                offload.resident.append(symbol)


def data_construct(f: Lowering, construct: DataConstruct) -> None:
    maps = Maps(f, construct)
    pointers = {p: maps.pointee(p) for p in construct.clauses.listed("use_device_ptr")}
    maps.write()
    if construct.body is None:
        maps.call(construct.name.split()[1])
        return
    maps.call("enter")
    copies = sharing.Copies(f)
    for pointer, index in pointers.items():
        f.builder.store(copies.privatize(pointer), maps.translated(index))
    statements.statement(f, construct.body)
    copies.restore()
    if not f.is_dead():
        f.builder.location = construct.token
        maps.call("exit")


def launch(
    f: Lowering, inside: BodyLowering, construct: LoopConstruct, count: Value, team: parallel.Team
) -> None:
    """Map what a finished body uses, put the device's addresses for its placeholders, and go."""
    maps, clauses, builder = Maps(f, construct), construct.clauses, f.builder
    for _, item in clauses.maps:
        maps.add_holder(item)
    for _, item in clauses.reductions:
        if maps.find(item.variable, item.pointer is not None) is None:
            maps.add_item(TO | FROM, item)

    by_address: list[tuple[Value, int]] = []
    by_value: list[tuple[Value, Value | int]] = []
    for variable, placeholder in inside.captured.items():
        index = maps.find(variable, False)
        if index is None or variable in clauses.listed("firstprivate"):
            index = _map_implicitly(f, maps, construct, variable, placeholder)
        if index is not None:
            by_address.append((placeholder, index))
        elif _is_translated(variable, construct):
            by_value.append((placeholder, maps.pointee(variable)))
        else:
            by_value.append((placeholder, builder.load(variable.type.ir, f.address_of(variable))))

    builder.location = construct.token
    maps.write()
    maps.call("enter")
    for placeholder, index in by_address:
        placeholder.replace_with(maps.translated(index))
    for placeholder, source in by_value:
        value = maps.translated(source) if isinstance(source, int) else source
        Builder(inside.function.entry, placeholder.next).store(placeholder, value)
    team.device, module, body = maps.device, f.symbols.module, inside.function
    parallel.launch(builder, module, body, count, team)
    maps.call("exit")

    if f.options.offload:
        offload = module.offload = module.offload or Offload(module.name)
        pointers = [v.type for v in inside.captured if isinstance(v.type, PointerType)]
        if all(type.qualifiers & types.RESTRICT for type in pointers):
            offload.disjoint[body] = {p.aux for p in body.entry.params[1:] if p.type is PTR}


def _is_translated(variable: Object, construct: LoopConstruct) -> bool:
    if variable in construct.clauses.listed("is_device_ptr", "firstprivate"):
        return False
    return isinstance(variable.type, PointerType)


def _map_implicitly(
    f: Lowering, maps: Maps, construct: LoopConstruct, variable: Object, placeholder: Value
) -> int | None:
    """Return the record for a variable that is in no `map`, or None if it goes by value."""
    clauses, type = construct.clauses, variable.type
    if not type.is_complete():
        message = f"'{variable.name}' has an incomplete type, so it needs a 'map' with a section"
        raise CompileError(message, placeholder.location)
    address, size = f.address_of(variable), arithmetic.size_of(f, type)
    is_pointer = isinstance(type, PointerType)
    is_shared = not type.is_scalar or ("defaultmap" in clauses.names and not is_pointer)
    is_last = variable in clauses.listed("lastprivate") or variable in clauses.linear
    is_last = is_last or any(variable is level.variable for level in construct.levels)
    if is_last or (is_shared and variable.name and variable not in clauses.listed("firstprivate")):
        return maps.add_block(address, size, _without_copy_back(TO | FROM | IMPLICIT, variable))
    is_read = all(isinstance(user, Value) and user.op is ops.LOAD for user in placeholder.uses)
    if type.is_scalar and (is_read or is_pointer):
        return None
    # The device's threads share a copy, which the host never sees again.
    if type.size == types.UNKNOWN:
        return maps.add_block(address, size, TO)
    copy = f.builder.slot(max(type.size, 1), type.align)
    sharing.assign(f, type, copy, address)
    return maps.add_block(copy, size, TO)
