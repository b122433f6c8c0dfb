"""The verifier's rules for a single instruction: its types, flags, aux and number of edges."""

from __future__ import annotations

from saphir.ir import ops, shapes
from saphir.ir.assembly import Assembly, is_memory
from saphir.ir.graph import Access, Value
from saphir.ir.module import Function
from saphir.ir.types import I1, I32, I64, PTR, VOID, Signature, Type

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_NO_WRAP = ops.NSW | ops.NUW
_ALLOWED_FLAGS = {
    ops.CALL: ops.REASSOC,
    ops.ADD: _NO_WRAP | ops.INDEPENDENT,
    ops.SUB: _NO_WRAP,
    ops.MUL: _NO_WRAP,
    ops.SHL: _NO_WRAP | ops.IN_RANGE,
    ops.LSHR: ops.IN_RANGE,
    ops.ASHR: ops.IN_RANGE,
    ops.FPTOSI: ops.IN_RANGE,
    ops.FPTOUI: ops.IN_RANGE,
    **{op: ops.LICENCES for op in ops.ALL if op.shape.startswith("float")},
    **dict.fromkeys((ops.SELECT, ops.REDUCE, ops.FPEXT, ops.FPTRUNC), ops.LICENCES),
}
_COMBINERS = (ops.ADD, ops.MUL, ops.AND, ops.OR, ops.XOR, ops.SMIN, ops.SMAX, ops.UMIN, ops.UMAX)
_FLOAT_COMBINERS = (ops.FADD, ops.FMUL, ops.FMIN, ops.FMAX)
_EDGE_COUNTS = {ops.JUMP: 1, ops.BRANCH: 2, ops.RETURN: 0, ops.UNREACHABLE: 0, ops.TRAP: 0}

# May the first type be converted to the second, lane by lane?
_CONVERSIONS: dict[ops.Op, Callable[[Type, Type], bool]] = {
    ops.ZEXT: lambda a, b: a.is_int and b.is_int and a.bits < b.bits,
    ops.SEXT: lambda a, b: a.is_int and b.is_int and a.bits < b.bits,
    ops.TRUNC: lambda a, b: a.is_int and b.is_int and a.bits > b.bits,
    ops.SITOFP: lambda a, b: a.is_int and b.is_float,
    ops.UITOFP: lambda a, b: a.is_int and b.is_float,
    ops.FPTOSI: lambda a, b: a.is_float and b.is_int,
    ops.FPTOUI: lambda a, b: a.is_float and b.is_int,
    ops.FPEXT: lambda a, b: a.is_float and b.is_float and a.bits < b.bits,
    ops.FPTRUNC: lambda a, b: a.is_float and b.is_float and a.bits > b.bits,
    ops.PTRTOINT: lambda a, b: a.is_pointer and b.element is I64,
    ops.INTTOPTR: lambda a, b: a.element is I64 and b.is_pointer,
}


def type_problem(value: Value, function: Function) -> str | None:
    """Say what is wrong with an instruction, if anything is."""
    op = value.op
    if op.shape == "leaf":
        return f"a {op} is not an instruction"
    if value.flags and value.flags & ~_ALLOWED_FLAGS.get(op, 0):
        return f"{op} cannot have these flags"
    if op.is_terminator and not _has_its_edges(value):
        return "the number of edges is wrong"
    if op is ops.CALL:
        return _call_problem(value)
    if op is ops.ASM:
        return _assembly_problem(value)
    if value.results:
        return f"{op} cannot have several results"
    if op is ops.NATIVE:
        is_whole = isinstance(value.aux, str) and value.args and value.type is not VOID
        return None if is_whole else "native needs a name, operands and a result"
    if op is ops.RETURN:
        matches = tuple([arg.type for arg in value.args]) == function.signature.results
        return None if matches else "what is returned does not match the signature"

    governing = shapes.governing_type(value)
    result, operands = shapes.expected_types(op, governing)
    if len(value.args) != len(operands):
        return f"{op} takes {len(operands)} operands"
    if value.type is not result:
        return f"the result has type {value.type}, not {result}"
    for arg, type in zip(value.args, operands, strict=True):
        if type is not None and arg.type is not type:
            return f"an operand has type {arg.type}, not {type}"
    rule = _SHAPE_RULES.get(op.shape)
    if rule is not None and not rule[1](value, governing):
        return f"{op} needs {rule[0]}"
    return None


