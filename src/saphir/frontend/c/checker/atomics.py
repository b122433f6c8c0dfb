"""Calls of the `__atomic` and `__sync` builtins.

Each becomes an `Intrinsic` whose first argument is the memory order, as an index in `ops.ORDERS`.
"""

from __future__ import annotations

from saphir.frontend.c import atomic_builtins, constants, tree, types
from saphir.frontend.c.checker import operators
from saphir.frontend.c.checker.conversions import (
    as_if_by_assignment,
    cast,
    convert,
    require_usable,
    rvalue,
)
from saphir.frontend.c.checker.operands import after, require_count, size_of_type
from saphir.frontend.c.checker.state import Checker, hidden_local, saved
from saphir.frontend.c.tokens import Token
from saphir.frontend.c.tree import Constant, Expr, Intrinsic
from saphir.frontend.c.types import BOOL, INT, VOID, CType, PointerType, pointer_to
from saphir.ir.ops import ORDERS
from saphir.support.diagnostics import CompileError

_C_ORDERS = ("relaxed", "acquire", "acquire", "release", "acq_rel", "seq_cst")
_ORDER_BITS = 0xFFFF  # The others are hints for particular processors.
_MEANINGLESS = {"load": ("release", "acq_rel"), "store": ("acquire", "acq_rel")}
_LARGEST_LOCK_FREE = 8


def call(checker: Checker, token: Token, args: list[Expr]) -> Expr:
    found = atomic_builtins.find(token.text)
    if found is None:
        raise CompileError(f"the builtin '{token.text}' is not supported", token)
    operation, letters, size = found
    if token.text.startswith("__sync_"):
        args = args[: len(letters)]  # The rest name the variables to protect, and all are.
    require_count(token, args, len(letters), len(letters))
    if operation == "lock free":
        return _is_lock_free(checker, token, args)
    args = [rvalue(arg) for arg in args]
    type = _object_type(token, operation, args[0], size) if "p" in letters else VOID
    effects: list[Expr] = []
    orders: list[str] = []
    values: list[Expr] = []
    result: Expr | None = None
    for letter, arg in zip(letters, args, strict=True):
        if letter == "o":
            orders.append(_order(checker, arg, effects))
        elif letter == "x":
            effects.append(arg)
        elif letter == "v":
            values.append(_operand(checker, token, operation, arg, type))
        elif letter in "pe":
            values.append(_pointer(token, arg, type))
        elif letter == "i":
            values.append(tree.Dereference(type, token, _pointer(token, arg, type)))
        else:
            result = tree.Dereference(type, token, _pointer(token, arg, type))
    done = _operation(token, operation, type, orders, values)
    if result is not None:
        done = convert(tree.Assign(type, token, result, done), VOID)
    return after(effects, done)


def _object_type(token: Token, operation: str, pointer: Expr, size: int) -> CType:
    if not isinstance(pointer.type, PointerType):
        raise CompileError(f"'{token.text}' needs a pointer, not '{pointer.type}'", pointer.token)
    if size or operation in ("set", "clear"):
        return types.INTEGERS[size or 1, False]
    type = pointer.type.target.plain
    require_usable(type, pointer.token)
    takes_any = operation in ("load", "store", "fetch xchg", "compare")
    is_whole = type.is_scalar and not type.is_floating
    if isinstance(type, types.ArrayType) or not type.size or not (takes_any or is_whole):
        raise CompileError(f"'{token.text}' cannot work on '{type}'", pointer.token)
    return type


def _pointer(token: Token, arg: Expr, type: CType) -> Expr:
    if not isinstance(arg.type, PointerType):
        raise CompileError(f"'{token.text}' needs a pointer, not '{arg.type}'", arg.token)
    return convert(arg, pointer_to(type))


def _operand(checker: Checker, token: Token, operation: str, arg: Expr, type: CType) -> Expr:
    if isinstance(type, PointerType) and operation.startswith("step"):
        count = as_if_by_assignment(checker, arg, types.PTRDIFF, f"'{token.text}'")
        arg = operators.arithmetic(token, "*", count, size_of_type(token, type.target))
    if type.is_scalar and arg.type.is_scalar:
        return cast(arg.token, type, arg)
    return as_if_by_assignment(checker, arg, type, f"'{token.text}'")


def _order(checker: Checker, arg: Expr, effects: list[Expr]) -> str:
    """An order that is known only at run time gets the strongest, which serves for any."""
    arg = as_if_by_assignment(checker, arg, INT, "the memory order")
    known = constants.evaluate(arg)
    if known is None or known[1] & _ORDER_BITS >= len(_C_ORDERS):
        effects.append(arg)
        return "seq_cst"
    return _C_ORDERS[known[1] & _ORDER_BITS]


def _operation(
    token: Token, operation: str, type: CType, orders: list[str], values: list[Expr]
) -> Expr:
    def intrinsic(name: str, result: CType, args: list[Expr]) -> Expr:
        order = orders[0] if orders else "release" if operation == "release" else "seq_cst"
        is_covered = orders[-1:] in ([], [order], ["relaxed"])  # That of a failed comparison.
        if not is_covered or order in _MEANINGLESS.get(name, ()):
            order = "seq_cst"
        index = Constant(INT, token, ORDERS.index(order))
        return Intrinsic(result, token, "atomic " + name, [index, *args])

    if operation == "set":
        return convert(intrinsic("fetch xchg", type, [*values, Constant(type, token, 1)]), BOOL)
    if operation in ("clear", "release"):
        return intrinsic("store", VOID, [*values, Constant(type, token, 0)])
    if operation.startswith("swap"):
        expected = tree.Name(type, token, hidden_local(type, token))
        address = tree.AddressOf(pointer_to(type), token, expected)
        effects: list[Expr] = [tree.Assign(type, token, expected, values[1])]
        swap = intrinsic("compare", BOOL, [values[0], address, values[2]])
        if operation == "swap bool":
            return tree.Comma(token, effects, swap)
        return tree.Comma(token, [*effects, swap], expected)
    result = BOOL if operation == "compare" else VOID if operation == "store" else type
    return intrinsic(operation.replace("step", "fetch"), result, values)


def _is_lock_free(checker: Checker, token: Token, args: list[Expr]) -> Expr:
    size = as_if_by_assignment(checker, args[0], types.SIZE, f"'{token.text}'")
    effects: list[Expr] = []
    size, one = saved(size, effects), Constant(INT, token, 1)
    below = operators.arithmetic(token, "-", size, one)
    is_small = operators.arithmetic(token, "<", below, Constant(INT, token, _LARGEST_LOCK_FREE))
    is_power = operators.logical_not(token, operators.arithmetic(token, "&", size, below))
    return after(effects, convert(operators.arithmetic(token, "&", is_small, is_power), BOOL))
