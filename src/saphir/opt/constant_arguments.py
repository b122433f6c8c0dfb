"""Constant arguments: a parameter that gets one value from every call is that value.

    func @scale(i32 %x, i32 %by) internal         func @scale(i32 %x, i32 %by) internal
      %q = sdiv i32 %x, %by                  =>     %q = sdiv i32 %x, 8
    call @scale(i32 %a, i32 8)                    call @scale(i32 %a, i32 8)

The value may be a symbol, so a call through a parameter can become direct, and then be inlined.
Callers come first, which lets a constant travel down a chain of calls. No function is copied and no
signature changes.

See Callahan, Cooper, Kennedy and Torczon, "Interprocedural Constant Propagation", 1986.
"""

from __future__ import annotations

from saphir.analysis.call_graph import CallGraph
from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.module import INTERNAL, Function, Label, Module, Variable, direct_callee
from saphir.support.diagnostics import Diagnostics

# Functions that are also called from outside the module, or that their author keeps apart.
_OPAQUE = frozenset(["constructor", "destructor", "kernel", "noinline"])
# Code generation adds calls by these names, and they reach the module's own definition.
_LIBRARY = frozenset(["memcpy", "memset", "fma", "fmaf", "fmal", "fmaf128", "sqrtf128"])


def propagate_arguments(module: Module, diagnostics: Diagnostics) -> list[Function]:
    calls = _direct_calls(module)
    if not calls:
        return []
    graph = CallGraph(module)
    changed = []
    for function in reversed(graph.bottom_up):
        if function in calls and len(calls[function]) == graph.use_count(function):
            count = _bind_params(function, calls[function])
            if count:
                changed.append(function)
                message = f"every call passes {function.name} the same constant"
                diagnostics.optimized("constant-arguments", message, function.location)
                diagnostics.count("constant-arguments", "parameters replaced", count)
    return changed


def _direct_calls(module: Module) -> dict[Function, list[Value]]:
    """List the well-formed calls of each function whose callers can all be known."""
    functions = module.functions()
    private = {f for f in functions if f.linkage == INTERNAL and not f.keep}
    private = {f for f in private if not f.attributes & _OPAQUE and f.name not in _LIBRARY}
    calls: dict[Function, list[Value]] = {}
    for function in functions if private else ():
        for block in function.blocks:
            value = block.first
            while value is not None:
                callee = direct_callee(value) if value.op is ops.CALL else None
                if callee is not None and callee in private and value.aux == callee.signature:
                    calls.setdefault(callee, []).append(value)
                value = value.next
    return calls


def _bind_params(function: Function, calls: list[Value]) -> int:
    count = 0
    shapes = function.signature.params
    params = function.entry.params
    for index, shape in enumerate(shapes, len(params) - len(shapes)):
        param = params[index]
        # An aggregate's address is that of a copy, and `restrict` says more than a symbol does.
        if shape is not param.type or index in function.restricted or not param.uses:
            continue
        # A recursive call may hand the parameter on.
        args = {call.args[index + 1] for call in calls} - {param}
        if len(args) == 1 and _is_the_same_everywhere(arg := args.pop()):
            param.replace_uses(arg)
            count += 1
    return count


def _is_the_same_everywhere(value: Value) -> bool:
    if value.op is not ops.SYMBOL:
        return value.op is ops.CONST
    symbol = value.aux
    if isinstance(symbol, Variable):
        return not symbol.thread_local and not symbol.group
    return not isinstance(symbol, Label)