def _has_its_edges(terminator: Value) -> bool:
    assert terminator.block is not None
    count = len(terminator.block.succs)
    if terminator.op is ops.SWITCH:
        return isinstance(terminator.aux, tuple) and count == len(terminator.aux) + 1
    return count == _EDGE_COUNTS.get(terminator.op, count)


def _call_problem(call: Value) -> str | None:
    signature = call.aux
    if not isinstance(signature, Signature):
        return "the call has no signature"
    if [arg.type for arg in call.args] != [PTR, *signature.argument_types()]:
        return "the arguments do not match the call's signature"
    types = signature.results
    own, several = (types[0], ()) if len(types) == 1 else (VOID, types)
    if call.type is not own or tuple([result.type for result in call.results]) != several:
        return "the results do not match the call's signature"
    if (signature.returned is not None and types) or (signature.fixed or 0) > len(signature.params):
        return "the call's signature contradicts itself"
    return None


def _assembly_problem(value: Value) -> str | None:
    assembly = value.aux
    if not isinstance(assembly, Assembly):
        return "the asm has no template"
    constraints = assembly.arguments()
    if len(constraints) != len(value.args):
        return f"the constraints ask for {len(constraints)} operands"
    if any(
        is_memory(c) and not _is_address(a) for c, a in zip(constraints, value.args, strict=True)
    ):
        return "an operand in memory is given by its address"
    results = value.results if value.type is VOID else (value,)
    if len(results) != assembly.result_count() or len(value.results) == 1:
        return f"the constraints ask for {assembly.result_count()} results"
    if assembly.labels and results[-1].type is not I32:
        return "the last result of an asm with labels is an i32"
    return None


def _is_atomic(value: Value, type: Type) -> bool:
    fits = not type.is_vector and type.bits in (8, 16, 32, 64, 128) and _is_address(value.args[0])
    if value.op is not ops.ATOMIC_RMW:
        return (
            fits and value.aux in ops.ORDERS and not (value.op is ops.ATOMIC_CAS and type.is_float)
        )
    update, order = value.aux
    suits = update == "xchg" or (type.is_float if update == "fadd" else type.is_int)
    return fits and suits and update in ops.UPDATES and order in ops.ORDERS


def _converts(value: Value, type: Type) -> bool:
    source = value.args[0].type
    if value.op is ops.BITCAST:
        same_size = (
            source.size == type.size and source.bits * source.lanes == type.bits * type.lanes
        )
        return same_size and not source.is_pointer and not type.is_pointer
    return source.with_element(type.element) is type and _CONVERSIONS[value.op](source, type)


def _takes_lanes(value: Value, type: Type) -> bool:
    return value.args[0].type.is_vector and value.args[0].type.element is type


def _reduces(value: Value, type: Type) -> bool:
    combiners = _COMBINERS if type.is_int else _FLOAT_COMBINERS if type.is_float else ()
    return _takes_lanes(value, type) and value.aux in combiners


def _shuffles(value: Value, type: Type) -> bool:
    source, lanes = value.args[0].type, value.aux
    return (
        type.is_vector
        and _takes_lanes(value, type.element)
        and value.args[1].type is source
        and isinstance(lanes, tuple)
        and len(lanes) == type.lanes
        and all(lane in range(2 * source.lanes) for lane in lanes)
    )


def _holds_mask(value: Value, type: Type) -> bool:
    fits = type.is_int and not type.is_vector and value.args[0].type.lanes <= type.bits
    return fits and _takes_lanes(value, I1)


def _groups(value: Value, type: Type) -> bool:
    source = value.args[0].type
    if not (type.is_vector and type.is_int and source.is_int and value.args[1].type is source):
        return False
    return (source.bits, type.bits, source.lanes / type.lanes) == ops.GROUPS[value.op]


def _is_address(value: Value) -> bool:
    return value.type.is_pointer and not value.type.is_vector


def _accesses(value: Value, type: Type) -> bool:
    fits = type.is_vector if value.op is ops.PAGE_LOAD else type is not VOID
    has_access = isinstance(value.aux, Access) and _is_alignment(value.aux.align)
    return fits and _is_address(value.args[0]) and has_access


