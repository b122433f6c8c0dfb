"""What the checker knows at a point in the translation unit."""

from __future__ import annotations

from saphir.frontend.c import layout, tree, types
from saphir.frontend.c.entities import Addressable, Entity, Function, Label, Object, Region, Tag
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.types import CType, FunctionType, Record, RecordType
from saphir.ir.target import Target
from saphir.support.diagnostics import CompileError
from saphir.support.options import Context


class Scopes:
    """One dictionary of all visible names, and for each open scope, what its names have hidden.

    So a look-up costs the same at any depth. Tags and local labels have a prefix of their own.
    """

    __slots__ = ("_hidden", "visible")

    def __init__(self) -> None:
        self.visible: dict[str, Entity] = {}
        self._hidden: list[dict[str, Entity | None]] = [{}]

    def at_file_scope(self) -> bool:
        return len(self._hidden) == 1

    def enter(self) -> None:
        self._hidden.append({})

    def leave(self) -> dict[str, Entity]:
        """Close the innermost scope, and return what it declared."""
        visible = self.visible
        declared = {}
        for name, hidden in self._hidden.pop().items():
            declared[name] = visible.pop(name)
            if hidden is not None:
                visible[name] = hidden
        return declared

    def declare(self, name: str, entity: Entity) -> None:
        self._hidden[-1].setdefault(name, self.visible.get(name))
        self.visible[name] = entity

    def innermost(self, name: str) -> Entity | None:
        """Look only in the innermost scope."""
        return self.visible[name] if name in self._hidden[-1] else None

    def tag(self, name: str, only_innermost: bool) -> Tag | None:
        key = "tag " + name
        tag = self.innermost(key) if only_innermost else self.visible.get(key)
        return tag if isinstance(tag, Tag) else None

    def declare_tag(self, tag: Tag) -> None:
        self.declare("tag " + tag.name, tag)


class Body:
    """The state inside a function's definition."""

    __slots__ = (
        "addressed",
        "break_to",
        "continue_to",
        "function",
        "gotos",
        "labels",
        "local_labels",
        "region",
        "switch",
        "type",
    )

    def __init__(self, function: Function, type: FunctionType) -> None:
        self.function = function
        self.type = type
        self.labels: dict[str, Label] = {}
        # The labels of each enclosing block that has a `__label__` declaration.
        self.local_labels: list[dict[str, Label]] = []
        self.addressed: dict[Label, Token] = {}
        self.gotos: list[tree.Goto] = []
        self.region: Region | None = None
        self.break_to: Label | None = None
        self.continue_to: Label | None = None
        self.switch: tree.Switch | None = None


class Checker:
    __slots__ = (
        "_record_count",
        "assembly",
        "body",
        "bounds",
        "char",
        "context",
        "float64x",
        "is_c23",
        "linked",
        "long_double",
        "routines",
        "scopes",
        "target",
        "va_list",
        "wchar",
    )

    def __init__(self, target: Target, context: Context) -> None:
        self.target = target
        self.context = context
        self.char = types.CHARS[target.char_is_signed]
        self.long_double = types.LONG_DOUBLES[target.long_double]
        self.float64x = types.FLOAT64XS.get(target.long_double, types.FLOAT128)
        self.is_c23 = context.options.standard[-2:] in ("23", "2x")
        # What each file of `routines.py` defines, by its name and the type that it was read for.
        self.routines: dict[tuple[str, CType], dict[str, Addressable]] = {}
        self.wchar = types.INT if target.wchar_is_signed else types.UNSIGNED
        self.assembly: list[str] = []  # What `asm` says at file scope.
        self.scopes = Scopes()
        # Everything with linkage, even if it was declared in a block, in order of appearance.
        self.linked: dict[str, Addressable] = {}
        self.body: Body | None = None
        # The assignments that size variable-length arrays, until a construct claims them.
        self.bounds: list[tree.Expr] = []
        self._record_count = 0
        self.va_list = self._va_list()

    def warn(self, message: str, token: Token) -> None:
        self.context.diagnostics.warn(message, token)

    def inside_function(self, what: str, token: Token) -> Body:
        if self.body is None:
            raise CompileError(f"{what} is allowed only inside a function", token)
        return self.body

    def claim_bounds(self, start: int) -> list[tree.Expr]:
        """Take the bounds that have come up since there were `start` of them."""
        claimed = self.bounds[start:]
        del self.bounds[start:]
        return claimed

    def new_record(self, keyword: str, tag: str) -> RecordType:
        self._record_count += 1
        record = Record(keyword == "union", f"{tag or keyword}.{self._record_count}")
        return RecordType(f"{keyword} {tag or '<anonymous>'}", record)

    def _va_list(self) -> CType:
        if not self.target.va_list_members:
            return types.pointer_to(self.char)
        kinds = {"int": types.INT, "unsigned": types.UNSIGNED, "pointer": types.VOID_POINTER}
        type = self.new_record("struct", "__va_list_tag")
        record = type.record
        record.may_alias = True  # The target's own code reads and writes it too.
        for name, kind in self.target.va_list_members:
            record.paths[name] = [len(record.fields)]
            record.fields.append(types.Field(name, kinds[kind]))
        layout.lay_out(type, [layout.Request(field, 0, False) for field in record.fields], 1, 0)
        return types.ArrayType(type, 1) if self.target.va_list_is_array else type


def hidden_local(type: CType, token: Token) -> Object:
    return Object("", type, token, True)


def saved(expr: tree.Expr, effects: list[tree.Expr]) -> tree.Expr:
    """Add to `effects` what evaluates `expr`, and return something that can be read many times."""
    if isinstance(expr, tree.Constant):
        return expr
    type, token = expr.type.plain, expr.token
    copy = tree.Name(type, token, hidden_local(type, token))
    effects.append(tree.Assign(type, token, copy, expr))
    return copy
