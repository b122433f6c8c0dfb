"""NumPy's part of the index. "kernel" holds what each ufunc does to one element."""

from __future__ import annotations

NUMPY: dict[str, dict[str, str]] = {
    "numpy": {"creation": "empty zeros scalar"},
    "ndarray": {"attributes": "shape ndim size dtype __len__=length", "creation": "copy"},
    "kernel": {"ufuncs": "power exp log sin cos tanh"},
}
