"""What an array says about itself."""

from __future__ import annotations

import numpy

from saphir.frontend.python import arrays, indexing, sweeps
from saphir.frontend.python.arrays import View
from saphir.frontend.python.conversions import as_index
from saphir.frontend.python.elementwise import as_operand, dtype_of, shape_of
from saphir.frontend.python.emitter import ONE, ZERO
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.library.arguments import by_axes
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.typeof import to_dtype
from saphir.frontend.python.types import BOOL, COMPLEX, DTYPES, FLOAT, Number
from saphir.frontend.python.unions import cast
from saphir.frontend.python.values import (
    NOTHING,
    Val,
    boolean,
    integer,
    make_tuple,
    record,
    static,
    word,
)
from saphir.ir import ops


@intrinsic("attribute", "fuses")
def shape(m: Machine, a: Val) -> Val:
    return arrays.shape_tuple(shape_of(a))


@intrinsic("attribute", "fuses")
def ndim(m: Machine, a: Val) -> int:
    return len(shape_of(a))


@intrinsic("attribute", "fuses")
def size(m: Machine, a: Val) -> Val:
    return integer(arrays.size_of(m, shape_of(a)))


@intrinsic("attribute", "fuses")
def dtype(m: Machine, a: Val) -> Val:
    _must_be_numpys(m, a)
    return static(to_dtype(dtype_of(a)))


@intrinsic("fuses")
def length(m: Machine, a: Val) -> Val:
    if not shape_of(a):
        raise m.error("len() of unsized object")
    return integer(shape_of(a)[0])


def _must_be_numpys(m: Machine, a: Val) -> None:
    if dtype_of(a).weak:
        raise m.error(f"'{a.type}' is one of Python's numbers, and lacks NumPy's attributes")


@intrinsic("fuses")
def shape_of_any(m: Machine, a: Val) -> Val:
    return arrays.shape_tuple(shape_of(as_operand(m, a)))


@intrinsic("fuses")
def ndim_of_any(m: Machine, a: Val) -> int:
    return len(shape_of(as_operand(m, a)))


@intrinsic("fuses")
def size_of_any(m: Machine, a: Val, axis: Val = NOTHING) -> Val:
    lengths = shape_of(as_operand(m, a))
    return by_axes(
        m, axis, len(lengths), lambda axes: integer(arrays.size_of(m, [lengths[n] for n in axes]))
    )


@intrinsic("attribute", "fuses")
def itemsize(m: Machine, a: Val) -> int:
    _must_be_numpys(m, a)
    return dtype_of(a).size


@intrinsic("attribute", "fuses")
def nbytes(m: Machine, a: Val) -> Val:
    return integer(m.mul(arrays.size_of(m, shape_of(a)), word(dtype_of(a).size)))


@intrinsic("attribute")
def strides(m: Machine, a: Val) -> Val:
    return arrays.shape_tuple(View(a).strides)


@intrinsic("attribute")
def flags(m: Machine, a: Val) -> Val:
    return record("flags", [a])


@intrinsic("attribute")
def c_contiguous(m: Machine, flags: Val) -> Val:
    return boolean(View(flags.items()[0]).is_contiguous(m, "C"))


@intrinsic("attribute")
def f_contiguous(m: Machine, flags: Val) -> Val:
    return boolean(View(flags.items()[0]).is_contiguous(m, "F"))


@intrinsic("attribute")
def writeable(m: Machine, flags: Val) -> bool:
    return View(flags.items()[0]).writable


def _half(m: Machine, a: Val, index: int) -> Val:
    view = View(a)
    view.dtype, view.order = DTYPES["f", view.dtype.size // 2], "A"
    view.data = m.at(view.data, index * view.dtype.size)
    return view.val()


@intrinsic("attribute")
def real(m: Machine, a: Val) -> Val:
    return _half(m, a, 0) if dtype_of(a).kind == "c" else a


@intrinsic("attribute")
def imag(m: Machine, a: Val) -> Val:
    if dtype_of(a).kind == "c":
        return _half(m, a, 1)
    view = View(arrays.new(m, dtype_of(a), shape_of(a), zeroed=True))
    view.writable = False
    return view.val()


@intrinsic("fuses")
def conjugate(m: Machine, a: Val) -> Val:
    return m.invoke(static(numpy.conjugate), a) if dtype_of(a).kind == "c" else a


def _only_element(m: Machine, a: Val, message: str) -> Val:
    shape = shape_of(a)
    m.check(m.test(ops.EQ, arrays.size_of(m, shape), ONE), ValueError, message)
    return sweeps.reader(m, a, shape)([ZERO] * len(shape))


@intrinsic("fuses")
def truth(m: Machine, a: Val) -> Val:
    words = "The truth value of an array without exactly one element is ambiguous. Use a.any()"
    return cast(m, _only_element(m, a, words + " or a.all()"), BOOL)


@intrinsic("fuses")
def item(m: Machine, a: Val, /, *index: Val) -> Val:
    _must_be_numpys(m, a)
    row = index[0].items() if len(index) == 1 and index[0].type.family == "tuple" else index
    if not row:
        found = _only_element(m, a, "can only convert an array of size 1 to a Python scalar")
    elif len(row) == len(shape_of(a)):
        found = indexing.get(m, a, make_tuple(row))
    elif len(row) == 1:
        found = m.invoke("flatiter.__getitem__", m.invoke("ndarray.flat", a), row[0])
    else:
        m.fail(ValueError, "incorrect number of indices for array")
    if not isinstance(found.type, Number):
        raise m.error("item() takes integers")
    if found.type.kind in "iu":
        return integer(as_index(m, found))
    return cast(m, found, {"b": BOOL, "f": FLOAT, "c": COMPLEX}[found.type.kind])
