"""The module's symbols, each made when something first refers to it."""

from __future__ import annotations

from saphir.frontend.c import entities, tree, types
from saphir.frontend.c.entities import Addressable, Definition, Image, Object
from saphir.frontend.c.lowering.signatures import signature
from saphir.frontend.c.types import ArrayType, FunctionType
from saphir.ir import module as ir
from saphir.ir.target import Target
from saphir.ir.types import Signature
from saphir.support.diagnostics import CompileError
from saphir.support.options import Options

# glibc does not mark these.
_RETURN_TWICE = frozenset(["setjmp", "_setjmp", "sigsetjmp", "__sigsetjmp", "vfork", "getcontext"])
# The System V ABI lets other modules assume that an array this large is aligned to its size.
_VECTOR_SIZE = 16


class Symbols:
    __slots__ = (
        "_aliased",
        "_by_entity",
        "_count",
        "_options",
        "_owners",
        "_strings",
        "_target",
        "copies",
        "handlers",
        "inquirers",
        "labels",
        "module",
        "pending",
    )

    def __init__(
        self, name: str, linked: list[Addressable], options: Options, target: Target
    ) -> None:
        self._target = target
        self.module = ir.Module(name)
        self._options = options
        self._aliased = {entity.alias for entity in linked}
        # The functions that ask about their arguments, and their copies: see `queries.py`.
        self.inquirers: dict[Addressable, Definition] = {
            entity: entity.definition
            for entity in linked
            if isinstance(entity, entities.Function)
            and entity.definition is not None
            and entity.definition.queries
        }
        self.copies: dict[tuple[object, ...], entities.Function] = {}
        self.handlers: dict[tuple[str, str, str], ir.Function] = {}  # See `checks/failures.py`.
        self.labels: dict[entities.Label, ir.Label] = {}
        # Definitions whose symbols exist, but not yet their bodies or data.
        self.pending: list[tuple[Addressable, ir.Symbol]] = []
        self._by_entity: dict[Addressable, ir.Symbol] = {}
        self._strings: dict[tuple[bytes, int, int], ir.Variable] = {}
        self._count = 0
        self._owners = _owners(linked)

    def of_entity(self, entity: Addressable) -> ir.Symbol:
        symbol = self._by_entity.get(entity)
        if symbol is None:
            owner = entity if entity.linkage == entities.NO_LINKAGE else self.owner(entity)
            symbol = self._create(entity) if owner is entity else self.of_entity(owner)
            self._by_entity[entity] = symbol
        return symbol

    def defines(self, entity: Addressable) -> bool:
        """Do calls reach this unit's own function? A weak one may yield to the library's."""
        owner = entity if entity.is_defined else self.owner(entity)
        return (owner.is_defined or bool(owner.alias)) and "weak" not in owner.attributes

    def library(self, name: str, called: Signature) -> ir.Symbol:
        """Return a function that the lowering itself calls."""
        if name in self._owners:
            return self.of_entity(self._owners[name])
        if name not in self.module.symbols:
            self.module.add(ir.Function(name, called))
        return self.module.symbols[name]

    def named(self, name: str) -> Addressable | None:
        """Return what the program declares under this assembler name."""
        return self._owners.get(name)

    def owner(self, entity: Addressable) -> Addressable:
        """Return the entity that stands for all those with the same assembler name."""
        return self._owners[entity.symbol_name]

    def of_string(self, literal: tree.StringLiteral) -> ir.Variable:
        key = literal.data, literal.type.size, literal.type.align
        if key not in self._strings:
            image = Image(literal.data, {}, literal.type.size)
            self._strings[key] = self.constant(".str", image, literal.type.align)
        return self._strings[key]

    def constant(self, stem: str, image: Image, align: int) -> ir.Variable:
        variable = ir.Variable(self.unique_name(stem), ir.INTERNAL, image.size, align)
        variable.readonly = True
        self.module.add(variable)
        self.fill(variable, image)
        return variable

    def fill(self, variable: ir.Variable, image: Image) -> None:
        variable.data = image.data
        variable.size = max(variable.size, image.size)
        variable.relocations = [
            (offset, self._of_base(base), addend)
            for offset, (base, addend) in image.addresses.items()
        ]
        if image.distances:
            if variable.thread_local:
                message = "a difference of labels in a thread-local variable is not supported"
                raise CompileError(message, variable.location)
            from saphir.frontend.c.lowering.distances import fill_distances

            fill_distances(self, variable, image)

    def unique_name(self, stem: str) -> str:
        while True:
            self._count += 1
            name = f"{stem}.{self._count}"
            if name not in self._owners:
                return name

    def _of_base(self, base: tree.Expr) -> ir.Symbol:
        if isinstance(base, tree.StringLiteral):
            return self.of_string(base)
        if isinstance(base, tree.LabelAddress):
            return self.labels[base.label]
        if isinstance(base, tree.CompoundLiteral):
            return self.of_entity(base.object)
        assert isinstance(base, tree.Name)
        return self.of_entity(base.entity)

    def _create(self, entity: Addressable) -> ir.Symbol:
        name, attributes = entity.symbol_name, entity.attributes
        if entity.linkage == entities.NO_LINKAGE:
            name = self.unique_name(name or ".literal")
        linkage = ir.EXTERNAL
        if "weak" in attributes:
            linkage = ir.WEAK
        elif entity.is_defined and "inline_only" in attributes:
            linkage = ir.INLINE_ONLY
        elif (entity.is_defined or entity.alias) and entity.linkage != entities.EXTERNAL:
            linkage = ir.INTERNAL
        symbol: ir.Symbol
        if isinstance(entity, Object):
            symbol = _variable(entity, name, linkage)
            symbol.common = linkage == ir.EXTERNAL and self._is_common(entity)
        else:
            assert isinstance(entity, entities.Function)
            symbol = _function(entity, name, linkage, self._target)
        is_ours = entity.is_defined or bool(entity.alias)
        if linkage != ir.INTERNAL:
            is_emitted = is_ours and linkage != ir.INLINE_ONLY
            usual = self._options.visibility if is_emitted else ir.DEFAULT
            symbol.visibility = entity.visibility or usual
        symbol.keep = is_ours and is_kept(entity)
        symbol.section = entity.section
        symbol.location = entity.token
        self.module.add(symbol)
        if entity.is_defined:
            self.pending.append((entity, symbol))
        elif entity.alias:
            symbol.aliasee = self.of_entity(self._aliasee(entity))
        return symbol

    def _aliasee(self, alias: Addressable) -> Addressable:
        entity = alias
        for _ in self._owners:  # A longer chain is a cycle.
            if entity.alias:
                entity = self._owners.get(entity.alias, alias)
        if not entity.is_defined or "inline_only" in entity.attributes:
            message = f"'{alias.name}' is an alias of '{alias.alias}', which is not defined here"
            raise CompileError(message, alias.token)
        if isinstance(entity, Object) != isinstance(alias, Object):
            raise CompileError("a function and a variable cannot be aliases", alias.token)
        return entity

    def _is_common(self, object: Object) -> bool:
        attributes = object.attributes
        return (
            ("common" in attributes or (self._options.common and "nocommon" not in attributes))
            and object.is_defined
            and object.initializer is None
            and not (object.is_thread_local or object.section)
            and object.symbol_name not in self._aliased
        )


