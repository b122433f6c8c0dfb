"""The builtins behind <math.h>, <complex.h> and <tgmath.h>."""

from __future__ import annotations

from saphir.frontend.c import tree, types
from saphir.frontend.c.checker import operands
from saphir.frontend.c.checker.complex import real_type
from saphir.frontend.c.checker.conversions import rvalue
from saphir.frontend.c.checker.state import Checker
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Constant, Expr
from saphir.frontend.c.types import ComplexType, CType, FunctionType, PointerType
from saphir.ir import floats
from saphir.support.diagnostics import CompileError


def floating(checker: Checker, token: Token, name: str, suffix: str, args: list[Expr]) -> Expr:
    """Check one of `builtins.FLOATING`."""
    type = operands.floating_type(checker, suffix)
    params = {"copysign": [type, type], "fabs": [type], "powi": [type, types.INT]}.get(name)
    if params is None:
        return _constant(token, name, type, args)
    prototype = FunctionType(type, params, True, False)
    args = operands.arguments(checker, token, f"'{token.text}'", prototype, args)
    if name == "powi":
        from saphir.frontend.c.routines import call_routine

        return call_routine(checker, token, "power.h", type, "power", args)
    x, sign, bit = args[0], args[-1], floats.sign_bit(type.ir)
    if isinstance(x, Constant) and isinstance(sign, Constant):
        return Constant(type, token, x.value & ~bit | (0 if name == "fabs" else sign.value & bit))
    return tree.Intrinsic(type, token, name, args)


def _constant(token: Token, name: str, type: CType, args: list[Expr]) -> Expr:
    infinity, count = floats.infinity(type.ir), int(name.startswith("nan"))
    operands.require_count(token, args, count, count)
    if not args:
        return Constant(type, token, infinity)
    quiet_bit = floats.nan(type.ir) ^ infinity
    try:
        payload = int(args[0].data or b"0", 0) if isinstance(args[0], tree.StringLiteral) else -1
    except ValueError:
        payload = -1
    if payload < 0:
        raise CompileError(f"'{token.text}' needs a string literal with a number or nothing", token)
    payload %= quiet_bit
    if name == "nans":
        return Constant(type, token, infinity | (payload or quiet_bit >> 1))
    return Constant(type, token, infinity | quiet_bit | payload)


def make_complex(token: Token, args: list[Expr]) -> Expr:
    type = args[0].type.plain
    if not type.is_floating or args[1].type.plain is not type:
        raise CompileError(f"'{token.text}' needs two arguments of one floating type", token)
    return tree.Parts(types.complex_of(type), token, args)


def choose_function(token: Token, args: list[Expr]) -> tuple[Expr, list[Expr]]:
    """Check `__builtin_tgmath(functions..., arguments...)`. Return what to call, and with what."""
    count = len(_prototype(token, args[0]).params)
    functions, args = args[:-count], args[-count:]
    lists = [_prototype(token, function).params for function in functions]
    if len(lists) < 2 or any(len(params) != count for params in lists):
        raise CompileError(f"the functions of '{token.text}' do not match", token)
    generic = [i for i in range(count) if any(p[i] is not lists[0][i] for p in lists)]
    given = [args[index].type for index in generic]
    if not generic or not all(types.is_number(type) for type in given):
        raise CompileError("the arguments of a type-generic function must be numbers", token)
    reals = [real_type(type) if real_type(type).is_floating else types.DOUBLE for type in given]
    widest = max(reals, key=lambda type: type.rank)
    is_complex = any(isinstance(type, ComplexType) for type in given)
    choices = []
    for function, params in zip(functions, lists, strict=True):
        param = params[generic[0]]
        real, takes_complex = real_type(param), isinstance(param, ComplexType)
        if takes_complex >= is_complex and real.ir.bits >= widest.ir.bits:
            choices.append(((takes_complex, real is not widest, real.rank), function))
    if not choices:
        raise CompileError("no type-generic function suits these arguments", token)
    return min(choices, key=lambda choice: choice[0])[1], args


def _prototype(token: Token, function: Expr) -> FunctionType:
    pointer = rvalue(function).type
    type = pointer.target if isinstance(pointer, PointerType) else None
    if not isinstance(type, FunctionType) or not type.params or type.is_variadic:
        raise CompileError(f"'{token.text}' needs functions with fixed parameters", function.token)
    return type
