"""What an array says about itself."""

from __future__ import annotations

from saphir.frontend.python import arrays
from saphir.frontend.python.elementwise import dtype_of, shape_of
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.typeof import to_dtype
from saphir.frontend.python.values import Val, integer, static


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
    return static(to_dtype(dtype_of(a)))


@intrinsic("fuses")
def length(m: Machine, a: Val) -> Val:
    if not shape_of(a):
        raise m.error("len() of unsized object")
    return integer(shape_of(a)[0])
