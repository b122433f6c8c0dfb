"""Structures, unions and enumerations (C17 6.7.2.1 to 6.7.2.3)."""

from __future__ import annotations

from saphir.frontend.c import layout, types
from saphir.frontend.c.checker.conversions import integer_constant
from saphir.frontend.c.checker.declarators import (
    INTEGER_MODES,
    has_attribute,
    requested_alignment,
    type_of,
)
from saphir.frontend.c.checker.state import Checker, redefinition
from saphir.frontend.c.entities import Enumerator, Tag
from saphir.frontend.c.syntax import Attribute, Declarator, Specifiers
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Expr
from saphir.frontend.c.types import UNKNOWN, ArrayType, CType, Field, FunctionType, RecordType
from saphir.support.diagnostics import CompileError


def tag(checker: Checker, keyword: Token, name: Token | None, declares: bool) -> Tag:
    """Find or make a tag. One that is being declared hides any of an outer scope."""
    text = "" if name is None else name.text
    found = checker.scopes.tag(text, declares) if text else None
    if found is not None:
        if found.keyword != keyword.text:
            raise CompileError(f"'{text}' is already the tag of '{found.type}'", name)
        return found
    type: CType
    if keyword.text == "enum":
        type = CType(f"enum {text or '<anonymous>'}")
    else:
        type = checker.new_record(keyword.text, text)
    found = Tag(text, type, name or keyword, keyword.text)
    if text:
        checker.scopes.declare_tag(found)
    return found


def begin_definition(checker: Checker, keyword: Token, name: Token | None) -> CType:
    defined = tag(checker, keyword, name, True)
    if defined.is_defined:
        raise redefinition(f"'{defined.type}'", name or keyword, defined)
    defined.is_defined = True
    return defined.type


def add_member(
    checker: Checker,
    owner: RecordType,
    members: list[layout.Request],
    specifiers: Specifiers,
    declarator: Declarator,
    width: Expr | None,
) -> None:
    name, token, record = declarator.name, declarator.token, owner.record
    if specifiers.storage:
        raise CompileError(f"a member cannot be '{specifiers.storage}'", specifiers.token)
    if members and not members[-1].field.type.is_complete():
        raise CompileError("a flexible array member must be the last member", token)
    type = type_of(checker, specifiers, declarator)
    field = Field(name, type) if width is None else _bit_field(declarator, type, width)
    if type.size == UNKNOWN:
        _require_flexible_array(owner, field, token)
    attributes = specifiers.attributes + declarator.attributes
    is_packed = bool(attributes) and has_attribute(attributes, "packed")
    members.append(layout.Request(field, requested_alignment(attributes), is_packed))

    index = len(record.fields)
    if name:
        paths = {name: [index]}
    elif isinstance(type, RecordType):
        paths = {inner: [index, *path] for inner, path in type.record.paths.items()}
    else:
        record.unnamed_bits.append(field)
        return
    for member in paths:
        if member in record.paths:
            raise CompileError(f"duplicate member '{member}'", token)
    record.paths.update(paths)
    record.fields.append(field)
    record.member_qualifiers |= types.deep_qualifiers(type)


def _require_flexible_array(owner: RecordType, field: Field, token: Token) -> None:
    type = field.type
    if isinstance(type, FunctionType):
        raise CompileError(f"member '{field.name}' is declared as a function", token)
    if not isinstance(type, ArrayType):
        raise CompileError(f"member '{field.name}' has incomplete type '{type}'", token)
    if type.is_complete() or type.element.size == UNKNOWN:
        raise CompileError("a variable-length array in a structure is not supported", token)
    if owner.record.is_union:
        raise CompileError("a union cannot have a flexible array member", token)


def _bit_field(declarator: Declarator, type: CType, width: Expr) -> Field:
    name, token = declarator.name, width.token
    if not type.is_integer or type.qualifiers & types.ATOMIC:
        raise CompileError(f"a bit-field cannot have the type '{type}'", declarator.token)
    bits = integer_constant(width, "the width of a bit-field")
    if bits < 0 or (bits == 0 and name):
        raise CompileError(f"the width of bit-field '{name}' must be positive", token)
    if bits > (1 if type.underlying is types.BOOL else 8 * type.size):
        raise CompileError(f"the width of bit-field '{name}' exceeds its type", token)
    return Field(name, types.bit_field_type(type, bits), bits)


