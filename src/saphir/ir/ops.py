"""The opcodes. Each exists once, so compare them with `is`.

Opcodes are generic over width and lane count. `semantics.py` defines what the pure ones compute.
There is no poison and no undef: an operation either has one result or is undefined behaviour.
"""

from __future__ import annotations

# Promises that an instruction's `flags` can make. Breaking one is undefined where it executes.
NSW = 1  # add, sub, mul, shl: no signed overflow.
NUW = 2  # add, sub, mul, shl: no unsigned overflow.
IN_RANGE = 4  # Shifts: the count is below the width. fptosi, fptoui: the result fits.
# add, where it steps a loop's counter: the iterations may run in lockstep. See docs/ir.md.
INDEPENDENT = 32

# Licences that `flags` can give for floats. They promise nothing, so they hold anywhere.
REASSOC = 8  # It may be regrouped with others that have this flag.
FINITE = 16  # It may be rewritten as if there were no NaNs, no infinities and only one zero.
LICENCES = REASSOC | FINITE

FLAG_NAMES = {NSW: "nsw", NUW: "nuw", IN_RANGE: "inrange", REASSOC: "reassoc", FINITE: "finite"}
FLAG_NAMES[INDEPENDENT] = "independent"

ALL: list[Op] = []
BY_NAME: dict[str, Op] = {}


class Op:
    """An opcode. `shape` names its typing rule, which the verifier and the text form share."""

    __slots__ = (
        "can_trap",
        "commutative",
        "has_effect",
        "index",
        "is_pure",
        "is_terminator",
        "name",
        "reads",
        "shape",
        "writes",
    )

    def __init__(self, name: str, shape: str, traits: str = "") -> None:
        words = traits.split()
        self.name = name
        self.shape = shape
        self.commutative = "commutative" in words
        self.can_trap = "traps" in words
        self.reads = "reads" in words
        self.writes = "writes" in words
        self.is_terminator = "terminator" in words
        # It must stay even if nothing uses its result.
        self.has_effect = self.writes or self.is_terminator or "stays" in words
        # Its result depends on its operands alone. It may still trap.
        self.is_pure = not (self.has_effect or self.reads or "unique" in words)
        self.index = len(ALL)
        if "unlisted" not in words:  # A back end has opcodes of its own, which no pass sees.
            ALL.append(self)
            BY_NAME[name] = self

    def __repr__(self) -> str:
        return self.name


# Values that are not instructions.
CONST = Op("const", "leaf")  # aux: the unsigned bit pattern, or a tuple of them for a vector.
SYMBOL = Op("symbol", "leaf")  # aux: the Symbol whose address this is.
PARAM = Op("param", "leaf", "unique")  # aux: its index in the block's parameters.
RESULT = Op("result", "leaf", "unique")  # aux: the instruction that has several results.

# Integers.
ADD = Op("add", "int_binary", "commutative")
SUB = Op("sub", "int_binary")
MUL = Op("mul", "int_binary", "commutative")
SMULH = Op("smulh", "int_binary", "commutative")  # The upper half of the full product.
UMULH = Op("umulh", "int_binary", "commutative")
SDIV = Op("sdiv", "int_binary", "traps")
UDIV = Op("udiv", "int_binary", "traps")
SREM = Op("srem", "int_binary", "traps")
UREM = Op("urem", "int_binary", "traps")
AND = Op("and", "int_binary", "commutative")
OR = Op("or", "int_binary", "commutative")
XOR = Op("xor", "int_binary", "commutative")
SHL = Op("shl", "int_binary")  # Counts have the type of the value, and wrap at its width.
LSHR = Op("lshr", "int_binary")
ASHR = Op("ashr", "int_binary")
ROTL = Op("rotl", "int_binary")
SMIN = Op("smin", "int_binary", "commutative")
SMAX = Op("smax", "int_binary", "commutative")
UMIN = Op("umin", "int_binary", "commutative")
UMAX = Op("umax", "int_binary", "commutative")
SADD_SAT = Op("sadd_sat", "int_binary", "commutative")  # These four clamp instead of wrapping.
UADD_SAT = Op("uadd_sat", "int_binary", "commutative")
SSUB_SAT = Op("ssub_sat", "int_binary")
USUB_SAT = Op("usub_sat", "int_binary")
UAVG = Op("uavg", "int_binary", "commutative")  # (a + b + 1) / 2, without overflow.
ABS = Op("abs", "int_unary")
CLZ = Op("clz", "int_unary")  # clz and ctz of zero give the width.
CTZ = Op("ctz", "int_unary")
POPCOUNT = Op("popcount", "int_unary")
BSWAP = Op("bswap", "int_unary")

# Comparisons of integers or pointers. "Greater" is written by swapping the operands.
EQ = Op("eq", "int_compare", "commutative")
NE = Op("ne", "int_compare", "commutative")
SLT = Op("slt", "int_compare")
SLE = Op("sle", "int_compare")
ULT = Op("ult", "int_compare")
ULE = Op("ule", "int_compare")

