"""Reads a unit of C, and describes its functions, variables and structures as shapes."""

from __future__ import annotations

from saphir.api.interface import Interface, function_shape
from saphir.frontend.c import entities, types
from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.lowering.signatures import signature
from saphir.frontend.c.preprocessor import preprocess
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.translate import translate_with
from saphir.frontend.c.types import ArrayType, CType, FunctionType, PointerType, RecordType
from saphir.ir.module import EXTERNAL, WEAK, Module
from saphir.ir.target import Target
from saphir.runtime.calls import shapes
from saphir.runtime.calls.shapes import Shape
from saphir.support.diagnostics import CompileError
from saphir.support.location import Source
from saphir.support.options import Context
from saphir.targets import host_loading


def read_c(source: Source, target: Target, context: Context, interface: Interface) -> Module:
    checker = Checker(target, context)
    module = translate_with(checker, preprocess(source, target, context), source.name)
    lines = source.text.split("\n")
    for entity in checker.linked.values():
        symbol = module.symbols.get(entity.symbol_name)
        if not entity.is_defined or symbol is None or symbol.linkage not in (EXTERNAL, WEAK):
            continue
        if isinstance(entity, entities.Function):
            shape = _definition(entity, interface, target)
            file, line, _ = entity.token.resolve()
            comment = _comment_above(lines, line - 1) if file == source.name else ""
            description = f"{_prototype(entity)}\n\n{comment}".rstrip()
        else:
            shape = _with_callback(entity.type, entity.token, interface, target)
            description = types.spell(entity.type, entity.name)
        interface.export(entity.name, symbol, shape, description)
    for named in checker.scopes.visible.values():
        if isinstance(named, (entities.Tag, entities.Typedef)) and isinstance(
            named.type, RecordType
        ):
            name = named.type.name if isinstance(named, entities.Tag) else named.name
            if named.type.is_complete():
                interface.types[name] = _shape(named.type).flatten()
    return module


def _definition(function: entities.Function, interface: Interface, target: Target) -> Shape:
    definition, type = function.definition, function.type
    assert definition is not None and isinstance(type, FunctionType)
    params = [
        _with_callback(passed, function.token, interface, target) for passed in definition.passed
    ]
    names = [param.name for param in definition.params]
    return function_shape(str(type), _shape(type.result), params, names)


def _prototype(function: entities.Function) -> str:
    definition, type = function.definition, function.type
    assert definition is not None and isinstance(type, FunctionType)
    params = [types.spell(param.type, param.name) for param in definition.params]
    inside = ", ".join(params + ["..."] * type.is_variadic) or "void"
    return types.spell(type.result, f"{function.name}({inside})")


def _comment_above(lines: list[str], end: int) -> str:
    """Return the text of a comment that has the lines before `end` to itself."""
    start = end = min(end, len(lines))
    while start and lines[start - 1].lstrip().startswith("//"):
        start -= 1
    if start == end and end and lines[end - 1].rstrip().endswith("*/"):
        start -= 1
        while start and "/*" not in lines[start]:
            start -= 1
        if not lines[start].lstrip().startswith("/*"):
            return ""
    text = [line.strip().removesuffix("*/").lstrip("/*").strip() for line in lines[start:end]]
    return "\n".join(text).strip()


def _with_callback(type: CType, token: Token, interface: Interface, target: Target) -> Shape:
    """Describe a place that Python can fill, where a function pointer needs a stub."""
    shape = _shape(type)
    called = type.target if isinstance(type, PointerType) else None
    if isinstance(called, FunctionType) and called.is_prototyped and not called.is_variadic:
        try:
            passed = signature(called.result, called.params, None, token, target)
        except CompileError:
            return shape
        shape.inner.stub = interface.stubs.callback(shape.inner, passed)
    return shape


def _shape(type: CType, is_member: bool = False) -> Shape:
    name, size = str(type), max(type.size, 0)
    parts: list[tuple[str, int, Shape]] = []
    if isinstance(type, PointerType):
        kind, parts = shapes.POINTER, [("", 0, _target(type.target, is_member))]
    elif isinstance(type, ArrayType):
        kind, parts = shapes.ARRAY, [("", 0, _shape(type.element, is_member))]
    elif isinstance(type, FunctionType):
        params = [_shape(param, is_member) for param in type.params]
        return function_shape(name, _shape(type.result, is_member), params, [""] * len(params))
    elif isinstance(type, RecordType) and type.is_complete():
        kind, parts = shapes.STRUCT, _members(type, 0)
    else:
        kind = _kind(type)
    is_const = bool(type.qualifiers & types.CONST)
    return Shape(kind, name, size, type.align, tuple(parts), is_const)


def _target(type: CType, is_member: bool) -> Shape:
    while isinstance(type, ArrayType) and type.size == types.UNKNOWN:
        type = type.element  # Only the call knows how long these rows are.
    if isinstance(type, FunctionType) and not is_member:
        return _shape(type)
    element = type
    while isinstance(element, ArrayType):
        element = element.element
    # A member does not describe the structure that it points to, which may be its own.
    if isinstance(element, (RecordType, FunctionType)) and (is_member or not type.is_complete()):
        return Shape(shapes.VOID, str(type), is_const=bool(type.qualifiers & types.CONST))
    return _shape(type, is_member)


def _members(type: RecordType, start: int) -> list[tuple[str, int, Shape]]:
    members = []
    for field in type.record.fields + type.record.unnamed_bits:
        offset = start + field.offset
        if field.width != types.UNKNOWN:
            members.append((field.name, offset, Shape(shapes.OPAQUE, "a bit-field")))
        elif not field.name and isinstance(field.type, RecordType):
            members += _members(field.type, offset)
        elif field.type.size > 0:
            members.append((field.name, offset, _shape(field.type, True)))
    return members


def _kind(type: CType) -> str:
    if type.plain is types.VOID:
        return shapes.VOID
    if type.is_floating and type.ir.name in ("f32", "f64", host_loading().LONG_DOUBLE):
        return shapes.FLOAT
    if not type.is_integer or type.size > 8:
        return shapes.OPAQUE
    if type.underlying is types.BOOL:
        return shapes.BOOL
    if type.underlying in (types.CHARS[True], types.CHARS[False]):
        return shapes.CHAR
    return shapes.SIGNED if type.signed else shapes.UNSIGNED
