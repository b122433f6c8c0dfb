"""Python's own part of the index."""

from __future__ import annotations

PYTHON: dict[str, dict[str, str]] = {
    "builtins": {
        "essentials": "len=length range=make_range enumerate=numbered zip=zipped abs=absolute "
        "isinstance=is_instance type=class_ bool=to_bool int=to_int float=to_float "
        "complex=to_complex min=least max=greatest print=show",
    },
    "saphir": {"essentials": "prange=make_range"},
    "tuple": {"essentials": "__len__=tuple_length __add__=joined"},
    "number": {"essentials": "real imag"},
    "int": {"operators": "power=int_power divide=int_divide excess"},
    "float": {"operators": "power=float_power"},
}