# Does the exact result lie outside the type? The wrapped one is a plain add, sub or mul.
SADD_OVERFLOW = Op("sadd_overflow", "overflow", "commutative")
SSUB_OVERFLOW = Op("ssub_overflow", "overflow")
SMUL_OVERFLOW = Op("smul_overflow", "overflow", "commutative")
UADD_OVERFLOW = Op("uadd_overflow", "overflow", "commutative")
USUB_OVERFLOW = Op("usub_overflow", "overflow")
UMUL_OVERFLOW = Op("umul_overflow", "overflow", "commutative")

# IEEE 754 floats, rounded to nearest. Which NaN comes out is not specified.
FADD = Op("fadd", "float_binary", "commutative")
FSUB = Op("fsub", "float_binary")
FMUL = Op("fmul", "float_binary", "commutative")
FDIV = Op("fdiv", "float_binary")
FMIN = Op("fmin", "float_binary")  # a < b ? a : b, so NaNs and zeros give b, unlike C's fmin.
FMAX = Op("fmax", "float_binary")  # a > b ? a : b.
FNEG = Op("fneg", "float_unary")
FABS = Op("fabs", "float_unary")
FSQRT = Op("fsqrt", "float_unary")
FFLOOR = Op("ffloor", "float_unary")  # These four round to a whole number, and keep the sign.
FCEIL = Op("fceil", "float_unary")
FTRUNC = Op("ftrunc", "float_unary")
FNEAREST = Op("fnearest", "float_unary")  # Ties go to even.
FMA = Op("fma", "float_ternary")
FEQ = Op("feq", "float_compare", "commutative")
FNE = Op("fne", "float_compare", "commutative")  # The only comparison that is true for NaN.
FLT = Op("flt", "float_compare")
FLE = Op("fle", "float_compare")

# Conversions to the type of the result.
ZEXT = Op("zext", "convert")
SEXT = Op("sext", "convert")
TRUNC = Op("trunc", "convert")
SITOFP = Op("sitofp", "convert")
UITOFP = Op("uitofp", "convert")
FPTOSI = Op("fptosi", "convert")  # Without IN_RANGE these two saturate, and NaN gives zero.
FPTOUI = Op("fptoui", "convert")
FPEXT = Op("fpext", "convert")
FPTRUNC = Op("fptrunc", "convert")
BITCAST = Op("bitcast", "convert")  # Between integers and floats of one size.
PTRTOINT = Op("ptrtoint", "convert")  # To and from i64.
INTTOPTR = Op("inttoptr", "convert")

SELECT = Op("select", "select")  # condition, if true, if false.
PTRADD = Op("ptradd", "ptradd")  # pointer, i64 bytes. It points into the same object.

# Vectors.
SPLAT = Op("splat", "splat")
EXTRACT = Op("extract", "extract")  # aux: the lane.
INSERT = Op("insert", "insert")  # vector, scalar. aux: the lane that is replaced.
# Two vectors of one type. aux: for each lane of the result, its index in their concatenation.
SHUFFLE = Op("shuffle", "shuffle")
REDUCE = Op("reduce", "reduce")  # aux: the Op that combines the lanes, in no particular order.
MASK_BITS = Op("mask_bits", "mask_bits")  # A mask as an integer, whose bit n is lane n.
# Two vectors of signed i16. Lane n of the i32 result is a[2n] * b[2n] + a[2n + 1] * b[2n + 1].
PAIR_DOT = Op("pair_dot", "grouped", "commutative")
# Two vectors of unsigned i8. Each i64 of the result is the sum of |a - b| over eight lanes.
SUM_ABS_DIFF = Op("sum_abs_diff", "grouped", "commutative")

