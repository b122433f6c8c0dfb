"""The names that `-fsanitize=` and the attribute `no_sanitize` take."""

from __future__ import annotations

UNDEFINED = frozenset(
    [
        *("alignment", "bool", "bounds", "builtin", "enum", "integer-divide-by-zero", "null"),
        *("pointer-overflow", "shift-base", "shift-exponent", "signed-integer-overflow"),
        *("unreachable", "vla-bound"),
    ]
)
ALL = UNDEFINED | {"bounds-strict", "float-cast-overflow", "float-divide-by-zero"}

_GROUPS = {
    "all": ALL,
    "undefined": UNDEFINED,
    "undefined-trap": UNDEFINED,
    "shift": frozenset(["shift-base", "shift-exponent"]),
    "array-bounds": frozenset(["bounds"]),
    # Only C++ can break these.
    "return": frozenset[str](),
    "vptr": frozenset[str](),
}

# The other sanitizers of gcc and clang. A program may turn them off, but not on.
UNSUPPORTED = (
    *("address", "hwaddress", "kernel-address", "kernel-hwaddress", "kernel-memory", "leak"),
    *("memory", "memtag", "thread", "type", "dataflow", "numerical", "realtime", "scudo"),
    *("pointer-compare", "pointer-subtract", "safe-stack", "shadow-call-stack", "kcfi"),
    *("function", "local-bounds", "nonnull-attribute", "returns-nonnull-attribute", "object-size"),
    *("integer", "unsigned-integer-overflow", "unsigned-shift-base"),
)
UNSUPPORTED_FAMILIES = ("cfi", "fuzzer", "implicit-", "nullability")


def checks_named(name: str) -> frozenset[str] | None:
    """Return the checks that a name stands for, or None if it is none of ours."""
    return frozenset([name]) if name in ALL else _GROUPS.get(name)
