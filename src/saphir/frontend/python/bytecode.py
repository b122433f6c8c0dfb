"""Turns the bytecode of each version of CPython into one small set of instructions.

Bytecode is what really runs: a function typed at the prompt has no source, and a file may have been
edited since its import. The stack keeps the depth that CPython gives it, since the exception table
counts on that. `instructions.py` says what each of ours does.
"""

from __future__ import annotations

import dis
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

_VERSION = sys.version_info[:2]
NEWEST = (3, 15)
# From 3.15 on, a loop keeps an index on the stack above its iterator.
ITERATOR_SLOTS = 2 if _VERSION >= (3, 15) else 1

JUMPS = ("jump", "jump_if", "jump_if_none", "for_iter")
ENDS = ("jump", "return", "raise", "reraise", "yield", "refuse")

# Operators go by the names of NumPy's ufuncs.
_OPERATORS = {
    "+": "add",
    "-": "subtract",
    "*": "multiply",
    "/": "divide",
    "//": "floor_divide",
    "%": "remainder",
    "**": "power",
    "<<": "left_shift",
    ">>": "right_shift",
    "&": "bitwise_and",
    "|": "bitwise_or",
    "^": "bitwise_xor",
    "@": "matmul",
    "<": "less",
    "<=": "less_equal",
    ">": "greater",
    ">=": "greater_equal",
    "==": "equal",
    "!=": "not_equal",
}
SYMBOLS = {name: symbol for symbol, name in _OPERATORS.items()}

_IGNORED = {"NOP", "RESUME", "PRECALL", "EXTENDED_ARG", "NOT_TAKEN", "COPY_FREE_VARS"}

# These keep their number.
_RENAMED = {
    "BUILD_LIST": "build_list",
    "BUILD_MAP": "build_dict",
    "BUILD_CONST_KEY_MAP": "build_keyed_dict",
    "BUILD_SET": "build_set",
    "BUILD_SLICE": "build_slice",
    "BUILD_STRING": "build_string",
    "BUILD_TUPLE": "build_tuple",
    "BINARY_SUBSCR": "get_item",
    "CHECK_EXC_MATCH": "match_exception",
    "CONTAINS_OP": "contains",
    "COPY": "copy",
    "DELETE_DEREF": "delete_cell",
    "DELETE_FAST": "delete",
    "DELETE_SUBSCR": "delete_item",
    "GET_ITER": "get_iter",
    "GET_LEN": "get_len",
    "IS_OP": "identical",
    "LIST_APPEND": "append",
    "LIST_EXTEND": "extend",
    "LIST_TO_TUPLE": "to_tuple",
    "INTRINSIC_LIST_TO_TUPLE": "to_tuple",
    "LOAD_CLOSURE": "load",
    "LOAD_DEREF": "load_cell",
    "LOAD_FAST": "load",
    "LOAD_FAST_AND_CLEAR": "take",
    "LOAD_FAST_BORROW": "load",
    "LOAD_FAST_CHECK": "load",
    "MAKE_CELL": "make_cell",
    "MAP_ADD": "add_entry",
    "MATCH_SEQUENCE": "is_sequence",
    "POP_EXCEPT": "leave_handler",
    "POP_TOP": "pop",
    "PUSH_EXC_INFO": "enter_handler",
    "PUSH_NULL": "null",
    "RAISE_VARARGS": "raise",
    "RERAISE": "reraise",
    "RETURN_VALUE": "return",
    "SET_ADD": "add_member",
    "SET_UPDATE": "add_members",
    "DICT_UPDATE": "add_entries",
    "SET_FUNCTION_ATTRIBUTE": "complete_function",
    "STORE_DEREF": "store_cell",
    "STORE_FAST": "store",
    "STORE_SUBSCR": "set_item",
    "SWAP": "swap",
    "TO_BOOL": "to_bool",
    "UNARY_NOT": "not",
    "UNPACK_EX": "unpack_starred",
    "UNPACK_SEQUENCE": "unpack",
    "YIELD_VALUE": "yield",
}

_FIXED: dict[str, list[tuple[str, Any]]] = {
    "UNARY_NEGATIVE": [("unary", "negative")],
    "UNARY_POSITIVE": [("unary", "positive")],
    "INTRINSIC_UNARY_POSITIVE": [("unary", "positive")],
    "INTRINSIC_STOPITERATION_ERROR": [],
    "UNARY_INVERT": [("unary", "invert")],
    "LOAD_ASSERTION_ERROR": [("constant", AssertionError)],
    "BINARY_SLICE": [("build_slice", 2), ("get_item", None)],
    "STORE_SLICE": [("build_slice", 2), ("set_item", None)],
    "END_FOR": [("pop", None)] * (2 if _VERSION == (3, 12) else 1),
    "POP_ITER": [("pop", None)] * ITERATOR_SLOTS,
    "FORMAT_SIMPLE": [("format", False)],
    "FORMAT_WITH_SPEC": [("format", True)],
    "RETURN_GENERATOR": [("constant", None)],
}

_PAIRS = {
    "LOAD_FAST_LOAD_FAST": ("load", "load"),
    "LOAD_FAST_BORROW_LOAD_FAST_BORROW": ("load", "load"),
    "STORE_FAST_LOAD_FAST": ("store", "load"),
    "STORE_FAST_STORE_FAST": ("store", "store"),
}

