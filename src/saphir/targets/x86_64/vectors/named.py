"""The packed instructions that a program asks for by name, through `native`."""

from __future__ import annotations

from saphir.ir import ops
from saphir.ir.graph import Value
from saphir.ir.types import Type
from saphir.support.diagnostics import CompileError
from saphir.targets.x86_64.features import require
from saphir.targets.x86_64.vectors.instructions import NEEDS, fill_table
from saphir.targets.x86_64.vectors.native import NATIVE, Native, NativeBuilder, find_native

_SSE_PREDICATES = 8


def named(at: NativeBuilder, name: str, type: Type, args: list[Value], is_piece: bool) -> Value:
    immediate = None
    if not args[-1].type.is_vector:
        if args[-1].op is not ops.CONST:
            raise CompileError(f"the last operand of '{name}' must be a constant", at.location)
        immediate = args.pop().aux & 0xFF
    # AVX widened the instructions on floats, whose halves are alike, and AVX2 the others.
    if is_piece:
        is_float = name.endswith(("ps", "pd", "dq")) and args[0].type.is_float
        require(at.features, "avx" if is_float else "avx2", name, at.location)
    if name in ("cmpps", "cmppd") and (immediate or 0) >= _SSE_PREDICATES:
        require(at.features, "avx", name, at.location)
    fill_table((128,))
    widest = max([arg.type for arg in args], key=lambda operand: operand.size, default=type)
    has_vex = "avx" in at.features
    vex = find_native(True, name.upper() + "v", widest, len(args), immediate)
    if vex is None or not all(arg.type.is_vector for arg in args):
        raise CompileError(f"x86-64 has no instruction '{name}' for {widest}", at.location)
    needs = NEEDS.get(vex.row.name.rpartition("_")[0], "sse2")
    require(at.features, needs, name, at.location)
    native = vex if has_vex else find_native(False, vex.stem, widest, len(args), immediate)
    assert native is not None
    if name == "insertps":  # From memory, it takes the first lane whatever its immediate says.
        native = Native(native.stem, native.row, immediate, 0)
    return at.place(NATIVE, type, args, native)
