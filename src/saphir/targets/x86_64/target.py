"""What front ends and passes know about x86-64 Linux."""

from __future__ import annotations

from saphir.ir.builder import Builder
from saphir.ir.graph import Value
from saphir.ir.ops import Op
from saphir.ir.target import Target
from saphir.ir.types import F32, F64, F80, Aggregate, Type
from saphir.support.diagnostics import CompileError
from saphir.targets.x86_64 import varargs

# The features of the psABI's levels that change our code.
_V1 = frozenset({"sse2"})
_V2 = _V1 | {"sse3", "ssse3", "sse4.1", "sse4.2", "popcnt"}
_V3 = _V2 | {"avx", "avx2", "bmi1", "bmi2", "fma", "lzcnt", "movbe"}
_V4 = _V3 | {"avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl"}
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

_KERNEL_NAMES = {"sse3": "pni", "sse4.1": "sse4_1", "sse4.2": "sse4_2", "lzcnt": "abm"}

# `__SSE2__` and its kin are left out: programs that see them include the intrinsics' headers.
_MACROS = (
    "__x86_64__ __x86_64 __amd64__ __amd64 __linux__ __linux __gnu_linux__ __unix__ __unix "
    "__ELF__ __LP64__ _LP64"
)


class X86_64(Target):
    """`march` names a level of the psABI, a processor, or the host as "native".

    No vector register is used beyond `widest_vector` bytes.
    """

    def __init__(self, march: str = "x86-64", widest_vector: int = 64) -> None:
        super().__init__()
        self.name = "x86_64"
        self.features = _host_features() if march == "native" else _features(march)
        self.macros = dict.fromkeys(_MACROS.split(), "1")
        self.system_include_paths = [
            "/usr/local/include",
            "/usr/include/x86_64-linux-gnu",
            "/usr/include",
        ]
        self.long_double = F80
        self.has_cheap_masks = "avx512f" in self.features
        widest = 64 if self.has_cheap_masks else 32 if "avx2" in self.features else 16
        self.vector_bytes = min(widest, widest_vector)
        self.vector_widths = tuple([size for size in (16, 32, 64) if size <= self.vector_bytes])
        self.vector_registers = 16
        self.integer_registers = 15
        self.index_scales = (1, 2, 4, 8)
        self._costs: dict[tuple[Op, Type, Type, object], int | None] = {}

    def vector_cost(self, op: Op, result: Type, operand: Type, aux: object = None) -> int | None:
        key = (op, result, operand, aux)
        if key not in self._costs:
            from saphir.targets.x86_64.vectors.costs import cost

            self._costs[key] = cost(self, op, result, operand, aux)
        return self._costs[key]

    def has_fma(self, type: Type) -> bool:
        return "fma" in self.features and (type.element is F32 or type.element is F64)

    def expand_va_arg(self, builder: Builder, va_list: Value, type: Type | Aggregate) -> Value:
        return varargs.expand_va_arg(builder, va_list, type)


def _features(march: str) -> frozenset[str]:
    for features, names in _PROCESSORS:
        if march in names.split():
            return features
    raise CompileError(
        f"unknown processor '{march}' for -march; "
        "try x86-64, x86-64-v2, x86-64-v3, x86-64-v4 or native"
    )


def _host_features() -> frozenset[str]:
    """Return the highest level whose features the kernel says that programs may use."""
    try:
        with open("/proc/cpuinfo", encoding="ascii", errors="replace") as file:
            flags = next((line for line in file if line.startswith("flags")), "").split()
    except OSError:
        return _V1
    for level in (_V4_WITH_BYTE_PERMUTES, _V4, _V3, _V2):
        if all(_KERNEL_NAMES.get(feature, feature) in flags for feature in level):
            return level
    return _V1