def is_kept(entity: Addressable) -> bool:
    """Must this definition be emitted although nothing refers to it?"""
    return any(name in entity.attributes for name in ("used", "constructor", "destructor"))


def _owners(linked: list[Addressable]) -> dict[str, Addressable]:
    """Choose an entity for each assembler name: the definition, if there is one."""
    renamed = {entity.symbol_name for entity in linked if entity.symbol_name != entity.name}
    owners: dict[str, Addressable] = {}
    for entity in linked:
        name = entity.symbol_name
        if isinstance(entity, entities.Function) and "inline_only" in entity.attributes:
            # Such a body may call the real function by its other name, which would look like
            # recursion. Nor can data point into a body that is never emitted.
            assert entity.definition is not None
            takes_pack = any(query.startswith("va_") for query in entity.definition.queries)
            if name in renamed or entity.definition.labels or takes_pack:
                entity.is_defined, entity.definition = False, None
        earlier = owners.setdefault(name, entity)
        if earlier is not entity and (entity.is_defined or entity.alias):
            if earlier.is_defined or earlier.alias:
                raise CompileError(f"the symbol '{name}' is already defined", entity.token)
            owners[name] = entity
        elif not (earlier.is_defined or earlier.alias) and _claim(entity) > _claim(earlier):
            owners[name] = entity
    return owners


def _claim(declaration: Addressable) -> int:
    """Rank those of one undefined symbol, so that it is weak if only weak references use it."""
    return 1 if "weakref" in declaration.attributes else 2 if declaration.mentions else 0


def _variable(object: Object, name: str, linkage: str) -> ir.Variable:
    type = object.type
    align = max(type.align, object.align)
    is_array = isinstance(type, ArrayType)
    # In a section of its own, padding would break the tables that programs gather there.
    if is_array and type.size >= _VECTOR_SIZE and object.is_defined and object.section is None:
        align = max(align, _VECTOR_SIZE)
    variable = ir.Variable(name, linkage, max(type.size, 0), align)
    variable.thread_local = object.is_thread_local
    is_volatile = types.deep_qualifiers(type) & types.VOLATILE
    variable.readonly = bool(type.qualifiers & types.CONST) and not is_volatile
    return variable


def _function(entity: entities.Function, name: str, linkage: str, target: Target) -> ir.Function:
    type = entity.type
    assert isinstance(type, FunctionType)
    params = type.params if entity.definition is None else entity.definition.passed
    is_open = type.is_variadic or not (type.is_prototyped or entity.is_defined)
    called = signature(type.result, params, len(params) if is_open else None, entity.token, target)
    function = ir.Function(name, called, linkage)
    attributes = function.attributes
    attributes.update([name for name in entity.attributes if name in ir.ATTRIBUTES])
    if "stack_protect" in entity.attributes:
        attributes.add("stack_protector")
    function.align, function.features = entity.align, frozenset(entity.features)
    if entity.priorities is not None:
        function.constructor_priority = entity.priorities.get("constructor", ir.DEFAULT_PRIORITY)
        function.destructor_priority = entity.priorities.get("destructor", ir.DEFAULT_PRIORITY)
    if name in _RETURN_TWICE:
        attributes.add("returns_twice")
    # To the IR, an aggregate that is passed is memory that is read, and one returned is written.
    if "const" in attributes and not all(param.is_value for param in params):
        attributes.remove("const")
        attributes.add("pure")
    if not called.results or "noreturn" in attributes:
        attributes -= {"const", "pure"}
    if not isinstance(type.result, types.PointerType):
        attributes.discard("malloc")
    if not entity.is_defined:
        attributes -= {"constructor", "destructor"}
    return function
