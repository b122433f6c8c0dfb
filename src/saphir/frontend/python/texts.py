"""Strings that are made at run time. They stay a template and items until CPython needs them."""

from __future__ import annotations

from saphir.frontend.python.machine import Machine
from saphir.frontend.python.typeof import class_of
from saphir.frontend.python.types import Array, Container, Number, Record, Type, Union
from saphir.frontend.python.values import UNKNOWN, Val, known, record

_PRINTABLE = ("tuple", "range", "slice", "text")

# By the classes of NumPy's objects that are indexed, whose names mean nothing to most users.
_INSTEAD = {
    "RClass": "; use numpy.hstack in place of numpy.r_",
    "CClass": "; use numpy.column_stack in place of numpy.c_",
    "MGridClass": "; use numpy.meshgrid in place of numpy.mgrid",
    "OGridClass": "; use numpy.arange and None in place of numpy.ogrid",
}


def formatted(m: Machine, val: Val, template: str, spec: Val | None = None) -> Val:
    """Return the text of a value as it is now. `template` has a field for it, and for `spec`."""
    require_printable(m, val.type)
    constant_spec = UNKNOWN if spec is None else known(spec)
    if isinstance(val.type, Number) and constant_spec is not UNKNOWN:
        try:
            format(class_of(val.type)(1), constant_spec)
        except (ValueError, TypeError) as error:
            m.fail(type(error), str(error))
    return record("text", [_snapshot(m, val), *([spec] if spec else [])], template)


def is_printable(type: Type) -> bool:
    """Is there an object of CPython's for a value of this type?"""
    if isinstance(type, Record):
        return type.kind in _PRINTABLE and all(map(is_printable, type.items))
    if isinstance(type, Container):
        return type.item is None or is_printable(type.item)
    return not isinstance(type, Union) or all(map(is_printable, type.members))


def require_printable(m: Machine, type: Type) -> None:
    if any(member.family == "exception" for member in type.alternatives()):
        raise m.error("a caught exception can only be raised again; test its class with 'except'")
    if not is_printable(type):
        raise m.error(f"'{type}' has no text in compiled code; use numbers, arrays or lists")


def _snapshot(m: Machine, val: Val) -> Val:
    """Copy what could change before the text is put together."""
    type = val.type
    if not type.owners or type.family == "text":
        return val
    if isinstance(type, Union):
        return m.dispatch(val, lambda own: _snapshot(m, own))
    if isinstance(type, Record):
        return record(type.kind, [_snapshot(m, item) for item in val.items()], type.info)
    if isinstance(type, Container) and type.item is not None and type.item.owners:
        raise m.error(f"a nested {type.family} cannot be put in a string; pass it to print() as is")
    if isinstance(type, Array):
        from saphir.frontend.python.sweeps import copy

        return copy(m, val, type.dtype)
    return m.invoke(f"{type.family}.copy", val)


def described(val: Val) -> str:
    """Name a value's type for a message."""
    type = val.type
    holder = known(val) if not type.parts and not isinstance(type, Record) else UNKNOWN
    if holder is not UNKNOWN and holder is not None and not hasattr(holder, "__name__"):
        return type.family
    return "ndarray" if type.family == "expression" else repr(type).removesuffix(" display")


def advice(*vals: Val) -> str:
    """Say what to write in place of an operation on these values, if there is a usual way."""
    if any(val.type.family in ("str", "text") for val in vals):
        return (
            "; build text with an f-string, and pass text that you want to read as an array: "
            "numpy.frombuffer(s.encode(), numpy.uint8)"
        )
    return next((_INSTEAD[val.type.family] for val in vals if val.type.family in _INSTEAD), "")
