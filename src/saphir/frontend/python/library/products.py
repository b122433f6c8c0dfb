"""Products of vectors and matrices. Small ones are our own loops, and large ones go to BLAS."""

from __future__ import annotations

import numpy as np

from saphir.frontend.python import arrays, elementwise
from saphir.frontend.python.elementwise import shape_of, spelled
from saphir.frontend.python.emitter import ONE
from saphir.frontend.python.library import intrinsic, traits
from saphir.frontend.python.library.arguments import operand
from saphir.frontend.python.library.elements import assume_equal, converted, dtype_kind, in_numpy
from saphir.frontend.python.library.primitives import refuse
from saphir.frontend.python.library.reducing import contract
from saphir.frontend.python.limits import Unsupported
from saphir.frontend.python.machine import FRESH, Machine
from saphir.frontend.python.outline import call_host
from saphir.frontend.python.promotion import common
from saphir.frontend.python.values import NOTHING, Val, constant, known
from saphir.ir import ops
from saphir.ir.graph import FALSE, Value

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# From this many multiplications on, BLAS makes up for the call into CPython.
_LARGE_PRODUCT = 40.0**3
_LARGE_MATRIX = 2.0**18


@intrinsic("fuses")
def matmul(m: Machine, a: Val, b: Val, /, out: Val = NOTHING) -> Val:
    a, b = operand(m, a), operand(m, b)
    left, right = shape_of(a), shape_of(b)
    if not left or not right:
        m.fail(ValueError, "matmul: an operand does not have enough dimensions")
    inner = left[-1], right[-2 if right[1:] else 0]
    words = "shapes ", *spelled(left), " and ", *spelled(right), " not aligned"
    m.check(elementwise.are_equal(m, *inner), ValueError, *words)
    elementwise.broadcast(m, [left[:-2], right[:-2]])
    if right[1:]:
        result = m.invoke(constant(_matrices if left[1:] else _vector_matrix), a, b)
    else:
        result = m.invoke(constant(_matrix_vector if left[1:] else _vectors), a, b)
    if result.type.family == "ndarray":  # It is new, whichever way made it.
        m.origins[result.parts[0]] = FRESH
    if known(out) is None:
        return result
    pairs = zip(
        shape_of(result)[::-1][: len(left[1:2] + right[1:2])], shape_of(out)[::-1], strict=False
    )
    agree = m.all_of(m.test(ops.EQ, *pair) for pair in pairs)
    m.check(agree, ValueError, "matmul: the output has the wrong shape")
    return elementwise.deliver(m, "matmul", result, out)


@intrinsic("fuses")
def _is_large(m: Machine, a: Val, b: Val, limit: Val) -> Val:
    """Should BLAS do it? For a matrix and a vector, only if that needs no copy of the matrix."""
    left, right = shape_of(a), shape_of(b)
    dtypes = elementwise.dtype_of(a), elementwise.dtype_of(b)
    matrix = a if left[1:] else b
    is_ready = getattr(matrix.type, "order", "A") != "A" and dtypes[0] is dtypes[1]
    is_beyond_blas = m.outer_settings.device or all(dtype.kind in "biu" for dtype in dtypes)
    if is_beyond_blas or not (is_ready or (left[1:] and right[1:])):
        return Val(constant(False).type, [FALSE])
    lengths: list[Value] = [*max(left[:-2], right[:-2], key=len), *left[-2:], *right[1:][-1:]]
    work = m.pure(ops.SITOFP, limit.value.type, ONE)
    for length in lengths:
        work = m.op(ops.FMUL, work, m.pure(ops.SITOFP, work.type, length))
    return Val(constant(False).type, [m.test(ops.FLT, limit.value, work)])


@intrinsic()
def _blas(m: Machine, a: Val, b: Val) -> Val:
    left, right = shape_of(a), shape_of(b)
    stack = elementwise.broadcast(m, [left[:-2], right[:-2]])
    dtype = common([elementwise.dtype_of(a), elementwise.dtype_of(b)])
    result = arrays.new(m, dtype, [*stack, *left[-2:-1], *right[1:][-1:]])
    call_host(m, "saphir.frontend.python.hosted.matmul", [a, b, result], may_fail=False)
    return result


@traits("fuses")
def _vectors(a: Any, b: Any) -> Any:
    return contract(a, b, 0)


@traits("fuses")
def _matrix_vector(a: Any, b: Any) -> Any:
    b = np.asarray(b)
    return _blas(a, b) if _is_large(a, b, _LARGE_MATRIX) else contract(a, b, -1)


