"""Makes NumPy's arrays of ours."""

from __future__ import annotations

from saphir.frontend.python.translation import WORD
from saphir.ir import ops
from saphir.ir.graph import NULL, const
from saphir.ir.module import Module
from saphir.ir.types import I32, I64, PTR, VOID
from saphir.runtime.calls import cpython
from saphir.runtime.jit import layout
from saphir.runtime.jit.layout import Block
from saphir.runtime.jit.native.routine import Routine


def write(module: Module) -> None:
    out = Routine(module, layout.BOX_ARRAY, PTR, PTR, PTR, I32, I32)
    parts, dtype, ndim, flags = out.params
    failed, view, export = out.exit(NULL), out.block_with(PTR), out.block_with()
    owner, data, shape = out.load(PTR, parts), out.field(parts, WORD), out.offset(parts, 2 * WORD)
    length = out.binary_const(ops.MUL, out.resize(ndim, I64, False), WORD)
    strides = out.binary(ops.PTRADD, shape, length)
    base = out.need(out.get(owner, Block.object), export)

    # If it is all of the array that it came from, then it is that array.
    differs, ndarray = out.block_with(), out.python_object("ndarray")
    out.require(ops.EQ, out.field(base, cpython.OBJECT_TYPE), ndarray, differs)
    out.require(ops.EQ, out.field(base, cpython.ARRAY_DATA), data, differs)
    out.require(ops.EQ, out.field(base, layout.ARRAY_NDIM, I32), ndim, differs)
    scalar = out.field(out.field(base, cpython.ARRAY_DTYPE), layout.DTYPE_SCALAR_TYPE)
    out.require(ops.EQ, scalar, out.field(dtype, layout.DTYPE_SCALAR_TYPE), differs)
    base_flags = out.field(base, cpython.ARRAY_FLAGS, I32)
    out.require(
        ops.EQ, out.binary_const(ops.AND, base_flags, cpython.ARRAY_WRITEABLE), flags, differs
    )
    for offset, ours in (layout.ARRAY_SHAPE, shape), (layout.ARRAY_STRIDES, strides):
        order = out.external("memcmp", I32, out.field(base, offset), ours, length)
        out.require(ops.EQ, order, const(I32, 0), differs)
    out.ret([out.api("Py_NewRef", PTR, base)])
    out.move_to_end(differs)
    out.jump(view, [base])

    out.move_to_end(export)
    out.join(view, out.need(out.external(layout.EXPORT, PTR, owner), failed))
    out.api("Py_IncRef", VOID, dtype)
    array = out.api(
        "PyArray_NewFromDescr", PTR, ndarray, dtype, ndim, shape, strides, data, flags, NULL
    )
    out.need(array, failed)
    out.api("PyArray_SetBaseObject", I32, array, out.api("Py_NewRef", PTR, view.params[0]))
    out.ret([array])