def _accesses_lanes(value: Value, type: Type) -> bool:
    return type.is_vector and _accesses(value, type)


def _accesses_by_index(value: Value, type: Type) -> bool:
    indices, scale = value.args[2:4]
    return (
        _accesses_lanes(value, type)
        and indices.type in (type.with_element(I32), type.with_element(I64))
        and scale.op is ops.CONST
        and scale.aux in (1, 2, 4, 8)
    )


def _is_alignment(number: object) -> bool:
    return isinstance(number, int) and number > 0 and number.bit_count() == 1


def _is_layout(aux: object) -> bool:
    return isinstance(aux, tuple) and len(aux) == 2 and aux[0] >= 0 and _is_alignment(aux[1])


def _switches(value: Value, type: Type) -> bool:
    cases = {case for case in value.aux if 0 <= case <= type.mask}
    return type.is_int and not type.is_vector and len(cases) == len(value.aux)


# What `shapes.py` leaves open: for each shape, a need and its test, given the governing type.
_SHAPE_RULES: dict[str, tuple[str, Callable[[Value, Type], bool]]] = {
    "int_unary": ("an integer", lambda v, t: t.is_int),
    "int_binary": ("integers", lambda v, t: t.is_int),
    "int_compare": ("integers or pointers", lambda v, t: t.is_int or t.is_pointer),
    "overflow": ("integers", lambda v, t: t.is_int and not t.is_vector and t is not I1),
    "float_unary": ("a float", lambda v, t: t.is_float),
    "float_binary": ("floats", lambda v, t: t.is_float),
    "float_ternary": ("floats", lambda v, t: t.is_float),
    "float_compare": ("floats", lambda v, t: t.is_float),
    "convert": ("other types", _converts),
    "select": ("an i1 or a mask", lambda v, t: v.args[0].type in (I1, t.with_element(I1))),
    "ptradd": ("a pointer", lambda v, t: t.is_pointer),
    "splat": ("a vector result", lambda v, t: t.is_vector),
    "extract": (
        "a vector and one of its lanes",
        lambda v, t: _takes_lanes(v, t) and v.aux in range(v.args[0].type.lanes),
    ),
    "insert": (
        "a vector and one of its lanes",
        lambda v, t: t.is_vector and v.aux in range(t.lanes),
    ),
    "shuffle": ("two vectors of one type, and one of their lanes for each of its own", _shuffles),
    "reduce": ("a vector and an associative opcode for its lanes", _reduces),
    "mask_bits": ("a mask, and an integer result with a bit for each lane", _holds_mask),
    "grouped": ("other types", _groups),
    "slot": ("a size and an alignment", lambda v, t: _is_address(v) and _is_layout(v.aux)),
    "load": ("an address and an access", _accesses),
    "store": ("an address and an access", _accesses),
    "masked_load": ("an address, an access and a vector", _accesses_lanes),
    "masked_store": ("an address, an access and a vector", _accesses_lanes),
    "gather": ("a base, indices of i32 or i64, and a scale of 1, 2, 4 or 8", _accesses_by_index),
    "scatter": ("a base, indices of i32 or i64, and a scale of 1, 2, 4 or 8", _accesses_by_index),
    "memcpy": ("two addresses", lambda v, t: _is_address(v.args[0]) and _is_address(v.args[1])),
    "memset": ("an address", lambda v, t: _is_address(v.args[0])),
    "alloca": ("an alignment", lambda v, t: _is_address(v) and _is_alignment(v.aux)),
    "stack_save": ("a pointer result", lambda v, t: _is_address(v)),
    "atomic_read": ("an address, an order and a scalar", _is_atomic),
    "atomic_write": ("an address, an order and a scalar", _is_atomic),
    "atomic_update": ("an address, an order, and a scalar that suits the update", _is_atomic),
    "atomic_swap": ("an address, an order, and integers or pointers", _is_atomic),
    "prefetch": ("a locality from 0 to 3", lambda v, t: v.aux in range(4)),
    "fence": ("an order", lambda v, t: v.aux in ops.ORDERS),
    "switch": ("an integer and distinct cases", _switches),
}
