"""What a failed check does: it calls a handler, which prints a line and traps.

A handler is a function of the module, so no library of ours is needed. It is named after its check
and serves all places with the same message. A silent one only traps: a backtrace tells the rest.
"""

from __future__ import annotations

from saphir.frontend.c import entities
from saphir.frontend.c.entities import Image
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.types import CType, PointerType
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import FALSE, Value, const
from saphir.ir.module import INTERNAL, Function
from saphir.ir.types import F64, I32, I64, I128, PTR, VOID, Signature
from saphir.support.options import remapped

# A value that the message shows, with its type.
Operand = tuple[Value, CType]

_PRINT = "dprintf"
_STANDARD_ERROR = const(I32, 2)


def fail_if(
    f: Lowering, check: str, condition: Value, message: str, *operands: Operand, type: object = ""
) -> None:
    """In `message`, `{}` stands for the next operand, and `{type}` for `type`."""
    if condition is FALSE or f.is_dead():
        return
    builder = f.builder
    failed, fine = f.function.new_block(), f.function.new_block()
    builder.branch(condition, failed, fine)[0].unlikely = True
    f.start(failed)
    fail(f, check, message, *operands, type=type)
    builder.unreachable()
    f.start(fine)


def fail(f: Lowering, check: str, message: str, *operands: Operand, type: object = "") -> None:
    builder = f.builder
    if check in f.options.silent_checks or not _can_print(f):
        handler, args = _handler(f, check, "", "", ()), []
    else:
        path, line, column = builder.location.resolve() if builder.location else ("", 0, 0)
        conversions = [_conversion(type) for _, type in operands]
        text = _escaped(message).format(*conversions, type=_escaped(str(type)))
        handler = _handler(f, check, remapped(path, f.options.macro_prefixes), text, operands)
        args = [const(I32, line), const(I32, column), *[_passed(builder, *o) for o in operands]]
    builder.call(handler.address, handler.signature, args)


def _can_print(f: Lowering) -> bool:
    """Is there a `dprintf`, and is it the C library's?"""
    if not f.options.hosted or f.options.offload or f.target.is_microsoft:
        return False
    owner = f.symbols.named(_PRINT)
    return owner is None or (isinstance(owner, entities.Function) and not f.symbols.defines(owner))


def _escaped(text: str) -> str:
    return text.replace("%", "%%")


def _conversion(type: CType) -> str:
    if type.is_floating:
        return "%.17g"
    if isinstance(type, PointerType):
        return "0x%llx"
    if type.ir is I128:
        return "0x%016llx%016llx"
    return ("%lld" if type.signed else "%llu") if type.ir is I64 else "%d" if type.signed else "%u"


def _passed(builder: Builder, value: Value, type: CType) -> Value:
    """Promote a value as an argument of `printf` is promoted. A long double loses digits."""
    if type.is_floating and value.type is not F64:
        return builder.convert(ops.FPEXT if value.type.bits < 64 else ops.FPTRUNC, F64, value)
    return builder.resize(value, I32, type.signed) if value.type.bits < 32 else value


def _handler(
    f: Lowering, check: str, path: str, text: str, operands: tuple[Operand, ...]
) -> Function:
    symbols = f.symbols
    if (check, path, text) in symbols.handlers:
        return symbols.handlers[check, path, text]
    types = [F64 if c.is_floating else I32 if c.size < 4 else c.ir for _, c in operands]
    name = symbols.unique_name("__saphir_" + check.replace("-", "_"))
    handler = Function(name, Signature((I32, I32, *types) if text else ()), INTERNAL)
    handler.attributes.update(("cold", "noinline", "noreturn"))
    symbols.module.add(handler)
    symbols.handlers[check, path, text] = handler
    builder = Builder(handler.new_entry())
    if text:
        line = f"{_escaped(path)}:%d:%d: runtime error: {text} [-fsanitize={check}]\n"
        _print(f, builder, line, handler.entry.params)
    builder.emit(ops.TRAP, VOID, [])
    return handler


def _print(f: Lowering, builder: Builder, format: str, values: list[Value]) -> None:
    data = format.encode("utf-8", "surrogateescape")
    args = [_STANDARD_ERROR, f.symbols.constant(".str", Image(data, {}, len(data) + 1), 1).address]
    for value in values:
        halves = [builder.binary_const(ops.LSHR, value, 64), value] if value.type is I128 else []
        args += [builder.resize(half, I64, False) for half in halves] or [value]
    printer = f.symbols.library(_PRINT, Signature((I32, PTR), (I32,), fixed=2))
    called = Signature(tuple([arg.type for arg in args]), (I32,), fixed=2)
    builder.call(printer.address, called, args)