def complete_record(
    checker: Checker,
    brace: Token,
    type: RecordType,
    members: list[layout.Request],
    attributes: list[Attribute],
    pack: int,
) -> None:
    if has_attribute(attributes, "packed"):
        for member in members:
            member.is_packed = True
    type.record.may_alias = has_attribute(attributes, "may_alias")
    align = max(requested_alignment(attributes), 1)
    if checker.target.is_microsoft:
        from saphir.frontend.c import microsoft_layout

        microsoft_layout.lay_out(type, members, requested_alignment(attributes), pack)
    else:
        layout.lay_out(type, members, align, pack, checker.target.unnamed_bit_fields_align)
    if type.size > types.LARGEST_OBJECT:
        raise CompileError(f"'{type}' is too large", brace)
    if has_attribute(attributes, "transparent_union"):
        make_transparent(type)


def make_transparent(type: CType) -> None:
    """Apply `transparent_union`, if the union is passed just as each of its members is."""
    if isinstance(type, RecordType) and type.record.is_union and type.size >= types.INT.size:
        type.record.is_transparent = all(
            f.type.is_scalar and not f.type.is_floating and f.type.size == type.size
            for f in type.record.fields
        )


def fix_underlying_type(type: CType, underlying: CType, token: Token) -> None:
    """Apply C23's `enum tag : underlying`, which completes the type at once."""
    if not underlying.is_integer:
        raise CompileError(f"an enumeration cannot be of type '{underlying}'", token)
    if type.is_complete() and type.underlying is not underlying.underlying:
        raise CompileError(f"'{type}' was declared with another underlying type", token)
    type.represent_as(underlying.underlying)


def add_enumerator(checker: Checker, type: CType, name: Token, value: int) -> Enumerator:
    if checker.scopes.innermost(name.text) is not None:
        raise CompileError(f"redeclaration of '{name.text}'", name)
    choices = [type] if type.is_complete() else [types.INT, checker.ptrdiff, checker.size]
    fitting = [choice for choice in choices if _fits(choice, value)]
    if not fitting:
        where = f"'{type.underlying}'" if type.is_complete() else "any integer type"
        raise CompileError(f"the value of '{name.text}' is too large for {where}", name)
    enumerator = Enumerator(name.text, fitting[0], name, value, type)
    checker.scopes.declare(name.text, enumerator)
    return enumerator


def complete_enum(
    checker: Checker, type: CType, enumerators: list[Enumerator], attributes: list[Attribute]
) -> None:
    """As in gcc, an enumeration is unsigned unless it needs a sign, and as wide as it must be.

    Microsoft's are `int`.
    """
    if type.is_complete():
        return
    lowest = min(enumerator.value for enumerator in enumerators)
    highest = max(enumerator.value for enumerator in enumerators)
    sizes = [1, 2, 4, 8] if has_attribute(attributes, "packed") else [4, 8]
    for attribute in attributes:
        if attribute.name == "mode":
            sizes = [INTEGER_MODES[attribute.text]] if attribute.text in INTEGER_MODES else []
    for size in sizes:
        is_int = checker.target.is_microsoft and size == 4 and _fits(types.INT, highest)
        underlying = checker.integer(size, lowest < 0 or is_int)
        if _fits(underlying, lowest) and _fits(underlying, highest):
            break
    else:
        raise CompileError(f"no integer type holds all values of '{type}'", enumerators[-1].token)
    type.represent_as(underlying)
    if requested_alignment(attributes) > type.align:
        raise CompileError("'aligned' is not supported on an enumeration", enumerators[-1].token)
    for enumerator in enumerators:
        if enumerator.type is not types.INT:
            enumerator.type = type


def _fits(type: CType, value: int) -> bool:
    highest = 1 if type.underlying is types.BOOL else type.ir.mask >> type.signed
    return (-highest - 1 if type.signed else 0) <= value <= highest
