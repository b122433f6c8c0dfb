"""What the checker knows at a point in the translation unit."""

from __future__ import annotations

from saphir.frontend.c import layout, tree, types
from saphir.frontend.c.entities import Addressable, Entity, Function, Label, Object, Region, Tag
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.types import CType, FunctionType, Record, RecordType
from saphir.ir.target import Target
from saphir.support.diagnostics import CompileError, Note
from saphir.support.options import Context

TYPE_CHECKING = False
if TYPE_CHECKING:
    from saphir.frontend.c.warnings.pragmas import WarningPragmas

# These are about types and declarations, which are the user's even if a system's macro is near.
_IN_ANY_MACRO = ("implicit-function-declaration", "incompatible-pointer-types", "int-conversion")


def redefinition(what: str, token: Token, earlier: Entity) -> CompileError:
    notes: list[Note] = [("the previous definition is here", earlier.token)]
    return CompileError(f"redefinition of {what}", token, notes)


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

    def depth(self) -> int:
        return len(self._hidden)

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
        "doubts",
        "end",
        "function",
        "gotos",
        "ignores_result",
        "labels",
        "local_labels",
        "locals",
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
        # For warnings. Each variable has the `next` of the innermost loop around it.
        self.locals: dict[Object, Label | None] = {}
        self.end: Token | None = None
        self.doubts: dict[Token, tuple[str, str]] = {}
        self.ignores_result = False  # Perhaps: the call may also end a statement expression.


class Checker:
    __slots__ = (
        "_record_count",
        "assembly",
        "body",
        "bounds",
        "char",
        "context",
        "failures",
        "float64x",
        "is_c23",
        "linked",
        "long_double",
        "longs",
        "ptrdiff",
        "routines",
        "scopes",
        "size",
        "target",
        "tokens",
        "va_list",
        "warning_pragmas",
        "wchar",
        "words",
    )

    def __init__(self, target: Target, context: Context) -> None:
        self.target = target
        self.context = context
        self.char = types.CHARS[target.char_is_signed]
        self.long_double = types.LONG_DOUBLES[target.long_double]
        self.float64x = types.FLOAT64XS.get(target.long_double, types.FLOAT128)
        self.is_c23 = context.options.is_c23()
        # What each file of `routines.py` defines, by its name and the type that it was read for.
        self.routines: dict[tuple[str, CType], dict[str, Addressable]] = {}
        self.wchar = types.INTEGERS[target.wchar_size, target.wchar_is_signed]
        # By signedness: what `long` names, and the first standard type of 64 bits.
        self.longs = self.words = (types.UNSIGNED_LONG, types.LONG)
        if target.long_size == 4:
            self.longs = (types.NARROW_UNSIGNED_LONG, types.NARROW_LONG)
            self.words = (types.UNSIGNED_LONG_LONG, types.LONG_LONG)
        self.size, self.ptrdiff = self.words
        self.assembly: list[str] = []  # What `asm` says at file scope.
        self.scopes = Scopes()
        # Everything with linkage, even if it was declared in a block, in order of appearance.
        self.linked: dict[str, Addressable] = {}
        self.body: Body | None = None
        # The assignments that size variable-length arrays, until a construct claims them.
        self.bounds: list[tree.Expr] = []
        self.failures = 0  # How many constructs were skipped, each after an error.
        self.tokens: list[Token] = []
        self.warning_pragmas: WarningPragmas | None = None
        self._record_count = 0
        self.va_list = self._va_list()

    def warn(
        self, message: str, token: Token, name: str = "", notes: list[Note] | None = None
    ) -> None:
        diagnostics, pragmas = self.context.diagnostics, self.warning_pragmas
        is_muted = not self.is_on("system-headers")
        if (is_muted and token.source.is_system) or not self.is_on(name):
            return
        if is_muted and name not in _IN_ANY_MACRO:
            macros = token.source.expansions(token)
            if macros and macros[-1][1].source.is_system:
                return
        severities = None if pragmas is None else pragmas.at(token, self.tokens)
        diagnostics.warn(message, token, name, notes, severities)

    def is_on(self, name: str) -> bool:
        """May a warning be on, at least in some part of the unit?"""
        pragmas = self.warning_pragmas
        is_asked = pragmas is not None and name in pragmas.turned_on
        return is_asked or self.context.diagnostics.policy().is_on(name)

    def wants_warnings(self) -> bool:
        """May any be on, besides those that always are?"""
        diagnostics, pragmas = self.context.diagnostics, self.warning_pragmas
        if pragmas is not None and pragmas.turned_on:
            return True
        return bool(diagnostics.flags) and diagnostics.policy().asks_for_more

    def doubt(self, token: Token, message: str, name: str) -> None:
        """Warn at the function's end, if the expression at `token` turns out to be reached."""
        if self.body is not None:
            self.body.doubts[token] = message, name

    def is_from_macro(self, token: Token) -> bool:
        return bool(token.source.expansions(token))

    def integer(self, size: int, is_signed: bool) -> CType:
        return self.words[is_signed] if size == 8 else types.INTEGERS[size, is_signed]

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
