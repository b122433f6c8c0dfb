"""The types that a ufunc works in. NumPy itself is asked, so its rules cannot drift from ours."""

from __future__ import annotations

from saphir.frontend.python.kernels import COMPARISONS
from saphir.frontend.python.machine import Machine
from saphir.frontend.python.typeof import class_of, from_dtype, to_dtype
from saphir.frontend.python.types import BOOL_, INT64, UINT64, Number
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

_resolved: dict[tuple[str, tuple[Number, ...]], tuple[Number, ...]] = {}


def resolve(
    name: str, operands: tuple[Number, ...], m: Machine | None = None
) -> tuple[Number, ...]:
    """Return the types to convert the operands to, and then those of the results."""
    key = name, operands
    if key not in _resolved:
        try:
            _resolved[key] = _ask(name, operands)
        except CompileError as error:
            raise CompileError(error.message, None if m is None else m.location) from None
    return _resolved[key]


def common(numbers: Iterable[Number]) -> Number:
    """Return the dtype of an array that holds them all."""
    import numpy

    samples = [class_of(number)() if number.weak else to_dtype(number) for number in numbers]
    return from_dtype(numpy.result_type(*samples))


def _ask(name: str, operands: tuple[Number, ...]) -> tuple[Number, ...]:
    import numpy

    if name in COMPARISONS and all(number.kind in "biu" for number in operands):
        if operands[0] is operands[1] and not operands[0].weak:
            return (*operands, BOOL_)
        # Integers compare by value, even where one does not fit the other's type.
        return (*[UINT64 if number is UINT64 else INT64 for number in operands], BOOL_)
    ufunc = getattr(numpy, name)
    all_weak = all(number.weak for number in operands)
    given = [
        class_of(n) if n.weak and n.kind != "b" and not all_weak else to_dtype(n) for n in operands
    ]
    listed = " and ".join(f"'{number}'" for number in operands)
    try:
        found = ufunc.resolve_dtypes((*given, *[None] * ufunc.nout))
    except TypeError:
        raise CompileError(f"numpy.{name} is not defined for {listed}") from None
    if any(dtype.name == "float16" for dtype in found):
        raise CompileError(f"numpy.{name} of {listed} gives float16; convert to float32 first")
    return tuple(map(from_dtype, found))
