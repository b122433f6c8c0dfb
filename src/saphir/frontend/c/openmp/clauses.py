"""The clauses of a directive, and the variables and array sections that they list."""

from __future__ import annotations

from saphir.frontend.c import tree, types
from saphir.frontend.c.checker import operands, operators
from saphir.frontend.c.checker.conversions import condition, convert, require_usable, rvalue
from saphir.frontend.c.entities import Object
from saphir.frontend.c.openmp.constructs import ALWAYS, DELETE, FROM, TO, Clauses, Item
from saphir.frontend.c.openmp.pragmas import END
from saphir.frontend.c.parser import expressions
from saphir.frontend.c.parser.cursor import Cursor
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Constant, Expr
from saphir.frontend.c.types import LONG, ArrayType, CType, PointerType
from saphir.frontend.c.words import words
from saphir.ir import parallel
from saphir.support.diagnostics import CompileError

PRIVATIZING = ("private", "firstprivate", "lastprivate")
_LISTS = (*PRIVATIZING, "shared", "is_device_ptr", "use_device_ptr")
_REPEATABLE = words("aligned from if linear map reduction to").union(_LISTS)
_COUNTS = words("num_teams num_threads thread_limit")
_WORDS = words("acq_rel acquire capture read relaxed release seq_cst update write")
_SCHEDULES = {
    "static": parallel.STATIC,
    "dynamic": parallel.DYNAMIC,
    "guided": parallel.GUIDED,
    "auto": parallel.STATIC,
    "runtime": parallel.RUNTIME,
}
_MAP_TYPES = {"to": TO, "from": FROM, "tofrom": TO | FROM, "alloc": 0, "release": 0}
_MAP_TYPES["delete"] = DELETE
_MAP_TYPES_OF = {
    "target enter data": ("to", "alloc"),
    "target exit data": ("from", "release", "delete"),
}
_BITWISE = ("&", "|", "^")


def clauses(p: Cursor, directive: str, allowed: frozenset[str]) -> Clauses:
    """clauses = (clause ","?)* end"""
    result = Clauses()
    while not p.accept(END):
        token = p.advance()
        name = token.text
        if name not in allowed:
            raise CompileError(f"'{name}' is not supported on '#pragma omp {directive}'", token)
        if name in result.names and name not in _REPEATABLE:
            raise CompileError(f"there is more than one '{name}' clause", token)
        result.names.add(name)
        if name not in _WORDS:
            p.expect("(")
            _operands(p, directive, name, result)
            p.expect(")")
        p.accept(",")
    return result


def _operands(p: Cursor, directive: str, name: str, result: Clauses) -> None:
    if name in _LISTS:
        result.lists.setdefault(name, []).extend(variables(p))
    elif name in _COUNTS or name == "device":
        result.values[name] = _integer(p, name, name in _COUNTS)
    elif name in ("collapse", "safelen", "simdlen"):
        number = expressions.integer_constant(p, f"the operand of '{name}'")
        if number < 1:
            raise CompileError(f"the operand of '{name}' must be positive", p.token)
        result.collapse = number if name == "collapse" else result.collapse
    elif name == "default":
        result.has_default_none = _one_of(p, ("shared", "none"), name) == "none"
    elif name == "defaultmap":
        for word in ("tofrom", ":", "scalar"):
            _one_of(p, (word,), name)
    elif name == "if":
        _if(p, directive, result)
    elif name == "schedule":
        _schedule(p, result)
    elif name == "reduction":
        _reduction(p, result)
    elif name == "linear" or name == "aligned":
        listed = variables(p)
        step = _integer(p, name, False) if p.accept(":") else Constant(LONG, p.token, 1)
        result.linear.update(dict.fromkeys(listed if name == "linear" else (), step))
    else:
        kind = _map_type(p, directive) if name == "map" else _MAP_TYPES[name]
        result.maps += [(kind, item) for item in _items(p)]


def _one_of(p: Cursor, choices: tuple[str, ...], clause: str) -> str:
    if p.text not in choices:
        expected = " or ".join([f"'{choice}'" for choice in choices])
        raise CompileError(f"'{p.text}' is not supported in '{clause}'; use {expected}", p.token)
    return p.advance().text


def _integer(p: Cursor, what: str, is_positive: bool) -> Expr:
    value = rvalue(expressions.assignment(p))
    if not value.type.is_integer:
        raise CompileError(f"'{what}' needs an integer, not '{value.type}'", value.token)
    if is_positive and isinstance(value, Constant) and value.value < 1:
        raise CompileError(f"the operand of '{what}' must be positive", value.token)
    return convert(value, LONG)


def _if(p: Cursor, directive: str, result: Clauses) -> None:
    """if = (directive-name ":")? expression"""
    parts, length = directive.split(), 0
    while p.peek(length) in parts:
        length += 1
    applies_to = ["target", "parallel"]
    if length and p.peek(length) == ":":
        applies_to = [p.text]
        p.skip(length + 1)
    test = condition(expressions.assignment(p))
    for part in applies_to:
        if result.values.setdefault(f"if {part}", test) is not test:
            raise CompileError("there is more than one 'if' clause", test.token)


def _schedule(p: Cursor, result: Clauses) -> None:
    """schedule = (modifiers ":")? kind ("," expression)?"""
    # Each thread gets its chunks in rising order, which suits all three modifiers.
    while p.text in ("monotonic", "nonmonotonic", "simd") and p.peek() in (",", ":"):
        p.skip(2)
    kind = _one_of(p, tuple(_SCHEDULES), "schedule")
    result.schedule = _SCHEDULES[kind]
    if kind not in ("auto", "runtime") and p.accept(","):
        result.values["schedule"] = _integer(p, "schedule", True)


