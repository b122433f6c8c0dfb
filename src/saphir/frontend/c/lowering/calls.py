"""Calls, and the few library functions that the IR has opcodes for."""

from __future__ import annotations

from saphir.frontend.c import constants, entities, tree
from saphir.frontend.c.lowering import checks, expressions, memory
from saphir.frontend.c.lowering.signatures import carrier, signature
from saphir.frontend.c.lowering.state import Lowering
from saphir.frontend.c.types import CType, FunctionType, PointerType, RecordType, pointer_to
from saphir.frontend.c.words import words
from saphir.ir import ops
from saphir.ir.builder import Builder
from saphir.ir.graph import Value, const
from saphir.ir.module import Function
from saphir.ir.types import F32, F64, F80, I8, I16, I32, I64, PTR, VOID, Signature

# For each library function, its opcode and the signature that shows it to be the standard one.
_OPCODES = {
    "memcpy": (ops.MEMCPY, Signature((PTR, PTR, I64), (PTR,))),
    "memset": (ops.MEMSET, Signature((PTR, I32, I64), (PTR,))),
    "abs": (ops.ABS, Signature((I32,), (I32,))),
    "labs": (ops.ABS, Signature((I64,), (I64,))),
    "llabs": (ops.ABS, Signature((I64,), (I64,))),
    "fabsf": (ops.FABS, Signature((F32,), (F32,))),
    "fabs": (ops.FABS, Signature((F64,), (F64,))),
    "fabsl": (ops.FABS, Signature((F80,), (F80,))),
    "sqrtf": (ops.FSQRT, Signature((F32,), (F32,))),
    "sqrt": (ops.FSQRT, Signature((F64,), (F64,))),
    **{
        name + suffix: (op, Signature((type,) * arity, (type,)))
        for suffix, type in (("f", F32), ("", F64))
        for name, op, arity in (
            ("floor", ops.FFLOOR, 1),
            ("ceil", ops.FCEIL, 1),
            ("trunc", ops.FTRUNC, 1),
            ("fmin", ops.FMIN, 2),
            ("fmax", ops.FMAX, 2),
        )
    },
}
# These treat NaNs otherwise than the library does.
_ONLY_IF_FINITE = (ops.FMIN, ops.FMAX)
# But for `errno`, these depend on their arguments alone. Each has a twin that ends in "f".
_MATH = words(
    "acos acosh asin asinh atan atan2 atanh cbrt cos cosh erf erfc exp exp2 expm1 fmod hypot log "
    "log10 log1p log2 pow round sin sinh tan tanh"
)
_STRLEN = Signature((PTR,), (I64,))


def call(f: Lowering, expr: tree.Call) -> Value:
    builder, function = f.builder, tree.callee_of(expr)
    if f.site is not None or function in f.symbols.inquirers:
        expr = _informed(f, expr, function)
        function = tree.callee_of(expr)
    called = _signature(f, expr, function)
    library = "" if function is None or f.symbols.defines(function) else function.symbol_name
    if not f.options.builtins or library in f.options.ordinary_functions:
        library = library if expr.callee.token.text.startswith("__builtin_") else ""
    if library == "strlen" and called == _STRLEN:
        length = constants.string_length(expr.args[0])
        if length is not None:
            return const(I64, length)

    args = _arguments(f, expr.args)
    for index in f.target.packed_parameters(called):
        param = called.params[index]
        if param is I8 or param is I16:
            args[index] = builder.resize(args[index], param, False)
    if library in _OPCODES and called == _OPCODES[library][1]:
        op = _OPCODES[library][0]
        if op not in _ONLY_IF_FINITE or f.options.finite_math:
            builder.location = expr.token
            return _inline(f, expr, op, called, args)
    callee = expressions.value(f, expr.callee)
    if not f.options.math_errno and _is_math(library, called):
        callee.aux.attributes.add("const")
    builder.location = expr.token
    if f.checks and function is None:
        checks.places.callee(f, callee)
    returned = memory.temporary(f, expr.type) if isinstance(expr.type, RecordType) else None
    if returned is not None and called.returned is not None:
        args.insert(0, returned)
    result = builder.call(callee, called, args)
    if len(called.results) > 1:
        returned = memory.pair(f, expr.type, list(result.results))
    if function is not None and "noreturn" in function.attributes:
        if "unreachable" in f.checks:
            checks.fail(f, "unreachable", "a function that is declared noreturn has returned")
        builder.unreachable()
        f.stop()
    return returned or (narrow(builder, result, expr.type) if called.results else result)