# Memory. Loads and stores have an Access as aux, and need no alignment.
SLOT = Op("slot", "slot", "unique")  # aux: (size, align). Only in the entry block.
LOAD = Op("load", "load", "reads traps")  # address.
STORE = Op("store", "store", "writes traps")  # address, value.
VOLATILE_LOAD = Op("volatile_load", "load", "reads writes traps")
VOLATILE_STORE = Op("volatile_store", "store", "reads writes traps")
# A vector load from an address that is aligned to its size, and so within one page. Only one byte
# need be in an object. Lanes that are not wholly in that object are unspecified.
PAGE_LOAD = Op("page_load", "load", "reads traps")
# Lanes that are off in the mask touch no memory. They load as zero.
MASKED_LOAD = Op("masked_load", "masked_load", "reads traps")  # address, mask.
MASKED_STORE = Op("masked_store", "masked_store", "writes traps")  # address, mask, value.
# Lane n is at base + indices[n] * scale, in the object that base points into. Indices are signed
# i32 or i64, and the scale is a constant 1, 2, 4 or 8. A scatter stores its first lane first.
GATHER = Op("gather", "gather", "reads traps")  # base, mask, indices, scale.
SCATTER = Op("scatter", "scatter", "writes traps")  # base, mask, indices, scale, value.
MEMCPY = Op("memcpy", "memcpy", "reads writes traps")  # to, from, i64. Equal or disjoint.
MEMSET = Op("memset", "memset", "writes traps")  # to, i8, i64.
ALLOCA = Op("alloca", "alloca", "reads writes")  # i64 size. aux: the alignment.
STACK_SAVE = Op("stack_save", "stack_save", "reads writes")
STACK_RESTORE = Op("stack_restore", "takes_pointer", "reads writes")  # Frees later allocas.
RETURN_ADDRESS = Op("return_address", "stack_save", "reads writes")  # Of the frame that it is in.
FRAME_ADDRESS = Op("frame_address", "stack_save", "reads writes")  # Where the frame record lies.
# Any address. aux: how long the line should stay near, from 0 to 3. It changes no memory.
PREFETCH = Op("prefetch", "prefetch", "stays")
VA_START = Op("va_start", "takes_pointer", "reads writes")  # The address of the va_list.
CALL = Op("call", "call", "reads writes traps")  # callee, arguments. aux: the Signature.

# Atomic accesses, whose addresses are aligned to their size. No pass moves any access to shared
# memory across one, whatever its order. aux: one of ORDERS.
ATOMIC_LOAD = Op("atomic_load", "atomic_read", "reads writes traps")  # address.
ATOMIC_STORE = Op("atomic_store", "atomic_write", "reads writes traps")  # address, value.
# address, operand. It gives the old value. aux: (one of UPDATES, the order).
ATOMIC_RMW = Op("atomic_rmw", "atomic_update", "reads writes traps")
# address, expected, new. It gives the old value, and has stored just if that is the expected one.
ATOMIC_CAS = Op("atomic_cas", "atomic_swap", "reads writes traps")
FENCE = Op("fence", "fence", "reads writes")
ORDERS = ("relaxed", "acquire", "release", "acq_rel", "seq_cst")
UPDATES = ("xchg", "add", "sub", "and", "or", "xor", "nand", "smin", "smax", "umin", "umax", "fadd")

# What only a target understands.
ASM = Op("asm", "asm", "reads writes traps")  # aux: the Assembly.
# aux: the name of one of the target's instructions, which computes from its operands alone.
NATIVE = Op("native", "native", "unique")

# Terminators. Their edges are the block's `succs`.
JUMP = Op("jump", "jump", "terminator")
BRANCH = Op("branch", "branch", "terminator")  # i1. Edges: if true, if false.
SWITCH = Op("switch", "switch", "terminator")  # aux: case patterns. Edges: default, then cases.
INDIRECT_JUMP = Op("indirect_jump", "indirect_jump", "terminator")  # Edges: to labelled blocks.
RETURN = Op("return", "return", "terminator")
UNREACHABLE = Op("unreachable", "stop", "terminator")  # Undefined if reached.
TRAP = Op("trap", "stop", "terminator")  # Stops the program.

# Their first operand is an address, their aux is an Access, and what they store comes last.
ACCESSES = frozenset(
    [
        op
        for op in ALL
        if op.shape.split("_")[-1] in ("load", "store") or op is GATHER or op is SCATTER
    ]
)

# For each opcode that sums groups of lanes: the bits of its operands' lanes, and of its result's,
# and the lanes in a group.
GROUPS = {PAIR_DOT: (16, 32, 2), SUM_ABS_DIFF: (8, 64, 8)}

ATOMICS = frozenset([ATOMIC_LOAD, ATOMIC_STORE, ATOMIC_RMW, ATOMIC_CAS, FENCE])

ASSOCIATIVE = frozenset([ADD, MUL, AND, OR, XOR, SMIN, SMAX, UMIN, UMAX])


def may_regroup(op: Op, flags: int) -> bool:
    """May a chain of such operations combine its terms in any order?"""
    return op in ASSOCIATIVE or ((op is FADD or op is FMUL) and flags & REASSOC != 0)


# For each test of overflow: the arithmetic that it is about, and whether that is signed.
CHECKED = {
    SADD_OVERFLOW: (ADD, True),
    SSUB_OVERFLOW: (SUB, True),
    SMUL_OVERFLOW: (MUL, True),
    UADD_OVERFLOW: (ADD, False),
    USUB_OVERFLOW: (SUB, False),
    UMUL_OVERFLOW: (MUL, False),
}

# `not (a op b)` is `b NEGATED[op] a`: note the swap.
NEGATED = {EQ: NE, NE: EQ, SLT: SLE, SLE: SLT, ULT: ULE, ULE: ULT, FEQ: FNE, FNE: FEQ}
