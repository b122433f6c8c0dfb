"""The versions and extensions of the architecture. Only "simd" and "lse" change our code."""

from __future__ import annotations

import sys

from saphir.support.diagnostics import CompileError

_BASE = frozenset({"simd"})
_LATER = _BASE | {"lse", "crc"}  # From Armv8.1 on.
_VERSIONS = {
    "armv8-a": _BASE,
    **dict.fromkeys([f"armv8.{minor}-a" for minor in range(1, 10)], _LATER),
    **dict.fromkeys(["armv9-a", *[f"armv9.{minor}-a" for minor in range(1, 6)]], _LATER),
}
# The others are handed to the assembler, for the sake of inline assembly.
_EXTENSIONS = (
    "simd fp lse crc crypto aes sha2 sha3 sm4 rdma dotprod fp16 fp16fml rcpc sve sve2 i8mm bf16 "
    "rng sb ssbs predres memtag flagm pauth profile"
)
_AT_HWCAP = 16
_CAPABILITIES = {"crc": 1 << 7, "lse": 1 << 8}


def of_architecture(march: str) -> frozenset[str]:
    version, *extensions = march.split("+")
    features = of_host() if version == "native" else _VERSIONS.get(version)
    if features is None:
        raise CompileError(
            f"unknown architecture '{version}' for -march; try armv8-a, armv8.2-a or native"
        )
    return changed(features, tuple([f"+{name}" for name in extensions]))


def changed(features: frozenset[str], changes: tuple[str, ...]) -> frozenset[str]:
    """Apply changes as gcc's `target` attribute spells them: "+lse+nocrc" or "arch=armv8.1-a"."""
    for change in changes:
        if change.startswith("arch="):
            features |= of_architecture(change[5:])
        elif change.removeprefix("no-") != "outline-atomics":  # Ours are always in line.
            for name in change.removeprefix("+").split("+"):
                if name.removeprefix("no") not in _EXTENSIONS.split() or name == "nofp":
                    raise CompileError(f"unknown or unsupported AArch64 feature '{name}'")
                features = features - {name[2:]} if name.startswith("no") else features | {name}
    return features


def of_host() -> frozenset[str]:
    """Ask the kernel. Every processor that macOS runs on has them all."""
    if sys.platform != "linux":
        return _LATER
    import ctypes

    getauxval = ctypes.CDLL(None).getauxval
    getauxval.argtypes, getauxval.restype = [ctypes.c_ulong], ctypes.c_ulong
    capabilities = getauxval(_AT_HWCAP)
    return _BASE | {name for name, bit in _CAPABILITIES.items() if capabilities & bit}


def directive(features: frozenset[str]) -> str:
    """Return the line that lets the assembler take these features' instructions."""
    return "+".join([".arch armv8-a", *sorted(features - {"apple"})])
