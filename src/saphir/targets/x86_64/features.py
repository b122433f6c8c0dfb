"""The extensions of x86-64, and the processors that have them."""

from __future__ import annotations

from saphir.support.diagnostics import CompileError
from saphir.support.location import Location
from saphir.systems import host

# The features of the psABI's levels that change our code.
_V1 = frozenset({"sse2"})
_V2 = _V1 | {"sse3", "ssse3", "sse4.1", "sse4.2", "popcnt"}
_V3 = _V2 | {"avx", "avx2", "bmi1", "bmi2", "fma", "lzcnt", "movbe"}
AVX512 = frozenset({"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"})
_V4 = _V3 | AVX512
_V4_WITH_BYTE_PERMUTES = _V4 | {"avx512vbmi"}

_PROCESSORS = (
    (_V1, "x86-64 nocona core2 k8 opteron athlon64 amdfam10 barcelona atom bonnell btver1"),
    (
        _V2,
        "x86-64-v2 nehalem corei7 westmere sandybridge corei7-avx ivybridge core-avx-i "
        "silvermont goldmont goldmont-plus tremont btver2 bdver1 bdver2 bdver3",
    ),
    (
        _V3,
        "x86-64-v3 haswell core-avx2 broadwell skylake alderlake raptorlake meteorlake arrowlake "
        "lunarlake sierraforest bdver4 znver1 znver2 znver3",
    ),
    (_V4, "x86-64-v4 skylake-avx512 cascadelake cooperlake"),
    (
        _V4_WITH_BYTE_PERMUTES,
        "cannonlake icelake-client icelake-server tigerlake rocketlake sapphirerapids "
        "emeraldrapids graniterapids znver4 znver5",
    ),
)

_CRYPTO = frozenset({"aes", "pclmul"})
_WITHOUT_CRYPTO = ("x86-64-v2", "x86-64-v3", "x86-64-v4", "nehalem", "corei7")

_KERNEL_NAMES = {
    "pclmul": "pclmulqdq",
    "sse3": "pni",
    "sse4.1": "sse4_1",
    "sse4.2": "sse4_2",
    "lzcnt": "abm",
}

# What each feature that changes our code needs directly. We use AVX-512 only as a whole level.
_NEEDS = {
    **dict.fromkeys(("sse2", "popcnt", "bmi1", "bmi2", "lzcnt", "movbe", "crc32"), ""),
    **dict.fromkeys(("aes", "pclmul"), "sse2"),
    "sse3": "sse2",
    "ssse3": "sse3",
    "sse4.1": "ssse3",
    "sse4.2": "sse4.1 popcnt",
    "avx": "sse4.2",
    "avx2": "avx",
    "fma": "avx",
    "avx512f": "avx2",
    **dict.fromkeys(("avx512bw", "avx512cd", "avx512dq", "avx512vl"), "avx512f"),
    "avx512vbmi": "avx512bw",
}
_SYNONYMS = {"bmi": "bmi1", "sse4": "sse4.2", "abm": "lzcnt", "no-sse4": "no-sse4.1"}
# Those that we have no use for. Inline assembly may.
_UNUSED = (
    "default mmx sse fxsr cx16 sahf adx sha f16c rdrnd rdseed prfchw xsave xsaveopt "
    "xsavec xsaves fsgsbase clflushopt clwb gfni vaes vpclmulqdq sse4a fma4 xop tbm rtm hle 3dnow "
    "avxvnni avx512vnni avx512vbmi2 avx512ifma avx512bitalg avx512vpopcntdq avx512bf16 avx512fp16 "
    "evex512"
)


def changed(features: frozenset[str], changes: tuple[str, ...]) -> frozenset[str]:
    """Turn features on, with those that they need, or off, with those that need them."""
    for change in changes:
        change = _SYNONYMS.get(change, change)
        name = change.removeprefix("no-")
        name = _SYNONYMS.get(name, name)
        if change.startswith("arch="):
            features |= of_processor(change[5:])
        elif change in ("no-sse", "no-sse2"):
            raise CompileError(f"'{change}' is not supported: floats are computed with SSE2")
        elif name in _NEEDS and change.startswith("no-"):
            features = frozenset([f for f in features if name not in _with_needs(f)])
        elif name in _NEEDS:
            features |= _with_needs(name)
        elif name not in _UNUSED.split() and not change.startswith("tune="):
            raise CompileError(f"unknown target feature '{change}'")
    if not features.issuperset(AVX512):
        return frozenset([name for name in features if not name.startswith("avx512")])
    return features


def macros(features: frozenset[str]) -> list[str]:
    """Programs choose intrinsics by these, and we have none of AVX-512."""
    names = [name for name in sorted(features) if not name.startswith("avx512")]
    names = ["bmi" if name == "bmi1" else name.replace(".", "_") for name in names]
    return [f"__{name.upper()}__" for name in ["sse", "sse_math", "sse2_math", *names]]


def require(features: frozenset[str], feature: str, name: str, location: Location | None) -> None:
    """Refuse an instruction that the function's processor may lack."""
    if feature not in features and not (feature == "crc32" and "sse4.2" in features):
        flag = "bmi" if feature == "bmi1" else feature
        message = f"'{name}' needs -m{flag}, or the attribute target(\"{flag}\")"
        raise CompileError(message, location)


def _with_needs(feature: str) -> set[str]:
    return {feature}.union(*[_with_needs(need) for need in _NEEDS[feature].split()])


def of_processor(march: str) -> frozenset[str]:
    if march == "native":
        return _host_features()
    for features, names in _PROCESSORS:
        if march in names.split():
            has_crypto = features is not _V1 and march not in _WITHOUT_CRYPTO
            return features | _CRYPTO if has_crypto else features
    raise CompileError(
        f"unknown processor '{march}' for -march; "
        "try x86-64, x86-64-v2, x86-64-v3, x86-64-v4 or native"
    )


def _host_features() -> frozenset[str]:
    """Return the highest level whose features the system says that programs may use."""
    flags = host().processor()
    for level in (_V4_WITH_BYTE_PERMUTES, _V4, _V3, _V2):
        if all(_KERNEL_NAMES.get(feature, feature) in flags for feature in level):
            return level | {name for name in _CRYPTO if _KERNEL_NAMES.get(name, name) in flags}
    return _V1
