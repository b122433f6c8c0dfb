"""With `-g`, describes the unit's functions, scopes and variables to a debugger.

The checker forgets a scope when it ends, and the tree has no node for most declarations. So the
scopes are recorded as the parser passes through them, and matched with the IR afterwards.
"""

from __future__ import annotations

from itertools import pairwise

from saphir.frontend.c import entities
from saphir.frontend.c.checker.state import Scopes
from saphir.frontend.c.entities import Addressable, Entity, Enumerator, Object, Tag, Typedef
from saphir.frontend.c.lowering.debug_types import DebugTypes
from saphir.frontend.c.parser.cursor import Cursor
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.types import UNKNOWN
from saphir.ir import ops
from saphir.ir.debug import Scope, SourceFunction, SourceUnit, SourceVariable
from saphir.ir.graph import Value
from saphir.ir.module import Function, Symbol

_LANGUAGE_C99 = 0x0C


class _Block:
    __slots__ = ("declared", "parent")

    def __init__(self, parent: _Block | None) -> None:
        self.parent = parent
        self.declared: list[Entity] = []


class RecordingScopes(Scopes):
    """`bodies` has, for each function, the positions where another block becomes the innermost."""

    __slots__ = ("_block", "_changes", "bodies", "cursor", "declared", "file", "lowered")

    def __init__(self, cursor: Cursor) -> None:
        super().__init__()
        self.cursor = cursor
        self.file = self._block = _Block(None)
        self.declared: list[Entity] = []
        self.bodies: dict[Addressable, list[tuple[int, _Block]]] = {}
        self.lowered: list[tuple[Addressable, Symbol, dict[Addressable, Value]]] = []
        self._changes: list[tuple[int, _Block]] = []

    def enter(self) -> None:
        super().enter()
        self._block = _Block(self._block)
        self._changes.append((self.cursor.position, self._block))

    def leave(self) -> dict[str, Entity]:
        self._block = self._block.parent or self.file
        self._changes.append((self.cursor.position, self._block))
        if self._block is self.file:
            body = self.cursor.checker.body
            if body is not None:
                self.bodies[body.function] = self._changes
            self._changes = []
        return super().leave()

    def declare(self, name: str, entity: Entity) -> None:
        self._block.declared.append(entity)
        self.declared.append(entity)
        super().declare(name, entity)

    def describe(self) -> SourceUnit:
        return _Describer(self).run()


class _Describer:
    def __init__(self, recorded: RecordingScopes) -> None:
        self.recorded = recorded
        self.symbols = {entity: symbol for entity, symbol, _ in recorded.lowered}
        self.slots: dict[Addressable, Value] = {}
        # Optimized code keeps in a slot whatever suits it, which need not be the variable's value.
        if recorded.cursor.checker.context.options.level == 0:
            for _, _, slots in recorded.lowered:
                self.slots.update(slots)
        self.types = DebugTypes(recorded.declared, self.slots)

    def run(self) -> SourceUnit:
        unit = SourceUnit(_LANGUAGE_C99)
        self._fill(unit.scope, self.recorded.file, [])
        for entity, symbol in self.symbols.items():
            if isinstance(entity, entities.Function) and entity in self.recorded.bodies:
                assert isinstance(symbol, Function)
                unit.functions[symbol] = self._function(entity, symbol)
        return unit

    def _function(self, entity: entities.Function, function: Function) -> SourceFunction:
        type = self.types.of(entity.type)
        assert type is not None and entity.definition is not None
        source, changes = SourceFunction(entity.name, type), self.recorded.bodies[entity]
        scopes = {changes[0][1]: source.body}
        self._fill(source.body, changes[0][1], entity.definition.params)
        tokens = self.recorded.cursor.tokens
        for (start, block), (end, _) in pairwise(changes):
            if block not in scopes:
                assert block.parent is not None
                scopes[block] = scopes[block.parent]
                if block.declared:
                    scopes[block] = Scope(scopes[block])
                    self._fill(scopes[block], block, [])
            source.scopes.update(dict.fromkeys(tokens[start:end], scopes[block]))
        _return_at_brace(function, tokens[changes[-1][0] - 1])
        return source

    def _fill(self, scope: Scope, block: _Block, params: list[Object]) -> None:
        for entity in dict.fromkeys([*params, *block.declared]):
            if isinstance(entity, Object):
                # What is only declared here is described where it is defined.
                if entity.name and (entity.is_automatic or entity in self.symbols):
                    scope.variables.append(self._variable(entity, entity in params))
            elif not entity.token.source.is_system:
                type = None
                if isinstance(entity, Typedef):
                    type = self.types.of_typedef(entity)
                elif isinstance(entity, Enumerator):
                    type = self.types.of(entity.enumeration)
                elif isinstance(entity, Tag):
                    type = self.types.of(entity.type)
                if type is not None:
                    scope.types.append(type)

    def _variable(self, object: Object, is_parameter: bool) -> SourceVariable:
        variable = SourceVariable(object.name, self.types.of(object.type), object.token)
        variable.is_parameter = is_parameter
        variable.symbol = self.symbols.get(object)
        variable.slot = self.slots.get(object)
        variable.is_indirect = object.type.size == UNKNOWN
        return variable


def _return_at_brace(function: Function, brace: Token) -> None:
    """Running off the end of a function is a step of its own, after the last statement's."""
    for block in function.blocks:
        last = block.terminator
        at = last.location
        if last.op is ops.RETURN and not (isinstance(at, Token) and at.text == "return"):
            last.location = brace