def _reduction(p: Cursor, result: Clauses) -> None:
    """reduction = operator ":" items"""
    operator = _one_of(p, ("+", "-", "*", *_BITWISE, "&&", "||", "min", "max"), "reduction")
    p.expect(":")
    for item in _items(p):
        type = innermost(item.first.type)
        if item.holder is not None or not item.is_in_variable():
            raise CompileError("a reduction takes a variable or a section of one", item.token)
        is_real = type.is_integer or (type.is_floating and operator not in _BITWISE)
        if not is_real and not (isinstance(type, types.ComplexType) and operator in "+-*"):
            message = f"'{item.variable.name}' of type '{type}' has no reduction by '{operator}'"
            raise CompileError(message, item.token)
        result.reductions.append((operator, item))


def innermost(type: CType) -> CType:
    while isinstance(type, ArrayType):
        type = type.element
    return type


def _map_type(p: Cursor, directive: str) -> int:
    """map-type = ("always" ","?)? kind ":" """
    choices = _MAP_TYPES_OF.get(directive, ("tofrom", "to", "from", "alloc"))
    always = 0
    if p.text == "always" and (p.peek(2) == ":" or p.peek(3) == ":") and p.peek() != "[":
        always = ALWAYS
        p.advance()
        p.accept(",")
    if p.peek() != ":" and directive not in _MAP_TYPES_OF:
        return TO | FROM
    kind = _MAP_TYPES[_one_of(p, choices, "map")]
    p.expect(":")
    return kind | always


def variables(p: Cursor) -> list[Object]:
    found = [_variable(p)]
    while p.accept(","):
        found.append(_variable(p))
    return found


def _variable(p: Cursor) -> Object:
    token = p.identifier()
    name = operands.name(p.checker, token)
    if not isinstance(name, tree.Name) or not isinstance(name.entity, Object):
        raise CompileError(f"'{token.text}' is not a variable", token)
    if name.entity.is_thread_local:
        raise CompileError(f"the thread-local '{token.text}' cannot stand in a clause", token)
    return name.entity


def _items(p: Cursor) -> list[Item]:
    found = [_item(p)]
    while p.accept(","):
        found.append(_item(p))
    return found


def _item(p: Cursor) -> Item:
    """item = variable (("." | "->") identifier | subscript)*"""
    item = Item(p.token, _variable(p))
    while p.text == "[" or (p.text in (".", "->") and item.last is None):
        token, base = p.advance(), item.first
        if isinstance(base.type, PointerType):
            if item.last is not None:
                raise CompileError("a section of pointers is not contiguous", token)
            item.pointer, item.pointer_holder, item.holder = base, item.holder, None
        if token.text == "[":
            _subscript(p, item)
            continue
        item.first = operands.member(token, base, p.identifier())
        assert isinstance(item.first, tree.Member)
        if item.first.field.parts:
            raise CompileError("a bit-field cannot stand in a clause", token)
        item.holder = item.holder or item.first.base
    require_usable(item.first.type, item.token)
    return item


def _subscript(p: Cursor, item: Item) -> None:
    """subscript = "[" (expression | expression? ":" expression?) "]" """
    token, base = p.token, item.first
    one = Constant(LONG, token, 1)
    lower = Constant(LONG, token, 0) if p.text == ":" else _integer(p, "a subscript", False)
    length: Expr = one
    if p.accept(":"):
        if p.text != "]":
            length = _integer(p, "a subscript", False)
        elif isinstance(base.type, ArrayType) and base.type.is_complete():
            sizes = [operands.size_of_type(token, type) for type in (base.type, base.type.element)]
            whole = tree.Binary(LONG, token, "/", convert(sizes[0], LONG), convert(sizes[1], LONG))
            length = tree.Binary(LONG, token, "-", whole, lower)
        else:
            raise CompileError(f"the section of '{item.variable.name}' needs a length", token)
    p.expect("]")
    item.first = operators.subscript(token, base, lower)
    end = tree.Binary(LONG, token, "+", lower, length)
    if length is not one or item.last is not None:
        last = tree.Binary(LONG, token, "-", end, one)
        item.last = operators.subscript(token, item.last or base, last)
        item.lengths.append(length)


def check_lists(result: Clauses, token: Token) -> None:
    """A variable has one role, or else is both first and last private."""
    roles = [(name, variable) for name in _LISTS for variable in result.listed(name)]
    roles += [("reduction", item.variable) for _, item in result.reductions]
    roles += [("linear", variable) for variable in result.linear]
    reduced = {item.variable: item.first.type for _, item in result.reductions}
    seen: dict[Object, list[str]] = {}
    for role, variable in roles:
        seen.setdefault(variable, []).append(role)
        type, problem = reduced.get(variable, variable.type), ""
        if seen[variable] not in ([role], ["firstprivate", "lastprivate"]):
            problem = "is in more than one clause"
        elif role.endswith("_ptr"):
            problem = "" if isinstance(type, PointerType) else "is not a pointer"
        elif role == "linear" and not (type.is_integer or isinstance(type, PointerType)):
            problem = "is neither an integer nor a pointer"
        elif role != "shared" and not type.is_complete():
            problem = "has an incomplete type"
        elif role not in ("shared", "firstprivate") and type.qualifiers & types.CONST:
            problem = "is read-only"
        if problem:
            raise CompileError(f"'{variable.name}' in '{role}' {problem}", token)
