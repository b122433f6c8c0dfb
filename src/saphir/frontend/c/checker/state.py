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
        "body",
        "bounds",
        "char",
        "context",
        "linked",
        "long_double",
        "scopes",
        "target",
        "va_list",
    )

    def __init__(self, target: Target, context: Context) -> None:
        self.target = target
        self.context = context
        self.char = types.CHARS[target.char_is_signed]
        self.long_double = types.LONG_DOUBLES[target.long_double]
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

    def _va_list(self) -> types.ArrayType:
        """Return the System V ABI's `va_list`."""
        type = self.new_record("struct", "__va_list_tag")
        record = type.record
        record.may_alias = True  # The target's own code reads and writes it too.
        for name in ("gp_offset", "fp_offset", "overflow_arg_area", "reg_save_area"):
            record.paths[name] = [len(record.fields)]
            member = types.UNSIGNED if name.endswith("offset") else types.VOID_POINTER
            record.fields.append(types.Field(name, member))
        layout.lay_out(type, [layout.Request(field, 0, False) for field in record.fields], 1, 0)
        return types.ArrayType(type, 1)


def hidden_local(type: CType, token: Token) -> Object:
    return Object("", type, token, True)
