"""Routines that NumPy itself runs. The index lists them.

The type of the answer comes from trying the routine on small arguments while compiling. Each real
answer is checked against it, since for a few routines it depends on the values.
"""

from __future__ import annotations

import warnings

import numpy

from saphir.frontend.python.hosted import describe
from saphir.frontend.python.joins import owners_in
from saphir.frontend.python.library import intrinsic
from saphir.frontend.python.library.arguments import DISPLAYS
from saphir.frontend.python.machine import FRESH, Machine
from saphir.frontend.python.operations import force
from saphir.frontend.python.outline import call_host
from saphir.frontend.python.typeof import class_of, is_tuple, to_dtype, type_of
from saphir.frontend.python.types import Array, Number, Object, Record, Static, Type, join
from saphir.frontend.python.values import UNKNOWN, Val, known, make_tuple, static
from saphir.support.diagnostics import CompileError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_WRITING = (".shuffle", ".sort", ".partition")
_SOMETIMES_COMPLEX = ("linalg.eig", "linalg.eigvals")
_REFUSED = ("out", "overwrite_input")
_LARGEST_CONSTANT = 256  # A greater one might be a size.


def __getattr__(name: str) -> Any:
    """Make the intrinsic for a routine, such as `linalg.solve`, or a method, such as `.sort`."""
    if name.startswith("__"):
        raise AttributeError(name)

    def routine(m: Machine, /, *args: Val, **keywords: Val) -> Val:
        return call_numpy(m, name, list(args), keywords)

    return globals().setdefault(
        name, intrinsic("fuses", *["mutates"] * (name in _WRITING))(routine)
    )


def call_numpy(m: Machine, name: str, args: list[Val], keywords: dict[str, Val]) -> Val:
    for keyword in _REFUSED:
        if keyword in keywords:
            raise m.error(f"{name.strip('.')}() has no argument '{keyword}' in compiled code")
    row = [_passable(m, val) for val in [*args, *keywords.values()]]
    answer, samples = _try(m, name, row, tuple(keywords))
    answers = [answer]
    if name in _SOMETIMES_COMPLEX:
        turned = samples[0].copy()
        turned[..., 0, 1] *= -1
        answers.append(getattr(numpy.linalg, name.partition(".")[2])(turned))
    shares = any(
        numpy.may_share_memory(own, other) for own in _arrays(answer) for other in _arrays(samples)
    )
    if name in _WRITING or shares:
        for owner in owners_in(row):
            m.note_write(owner)
    try:
        types = [_type(own, "A" if shares else "C") for own in answers]
    except CompileError as error:
        raise m.error(f"the result of {name.strip('.')}(): {error.message}") from None
    expected = static(" or ".join(map(describe, answers)))
    result = call_host(
        m,
        "saphir.frontend.python.hosted.call",
        [static(name), expected, *row],
        join(types[0], types[-1]),
        tuple(keywords),
        title=f"{name.strip('.')}()",
    )
    if not shares:
        m.origins.update(dict.fromkeys(owners_in([result]), FRESH))
    return result


def _passable(m: Machine, val: Val) -> Val:
    """NumPy reads a tuple as it does a list, and a tuple's items may differ in type."""
    if val.type.family in DISPLAYS:
        return make_tuple([_passable(m, item) for item in val.items()])
    return force(m, val)


def _try(m: Machine, name: str, row: list[Val], keywords: tuple[str, ...]) -> tuple[Any, Any]:
    errors = []
    for attempt in range(6):
        samples = tuple([_sample(m, val, attempt) for val in row])
        count = len(row) - len(keywords)
        found: Any = samples[0] if name[0] == "." else numpy
        for step in name.strip(".").split("."):
            found = getattr(found, step)
        named = dict(zip(keywords, samples[count:], strict=True))
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                return found(*samples[name[0] == "." : count], **named), samples
        except (ArithmeticError, IndexError, TypeError, ValueError) as error:
            errors.append(error)
    raise m.error(f"{name.strip('.')}() cannot be compiled with these arguments: {errors[0]}")


def _sample(m: Machine, val: Val, attempt: int) -> Any:
    """Make up a value of the same type. Later attempts trust constants less."""
    type, value = val.type, known(val)
    if isinstance(type, Array):
        return _sample_array(type, attempt)
    if isinstance(type, Object):
        return numpy.random.default_rng(0)
    if isinstance(type, Static):
        return type.value
    if type.family == "tuple":
        return tuple([_sample(m, item, attempt) for item in val.items()])
    number = type.alternatives()[-1]
    if not isinstance(number, Number):
        raise m.error(f"'{type}' cannot be passed to NumPy here")
    is_modest = value is not UNKNOWN and (number.kind not in "iu" or abs(value) < _LARGEST_CONSTANT)
    if is_modest and (attempt < 3 or number.kind == "b"):
        return value
    return class_of(number)((1, 0, 2)[attempt % 3])


def _sample_array(type: Array, attempt: int) -> Any:
    """Matrices are positive definite. Vectors rise, and at the second attempt add up to 1."""
    if type.ndim > 1:
        values = numpy.ones((2,) * type.ndim) + numpy.eye(2)
    else:
        values = numpy.array(((1, 2), (0, 1), (1, 1))[attempt % 3] if type.ndim else 1)
    result = values.astype(to_dtype(type.dtype))
    result.flags.writeable = type.writable or attempt > 2
    return result


def _arrays(value: Any) -> list[Any]:
    if isinstance(value, tuple):
        return [array for item in value for array in _arrays(item)]
    return [value] if isinstance(value, numpy.ndarray) else []


def _type(answer: Any, order: str) -> Type:
    if is_tuple(answer):
        cls = type(answer)
        items = tuple([_type(item, order) for item in answer])
        return Record("tuple", items, None if cls is tuple else cls)
    own = type_of(answer)
    return Array(own.dtype, own.ndim, order, own.writable) if isinstance(own, Array) else own