def _informed(f: Lowering, expr: tree.Call, function: entities.Function | None) -> tree.Call:
    """Rewrite a call from or to an inline function that asks about its arguments."""
    from saphir.frontend.c.lowering import queries

    expr, token = queries.with_pack(f, expr), expr.token
    if function is None or function not in f.symbols.inquirers:
        return expr
    copy = queries.specialized(f, expr, function, f.symbols.inquirers[function])
    if copy is None:
        return expr
    callee = tree.AddressOf(pointer_to(copy.type), token, tree.Name(copy.type, token, copy))
    return tree.Call(expr.type, token, callee, expr.args)


def _is_math(name: str, called: Signature) -> bool:
    """Is this a function of the math library, called with the types that the standard gives it?"""
    type = F64 if name in _MATH else F32 if name[-1:] == "f" and name[:-1] in _MATH else None
    return called.results == (type,) and all(param is type for param in called.params)


def widen(builder: Builder, value: Value, type: CType) -> Value:
    """Prepare a value to cross a call, where nothing is narrower than `int`."""
    return builder.resize(value, I32, type.signed) if type.is_scalar and type.size < 4 else value


def narrow(builder: Builder, value: Value, type: CType) -> Value:
    """Undo `widen` on the other side."""
    return builder.resize(value, type.ir, False) if type.is_scalar and type.size < 4 else value


def _arguments(f: Lowering, args: list[tree.Expr]) -> list[Value]:
    values = []
    for arg in args:
        value = widen(f.builder, expressions.value(f, arg), arg.type)
        if carrier(arg.type) is not arg.type:
            value = f.builder.load(carrier(arg.type).ir, value)
        if arg.type.size > 0:
            values.append(value)
    return values


def _signature(f: Lowering, expr: tree.Call, function: entities.Function | None) -> Signature:
    pointer = expr.callee.type
    assert isinstance(pointer, PointerType) and isinstance(pointer.target, FunctionType)
    type, args = pointer.target, [arg.type for arg in expr.args]
    if type.is_prototyped:
        return signature(
            expr.type, args, len(type.params) if type.is_variadic else None, expr.token, f.target
        )
    # The callee may be variadic, unless we have its definition.
    if function is not None and function.is_defined:
        symbol = f.symbols.of_entity(function)
        exact = signature(expr.type, args, None, expr.token, f.target)
        if isinstance(symbol, Function) and symbol.signature == exact:
            return exact
    return signature(expr.type, args, len(args), expr.token, f.target)


def _inline(
    f: Lowering, expr: tree.Call, op: ops.Op, called: Signature, args: list[Value]
) -> Value:
    builder = f.builder
    if op is ops.MEMSET:
        args[1] = builder.resize(args[1], I8, False)
    if op is ops.MEMSET or op is ops.MEMCPY:
        builder.emit(op, VOID, args)
        return args[0]
    if f.checks and op is ops.ABS:
        checks.numbers.negation(f, expr.type, args[0])
    result = builder.emit(op, args[0].type, args)
    if op is not ops.FSQRT or not f.options.math_errno:
        return result
    # A negative argument must set `errno`, which is left to the library.
    failed, done = f.function.new_block(), f.function.new_block()
    to_failed, to_done = builder.branch(builder.compare(ops.FNE, result, result), failed, done)
    to_failed.unlikely = True
    to_done.add_arg(result)
    f.start(failed)
    builder.jump(done, [builder.call(expressions.value(f, expr.callee), called, args)])
    f.start(done)
    return done.add_param(result.type)