_WITH = "'with' is not supported; put it around the call of this function"
_REFUSED = {
    "STORE_GLOBAL": "a global cannot be assigned; return the value, or keep it in an array",
    "DELETE_GLOBAL": "a global cannot be deleted",
    "STORE_ATTR": "an attribute cannot be assigned; keep what changes in variables or arrays",
    "IMPORT_NAME": "'import' is not supported here; move it to the top of the module",
    "LOAD_BUILD_CLASS": "a class cannot be defined here; use a tuple or a named tuple",
    "BEFORE_WITH": _WITH,
    "LOAD_SPECIAL": _WITH,
    "GET_YIELD_FROM_ITER": "'yield from' is not supported; write 'for x in ...: yield x'",
    "SEND": "'yield from' is not supported; write 'for x in ...: yield x'",
    "DICT_MERGE": "'**' is not supported in a call; name each argument",
    "MATCH_CLASS": "class patterns are not supported; use isinstance()",
}


class Instruction:
    """`target` is where it may jump, and `handler` where its exceptions go, both as indices."""

    __slots__ = ("arg", "column", "handler", "line", "name", "target")

    def __init__(self, name: str, arg: Any, line: int, column: int) -> None:
        self.name = name
        self.arg = arg
        self.line = line
        self.column = column
        self.target = -1
        # With the depth of the stack there, and whether CPython pushes an extra slot.
        self.handler: tuple[int, int, bool] | None = None


def variable_names(code: CodeType) -> list[str]:
    """Name the slots of a frame."""
    cells = [name for name in code.co_cellvars if name not in code.co_varnames]
    return [*code.co_varnames, *cells, *code.co_freevars]


def decode(code: CodeType) -> list[Instruction]:
    listing = dis.Bytecode(code)
    result: list[Instruction] = []
    starts: dict[int, int] = {}
    line, column = code.co_firstlineno, 0
    keywords: tuple[str, ...] = ()
    for own in listing:
        starts[own.offset] = len(result)
        if own.positions is not None and own.positions.lineno:
            line, column = own.positions.lineno, own.positions.col_offset or 0
        if own.opname == "KW_NAMES":
            keywords = code.co_consts[own.arg or 0]
            continue
        if own.opname == "CALL":
            steps, keywords = [("call", (own.arg, keywords))], ()
        else:
            steps = _translate(own, code)
        for name, arg in steps:
            result.append(Instruction(name, arg, line, column))
            if name in JUMPS:
                result[-1].target = own.argval
    for instruction in result:
        if instruction.target >= 0:
            instruction.target = starts[instruction.target]
    for entry in listing.exception_entries:  # type: ignore[attr-defined]
        for instruction in result[starts[entry.start] : starts.get(entry.end, len(result))]:
            instruction.handler = starts[entry.target], entry.depth, entry.lasti
    return result


def _translate(own: dis.Instruction, code: CodeType) -> list[tuple[str, Any]]:
    name = own.argrepr if own.opname == "CALL_INTRINSIC_1" else own.opname
    arg = own.arg or 0
    if name in _RENAMED:
        return [(_RENAMED[name], arg)]
    if name in _IGNORED:
        return []
    if name in _FIXED:
        return _FIXED[name]
    if name in _PAIRS:
        return list(zip(_PAIRS[name], (arg >> 4, arg & 15), strict=True))
    if name in ("LOAD_CONST", "RETURN_CONST"):
        return [("constant", code.co_consts[arg])] + [("return", None)] * (name != "LOAD_CONST")
    if name == "LOAD_SMALL_INT":
        return [("constant", arg)]
    if name == "LOAD_COMMON_CONSTANT":
        return [("constant", dis._common_constants[arg])]  # type: ignore[attr-defined]
    if name == "LOAD_GLOBAL":
        steps = [("load_global", own.argval)] + [("null", None)] * (arg & 1)
        return steps if _VERSION >= (3, 13) else steps[::-1]
    if name in ("LOAD_ATTR", "LOAD_METHOD"):
        is_method = name == "LOAD_METHOD" or (_VERSION >= (3, 12) and arg & 1)
        return [("attribute", own.argval)] + [("null", None)] * is_method
    if name == "BINARY_OP":
        symbol = own.argrepr
        if symbol == "[]":
            return [("get_item", None)]
        return [("in_place" if symbol[-1] == "=" else "binary", _OPERATORS[symbol.rstrip("=")])]
    if name == "COMPARE_OP":
        to_bool = _VERSION >= (3, 13) and bool(arg & 16)
        return [("binary", _OPERATORS[own.argval])] + [("to_bool", None)] * to_bool
    if "JUMP" in name:
        return _jump(name)
    if name == "FOR_ITER":
        return [("for_iter", _VERSION >= (3, 12))]
    if name == "CALL_KW":
        return [("call", (arg, None))]
    if name == "CALL_FUNCTION_EX":
        return [("pop", None)] * (_VERSION >= (3, 14)) + [("call_starred", bool(arg & 1))]
    if name == "MAKE_FUNCTION":
        parts = [("complete_function", bit) for bit in (8, 4, 2, 1) if arg & bit]
        return [("make_function", None), *parts]
    if name == "CONVERT_VALUE":
        return [("convert_text", " sra"[arg])]
    if name == "FORMAT_VALUE":
        convert: list[tuple[str, Any]] = [("convert_text", " sra"[arg & 3])] if arg & 3 else []
        if convert and arg & 4:
            convert = [("swap", 2), *convert, ("swap", 2)]
        return [*convert, ("format", bool(arg & 4))]
    return [("refuse", _REFUSED.get(name, f"this construct is not supported ({name})"))]


def _jump(name: str) -> list[tuple[str, Any]]:
    if name.endswith("_OR_POP"):
        return [("copy", 1), ("jump_if", "TRUE" in name), ("pop", None)]
    if name.endswith("_NONE"):
        return [("jump_if_none", "NOT" not in name)]
    return [("jump_if", "TRUE" in name)] if "_IF_" in name else [("jump", None)]
