"""Reads a unit of IR, and describes its functions and variables as shapes."""

from __future__ import annotations

from saphir.api.interface import Interface, function_shape
from saphir.ir.module import EXTERNAL, WEAK, Function, Module, Variable
from saphir.ir.parser import parse_module
from saphir.ir.types import F80, I1, PTR, Aggregate, Type
from saphir.runtime.calls import shapes
from saphir.runtime.calls.shapes import Shape
from saphir.support.location import Source
from saphir.targets import host_loading

_RESULT_SPACING = 16  # Room for any scalar.


def read_ir(source: Source, interface: Interface) -> Module:
    module = parse_module(source)
    for symbol in module.symbols.values():
        if not symbol.is_defined() or symbol.linkage not in (EXTERNAL, WEAK):
            continue
        if isinstance(symbol, Function):
            shape = _function(symbol)
            interface.export(symbol.name, symbol, shape, f"func @{symbol.name}{shape.name}")
        elif isinstance(symbol, Variable):
            byte = Shape(shapes.UNSIGNED, "i8", 1, is_const=symbol.readonly)
            shape = shapes.array_of(byte, symbol.size, f"{symbol.size} bytes")
            interface.export(symbol.name, symbol, shape, f"var @{symbol.name}")
    return module


def _function(function: Function) -> Shape:
    signature = function.signature
    params = [_shape(param) for param in signature.params]
    results = [
        _shape(t) for t in ([signature.returned] if signature.returned else signature.results)
    ]
    result = results[0] if results else shapes.ANYTHING
    if len(results) > 1:
        parts = tuple([("", _RESULT_SPACING * n, part) for n, part in enumerate(results)])
        result = Shape(shapes.RESULTS, _spell(results), _RESULT_SPACING * len(parts), 16, parts)
    spelling = _spell(params) + (f" -> {result.name}" if results else "")
    return function_shape(spelling, result, params, [""] * len(params))


def _spell(types: list[Shape]) -> str:
    return f"({', '.join([type.name for type in types])})"


def _shape(type: Type | Aggregate) -> Shape:
    if isinstance(type, Aggregate):
        parts = tuple([(f"f{n}", at, _shape(field)) for n, (at, field) in enumerate(type.fields)])
        inside = tuple([part for part in parts if part[1] + part[2].size <= type.size])
        return Shape(shapes.STRUCT, f"{{size {type.size}}}", type.size, type.align, inside)
    if type is PTR:
        # The IR does not say whether a pointer is written through, so it may be.
        return shapes.pointer_to(shapes.ANYTHING, type.name)
    if type.name in ("f32", "f64", host_loading().LONG_DOUBLE):
        return Shape(shapes.FLOAT, type.name, 16 if type is F80 else type.size)
    if type.is_int and not type.is_vector and type.bits <= 64:
        return Shape(shapes.BOOL if type is I1 else shapes.SIGNLESS, type.name, type.size)
    return Shape(shapes.OPAQUE, type.name, type.size)
