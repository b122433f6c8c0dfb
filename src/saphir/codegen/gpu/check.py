"""Rejects what a device cannot do, at the line that asks for it."""

from __future__ import annotations

from saphir.analysis.call_graph import CallGraph
from saphir.codegen.gpu.model import SHUFFLE_DOWN, DeviceTarget, callee_name, instructions
from saphir.ir import kernels, ops
from saphir.ir.graph import Value
from saphir.ir.module import Function, Module, Symbol, Variable, direct_callee
from saphir.ir.types import F32, F64, I1, I8, I16, I32, I64, PTR, VOID, Type
from saphir.support.diagnostics import CompileError

_TYPES = (VOID, I1, I8, I16, I32, I64, F32, F64, PTR)
_UNAVAILABLE = {
    "alloca": "an array of variable length",
    "stack_save": "an array of variable length",
    "stack_restore": "an array of variable length",
    "va_start": "a variadic function",
    "indirect_jump": "a computed goto",
    "asm": "inline assembly",
    "native": "an instruction of the host",
    "return_address": "the return address",
    "frame_address": "the frame address",
}


def check_module(module: Module, target: DeviceTarget) -> None:
    recursive = CallGraph(module).recursive
    for function in module.functions():
        for value in instructions(function):
            problem = _problem(value, target)
            if problem is None and function in recursive and not target.allows_recursion:
                problem = "recursion" if _callee(value) in recursive else None
            if problem is not None:
                message = f"{problem} cannot be used in {target.name} code"
                raise CompileError(message, value.location or function.location)
        _check_signature(function, target)
    for variable in module.variables():
        _check_variable(variable, target)


def _callee(value: Value) -> Function | None:
    return direct_callee(value) if value.op is ops.CALL else None


def _problem(value: Value, target: DeviceTarget) -> str | None:
    if value.op.name in _UNAVAILABLE:
        return _UNAVAILABLE[value.op.name]
    operands = value.args
    if value.op is ops.CALL:
        problem = _call_problem(value, target)
        if problem is not None:
            return problem
        operands = operands[1:]
    elif value.op.is_terminator and value.block is not None:
        operands = operands + [arg for edge in value.block.succs for arg in edge.args]
    for operand in (value, *value.results, *operands):
        problem = _type_problem(operand.type)
        if problem is None and operand.op is ops.SYMBOL:
            problem = _symbol_problem(operand.aux)
        if problem is not None:
            return problem
    return None


def _call_problem(call: Value, target: DeviceTarget) -> str | None:
    callee, name = direct_callee(call), callee_name(call)
    if callee is None:
        return "a call through a pointer"
    if name and name not in kernels.SIGNATURES and not (name == SHUFFLE_DOWN and target.warp_size):
        return f"the function '{name}', which has no definition for the device,"
    if call.aux.fixed is not None and len(call.aux.params) != len(callee.signature.params):
        return "a variadic function"
    own, expected = call.aux, kernels.SIGNATURES.get(name, callee.signature)
    if (own.params, own.results, own.returned) != (
        expected.params,
        expected.results,
        expected.returned,
    ):
        return f"a call that does not match the type of '{callee.name}'"
    return "a call of a kernel" if "kernel" in callee.attributes else None


def _type_problem(type: Type) -> str | None:
    if type in _TYPES:
        return None
    if type.is_float and not type.is_vector:
        return "a float wider than double"
    return f"the type {type}"


def _symbol_problem(symbol: Symbol) -> str | None:
    if not isinstance(symbol, Variable):
        return f"the address of the code '{symbol.name}'"
    if not symbol.is_defined():
        return f"the variable '{symbol.name}', which has no definition for the device,"
    return f"the thread-local variable '{symbol.name}'" if symbol.thread_local else None


def _check_signature(function: Function, target: DeviceTarget) -> None:
    signature = function.signature
    if "kernel" in function.attributes and (signature.results or signature.returned):
        raise CompileError(f"the kernel '{function.name}' cannot return a value", function.location)
    for problem in map(_type_problem, [*signature.argument_types(), *signature.results]):
        if problem is not None:
            raise CompileError(f"{problem} cannot be used in {target.name} code", function.location)


def _check_variable(variable: Variable, target: DeviceTarget) -> None:
    if variable.group and (any(variable.data or b"") or variable.relocations):
        message = f"'{variable.name}' is in group memory, which cannot be initialized"
        raise CompileError(message, variable.location)
    for _, symbol, _ in variable.relocations:
        problem = _symbol_problem(symbol)
        if problem is None and (
            not target.allows_addresses_in_data or (isinstance(symbol, Variable) and symbol.group)
        ):
            problem = f"the address of '{symbol.name}' in an initializer"
        if problem is not None:
            raise CompileError(f"{problem} cannot be used in {target.name} code", variable.location)