@traits("fuses")
def _vector_matrix(a: Any, b: Any) -> Any:
    a = np.asarray(a)
    return _blas(a, b) if _is_large(a, b, _LARGE_MATRIX) else contract(a[:, None], b, -2)


def _matrices(a: Any, b: Any) -> Any:
    if _is_large(a, b, _LARGE_PRODUCT):
        return _blas(a, b)
    return _small_matrices(a, b)


@traits("outlined")
def _small_matrices(a: Any, b: Any) -> Any:
    assume_equal(a.shape[-1], b.shape[-2])
    if b.ndim == 2 and b.shape[1] == 1:  # The inner loop would have one element.
        return np.ascontiguousarray(contract(a, b[:, 0], -1))[..., None]
    return np.ascontiguousarray(contract(a[..., None], b[..., None, :, :], -2))


@traits("fuses")
def dot(a: Any, b: Any, out: Any = None) -> Any:
    if not isinstance(a, np.ndarray):
        a = np.asarray(a)
    if not isinstance(b, np.ndarray):
        b = np.asarray(b)
    if a.ndim == 0 or b.ndim == 0:
        result = a * b
    elif a.ndim > 1 and b.ndim > 2:
        result = np.tensordot(a, b, (-1, -2))
    else:
        result = matmul(a, b)
    if out is None:
        return result
    if out.ndim != result.ndim or out.dtype != result.dtype or not out.flags.c_contiguous:
        raise ValueError("output array is not acceptable")
    for axis in range(out.ndim):
        if out.shape[axis] != result.shape[axis]:
            raise ValueError("output array has wrong dimensions")
    out[...] = result
    return out


def inner(a: Any, b: Any, /) -> Any:
    b = np.asarray(b)
    return dot(a, np.swapaxes(b, -1, -2) if b.ndim > 1 and np.ndim(a) else b)


def vdot(a: Any, b: Any, /) -> Any:
    a, b = np.reshape(a, -1), np.reshape(b, -1)
    return matmul(np.conjugate(a), b) if dtype_kind(a) == "c" else matmul(a, b)


def outer(a: Any, b: Any) -> Any:
    return np.reshape(a, -1)[:, None] * np.reshape(b, -1)[None, :]


def cross(a: Any, b: Any) -> Any:
    a, b = np.asarray(a), np.asarray(b)
    if not (2 <= a.shape[-1] <= 3 and 2 <= b.shape[-1] <= 3):
        raise ValueError("incompatible dimensions for cross product")
    if a.shape[-1] != 3 or b.shape[-1] != 3:
        raise Unsupported("compiled code takes the cross product of vectors of length 3 only")
    result = np.empty((a + b).shape, (a + b).dtype)
    result[..., 0] = a[..., 1] * b[..., 2] - a[..., 2] * b[..., 1]
    result[..., 1] = a[..., 2] * b[..., 0] - a[..., 0] * b[..., 2]
    result[..., 2] = a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]
    return result


@traits("fuses")
def norm(x: Any, ord: Any = None, axis: Any = None, keepdims: bool = False) -> Any:
    if not isinstance(x, np.ndarray):
        x = np.asarray(x)
    if dtype_kind(x) != "f" and dtype_kind(x) != "c":
        x = converted(x, np.float64)
    is_vector = x.ndim == 1 if axis is None else not isinstance(axis, tuple)
    if ord is None and (axis is None or is_vector):
        return _euclidean(x, axis, keepdims)
    if not is_vector:
        return in_numpy("linalg.norm", x, ord, axis, keepdims)
    if isinstance(ord, str):
        refuse("invalid norm order '", ord, "' for vectors")
    if ord == 2:
        return _euclidean(x, axis, keepdims)
    if ord == np.inf:
        return np.max(abs(x), axis, keepdims=keepdims, initial=0)
    if ord == -np.inf:
        return np.min(abs(x), axis, keepdims=keepdims)
    if ord == 0:
        return np.sum(x != 0, axis, abs(x).dtype, keepdims=keepdims)
    if ord == 1:
        return np.sum(abs(x), axis, keepdims=keepdims)
    return np.sum(abs(x) ** float(ord), axis, keepdims=keepdims) ** (1 / float(ord))


@traits("fuses")
def _euclidean(x: Any, axis: Any, keepdims: bool) -> Any:
    if dtype_kind(x) == "c":
        x = np.asarray(x)
        return np.sqrt(np.sum(x.real * x.real + x.imag * x.imag, axis, keepdims=keepdims))
    return np.sqrt(np.sum(np.square(x), axis, keepdims=keepdims))
